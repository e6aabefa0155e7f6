//! What makes an update cheap among many clusters: a short list of them, and a cached term for the
//! blocks in which a node has only non-links.

use std::ops::Range;

use super::counts::{possible, Counts};
use super::priors::stick_weights;
use super::profile::{Profile, Touch};
use super::soft::{keep_best, paired, share_of, Share};
use crate::irm::terms::counts::prior::BlockPrior;
use crate::numeric::lines::{max, sum};
use crate::numeric::special::ln;
use crate::{memory, Result};

/// The most clusters that a node tries beside its own.
const MOST_NEW: usize = 12;
/// How far their linearised log weights may be under the best.
const REACH: f64 = 10.0;
/// A cluster's terms are computed again once this share of it has come or gone.
const STALE_SHARE: f64 = 0.1;

/// The tables have a column for each of one type's clusters, and a row for each side and cluster
/// at the other end.
pub struct Screen {
    sides: Range<usize>,
    priors: [BlockPrior; 2],
    /// The columns, and the rows of each side.
    widths: [usize; 2],
    /// What a link adds to the log weight, in place of a non-link.
    log_odds: Vec<f64>,
    /// A block's gain from a node without links, that is outside the cluster or inside it. Blocks
    /// within a cluster are left at 0.
    unlinked: Vec<[f64; 2]>,
    columns: Vec<Column>,
    /// For each cluster, the linearised log weight of a node without links.
    bases: Vec<f64>,
    scores: Vec<f64>,
    /// Room for one column on one side.
    room: [Vec<f64>; 5],
    /// The blocks that have been computed.
    pub refreshed: usize,
}

#[derive(Clone, Default)]
struct Column {
    /// The sums of `unlinked`.
    unlinked: [f64; 2],
    /// The share of a node that counts as inside: 1, unless the cluster is smaller.
    inside: f64,
    /// The stick-breaking weight over `1 + size`, which hardly changes as nodes move.
    stick: f64,
    /// The shares that may still come or go.
    slack: f64,
}

impl Screen {
    pub fn new(
        counts: &Counts,
        sides: Range<usize>,
        priors: [BlockPrior; 2],
        alpha: f64,
    ) -> Result<Self> {
        let widths = [sides.start, 1 - sides.start].map(|side| counts.widths[side]);
        let (len, sizes) = (sides.len() * widths[0] * widths[1], counts.sizes(sides.start));
        let sticks = stick_weights(sizes, alpha).zip(sizes).map(|(w, size)| w / (1.0 + size));
        let mut screen = Self {
            sides,
            priors,
            widths,
            log_odds: memory::filled(len, 0.0)?,
            unlinked: memory::filled(len, [0.0; 2])?,
            columns: sticks.map(|stick| Column { stick, ..Column::default() }).collect(),
            bases: vec![0.0; widths[0]],
            scores: Vec::new(),
            room: [(); 5].map(|()| vec![0.0; widths[1]]),
            refreshed: 0,
        };
        (0..widths[0]).for_each(|k| refresh(&mut screen, counts, k));
        Ok(screen)
    }

    /// Where a row begins.
    #[inline(always)]
    fn row(&self, side: usize, cluster: usize) -> usize {
        ((side - self.sides.start) * self.widths[1] + cluster) * self.widths[0]
    }

    /// The log prior of cluster `k`, and the gain of its blocks that the profile does not list. The
    /// node is counted out, and had the shares `old`.
    #[inline(always)]
    pub fn log_weight(&self, counts: &Counts, profile: &Profile, old: &[Share], k: usize) -> f64 {
        let column = &self.columns[k];
        let [mut outside, mut inside] = column.unlinked;
        for touch in &profile.touches {
            let listed = self.unlinked[self.row(touch.side, touch.cluster) + k];
            (outside, inside) = (outside - listed[0], inside - listed[1]);
        }
        let part = (share_of(old, k) / column.inside).min(1.0);
        let size = counts.sizes(self.sides.start)[k];
        ln(column.stick * (1.0 + size)) + outside + part * (inside - outside)
    }

