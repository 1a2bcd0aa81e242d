//! The facts, distribution, gates and vendor behind a session, a commit or a recommendation.

mod bill;
mod subject;
mod text;

use std::borrow::Cow;

use indexmap::IndexMap;
use jiff::ToSpan;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use self::bill::Bill;
use self::subject::Subject;
pub use self::text::render;
use super::{json, words};
use crate::analysis::{self, Snapshot, Usual, WINDOW_DAYS, Work};
use crate::config::Config;
use crate::error::Result;
use crate::git::Repo;
use crate::ledger::State;
use crate::link;
use crate::points::{self, Item, Point, Verdict};
use crate::query::questions::{self, Fallback};
use crate::query::{
    self, Basis, Comparison, Query, Report, Scope, SettledLinks, SourceCost, Weight,
};
use crate::text::count;
use crate::usage::Usd;
use crate::vendors;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Explanation {
    v: u32,
    /// `session`, `commits` or `recommendation`.
    kind: &'static str,
    subject: String,
    /// Null where the cost is unknown, and for a recommendation.
    usd: Option<Usd>,
    /// The same in plain words.
    summary: Vec<String>,
    #[serde(serialize_with = "as_usual")]
    #[schemars(with = "Option<json::Usual>")]
    usual: Option<Comparison>,
    #[serde(flatten)]
    bill: Bill,
    decisions: Vec<Decision>,
}

/// One question, and how it was settled.
#[derive(Debug, Serialize, JsonSchema)]
struct Decision {
    point: Point,
    subject: String,
    /// The outcome in plain words.
    outcome: String,
    question: String,
    /// All that a vendor is told.
    facts: Value,
    state_sha: String,
    vendor: String,
    model: String,
    method: String,
    /// False when the ledger holds no answer, and vendor `local` gave this one just now.
    recorded: bool,
    probabilities: IndexMap<String, f64>,
    /// The likeliest option, or `unsure` if it leads by too little.
    choice: String,
    /// By how much the likeliest option leads the next.
    lead: f64,
    /// A person's ruling outranks the answer.
    ruled: bool,
    /// For a link: what each piece of evidence adds to vendor `local`'s log odds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    evidence: Vec<Evidence>,
    /// For adopted advice: sessions before and after.
    #[serde(skip_serializing_if = "Option::is_none")]
    effect: Option<analysis::Comparison>,
    #[serde(skip)]
    link: Option<LinkBrief>,
}

