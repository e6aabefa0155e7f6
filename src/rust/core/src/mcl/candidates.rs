//! Picks from a panel's sums, lane by lane, the entries that pruning could keep.

use wide::CmpGe;

use super::column::Entry;
use super::lanes::{LaneRows, Lanes, LANES};
use super::prune::{Rule, Summary};
use crate::{memory, Result};

/// Recovery looks for its floor among this many halvings of the threshold.
const HALVINGS: usize = 4;

#[derive(Default)]
pub struct Candidates {
    /// The places of the rows that have a candidate in any lane.
    places: Vec<u32>,
    /// One stretch for each lane.
    entries: Vec<Entry>,
}

/// Each lane's candidates are its entries from `value` up. There are at most `count`.
#[derive(Clone, Copy)]
struct Floor {
    value: f32,
    count: usize,
}

vectorized! {
    pub fn find_candidates<'a>(
        scratch: &'a mut Candidates,
        sums: &LaneRows,
        rule: &Rule,
    ) -> Result<[(&'a [Entry], Summary); LANES]> {
        let summaries = summarise(sums.lanes(), rule.pruning.threshold);
        let floors = floors(sums.lanes(), &summaries, rule);
        let entries = scratch.extract(sums, floors)?;
        Ok(std::array::from_fn(|lane| (entries[lane], summaries[lane])))
    }
}

#[inline(always)]
fn summarise(rows: &[Lanes], threshold: f32) -> [Summary; LANES] {
    let threshold = Lanes::splat(threshold.max(f32::MIN_POSITIVE));
    let [mut mass, mut largest, mut squares, mut mass_above] = [Lanes::ZERO; 4];
    let mut count_above = wide::i32x8::ZERO;
    for &row in rows {
        let above = row.cmp_ge(threshold);
        mass += row;
        largest = largest.fast_max(row);
        squares += row * row;
        mass_above += above & row;
        count_above -= as_counts(above);
    }
    std::array::from_fn(|lane| {
        let [mass, squares, mass_above] =
            [mass, squares, mass_above].map(|sum| sum.to_array()[lane].into());
        let count_above = count_above.to_array()[lane] as usize;
        Summary::new(largest.to_array()[lane], mass, squares, count_above, mass_above)
    })
}

/// A comparison's lanes are all ones, which is -1, where it holds.
#[inline(always)]
fn as_counts(mask: Lanes) -> wide::i32x8 {
    wide::i32x8::from(mask.to_array().map(|lane| lane.to_bits() as i32))
}

#[inline(always)]
fn floors(rows: &[Lanes], summaries: &[Summary; LANES], rule: &Rule) -> [Floor; LANES] {
    let pruning = &rule.pruning;
    let negligible = rule.negligible_share();
    let mut lower_floors = None;
    let mut floors = [Floor { value: 0.0, count: 0 }; LANES];
    for (lane, whole) in summaries.iter().enumerate() {
        let lowest = (negligible * whole.largest).max(f32::MIN_POSITIVE);
        let mut floor = Floor { value: pruning.threshold, count: whole.count_above };
        if lowest < floor.value && pruning.recovers(whole.count_above, whole.mass_above) {
            if lower_floors.is_none() {
                lower_floors = Some(count_halvings(rows, pruning.threshold));
            }
            floor = lower_floors
                .iter()
                .flatten()
                .map(|&(value, counts)| Floor { value, count: counts[lane] as usize })
                .find(|floor| floor.count >= pruning.recover || floor.value <= lowest)
                .unwrap_or(Floor { value: 0.0, count: rows.len() });
        }
        floors[lane] = Floor { value: floor.value.max(lowest), ..floor };
    }
    floors
}

/// Each halving of the threshold, and how many entries of each lane reach it.
#[inline(always)]
fn count_halvings(rows: &[Lanes], threshold: f32) -> [(f32, [i32; LANES]); HALVINGS] {
    let floors: [f32; HALVINGS] = std::array::from_fn(|step| threshold / (2 << step) as f32);
    let mut counts = [wide::i32x8::ZERO; HALVINGS];
    for row in rows {
        for (count, floor) in counts.iter_mut().zip(floors) {
            *count -= as_counts(row.cmp_ge(Lanes::splat(floor)));
        }
    }
    std::array::from_fn(|step| (floors[step], counts[step].to_array()))
}

impl Candidates {
    /// Always writes and only sometimes moves on, since these branches cannot be predicted.
    #[inline(always)]
    fn extract(&mut self, sums: &LaneRows, floors: [Floor; LANES]) -> Result<[&[Entry]; LANES]> {
        let (rows, lowest) = (sums.lanes(), floors.map(|floor| floor.value));
        memory::grow(&mut self.places, rows.len(), 0)?;
        let (places, mut found) = (&mut self.places[..], 0);
        for (place, row) in rows.iter().enumerate() {
            places[found] = place as u32;
            found += usize::from(row.cmp_ge(Lanes::from(lowest)).move_mask() != 0);
        }

        let (mut starts, mut room) = ([0; LANES], 0);
        for (start, floor) in starts.iter_mut().zip(floors) {
            *start = room;
            room += floor.count.min(found) + 1;
        }
        memory::grow(&mut self.entries, room, Entry::default())?;
        let (entries, mut ends) = (&mut self.entries[..], starts);
        for &place in &places[..found] {
            let (row, values) = (sums.row_at(place as usize), rows[place as usize].as_array_ref());
            for lane in 0..LANES {
                entries[ends[lane]] = Entry { row, value: values[lane] };
                ends[lane] += usize::from(values[lane].to_bits() >= lowest[lane].to_bits());
            }
        }
        Ok(std::array::from_fn(|lane| &self.entries[starts[lane]..ends[lane]]))
    }
}
