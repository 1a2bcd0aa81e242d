//! Which of the options that a sentence names it speaks for, and whether it means it.
//!
//! The first one named wins, since reasons go on to name the others. Only a plain sign of doubt
//! changes that.

use super::reference::Reference;
use crate::issue::read::pattern;

/// How many characters may lie between a keyword and the reference after it.
const REACH: usize = 40;

/// The option that `text`, which follows a keyword, puts forward.
pub fn winner(text: &str) -> Option<Reference> {
    let references = Reference::all(text);
    let has_limit =
        |it| pattern!(r"^ (?:for|when|only|as an?|later)(?-u:\b)").is_match(around(text, it).1);
    let last_affirmed = (references.iter()).rposition(|it| is_affirmed(text, it) && !has_limit(it));
    let (index, winner) = references.iter().enumerate().find(|(index, it)| {
        let (lead, sequel) = around(text, it);
        // "Option A is simpler, but Option B is the right fix."
        let gives_way =
            last_affirmed > Some(*index) && is_subject(sequel) && !is_affirmed(text, it);
        !(is_loser(lead) || is_conceded(lead) || is_turned_down(sequel) || gives_way)
    })?;
    let (lead, sequel) = around(text, winner);
    let is_near = lead.chars().count() <= REACH || last_affirmed == Some(index);
    (is_near && !puts_off(lead) && !is_one_of_several(sequel)).then(|| winner.clone())
}

/// Like [`winner`], for where a mere mention says too little, such as below a heading.
pub fn outright_winner(text: &str) -> Option<Reference> {
    winner(text).filter(|it| {
        let (lead, sequel) = around(text, it);
        let stands_alone = !lead.contains(char::is_alphanumeric) && ends_phrase(sequel);
        stands_alone || is_affirmed(text, it)
    })
}

fn around<'a>(text: &'a str, reference: &Reference) -> (&'a str, &'a str) {
    (&text[..reference.span.start], &text[reference.span.end..])
}

/// The text after a reference and any aside that describes it: "Option A (polling) is ...".
pub fn past_aside(sequel: &str) -> &str {
    let aside = pattern!(r"^\s*\([^()]*\)").find(sequel);
    let aside = aside.filter(|aside| !opens_with_condition(aside.as_str()));
    &sequel[aside.map_or(0, |aside| aside.end())..]
}

/// Whether a reference with this sequel is complete, and not the subject of what follows.
pub fn ends_phrase(sequel: &str) -> bool {
    pattern!(
        r#"^(?:\s*(?:$|[\n.,:;!"”—–+-])| (?:because|since|for|with|as|after|over|instead|per)\s)"#
    )
    .is_match(past_aside(sequel))
}

fn is_subject(sequel: &str) -> bool {
    pattern!(r"^\s+(?:is|was|has|would|will|[a-z]+s)\s").is_match(past_aside(sequel))
}

/// "Go with Option B", "Option B is the best fit".
fn is_affirmed(text: &str, reference: &Reference) -> bool {
    let (lead, sequel) = around(text, reference);
    let is_taken = pattern!(
        r"(?ix) (?:^|[,:—]) [\s-]* (?:so\s)? (?:(?:we|I|let['’]s)\s)? (?:(?:should|will|would)\s)?
          (?: use | take | adopt | implement | choose | pick | (?:go|start|proceed)\swith ) \s+ $"
    );
    let is_praised = pattern!(
        r"(?x) ^ \s+ (?: wins | (?:is|offers|gives|provides) \s+ (?:the\s+)?
          (?: best | better\ (?:choice|fit|option) | right | way\ to\ go | (?:simpl|clean|saf)est ) ) (?-u:\b)"
    );
    let sequel = past_aside(sequel);
    // "Option A is the simplest, but ..."
    let is_qualified = pattern!(r"(?-u)\b(?:but|however)\b").is_match(sequel);
    is_taken.is_match(lead) || (is_praised.is_match(sequel) && !is_qualified)
}

