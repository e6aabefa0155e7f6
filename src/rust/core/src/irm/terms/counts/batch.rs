//! The terms of rows of blocks at a time: the inner loop of every move.
//!
//! Most terms are log-gammas of a hyperparameter plus a whole number. Looking those up is faster
//! than computing them, so they are tabulated after each change of the prior, as far as that pays.
//! Whatever lies beyond the tables is computed, and so are rows of large, sparse blocks, for which
//! a short series is quicker than a look-up far from the cache.

use super::prior::{pair_terms, BlockPrior};
use crate::numeric::lines::{Reals, LANES};
use crate::numeric::special::{
    is_short_rise, ln_gamma_large, ln_gamma_over, ln_rising_short, whole, LARGE,
};
use crate::{memory, Result};

/// A prior with its tables, which may be of any length.
pub struct Tabulated {
    pub prior: BlockPrior,
    /// `ln Gamma(a + links)`.
    of_links: Vec<f64>,
    /// `ln Gamma(b + non-links)` and `ln Gamma(a + b + pairs)`, for the Bernoulli model.
    of_non_links: Vec<f64>,
    of_pairs: Vec<f64>,
}

impl Tabulated {
    pub fn new(prior: BlockPrior) -> Self {
        Self { prior, of_links: Vec::new(), of_non_links: Vec::new(), of_pairs: Vec::new() }
    }

    pub fn set_prior(&mut self, prior: BlockPrior) {
        if prior != self.prior {
            self.prior = prior;
            self.of_links.clear();
            self.of_non_links.clear();
            self.of_pairs.clear();
        }
    }

    /// Covers blocks with fewer than this many links and pairs.
    pub fn extend(&mut self, links: usize, pairs: usize) -> Result<()> {
        let BlockPrior { a, b, binary, .. } = self.prior;
        let pairs = if binary { pairs } else { 0 };
        for (table, len, first) in [
            (&mut self.of_links, links, a),
            (&mut self.of_non_links, pairs, b),
            (&mut self.of_pairs, pairs, a + b),
        ] {
            let known = table.len();
            if len > known {
                memory::reserve(table, len - known)?;
                table.resize(len, 0.0);
                tabulate(first + known as f64, &mut table[known..]);
            }
        }
        Ok(())
    }

    /// How much the link term rises when a block with `links` gets `more`.
    #[inline(always)]
    pub fn link_rise(&self, links: f64, more: f64) -> f64 {
        match (
            self.of_links.get(whole(links + more) as usize),
            self.of_links.get(whole(links) as usize),
        ) {
            (Some(after), Some(before)) => after - before,
            _ => self.prior.link_rise(links, more),
        }
    }
}

vectorized! {
    fn tabulate(first: f64, table: &mut [f64]) {
        let (small, large) = table.split_at_mut(table.len().min(LARGE as usize));
        for (step, entry) in small.iter_mut().enumerate() {
            *entry = ln_gamma_over(first + f64::from(step as i32), 1.0);
        }
        for (step, entry) in large.iter_mut().enumerate() {
            *entry = ln_gamma_large(first + LARGE + f64::from(step as i32));
        }
    }
}

/// Room for two rows of blocks.
#[derive(Default)]
pub struct Batch {
    links: Reals,
    pairs: Reals,
    terms: Reals,
    /// The non-links and pairs as places in the tables.
    places: [Vec<u32>; 2],
    /// The blocks that the tables do not cover, and their terms.
    beyond: Vec<usize>,
    computed: Reals,
}

impl Batch {
    pub fn new(width: usize) -> Result<Self> {
        let (reals, places) = (|| Reals::zeros(2 * width), || memory::filled(2 * width, 0));
        Ok(Self {
            links: reals()?,
            pairs: reals()?,
            terms: reals()?,
            places: [places()?, places()?],
            beyond: memory::filled(2 * width, 0)?,
            computed: reals()?,
        })
    }

