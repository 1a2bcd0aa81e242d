//! Asks whether to adopt advice. It is for the whole team, so it is asked once and not everywhere.

use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::Date;

use super::{Asked, Asking};
use crate::analysis::{Advice, Snapshot, WINDOW_DAYS};
use crate::error::Result;
use crate::ledger::{AdviceChoice, State, Topic};
use crate::points;
use crate::points::SUGGEST_FROM;
use crate::policy::{Check, Graph, Verdict};
use crate::query::{Recommendation, Report};
use crate::report::{advice, words};
use crate::text;
use crate::usage::Usd;

/// How long advice rests after "later", or after it was asked on another pull request.
const REST_DAYS: i64 = 30;
/// A session counts as helped if the advice could save this share of its cost.
const HELPED_FROM: f64 = 0.02;
/// A session's neighbours are this many before it and after it, by the same person.
const NEIGHBOURS: usize = 2;

impl Asking<'_> {
    /// The first `most` suggestions that are open. `pull` is where they would be asked.
    pub fn about_advice(
        &mut self,
        report: &Report,
        most: usize,
        pull: Option<u64>,
    ) -> Result<Vec<Asked>> {
        let Self {
            state,
            today,
            escape,
            ..
        } = *self;
        let is_recent = |day: Date| today < day.saturating_add(REST_DAYS.days());
        let is_open = |recommendation: &&Recommendation| {
            let put_off = (recommendation.ruling.as_ref()).is_some_and(|ruling| {
                ruling.choice == AdviceChoice::Later && is_recent(ruling.day)
            });
            let asked_elsewhere = |pull: u64| {
                let identity = topic(&recommendation.advice).identity();
                let advice = state
                    .questions
                    .values()
                    .filter(|question| matches!(question.topic, Topic::Advice { .. }));
                let asked: Vec<_> = advice
                    .filter(|question| question.topic.identity() == identity)
                    .collect();
                asked.iter().all(|question| question.pull != pull)
                    && asked.iter().any(|question| is_recent(question.day))
            };
            recommendation.verdict() == Some(points::Verdict::Suggest)
                && !put_off
                && !pull.is_some_and(asked_elsewhere)
        };
        let open = report.recommendations.iter().filter(is_open).take(most);
        open.map(|recommendation| {
            let topic = topic(&recommendation.advice);
            let mut asked = word(
                self.numbers.assign(&topic, today),
                &topic,
                state,
                recommendation,
            )?;
            let how = match pull {
                Some(_) => advice::how(report, recommendation),
                None => escape(&recommendation.advice.action),
            };
            asked.facts = format!("{} {how}", asked.facts);
            Ok(asked)
        })
        .collect()
    }
}

fn topic(advice: &Advice) -> Topic {
    Topic::Advice {
        subject: advice.subject.clone(),
        saving: advice.saving.high,
    }
}

fn word(
    number: u32,
    topic: &Topic,
    state: &State,
    recommendation: &Recommendation,
) -> Result<Asked> {
    let advice = &recommendation.advice;
    let since = advice.day.saturating_sub(WINDOW_DAYS.days());
    let sessions: Vec<&Snapshot> = (state.sessions.values())
        .filter(|session| session.session.agent == advice.agent)
        .filter(|session| since < session.last_day())
        .collect();
    let checks = checks(
        &sessions,
        advice,
        recommendation.p_yes().unwrap_or_default(),
    )?;
    let is_sound = Verdict::of(&checks, true, false) == Verdict::Act;
    let failed = checks.iter().filter(|check| check.stops_action());
    let doubts: Vec<&str> = failed.map(|check| check.reason.as_str()).collect();
    let effects = [
        "Reports compare the cost before and after today",
        "It stays quiet until its saving has doubled",
        "It stays in reports, and is asked again in 30 days",
    ];
    let question = format!("Adopt this advice: {}?", advice.title);
    Ok(Asked {
        facts: format!(
            "Over {WINDOW_DAYS} days it would have saved the team {}, across {} in {}.",
            words::saving(advice.saving, advice.ceiling),
            text::count(sessions.len(), "session"),
            advice.agent,
        ),
        recommended: is_sound.then_some('A'),
        reason: match is_sound {
            true => "it would help where most of the money goes, and steadily from one session to \
                     the next."
                .into(),
            false => format!("{}.", doubts.join("; ")),
        },
        checks,
        ..Asked::new(number, topic, question, effects.map(String::from).into())
    })
}

fn checks(sessions: &[&Snapshot], advice: &Advice, p_yes: f64) -> Result<Vec<Check>> {
    let is_helped = |session: &&Snapshot| {
        advice.saving_of(session).high.dollars() > HELPED_FROM * session.usd().dollars()
    };
    let mut by_person: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, session) in sessions.iter().enumerate() {
        by_person.entry(&session.user).or_default().push(index);
    }
    let mut graph = Graph {
        labels: sessions.iter().map(is_helped).collect(),
        links: Vec::new(),
    };
    for own in by_person.values_mut() {
        own.sort_by_key(|&index| sessions[index].start);
        for gap in 1..=NEIGHBOURS {
            graph
                .links
                .extend(own.iter().copied().zip(own.iter().copied().skip(gap)));
        }
    }
    let spent: Usd = sessions.iter().map(|session| session.usd()).sum();
    let helped: Usd = sessions
        .iter()
        .copied()
        .filter(is_helped)
        .map(Snapshot::usd)
        .sum();
    let support = (!spent.is_zero()).then(|| helped.dollars() / spent.dollars());
    Ok(vec![
        Check::support(support)?.failing_because(|| {
            format!(
                "the sessions that it helps hold only {} of the spending",
                words::percent(helped, spent)
            )
        }),
        Check::knife_edge_of_rate(p_yes, SUGGEST_FROM, sessions.len().max(1))?.failing_because(
            || {
                format!(
                    "it is a close call on {}",
                    text::count(sessions.len(), "session")
                )
            },
        ),
        Check::neighbour_agreement(&graph)?.failing_because(|| {
            match graph.links.len() < sessions.len() {
                true => "too few sessions are by the same person to show a habit".into(),
                false => "it helps in some of a person's sessions and not in the next".into(),
            }
        }),
    ])
}
