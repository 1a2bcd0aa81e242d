//! The call ledger at `OTM_LEDGER`, in which OpenTokenMini's stages count what they pay for.

use std::io::Write;
use std::path::PathBuf;

use indexmap::IndexMap;
use jiff::Timestamp;
use serde_json::json;

use super::settings;
use crate::config::expand_home;
use crate::error::{Error, Result};
use crate::points::json::{self, Style};
use crate::ui::Ui;
use crate::vendors::{Ladder, open_to_append};

pub struct CallLedger {
    path: Option<PathBuf>,
    ui: Ui,
}

impl CallLedger {
    /// Fails, before anything is paid for, if `ladder`'s calls could not be counted.
    pub fn open(ladder: &Ladder, ui: &Ui) -> Result<Self> {
        let path = settings::variable("OTM_LEDGER").map(|path| expand_home(&path));
        if let Some(path) = path.as_ref().filter(|_| ladder.has_remote()) {
            open_to_append(path).map_err(|cause| {
                Error::writing(path, cause).with_hint("nothing was asked; mend or unset OTM_LEDGER")
            })?;
        }
        Ok(Self { path, ui: *ui })
    }

    /// Counts paid answers, each an agent and a vendor. A fault must not lose them, so it only
    /// warns.
    pub fn add<'a>(&self, paid: impl Iterator<Item = (&'a str, &'a str)>) {
        let mut counts = IndexMap::<_, u64>::new();
        paid.for_each(|payer| *counts.entry(payer).or_default() += 1);
        let Some(path) = self.path.as_ref().filter(|_| !counts.is_empty()) else {
            return;
        };
        let ts = format!("{:.0}", Timestamp::now());
        let lines = counts.into_iter().map(|((agent, vendor), n)| {
            let line = json!({"agent": agent, "n": n, "ts": ts, "vendor": vendor});
            json::to_string(&line, Style::Spaced) + "\n"
        });
        // Other stages write to it too, so it is only appended to, in one write.
        let lines: String = lines.collect();
        if let Err(cause) =
            open_to_append(path).and_then(|mut file| file.write_all(lines.as_bytes()))
        {
            self.ui.warn(&Error::writing(path, cause));
        }
    }
}
