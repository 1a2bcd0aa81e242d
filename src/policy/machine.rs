//! A compiled policy: its states, how events move it, and what is known of it in advance.

use super::automaton::{self, DfaState};
use super::parity::{self, Player, Vertex};
use super::{Check, payoff, syntax};
use crate::error::Result;

#[derive(Debug)]
pub struct Policy {
    events: Vec<String>,
    actions: Vec<String>,
    /// Empty if the policy matches nothing at all.
    states: Vec<DfaState>,
    pub star_height: usize,
    /// Whether it can keep coming back to a state that gets something done.
    pub makes_progress: bool,
    /// At best, the long-run share of steps that end in a state with an action.
    pub mean_payoff: f64,
}

impl Policy {
    pub fn compile(text: &str) -> Result<Self> {
        let parsed = syntax::parse(text)?;
        let states = automaton::compile(&parsed)?;
        let game: Vec<Vertex> = states.iter().enumerate().map(vertex).collect();
        let payoffs: Vec<i64> = states.iter().map(|s| s.action.is_some().into()).collect();
        let successors: Vec<&[usize]> = game.iter().map(|v| v.successors.as_slice()).collect();
        Ok(Self {
            events: parsed.events.iter().map(ToString::to_string).collect(),
            actions: parsed.actions.iter().map(ToString::to_string).collect(),
            star_height: parsed.expr.star_height(),
            makes_progress: parity::winners(&game).first() == Some(&Player::System),
            mean_payoff: payoff::best_mean(&successors, &payoffs).unwrap_or(0.0),
            states,
        })
    }

    /// The events that it names, sorted.
    pub fn events(&self) -> &[String] {
        &self.events
    }

    /// The actions that it names, sorted.
    pub fn actions(&self) -> &[String] {
        &self.actions
    }

    /// Breadth first, so the first is the start.
    pub fn states(&self) -> impl ExactSizeIterator<Item = State<'_>> {
        (0..self.states.len()).map(|index| State {
            policy: self,
            index,
        })
    }

    /// The two checks that are about the policy itself, whatever the evidence.
    pub fn checks(&self) -> [Check; 2] {
        [
            Check::star_height(self.star_height, syntax::MAX_STAR_HEIGHT),
            Check::progress(self.makes_progress, self.mean_payoff),
        ]
    }
}

/// A state with no way out has finished, which counts as progress, and stays where it is.
fn vertex((index, state): (usize, &DfaState)) -> Vertex {
    let mut successors: Vec<usize> = state.edges.iter().map(|edge| edge.target.into()).collect();
    successors.sort_unstable();
    successors.dedup();
    successors.shrink_to_fit();
    let finished = successors.is_empty();
    successors.extend(finished.then_some(index));
    Vertex {
        owner: Player::System,
        priority: if finished || state.action.is_some() {
            2
        } else {
            1
        },
        successors,
    }
}

/// Shown as `s0`, `s1` and so on.
#[derive(Debug, Clone, Copy)]
pub struct State<'a> {
    policy: &'a Policy,
    index: usize,
}

impl<'a> State<'a> {
    pub fn action(self) -> Option<&'a str> {
        let action = self.inner().action?;
        Some(&self.policy.actions[usize::from(action)])
    }

    /// Whether the events so far are a whole match.
    pub fn is_accepting(self) -> bool {
        self.inner().accepting
    }

    /// Where `event` leads, or `None` if this state does not handle it.
    pub fn after(self, event: &str) -> Option<Self> {
        let mut transitions = self.transitions();
        transitions.find_map(|(name, target)| (name == event).then_some(target))
    }

    /// Sorted by event.
    pub fn transitions(self) -> impl ExactSizeIterator<Item = (&'a str, Self)> {
        self.inner().edges.iter().map(move |edge| {
            let policy = self.policy;
            let index = edge.target.into();
            (
                policy.events[usize::from(edge.event)].as_str(),
                Self { policy, index },
            )
        })
    }

    fn inner(self) -> &'a DfaState {
        &self.policy.states[self.index]
    }
}

