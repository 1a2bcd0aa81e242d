//! Turns an expression into a deterministic automaton: Thompson's construction, then subsets.
//!
//! Both can blow up, and the text comes from a repository, so every part draws on one budget.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::syntax::{Expr, Parsed};
use super::too_large;
use crate::error::{Error, Result};

const MAX_NODES: usize = 10_000;
const MAX_STATES: usize = 1024;
/// The caps on states alone would still allow a hundred `not`s of a million edges each.
const MAX_STEPS: usize = 32_000_000;
/// An edge is kept, so it costs more than a visit: this bounds memory as well as time.
const STEPS_PER_EDGE: usize = 12;

/// A position among nodes, states, events or actions. The caps keep each of them in range.
pub type Id = u16;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub event: Id,
    pub target: Id,
}

#[derive(Debug, Default)]
pub struct DfaState {
    pub action: Option<Id>,
    pub accepting: bool,
    /// Sorted by event.
    pub edges: Vec<Edge>,
}

/// The live states, breadth first from the start. Events and actions are numbered as sorted.
pub fn compile(parsed: &Parsed) -> Result<Vec<DfaState>> {
    let mut compiler = Compiler {
        events: sorted(&parsed.events),
        actions: sorted(&parsed.actions),
        steps: 0,
    };
    compiler.automaton(&parsed.expr)
}

fn sorted<'a>(names: &BTreeSet<&'a str>) -> Vec<&'a str> {
    names.iter().copied().collect()
}

enum Node {
    Accept,
    Consume(Vec<Edge>),
    Act { action: Id, next: Id },
    Fork(Vec<Id>),
}

const ACCEPT: Id = 0;

/// A DFA state is identified by the nodes that consume or accept, and by its action.
#[derive(PartialEq, Eq, Hash)]
struct Closure {
    nodes: Vec<Id>,
    action: Option<Id>,
}

struct Compiler<'a> {
    events: Vec<&'a str>,
    actions: Vec<&'a str>,
    steps: usize,
}

impl Compiler<'_> {
    fn automaton(&mut self, expr: &Expr) -> Result<Vec<DfaState>> {
        let mut nodes = vec![Node::Accept];
        let start = self.build(expr, ACCEPT, &mut nodes)?;
        self.determinize(&nodes, start).map(without_dead_states)
    }

    /// Adds nodes that match `expr` and go on to `next`, and returns the first.
    fn build(&mut self, expr: &Expr, next: Id, nodes: &mut Vec<Node>) -> Result<Id> {
        let position = |names: &[&str], name| names.partition_point(|other| *other < name) as Id;
        match expr {
            Expr::Test(name) => {
                let event = position(&self.events, *name);
                let target = next;
                add(nodes, Node::Consume(vec![Edge { event, target }]))
            }
            Expr::Act(name) => {
                let action = position(&self.actions, *name);
                add(nodes, Node::Act { action, next })
            }
            Expr::Sequence(parts) => {
                let mut backwards = parts.iter().rev();
                backwards.try_fold(next, |next, part| self.build(part, next, nodes))
            }
            Expr::Union(parts) => {
                let starts = parts.iter().map(|part| self.build(part, next, nodes));
                let fork = Node::Fork(starts.collect::<Result<_>>()?);
                add(nodes, fork)
            }
            Expr::Repeat(inner, _) => {
                let fork = add(nodes, Node::Fork(Vec::new()))?;
                let body = self.build(inner, fork, nodes)?;
                nodes[usize::from(fork)] = Node::Fork(vec![body, next]);
                Ok(fork)
            }
            Expr::Not(inner) => self.complement(inner, next, nodes),
        }
    }

    /// Each state of the inside, and its dead state, becomes an entry node and a consuming one.
    fn complement(&mut self, inner: &Expr, next: Id, nodes: &mut Vec<Node>) -> Result<Id> {
        let mut states = self.automaton(inner)?;
        let dead = states.len() as Id;
        states.push(DfaState::default());
        let first = nodes.len() as Id;
        let entry = |state: Id| first + 2 * state;
        for (index, state) in states.into_iter().enumerate() {
            self.spend(self.events.len() * STEPS_PER_EDGE)?;
            let target = entry(dead);
            let events = 0..self.events.len() as Id;
            let mut edges: Vec<Edge> = events.map(|event| Edge { event, target }).collect();
            for edge in state.edges {
                edges[usize::from(edge.event)].target = entry(edge.target);
            }
            let mut ways = vec![entry(index as Id) + 1];
            ways.extend((!state.accepting).then_some(next));
            add(nodes, Node::Fork(ways))?;
            add(nodes, Node::Consume(edges))?;
        }
        Ok(first)
    }

    fn determinize(&mut self, nodes: &[Node], start: Id) -> Result<Vec<DfaState>> {
        let mut subsets = Subsets {
            nodes,
            found: IndexSet::new(),
            reached_by: Vec::new(),
            of_node: vec![None; nodes.len()],
            visited: vec![0; nodes.len()],
            visit: 0,
        };
        subsets.state_of(vec![start], None, self)?;
        let mut states = Vec::new();
        while let Some(closure) = subsets.found.get_index(states.len()) {
            let mut state = DfaState {
                action: closure.action,
                accepting: closure.nodes.first() == Some(&ACCEPT),
                edges: Vec::new(),
            };
            let mut moves: Vec<Edge> = Vec::new();
            for &node in &closure.nodes {
                if let Node::Consume(edges) = &nodes[usize::from(node)] {
                    self.spend(edges.len() * STEPS_PER_EDGE)?;
                    moves.extend(edges);
                }
            }
            moves.sort_unstable();
            moves.dedup();
            for group in moves.chunk_by(|a, b| a.event == b.event) {
                let event = group[0].event;
                let targets = group.iter().map(|edge| edge.target);
                let from = Some((states.len(), event));
                let target = subsets.state_of(targets.collect(), from, self)?;
                state.edges.push(Edge { event, target });
            }
            states.push(state);
        }
        Ok(states)
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        if self.steps > MAX_STEPS {
            return Err(too_large("takes more than 32 million steps to compile"));
        }
        Ok(())
    }
}

