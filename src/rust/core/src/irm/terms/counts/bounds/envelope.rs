//! Quick bounds on what a node's cells add to a block's log marginal, in single precision.
//!
//! Let the block's rate have the posterior parameters A and B, and let the node add m pairs with r
//! links. Its factor is that of m pairs without links, times one ratio for each link t < r:
//!
//! ```text
//! Bernoulli   Beta(A, B + m) / Beta(A, B)   times   (A + t) / (B + m - r + t)
//! counts      (B / (B + m))^A               times   (A + t) / (B + m)
//! ```
//!
//! Each function gives an upper bound if `UP`, and otherwise a lower one. Their margins also
//! cover a few roundings of the arguments and the result.

use std::f32::consts::LN_2;

use crate::numeric::lines::Singles;

const ONE: u32 = 1f32.to_bits();
const PER_BIT: f32 = LN_2 / (1 << 23) as f32;

/// The bits of a float, read as an integer, give the chord of its log between two powers of 2,
/// in units of [`PER_BIT`].
#[inline(always)]
fn chord(x: f32) -> f32 {
    x.to_bits().wrapping_sub(ONE) as i32 as f32
}

/// A cubic brings the chord within 6.2e-4.
#[inline(always)]
fn ln(up: bool, x: f32) -> f32 {
    let m = f32::from_bits(x.to_bits() & 0x7f_ffff | ONE);
    let bulge = (m - 1.0) * (2.0 - m) * (0.4035 - 0.1104 * m);
    chord(x) * PER_BIT + if up { 7e-4 } else { -7e-4 } + bulge
}

/// `ln(1 + x / y)`, by the series of `2 atanh(s)` where that is small.
#[inline(always)]
fn ln_1p(up: bool, x: f32, y: f32) -> f32 {
    let s = x / (x + 2.0 * y);
    let (first, last) = if up { (2.00002, 0.43) } else { (1.99998, 0.4) };
    let series = s * (first + s * s * (2.0 / 3.0 + s * s * last));
    let large = ln(up, 1.0 + x / y);
    let choice = u32::from(s < 0.3).wrapping_neg();
    f32::from_bits(series.to_bits() & choice | large.to_bits() & !choice)
}

/// The geometric mean of `first + t` over `0 < t < count`. It falls short of their middle by
/// between 1/6 and 1 - 2/e of the square of their reach, relative to that middle.
#[inline(always)]
fn later_mean(up: bool, first: f32, count: f32) -> f32 {
    let middle = first + 0.5 * count;
    let (reach, share) = if up { (count - 2.0, 0.25 / 6.0) } else { (count - 1.0, 0.25 * 0.265) };
    middle - share * reach * reach / middle
}

/// Which terms of a product of ratios rise by 1 from each to the next.
#[derive(Debug, Clone, Copy)]
pub enum Rising {
    Above,
    Below,
    Both,
}

impl Rising {
    /// That of the links in a block.
    #[inline(always)]
    pub fn of_links(binary: bool) -> Self {
        if binary {
            Self::Both
        } else {
            Self::Above
        }
    }
}

#[inline(always)]
fn ln_ratio<const UP: bool>(above: Singles, below: Singles) -> Singles {
    above.zip(
        below,
        #[inline(always)]
        |above, below| ln(UP, above / below),
    )
}

/// The log of a product of `count` ratios, of which the first is `above / below`.
#[inline(always)]
pub fn ln_ratios<const UP: bool>(
    above: Singles,
    below: Singles,
    rising: Rising,
    count: Singles,
) -> Singles {
    let later_above = match rising {
        Rising::Below => above,
        _ => above.zip(
            count,
            #[inline(always)]
            |first, count| later_mean(UP, first, count),
        ),
    };
    let later_below = match rising {
        Rising::Above => below,
        _ => below.zip(
            count,
            #[inline(always)]
            |first, count| later_mean(!UP, first, count),
        ),
    };
    let first = count.at_most(1.0);
    first * ln_ratio::<UP>(above, below)
        + (count - first) * ln_ratio::<UP>(later_above, later_below)
}

/// The log factor of `m` pairs without links.
///
/// Under the Bernoulli model it is `-sum(t < m) ln(1 + A / (B + t))`. That is also minus the
/// integral of `trigamma(B + s + t)` over `s < A` and `t < m`, so A and m can change places.
#[inline(always)]
pub fn no_links<const UP: bool>(binary: bool, [a, b]: [Singles; 2], m: Singles) -> Singles {
    let (times, x, y) = if !binary {
        (a, m, b)
    } else if UP {
        // 1 / trigamma(x) is under x, and under x - 0.39 from 1 upwards. Then Jensen's inequality.
        let (short, long) = (a.at_most(m), a.at_least(m));
        (short, long, b - (b - 1.0).at_least(0.0).at_most(0.39) + short * 0.5)
    } else {
        // The log is concave in 1 / (B + t), whose mean is at most that of its two ends.
        let last = b + (m - 1.0).at_least(0.0);
        (m, a, b * last.zip(b, |last, b| 2.0 * last / (b + last)))
    };
    times
        * x.zip(
            y,
            #[inline(always)]
            |x, y| -ln_1p(!UP, x, y),
        )
}

