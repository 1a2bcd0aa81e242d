//! Cost by model.

use std::collections::BTreeMap;

use super::{Grouping, Tally, weight};
use crate::analysis::{Snapshot, Work};
use crate::error::Result;
use crate::query::{Query, Report};
use crate::usage::{Usd, apportion};

pub const GROUPING: Grouping = Grouping {
    key: "model",
    noun: "model",
    is_time: false,
    tally,
};

fn tally(query: &Query, report: &Report, tally: &mut Tally) -> Result<()> {
    for cost in &report.sessions {
        let Some(session) = query.state.sessions.get(&cost.key.to_string()) else {
            tally.add(UNKNOWN, cost.key.agent, &cost.work);
            continue;
        };
        for (model, usd) in priced(session, &cost.work) {
            tally.add_usd(model, cost.key.agent, usd);
        }
        let unpriced = session.models.iter().filter(|(_, used)| used.usd.is_none());
        let weights = Vec::from_iter(unpriced.clone().map(|(_, used)| used.requests));
        let requests = apportion(cost.work.unpriced_requests, &weights);
        for ((model, _), requests) in unpriced.zip(requests).filter(|&(_, it)| it > 0) {
            tally.row(model).unpriced_requests += requests;
        }
    }
    Ok(())
}

const UNKNOWN: &str = "(model not known)";

/// Cost that `work` has under no model, as in older rows, is shared as the session's own is.
fn priced<'a>(session: &'a Snapshot, work: &'a Work) -> Vec<(&'a str, Usd)> {
    let mut costs: BTreeMap<&str, Usd> = BTreeMap::new();
    costs.extend(
        work.models
            .iter()
            .map(|(model, &usd)| (model.as_str(), usd)),
    );
    let rest = work.usd() - costs.values().copied().sum();
    if costs.is_empty() || rest >= Usd::from_cents(1) {
        let itemised = session.work().models;
        let weights = session.models.iter().map(|(model, used)| {
            weight(used.usd.unwrap_or_default() - itemised.get(model).copied().unwrap_or_default())
        });
        for (model, usd) in session
            .models
            .keys()
            .zip(rest.split(&Vec::from_iter(weights)))
        {
            *costs.entry(model).or_default() += usd;
        }
    }
    if costs.is_empty() {
        costs.insert(UNKNOWN, rest);
    }
    // Splitting once more keeps the sum exact, whatever a row says of its models.
    let shares = work
        .usd()
        .split(&Vec::from_iter(costs.values().copied().map(weight)));
    let costs = costs.into_keys().zip(shares);
    costs.filter(|(_, usd)| !usd.is_zero()).collect()
}
