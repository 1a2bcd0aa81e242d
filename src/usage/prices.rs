//! List prices by model. `scripts/refresh_prices.py` writes the table.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::model_family::Family;
use super::model_id::{plain_model_id, spellings};
use super::tariff::ListPrice;
use super::{Extras, Rates, Tariff, Tier};

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    serde_json::from_str(include_str!("prices.json")).expect("a test reads the same table")
});

/// The paid models that have a family, oldest first and then cheapest first.
static FAMILIES: LazyLock<Vec<(&str, Family, &ListPrice)>> = LazyLock::new(|| {
    let paid = TABLE.models.iter().filter(|(_, it)| it.rates.output > 0.0);
    let with_family = paid.filter_map(|(&id, price)| Some((id, Family::of(id)?, price)));
    let mut models: Vec<_> = with_family.collect();
    models.sort_by_key(|(_, family, price)| (family.version, price.rates.output.to_bits()));
    models
});

#[derive(Deserialize)]
struct Table {
    date: &'static str,
    models: BTreeMap<&'static str, ListPrice>,
}

#[derive(Debug, Clone)]
pub struct Prices {
    version: String,
    /// The user's own prices and aliases, by lowercase id.
    own: BTreeMap<String, Tariff>,
    discount: f64,
}

impl Default for Prices {
    fn default() -> Self {
        Self::builtin()
    }
}

impl Prices {
    pub fn builtin() -> Self {
        Self {
            version: TABLE.date.to_owned(),
            own: BTreeMap::new(),
            discount: 0.0,
        }
    }

    /// Names the table by its date, with `+custom` if the user has changed it.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// A model's ordinary rates, or `None` if it is unpriced.
    pub fn rates(&self, model: &str) -> Option<Rates> {
        Some(self.tariff(model)?.rates_for(0, Extras::default()))
    }

    pub fn tariff(&self, model: &str) -> Option<Tariff> {
        let mut tariff = self.find(model).or_else(|| self.find_variant(model))?;
        tariff.discount = self.discount;
        Some(tariff)
    }

    /// The same for a name from the ledger, which has lost the provider or account before it.
    pub fn tariff_by_name(&self, name: &str) -> Option<Tariff> {
        self.tariff(name).or_else(|| {
            let suffix = format!("/{}", name.to_lowercase());
            self.tariff(self.own.keys().find(|id| id.ends_with(&suffix))?)
        })
    }

    /// The newest known model of an unpriced one's family, and its tariff. It gives an estimate,
    /// never a price.
    pub fn sibling(&self, model: &str) -> Option<(&'static str, Tariff)> {
        let id = plain_model_id(model);
        let family = Family::of(&id)?;
        let kin = FAMILIES.iter();
        let kin = kin.filter_map(|(id, other, _)| Some((family.kinship(other)?, *id)));
        // Of those that are equally near, this is the last: the newest.
        let (_, sibling) = kin.max_by_key(|(kinship, _)| *kinship)?;
        let tariff = self.tariff(sibling)?;
        let variant = id.rsplit('-').next().map(Tier::named);
        let variant = variant.and_then(|tier| tariff.at_tier(tier));
        Some((sibling, variant.unwrap_or(tariff)))
    }

    fn find(&self, model: &str) -> Option<Tariff> {
        let ids = spellings(model);
        let own = ids.iter().find_map(|id| self.own.get(id)).copied();
        let listed = || ids.iter().find_map(|id| TABLE.models.get(id.as_str()));
        own.or_else(|| listed().map(Tariff::of))
    }

    /// Some agents and routers write the tier into the id: `gpt-5.5-fast`, `glm-5:free`.
    fn find_variant(&self, model: &str) -> Option<Tariff> {
        let id = model.trim().to_lowercase();
        match id.rsplit_once(['-', ':'])? {
            (_, "free") => Some(Tariff::default()),
            (model, tier) => self.find(model)?.at_tier(Tier::named(tier)),
        }
    }

    /// The rates hold at any size of context.
    pub fn set_rates(&mut self, model: &str, rates: Rates) {
        let tariff = self.tariff(model).unwrap_or_default();
        self.set(model, tariff.with_rates(rates));
    }

    /// Returns false if `model` is unpriced.
    pub fn set_alias(&mut self, alias: &str, model: &str) -> bool {
        self.tariff(model)
            .map(|tariff| self.set(alias, tariff))
            .is_some()
    }

    pub fn set_discount(&mut self, share: f64) {
        self.discount = share;
        self.mark_custom();
    }

    fn set(&mut self, model: &str, tariff: Tariff) {
        self.own.insert(model.trim().to_lowercase(), tariff);
        self.mark_custom();
    }

