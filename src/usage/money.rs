//! Money as whole nanodollars, so that sums are exact and do not depend on their order.

use std::borrow::Cow;
use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Neg, Sub};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

const NANOS_PER_DOLLAR: f64 = 1e9;
const NANOS_PER_CENT: i64 = 10_000_000;

/// US dollars. In JSON it is a plain number of dollars.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Usd(i64);

impl Usd {
    pub const ZERO: Self = Self(0);

    pub const fn from_cents(cents: i64) -> Self {
        Self(cents * NANOS_PER_CENT)
    }

    pub fn from_dollars(dollars: f64) -> Self {
        Self((dollars * NANOS_PER_DOLLAR).round() as i64)
    }

    pub fn dollars(self) -> f64 {
        self.0 as f64 / NANOS_PER_DOLLAR
    }

    pub fn is_zero(&self) -> bool {
        self.0 == 0
    }

    pub fn abs(self) -> Self {
        Self(self.0.saturating_abs())
    }

    /// Shares in proportion to `weights` that add up to exactly this amount.
    pub fn split(self, weights: &[u64]) -> Vec<Self> {
        let shares = apportion(self.0.unsigned_abs(), weights).into_iter();
        shares
            .map(|share| Self((share as i64).wrapping_mul(self.0.signum())))
            .collect()
    }

    /// Rounds `parts` to cents so that they add up to their own rounded sum.
    pub fn round_together(parts: &[Self]) -> Vec<Self> {
        let mut cents: Vec<i64> = parts
            .iter()
            .map(|p| p.0.div_euclid(NANOS_PER_CENT))
            .collect();
        let missing = parts.iter().copied().sum::<Self>().cents() - cents.iter().sum::<i64>();
        let mut order: Vec<usize> = (0..parts.len()).collect();
        order.sort_by_key(|&index| std::cmp::Reverse(parts[index].0.rem_euclid(NANOS_PER_CENT)));
        for &index in order.iter().take(usize::try_from(missing).unwrap_or(0)) {
            cents[index] += 1;
        }
        cents
            .into_iter()
            .map(|c| Self(c.saturating_mul(NANOS_PER_CENT)))
            .collect()
    }

    fn cents(self) -> i64 {
        self.0
            .saturating_add(NANOS_PER_CENT / 2)
            .div_euclid(NANOS_PER_CENT)
    }
}

/// Whole shares of `total` in proportion to `weights`, adding up to exactly `total`.
/// Weights that are all zero count as equal.
pub fn apportion(total: u64, weights: &[u64]) -> Vec<u64> {
    let all_zero = weights.iter().all(|&weight| weight == 0);
    let weight = |&weight: &u64| if all_zero { 1 } else { u128::from(weight) };
    let mut weight_left: u128 = weights.iter().map(weight).sum();
    let mut left = u128::from(total);
    let share_of = |weight: u128| {
        let share = (left * weight + weight_left / 2)
            .checked_div(weight_left)
            .unwrap_or(0);
        left -= share;
        weight_left -= weight;
        share as u64
    };
    weights.iter().map(weight).map(share_of).collect()
}

/// `$1,234.50`; with the `+` flag, `+$9.80`. A sum below half a cent is never shown as zero.
impl fmt::Display for Usd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cents = self.cents().unsigned_abs();
        if cents == 0 && self.0 > 0 && !f.sign_plus() {
            return f.pad("<$0.01");
        }
        let mut whole = (cents / 100).to_string();
        for position in (1..whole.len()).rev().skip(2).step_by(3) {
            whole.insert(position, ',');
        }
        let sign = match self.cents() {
            ..0 => "-",
            _ if f.sign_plus() => "+",
            _ => "",
        };
        f.pad(&format!("{sign}${whole}.{:02}", cents % 100))
    }
}

impl Add for Usd {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Usd {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Neg for Usd {
    type Output = Self;
    fn neg(self) -> Self {
        Self(self.0.saturating_neg())
    }
}

impl AddAssign for Usd {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Usd {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

impl Serialize for Usd {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.dollars())
    }
}

impl<'de> Deserialize<'de> for Usd {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        f64::deserialize(deserializer).map(Self::from_dollars)
    }
}

impl schemars::JsonSchema for Usd {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Usd".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "number"})
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn amounts_read_as_people_write_them() {
        let shown = |dollars| Usd::from_dollars(dollars).to_string();
        assert_eq!(shown(1_234_567.895), "$1,234,567.90");
        assert_eq!(shown(999.0), "$999.00");
        assert_eq!(shown(-1000.5), "-$1,000.50");
        assert_eq!(shown(0.001), "<$0.01");
        assert_eq!(format!("{:+}", Usd::from_cents(980)), "+$9.80");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn shares_add_up(
            nanos in -(1i64 << 50)..1 << 50,
            weights in prop::collection::vec(0u64..1000, 1..8),
        ) {
            prop_assert_eq!(Usd(nanos).split(&weights).into_iter().sum::<Usd>(), Usd(nanos));
        }

        #[test]
        fn rounded_parts_add_up(nanos in prop::collection::vec(-(1i64 << 34)..1 << 34, 0..12)) {
            let parts: Vec<Usd> = nanos.into_iter().map(Usd).collect();
            let rounded = Usd::round_together(&parts);
            let total: Usd = parts.iter().copied().sum();
            prop_assert_eq!(rounded.iter().copied().sum::<Usd>().cents(), total.cents());
            for (part, shown) in parts.iter().zip(&rounded) {
                prop_assert!((*part - *shown).abs() < Usd::from_cents(1));
            }
        }

        #[test]
        fn json_keeps_every_nanodollar(nanos in -(1i64 << 50)..1 << 50) {
            let json = serde_json::to_string(&Usd(nanos)).unwrap();
            prop_assert_eq!(serde_json::from_str::<Usd>(&json).unwrap(), Usd(nanos));
        }
    }
}
