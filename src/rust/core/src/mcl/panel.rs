//! The panel kernel: several similar columns at once, one vector lane each.
//!
//! The product of the matrix with column `w` is the sum over sources `k` of `w[k] * matrix[k]`.
//! Similar columns have the same sources, so each source is read once for the whole panel. Sources
//! are stored by falling value, and reading stops where the products no longer matter to any lane.

use super::column::{Column, Entry};
use super::prune::{Rule, Summary};
use super::{count, KNOBS};
use crate::{memory, Result};

pub const LANES: usize = 16;
/// When too much mass was skipped, the cut-off falls by this factor and reading goes on.
const REFINEMENT: f32 = 4.0;
/// How many sources ahead to prefetch.
const LOOKAHEAD: usize = 6;
/// Recovery looks for its floor among this many halvings of the threshold.
const HALVINGS: usize = 6;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([f32; LANES]);

impl Lanes {
    const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    fn zip(self, other: Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        let mut result = self;
        for lane in 0..LANES {
            result.0[lane] = combine(self.0[lane], other.0[lane]);
        }
        result
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, |a, b| a + b)
    }

    #[inline(always)]
    fn count_reaching(self, floor: Self) -> Self {
        self.zip(floor, |value, floor| if value >= floor { 1.0 } else { 0.0 })
    }

    /// One bit for each lane that reaches its floor.
    #[inline(always)]
    fn mask_reaching(&self, floor: &Self) -> u32 {
        let mut mask = 0;
        for lane in 0..LANES {
            mask |= u32::from(self.0[lane] >= floor.0[lane]) << lane;
        }
        mask
    }
}

/// A column of the matrix that at least one lane draws on.
#[derive(Clone, Copy)]
struct Source<'a> {
    column: &'a Column,
    /// The largest ratio of a lane's weight to its cut-off: values below `1 / reach` are skipped.
    reach: f32,
    /// How many entries have been read.
    read: u32,
}

/// Sparse rows of lanes, stored in the order in which they were first touched.
#[derive(Default)]
struct Rows {
    /// For each node, its place in `nodes` and `lanes`, or 0. Place 0 is not used.
    places: Vec<u32>,
    nodes: Vec<u32>,
    /// All zero from `len` on.
    lanes: Vec<Lanes>,
    len: usize,
}

impl Rows {
    #[inline(always)]
    fn clear(&mut self, node_count: usize) -> Result<()> {
        for &node in &self.nodes[..self.len] {
            self.places[node as usize] = 0;
        }
        self.lanes[..self.len].fill(Lanes::ZERO);
        self.len = 1;
        if self.places.len() < node_count {
            memory::resize(&mut self.places, node_count, 0)?;
        }
        self.make_room(1)
    }

    #[inline(always)]
    fn make_room(&mut self, extra: usize) -> Result<()> {
        if self.lanes.len() <= self.len + extra {
            memory::resize(&mut self.lanes, self.len + extra + 1, Lanes::ZERO)?;
            memory::resize(&mut self.nodes, self.len + extra + 1, 0)?;
        }
        Ok(())
    }

    /// Reads `column` as [`Column::read`] does, and passes each value with the lanes of its row.
    #[inline(always)]
    fn scatter(
        &mut self,
        column: &Column,
        start: usize,
        floor: f32,
        mut update: impl FnMut(&mut Lanes, f32, usize),
    ) -> Result<usize> {
        self.make_room(column.len())?;
        let (places, nodes, lanes) =
            (&mut self.places[..], &mut self.nodes[..], &mut self.lanes[..]);
        let mut len = self.len as u32;
        let end = column.read(
            start,
            floor,
            #[inline(always)]
            |row, value| unsafe {
                let place = places.get_unchecked_mut(row as usize);
                #[cfg(not(branchless))]
                if *place == 0 {
                    *nodes.get_unchecked_mut(len as usize) = row;
                    *place = len;
                    len += 1;
                }
                #[cfg(branchless)]
                {
                    let new = u32::from(*place == 0);
                    *nodes.get_unchecked_mut(len as usize) = row;
                    *place |= len & new.wrapping_neg();
                    len += new;
                }
                let place = *place as usize;
                update(lanes.get_unchecked_mut(place), value, place);
            },
        );
        self.len = len as usize;
        Ok(end)
    }

    #[inline(always)]
    fn touched(&self) -> &[Lanes] {
        &self.lanes[1..self.len]
    }
}

#[derive(Default)]
pub struct Panel {
    weights: Rows,
    sums: Rows,
    candidates: Vec<Entry>,
    spans: [(usize, usize); LANES],
    summaries: [Summary; LANES],
}