/// Whether the reference that follows `lead` is the one being turned down.
pub fn is_loser(lead: &str) -> bool {
    pattern!(
        r"(?ix) (?: (?-u:\b)
            (?: over | than | against | unlike | not | never | neither | nor | since | because
              | (?:al)?though | instead\ of | (?:preferred|compared)\ to
              | (?:avoid|reject|dropp?|skipp?|abandon)(?:ing)? | rul(?:e|ing)\ out
              | (?:away|mov(?:e|ing)|switch(?:ing)?)\ from )
          | n['’]t )
        \s+ (?: (?:[a-z]+ing|use|do|take|pick|choose|implement) \s+ | go\ with \s+ )? $"
    )
    .is_match(lead)
}

/// "While Option A is simpler, ...".
fn is_conceded(lead: &str) -> bool {
    pattern!(r"(?i-u)\b(?:while|whereas|despite|given(?: that)?)\s+$").is_match(lead)
}

/// Whether the words after a reference take it back: "Decision: Option A was rejected".
pub fn is_turned_down(sequel: &str) -> bool {
    pattern!(
        r"(?ix) ^ \s* (?: (?:(?:is|was|has\ been)\s+)? (?:rejected|dropped|ruled\ out|abandoned|declined|withdrawn)
          | is\ too | (?:does\ not|doesn['’]t|will\ not|won['’]t)\ (?:work|scale) ) (?-u:\b)"
    )
    .is_match(sequel)
}

/// Whether what is recommended is to wait, to find out more, or some blend that is not spelled out.
fn puts_off(lead: &str) -> bool {
    pattern!(
        r"(?ix) (?:^|:) \s* (?: tbd | none | pending | undecided | (?:it\ )?depends ) (?-u:\b)
        | (?-u:\b) (?: either | between | hybrid\ of
            | (?:benchmark|prototyp|spik|evaluat|compar|investigat|measur)(?:e|ing)? ) \s+ (?:both\s+)? $"
    )
    .is_match(lead)
}

/// "Option A or Option B", "Option A and Option B are both fine".
fn is_one_of_several(sequel: &str) -> bool {
    pattern!(
        r"(?ix) ^ \s* (?: (?:or|vs\.?|versus|/) \s* (?:option|approach|alternative|\(.\)|(?-i:[A-Z0-9])(?-u:\b))
          | and \s+ (?:[a-z]+\s+)? \S+ \s+ are\s )"
    )
    .is_match(past_aside(sequel))
}

/// Whether a statement holds only in some cases. `lead` is its sentence up to the end of the claim,
/// and `sequel` the rest. A reason, or a remark on another option, may have an "if" of its own.
pub fn is_hedged(lead: &str, sequel: &str) -> bool {
    let sequel = past_aside(sequel);
    let turn = pattern!(r"[—–\n]| - | (?:because|since) ").find(sequel);
    let (clause, reason) = sequel.split_at(turn.map_or(sequel.len(), |turn| turn.start()));
    let rival = Reference::all(clause).into_iter().next();
    let own_end = rival.and_then(|rival| clause[..rival.span.start].rfind(','));
    let own = &clause[..own_end.unwrap_or(clause.len())];
    let condition = pattern!(r"(?i-u)\b(?:if|unless|whether)\b");
    condition.is_match(lead)
        || condition.is_match(own)
        || opens_with_condition(&clause[own.len()..])
        || opens_with_condition(reason)
        || pattern!(r"(?i-u)^\s*(?:when|only|before (?:deciding|choosing))\b").is_match(clause)
        || clause.trim_end().ends_with('?')
        || is_split(clause)
}

fn opens_with_condition(text: &str) -> bool {
    pattern!(r"(?i)^[\s,(—–-]*(?:but\s+)?(?:only\s+)?(?:if|unless)(?-u:\b)").is_match(text)
}

/// "... for small projects, Option B for large ones". A first stage, or a merit, is no such case.
fn is_split(clause: &str) -> bool {
    let stage_or_merit = pattern!(
        r"(?i-u)\b(?:now|v[0-9]|mvp|first|initial|immediate|phase|term|later|future|follow|this|its|[a-z]+(?:ity|ness|ency))\b"
    );
    let has_own_case = |rival: &Reference| {
        let (lead, sequel) = around(clause, rival);
        let is_needed = pattern!(r"(?-u)\b(?:needs?|requires?)\s+$").is_match(lead);
        !is_loser(lead) && (is_needed || sequel.starts_with(" for "))
    };
    clause.starts_with(" for ")
        && !stage_or_merit.is_match(clause)
        && Reference::all(clause).iter().any(has_own_case)
}
