//! Numbers the nodes of an edge list, and finds nodes again. Two nodes are the same exactly when
//! their keys are.

use rustc_hash::FxHashMap;

use crate::{memory, Result};

/// Keys that differ only in their last bits share a page, which is one cache line.
const PAGE: u64 = 16;

/// Numbers keys from 1, in the order of their first appearance.
///
/// Keys tend to come in dense runs: ids that count up, or the addresses of strings that were read
/// one after another. So only pages are hashed, which keeps the table small.
#[derive(Default)]
pub struct Numbering {
    page_of: FxHashMap<u64, u32>,
    /// 0 stands for a key that has not appeared.
    pages: Vec<[u32; PAGE as usize]>,
    count: u32,
}

impl Numbering {
    /// The key's number, and whether it is new.
    #[inline]
    pub fn number(&mut self, key: u64) -> Result<(u32, bool)> {
        let page = match self.page_of.get(&(key / PAGE)) {
            Some(&page) => page,
            None => self.add_page(key / PAGE)?,
        };
        let number = &mut self.pages[page as usize][(key % PAGE) as usize];
        let is_new = *number == 0;
        if is_new {
            self.count += 1;
            *number = self.count;
        }
        Ok((*number, is_new))
    }

    fn add_page(&mut self, prefix: u64) -> Result<u32> {
        let page = self.pages.len() as u32;
        memory::push(&mut self.pages, Default::default())?;
        self.page_of.try_reserve(1)?;
        self.page_of.insert(prefix, page);
        Ok(page)
    }
}

/// Each node's position if nodes are listed as they first appear in `from`, and then in `to`.
/// Nodes and positions count from 1.
pub fn positions_by_column(from: &[i32], to: &[i32], nodes: usize) -> Result<Vec<i32>> {
    let (mut positions, mut listed) = (memory::filled(nodes, 0)?, 0);
    for &node in from.iter().chain(to) {
        if positions[node as usize - 1] == 0 {
            listed += 1;
            positions[node as usize - 1] = listed;
        }
    }
    Ok(positions)
}

/// A key for a number that is not NaN. Whole numbers get consecutive keys, among the bits of NaNs.
pub fn key_of_real(id: f64) -> u64 {
    let whole = id as i32;
    if f64::from(whole) == id {
        f64::NAN.to_bits() | u64::from(whole as u32)
    } else {
        id.to_bits()
    }
}

/// The index of each of `wanted` in `all`, found in one pass. `None` unless all are there, in the
/// same order. They may repeat.
pub fn find_in_order<T: PartialEq>(wanted: &[T], all: &[T]) -> Result<Option<Vec<u32>>> {
    let mut found = memory::with_capacity(wanted.len())?;
    let mut at = 0;
    for item in wanted {
        let Some(ahead) = all[at..].iter().position(|other| other == item) else { return Ok(None) };
        at += ahead;
        found.push(at as u32);
    }
    Ok(Some(found))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_numbered_by_first_appearance_within_and_across_pages() {
        let mut numbering = Numbering::default();
        let numbered = [17, 1, 17, u64::MAX, 16, 1].map(|key| numbering.number(key).unwrap());
        assert_eq!(numbered, [(1, true), (2, true), (1, false), (3, true), (4, true), (2, false)]);
    }

    #[test]
    fn reals_share_a_key_only_if_they_are_equal() {
        let reals = [0.0, -0.0, 1.0, -1.0, 5e-324, 0.5, 2147483647.0, 2147483648.0, f64::INFINITY];
        for (a, b) in reals.iter().flat_map(|&a| reals.map(|b| (a, b))) {
            assert_eq!(key_of_real(a) == key_of_real(b), a == b, "{a} and {b}");
        }
    }

    #[test]
    fn items_are_found_only_in_order() {
        assert_eq!(find_in_order(b"bbd", b"abcd"), Ok(Some(vec![1, 1, 3])));
        assert_eq!(find_in_order(b"db", b"abcd"), Ok(None));
    }
}
