//! An agent's project settings: which keys follow a piece of advice, and what a file says of them.

use serde_json::{Value as Json, json};

use super::models::{Hosting, hostings};

/// A threshold above this is no earlier than any agent's own.
const LATEST_THRESHOLD: u64 = 500_000;

pub struct SettingsFile {
    /// From the root of the work tree. The first that exists is used, or else the first.
    pub paths: &'static [&'static str],
    pub syntax: Syntax,
    /// A file of one person's, beside it, whose keys win.
    pub stronger_path: Option<&'static str>,
    pub trust: Option<Trust>,
    /// The names that it has for providers, where a key names one.
    pub providers: &'static [&'static str],
    /// It looks at its threshold only when the person prompts.
    pub compacts_at_prompts: bool,
    /// Its cap on tool results covers file reads too.
    pub caps_reads: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Json,
    JsonWithComments,
    /// With comments and trailing commas.
    Jsonc,
    Toml,
}

/// The agent reads the file only in a project that the person has said they trust.
pub struct Trust {
    pub how_to_grant: &'static str,
    /// Where that is recorded, if we can read it.
    pub record: Option<TrustRecord>,
}

pub struct TrustRecord {
    /// A variable that names the agent's folder, and that folder's usual place in the home.
    pub variable: &'static str,
    pub folder: &'static str,
    pub file: &'static str,
    pub trusts: fn(&Json, &str) -> bool,
}

pub struct Setting {
    /// The first decides whether the setting counts as made.
    pub keys: &'static [Key],
    /// Other ways to say what the first key says, which win over it.
    pub stronger: &'static [Key],
    /// A sentence on its limits, or nothing.
    pub remark: &'static str,
}

/// A dotted path, whose parts may hold `{provider}` and `{model}`, and its value.
pub struct Key(pub &'static str, pub Value);

pub enum Value {
    /// The first is written, and any of them counts.
    OneOf(&'static [&'static str]),
    /// A number that counts if it is no larger.
    AtMost(u64),
    /// Text that is written beside the first key.
    Text(&'static str),
    /// The same, unless the team already has subagents on a smaller model.
    TextIfAllPremium(&'static str),
    /// The threshold for compaction, and what the agent takes off that number.
    ThresholdPlus(u64),
    ThresholdOver(u64),
    WindowLessThreshold,
    /// The model's window, or a number, where the file has none.
    WindowIfAbsent,
    NumberIfAbsent(u64),
    /// Spells the model one step down, which may be unknown.
    SmallerModel(fn(Option<&'static str>) -> Option<String>),
}

/// What the team's sessions say the values should be.
#[derive(Debug, Clone, PartialEq)]
pub struct Target {
    pub threshold: u64,
    /// The team's main model. It comes from the ledger, so it is only ever looked up.
    pub model: String,
    pub smaller_model: Option<&'static str>,
    pub has_small_subagents: bool,
}

/// One key to write.
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub path: Vec<String>,
    pub value: Json,
    pub only_if_absent: bool,
}

/// What a setting that is made asks of the agent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Level {
    On,
    Threshold(u64),
    Model(String),
}

impl SettingsFile {
    pub const fn new(paths: &'static [&'static str], syntax: Syntax) -> Self {
        Self {
            paths,
            syntax,
            stronger_path: None,
            trust: None,
            providers: &[],
            compacts_at_prompts: false,
            caps_reads: false,
        }
    }
}

impl Setting {
    pub const fn new(keys: &'static [Key], remark: &'static str) -> Self {
        Self {
            keys,
            stronger: &[],
            remark,
        }
    }

    /// Empty if it needs a model that we do not know.
    pub fn entries(&self, file: &SettingsFile, target: &Target) -> Vec<Entry> {
        let placed = self.keys.iter().flat_map(|key| key.places(file, target));
        let entries = placed.filter_map(
            |Place {
                 value,
                 path,
                 window,
             }| {
                Some(Entry {
                    path,
                    value: value.written(target, window)?,
                    only_if_absent: matches!(
                        value,
                        Value::WindowIfAbsent | Value::NumberIfAbsent(_)
                    ),
                })
            },
        );
        entries.collect()
    }

    /// `None` if `document` does not follow the advice.
    pub fn level(&self, file: &SettingsFile, target: &Target, document: &Json) -> Option<Level> {
        let keys = self.stronger.iter().chain(self.keys.first());
        let mut places = keys.flat_map(|key| key.places(file, target));
        places.find_map(|place| {
            let found = lookup(document, &place.path)?;
            Some(place.value.read(found, target, place.window))
        })?
    }

    /// The key of `document` that decides this setting, if it has one.
    pub fn deciding_key(&self, document: &Json) -> Option<&'static str> {
        let mut keys = self.stronger.iter().chain(self.keys.first());
        let is_there = |key: &&Key| lookup(document, &Vec::from_iter(key.0.split('.'))).is_some();
        keys.find(is_there).map(|key| key.0)
    }

    /// In Markdown.
    pub fn sentence(&self, file: &SettingsFile, target: &Target) -> String {
        let entries = self.entries(file, target);
        let shown = entries.iter().filter(|entry| !entry.only_if_absent);
        let words = |entry: &Entry| format!("`{}` to `{}`", entry.path.join("."), entry.value);
        let keys = match Vec::from_iter(shown.map(words)).join(" and ") {
            keys if !keys.is_empty() => keys,
            _ => format!("`{}` to {}", self.keys[0].0, self.keys[0].1.words(target)),
        };
        let sentence = format!("Set {keys} in `{}`. {}", file.paths[0], self.remark);
        sentence.trim_end().to_owned()
    }
}