    fn mark_custom(&mut self) {
        self.version = format!("{}+custom", TABLE.date);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn input_rate(model: &str, context: u64, extras: Extras) -> Option<f64> {
        let rate = Prices::builtin()
            .tariff(model)?
            .rates_for(context, extras)
            .input;
        Some((rate * 1e6).round() / 1e6)
    }

    #[test]
    fn every_spelling_of_a_model_finds_its_price() {
        for (model, rate) in [
            ("claude-opus-4-6", 5.0),
            ("Claude-Opus-4.6[1m]", 5.0),
            ("claude-opus-4-5@20251101", 5.0),
            ("openrouter/anthropic/claude-sonnet-4.6", 3.0),
            ("claude-sonnet-4-20250514", 3.0),
            ("claude-opus-4-1-20250805", 15.0),
            ("global.anthropic.claude-opus-4-5-20251101-v1:0", 5.0),
            ("us.anthropic.claude-opus-4-5-20251101-v1:0", 5.5),
            ("bedrock/eu.anthropic.claude-opus-4-6-v1", 5.5),
            ("models/gemini-2.5-pro", 1.25),
            ("openai/gpt-5.2-codex", 1.75),
            ("us.anthropic.claude-opus-5-6", 4.4),
            ("claude-opus-4.6-1m-internal", 5.0),
            ("anthropic/claude-opus-4.8-fast", 10.0),
            ("z-ai/glm-5:free", 0.0),
        ] {
            assert_eq!(
                input_rate(model, 0, Extras::default()),
                Some(rate),
                "{model}"
            );
        }
    }

    #[test]
    fn a_near_miss_is_unpriced() {
        let profile = "arn:aws:bedrock:us-east-1:1:application-inference-profile/abc";
        for model in [
            "claude-opus-4-99",
            "claude-opus",
            "gpt-5.2-codex-x",
            "glm-5-fast",
            "",
            profile,
        ] {
            assert_eq!(Prices::builtin().rates(model), None, "{model}");
        }
    }

    #[test]
    fn an_unknown_model_is_estimated_by_the_newest_of_its_family() {
        let prices = Prices::builtin();
        for (model, start, end) in [
            (
                "us.anthropic.claude-opus-99-1-20990101-v1:0",
                "claude-opus-",
                "",
            ),
            ("claude-haiku-99[1m]", "claude-haiku-", ""),
            ("openai/gpt-99.1-astra", "gpt-", "-astra"),
            ("gpt-99-codex-preview", "gpt-", "-codex"),
            ("gemini-99-flash-lite", "gemini-", "-flash-lite"),
            ("qwen99-coder-plus", "qwen", "-coder-plus"),
        ] {
            let (sibling, _) = prices.sibling(model).unwrap();
            let fits = |id: &str| id.starts_with(start) && id.contains(end);
            assert!(fits(sibling), "{model}: {sibling}");
            let versions = FAMILIES.iter().filter(|(id, ..)| fits(id));
            let newest = versions.map(|(_, family, _)| family.version).max();
            assert_eq!(Family::of(sibling).map(|it| it.version), newest, "{model}");
        }
        for model in [
            "codex-auto-review",
            "house-model-2",
            "gpt-oss-120b",
            "default",
            "",
        ] {
            assert_eq!(prices.sibling(model), None, "{model}");
        }
    }

    #[test]
    fn own_rates_for_a_fast_variant_are_not_multiplied_again() {
        let mut prices = Prices::builtin();
        let rates = prices.rates("gpt-5.5-fast").unwrap();
        prices.set_rates("gpt-5.5-fast", rates);
        assert_eq!(prices.rates("gpt-5.5-fast"), Some(rates));
    }

    #[test]
    fn premiums_apply_to_the_whole_request() {
        let plain = Extras::default();
        assert_eq!(input_rate("gemini-2.5-pro", 200_000, plain), Some(1.25));
        assert_eq!(input_rate("gemini-2.5-pro", 200_001, plain), Some(2.5));
        assert_eq!(input_rate("gpt-5.4", 272_001, plain), Some(5.0));
        assert_eq!(input_rate("qwen3-coder-plus", 130_000, plain), Some(3.0));
        let at = |tier| Extras { tier, ..plain };
        assert_eq!(input_rate("gpt-5.5", 0, at(Tier::Flex)), Some(2.5));
        assert_eq!(
            input_rate("gpt-6-astra", 0, at(Tier::Ultrafast)),
            Some(60.0)
        );
        assert_eq!(
            input_rate("gpt-6.3-astra", 0, at(Tier::Ultrafast)),
            Some(8.0)
        );
        let fast = at(Tier::Fast);
        assert_eq!(input_rate("gpt-5.5-fast", 0, fast), Some(12.5));
        assert_eq!(input_rate("claude-opus-4-6", 0, fast), Some(30.0));
        assert_eq!(input_rate("claude-opus-4-8", 0, fast), Some(10.0));
        assert_eq!(input_rate("gpt-5.4", 0, fast), Some(5.0));
        let us_only = Extras {
            us_only: true,
            ..plain
        };
        assert_eq!(input_rate("claude-opus-4-6", 0, us_only), Some(5.5));
    }
}
