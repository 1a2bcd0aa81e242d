//! Solves parity games by Zielonka's algorithm.
//!
//! The system wins a play if the highest priority that recurs for ever is even.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Player {
    System,
    Environment,
}

impl Player {
    fn favoured_by(priority: u32) -> Self {
        match priority % 2 {
            0 => Self::System,
            _ => Self::Environment,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Vertex {
    /// The player who picks the next vertex.
    pub owner: Player,
    pub priority: u32,
    /// At least one, so that every play is infinite.
    pub successors: Vec<usize>,
}

/// The player who wins from each vertex.
pub fn winners(vertices: &[Vertex]) -> Vec<Player> {
    let mut predecessors = vec![Vec::new(); vertices.len()];
    for (source, vertex) in vertices.iter().enumerate() {
        for &target in &vertex.successors {
            predecessors[target].push(source);
        }
    }
    let mut winners = vec![Player::System; vertices.len()];
    Game {
        vertices,
        predecessors,
    }
    .solve(vec![true; vertices.len()], &mut winners);
    winners
}

struct Game<'a> {
    vertices: &'a [Vertex],
    predecessors: Vec<Vec<usize>>,
}

impl Game<'_> {
    /// Fills in `winners` for the vertices `inside`. The algorithm's second recursive call is
    /// this loop, so the depth is at most the number of priorities.
    fn solve(&self, mut inside: Vec<bool>, winners: &mut [Player]) {
        while let Some(top) = members(&inside).map(|v| self.vertices[v].priority).max() {
            let player = Player::favoured_by(top);
            let opponent = Player::favoured_by(top ^ 1);
            let peaks = members(&inside).filter(|&v| self.vertices[v].priority == top);
            let rest = self.beyond_attractor(player, peaks.collect(), &inside);
            self.solve(rest.clone(), winners);
            let lost: Vec<usize> = members(&rest).filter(|&v| winners[v] == opponent).collect();
            if lost.is_empty() {
                members(&inside).for_each(|v| winners[v] = player);
                return;
            }
            // Vertices that are still in play get their winner again on the next turn.
            members(&inside).for_each(|v| winners[v] = opponent);
            inside = self.beyond_attractor(opponent, lost, &inside);
        }
    }

    /// The vertices `inside` from which `player` cannot force a visit to `targets`.
    fn beyond_attractor(
        &self,
        player: Player,
        mut targets: Vec<usize>,
        inside: &[bool],
    ) -> Vec<bool> {
        let ways_out = |vertex: &Vertex| vertex.successors.iter().filter(|&&v| inside[v]).count();
        let mut escapes: Vec<usize> = self.vertices.iter().map(ways_out).collect();
        let mut beyond = inside.to_vec();
        targets.iter().for_each(|&target| beyond[target] = false);
        while let Some(target) = targets.pop() {
            for &source in &self.predecessors[target] {
                escapes[source] -= 1;
                let forced = self.vertices[source].owner == player || escapes[source] == 0;
                if forced && std::mem::take(&mut beyond[source]) {
                    targets.push(source);
                }
            }
        }
        beyond
    }
}

fn members(set: &[bool]) -> impl Iterator<Item = usize> {
    (0..set.len()).filter(|&vertex| set[vertex])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Parity games need no memory, so it is enough to try each fixed choice of each player.
    /// Every vertex here has two successors, and bit `v` of a strategy is the choice at `v`.
    fn system_wins_by_brute_force(game: &[Vertex], start: usize) -> bool {
        let wins = |system: usize, environment: usize| {
            let step = |&v: &usize| {
                let strategy = if game[v].owner == Player::System {
                    system
                } else {
                    environment
                };
                Some(game[v].successors[strategy >> v & 1])
            };
            let cycle = std::iter::successors(Some(start), step)
                .skip(game.len())
                .take(game.len());
            cycle.map(|v| game[v].priority).max().unwrap() % 2 == 0
        };
        let strategies = || 0..1 << game.len();
        strategies().any(|system| strategies().all(|environment| wins(system, environment)))
    }

    fn games() -> impl Strategy<Value = Vec<Vertex>> {
        (1..=6usize).prop_flat_map(|size| {
            let vertex =
                (0..2u32, 0..5u32, 0..size, 0..size).prop_map(|(owner, priority, a, b)| Vertex {
                    owner: Player::favoured_by(owner),
                    priority,
                    successors: vec![a, b],
                });
            prop::collection::vec(vertex, size)
        })
    }

    #[test]
    fn nobody_wins_an_empty_game() {
        assert_eq!(winners(&[]), []);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn the_solver_agrees_with_brute_force(game in games()) {
            for (start, winner) in winners(&game).into_iter().enumerate() {
                prop_assert_eq!(winner == Player::System, system_wins_by_brute_force(&game, start));
            }
        }
    }
}
