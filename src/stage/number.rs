//! Numbers that remember whether they were written as integers: `0` and `0.0` hash differently.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign};

use serde::de::{self, Deserialize, Deserializer, Unexpected, Visitor};
use serde::{Serialize, Serializer};

use crate::points::json;

/// A count or a sum of money; never negative.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Amount {
    Whole(u64),
    Real(f64),
}

impl Amount {
    pub fn get(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Real(real) => real,
        }
    }

    pub fn rounded(self, decimals: u8) -> Self {
        match self {
            Self::Whole(_) => self,
            Self::Real(real) => Self::Real(json::round(real, decimals)),
        }
    }

    /// The rounded quotient, unless `divisor` is 0.
    pub fn per(self, divisor: Self, decimals: u8) -> Option<f64> {
        (divisor.get() != 0.0).then(|| json::round(self.get() / divisor.get(), decimals))
    }

    pub fn share_of(self, whole: Self) -> f64 {
        self.per(whole, 3).unwrap_or(0.0)
    }
}

impl Default for Amount {
    fn default() -> Self {
        Self::Whole(0)
    }
}

impl Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        match (self, other) {
            (Self::Whole(a), Self::Whole(b)) => Self::Whole(a.saturating_add(b)),
            _ => Self::Real(self.get() + other.get()),
        }
    }
}

impl AddAssign for Amount {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::default(), Add::add)
    }
}

impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Whole(whole) => serializer.serialize_u64(whole),
            Self::Real(real) => serializer.serialize_f64(real),
        }
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl Visitor<'_> for Amount {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number that is 0 or more")
    }

    fn visit_u64<E>(self, whole: u64) -> Result<Self, E> {
        Ok(Self::Whole(whole))
    }

    fn visit_f64<E: de::Error>(self, real: f64) -> Result<Self, E> {
        if real < 0.0 {
            return Err(E::invalid_value(Unexpected::Float(real), &self));
        }
        Ok(Self::Real(real))
    }
}

/// A whole number that is 0 or more, however it is written.
#[derive(serde::Deserialize)]
#[serde(try_from = "f64")]
pub struct Count;

impl TryFrom<f64> for Count {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let is_count = number >= 0.0 && number.fract() == 0.0;
        (is_count.then_some(Self)).ok_or_else(|| format!("expected a whole number, found {number}"))
    }
}

/// A number from `LOW` to 1.
#[derive(serde::Deserialize)]
#[serde(try_from = "f64")]
pub struct UpToOne<const LOW: u8>;

impl<const LOW: u8> TryFrom<f64> for UpToOne<LOW> {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let fits = (LOW.into()..=1.0).contains(&number);
        (fits.then_some(Self)).ok_or_else(|| format!("expected {LOW} to 1, found {number}"))
    }
}
