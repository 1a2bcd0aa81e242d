//! OpenTokenMini's config file and variables.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{files, shape};
use crate::config::{Config, expand_home};
use crate::error::{Error, Result};
use crate::points::Point;
use crate::vendors;

const DEFAULT_DATA_DIR: &str = "~/.local/share/opentokenmini";

/// The file's content, checked and without its comments.
#[derive(Debug, Default)]
pub struct Settings(Value);

impl Settings {
    /// Reads the file that `flag` or else `OTM_CONFIG` names, if either does.
    pub fn load(flag: Option<&Path>) -> Result<Self> {
        let Some(path) = flag.map(Path::to_owned).or_else(|| variable("OTM_CONFIG")) else {
            return Ok(Self::default());
        };
        let path = expand_home(&path);
        let mut content = files::parse(&files::read(&path)?, &path)?;
        drop_comments(&mut content);
        shape::CONFIG
            .check(&content)
            .map_err(|fault| files::invalid(fault).in_file(&path))?;
        Ok(Self(content))
    }

    pub fn data_dir(&self) -> PathBuf {
        let in_file = self.0["data_dir"]
            .as_str()
            .filter(|folder| !folder.is_empty());
        let folder = variable("OTM_DATA_DIR").unwrap_or(in_file.unwrap_or(DEFAULT_DATA_DIR).into());
        expand_home(&folder)
    }

    /// This file's vendor, else the one in our own settings, else `jev` if it has a key.
    pub fn vendor<'a>(&'a self, config: &'a Config) -> &'a str {
        (self.0["decide"]["vendor"].as_str())
            .or(config.vendor.as_deref())
            .unwrap_or_else(|| vendors::keyed_default(config))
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
        Some(
            self.0["decide"]["points"]
                .as_array()?
                .iter()
                .any(|listed| listed == point),
        )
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
