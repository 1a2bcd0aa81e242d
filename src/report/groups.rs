//! The rows of a grouping as every format for people shows them. The cents add up to the total,
//! and the shares to 100%.

use super::{sources, words};
use crate::query::{Group, Groups};
use crate::text;
use crate::usage::Usd;

const DETAIL_CHARS: usize = 60;

pub struct Shown<'a> {
    pub row: &'a Group,
    pub usd: Usd,
    pub percent: i64,
    pub fee: Option<Usd>,
    name: String,
}

pub fn shown(groups: &Groups) -> Vec<Shown<'_>> {
    let rows = &groups.rows;
    let costs = Vec::from_iter(rows.iter().map(|row| row.usd));
    let fees = Vec::from_iter(rows.iter().map(|row| row.fee.unwrap_or_default()));
    let fees = Usd::round_together(&fees);
    let percents = words::percents(&costs);
    let show = |(index, usd): (usize, Usd)| Shown {
        row: &rows[index],
        usd,
        percent: percents[index],
        fee: rows[index].fee.map(|_| fees[index]),
        name: match &rows[index].source {
            Some(cost) => sources::full_label(&cost.id),
            None if groups.by.key == "session" => words::short_session(&rows[index].name).into(),
            None => rows[index].name.clone(),
        },
    };
    Usd::round_together(&costs)
        .into_iter()
        .enumerate()
        .map(show)
        .collect()
}

impl Shown<'_> {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn cost(&self) -> String {
        match (self.row.usd.is_zero(), self.usd.is_zero()) {
            (true, _) if self.row.unpriced_requests > 0 => "unpriced".into(),
            (false, true) => "<$0.01".into(),
            _ => self.usd.to_string(),
        }
    }

    /// The row's details, in a line. Shipping is the ordinary end, so it goes unsaid.
    pub fn about(&self) -> String {
        let detail = |(field, value): &(&str, String)| match *field {
            "url" => None,
            "status" if value == "shipped" => None,
            "monday" => Some(format!("from {value}")),
            _ => Some(text::shorten(value, DETAIL_CHARS).into_owned()),
        };
        let mut parts = Vec::from_iter(self.row.details.iter().filter_map(detail));
        parts.extend(self.row.source.iter().map(sources::usage));
        parts.extend(self.fee.map(|fee| format!("{fee} of the fees")));
        parts.join(", ")
    }

    /// Why a dear row is dear, and what was spent beside it.
    pub fn remarks(&self) -> Option<String> {
        let Group { usd, related, .. } = *self.row;
        let dear = (self.row.comparison.as_ref()).filter(|it| usd >= it.usual + it.usual);
        let mut remarks = Vec::from_iter(dear.map(|usual| words::beside_usual(usd, usual)));
        if related >= Usd::from_cents(1) {
            remarks.push(format!("another {related} on its branch made no commit"));
        }
        (!remarks.is_empty()).then(|| remarks.join("; "))
    }
}