pub fn lookup<'a>(document: &'a Json, path: &[impl AsRef<str>]) -> Option<&'a Json> {
    path.iter()
        .try_fold(document, |value, part| value.get(part.as_ref()))
}

struct Place<'a> {
    value: &'a Value,
    path: Vec<String>,
    window: u64,
}

impl Key {
    /// A key that names the model has a place for each of its providers.
    fn places(&self, file: &SettingsFile, target: &Target) -> Vec<Place<'_>> {
        let Self(path, value) = self;
        let place = |hosting: Hosting| {
            let fill = |part: &str| {
                part.replace("{provider}", hosting.provider)
                    .replace("{model}", hosting.model)
            };
            Place {
                value,
                path: path.split('.').map(fill).collect(),
                window: hosting.window,
            }
        };
        if !path.contains("{model}") {
            return vec![place(Hosting::default())];
        }
        let known = hostings(&target.model).filter(|it| file.providers.contains(&it.provider));
        known.map(place).collect()
    }
}

impl Value {
    fn written(&self, target: &Target, window: u64) -> Option<Json> {
        Some(match *self {
            Self::OneOf(choices) => json!(choices.first()?),
            Self::AtMost(number) | Self::NumberIfAbsent(number) => json!(number),
            Self::TextIfAllPremium(_) if target.has_small_subagents => return None,
            Self::Text(text) | Self::TextIfAllPremium(text) => json!(text),
            Self::ThresholdPlus(margin) => json!(target.threshold + margin),
            Self::ThresholdOver(whole) => json!((target.threshold * 1000 / whole) as f64 / 1000.0),
            Self::WindowLessThreshold => json!(window.checked_sub(target.threshold)?),
            Self::WindowIfAbsent => json!(window),
            Self::SmallerModel(spell) => json!(spell(target.smaller_model)?),
        })
    }

    fn read(&self, found: &Json, target: &Target, window: u64) -> Option<Level> {
        // An environment variable holds its number as text.
        let number = || found.as_f64().or_else(|| found.as_str()?.parse().ok());
        let threshold = match *self {
            Self::OneOf(choices) => return choices.contains(&found.as_str()?).then_some(Level::On),
            Self::AtMost(most) => return (number()? <= most as f64).then_some(Level::On),
            Self::SmallerModel(_) => {
                let name = found.as_str()?.rsplit('/').next()?.split('[').next()?;
                let name = name.to_ascii_lowercase();
                let is_own = target.model == name || target.model.split('-').any(|it| it == name);
                let is_none = is_own || ["", "inherit"].contains(&name.as_str());
                return (!is_none).then_some(Level::Model(name));
            }
            Self::ThresholdPlus(margin) => number()? - margin as f64,
            Self::ThresholdOver(whole) => number()? * whole as f64,
            Self::WindowLessThreshold => window as f64 - number()?,
            _ => return Some(Level::On),
        };
        let threshold = threshold as u64;
        (1..=LATEST_THRESHOLD)
            .contains(&threshold)
            .then_some(Level::Threshold(threshold))
    }

    /// For a value that the person has to work out.
    fn words(&self, target: &Target) -> String {
        match *self {
            Self::ThresholdPlus(margin) => format!("`{}`", target.threshold + margin),
            Self::WindowLessThreshold => format!("the model's window less {}", target.threshold),
            _ => "a smaller model".to_owned(),
        }
    }
}
