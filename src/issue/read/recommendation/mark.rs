//! Keywords that speak for the option in whose text they stand, without naming it.

use super::claim::is_loser;
use super::reference::Reference;
use crate::issue::read::pattern;

/// On a label line: "(simple, and recommended)", or the word by itself, as in "Poll — recommended".
pub fn is_on_label(before: &str, after: &str) -> bool {
    let aside = before.rsplit_once('(').map(|(_, aside)| aside);
    match aside.filter(|aside| !aside.contains(')')) {
        Some(aside) => is_about_option(aside, after.split(')').next().unwrap_or(after)),
        None => {
            let after = after.trim();
            !before.trim_end().ends_with(char::is_alphanumeric)
                && (matches!(after, "" | "." | ":") || after.starts_with([']', ')', '|']))
        }
    }
}

/// `lead` and `rest` are the words on either side of the keyword, within its parentheses.
fn is_about_option(lead: &str, rest: &str) -> bool {
    let phrase = lead
        .rsplit([',', ':', '—', '–', '-', '/', '+'])
        .next()
        .unwrap_or(lead);
    // "(batches of 100 recommended)"
    let has_no_subject = pattern!(
        r"(?ix) ^ \s* (?: \S+ | (?:this|it|which)\ is .* | (?:.*\s)? (?:and|but|so|the|most|[a-z]+ly) )? \s* $"
    );
    // "(uses their preferred format)"
    let is_adjective = pattern!(r"(?i)(?:(?-u:\b)(?:an?|the|their|its|your)|['’]s)\s+$")
        .is_match(lead)
        && !pattern!(r"(?i)^\s*(?:$|[,—–-]|option|approach|choice|path|fix|solution|default|one)")
            .is_match(rest);
    let is_taken_back = pattern!(
        r"(?i-u)^[\s,]*(?:only )?(?:if|unless|when)\b|\b(?:rejected|superseded|withdrawn|at first)\b"
    );
    let mut rivals = Reference::all(lead).into_iter();
    has_no_subject.is_match(phrase)
        && !is_adjective
        && !is_taken_back.is_match(rest)
        && rivals.all(|rival| is_loser(&lead[..rival.span.start]))
}

/// The word alone in parentheses.
pub fn is_plain(before: &str, after: &str) -> bool {
    before.ends_with('(') && after.starts_with(')')
}

/// A sentence of an option's description: "Verdict: recommended", "This is the preferred approach".
/// The word alone on a line, or before a colon, introduces something else.
pub fn is_verdict(sentence: &str) -> bool {
    let verdict = pattern!(
        r"(?ix)
          ^ this \s (?: (?:option|approach)\ is\ (?:recommended|preferred)
                      | is\ the\ (?:recommended|preferred)\ (?:option|approach) )
        | ^ (?: [-+]\s+ | [^\x00-\x7f]+\s* | (?:verdict|status|assessment):\s* )+
            (?:recommended|preferred) \s* (?: $ | [.!—–] )
        | ^ (?:recommended|preferred) (?: [.!] | ,?\ (?:as\ it|because|since)\s )"
    );
    verdict.is_match(sentence) && !pattern!(r"(?i-u)\b(?:if|unless)\b").is_match(sentence)
}
