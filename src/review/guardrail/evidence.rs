//! Puts a change's own figures to the evidence checks.

use std::collections::HashSet;

use crate::error::Result;
use crate::ledger::{Finding, State};
use crate::policy::Check;
use crate::query::Report;
use crate::report::words;
use crate::text;
use crate::usage::Usd;

/// What was found, as a sentence.
pub fn facts(finding: Finding, report: &Report, limit: Usd) -> String {
    let usd = report.usd();
    match finding {
        Finding::OverBudget if usd <= limit => format!(
            "An estimated {} on unpriced models would put it over the {limit} limit.",
            report.work.estimated
        ),
        Finding::OverBudget => format!("Agent cost of {usd} is over the {limit} limit."),
        Finding::WithinBudget => format!("Agent cost of {usd} is within the {limit} limit."),
        Finding::NoData => "No agent cost is recorded for this change.".into(),
        Finding::Outlier => {
            let sessions: HashSet<_> = report
                .outliers
                .iter()
                .map(|found| &found.outlier.session)
                .collect();
            format!(
                "This change draws on {}.",
                text::count(sessions.len(), "unusual session")
            )
        }
        Finding::ScopeExceeded => "This change has more files than the team's threshold.".into(),
    }
}

/// The file count and the lack of data are plain facts, with nothing to check.
pub fn checks(finding: Finding, state: &State, report: &Report, limit: Usd) -> Result<Vec<Check>> {
    let usd = report.usd();
    let sure = report.sure_usd();
    let support = || {
        let share = (!usd.is_zero()).then(|| sure.dollars() / usd.dollars());
        let check = Check::support(share)?;
        Ok::<_, crate::error::Error>(
            check.failing_because(|| format!("only {sure} of the {usd} rests on sure links")),
        )
    };
    let (low, high) = report
        .range
        .as_ref()
        .map_or((usd, usd), |range| (range.low, range.high));
    let in_limits = |amount: Usd| amount.dollars() / limit.dollars();
    // Only doubt in the direction of the limit could change the finding.
    let knife_edge = |nearest: Usd| {
        let check = Check::knife_edge(in_limits(usd), 1.0, in_limits((usd - nearest).abs()))?;
        Ok::<_, crate::error::Error>(check.failing_because(|| match nearest == usd {
            true => "it is too near the limit to call".into(),
            false => format!("unsure links put the cost anywhere from {low} to {high}"),
        }))
    };
    Ok(match finding {
        // An estimate is ground to ask, and never to act.
        Finding::OverBudget if usd <= limit => {
            let check = Check::knife_edge(in_limits(usd), 1.0, in_limits(report.work.estimated))?;
            vec![check.failing_because(|| "only an estimate is over the limit".into())]
        }
        Finding::OverBudget => {
            // However much more is in doubt, what is sure may be over the limit by itself.
            let plainly_over = sure > limit && Check::knife_edge(in_limits(sure), 1.0, 0.0)?.passed;
            let unusual = unusual_case(state, report)?.advisory_if(true);
            vec![
                support()?.advisory_if(plainly_over),
                knife_edge(low)?,
                unusual,
            ]
        }
        Finding::WithinBudget => vec![
            knife_edge(high)?,
            unusual_case(state, report)?.advisory_if(true),
        ],
        Finding::Outlier => vec![support()?, unusual_case(state, report)?],
        Finding::NoData | Finding::ScopeExceeded => Vec::new(),
    })
}

/// Strangeness is the doubt in the links, by their cost. It is not the size of the cost.
fn unusual_case(state: &State, report: &Report) -> Result<Check> {
    let shares = || report.commits.iter().flat_map(|commit| &commit.shares);
    let doubt: f64 = shares()
        .map(|share| (1.0 - share.p) * share.work.usd().dollars())
        .sum();
    let own: HashSet<&str> = shares()
        .map(|share| share.link.commit.sha.as_str())
        .collect();
    let past: Vec<f64> = (state.links.values())
        .filter(|link| link.p >= 0.5 && !own.contains(link.commit.sha.as_str()))
        .map(|link| hundredths(1.0 - link.p))
        .collect();
    let usd = report.usd();
    let strangeness = if usd.is_zero() {
        0.0
    } else {
        hundredths(doubt / usd.dollars())
    };
    Ok(
        Check::unusual_case(strangeness, &past)?.failing_because(|| {
            let doubt = words::percent(Usd::from_dollars(doubt), usd);
            format!("its links are weaker than nine in ten seen before ({doubt} doubt)")
        }),
    )
}

/// So that a link of 0.998 is not strange among links of 0.999.
fn hundredths(doubt: f64) -> f64 {
    (doubt * 100.0).round() / 100.0
}
