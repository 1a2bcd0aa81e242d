//! Decides whether a link that was weighed afresh replaces the recorded one.
//!
//! Folders are removed, transcripts lose records, and another machine has only its own. A run that
//! sees less than an earlier one must not undo a link. Only better evidence may.

use crate::link::{Evidence, Link};

/// What this machine can no longer see of a session.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Loss {
    /// A folder that it worked in.
    Folder,
    /// Where it edited files that are named like the commit's.
    Edits,
    /// Requests that the ledger has.
    Requests,
}

/// Returns the link to record, which equals `before` if nothing is new.
pub fn revise(before: &Link, fresh: Link, loss: Option<Loss>) -> Link {
    let is_same_diff = before.commit.patch_id == fresh.commit.patch_id;
    let lacks_diff = fresh.commit.patch_id.is_none() && !is_same_diff;
    let knows_less = loss == Some(Loss::Requests) && fresh.p <= before.p;
    if before.commit.sha == fresh.commit.sha && (lacks_diff || knows_less) {
        return before.clone();
    }
    let mut link = Link {
        session_day: before.session_day,
        session_records: fresh.session_records.max(before.session_records),
        ..fresh
    };
    // An amend may really have dropped the session's lines.
    let may_be_hidden = loss.is_some_and(|loss| is_same_diff || loss != Loss::Folder);
    if may_be_hidden && has_lost_traces(&before.evidence, &link.evidence) {
        link.evidence = before.evidence.clone();
        link.p = before.p;
        link.cut = before.cut;
        link.set_aside = before.set_aside.clone();
    }
    // A session that merely grows adds no rows.
    let restated = Link {
        session_records: before.session_records,
        ..link.clone()
    };
    if restated == *before { restated } else { link }
}

/// Whether evidence has vanished. Evidence that went to another session has not.
fn has_lost_traces(before: &Evidence, now: &Evidence) -> bool {
    let lost_lines = (before.lines_from_session).saturating_sub(now.lines_from_session);
    let taken = (now.lines_from_other_sessions).saturating_sub(before.lines_from_other_sessions);
    let has_committer = now.committed_by_session || now.committed_by_other_session;
    lost_lines > taken
        || (now.files_from_session < before.files_from_session && taken == 0)
        || (before.committed_by_session && !has_committer)
}
