//! Splits a plain table of edges, in parallel. A name is kept once however often it comes, since
//! making R's strings is the slow and serial part of reading.

use std::fs::File;
use std::hash::BuildHasher;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::control::Control;
use crate::{memory, Error, Result};

const LONGEST_LINE: u64 = 1 << 16;
/// Fewer bytes are not worth a thread.
const SHORTEST_PART: u64 = 1 << 18;

#[derive(Clone, Copy)]
pub enum Column {
    Name,
    Number,
    Unused,
}

pub struct Layout {
    /// The lines before the first row.
    pub skip: usize,
    pub separator: u8,
    pub columns: Vec<Column>,
    /// The hash of the table that the names will go in. They come in the order of its buckets.
    pub bucket_hash: fn(&str) -> u32,
}

/// Consecutive rows. Their cells are listed row by row.
#[derive(Default)]
pub struct Part {
    pub rows: usize,
    pub names: Names,
    /// Indices into `names`.
    pub name_cells: Vec<u32>,
    pub number_cells: Vec<f64>,
}

/// `None` unless the table is plain: each line ends in LF and has every column, no field is empty,
/// no name is padded, and each number is a finite decimal. Quotes are ordinary characters.
pub fn split(path: &str, layout: &Layout, control: &Control) -> Result<Option<Vec<Part>>> {
    let parts = body(path, layout.skip).and_then(|Range { start, end }| {
        let length = end.saturating_sub(start);
        let count = (length / SHORTEST_PART).clamp(1, rayon::current_num_threads() as u64);
        let border = |part: usize| start + length * part as u64 / count;
        let mut parts = memory::collect((0..count as usize).map(|_| Part::default()))?;
        parts.par_iter_mut().enumerate().try_for_each(|(at, part)| {
            part.read(path, border(at)..border(at + 1), layout, control)?;
            part.sort_names(layout.bucket_hash)
        })?;
        Ok(parts)
    });
    match parts {
        Err(Error::Invalid(_)) => Ok(None),
        other => other.map(Some),
    }
}

fn not_plain() -> Error {
    Error::Invalid("The table is not plain.".into())
}

/// The bytes that follow the first `skip` lines.
fn body(path: &str, skip: usize) -> Result<Range<u64>> {
    let mut lines = Lines::open(path, 0)?;
    (0..skip).try_for_each(|_| lines.read().map(drop))?;
    Ok(lines.offset..std::fs::metadata(path).map_err(|_| not_plain())?.len())
}

impl Part {
    /// Adds the lines that start within `bytes`.
    fn read(
        &mut self,
        path: &str,
        bytes: Range<u64>,
        layout: &Layout,
        control: &Control,
    ) -> Result<()> {
        let mut lines = Lines::open(path, bytes.start)?;
        let mut index_of = FxHashMap::default();
        while lines.offset < bytes.end {
            if self.rows % 4096 == 0 {
                control.check()?;
            }
            let mut fields = lines.read()?.split(|&byte| byte == layout.separator);
            for column in &layout.columns {
                let field = fields.next().filter(|field| !field.is_empty());
                let field = field.ok_or_else(not_plain)?;
                match column {
                    Column::Name => {
                        let index = self.names.index(field, &mut index_of)?;
                        memory::push(&mut self.name_cells, index)?;
                    }
                    Column::Number => {
                        memory::push(&mut self.number_cells, number(field).ok_or_else(not_plain)?)?;
                    }
                    Column::Unused => {}
                }
            }
            if fields.next().is_some() {
                return Err(not_plain());
            }
            self.rows += 1;
        }
        Ok(())
    }

    /// Filling a chained table from end to end spares a cache miss at each link of each chain.
    fn sort_names(&mut self, hash: fn(&str) -> u32) -> Result<()> {
        let buckets = (self.names.ends.len() as u64 / 2).next_power_of_two();
        let key = |(index, name)| (u64::from(hash(name)) & (buckets - 1)) << 32 | index as u64;
        let mut keys = memory::collect(self.names.iter().enumerate().map(key))?;
        keys.sort_unstable();
        let order = keys.iter().map(|&key| key as u32 as usize);
        let mut sorted = Names::default();
        order.clone().try_for_each(|at| sorted.push(self.names.get(at)))?;
        self.names = sorted;
        let mut moved_to = memory::filled(keys.len(), 0)?;
        order.enumerate().for_each(|(new, old)| moved_to[old] = new as u32);
        self.name_cells.iter_mut().for_each(|cell| *cell = moved_to[*cell as usize]);
        Ok(())
    }
}

