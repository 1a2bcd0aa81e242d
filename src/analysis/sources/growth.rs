//! Explains each change in the size of a context by what the transcript shows was added.
//!
//! The sizes are measured. Characters only decide how several additions share one.

use super::context::Context;
use crate::analysis::stats::ratio;
use crate::analysis::trace::{CHARS_PER_TOKEN, Step, Trace};
use crate::usage::{AgentId, Request, SourceId, SourceKind};

/// No text is taken to be denser than this. Growth beyond it has some other cause.
const DENSEST: f64 = 2.0;
/// No text is thinner than this. Less growth means that something was left out.
const THINNEST: f64 = 6.0;
/// Shorter texts tell more about the wrapping of a message than about its characters.
const SAMPLE_CHARS: f64 = 2000.0;

/// Sources with their amounts, which are characters or tokens.
pub type Amounts = Vec<(SourceId, f64)>;

/// How many characters a token holds in this session, as its larger additions show.
pub fn chars_per_token(trace: &Trace<'_>) -> f64 {
    let mut all_chars = 0.0;
    let mut all_tokens = 0.0;
    for pair in trace.threads().flat_map(|steps| steps.windows(2)) {
        let previous = pair[0].request;
        let results = previous.tools.iter().map(|tool| tool.result_chars);
        let passages = pair[1].request.passages.iter().map(|it| it.chars);
        let chars: f64 = results.chain(passages).map(f64::from).sum();
        let tokens = pair[1].context - pair[0].context - previous.tokens.output as f64;
        let is_likely = ratio(chars, tokens).is_some_and(|it| (DENSEST..=THINNEST).contains(&it));
        if chars >= SAMPLE_CHARS && is_likely && !is_undercounted(previous) {
            all_chars += chars;
            all_tokens += tokens;
        }
    }
    ratio(all_chars, all_tokens).unwrap_or(CHARS_PER_TOKEN)
}

/// The part of a request's output that was reasoning. Where the agent does not count it, it is
/// what the visible reply leaves over.
pub fn reasoning_tokens(request: &Request, chars_per_token: f64) -> f64 {
    let output = request.tokens.output as f64;
    match (request.reasoning.tokens, request.reasoning.chars) {
        (0, None) => 0.0,
        (0, Some(_)) => (output - visible_chars(request) / chars_per_token).max(0.0),
        (recorded, _) => output.min(recorded.into()),
    }
}

fn visible_chars(request: &Request) -> f64 {
    let thinking = request.reasoning.chars.unwrap_or(0);
    f64::from(request.reply_chars.saturating_sub(thinking))
}

/// The agent wrote down its count of output before the reply had ended.
fn is_undercounted(request: &Request) -> bool {
    f64::from(request.reply_chars) > THINNEST * request.tokens.output as f64
        && request.reasoning.tokens == 0
}

/// Brings one thread's context to the size that each request measured.
pub struct Growth<'a> {
    pub context: &'a mut Context,
    pub chars_per_token: f64,
}

