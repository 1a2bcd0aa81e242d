//! Amounts, shares and ids as people read them.

use jiff::civil::Date;

use crate::analysis::Work;
use crate::usage::Usd;

/// At most `rows` rows, rounded together: the first ones, and the rest as one.
pub fn fold<T>(mut parts: Vec<(T, Usd)>, rows: usize, rest: T) -> Vec<(T, Usd)> {
    let rounded = Usd::round_together(&parts.iter().map(|(_, usd)| *usd).collect::<Vec<_>>());
    parts
        .iter_mut()
        .zip(rounded)
        .for_each(|(part, usd)| part.1 = usd);
    parts.retain(|(_, usd)| !usd.is_zero());
    if parts.len() > rows {
        let tail = parts.split_off(rows - 1);
        parts.push((rest, tail.into_iter().map(|(_, usd)| usd).sum()));
    }
    parts
}

/// A cost, or "unpriced" where nothing of it is known.
pub fn cost(work: &Work, shown: Usd) -> String {
    match (work.usd().is_zero(), shown.is_zero()) {
        (true, _) if work.unpriced_requests > 0 => "unpriced".into(),
        (false, true) => "<$0.01".into(),
        _ => shown.to_string(),
    }
}

pub fn times(usd: Usd, usual: Usd) -> String {
    match usd.dollars() / usual.dollars().max(0.01) {
        ratio if ratio < 0.05 => "under 0.1×".into(),
        ratio if ratio < 9.95 => format!("{ratio:.1}×"),
        ratio => format!("{ratio:.0}×"),
    }
}

pub fn percent(part: Usd, whole: Usd) -> String {
    format!(
        "{:.0}%",
        100.0 * part.dollars() / whole.dollars().max(f64::MIN_POSITIVE)
    )
}

/// Each part's share of their sum, in whole percent that add up to 100.
pub fn percents(parts: &[Usd]) -> Vec<i64> {
    let whole = parts
        .iter()
        .copied()
        .sum::<Usd>()
        .dollars()
        .max(f64::MIN_POSITIVE);
    let of_a_dollar = parts
        .iter()
        .map(|it| Usd::from_dollars(it.dollars() / whole));
    let cents = Usd::round_together(&Vec::from_iter(of_a_dollar)).into_iter();
    cents
        .map(|it| (it.dollars() * 100.0).round() as i64)
        .collect()
}

/// Two decimals, and never a certainty that only rounding gave.
pub fn probability(p: f64) -> String {
    format!("{:.2}", if p < 1.0 { p.min(0.99) } else { p })
}

/// "2026-01-05 to 2026-02-12".
pub fn days(first: Date, last: Date) -> String {
    if first == last {
        format!("on {first}")
    } else {
        format!("{first} to {last}")
    }
}

/// Enough of a commit's id to name it.
pub fn short_sha(sha: &str) -> &str {
    sha.get(..7).unwrap_or(sha)
}

/// Enough of a session's id to name it to `explain`. Ids that start with a time, as
/// version 7 UUIDs do, differ at the end.
pub fn short_session(id: &str) -> &str {
    let short = match id.len() {
        ..=20 => None,
        36 if id.as_bytes()[14] != b'7' => id.get(..8),
        length => id.get(length - 12..),
    };
    short.unwrap_or(id)
}

pub fn capitalise(text: &str) -> String {
    let mut characters = text.chars();
    characters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(characters)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folded_rows_keep_their_sum() {
        let parts = ["a", "b", "c", "d"].map(|name| (name, Usd::from_dollars(1.004)));
        let rows = fold(parts.into(), 3, "rest");
        assert_eq!(
            rows.iter().map(|row| row.0).collect::<Vec<_>>(),
            ["a", "b", "rest"]
        );
        assert_eq!(
            rows.iter().map(|row| row.1).sum::<Usd>(),
            Usd::from_cents(402)
        );
    }
}
