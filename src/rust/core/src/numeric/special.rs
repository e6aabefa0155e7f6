//! Special functions without branches or calls, so that loops over them vectorise.
//!
//! Arguments must be positive, finite and under about 1e20.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use statrs::consts::LN_SQRT_2PI;

/// Adding this to a small number leaves its nearest integer in the low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// Writes x as `2^e m` with m near 1, and sums `ln m = 2 atanh((m - 1) / (m + 1))`.
/// Takes any positive normal number.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    let biased = (x.to_bits() + (1f64.to_bits() - FRAC_1_SQRT_2.to_bits())) >> 52;
    let m = f64::from_bits(x.to_bits().wrapping_sub(biased << 52).wrapping_add(1f64.to_bits()));
    let e = f64::from_bits(ROUNDER.to_bits() + biased) - (ROUNDER + 1023.0);
    let s = (m - 1.0) / (m + 1.0);
    let (z, z2) = (s * s, s * s * (s * s));
    let low = (2.0 / 3.0 + 2.0 / 5.0 * z) + z2 * (2.0 / 7.0 + 2.0 / 9.0 * z);
    let high = (2.0 / 11.0 + 2.0 / 13.0 * z) + z2 * (2.0 / 15.0 + 2.0 / 17.0 * z);
    (e * LN_2 + 2.0 * s) + s * z * (low + z2 * z2 * high)
}

/// `e^x` for x up to 0, within 1e-12 of its value; 0 below -700.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    let rounded = x * LOG2_E + ROUNDER;
    let r = x - (rounded - ROUNDER) * LN_2;
    let (r2, r4) = (r * r, r * r * (r * r));
    let low = (1.0 + r) + r2 * (1.0 / 2.0 + r * (1.0 / 6.0));
    let middle = (1.0 / 24.0 + r * (1.0 / 120.0)) + r2 * (1.0 / 720.0 + r * (1.0 / 5040.0));
    let high = (1.0 / 40320.0 + r * (1.0 / 362880.0)) + r2 * (1.0 / 3628800.0);
    let power = f64::from_bits((rounded.to_bits() << 52).wrapping_add(1f64.to_bits()));
    if x > -700.0 {
        (low + r4 * (middle + r4 * high)) * power
    } else {
        0.0
    }
}

/// At least `e^x` for x up to 0, and from -600 upwards at most 7% more.
///
/// Read as a float, the fixed-point number `1023 + x / ln 2` lies on a chord between powers of 2.
#[inline(always)]
pub fn exp_bound(x: f64) -> f64 {
    const UNIT: f64 = (1 << 20) as f64;
    let x = if x > -600.0 { x } else { -600.0 };
    f64::from_bits((x * (LOG2_E * UNIT) + (1023.0 * UNIT + 1.0 + ROUNDER)).to_bits() << 32)
}

/// A count as an index, or `u32::MAX` if it is larger.
#[inline(always)]
pub fn whole(count: f64) -> u32 {
    let most = f64::from(u32::MAX);
    (if count < most { count } else { most } + ROUNDER).to_bits() as u32
}

/// `x (x + 1) ... (x + 5)`, which carries an argument to where Stirling's series holds.
#[inline(always)]
fn rising_six(x: f64) -> f64 {
    let ends = x * (x + 5.0);
    ends * (ends + 4.0) * (ends + 6.0)
}

/// The tail of Stirling's series at `1 / inverse`, within 1e-11 from 6 upwards.
#[inline(always)]
fn stirling_tail(inverse: f64) -> f64 {
    let z = inverse * inverse;
    let high = 1.0 / 1260.0 + z * (z * (1.0 / 1188.0) - 1.0 / 1680.0);
    inverse * ((1.0 / 12.0 - z * (1.0 / 360.0)) + z * z * high)
}

/// `ln(Gamma(shape) / rate^shape)`, the log normaliser of a gamma distribution.
#[inline(always)]
pub fn ln_gamma_over(shape: f64, rate: f64) -> f64 {
    let x = shape + 6.0;
    let inverse = 1.0 / x;
    let shift = x * x * x * (x * x * x) / rising_six(shape);
    shape * ln(x / rate) + 0.5 * ln(shift * shift * inverse) - x
        + (LN_SQRT_2PI + stirling_tail(inverse))
}

/// From here on, Stirling's series is within 1e-10 after its first term.
pub const LARGE: f64 = 512.0;

/// `ln Gamma(x)` for x of at least [`LARGE`], at a third of the cost.
#[inline(always)]
pub fn ln_gamma_large(x: f64) -> f64 {
    (x - 0.5) * ln(x) - x + (LN_SQRT_2PI + (1.0 / 12.0) / x)
}

