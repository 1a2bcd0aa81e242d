//! The `[ledger]` table.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LedgerConfig {
    /// The ref that holds the ledger, under `refs/decide/` or `refs/heads/`.
    /// Default: `refs/decide/ledger`.
    #[serde(rename = "ref")]
    #[schemars(extend("x-repository" = true))]
    pub reference: Option<String>,
    /// The remote, by name or URL, that holds the team's ledger. Default: `origin`.
    pub remote: Option<String>,
    /// Where to push the ledger if you cannot push to `ledger.remote`: your fork.
    pub push_remote: Option<String>,
    /// Whether the ledger may leave this machine. `git decide init` asks, and sets it.
    pub share: Option<bool>,
    /// Whether the ledger names the dearest tracked files, by a hash of each path, so that
    /// teammates and CI see them. Default: false.
    pub share_files: Option<bool>,
    /// The most seconds that a push waits for the ledger, which then goes on in the background.
    /// Default: 5.
    pub push_wait: Option<u16>,
}
