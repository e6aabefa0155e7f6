//! One node's cells, summed by the cluster at their other end.

use std::ops::Range;

use super::soft::Soft;
use crate::irm::model::Relation;

/// A node's expected links and unobserved cells with one cluster, on one side.
#[derive(Clone, Copy)]
pub struct Touch {
    pub side: usize,
    pub cluster: usize,
    pub links: f64,
    pub missing: f64,
}

pub struct Profile {
    /// The sides that the type's nodes are on.
    pub sides: Range<usize>,
    /// The node has only observed non-links with the clusters that are not listed.
    pub touches: Vec<Touch>,
    /// The links and pairs of its own cell on the diagonal.
    pub own: (f64, f64),
    /// For each side and cluster, its place among the touches.
    places: [Vec<Option<u32>>; 2],
}

impl Profile {
    /// There are `width` clusters at the other end.
    pub fn new(sides: Range<usize>, width: usize) -> Self {
        let places = [(); 2].map(|()| vec![None; width]);
        Self { sides, touches: Vec::new(), own: (0.0, 0.0), places }
    }

    /// `ends` is the type at the other end.
    pub fn measure(&mut self, relation: &Relation, node: usize, ends: &Soft) {
        for touch in self.touches.drain(..) {
            self.places[touch.side][touch.cluster] = None;
        }
        let one_mode = relation.is_one_mode();
        self.own = (0.0, f64::from(one_mode && relation.loops));
        for side in self.sides.clone() {
            for (cells, links, missing) in
                [(&relation.links, 1.0, 0.0), (&relation.missing, 0.0, 1.0)]
            {
                for other in cells.of(side, node).iter().map(|cell| cell.node as usize) {
                    if one_mode && other == node {
                        self.own = (self.own.0 + links, self.own.1 - missing);
                        continue;
                    }
                    for &(cluster, share) in ends.of(other) {
                        let touch = self.touch(side, cluster);
                        touch.links += links * share;
                        touch.missing += missing * share;
                    }
                }
            }
        }
    }

    /// Lists these clusters on every side, even if the node has no cells with them.
    pub fn include(&mut self, clusters: impl Iterator<Item = usize>) {
        for cluster in clusters {
            for side in self.sides.clone() {
                self.touch(side, cluster);
            }
        }
    }

    /// Halves the cells that another node also reaches.
    pub fn halve_shared(&mut self) {
        for touch in &mut self.touches {
            (touch.links, touch.missing) = (touch.links / 2.0, touch.missing / 2.0);
        }
    }

    fn touch(&mut self, side: usize, cluster: usize) -> &mut Touch {
        let place = self.places[side][cluster].get_or_insert_with(|| {
            self.touches.push(Touch { side, cluster, links: 0.0, missing: 0.0 });
            self.touches.len() as u32 - 1
        });
        &mut self.touches[*place as usize]
    }
}
