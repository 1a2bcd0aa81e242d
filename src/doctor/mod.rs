//! Checks each step from transcript to remote, and says how to mend it.
//!
//! It uses no network and changes nothing. One check that fails never keeps the others from
//! running.

mod automation;
mod bill;
mod finding;
mod identity;
mod limits;
mod profiles;
mod records;
mod sessions;
mod status_line;

use self::finding::Notes;
pub use self::finding::{Finding, Health};
use crate::config::Config;
use crate::error::Result;
use crate::git::Repo;
use crate::ui::Ui;

/// With faulty settings, the rest is checked under the defaults.
pub fn examine(repo: &Repo, config: Result<Config>, ui: &Ui) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut check = |topic, check: &mut dyn FnMut(&mut Notes<'_>) -> Result<()>| {
        let mut notes = Notes {
            topic,
            findings: &mut findings,
        };
        if let Err(error) = check(&mut notes) {
            notes.relay(Health::Broken, &error);
        }
    };
    let has_settings = config.is_ok();
    let config = &config.unwrap_or_else(|error| {
        check("Settings", &mut |_| Err(error.clone()));
        Config::default()
    });
    let mut ours = Vec::new();
    check("Transcripts", &mut |notes| {
        sessions::found(repo, config, ui, notes).map(|found| ours = found)
    });
    check("Agents", &mut |notes| bill::unread(repo, notes));
    check("Folders", &mut |notes| {
        identity::folders(repo, config, &ours, ui, notes)
    });
    check("Addresses", &mut |notes| {
        identity::addresses(repo, config, notes)
    });
    if !ours.is_empty() {
        let prices = config.prices.table().unwrap_or_default();
        check("Prices", &mut |notes| bill::prices(&ours, &prices, notes));
        check("Totals", &mut |notes| bill::totals(&ours, &prices, notes));
        check("Recording", &mut |notes| {
            sessions::recorded(repo, config, &ours, notes)
        });
    }
    check("Hooks", &mut |notes| automation::hooks(repo, notes));
    check("Status line", &mut |notes| {
        status_line::installed(repo, notes)
    });
    check("Last run", &mut |notes| automation::last_run(repo, notes));
    check("Ledger", &mut |notes| {
        records::integrity(repo, config, notes)
    });
    check("Sharing", &mut |notes| {
        if has_settings {
            return records::sharing(repo, config, notes);
        }
        notes.doubtful(
            "nothing is recorded or sent while the settings cannot be read",
            "mend the settings first",
        );
        Ok(())
    });
    check("Guardrail", &mut |notes| {
        limits::guardrail(&config.review, notes)
    });
    findings
}
