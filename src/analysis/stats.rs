//! The few statistics that the verdicts share.

/// The value that a share `q` of `values` does not exceed, interpolated. It reorders `values`.
pub fn quantile(values: &mut [f64], q: f64) -> Option<f64> {
    let position = values.len().checked_sub(1)? as f64 * q;
    let (_, &mut below, rest) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    let above = rest.iter().copied().reduce(f64::min).unwrap_or(below);
    Some(below + (above - below) * position.fract())
}

pub fn median(values: &mut [f64]) -> Option<f64> {
    quantile(values, 0.5)
}

/// `None` in place of a division by zero.
pub fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

/// To the nearest `1 / steps`.
pub fn round(value: f64, steps: f64) -> f64 {
    // Adding zero turns -0.0 into 0.0, which would otherwise be a different fact.
    (value * steps).round() / steps + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_interpolate() {
        assert_eq!(median(&mut [9.0, 1.0, 4.0, 2.0]), Some(3.0));
        assert_eq!(median(&mut [9.0, 1.0, 4.0]), Some(4.0));
        assert_eq!(quantile(&mut [3.0, 1.0], 1.0), Some(3.0));
        assert_eq!(median(&mut []), None);
    }
}