/// The log factor of `m` pairs with `r` links.
#[inline(always)]
pub fn factor<const UP: bool>(
    binary: bool,
    [a, b]: [Singles; 2],
    m: Singles,
    r: Singles,
) -> Singles {
    let below = b + if binary { m - r } else { m };
    no_links::<UP>(binary, [a, b], m) + ln_ratios::<UP>(a, below, Rising::of_links(binary), r)
}

/// What [`loose_ratios`] may fall short by, for each ratio.
pub const CHORD_GAP: f64 = 0.0598;

/// The chords' version of `ln_ratios::<true>`, in a third of the time, for counts of at least 1.
#[inline(always)]
pub fn loose_ratios(above: Singles, below: Singles, rising: Rising, count: Singles) -> Singles {
    // The geometric mean of 1 to n is between 1 + (n - 1) / e and their middle.
    let (most, least) = (count * 0.5, count * 0.3678 + 0.264);
    let (later_above, later_below) = match rising {
        Rising::Above => (above + most, below),
        Rising::Below => (above, below + least),
        Rising::Both => (above + most, below + least),
    };
    let first = count.at_most(1.0);
    loose_ratio(above, below, first) + loose_ratio(later_above, later_below, count - first)
}

#[inline(always)]
pub fn loose_ratio(above: Singles, below: Singles, times: Singles) -> Singles {
    above.zip(
        below,
        #[inline(always)]
        |above, below| chord(above / below),
    ) * (times * PER_BIT)
}

/// A quicker `no_links::<false>`, which is close unless the block is dense or tiny.
#[inline(always)]
pub fn loose_no_links(binary: bool, [a, b]: [Singles; 2], m: Singles) -> Singles {
    let (times, x) = if binary {
        let reach = (m - 1.0).at_least(0.0);
        (m, a * (b + reach * 0.5).zip(b * (b + reach), |mean, product| mean / product))
    } else {
        (a, m.zip(b, |m, b| m / b))
    };
    // A Pade bound on ln(1 + x).
    times * x * (x * -1.00001 - 6.0001).zip(x * 4.0 + 6.0, |above, below| above / below)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The logs of the factor without links and of the links' ratios, term by term.
    fn direct(binary: bool, [a, b]: [f64; 2], m: u32, r: u32) -> [f64; 2] {
        let last = b + f64::from(m);
        let links = (0..r)
            .map(f64::from)
            .map(|t| (a + t) / if binary { b + f64::from(m - r) + t } else { last });
        let no_links: f64 = if binary {
            (0..m).map(|t| (a / (b + f64::from(t))).ln_1p()).sum()
        } else {
            a * (f64::from(m) / b).ln_1p()
        };
        [-no_links, links.map(f64::ln).sum()]
    }

    #[test]
    fn bounds_enclose_the_factor() {
        let powers = (-36..45).map(|step| 1.9f64.powi(step));
        let values = Vec::from_iter(powers.chain((1..30).map(|tenths| f64::from(tenths) / 10.0)));
        let counts = [0, 1, 2, 3, 4, 7, 30, 500];
        for (&a, &b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
            for (m, r) in counts.iter().flat_map(|&m| counts.map(|r| (m, r))) {
                for binary in [true, false].into_iter().filter(|&binary| !binary || r <= m) {
                    let [pairs, links] = [m, r].map(|count| Singles::from(count as f32));
                    let block = [a, b].map(|x| Singles::from(x as f32));
                    let [of_pairs, of_links] = direct(binary, [a, b], m, r);
                    let exact = of_pairs + of_links;
                    let check = |less: f64, more: f64| {
                        assert!(less <= more, "{less} > {more}: {binary} {a} {b} {m} {r}")
                    };
                    check(factor::<false>(binary, block, pairs, links)[0].into(), exact);
                    check(exact, factor::<true>(binary, block, pairs, links)[0].into());
                    if r == 0 {
                        check(loose_no_links(binary, block, pairs)[0].into(), exact);
                    } else {
                        let below =
                            Singles::from((b + f64::from(if binary { m - r } else { m })) as f32);
                        let ratios =
                            loose_ratios(block[0], below, Rising::of_links(binary), links)[0];
                        let most = f64::from(ratios) + f64::from(r) * CHORD_GAP;
                        check(of_links, most);
                    }
                }
            }
        }
    }
}
