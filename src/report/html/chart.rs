//! Bars, columns and their legends.

use jiff::Span;
use jiff::civil::Date;
use maud::{Markup, html};

use crate::analysis::Work;
use crate::report::words;
use crate::text::count;
use crate::usage::Usd;

/// More would be too thin on a phone, so a longer time is charted by weeks.
const MAX_COLUMNS: i64 = 62;
/// For the parts of [`Work::spending`], in its order.
const SERIES: [&str; 4] = ["blue", "orange", "teal", "violet"];

/// One coloured amount. `colour` names a variable of the style sheet.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub name: &'a str,
    pub colour: &'static str,
    pub usd: Usd,
}

impl<'a> Part<'a> {
    pub fn new(name: &'a str, colour: &'static str, usd: Usd) -> Self {
        Self { name, colour, usd }
    }
}

pub fn spending(work: &Work) -> Vec<Part<'static>> {
    let parts = work.spending().into_iter().zip(SERIES.iter().cycle());
    parts
        .map(|((name, usd), &colour)| Part { name, colour, usd })
        .collect()
}

/// Boxes, each as long as its share of `whole`.
fn boxes(parts: &[Part<'_>], whole: Usd) -> Markup {
    html! {
        @for part in parts.iter().filter(|part| part.usd.min(whole) > Usd::ZERO) {
            @let share = (100.0 * part.usd.dollars() / whole.dollars()).min(100.0);
            i style=(format!("flex-basis:{share:.2}%;background:var(--{})", part.colour)) {}
        }
    }
}

fn describe(parts: &[Part<'_>]) -> String {
    let parts = parts.iter().filter(|part| !part.usd.is_zero());
    let parts: Vec<String> = parts
        .map(|part| format!("{} {}", part.name, part.usd))
        .collect();
    parts.join(", ")
}

pub fn bar(parts: &[Part<'_>], whole: Usd) -> Markup {
    html! { div.bar role="img" title=(describe(parts)) { (boxes(parts, whole)) } }
}

/// Names each colour, with amounts that add up to the cent.
pub fn legend(parts: &[Part<'_>]) -> Markup {
    let amounts: Vec<Usd> = parts.iter().map(|part| part.usd).collect();
    let shown = parts.iter().zip(Usd::round_together(&amounts));
    let shown = shown.zip(words::percents(&amounts));
    html! {
        ul.legend {
            @for ((part, usd), percent) in shown.filter(|((_, usd), _)| !usd.is_zero()) {
                li {
                    i style={ "background:var(--" (part.colour) ")" } {}
                    (part.name) " " b { (usd) } span.faint { " " (percent) "%" }
                }
            }
        }
    }
}

/// Stacked columns of spending, and the time that each covers. `daily` is in order of date.
pub fn columns(daily: &[(Date, Work)]) -> Option<(Markup, String)> {
    let first = daily.first()?.0;
    let last = daily.last()?.0;
    let offset = |day: Date| day.duration_since(first).as_hours() / 24;
    let days_each = match offset(last) {
        days if days < MAX_COLUMNS => 1,
        days => 7 * (days / (7 * MAX_COLUMNS) + 1),
    };
    let mut columns = vec![Work::default(); usize::try_from(offset(last) / days_each).ok()? + 1];
    for (day, work) in daily {
        *columns.get_mut(usize::try_from(offset(*day) / days_each).ok()?)? += work;
    }
    let top = round_up(columns.iter().map(Work::usd).max()?);
    let column = |(index, work): (i64, &Work)| {
        let day = first.saturating_add(Span::new().days(index * days_each));
        let parts = spending(work);
        let title = match work.usd().is_zero() {
            true => day.to_string(),
            false => format!("{day}: {}. {}", work.usd(), describe(&parts)),
        };
        html! { div role="img" title=(title) { (boxes(&parts, top)) } }
    };
    let amounts =
        [top, top.split(&[1, 1])[0], Usd::ZERO].map(|usd| usd.to_string().replace(".00", ""));
    let middle = first.saturating_add(Span::new().days(offset(last) / 2));
    let dates = match columns.len() {
        1 => [String::new(), date(first), String::new()],
        2 => [date(first), String::new(), date(last)],
        _ => [first, middle, last].map(date),
    };
    let chart = html! {
        div.chart {
            div.amounts { @for amount in amounts { span { (amount) } } }
            div.columns { @for numbered in (0..).zip(&columns) { (column(numbered)) } }
            div.dates { @for date in dates { span { (date) } } }
        }
    };
    let period = match days_each {
        1 => "day".into(),
        7 => "week".into(),
        days => count(days / 7, "week"),
    };
    Some((chart, period))
}

fn date(day: Date) -> String {
    day.strftime("%-d %b %Y").to_string()
}

/// The next amount that, like its half, is easy to read on an axis.
fn round_up(usd: Usd) -> Usd {
    let dollars = usd.dollars().max(0.02);
    let unit = 10f64.powf(dollars.log10().floor());
    let steps = [1.0, 2.0, 3.0, 4.0, 6.0, 8.0].map(|step| step * unit);
    Usd::from_dollars(
        steps
            .into_iter()
            .find(|&step| step >= dollars)
            .unwrap_or(10.0 * unit),
    )
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn any_span_of_time_fits_the_chart() {
        let mut work = Work::default();
        work.cost.input = Usd::from_cents(250);
        for (last, period) in [
            (date(2026, 1, 1), "day"),
            (date(2026, 3, 3), "day"),
            (date(2026, 3, 4), "week"),
            (date(9999, 12, 31), "6711 weeks"),
        ] {
            let daily = [(date(2026, 1, 1), work.clone()), (last, work.clone())];
            let (chart, each) = columns(&daily).unwrap();
            assert_eq!(each, period);
            assert!(chart.0.matches("role=").count() as i64 <= MAX_COLUMNS);
        }
    }
}