/// What decides whether a link has a line of its own without `--evidence`.
#[derive(Debug)]
struct LinkBrief {
    sha: String,
    usd: Usd,
    /// It carries work, or is in doubt.
    matters: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Evidence {
    name: String,
    value: f64,
    log_odds: f64,
}

/// `subject` is a recommendation's id, enough of a session's id, a commit or a range.
pub fn explain(repo: &Repo, config: &Config, subject: &str) -> Result<Explanation> {
    let (subject, state) = Subject::find(repo, config, subject)?;
    match subject {
        Subject::Session(session) => {
            let query = Query::over(repo, config, Scope::default(), state);
            Ok(of_session(&query, &session))
        }
        Subject::Commits(scope) => {
            let query = Query::over(repo, config, *scope, state);
            Ok(of_commits(&query, query.report()?))
        }
        Subject::Advice(name) => {
            of_advice(&Query::over(repo, config, Scope::default(), state), &name)
        }
    }
}

fn of_session(query: &Query, session: &Snapshot) -> Explanation {
    let state = &query.state;
    let work = session.work();
    let all: Vec<_> = state.sessions.values().collect();
    let since = session
        .start
        .saturating_sub((24 * WINDOW_DAYS).hours())
        .unwrap_or(session.start);
    let earlier = all
        .iter()
        .filter(|other| (since..session.start).contains(&other.start));
    let peers: Vec<Work> = earlier
        .clone()
        .map(|other| other.work())
        .filter(Work::is_priced)
        .collect();

    let outlier = analysis::outliers(&[session], &all).pop();
    let usual = match &outlier {
        Some(one) => Some(Comparison::of_outlier(one)),
        None => Usual::of(&peers)
            .filter(|_| work.is_priced())
            .map(|usual| Comparison::new(Basis::Sessions(1), peers.len(), &work, &usual)),
    };
    let mut decisions = Vec::new();
    if let Some(outlier) = outlier {
        let item = questions::about_outlier(&outlier);
        let answer = Fallback::embedded().answer(state, &item);
        let outcome = format!(
            "Unusually dear, {}",
            words::outlier(&query::ExplainedOutlier { outlier, answer })
        );
        decisions.push(decision(state, item, outcome));
    }

    let settled = SettledLinks::new(state, &Fallback::default());
    let attribution = settled.attribute(&[session]);
    let shares: Vec<_> = attribution
        .changes
        .iter()
        .flat_map(|change| &change.shares)
        .collect();
    let mut weights: Vec<_> = settled.weights.iter().enumerate().collect();
    weights.retain(|(_, weight)| weight.link.session == session.session);
    weights.sort_by_key(|(_, weight)| weight.link.cut);
    decisions.extend(weights.into_iter().map(|(index, weight)| {
        let work = shares
            .iter()
            .find(|share| share.link == index)
            .map(|share| &share.work);
        link_decision(state, weight, work)
    }));

    let models: Vec<&str> = session.models.keys().map(String::as_str).collect();
    let unattributed: Usd = attribution.unattributed.values().map(Work::usd).sum();
    let summary = vec![
        format!(
            "Session {}: {}",
            session.session,
            words::cost(&work, work.usd())
        ),
        format!(
            "{} and {} from {}, on {}.",
            count(work.prompts, "prompt"),
            count(work.requests, "request"),
            session.start.strftime("%Y-%m-%d %H:%M UTC"),
            models.join(", "),
        ),
        match count(attribution.changes.len(), "commit") {
            commits if unattributed.is_zero() => format!("Behind {commits}."),
            commits => format!("Behind {commits}; {unattributed} is unattributed."),
        },
        words::usual_basis(usual.as_ref(), &work),
    ];
    let names = query.source_names();
    let named = names.apply(Cow::Borrowed(session));
    let named_work = named.work();
    let bill = Bill::new(
        &named_work,
        &SourceCost::of(&[(&*named, &named_work)]),
        &names.usual(earlier.copied().map(Cow::Borrowed)),
        (names.bill(&session.session)).map_or(Vec::new(), |bill| bill.moments),
    );
    let usd = (work.requests > work.unpriced_requests).then(|| work.usd());
    Explanation {
        v: 1,
        kind: "session",
        subject: session.session.to_string(),
        usd,
        summary,
        usual,
        bill,
        decisions,
    }
}

pub fn of_commits(query: &Query, report: Report) -> Explanation {
    let Query { state, scope, .. } = query;
    let mut summary = vec![words::headline(&report), words::basis(&report)];
    summary.extend(words::related(&report));
    summary.extend(words::warnings(&report));
    let mut decisions = Vec::new();
    for commit in &report.commits {
        if let Some(by) = commit.matched_by.filter(|by| *by != link::MatchedBy::Id) {
            summary.push(format!(
                "{} was recognised by {}.",
                words::short_sha(&commit.sha),
                words::matched_by(by)
            ));
        }
        decisions.extend(commit.shares.iter().map(|share| {
            let weight = Weight {
                link: &share.link,
                p: share.p,
                ruled: share.ruled,
            };
            link_decision(state, &weight, Some(&share.work))
        }));
    }
    let commits = || scope.range.iter().flat_map(|range| &range.commits);
    let settled = SettledLinks::new(state, &Fallback::default());
    let rejected = (settled.weights.iter()).filter(|weight| {
        !weight.counts() && commits().any(|commit| commit.keys.sha == weight.link.commit.sha)
    });
    decisions.extend(rejected.map(|weight| link_decision(state, weight, None)));

    let sources = &report.sources;
    let bill = Bill::new(&report.work, &sources.rows, &sources.usual, Vec::new());
    let usd = report.has_cost().then(|| report.usd());
    summary.extend(usd.map(|_| words::range_basis(&report)));
    let (subject, usual) = report
        .range
        .map(|range| (range.name, range.comparison))
        .unwrap_or_default();
    Explanation {
        v: 1,
        kind: "commits",
        subject,
        usd,
        summary,
        usual,
        bill,
        decisions,
    }
}

fn of_advice(query: &Query, name: &str) -> Result<Explanation> {
    let report = query.report()?;
    let named = report
        .recommendations
        .iter()
        .filter(|one| one.advice.id == name || one.advice.subject == name);
    let mut summary = Vec::new();
    let mut decisions = Vec::new();
    for one in named {
        let advice = &one.advice;
        summary.push(format!(
            "{}: {}",
            words::advice_title(&report, one),
            words::verdict(one)
        ));
        summary.push(format!(
            "Saving over the team's last {WINDOW_DAYS} days ({}): {}.",
            count(advice.sessions, "session"),
            words::saving(advice.saving, advice.ceiling),
        ));
        summary.push(format!("{} {}", advice.action, advice.trade));
        summary.extend(super::advice::progress(&report, one));
        summary.extend(one.effect.iter().map(ToString::to_string));
        let outcome = format!("{}: {}", advice.subject, words::verdict(one));
        let decision = decision(&query.state, questions::about_advice(advice), outcome);
        decisions.push(Decision {
            ruled: one.is_settled(),
            effect: one.effect.clone(),
            ..decision
        });
    }
    if decisions.is_empty() {
        return Err(subject::unknown_advice(name, &report));
    }
    summary.push(words::ADVICE_CAVEAT.into());
    Ok(Explanation {
        v: 1,
        kind: "recommendation",
        subject: name.into(),
        usd: None,
        summary,
        usual: None,
        bill: Bill::default(),
        decisions,
    })
}

/// `work` is what the link carries; a copy of a linked commit carries nothing.
fn link_decision(state: &State, weight: &Weight, work: Option<&Work>) -> Decision {
    let link = weight.link;
    let usd = work.map(|work| words::cost(work, work.usd()));
    let verdict = match (weight.counts(), Verdict::of(weight.p), usd) {
        (false, Verdict::Unsure, _) => "not linked, unsure".into(),
        (false, ..) => "not linked".into(),
        (true, _, None) => "linked, as a copy of another commit".into(),
        (true, Verdict::Unsure, Some(usd)) => format!("linked, {usd}, unsure"),
        (true, _, Some(usd)) => format!("linked, {usd}"),
    };
    let basis = if weight.ruled {
        "a person's ruling".into()
    } else {
        words::probability(weight.p)
    };
    let sha = words::short_sha(&link.commit.sha);
    let session = words::short_session(&link.session.id);
    let outcome = format!("Commit {sha} and session {session}: {verdict} ({basis})");
    let evidence = link::contributions(&link.evidence)
        .into_iter()
        .map(|part| Evidence {
            name: part.name.to_string(),
            value: part.value,
            log_odds: part.log_odds,
        });
    Decision {
        ruled: weight.ruled,
        evidence: evidence.collect(),
        link: Some(LinkBrief {
            sha: link.commit.sha.clone(),
            usd: work.map(Work::usd).unwrap_or_default(),
            matters: work.is_some() || weight.is_unsure(),
        }),
        ..decision(state, questions::about_link(link), outcome)
    }
}

fn decision(state: &State, item: Item, outcome: String) -> Decision {
    let stored = points::prevailing(questions::stored(state, &item)).cloned();
    let recorded = stored.is_some();
    let answer = stored.unwrap_or_else(|| vendors::embedded_answer(&item));
    let mut ranked: Vec<f64> = answer
        .probabilities
        .values()
        .copied()
        .chain([0.0, 0.0])
        .collect();
    ranked.sort_by(|a, b| b.total_cmp(a));
    Decision {
        facts: item.facts().into_owned(),
        point: item.point,
        subject: item.subject,
        outcome,
        question: item.question.text.clone(),
        state_sha: item.state_sha,
        vendor: answer.vendor,
        model: answer.model,
        method: answer.method,
        recorded,
        probabilities: answer.probabilities,
        choice: answer.choice,
        lead: ((ranked[0] - ranked[1]) * 1e4).round() / 1e4,
        ruled: false,
        evidence: Vec::new(),
        effect: None,
        link: None,
    }
}

fn as_usual<S: serde::Serializer>(
    comparison: &Option<Comparison>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    comparison.as_ref().map(json::usual).serialize(serializer)
}
