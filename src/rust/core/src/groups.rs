//! Totals and maxima by group.

use crate::{memory, Error, Result};

/// Combines, in order and starting from zero, the values of each of `count` groups. Groups count
/// from 1.
pub fn fold_groups(
    values: &[f64],
    groups: &[i32],
    count: usize,
    combine: impl Fn(f64, f64) -> f64,
) -> Result<Vec<f64>> {
    let mut results = memory::filled(count, 0.0)?;
    for (&value, &group) in values.iter().zip(groups) {
        let result = results
            .get_mut((group as usize).wrapping_sub(1))
            .ok_or_else(|| Error::Invalid("A cluster or node is out of range.".into()))?;
        *result = combine(*result, value);
    }
    Ok(results)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_groups_are_zero_and_unknown_ones_are_refused() {
        let values = [1.0, 4.0, 2.0];
        assert_eq!(fold_groups(&values, &[3, 1, 3], 3, |a, b| a + b), Ok(vec![4.0, 0.0, 3.0]));
        assert_eq!(fold_groups(&values, &[3, 1, 3], 3, f64::max), Ok(vec![4.0, 0.0, 2.0]));
        for group in [0, 4, i32::MIN] {
            assert!(fold_groups(&[1.0], &[group], 3, f64::max).is_err());
        }
    }
}
