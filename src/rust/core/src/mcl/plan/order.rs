//! Puts similar columns next to each other, so that panels share their sources and tiles are dense.
//!
//! Nodes start in groups of one. In each round, every small group joins the group to which it
//! sends most flow, and groups stay in one piece, so the order keeps the whole hierarchy.

use rayon::prelude::*;

use crate::components::{Groups, Sets};
use crate::control::Control;
use crate::mcl::column::{Column, Entry, SHORT};
use crate::{memory, Result};

/// A node is judged by this many of its strongest flows.
const LINKS: usize = 8;
/// The size up to which a group is small, in each round.
const SMALL_GROUPS: [usize; 6] = [1, 3, 8, 24, 80, 400];

type Links = [Entry; LINKS];

/// The columns, in their new order.
pub fn order_by_similarity(matrix: &[Column], control: &Control) -> Result<Vec<u32>> {
    let links = memory::collect_in_parallel(matrix.par_iter().map(strongest_links))?;
    let mut order = memory::collect(0..matrix.len() as u32)?;
    let mut labels = memory::collect(order.iter().copied())?;
    let mut groups = Groups::new(&labels)?;
    for largest_small in SMALL_GROUPS {
        control.check()?;
        let targets = choose_targets(&groups, &order, &labels, &links, largest_small)?;
        let mut sets = Sets::new(groups.count())?;
        (0..).zip(targets).for_each(|(group, target)| sets.join(group, target));
        let merged = sets.into_labels();
        labels.iter_mut().for_each(|label| *label = merged[*label as usize]);
        // Grouping is stable, so the old groups stay in one piece within the new.
        order = memory::collect(groups.items().iter().map(|&place| order[place as usize]))?;
        groups = Groups::new(&memory::collect(order.iter().map(|&node| labels[node as usize]))?)?;
    }
    memory::collect(groups.items().iter().map(|&place| order[place as usize]))
}

fn strongest_links(column: &Column) -> Links {
    let mut links = Links::default();
    // A long column is sorted already.
    for index in 0..if column.len() > SHORT { LINKS } else { column.len() } {
        let (entry, link) = (column.get(index), &mut links[index % LINKS]);
        if entry.value > link.value {
            *link = entry;
        }
    }
    links
}

/// The group that each group should join, or itself. `groups` holds places in `order`.
fn choose_targets(
    groups: &Groups,
    order: &[u32],
    labels: &[u32],
    links: &[Links],
    largest_small: usize,
) -> Result<Vec<u32>> {
    let mut targets = memory::collect(0..groups.count() as u32)?;
    let share = groups.count().div_ceil(rayon::current_num_threads());
    targets.par_chunks_mut(share).try_for_each(|targets| -> Result<()> {
        let mut flow_to = memory::filled(groups.count(), 0.0f32)?;
        for target in targets {
            let (group, members) = (*target, groups.members(*target as usize));
            if members.len() > largest_small {
                continue;
            }
            let flows = members.iter().flat_map(|&place| &links[order[place as usize] as usize]);
            let flows = flows.map(|link| (labels[link.row as usize], link.value));
            flows.clone().for_each(|(other, flow)| flow_to[other as usize] += flow);
            flow_to[group as usize] = 0.0;
            let mut most = 0.0;
            flows.for_each(|(other, _)| {
                let flow = std::mem::take(&mut flow_to[other as usize]);
                if flow > most {
                    (most, *target) = (flow, other);
                }
            });
        }
        Ok(())
    })?;
    Ok(targets)
}
