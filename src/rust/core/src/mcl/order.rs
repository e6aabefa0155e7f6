//! Puts similar columns next to each other, so that a panel's lanes share their sources.

use rayon::prelude::*;

use super::column::{Column, Entry};
use super::KNOBS;
use crate::components::Sets;
use crate::control::Control;
use crate::{memory, Result};

const LINKS: usize = 8;
const NONE: u32 = u32::MAX;

fn hash(row: u32, seed: u32) -> f32 {
    let mut h = (row ^ seed.wrapping_mul(0x9E37_79B9)).wrapping_mul(0x85EB_CA6B);
    h ^= h >> 15;
    h = h.wrapping_mul(0xC2B2_AE35);
    h ^= h >> 13;
    ((h >> 8) + 1) as f32 / 16777216.0
}

pub fn order_by_similarity(matrix: &[Column], nodes: &mut [u32], control: &Control) -> Result<()> {
    if KNOBS[4] == 1.0 {
        let mut keys: Vec<([u32; 4], u32)> = nodes
            .par_iter()
            .map(|&node| {
                let column = &matrix[node as usize];
                let mut best = [(f32::INFINITY, 0); 4];
                for index in 0..column.len().min(KNOBS[5] as usize) {
                    let Entry { row, value } = column.get(index);
                    for (seed, best) in best.iter_mut().enumerate() {
                        let score = hash(row, seed as u32) / value.powf(KNOBS[8]);
                        if score < best.0 {
                            *best = (score, row)
                        }
                    }
                }
                (best.map(|b| b.1), node)
            })
            .collect();
        keys.par_sort_unstable();
        nodes.iter_mut().zip(keys).for_each(|(n, k)| *n = k.1);
        return Ok(());
    }
    let n = matrix.len();
    let links: Vec<[Entry; LINKS]> = matrix
        .par_iter()
        .map(|column| {
            let mut top = [Entry::default(); LINKS];
            let mut all: Vec<Entry> = (0..column.len().min(24)).map(|i| column.get(i)).collect();
            all.sort_by(|a, b| b.value.total_cmp(&a.value));
            top.iter_mut().zip(all).for_each(|(t, e)| *t = e);
            top
        })
        .collect();
    let mut sets = Sets::new(n)?;
    let mut next = memory::filled(n, NONE)?;
    let mut head = memory::collect(0..n as u32)?;
    let mut tail = head.clone();
    let mut size = memory::filled(n, 1u32)?;
    let mut pull = memory::filled(n, 0f32)?;
    let mut seen = Vec::new();
    let mut limit = 1;
    while limit < 512 {
        control.check()?;
        for group in 0..n as u32 {
            if sets.find(group) != group || size[group as usize] > limit {
                continue;
            }
            let mut node = head[group as usize];
            while node != NONE {
                for link in links[node as usize].iter().filter(|l| l.value > 0.0) {
                    let other = sets.find(link.row);
                    if other != group {
                        if pull[other as usize] == 0.0 {
                            seen.push(other);
                        }
                        pull[other as usize] += link.value;
                    }
                }
                node = next[node as usize];
            }
            let mut best = (0.0, NONE);
            for other in seen.drain(..) {
                let score = std::mem::take(&mut pull[other as usize])
                    / (size[other as usize] as f32).powf(KNOBS[8]);
                if score > best.0 {
                    best = (score, other);
                }
            }
            if best.1 != NONE {
                let (g, o) = (group as usize, best.1 as usize);
                sets.join(group, best.1);
                let root = g.min(o);
                next[tail[o] as usize] = head[g];
                (head[root], tail[root], size[root]) = (head[o], tail[g], size[g] + size[o]);
            }
        }
        limit *= 2;
    }
    let mut rank = memory::filled(n, 0u32)?;
    let mut position = 0;
    for group in (0..n as u32).filter(|&g| sets.find(g) == g) {
        let mut node = head[group as usize];
        while node != NONE {
            rank[node as usize] = position;
            position += 1;
            node = next[node as usize];
        }
    }
    nodes.par_sort_unstable_by_key(|&node| rank[node as usize]);
    Ok(())
}