impl std::fmt::Display for State<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "s{}", self.index)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::policy::syntax::Expr;

    fn reach<'a>(policy: &'a Policy, events: &[&str]) -> Option<State<'a>> {
        let start = policy.states().next()?;
        events
            .iter()
            .try_fold(start, |state, event| state.after(event))
    }

    fn accepts(policy: &Policy, events: &[&str]) -> bool {
        reach(policy, events).is_some_and(State::is_accepting)
    }

    fn refusal(text: &str) -> String {
        let error = Policy::compile(text).unwrap_err();
        format!("{}: {error}", error.code())
    }

    #[test]
    fn an_action_sits_on_the_state_reached() {
        let policy = Policy::compile("test(suspicious) ; act(block)").unwrap();
        assert_eq!(reach(&policy, &[]).unwrap().action(), None);
        assert_eq!(
            reach(&policy, &["suspicious"]).unwrap().action(),
            Some("block")
        );
        assert!(reach(&policy, &["other"]).is_none());
    }

    #[test]
    fn states_are_named_breadth_first_with_events_sorted() {
        let policy = Policy::compile("test(b) ; act(y) | test(a) ; test(c) ; act(x)").unwrap();
        let name = |events: &[&str]| reach(&policy, events).unwrap().to_string();
        assert_eq!(
            [name(&["a"]), name(&["b"]), name(&["a", "c"])],
            ["s1", "s2", "s3"]
        );
    }

    #[test]
    fn not_is_a_complement_and_not_one_other_event() {
        let policy = Policy::compile("not(test(a)) | test(b) ; test(b)").unwrap();
        for events in [&[][..], &["b"], &["a", "a"], &["a", "b", "a"]] {
            assert!(accepts(&policy, events), "{events:?}");
        }
        assert!(!accepts(&policy, &["a"]));
        assert!(!accepts(&policy, &["unnamed"]));
    }

    #[test]
    fn dead_states_are_left_out() {
        let nothing = "not((test(a) | test(b))*)";
        let policy = Policy::compile(&format!("test(a) ; {nothing} | test(b)")).unwrap();
        assert_eq!(policy.states().len(), 2);
        assert!(reach(&policy, &["a"]).is_none());
        let empty = Policy::compile(nothing).unwrap();
        assert_eq!((empty.states().len(), empty.makes_progress), (0, false));
    }

    #[test]
    fn two_actions_on_a_state_are_refused_with_a_shortest_way_there() {
        assert_eq!(
            refusal("test(x) ; act(a) | test(x) ; act(b)"),
            "policy.ambiguous: both `a` and `b` would apply after x"
        );
        assert!(refusal("act(a) ; act(b)").ends_with("before any event"));
        let two_ways = "(test(a) ; test(a) | test(z)) ; test(y) ; (act(p) | act(q))";
        assert!(refusal(two_ways).ends_with("after z, y"));
        assert!(Policy::compile("test(x) ; act(a) ; act(a) | test(x) ; act(a)").is_ok());
    }

    #[test]
    fn progress_needs_an_action_that_can_recur_or_an_end() {
        let progresses = |text| Policy::compile(text).unwrap().makes_progress;
        assert!(progresses("(test(a) ; act(x))*"));
        assert!(progresses("test(a) ; act(x)"));
        assert!(!progresses("test(a)*"));
        assert!(!progresses("test(a) ; act(x) ; test(b)*"));
    }

    #[test]
    fn mean_payoff_is_the_share_of_steps_that_act() {
        let policy = Policy::compile("(test(a) ; test(b) ; act(x))*").unwrap();
        assert_eq!(policy.mean_payoff, 0.5);
    }

    #[test]
    fn each_cap_on_the_automaton_is_named() {
        let chain = |length| vec!["test(a)"; length].join(";");
        assert_eq!(Policy::compile(&chain(1023)).unwrap().states().len(), 1024);
        assert!(refusal(&chain(1024)).contains("1,024 states"));
        let remembers = format!(
            "(test(a)|test(b))*;test(a){}",
            ";(test(a)|test(b))".repeat(30)
        );
        assert!(refusal(&remembers).contains("1,024 states"));
        let complements = vec![format!("not({})", chain(1000)); 5].join("|");
        assert!(refusal(&complements).contains("10,000 NFA states"));
        let wide: Vec<String> = (0..3000).map(|event| format!("test(e{event})")).collect();
        assert!(refusal(&format!("not({})|{}", chain(1000), wide.join("|"))).contains("steps"));
    }

    /// The meaning of an expression, straight from its definition.
    fn matches(expr: &Expr, events: &[&str]) -> bool {
        let split = |from: usize, head: &Expr, tail: &Expr| {
            (from..=events.len())
                .any(|at| matches(head, &events[..at]) && matches(tail, &events[at..]))
        };
        match expr {
            Expr::Test(event) => events == [*event],
            Expr::Act(_) => events.is_empty(),
            Expr::Not(inner) => !matches(inner, events),
            Expr::Union(parts) => parts.iter().any(|part| matches(part, events)),
            Expr::Repeat(inner, _) => events.is_empty() || split(1, inner, expr),
            Expr::Sequence(parts) => match parts.split_first() {
                Some((head, tail)) => split(0, head, &Expr::Sequence(tail.to_vec())),
                None => events.is_empty(),
            },
        }
    }

    fn policy_text() -> impl Strategy<Value = String> {
        let leaf = "test\\([abc]\\)".prop_map(String::from);
        leaf.prop_recursive(3, 16, 2, |inner| {
            prop_oneof![
                (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("({a};{b})")),
                (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("({a}|{b})")),
                inner.clone().prop_map(|a| format!("({a})*")),
                inner.prop_map(|a| format!("not({a})")),
            ]
        })
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn the_automaton_agrees_with_a_naive_matcher(first in policy_text(), second in policy_text()) {
            // The last branch matches nothing, and puts all three events in the alphabet.
            let text = format!("{first};act(x)|{second}|not((test(a)|test(b)|test(c))*)");
            let policy = Policy::compile(&text).unwrap();
            let [whole, acting] = [&text, &first].map(|text| syntax::parse(text).unwrap().expr);
            for length in 0..=4 {
                for code in 0..3usize.pow(length) {
                    let letter = |place| ["a", "b", "c"][code / 3usize.pow(place) % 3];
                    let events: Vec<&str> = (0..length).map(letter).collect();
                    prop_assert_eq!(accepts(&policy, &events), matches(&whole, &events));
                    let acts = reach(&policy, &events).and_then(State::action).is_some();
                    prop_assert_eq!(acts, matches(&acting, &events));
                }
            }
        }
    }
}