fn number(field: &[u8]) -> Option<f64> {
    std::str::from_utf8(field).ok()?.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Names in one buffer. One whose hash an earlier name has taken is listed each time it comes.
#[derive(Default)]
pub struct Names {
    text: String,
    ends: Vec<u32>,
}

impl Names {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len()).map(|index| self.get(index))
    }

    fn span(&self, index: usize) -> Range<usize> {
        index.checked_sub(1).map_or(0, |before| self.ends[before] as usize)
            ..self.ends[index] as usize
    }

    fn get(&self, index: usize) -> &str {
        &self.text[self.span(index)]
    }

    fn push(&mut self, name: &str) -> Result<()> {
        let end = u32::try_from(self.text.len() + name.len()).map_err(|_| not_plain())?;
        memory::push(&mut self.ends, end)?;
        self.text.try_reserve(name.len())?;
        self.text.push_str(name);
        Ok(())
    }

    fn index(&mut self, name: &[u8], index_of: &mut FxHashMap<u32, u32>) -> Result<u32> {
        index_of.try_reserve(1)?;
        let next = self.ends.len() as u32;
        let index = *index_of.entry(FxBuildHasher.hash_one(name) as u32).or_insert(next);
        if index != next && self.text.as_bytes()[self.span(index as usize)] == *name {
            return Ok(index);
        }
        let name = std::str::from_utf8(name).map_err(|_| not_plain())?;
        if name.starts_with(' ') || name.ends_with(' ') || name.bytes().any(|byte| byte < b' ') {
            return Err(not_plain());
        }
        self.push(name).map(|()| next)
    }
}

struct Lines {
    file: BufReader<File>,
    line: Vec<u8>,
    /// Where the next line starts.
    offset: u64,
}

impl Lines {
    /// The lines that start at `start` or later.
    fn open(path: &str, start: u64) -> Result<Self> {
        let mut file = File::open(path).map_err(|_| not_plain())?;
        let offset =
            file.seek(SeekFrom::Start(start.saturating_sub(1))).map_err(|_| not_plain())?;
        let mut lines =
            Self { file: BufReader::with_capacity(1 << 16, file), line: vec![], offset };
        if start > 0 {
            lines.read()?;
        }
        Ok(lines)
    }

    fn read(&mut self) -> Result<&[u8]> {
        self.line.clear();
        let length = (&mut self.file).take(LONGEST_LINE).read_until(b'\n', &mut self.line);
        self.offset += length.map_err(|_| not_plain())? as u64;
        self.line.strip_suffix(b"\n").ok_or_else(not_plain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_belongs_to_one_part_wherever_the_border_falls() {
        let text = "a,1\nbb,2\na,3\n";
        let file = std::env::temp_dir().join(format!("flowblocks-table-{}", std::process::id()));
        std::fs::write(&file, text).unwrap();
        let columns = vec![Column::Name, Column::Number];
        let layout =
            Layout { skip: 0, separator: b',', columns, bucket_hash: |name| name.len() as u32 % 2 };
        let (path, end) = (file.to_str().unwrap(), text.len() as u64);
        for border in 0..=end {
            let mut part = Part::default();
            for bytes in [0..border, border..end] {
                part.read(path, bytes, &layout, &Control::default()).unwrap();
            }
            part.sort_names(layout.bucket_hash).unwrap();
            let names: Vec<_> = part.names.iter().collect();
            assert!(part.name_cells.iter().map(|&at| names[at as usize]).eq(["a", "bb", "a"]));
            assert_eq!(part.number_cells, [1.0, 2.0, 3.0]);
        }
        std::fs::remove_file(file).unwrap();
    }
}
