//! A compiled policy, laid out for a person, a diagram or a program.

use std::collections::BTreeMap;
use std::fmt::Write;

use schemars::JsonSchema;
use serde::Serialize;

use super::Policy;
use crate::text;

/// Nobody reads more, and a policy within the caps can have millions.
const MAX_TRANSITIONS: usize = 10_000;
/// Names can be as long as the policy, and each may be repeated for every state.
const MAX_NAME: usize = 64;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Printed {
    v: u32,
    /// The first is the start.
    states: Vec<PrintedState>,
    /// Transitions beyond the first 10,000, which are not listed.
    transitions_left_out: usize,
    star_height: usize,
    makes_progress: bool,
    /// At best, the long-run share of steps that end in a state with an action.
    mean_payoff: f64,
}

#[derive(Debug, Serialize, JsonSchema)]
struct PrintedState {
    name: String,
    action: Option<String>,
    /// Whether the events so far are a whole match.
    accepting: bool,
    /// Each event that it handles, and the state that this leads to.
    transitions: Vec<Transition>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Transition {
    event: String,
    to: String,
}

impl Printed {
    pub fn of(policy: &Policy) -> Self {
        let name = |name| text::shorten(name, MAX_NAME).into_owned();
        let mut seen = 0;
        let states = policy.states().map(|state| {
            let listed = state
                .transitions()
                .take(MAX_TRANSITIONS.saturating_sub(seen));
            seen += state.transitions().len();
            PrintedState {
                name: state.to_string(),
                action: state.action().map(name),
                accepting: state.is_accepting(),
                transitions: listed
                    .map(|(event, to)| Transition {
                        event: name(event),
                        to: to.to_string(),
                    })
                    .collect(),
            }
        });
        Self {
            v: 1,
            states: states.collect(),
            transitions_left_out: seen.saturating_sub(MAX_TRANSITIONS),
            star_height: policy.star_height,
            makes_progress: policy.makes_progress,
            mean_payoff: policy.mean_payoff,
        }
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for (index, state) in self.states.iter().enumerate() {
            let start = if index == 0 { " (start)" } else { "" };
            let action = state
                .action
                .as_ref()
                .map(|action| format!(": {action}"))
                .unwrap_or_default();
            let _ = writeln!(text, "{}{start}{action}", state.name);
            for Transition { event, to } in &state.transitions {
                let _ = writeln!(text, "  {event} -> {to}");
            }
        }
        text + "\n" + &self.summary() + "\n"
    }

    pub fn mermaid(&self) -> String {
        let mut text = format!("stateDiagram-v2\n    %% {}\n", self.summary());
        if let Some(start) = self.states.first() {
            let _ = writeln!(text, "    [*] --> {}", start.name);
        }
        for PrintedState {
            name,
            action,
            transitions,
            ..
        } in &self.states
        {
            if let Some(action) = action {
                let _ = writeln!(text, "    {name} : {name}, {action}");
            }
            let mut arrows: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
            for Transition { event, to } in transitions {
                arrows.entry(to).or_default().push(event);
            }
            for (to, events) in arrows {
                let _ = writeln!(text, "    {name} --> {to} : {}", events.join(", "));
            }
        }
        text
    }

    fn summary(&self) -> String {
        let progress = match (self.makes_progress, self.states.is_empty()) {
            (true, _) => "It can make progress.",
            (false, true) => "It cannot make progress: no run of events matches it.",
            (false, false) => {
                "It cannot make progress, so it always abstains: every path ends in a loop with no \
                 action."
            }
        };
        let left_out = match self.transitions_left_out {
            0 => String::new(),
            more => format!(", with {more} more transitions than are shown"),
        };
        format!(
            "{}{left_out}. {progress}",
            text::count(self.states.len(), "state")
        )
    }
}
