//! The exact rise in the log marginal of the blocks that a node's profile lists.

use super::counts::{possible, Counts};
use super::profile::Profile;
use super::soft::Share;
use crate::irm::terms::counts::prior::BlockPrior;
use crate::numeric::lines::{sum, LANES};
use crate::numeric::special::ln_rising;

/// Room to weigh one node's candidate clusters, in batches that vectorise.
#[derive(Default)]
pub struct Gains {
    between: Batch,
    within: Batch,
}

impl Gains {
    /// Adds to each cluster's log weight what those blocks gain if the node, which is counted out,
    /// joins it.
    #[inline(always)]
    pub fn add(
        &mut self,
        counts: &Counts,
        profile: &Profile,
        [between, within]: &[BlockPrior; 2],
        candidates: &mut [Share],
    ) {
        let (sizes, len) = (counts.sizes(1 - profile.sides.start), profile.touches.len());
        self.between.resize(candidates.len() * len);
        self.within.resize(candidates.len());
        for (at, &(k, _)) in candidates.iter().enumerate() {
            // In a one-mode graph, the node meets its own cluster on all sides and on the diagonal.
            let mut inside = profile.own;
            for (place, touch) in (at * len..).zip(&profile.touches) {
                let mut added = (touch.links, sizes[touch.cluster] - touch.missing);
                if counts.is_within(k, touch.cluster) {
                    inside = (inside.0 + touch.links, inside.1 - touch.missing);
                    added = (0.0, 0.0);
                }
                self.between.set(place, between, counts.block(touch.side, k, touch.cluster), added);
            }
            if counts.is_one_mode() {
                inside.1 += profile.sides.len() as f64 * sizes[k];
                self.within.set(at, within, counts.block(0, k, k), inside);
            }
        }
        let between = rises(&mut self.between);
        for (at, (_, weight)) in candidates.iter_mut().enumerate() {
            *weight += sum(&between[at * len..][..len]);
        }
        if counts.is_one_mode() {
            let within = rises(&mut self.within);
            candidates.iter_mut().zip(within).for_each(|(own, rise)| own.1 += rise);
        }
    }
}

/// Blocks with a Beta(`a`, `b`) posterior, and the cells that each is to get.
#[derive(Default)]
struct Batch {
    a: Vec<f64>,
    b: Vec<f64>,
    links: Vec<f64>,
    non_links: Vec<f64>,
    rises: Vec<f64>,
}

impl Batch {
    /// Pads to whole lines, since a loop's scalar tail would cost more than the rest.
    fn resize(&mut self, len: usize) {
        for own in [&mut self.a, &mut self.b, &mut self.links, &mut self.non_links, &mut self.rises]
        {
            own.resize(len.next_multiple_of(LANES), 1.0);
        }
    }

    #[inline(always)]
    fn set(&mut self, at: usize, prior: &BlockPrior, block: (f64, f64), added: (f64, f64)) {
        let (links, pairs) = possible(added);
        [self.a[at], self.b[at]] = prior.updated(block.0, block.1);
        (self.links[at], self.non_links[at]) = (links, pairs - links);
    }
}

vectorized! {
    /// `ln B(a + links, b + non_links) - ln B(a, b)` for each block.
    fn rises(batch: &mut Batch) -> &[f64] {
        let Batch { a, b, links, non_links, rises } = batch;
        let blocks = a.iter().zip(&*b).zip(links.iter().zip(&*non_links));
        for (rise, ((&a, &b), (&links, &non_links))) in rises.iter_mut().zip(blocks) {
            *rise = ln_rising(a, links) + ln_rising(b, a) - ln_rising(b + non_links, a + links);
        }
        rises
    }
}
