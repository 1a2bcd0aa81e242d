//! Helpers for unit tests.

use proptest::test_runner::{Config, RngSeed};

/// Property tests try the same cases on every run, and leave no files behind.
pub fn seeded() -> Config {
    Config {
        cases: 128,
        rng_seed: RngSeed::Fixed(0x00de_c1de),
        failure_persistence: None,
        ..Config::default()
    }
}
