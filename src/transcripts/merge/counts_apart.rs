//! Joins each reply to its counts, where an agent keeps the two apart with no id in common.
//!
//! The reply often repeats some of the counts, so left apart they would be billed twice.

use std::collections::{HashMap, VecDeque};

use super::copies::Merged;
use crate::transcripts::log::Millis;

/// A reply and its counts are written within this time of each other.
const NEAR: Millis = 60_000;

/// `requests` are in order of time, and stay so.
pub fn join(requests: &mut Vec<Merged>) {
    let indices = 0..requests.len();
    let is_counts = |&index: &usize| requests[index].owner.item.is_counts_only;
    if !indices.clone().any(|index| is_counts(&index)) {
        return;
    }
    let (counts, mut replies): (Vec<_>, Vec<_>) = indices.partition(is_counts);
    replies.retain(|&reply| !requests[reply].owner.item.failed);
    let tokens = |index: usize| requests[index].counts.item.tokens;
    let time = |index: usize| requests[index].owner.time();

    let mut by_output: HashMap<u64, VecDeque<usize>> = HashMap::new();
    for index in counts {
        let same_output = by_output.entry(tokens(index).output).or_default();
        same_output.push_back(index);
    }
    let mut pairs = Vec::new();
    replies.retain(|&reply| {
        let told = tokens(reply);
        let fits = |&it: &usize| told.context() == 0 || told.context() == tokens(it).context();
        let candidates = by_output.get_mut(&told.output).filter(|_| told.output > 0);
        let found = candidates.and_then(|it| it.remove(it.iter().position(fits)?));
        pairs.extend(found.map(|counts| (reply, counts)));
        found.is_none()
    });

    let mut left = Vec::from_iter(by_output.into_values().flatten());
    left.sort_unstable();
    for reply in replies {
        let later = left.partition_point(|&it| time(it) < time(reply));
        let neighbours = later.saturating_sub(1)..left.len().min(later + 1);
        let distance = |&position: &usize| (time(left[position]) - time(reply)).abs();
        let nearest = neighbours.min_by_key(distance);
        let nearest = nearest.filter(|position| distance(position) <= NEAR);
        pairs.extend(nearest.map(|position| (reply, left.remove(position))));
    }

    let mut is_joined = vec![false; requests.len()];
    for &index in &left {
        requests[index].is_side = !pairs.is_empty();
    }
    for (reply, counts) in pairs {
        let record = requests[counts].counts;
        requests[reply].counts = record;
        requests[reply].others.push(record);
        is_joined[counts] = true;
    }
    let mut is_joined = is_joined.into_iter();
    requests.retain(|_| is_joined.next() == Some(false));
}
