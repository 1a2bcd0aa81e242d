//! OpenTokenMini's config file and variables.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::files;
use crate::config::{Config, expand_home};
use crate::error::{Error, Result};
use crate::points::{LOCAL, Point};
use crate::vendors;

const DEFAULT_DATA_DIR: &str = "~/.local/share/opentokenmini";
const DEFAULT_VENDOR: &str = "jev";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    data_dir: Option<String>,
    decide: Decide,
    readers: other_stages::Readers,
    analyze: other_stages::Analyze,
    impact: other_stages::Impact,
    collector: other_stages::Collector,
    mcp: other_stages::Mcp,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Decide {
    vendor: Option<String>,
    points: Option<Vec<String>>,
}

/// The other stages refuse a file that breaks these, and it is better to hear so before paying.
mod other_stages {
    use std::collections::HashMap;

    use serde::Deserialize;

    use crate::stage::number::Count;

    #[derive(PartialEq, Eq, Hash, Deserialize)]
    #[serde(rename_all = "kebab-case")]
    enum Harness {
        ClaudeCode,
        Codex,
        Antigravity,
        Opencode,
        Pi,
    }

    #[derive(Default, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    pub struct Readers {
        enabled: Vec<Harness>,
        paths: HashMap<Harness, String>,
    }

    #[derive(Default, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    pub struct Analyze {
        source: String,
        sink: String,
        prefer_source: String,
    }

    #[derive(Default, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    pub struct Impact {
        vcs: String,
        repos: Vec<String>,
        read_subjects: bool,
    }

    #[derive(Default, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    pub struct Collector {
        sink: String,
        bind: String,
        port: Option<Count>,
        token_env: Option<String>,
        hash_identity: bool,
    }

    #[derive(Default, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    pub struct Mcp {
        source: String,
    }
}

impl Settings {
    /// Reads the file that `flag` or else `OTM_CONFIG` names, if either does.
    pub fn load(flag: Option<&Path>) -> Result<Self> {
        let Some(path) = flag.map(Path::to_owned).or_else(|| variable("OTM_CONFIG")) else {
            return Ok(Self::default());
        };
        let path = expand_home(&path);
        let mut content = files::parse(&files::read(&path)?, &path)?;
        drop_comments(&mut content);
        serde_path_to_error::deserialize(content)
            .map_err(|cause| files::invalid(cause).in_file(&path))
    }

    pub fn data_dir(&self) -> PathBuf {
        let in_file = self.data_dir.as_deref().filter(|folder| !folder.is_empty());
        let folder = variable("OTM_DATA_DIR").unwrap_or(in_file.unwrap_or(DEFAULT_DATA_DIR).into());
        expand_home(&folder)
    }

    /// This file's vendor, else the one in our own settings, else `jev` if it has a key.
    pub fn vendor<'a>(&'a self, config: &'a Config) -> &'a str {
        let named = self.decide.vendor.as_deref().or(config.vendor.as_deref());
        let keyed = || vendors::has_key(DEFAULT_VENDOR, config).then_some(DEFAULT_VENDOR);
        named.or_else(keyed).unwrap_or(LOCAL)
    }

    pub(super) fn runs(&self, point: Point) -> bool {
        point == Point::CommitLink || self.lists(&point.to_string()).unwrap_or(true)
    }

    pub(super) fn refuse_reserved_points(&self) -> Result<()> {
        if self.lists("intent") != Some(true) {
            return Ok(());
        }
        let cause = "the point `intent` is reserved: it would send prompt text to a vendor";
        Err(Error::new("stage.reserved_point", cause).with_hint("remove it from `decide.points`"))
    }

    fn lists(&self, point: &str) -> Option<bool> {
        Some(self.decide.points.as_ref()?.iter().any(|it| it == point))
    }
}

/// A variable that holds a path.
pub fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name)
        .filter(|path| !path.is_empty())
        .map(PathBuf::from)
}

fn drop_comments(value: &mut Value) {
    if let Value::Object(fields) = value {
        fields.retain(|key, _| !key.starts_with('_'));
        fields.values_mut().for_each(drop_comments);
    }
}
