//! A sparse matrix for the host, laid out as R's `dgCMatrix`.

use crate::{memory, Error, Result};

/// The entries of column `j` lie at `starts[j]..starts[j + 1]`, by rising row.
#[derive(Debug, PartialEq)]
pub struct SparseMatrix {
    pub starts: Vec<i32>,
    pub rows: Vec<i32>,
    pub values: Vec<f64>,
}

impl SparseMatrix {
    /// `entries` are `(column, row, value)`, sorted and without repeats. Zeros are left out.
    pub fn new(columns: usize, entries: impl Iterator<Item = (usize, usize, f64)>) -> Result<Self> {
        let mut starts = memory::filled(columns + 1, 0i32)?;
        let (mut rows, mut values) = (Vec::new(), Vec::new());
        for (column, row, value) in entries.filter(|entry| entry.2 != 0.0) {
            if rows.len() == i32::MAX as usize {
                return Err(Error::Invalid("The result has too many arcs for a matrix.".into()));
            }
            starts[column + 1] += 1;
            memory::push(&mut rows, row as i32)?;
            memory::push(&mut values, value)?;
        }
        for column in 0..columns {
            starts[column + 1] += starts[column];
        }
        Ok(Self { starts, rows, values })
    }
}
