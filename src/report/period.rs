//! The sentences about a period: how complete its figure is, its trend, and the plans' fees.

use jiff::civil::Date;

use super::{sources, words};
use crate::query::{Groups, LimitUse, Report, Stretch, Trend};
use crate::text::count;
use crate::usage::Usd;

/// What belongs above a table of groups: how far its total can be trusted, and for time, the trend.
pub fn sentences_for(report: &Report, groups: &Groups) -> Vec<String> {
    if groups.by.is_time {
        return sentences(report);
    }
    let all = [completeness(report)].into_iter().chain(plans(report));
    all.filter(|sentence| !sentence.is_empty()).collect()
}

/// All that there is to say, a paragraph each. It is empty for a range.
pub fn sentences(report: &Report) -> Vec<String> {
    let trend = [
        report.trend.as_ref().map(|it| trend(report, it)),
        month_end(report),
    ];
    let trend = Vec::from_iter(trend.into_iter().flatten()).join(" ");
    let all = [trend, completeness(report)]
        .into_iter()
        .chain(plans(report));
    let all = all.chain(limits(report));
    all.filter(|sentence| !sentence.is_empty()).collect()
}

fn completeness(report: &Report) -> String {
    let Some(known) = &report.completeness else {
        return String::new();
    };
    let mut sentences = Vec::new();
    let lacks_people = known.recording < known.committers;
    let commits = format!(
        "{} of {} with no known cost",
        known.unknown_commits,
        count(known.commits, "commit")
    );
    if lacks_people {
        let committers = count(known.committers, "committer");
        sentences.push(format!(
            "Recorded by {} of {committers}; {commits}.",
            known.recording
        ));
    } else if known.unknown_commits > 0 {
        sentences.push(format!("Recorded by every committer; {commits}."));
    }
    match known.synced {
        Some(day) => sentences.push(format!("Last synced on {day}.")),
        None if known.has_remote && lacks_people => sentences.push(
            "This clone has no sync on record: `git decide sync` fetches the team's figures."
                .into(),
        ),
        None => {}
    }
    sentences.join(" ")
}

fn trend(
    report: &Report,
    Trend {
        current, previous, ..
    }: &Trend,
) -> String {
    let now = current.work.usd();
    let before = previous.work.usd();
    let change = match words::percent((now - before).abs(), before) {
        percent if percent == "0%" => "level with".into(),
        percent if now > before => format!("up {percent} on"),
        percent => format!("down {percent} on"),
    };
    let length = length(current);
    let mut sentence = match report.is_dated && now == report.usd() {
        true => format!("The cost is {change} {before} for {}", days(previous)),
        false => format!("The last {length} days cost {now}, {change} the {length} before"),
    };
    // A total misleads where one period has far fewer days of work, or of records.
    if 5 * current.days_with_work.abs_diff(previous.days_with_work) > previous.days_with_work {
        let daily =
            |it: &Stretch| Usd::from_dollars(it.work.usd().dollars() / it.days_with_work as f64);
        sentence += &format!(
            "; a day with work cost {}, against {}",
            daily(current),
            daily(previous)
        );
    }
    sentence + "."
}

/// Titles and rows for the change since the previous period, by cause and by source. The rows of
/// each table add up to the change.
pub fn changes(report: &Report, rows: usize) -> Vec<(String, Vec<(String, Usd)>)> {
    let Some(trend) = &report.trend else {
        return Vec::new();
    };
    let before = whole_month(&trend.previous);
    let before = before.unwrap_or(format!(
        "the {} before",
        count(length(&trend.previous), "day")
    ));
    let title = |by| format!("Change from {before}, by {by}");
    let causes = words::cause_rows(&trend.causes, rows).into_iter();
    let causes = causes.map(|(cause, usd)| (cause.to_owned(), usd));
    let named = trend
        .sources()
        .into_iter()
        .map(|(id, usd)| (sources::label(id), usd));
    let named = words::fold(named.collect(), rows, "other sources".into());
    vec![(title("cause"), causes.collect()), (title("source"), named)]
}

fn month_end(report: &Report) -> Option<String> {
    let end = report.month_end.as_ref()?;
    let [low, high] = [end.low, end.high].map(|usd| usd.dollars().round());
    let range = if low == high {
        format!("${low}")
    } else {
        format!("${low}-{high}")
    };
    Some(format!("At this pace {} ends at {range}.", month(end.from)))
}

fn plans(report: &Report) -> impl Iterator<Item = String> {
    report.plans.iter().map(|plan| {
        let seats = count(plan.seats, "seat");
        let times = (!plan.fee.is_zero())
            .then(|| format!(", {} the fee", words::times(plan.value, plan.fee)));
        format!(
            "{} plan, {seats}: {} in fees bought {} at list prices{}.",
            plan.agent.title(),
            plan.fee,
            plan.value,
            times.unwrap_or_default()
        )
    })
}

fn limits(report: &Report) -> impl Iterator<Item = String> {
    let share = |limit: &LimitUse| {
        let window = match limit.minutes {
            minutes if minutes % 1440 == 0 => format!("{}-day", minutes / 1440),
            minutes if minutes % 60 == 0 => format!("{}-hour", minutes / 60),
            minutes => format!("{minutes}-minute"),
        };
        format!("{:.0}% of the {window} limit", limit.percent)
    };
    let by_agent = report.limits.chunk_by(|one, next| one.agent == next.agent);
    by_agent.map(move |limits| {
        let shares = Vec::from_iter(limits.iter().map(share)).join(" and ");
        format!(
            "At its fullest, a {} seat had used {shares}.",
            limits[0].agent.title()
        )
    })
}

fn days(stretch: &Stretch) -> String {
    let first = *stretch.days.start();
    let last = *stretch.days.end();
    whole_month(stretch).unwrap_or_else(|| match first == last {
        true => first.to_string(),
        false => words::days(first, last),
    })
}

fn whole_month(stretch: &Stretch) -> Option<String> {
    let first = *stretch.days.start();
    (first.day() == 1 && *stretch.days.end() == first.last_of_month()).then(|| month(first))
}

fn length(stretch: &Stretch) -> u64 {
    let span = stretch.days.end().duration_since(*stretch.days.start());
    span.as_hours().unsigned_abs() / 24 + 1
}

fn month(day: Date) -> String {
    day.strftime("%B %Y").to_string()
}
