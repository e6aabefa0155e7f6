//! Numbers the nodes of an edge list.

use rustc_hash::FxHashMap;

use crate::{memory, Result};

/// Calls `emit(edge, [from, to])` with nodes numbered by first appearance, row by row.
///
/// `keys` yields a value for each end that is equal exactly when the nodes are. The result gives,
/// for each node, the place `2 * edge + end` where it first appears.
pub fn number_nodes(
    keys: impl Iterator<Item = [u64; 2]>,
    mut emit: impl FnMut(usize, [u32; 2]) -> Result<()>,
) -> Result<Vec<usize>> {
    let mut numbers = FxHashMap::<u64, u32>::default();
    let mut first_places = Vec::new();
    for (edge, ends) in keys.enumerate() {
        numbers.try_reserve(2)?;
        memory::reserve(&mut first_places, 2)?;
        let nodes = [0, 1].map(|end| {
            *numbers.entry(ends[end]).or_insert_with(|| {
                first_places.push(2 * edge + end);
                first_places.len() as u32 - 1
            })
        });
        emit(edge, nodes)?;
    }
    Ok(first_places)
}
