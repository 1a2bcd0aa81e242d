//! The best average payoff of a cycle, by Karp's algorithm.

use std::cmp::Reverse;

const WORD: usize = u64::BITS as usize;

/// The best mean over the cycles that vertex 0 can reach, or `None` if there is none.
/// An edge earns the payoff of its target.
pub fn best_mean(successors: &[&[usize]], payoffs: &[i64]) -> Option<f64> {
    let size = payoffs.len();
    let successors: Vec<Vec<u64>> = successors.iter().map(|row| bit_set(row, size)).collect();
    let start = (0..size).map(|vertex| (vertex == 0).then_some(0)).collect();
    // `totals[k][v]` is the most that a walk of exactly k edges can earn on its way to v.
    let extend = |last: &Vec<_>| Some(one_edge_further(last, &successors, payoffs));
    let totals: Vec<Vec<Option<i64>>> = std::iter::successors(Some(start), extend)
        .take(size + 1)
        .collect();
    let mean_at = |vertex: usize| {
        let longest = totals[size][vertex]?;
        let gain = |k: usize| Some((longest - totals[k][vertex]?) as f64 / (size - k) as f64);
        (0..size).filter_map(gain).reduce(f64::min)
    };
    (0..size).filter_map(mean_at).reduce(f64::max)
}

/// Every edge into a vertex earns the same, so its richest source decides. Taking sources richest
/// first settles each vertex once, and 64 edges are looked at in one step.
fn one_edge_further(
    totals: &[Option<i64>],
    successors: &[Vec<u64>],
    payoffs: &[i64],
) -> Vec<Option<i64>> {
    let reached = totals.iter().zip(successors);
    let mut sources: Vec<_> = reached
        .filter_map(|(total, row)| Some(((*total)?, row)))
        .collect();
    sources.sort_unstable_by_key(|&(total, _)| Reverse(total));
    let mut further = vec![None; totals.len()];
    let mut settled = bit_set(&[], totals.len());
    for (total, row) in sources {
        for (index, (targets, settled)) in row.iter().zip(&mut settled).enumerate() {
            let mut fresh = targets & !*settled;
            *settled |= fresh;
            while fresh != 0 {
                let target = index * WORD + fresh.trailing_zeros() as usize;
                further[target] = Some(total + payoffs[target]);
                fresh &= fresh - 1;
            }
        }
    }
    further
}

fn bit_set(members: &[usize], size: usize) -> Vec<u64> {
    let mut words = vec![0; size.div_ceil(WORD)];
    for member in members {
        words[member / WORD] |= 1 << (member % WORD);
    }
    words
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Follows every simple path from the start, and closes every cycle that it can.
    fn by_brute_force(successors: &[&[usize]], payoffs: &[i64], path: &[usize]) -> Option<f64> {
        let mean_through = |next: &usize| match path.iter().position(|vertex| vertex == next) {
            Some(at) => {
                let total: i64 = path[at..].iter().map(|&vertex| payoffs[vertex]).sum();
                Some(total as f64 / (path.len() - at) as f64)
            }
            None => by_brute_force(successors, payoffs, &[path, &[*next]].concat()),
        };
        successors[*path.last()?]
            .iter()
            .filter_map(mean_through)
            .reduce(f64::max)
    }

    #[test]
    fn a_loop_of_two_earns_their_mean() {
        assert_eq!(best_mean(&[&[1], &[0]], &[0, 3]), Some(1.5));
    }

    #[test]
    fn a_loop_may_span_several_words() {
        let ring: Vec<[usize; 1]> = (0..200).map(|vertex| [(vertex + 1) % 200]).collect();
        let successors: Vec<&[usize]> = ring.iter().map(|next| next.as_slice()).collect();
        assert_eq!(best_mean(&successors, &Vec::from_iter(0..200)), Some(99.5));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn karp_agrees_with_brute_force(graph in (1..=7usize).prop_flat_map(|size| {
            prop::collection::vec((prop::collection::vec(0..size, 0..4), -9..10i64), size)
        })) {
            let successors: Vec<&[usize]> = graph.iter().map(|(next, _)| next.as_slice()).collect();
            let payoffs: Vec<i64> = graph.iter().map(|(_, payoff)| *payoff).collect();
            prop_assert_eq!(best_mean(&successors, &payoffs), by_brute_force(&successors, &payoffs, &[0]));
        }
    }
}
