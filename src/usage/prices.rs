//! List prices by model.

/// US dollars for a million tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Rates {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write_5m: f64,
    pub cache_write_1h: f64,
}

#[derive(Debug, Clone, Default)]
pub struct Prices {}

impl Prices {
    /// Names the table, by its date.
    pub fn version(&self) -> &str {
        todo!()
    }

    /// A model's ordinary rates, or `None` if it is unpriced.
    pub fn rates(&self, _model: &str) -> Option<Rates> {
        todo!()
    }
}