/// `ln(Gamma(start + steps) / Gamma(start))`. Its error grows with `steps`, but not with `start`.
#[inline(always)]
pub fn ln_rising(start: f64, steps: f64) -> f64 {
    let (from, to) = (start + 6.0, start + steps + 6.0);
    let inverse = 1.0 / (from * to);
    let (over_from, over_to) = (to * inverse, from * inverse);
    // ln(1 + growth), with what the addition rounds away put back.
    let growth = steps * over_from;
    let ln_ratio = ln(1.0 + growth) + (growth - ((1.0 + growth) - 1.0)) * (from * over_to);
    (from - 0.5) * ln_ratio
        + steps * (ln(to) - 1.0)
        + ln(rising_six(start) / rising_six(start + steps))
        + (stirling_tail(over_to) - stirling_tail(over_from))
}

/// Whether [`ln_rising_short`] applies.
#[inline(always)]
pub fn is_short_rise(start: f64, steps: f64) -> bool {
    start >= 24.0 * (steps + 1.0)
}

/// [`ln_rising`] as a series around the middle factor, at a third of the cost.
#[inline(always)]
pub fn ln_rising_short(start: f64, steps: f64) -> f64 {
    let middle = start + 0.5 * (steps - 1.0);
    let (z, square) = (1.0 / (middle * middle), steps * steps);
    let series = (square - 1.0) * z * (1.0 / 24.0 + z * (square * (3.0 / 960.0) - 7.0 / 960.0));
    steps * (ln(middle) - series)
}

/// `ln Beta(a, b)`, whose three Stirling series share their logs. Its error grows with `a`, but not
/// with `b`.
#[inline(always)]
pub fn ln_beta(a: f64, b: f64) -> f64 {
    let (x, y, z) = (a + 6.0, b + 6.0, a + b + 6.0);
    let inverse = 1.0 / (x * y * z);
    let (over_x, over_y, over_z) = (y * z * inverse, x * z * inverse, x * y * inverse);
    // ln(y / z), with what rounding takes from a ratio near 1 put back.
    let ratio = y * over_z;
    let ln_ratio = ln(ratio) + ((1.0 - ratio) - a * over_z);
    let shifts = rising_six(a + b) / (rising_six(a) * rising_six(b));
    (x - 0.5) * ln(x * over_z)
        + (y - 0.5) * ln_ratio
        + ln(z * z * (z * z) * (z * z.sqrt()) * shifts)
        + (LN_SQRT_2PI - 6.0 + stirling_tail(over_x) + stirling_tail(over_y)
            - stirling_tail(over_z))
}

#[cfg(test)]
mod tests {
    use statrs::function::gamma::ln_gamma;

    use super::*;

    fn grid() -> impl Iterator<Item = f64> {
        (-80..120).map(|step| 1.26f64.powi(step))
    }

    #[test]
    fn ln_and_exp_match_the_standard_library() {
        for x in grid().chain([1e-300, 1e300]) {
            assert!((ln(x) - x.ln()).abs() <= 4e-15 * x.ln().abs(), "{x}");
            assert!((exp(-x) - (-x).exp()).abs() <= 1e-12 * (-x).exp() + 1e-300, "{x}");
        }
        assert_eq!((exp(0.0), exp(f64::NEG_INFINITY)), (1.0, 0.0));
    }

    #[test]
    fn exp_bound_is_just_above_exp() {
        for x in (0..600_000).map(|step| -0.000_999 * f64::from(step)) {
            assert!((1.0..1.07).contains(&(exp_bound(x) / x.exp())), "{x}");
        }
    }

    #[test]
    fn log_gammas_match_statrs() {
        for (a, b) in grid().flat_map(|a| grid().map(move |b| (a, b))) {
            let tolerance = 1e-10 + 1e-13 * (a + b);
            assert!((ln_gamma_over(a, b) - ln_gamma(a) + a * b.ln()).abs() < tolerance, "{a} {b}");
            assert!((ln_rising(a, b) - ln_gamma(a + b) + ln_gamma(a)).abs() < tolerance, "{a} {b}");
            let beta = ln_gamma(a) + ln_gamma(b) - ln_gamma(a + b);
            assert!((ln_beta(a, b) - beta).abs() < tolerance, "{a} {b}");
            let short = ln_rising_short(a, b) - ln_rising(a, b);
            assert!(!is_short_rise(a, b) || short.abs() < 1e-10 + 1e-11 * b, "{a} {b}");
            assert!(a < LARGE || (ln_gamma_large(a) - ln_gamma(a)).abs() < tolerance, "{a}");
        }
    }

    #[test]
    fn rises_stay_accurate_for_huge_blocks() {
        let b = 1e15;
        assert!((ln_beta(2.0, b) + b.ln() + (b + 1.0).ln()).abs() < 1e-10);
        assert!((ln_rising(b, 2.0) - b.ln() - (b + 1.0).ln()).abs() < 1e-10);
    }
}