    /// Sets the first row to the links and pairs that `block(k)` gives.
    #[inline(always)]
    pub fn set(&mut self, width: usize, block: impl Fn(usize) -> (f64, f64)) {
        fill(&mut self.links[..width], &mut self.pairs[..width], width, block);
    }

    /// Sets a later row to the first, with `change(k)` more links and pairs.
    #[inline(always)]
    pub fn set_changed(&mut self, row: usize, width: usize, change: impl Fn(usize) -> (f64, f64)) {
        let (links, later_links) = self.links.split_at_mut(row * width);
        let (pairs, later_pairs) = self.pairs.split_at_mut(row * width);
        let (links, pairs) = (&links[..width], &pairs[..width]);
        fill(
            &mut later_links[..width],
            &mut later_pairs[..width],
            width,
            #[inline(always)]
            |k| {
                let (new_links, new_pairs) = change(k);
                (links[k] + new_links, pairs[k] + new_pairs)
            },
        );
    }

    /// The pair terms of the first `rows` rows. What the others hold has no meaning.
    #[inline(always)]
    pub fn evaluate(&mut self, tables: &Tabulated, rows: usize, width: usize) -> [&mut [f64]; 2] {
        let len = rows * width;
        if tables.prior.binary {
            look_up(self, tables, len);
        } else {
            pair_terms(&tables.prior, &self.links[..len], &self.pairs[..len], &mut self.terms);
        }
        let (first, rest) = self.terms.split_at_mut(width);
        [first, &mut rest[..width]]
    }
}

#[inline(always)]
fn fill(links: &mut [f64], pairs: &mut [f64], width: usize, block: impl Fn(usize) -> (f64, f64)) {
    for k in 0..width {
        (links[k], pairs[k]) = block(k);
    }
}

vectorized! {
    fn look_up(batch: &mut Batch, tables: &Tabulated, len: usize) {
        let (links, pairs) = (&mut batch.links[..len], &mut batch.pairs[..len]);
        let (terms, beyond) = (&mut batch.terms[..len], &mut batch.beyond[..len]);
        let [non_link_places, pair_places] = &mut batch.places;
        let (non_link_places, pair_places) = (&mut non_link_places[..len], &mut pair_places[..len]);
        let (prior, mut all_sparse) = (BlockPrior { binary: true, ..tables.prior }, true);
        for k in 0..len {
            (non_link_places[k], pair_places[k]) = (whole(pairs[k] - links[k]), whole(pairs[k]));
            let [a, b] = prior.updated(links[k], pairs[k]);
            all_sparse &= is_short_rise(b, a) | (pairs[k] == 0.0);
        }
        if all_sparse {
            for k in 0..len {
                let [a, b] = prior.updated(links[k], pairs[k]);
                let term = -ln_rising_short(b, a) - prior.pair_offset;
                terms[k] = if pairs[k] == 0.0 { 0.0 } else { term };
            }
            return;
        }
        let (of_non_links, of_pairs) = (&tables.of_non_links[..], &tables.of_pairs[..]);
        let (offset, mut misses) = (prior.pair_offset, 0);
        for k in 0..len {
            let pairs = of_pairs.get(pair_places[k] as usize);
            let non_links = of_non_links.get(non_link_places[k] as usize);
            if let (Some(non_links), Some(pairs)) = (non_links, pairs) {
                terms[k] = non_links - pairs - offset;
            } else {
                beyond[misses] = k;
                misses += 1;
            }
        }
        if misses > 0 {
            for (at, &k) in beyond[..misses].iter().enumerate() {
                (links[at], pairs[at]) = (links[k], pairs[k]);
            }
            let padded = misses.next_multiple_of(LANES);
            pair_terms(&tables.prior, &links[..padded], &pairs[..padded], &mut batch.computed);
            for (&k, &term) in beyond[..misses].iter().zip(batch.computed.iter()) {
                terms[k] = term;
            }
        }
    }
}