fn add(nodes: &mut Vec<Node>, node: Node) -> Result<Id> {
    if nodes.len() == MAX_NODES {
        return Err(too_large("needs more than 10,000 NFA states"));
    }
    nodes.push(node);
    Ok(nodes.len() as Id - 1)
}

/// The state from which another was first reached, and the event that led there.
type Arrival = Option<(usize, Id)>;

struct Subsets<'a> {
    nodes: &'a [Node],
    found: IndexSet<Closure>,
    reached_by: Vec<Arrival>,
    /// Most events lead to a single node, whose closure need be walked only once.
    of_node: Vec<Option<Id>>,
    /// The last walk to see each node.
    visited: Vec<u32>,
    visit: u32,
}

impl Subsets<'_> {
    fn state_of(&mut self, seeds: Vec<Id>, from: Arrival, compiler: &mut Compiler) -> Result<Id> {
        let single = (seeds.len() == 1).then(|| usize::from(seeds[0]));
        if let Some(known) = single.and_then(|node| self.of_node[node]) {
            return Ok(known);
        }
        let closure = self.closure(seeds, from, compiler)?;
        let (state, is_new) = self.found.insert_full(closure);
        if state == MAX_STATES {
            return Err(too_large("needs more than 1,024 states"));
        }
        if is_new {
            self.reached_by.push(from);
        }
        if let Some(node) = single {
            self.of_node[node] = Some(state as Id);
        }
        Ok(state as Id)
    }

    fn closure(
        &mut self,
        mut open: Vec<Id>,
        from: Arrival,
        compiler: &mut Compiler,
    ) -> Result<Closure> {
        self.visit += 1;
        let mut nodes = Vec::new();
        let mut found = None;
        while let Some(node) = open.pop() {
            compiler.spend(1)?;
            if std::mem::replace(&mut self.visited[usize::from(node)], self.visit) == self.visit {
                continue;
            }
            match &self.nodes[usize::from(node)] {
                Node::Accept | Node::Consume(_) => nodes.push(node),
                Node::Fork(ways) => open.extend(ways),
                &Node::Act { action, next } => match found.replace(action) {
                    Some(other) if other != action => {
                        return Err(self.ambiguous([other, action], from, compiler));
                    }
                    _ => open.push(next),
                },
            }
        }
        // Sorting a large closure costs far more than the walk that found it.
        compiler.spend(nodes.len() * nodes.len().max(1).ilog2() as usize)?;
        nodes.sort_unstable();
        Ok(Closure {
            nodes,
            action: found,
        })
    }

    /// States are found breadth first, so the way back to the start is a shortest one.
    fn ambiguous(&self, mut actions: [Id; 2], from: Arrival, compiler: &Compiler) -> Error {
        let back = std::iter::successors(from, |&(state, _)| self.reached_by[state]);
        let mut events: Vec<&str> = back.map(|(_, e)| compiler.events[usize::from(e)]).collect();
        events.reverse();
        let when = match events.as_slice() {
            [] => "before any event".to_owned(),
            events => format!("after {}", events.join(", ")),
        };
        actions.sort_unstable();
        let [first, second] = actions.map(|action| compiler.actions[usize::from(action)]);
        let cause = format!("both `{first}` and `{second}` would apply {when}");
        Error::new("policy.ambiguous", cause)
            .with_hint("keep one of them, or put a `test` between them")
    }
}

/// Drops the states from which nothing is accepted. No live state lies beyond one, so the rest
/// stay in breadth-first order.
fn without_dead_states(states: Vec<DfaState>) -> Vec<DfaState> {
    let mut sources = vec![Vec::new(); states.len()];
    for (source, state) in (0..).zip(&states) {
        for edge in &state.edges {
            sources[usize::from(edge.target)].push(source as Id);
        }
    }
    let mut live: Vec<bool> = states.iter().map(|state| state.accepting).collect();
    let mut open: Vec<usize> = (0..states.len()).filter(|&state| live[state]).collect();
    while let Some(state) = open.pop() {
        let sources = sources[state].iter().map(|&source| usize::from(source));
        open.extend(sources.filter(|&source| !std::mem::replace(&mut live[source], true)));
    }
    let mut fresh = 0..;
    let renamed: Vec<Option<Id>> = live
        .iter()
        .map(|&live| if live { fresh.next() } else { None })
        .collect();
    let kept = states.into_iter().zip(live).filter(|(_, live)| *live);
    kept.map(|(mut state, _)| {
        state.edges.retain_mut(|edge| {
            let target = renamed[usize::from(edge.target)];
            target.map(|target| edge.target = target).is_some()
        });
        state
    })
    .collect()
}
