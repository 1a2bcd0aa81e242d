//! The three files that shape every state: the wording, the catalog of advice, and the prices.
//!
//! The stage has prices of its own, apart from the table that `run` keeps current: they are hashed,
//! so a new price would make its users pay again for old answers.

use std::path::Path;

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::number::Amount;
use super::{Settings, files};
use crate::error::Result;
use crate::points::{Point, Wording};

pub struct Tables {
    /// Of the points that run.
    wordings: IndexMap<Point, Wording>,
    pub(super) catalog: Vec<Advice>,
    /// By lowercase fragment of a model's id. The first that matches counts.
    prices: Vec<(String, Price)>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `recommendations`")]
struct Metrics {
    recommendations: Vec<Advice>,
}

#[derive(Deserialize)]
pub(super) struct Advice {
    pub id: String,
    pub candidate: String,
}

/// US dollars for a million tokens.
#[derive(Serialize, Deserialize)]
pub(super) struct Price {
    input: Amount,
    output: Amount,
}

impl Tables {
    pub fn load(
        settings: &Settings,
        points: Option<&Path>,
        metrics: Option<&Path>,
        prices: Option<&Path>,
    ) -> Result<Self> {
        let (file, points_path): (Value, _) = read(points, "{}")?;
        let mut wordings = IndexMap::new();
        for point in Point::ALL.into_iter().filter(|point| settings.runs(*point)) {
            let wording = match points {
                Some(_) => {
                    Wording::read(&file, point).map_err(|error| error.in_file(points_path))?
                }
                None => Wording::built_in(point).clone(),
            };
            wordings.insert(point, wording);
        }
        let (Metrics { recommendations }, _) = read(metrics, include_str!("catalog.json"))?;
        let (rows, path): (IndexMap<String, Value>, _) = read(prices, include_str!("prices.json"))?;
        let priced = rows
            .iter()
            .filter(|(name, row)| !name.starts_with('_') || row.is_object());
        let prices = priced.map(|(fragment, row)| match Price::deserialize(row) {
            Ok(price) => Ok((fragment.to_lowercase(), price)),
            Err(cause) => Err(files::invalid(format!("`{fragment}`: {cause}")).in_file(path)),
        });
        Ok(Self {
            wordings,
            catalog: recommendations,
            prices: prices.collect::<Result<_>>()?,
        })
    }

    /// `None` if that point does not run.
    pub(super) fn wording(&self, point: Point) -> Option<&Wording> {
        self.wordings.get(&point)
    }

    pub(super) fn price(&self, model: &str) -> Option<&Price> {
        let model = model.to_lowercase();
        let row = self
            .prices
            .iter()
            .find(|(fragment, _)| model.contains(fragment));
        row.filter(|_| !model.is_empty()).map(|(_, price)| price)
    }

    pub(super) fn tier(&self, model: &str) -> &'static str {
        match self.price(model).map(|price| price.output.get()) {
            None => "unpriced",
            Some(..=1.0) => "budget",
            Some(..=15.0) => "standard",
            Some(_) => "premium",
        }
    }
}

fn read<'a, T: DeserializeOwned>(path: Option<&'a Path>, built_in: &str) -> Result<(T, &'a Path)> {
    let bytes = path.map_or(Ok(built_in.into()), files::read)?;
    let path = path.unwrap_or(Path::new("(built in)"));
    Ok((files::parse(&bytes, path)?, path))
}
