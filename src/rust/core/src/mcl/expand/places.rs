//! Numbers a few of many items, in the order in which they turn up.

use crate::{memory, Result};

const ABSENT: u32 = u32::MAX;

/// Only the first [`Self::reset`] costs time in proportion to all possible items.
#[derive(Default)]
pub struct Places {
    place_of: Vec<u32>,
    /// The first `len` are in use.
    items: Vec<u32>,
    len: usize,
}

impl Places {
    /// Starts afresh, for items below `limit`.
    #[inline(always)]
    pub fn reset(&mut self, limit: usize) -> Result<()> {
        for &item in &self.items[..std::mem::take(&mut self.len)] {
            self.place_of[item as usize] = ABSENT;
        }
        memory::grow(&mut self.place_of, limit, ABSENT)?;
        memory::grow(&mut self.items, limit, 0)
    }

    #[inline(always)]
    pub fn place(&mut self, item: u32) -> usize {
        let place = &mut self.place_of[item as usize];
        if *place == ABSENT {
            (*place, self.items[self.len]) = (self.len as u32, item);
            self.len += 1;
        }
        *place as usize
    }

    #[inline(always)]
    pub fn items(&self) -> &[u32] {
        &self.items[..self.len]
    }
}