impl Growth<'_> {
    /// The thread's first request. Returns the tokens added.
    pub fn open(&mut self, step: &Step<'_>, agent: AgentId) -> Amounts {
        let own = match step.request.first_context {
            0 => step.context,
            first => step.context.min(first as f64),
        };
        // The agent's own reminders are part of its opening.
        let texts = passages(step.request).filter(|(id, _)| id.kind != SourceKind::Other);
        let texts = texts.map(|(id, chars)| (id, chars / self.chars_per_token));
        let mut texts = Vec::from_iter(texts);
        scale_down(&mut texts, own);
        let (instructions, prompts): (Amounts, Amounts) =
            (texts.into_iter()).partition(|(id, _)| id.kind == SourceKind::Instructions);
        // A fork's prompt comes after the history that it inherits, and so is part of the excess.
        let inherited = (step.context - own - sum(&prompts)).max(0.0);
        let system = step.context - inherited - sum(&prompts) - sum(&instructions);

        let mut added = vec![(SourceKind::Opening.named(agent.title()), system)];
        added.extend(instructions);
        self.push(&added);
        self.context.end_opening();
        let lasting = added.len();
        let history = SourceKind::Conversation.named(SourceId::INHERITED);
        added.push((history, inherited));
        added.extend(prompts);
        self.push(&added[lasting..]);
        added
    }

    /// The first request after a compaction.
    pub fn compact(&mut self, step: &Step<'_>) -> Amounts {
        self.context.keep_only_opening();
        let summary = step.context - self.context.tokens();
        self.context.drop_any(-summary);
        let added = vec![(SourceKind::Summary.rest(), summary)];
        self.push(&added);
        added
    }

    pub fn follow(&mut self, previous: &Step<'_>, step: &Step<'_>) -> Amounts {
        let growth = step.context - previous.context;
        let (mut reply, mut texts) = self.additions(previous.request, step.request);
        let chars = sum(&texts);
        let room = growth - sum(&reply);
        if room >= chars / THINNEST {
            let explained = room.min(chars / DENSEST);
            scale_down(&mut texts, explained);
            texts.push((SourceKind::Other.rest(), room - explained));
        } else {
            scale_down(&mut texts, chars / self.chars_per_token);
            // Reasoning is what agents leave out first: at once, or when the next turn begins.
            let mut excess = take(&mut reply[..1], sum(&texts) - room);
            if step.prompted || growth < 0.0 {
                excess = self.context.drop_reasoning(excess);
            }
            if growth >= 0.0 {
                excess = take(&mut reply, take(&mut texts, excess));
            } else {
                // What is new must still fit in the context.
                let overflow = (sum(&reply) + sum(&texts) - step.context).max(0.0);
                take(&mut reply, take(&mut texts, overflow));
                excess -= overflow;
            }
            self.context.drop_any(excess);
        }
        reply.extend(texts);
        self.push(&reply);
        reply
    }

    /// The tokens of the previous reply, reasoning first, and the characters of what came after.
    fn additions(&self, previous: &Request, request: &Request) -> (Amounts, Amounts) {
        let reply = |reasoning, conversation| {
            vec![
                (SourceKind::Reasoning.rest(), reasoning),
                (SourceKind::Conversation.rest(), conversation),
            ]
        };
        let (counted, mut texts) = if is_undercounted(previous) {
            let thinking = previous.reasoning.chars.unwrap_or(0).into();
            (reply(0.0, 0.0), reply(thinking, visible_chars(previous)))
        } else {
            let reasoning = reasoning_tokens(previous, self.chars_per_token);
            let rest = previous.tokens.output as f64 - reasoning;
            (reply(reasoning, rest), Vec::new())
        };
        let results = previous.tools.iter().flat_map(|tool| tool.results());
        texts.extend(results.map(|passage| (passage.source, passage.chars.into())));
        texts.extend(passages(request));
        (counted, texts)
    }

    fn push(&mut self, added: &[(SourceId, f64)]) {
        for (source, tokens) in added {
            self.context.push(source.clone(), *tokens);
        }
    }
}

fn passages(request: &Request) -> impl Iterator<Item = (SourceId, f64)> {
    let passages = request.passages.iter();
    passages.map(|passage| (passage.source.clone(), passage.chars.into()))
}

fn sum(amounts: &[(SourceId, f64)]) -> f64 {
    amounts.iter().map(|(_, amount)| amount).sum()
}

/// In proportion, until they add up to no more than `limit`.
fn scale_down(amounts: &mut [(SourceId, f64)], limit: f64) {
    let factor = ratio(limit, sum(amounts)).map_or(0.0, |it| it.clamp(0.0, 1.0));
    amounts.iter_mut().for_each(|(_, amount)| *amount *= factor);
}

/// Takes `wanted` from them in proportion, and returns what they could not give.
fn take(amounts: &mut [(SourceId, f64)], wanted: f64) -> f64 {
    let held = sum(amounts);
    scale_down(amounts, held - wanted);
    (wanted - held).max(0.0)
}