impl Panel {
    #[inline(always)]
    pub fn expand(
        &mut self,
        matrix: &[Column],
        columns: &[&Column],
        rule: &Rule,
        skip: bool,
    ) -> Result<()> {
        self.weights.clear(matrix.len())?;
        self.sums.clear(matrix.len())?;
        for (lane, column) in columns.iter().enumerate() {
            self.weights.scatter(
                column,
                0,
                0.0,
                #[inline(always)]
                |weights, weight, _| weights.0[lane] = weight,
            )?;
        }
        let weights = self.weights.touched();
        let scale = weights.iter().fold(Lanes::ZERO, |sum, &w| sum.add(w.zip(w, |a, b| a * b)));
        let (k0, k6) = (KNOBS[0], KNOBS[6]);
        let inverse_cutoff = scale.zip(scale, |scale, _| {
            if scale > 0.0 && skip {
                1.0 / (k0 * scale.powf(1.0 - k6))
            } else {
                1e38
            }
        });
        let mut sources = memory::with_capacity(weights.len())?;
        for (w, &node) in weights.iter().zip(&self.weights.nodes[1..]) {
            let reach = w
                .zip(inverse_cutoff, |a, b| a * b)
                .0
                .iter()
                .map(|r| r.to_bits())
                .max()
                .unwrap_or(0);
            sources.push(Source {
                column: &matrix[node as usize],
                reach: f32::from_bits(reach),
                read: 0,
            });
        }
        count(2, sources.len());
        let mut fineness = 1.0;
        let mut ops = 0;
        let mut mass;
        loop {
            let before = ops;
            for index in 0..sources.len() {
                if let Some(ahead) = sources.get(index + LOOKAHEAD) {
                    ahead.column.prefetch();
                }
                let (source, weight) = (&mut sources[index], weights[index]);
                let end = self.sums.scatter(
                    source.column,
                    source.read as usize,
                    fineness / source.reach,
                    #[inline(always)]
                    |sums, value, _| {
                        *sums = sums.zip(weight, |sum, weight| sum + weight * value);
                    },
                )?;
                ops += end - source.read as usize;
                source.read = end as u32;
            }
            mass = self.sums.touched().iter().fold(Lanes::ZERO, |mass, &sums| mass.add(sums));
            let _ = before;
            if fineness == 0.0 || mass.0[..columns.len()].iter().all(|&mass| mass >= 1.0 - KNOBS[1])
            {
                break;
            }
            count(7, 100 * columns.len());
            fineness = if fineness < 1e-3 { 0.0 } else { fineness / REFINEMENT };
        }
        count(1, ops);
        count(3, self.sums.len);
        self.gather(mass, columns.len(), rule)
    }

    #[inline(always)]
    fn gather(&mut self, mass: Lanes, used: usize, rule: &Rule) -> Result<()> {
        let pruning = &rule.pruning;
        let rows = self.sums.touched();
        let threshold = Lanes([pruning.threshold.max(f32::MIN_POSITIVE); LANES]);
        let [mut largest, mut squares, mut count_above, mut mass_above] = [Lanes::ZERO; 4];
        for &row in rows {
            largest = largest.zip(row, |a, b| if a > b { a } else { b });
            squares = squares.add(row.zip(row, |a, b| if a > 1e-18 { a * b } else { 0.0 }));
            count_above = count_above.add(row.count_reaching(threshold));
            mass_above =
                mass_above.add(row.zip(threshold, |v, floor| if v >= floor { v } else { 0.0 }));
        }
        let negligible = (rule.negligible_mass / pruning.select.max(pruning.recover) as f32)
            .powf(1.0 / rule.inflation);
        let mut floor = Lanes([f32::INFINITY; LANES]);
        let mut recovering = [false; LANES];
        for lane in 0..used {
            let whole = Summary {
                largest: largest.0[lane],
                unevenness: (largest.0[lane] - squares.0[lane] / mass.0[lane]) / mass.0[lane],
                count_above: count_above.0[lane] as usize,
                mass_above: mass_above.0[lane],
            };
            self.summaries[lane] = whole;
            floor.0[lane] = threshold.0[lane].min(whole.largest).max(negligible * whole.largest);
            recovering[lane] = negligible * whole.largest < threshold.0[lane]
                && pruning.recovers(whole.count_above, whole.mass_above);
        }
        let mut room = count_above;
        if recovering.contains(&true) {
            let floors: [Lanes; HALVINGS] =
                std::array::from_fn(|step| Lanes([threshold.0[0] / (2 << step) as f32; LANES]));
            let mut counts = [Lanes::ZERO; HALVINGS];
            for &row in rows {
                for step in 0..HALVINGS {
                    counts[step] = counts[step].add(row.count_reaching(floors[step]));
                }
            }
            for lane in (0..used).filter(|&lane| recovering[lane]) {
                let step =
                    counts.iter().position(|count| count.0[lane] as usize >= pruning.recover);
                floor.0[lane] = step
                    .map_or(f32::MIN_POSITIVE, |step| floors[step].0[0])
                    .max(negligible * largest.0[lane]);
                room.0[lane] = step.map_or(rows.len() as f32, |step| counts[step].0[lane]);
            }
        }
        let mut start = 0;
        let mut next = [0; LANES];
        for lane in 0..used {
            next[lane] = start;
            self.spans[lane].0 = start;
            start += if room.0[lane] > 0.0 { room.0[lane] as usize } else { rows.len() };
        }
        if self.candidates.len() < start {
            memory::resize(&mut self.candidates, start, Entry::default())?;
        }
        let candidates = &mut self.candidates[..];
        for (values, &row) in rows.iter().zip(&self.sums.nodes[1..]) {
            let mut mask = values.mask_reaching(&floor);
            while mask != 0 {
                let lane = mask.trailing_zeros() as usize % LANES;
                candidates[next[lane]] = Entry { row, value: values.0[lane] };
                next[lane] += 1;
                mask &= mask - 1;
            }
        }
        for lane in 0..used {
            self.spans[lane].1 = next[lane];
            count(4, next[lane] - self.spans[lane].0);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> (&[Entry], Summary) {
        (&self.candidates[self.spans[lane].0..self.spans[lane].1], self.summaries[lane])
    }
}
