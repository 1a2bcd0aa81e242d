//! The flat list of config keys, read off the types' schema so that it cannot drift from them.

use serde_json::Value;

use super::Config;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    Boolean,
    Integer,
    Number,
    List,
    /// A table whose keys the user chooses. Only a file can set it.
    Table,
}

#[derive(Debug, Clone)]
pub struct Key {
    pub path: Vec<String>,
    pub kind: Kind,
    pub repository_may_set: bool,
}

impl Key {
    pub fn name(&self) -> String {
        self.path.join(".")
    }

    /// Matches however git or the environment spells it: `maxCalls`, `max-calls`, `MAX_CALLS`.
    pub fn is_spelled(&self, spelling: &str) -> bool {
        letters(&self.name()).eq(letters(spelling))
    }

    /// Reads the text of a git key or a variable, or says what was expected.
    pub fn parse(&self, text: &str) -> Result<toml::Value, &'static str> {
        let text = text.trim();
        match self.kind {
            Kind::Text => Ok(text.into()),
            Kind::List => Ok(vec![text].into()),
            Kind::Boolean => git2::Config::parse_bool(text)
                .map(Into::into)
                .map_err(|_| "true or false"),
            Kind::Integer => text
                .parse::<i64>()
                .map(Into::into)
                .map_err(|_| "a whole number"),
            Kind::Number => text.parse::<f64>().map(Into::into).map_err(|_| "a number"),
            Kind::Table => Err("a table, which only a config file can hold"),
        }
    }
}

pub fn all() -> Vec<Key> {
    let mut keys = Vec::new();
    collect(&inline_schema(), &[], false, &mut keys);
    keys
}

pub fn inline_schema() -> Value {
    schemars::generate::SchemaSettings::default()
        .with(|settings| settings.inline_subschemas = true)
        .into_generator()
        .into_root_schema_for::<Config>()
        .to_value()
}

fn collect(schema: &Value, path: &[String], inherited: bool, keys: &mut Vec<Key>) {
    let repository_may_set = schema["x-repository"].as_bool().unwrap_or(inherited);
    match schema["properties"].as_object() {
        Some(properties) => {
            for (name, property) in properties {
                let path = [path, std::slice::from_ref(name)].concat();
                collect(property, &path, repository_may_set, keys);
            }
        }
        None => keys.push(Key {
            path: path.to_vec(),
            kind: kind(schema),
            repository_may_set,
        }),
    }
}

fn kind(schema: &Value) -> Kind {
    // An optional value lists its own type before "null".
    let named = schema["type"].as_str().or(schema["type"][0].as_str());
    match named {
        Some("boolean") => Kind::Boolean,
        Some("integer") => Kind::Integer,
        Some("number") => Kind::Number,
        Some("array") => Kind::List,
        Some("object") => Kind::Table,
        _ => Kind::Text,
    }
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars()
        .filter(char::is_ascii_alphanumeric)
        .map(|letter| letter.to_ascii_lowercase())
}
