//! The pinned issue that holds the whole team's news, so that no pull request has to repeat it.

use super::When;
use super::context::Context;
use crate::error::Result;
use crate::github::{Client, Draft, NOT_FOUND, REFUSED};
use crate::query::Report;
use crate::report::markdown::{self, Extras};
use crate::ui::Ui;

const TITLE: &str = "What our coding agents cost, and what to change";
const FOOTER: &str = "A scheduled run of git-decide rewrites this issue. Close it to stop that.";

/// A schedule has other uses, so a job that may not write issues is told so and does not fail.
pub fn keep(context: &Context, report: &Report) {
    let is_known = context.store.fault().is_none() && !report.sessions.is_empty();
    if context.options.comment == When::Never || !is_known {
        return;
    }
    let extras = Extras {
        folded: vec![FOOTER.into()],
        limit_bytes: Some(Draft::LIMIT_BYTES),
        ..Extras::default()
    };
    let content = markdown::render(report, &extras);
    let ui = context.ui;
    match context.client().and_then(|it| publish(it, &content, ui)) {
        Ok(done) => ui.note(done),
        Err(error) if [REFUSED, NOT_FOUND].contains(&error.code()) => ui.note(
            "For a pinned issue with these figures, turn issues on and give the job \
             `issues: write`.",
        ),
        Err(error) => ui.warn(&error.at("the pinned issue")),
    }
}

fn publish(client: &Client, content: &str, ui: &Ui) -> Result<String> {
    let (issue, done) = match client.our_issue()? {
        Some(issue) if issue.is_closed() => (issue, "closed, so left alone"),
        Some(issue) if issue.says(content) => (issue, "left as it is"),
        Some(issue) => {
            client.edit_issue(&issue, content)?;
            (issue, "updated")
        }
        None => {
            let issue = client.open_issue(TITLE, content)?;
            // It is pinned once, so that a team may unpin it.
            if let Err(error) = client.pin(&issue) {
                ui.warn(&error.with_hint(format!("pin issue {} by hand", issue.number)));
            }
            (issue, "opened")
        }
    };
    Ok(format!("Issue {}: {done}.", issue.number))
}
