//! Some of a relation's cells, listed under the node at each end.

use crate::irm::family::Family;
use crate::{memory, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Undirected,
    Directed,
    TwoMode,
}

impl Shape {
    pub fn side_count(self) -> usize {
        if self == Self::Undirected {
            1
        } else {
            2
        }
    }
}

/// A cell as one of its ends sees it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Cell {
    /// The other end.
    pub node: u32,
    pub layer: u32,
    pub value: f64,
}

/// Side 0 lists cells by row and side 1 by column. An undirected relation has side 0 only, where
/// a cell stands under both of its ends. A loop is always listed once, on side 0.
#[derive(Debug, Default)]
pub struct Cells {
    sides: Vec<Listing>,
    undirected: bool,
}

#[derive(Debug)]
struct Listing {
    starts: Vec<usize>,
    cells: Vec<Cell>,
}

impl Cells {
    /// `each()` gives every cell once, with its row.
    pub fn new<I>(shape: Shape, sizes: [usize; 2], each: impl Fn() -> I) -> Result<Self>
    where
        I: Iterator<Item = (usize, Cell)>,
    {
        let undirected = shape == Shape::Undirected;
        if each().next().is_none() {
            return Ok(Self { sides: Vec::new(), undirected });
        }
        let last = shape.side_count() - 1;
        let visit = |place: &mut dyn FnMut(usize, usize, Cell)| {
            each().for_each(|(row, cell)| {
                place(0, row, cell);
                if shape == Shape::TwoMode || cell.node as usize != row {
                    place(last, cell.node as usize, Cell { node: row as u32, ..cell });
                }
            });
        };
        // A counting sort. `starts[node + 1]` moves from the node's start to its end.
        let mut sides = Vec::new();
        for &size in &sizes[..=last] {
            sides.push(Listing { starts: memory::filled(size + 2, 0)?, cells: Vec::new() });
        }
        visit(&mut |side, node, _| sides[side].starts[node + 2] += 1);
        for side in &mut sides {
            let mut total = 0;
            for start in &mut side.starts {
                total += *start;
                *start = total;
            }
            side.cells = memory::filled(total, Cell::default())?;
        }
        visit(&mut |side, node, cell| {
            let Listing { starts, cells } = &mut sides[side];
            cells[starts[node + 1]] = cell;
            starts[node + 1] += 1;
        });
        Ok(Self { sides, undirected })
    }

    pub fn encoded(mut self, family: &dyn Family) -> Result<Self> {
        for cell in self.sides.iter_mut().flat_map(|side| &mut side.cells) {
            cell.value = family.encode(cell.value)?;
        }
        Ok(self)
    }

    pub fn is_empty(&self) -> bool {
        self.sides.is_empty()
    }

    pub fn count(&self, side: usize) -> usize {
        self.sides.get(side).map_or(0, |listing| listing.cells.len())
    }

    #[inline(always)]
    pub fn of(&self, side: usize, node: usize) -> &[Cell] {
        self.sides
            .get(side)
            .map_or(&[], |side| &side.cells[side.starts[node]..side.starts[node + 1]])
    }

    /// Every cell once, with its row.
    pub fn iter(&self) -> impl Iterator<Item = (usize, Cell)> + '_ {
        let rows = self.sides.first().map_or(0, |side| side.starts.len() - 2);
        (0..rows).flat_map(move |row| {
            let first = if self.undirected { row as u32 } else { 0 };
            self.of(0, row).iter().filter(move |cell| cell.node >= first).map(move |&c| (row, c))
        })
    }
}
