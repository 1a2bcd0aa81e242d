//! Sentences about taking advice, and about what came of it. Each is safe as Markdown.

use super::words;
use crate::analysis::{AdviceState, Harm, HarmVerdict, SESSIONS_TO_TELL, Saving};
use crate::query::{Recommendation, Report};
use crate::text::count;
use crate::usage::{Usd, day_of};

/// It names the agent only where the report covers several.
pub fn command(report: &Report, one: &Recommendation) -> String {
    let advice = &one.advice;
    let mut agents = report.recommendations.iter().map(|it| it.advice.agent);
    match agents.all(|agent| agent == advice.agent) {
        true => format!("git decide apply {}", advice.id),
        false => format!("git decide apply {}", advice.subject),
    }
}

/// The command for a setting, and otherwise the habit.
pub fn how(report: &Report, one: &Recommendation) -> String {
    match one.advice.is_setting {
        true => format!("`{}`", command(report, one)),
        false => one.advice.action.clone(),
    }
}

/// For two suggestions or more, whose own savings cannot be added.
pub fn plan(report: &Report) -> Option<String> {
    let plan = report.plan.filter(|plan| plan.changes > 1)?;
    let percent = |usd: Usd| {
        (100.0 * usd.dollars() / plan.spent.dollars())
            .round()
            .max(0.0)
    };
    let share = match [plan.saving.low, plan.saving.high].map(percent) {
        [low, high] if low == high => format!("{low}%"),
        [low, high] => format!("{low}-{high}%"),
    };
    Some(format!(
        "These {} changes together: {} a month, {share} of the bill.",
        plan.changes,
        words::saving(plan.saving, false)
    ))
}

/// What all the advice that was applied has saved.
pub fn saved(report: &Report) -> Option<String> {
    let progress = report
        .recommendations
        .iter()
        .filter_map(|one| one.progress.as_ref());
    let mut total = Saving::default();
    progress
        .filter_map(|it| it.realised)
        .for_each(|it| total += it);
    let outcome = outcome(total)?;
    Some(format!("Applied advice has {outcome} so far (modelled)."))
}

/// Whether someone should look into advice that was taken.
pub fn needs_attention(one: &Recommendation) -> bool {
    let is_unread = one.made.as_ref().is_some_and(|it| it.unaccepted.is_some());
    let state = one.progress.as_ref().map(|it| it.state);
    state == Some(AdviceState::NotInForce) || is_unread || is_worse(one)
}

/// What has become of advice that was taken.
pub fn progress(report: &Report, one: &Recommendation) -> Option<String> {
    let progress = one.progress.as_ref()?;
    let since = day_of(progress.since);
    let mut sentences = vec![match (progress.state, &one.made) {
        (AdviceState::NotInForce, Some(made)) => {
            format!(
                "It has been in `{}` since {since}, but sessions ignore it.",
                made.path
            )
        }
        (AdviceState::NotInForce, None) => format!("The waste has not fallen since {since}."),
        (AdviceState::InForce, _) => match progress.realised.and_then(outcome) {
            Some(outcome) => format!("It has {outcome} since {since}."),
            None => format!("Sessions have followed it since {since}."),
        },
        _ => format!(
            "Since {since}, {} could have shown it; it takes {SESSIONS_TO_TELL} to tell.",
            count(progress.sessions, "session")
        ),
    }];
    sentences.extend(cause(one, progress.state));
    if progress.state == AdviceState::InForce {
        sentences.extend(one.harm.as_ref().map(harm));
    }
    if is_worse(one) && one.made.is_some() {
        sentences.push(format!(
            "To take it back: `{} --undo`",
            command(report, one)
        ));
    }
    Some(sentences.join(" "))
}

fn is_worse(one: &Recommendation) -> bool {
    use HarmVerdict::{MoreRequests, MoreReverts};
    let in_force = one
        .progress
        .as_ref()
        .filter(|it| it.state == AdviceState::InForce);
    in_force.is_some_and(|progress| {
        progress
            .realised
            .is_some_and(|it| it.high <= -Usd::from_cents(1))
            || matches!(
                one.harm.as_ref().map(|it| it.verdict),
                Some(MoreRequests | MoreReverts)
            )
    })
}

/// Why the agent may be ignoring a setting.
fn cause(one: &Recommendation, state: AdviceState) -> Option<String> {
    let agent = one.advice.agent;
    if let Some(fault) = one.made.as_ref()?.unaccepted {
        return Some(format!(
            "{} ignores the whole file, because it has {fault}.",
            agent.title()
        ));
    }
    let untrusted = match agent.profile().settings.as_ref()?.trust {
        Some(_) => "a project that is not trusted, ",
        None => "",
    };
    (state == AdviceState::NotInForce).then(|| {
        format!(
            "Look for {untrusted}a stronger setting or variable, an old version of {}, or a \
             checkout without the commit.",
            agent.title()
        )
    })
}

/// "saved $5-8" or "cost $2 more". `None` if it comes to nothing.
fn outcome(realised: Saving) -> Option<String> {
    let cent = Usd::from_cents(1);
    if realised.high >= cent {
        return Some(format!("saved {}", words::saving(realised, false)));
    }
    let loss = realised.scaled(-1.0).ordered();
    (loss.high >= cent).then(|| format!("cost {} more", words::saving(loss, false)))
}

fn harm(
    Harm {
        verdict,
        before,
        after,
    }: &Harm,
) -> String {
    match verdict {
        HarmVerdict::Unsure => "Harm to the work: unsure, with so few commits.".into(),
        HarmVerdict::NoSign => "Reverts and requests for each commit show no harm.".into(),
        HarmVerdict::MoreReverts => format!(
            "Reverts rose from {} of {} commits to {} of {}.",
            before.reverted, before.commits, after.reverted, after.commits
        ),
        HarmVerdict::MoreRequests => format!(
            "The median commit went from {:.0} requests to {:.0}.",
            before.median_requests.unwrap_or_default(),
            after.median_requests.unwrap_or_default()
        ),
    }
}
