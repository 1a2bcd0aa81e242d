//! What some work would have cost at other models' prices.
//!
//! One factor will not do: a newer model may halve the price of input and quarter that of a read.

use super::stats::ratio;
use super::{Drivers, Work};
use crate::usage::Usd;

/// A cache write costs about this many tokens of plain input. Only a ratio of two rests on it.
const WRITE_FACTOR: f64 = 1.25;

/// Dollars, outside subagents.
pub struct Repriced {
    pub carrying: f64,
    pub rewrites: f64,
    pub output: f64,
}

impl Repriced {
    pub fn of(work: &Work, other: &Drivers) -> Self {
        let own = &work.drivers;
        let factor = |price: fn(&Drivers) -> Option<f64>| ratio(price(other)?, price(own)?);
        // Where a price is unknown, it is taken to move with that of input.
        let input = factor(input_price).unwrap_or(1.0);
        let [read, premium, output] =
            [read_price, premium, output_price].map(|price| factor(price).unwrap_or(input));
        // All context costs a read, and what is new costs the premium as well.
        let carrying = work.carrying().dollars();
        let reads = own.context_cached.dollars().min(carrying);
        Self {
            carrying: reads * read + (carrying - reads) * premium,
            rewrites: own.rewrites.dollars() * premium,
            output: own.output.dollars() * output,
        }
    }
}

fn mean_price(usd: Usd, tokens: u64) -> Option<f64> {
    ratio(usd.dollars(), tokens as f64).filter(|&price| price > 0.0)
}

fn input_price(drivers: &Drivers) -> Option<f64> {
    mean_price(drivers.context_uncached, drivers.context)
}

fn read_price(drivers: &Drivers) -> Option<f64> {
    mean_price(drivers.context_cached, drivers.context)
}

fn premium(drivers: &Drivers) -> Option<f64> {
    Some(WRITE_FACTOR * input_price(drivers)? - read_price(drivers)?).filter(|&price| price > 0.0)
}

fn output_price(drivers: &Drivers) -> Option<f64> {
    mean_price(drivers.output, drivers.output_tokens)
}
