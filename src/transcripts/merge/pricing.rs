//! Prices a session's requests, looking each model up once.

use std::sync::Arc;

use crate::usage::{Prices, Request, Tariff};

pub struct Pricer<'a> {
    prices: &'a Prices,
    /// A session has only a few models.
    tariffs: Vec<(Arc<str>, Option<Tariff>)>,
}

impl<'a> Pricer<'a> {
    pub fn new(prices: &'a Prices) -> Self {
        let tariffs = Vec::new();
        Self { prices, tariffs }
    }

    pub fn price(&mut self, request: &mut Request) {
        if let Some(tariff) = self.tariff(&request.model) {
            let (rates, cost) =
                tariff.charge(&request.tokens, request.context_size(), request.extras);
            request.rates = Some(rates);
            request.cost = cost;
        }
    }

    fn tariff(&mut self, model: &Arc<str>) -> Option<Tariff> {
        if let Some((_, tariff)) = self.tariffs.iter().rfind(|(known, _)| known == model) {
            return *tariff;
        }
        let tariff = self.prices.tariff(model);
        self.tariffs.push((Arc::clone(model), tariff));
        tariff
    }
}
