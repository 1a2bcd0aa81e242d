//! The sentences on what a total leaves out. They are plain text: each renderer escapes them.

use crate::agents::unread::CURSOR;
use crate::query::Report;
use crate::text::{count, shorten};
use crate::usage::Unpriced;

const MOST_MODELS: usize = 3;

/// What follows the total in a headline.
pub fn estimate(report: &Report) -> Option<String> {
    let estimated = report.work.estimated;
    (!estimated.is_zero()).then(|| format!("an estimated {estimated} on unpriced models"))
}

pub fn unpriced(report: &Report) -> Option<String> {
    let requests = Some(report.work.unpriced_requests).filter(|&requests| requests > 0)?;
    let mut text = format!(
        "Unpriced, so not in the total: {}",
        count(requests, "request")
    );
    let models = &report.caveats.unpriced_models;
    let models = Vec::from_iter(models.iter().map(with_plain_name));
    let Some(most_used) = models.first() else {
        return Some(text + ".");
    };
    let names = Vec::from_iter(models.iter().take(MOST_MODELS).map(Unpriced::to_string));
    text += &format!(" to {}", names.join(", "));
    if models.len() > MOST_MODELS {
        text += &format!(" and {} more", models.len() - MOST_MODELS);
    }
    Some(format!(
        "{text}. Set a price, or an alias: {}.",
        most_used.alias()
    ))
}

/// A name from the ledger may hold anything, and goes into a code span.
fn with_plain_name(unpriced: &Unpriced) -> Unpriced {
    let is_odd = |c: char| !c.is_ascii_alphanumeric() && !"_-.:[]".contains(c);
    Unpriced {
        model: shorten(&unpriced.model, 60).replace(is_odd, "?"),
        ..*unpriced
    }
}

/// One sentence for all the agents that cannot be read.
pub fn unread(report: &Report) -> Option<String> {
    let agents = &report.caveats.unread_agents;
    let name = |(title, &commits): (&&str, &usize)| match commits {
        0 => (*title).to_owned(),
        _ => format!("{title} ({})", count(commits, "commit")),
    };
    let names = Vec::from_iter(agents.iter().map(name)).join(", ");
    let mend = match agents.contains_key(CURSOR.title) {
        true => " `git decide init` adds the hook that records Cursor from then on.",
        false => "",
    };
    (!agents.is_empty())
        .then(|| format!("Not counted, since the cost cannot be read: {names}.{mend}"))
}
