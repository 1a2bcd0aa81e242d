//! Joins what all files say of each conversation, and finds the session that it belongs to.

use std::collections::BTreeMap;

use super::{File, Held};
use crate::transcripts::log::{Conversation, Copies, Key, Log, Millis, Place, key};
use crate::usage::{AgentId, Thread};

/// No agent nests subagents this deep, so a longer line of parents is a loop.
const MAX_GENERATIONS: usize = 64;

pub struct Member<'a> {
    pub agent: AgentId,
    pub id: &'a str,
    parent: Option<usize>,
    pub source: Option<usize>,
    /// The top-level conversation, even if no file of it is left.
    pub root: usize,
    pub copies: Copies,
    pub folder_hash: Option<&'a str>,
    /// `None` if it is known only as another's parent or source.
    pub began: Option<Millis>,
    pub last: Millis,
    /// When a run of it first ended with a total.
    pub first_total: Millis,
    /// For a root: the records of its whole session.
    pub records: u64,
}

/// Members are in order of agent and id.
pub struct Family<'a> {
    pub members: Vec<Member<'a>>,
    /// For each file, the member that each of its conversations is.
    by_file: Vec<Vec<usize>>,
}

impl<'a> Family<'a> {
    pub fn of(files: &'a [File]) -> Self {
        let mut ids = Vec::new();
        for file in files {
            let named = file.log.conversations.iter().flat_map(Conversation::ids);
            ids.extend(named.map(|id| (file.agent, id)));
        }
        ids.sort_unstable();
        ids.dedup();
        let mut members: Vec<Member> = ids.iter().enumerate().map(Member::unseen).collect();
        let mut records: BTreeMap<(usize, Key), u64> = BTreeMap::new();
        let mut by_file = Vec::with_capacity(files.len());
        for file in files {
            let find = |id: &String| ids.partition_point(|it| *it < (file.agent, id.as_str()));
            let indices: Vec<usize> = file
                .log
                .conversations
                .iter()
                .map(|it| find(&it.id))
                .collect();
            for (it, &index) in file.log.conversations.iter().zip(&indices) {
                let other = |id: &Option<String>| id.as_ref().map(find).filter(|&it| it != index);
                let began = file.time(it.created.or(it.first).unwrap_or(0));
                let member = &mut members[index];
                member.parent = member.parent.max(other(&it.parent));
                member.source = member.source.max(other(&it.source));
                member.folder_hash = member.folder_hash.max(it.folder_hash.as_deref());
                member.began = Some(member.began.map_or(began, |known| known.min(began)));
                member.last = member.last.max(it.last);
                if it.copies != Copies::SameKey {
                    member.copies = it.copies;
                }
                let most = records.entry((index, file.log.origin)).or_default();
                *most = it.records.max(*most);
            }
            for total in &file.log.totals {
                let member = &mut members[indices[total.place.conversation as usize]];
                member.first_total = member.first_total.min(file.time(total.place.time));
            }
            by_file.push(indices);
        }
        for index in 0..members.len() {
            let line = std::iter::successors(Some(index), |&it| members[it].parent);
            let mut line = line.take(MAX_GENERATIONS);
            members[index].root = line
                .find(|&it| members[it].parent.is_none())
                .unwrap_or(index);
        }
        for ((index, _), count) in records {
            let root = members[index].root;
            members[root].records += count;
        }
        Self { members, by_file }
    }

    /// One of the lists of every log, file by file.
    pub fn gather<T>(
        &self,
        files: &'a [File],
        list: fn(&Log) -> &Vec<T>,
        place: fn(&T) -> &Place,
    ) -> Vec<Held<'a, T>> {
        let mut all = Vec::with_capacity(files.iter().map(|file| list(&file.log).len()).sum());
        for (file, members) in files.iter().zip(&self.by_file) {
            all.extend(list(&file.log).iter().map(|item| Held {
                file,
                member: members[place(item).conversation as usize],
                place: place(item),
                item,
            }));
        }
        all
    }

    pub fn thread<T>(&self, held: &Held<T>) -> Thread {
        let member = &self.members[held.member];
        match held.place.subagent {
            Some(agent) => Thread::Subagent(agent),
            None if member.root == held.member => Thread::Main,
            None => Thread::Subagent(key(&[member.id])),
        }
    }

    /// The member, its source, that one's source, and so on.
    pub fn lineage(&self, member: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(member), |&it| self.members[it].source).take(MAX_GENERATIONS)
    }
}

impl<'a> Member<'a> {
    fn unseen((index, &(agent, id)): (usize, &(AgentId, &'a str))) -> Self {
        Self {
            agent,
            id,
            parent: None,
            source: None,
            root: index,
            copies: Copies::SameKey,
            folder_hash: None,
            began: None,
            last: 0,
            first_total: Millis::MAX,
            records: 0,
        }
    }
}