    /// Follows a node that has moved, and is counted in again.
    #[inline(always)]
    pub fn follow(&mut self, counts: &Counts, old: &[Share], new: &[Share]) {
        for (k, [old, new]) in paired(old, new) {
            self.columns[k].slack -= (new - old).abs();
            if self.columns[k].slack < 0.0 {
                refresh(self, counts, k);
            }
        }
    }
}

vectorized! {
    /// Adds the likeliest other clusters to the `candidates`, by a log weight that is linear in the
    /// node's cells.
    pub fn add_candidates(
        screen: &mut Screen,
        counts: &Counts,
        profile: &Profile,
        candidates: &mut Vec<Share>,
    ) {
        screen.scores.clone_from(&screen.bases);
        for &Touch { side, cluster, links, missing } in &profile.touches {
            let row = screen.row(side, cluster);
            if links > 0.0 {
                let scores = screen.scores.iter_mut().zip(&screen.log_odds[row..]);
                scores.for_each(|(score, log_odds)| *score += links * log_odds);
            }
            if missing > 0.0 {
                let unseen = missing / counts.sizes(1 - side)[cluster].max(missing);
                let scores = screen.scores.iter_mut().zip(&screen.unlinked[row..]);
                scores.for_each(|(score, [outside, _])| *score -= unseen * outside);
            }
        }
        let (lowest, own) = (max(&screen.scores) - REACH, candidates.len());
        candidates.iter().for_each(|&(k, _)| screen.scores[k] = f64::NEG_INFINITY);
        candidates.extend(screen.scores.iter().copied().enumerate().filter(|&(_, s)| s > lowest));
        keep_best(candidates, own, MOST_NEW);
    }
}

vectorized! {
    /// Computes the column of cluster `k`.
    fn refresh(screen: &mut Screen, counts: &Counts, k: usize) {
        // A constant family lets the loop vectorise.
        let [between, within] = screen.priors.map(|prior| BlockPrior { binary: true, ..prior });
        let size = counts.sizes(screen.sides.start)[k];
        let (inside, mut totals, mut base) = (size.clamp(f64::EPSILON, 1.0), [0.0; 2], 0.0);
        for side in screen.sides.clone() {
            let (first, others) = (screen.row(side, 0) + k, counts.sizes(1 - side));
            let [links, pairs, joining, staying, odds] =
                screen.room.each_mut().map(|own| &mut own[..others.len()]);
            for l in 0..others.len() {
                (links[l], pairs[l]) = counts.block(side, k, l);
            }
            for l in 0..others.len() {
                let (_, without) = possible((links[l], pairs[l] - inside * others[l]));
                joining[l] = non_link_gain(&between, links[l], pairs[l], others[l]);
                staying[l] = non_link_gain(&between, links[l], without, others[l]);
                odds[l] = log_odds(&between, links[l], pairs[l] + others[l]);
            }
            if counts.is_one_mode() {
                (joining[k], staying[k]) = (0.0, 0.0);
                odds[k] = log_odds(&within, links[k], pairs[k] + size);
                base += non_link_gain(&within, links[k], pairs[k], size);
            }
            for l in 0..others.len() {
                let place = first + l * screen.widths[0];
                screen.log_odds[place] = odds[l];
                screen.unlinked[place] = [joining[l], staying[l]];
            }
            totals = [totals[0] + sum(joining), totals[1] + sum(staying)];
            screen.refreshed += others.len();
        }
        let Column { stick, .. } = screen.columns[k];
        let slack = STALE_SHARE * size.max(1.0);
        screen.columns[k] = Column { unlinked: totals, inside, stick, slack };
        screen.bases[k] = ln(stick * (1.0 + size)) + totals[0] + base;
    }
}

#[inline(always)]
fn non_link_gain(prior: &BlockPrior, links: f64, pairs: f64, non_links: f64) -> f64 {
    prior.pair_term(links, pairs + non_links.max(0.0)) - prior.pair_term(links, pairs)
}

#[inline(always)]
fn log_odds(prior: &BlockPrior, links: f64, pairs: f64) -> f64 {
    let [a, b] = prior.updated(links, pairs.max(links));
    ln(a / b)
}
