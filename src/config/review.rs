//! The `[review]` table.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::usage::Usd;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ReviewConfig {
    /// The most that a pull request may cost, and what passing it does: `block over $25`, or
    /// `warn`, `ask` or `label`. Beside `policy`, give the amount alone.
    pub limit: Option<Limit>,
    /// A policy of your own over the events of a pull request. See docs/guardrails.md.
    pub policy: Option<String>,
    /// The label that the action `label` adds. Default: `agent-cost`.
    pub label: String,
    /// A change of more files than this prompts a scope review. Default: no scope review.
    pub max_files: Option<u64>,
    /// The most questions about links and advice in one comment; 0 for none. Default: 3.
    pub max_questions: usize,
    /// The fewest dollars at stake for which an unsure link is asked about. Default: 2.
    pub min_stake: Usd,
    /// Path rules of the scope review. A list that is set replaces the built-in one.
    pub paths: PathRules,
}

impl Default for ReviewConfig {
    fn default() -> Self {
        Self {
            limit: None,
            policy: None,
            label: "agent-cost".into(),
            max_files: None,
            max_questions: 3,
            min_stake: Usd::from_cents(200),
            paths: PathRules::default(),
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PathRules {
    /// Files that are not counted, such as `.idea/**`.
    pub ignore: Option<Vec<String>>,
    /// Generated files, such as `*.lock`.
    pub generated: Option<Vec<String>>,
    /// Tests, such as `**/tests/**`.
    pub tests: Option<Vec<String>>,
    /// Documentation, such as `*.md`.
    pub docs: Option<Vec<String>>,
    /// Configuration, such as `*.toml`.
    pub config: Option<Vec<String>>,
    /// Folders such as `src/*`. A new one, or source changed in three, is a signal.
    pub modules: Option<Vec<String>>,
    /// Files that signal a public interface, such as `**/api/**`.
    pub interface: Option<Vec<String>>,
    /// Files that signal a schema, such as `*.sql`.
    pub schema: Option<Vec<String>>,
    /// Files whose addition signals a new capability, such as `**/routes/**`.
    pub capability: Option<Vec<String>>,
    /// Files that signal architectural risk, such as `Dockerfile*`.
    pub architecture: Option<Vec<String>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "LimitSetting")]
pub struct Limit {
    pub usd: Usd,
    /// Absent if the setting has no verb.
    pub action: Option<PolicyAction>,
}

/// What a policy can do to a pull request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PolicyAction {
    Comment,
    Ask,
    Label,
    Block,
}

impl PolicyAction {
    pub const ALL: [Self; 4] = [Self::Comment, Self::Ask, Self::Label, Self::Block];

    pub fn name(self) -> &'static str {
        match self {
            Self::Comment => "comment",
            Self::Ask => "ask",
            Self::Label => "label",
            Self::Block => "block",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|action| action.name() == name)
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a limit such as \"block over $25\"")]
enum LimitSetting {
    Words(String),
    Dollars(f64),
}

impl TryFrom<LimitSetting> for Limit {
    type Error = String;

    fn try_from(setting: LimitSetting) -> Result<Self, String> {
        let text = match setting {
            LimitSetting::Words(text) => text,
            LimitSetting::Dollars(dollars) => dollars.to_string(),
        };
        Self::read(&text.to_lowercase()).ok_or_else(|| {
            format!(
                "`{}` is not a limit; write `warn`, `ask`, `label` or `block`, then dollars from \
                 $0.01 to $1,000,000, as in \"block over $25\"",
                crate::text::shorten(&text, 60)
            )
        })
    }
}

impl Limit {
    fn read(text: &str) -> Option<Self> {
        let mut words = text.split_whitespace().peekable();
        let action = match *words.peek()? {
            "warn" => Some(PolicyAction::Comment),
            verb => PolicyAction::named(verb),
        };
        words.next_if(|_| action.is_some());
        words.next_if(|word| ["over", "above"].contains(word));
        words.next_if_eq(&"$");
        let amount = words.next()?;
        words.next_if(|word| ["usd", "dollars"].contains(word));
        let usd = dollars(amount.strip_prefix('$').unwrap_or(amount))?;
        words.next().is_none().then_some(Self { usd, action })
    }
}

/// A comma may only group thousands: `25,50` is refused, not read as 2550.
fn dollars(amount: &str) -> Option<Usd> {
    let (whole, cents) = amount.split_once('.').unwrap_or((amount, ""));
    let grouped = whole.split(',').skip(1).all(|group| group.len() == 3);
    let plain = amount
        .bytes()
        .all(|b| b.is_ascii_digit() || b",.".contains(&b));
    let dollars: f64 = amount.replace(',', "").parse().ok()?;
    (grouped
        && plain
        && cents.len() <= 2
        && !cents.contains(',')
        && (0.01..=1e6).contains(&dollars))
    .then(|| Usd::from_dollars(dollars))
}

impl JsonSchema for Limit {
    fn schema_name() -> Cow<'static, str> {
        "Limit".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": ["string", "number"]})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit(value: &str) -> Option<(Option<&'static str>, f64)> {
        let config: ReviewConfig = toml::from_str(&format!("limit = {value}")).ok()?;
        config
            .limit
            .map(|limit| (limit.action.map(PolicyAction::name), limit.usd.dollars()))
    }

    #[test]
    fn a_limit_is_read_as_people_write_it() {
        assert_eq!(limit("'block over $25'"), Some((Some("block"), 25.0)));
        assert_eq!(
            limit("' Warn above $ 1,200.50 USD'"),
            Some((Some("comment"), 1200.5))
        );
        assert_eq!(limit("'$25'"), Some((None, 25.0)));
        assert_eq!(limit("25"), Some((None, 25.0)));
    }

    #[test]
    fn a_limit_that_could_be_misread_is_refused() {
        for value in [
            "''",
            "'block'",
            "'stop over $25'",
            "'block under $25'",
            "'block over €25'",
            "'25,50'",
            "'1.000'",
            "'$25 a day'",
            "'$2k'",
            "'nan'",
            "0",
            "-5",
            "true",
        ] {
            assert_eq!(limit(value), None, "{value}");
        }
    }
}
