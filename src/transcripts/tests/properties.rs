//! What must hold for every agent whose files grow line by line.

use std::io::Write;

use proptest::prelude::*;
use proptest::sample::Index;

use super::*;
use crate::usage::Usd;

const FILE: &str = "shop/chats/a.jsonl";
const COPY: &str = "shop/chats/copy.jsonl";

fn samples() -> Vec<(AgentId, Vec<Value>)> {
    vec![
        (AgentId::CLAUDE_CODE, claude::sample()),
        (AgentId::CODEX, codex::sample()),
        (AgentId::GEMINI, gemini::sample()),
        (AgentId::PI, pi::sample()),
        (AgentId::QWEN, qwen::sample()),
    ]
}

/// An agent and one of its transcripts, with some records left out and some lines spoiled.
fn transcripts() -> impl Strategy<Value = (AgentId, Vec<u8>)> {
    let fates = prop::collection::vec(0..24, 32);
    (prop::sample::select(samples()), fates).prop_map(|((agent, records), fates)| {
        let line = |(index, (record, fate)): (usize, (&Value, i32))| {
            let text = record.to_string().into_bytes();
            match fate {
                _ if index == 0 => [&text, &b"\n"[..]].concat(),
                0 => Vec::new(),
                1 => [&text[..text.len() / 2], b"\n"].concat(),
                2 => [&text, &b"\r\n\n"[..]].concat(),
                3 => [&text, &b"\xff\n"[..]].concat(),
                4 => text,
                _ => [&text, &b"\n"[..]].concat(),
            }
        };
        (
            agent,
            records
                .iter()
                .zip(fates)
                .enumerate()
                .flat_map(line)
                .collect(),
        )
    })
}

fn same(cached: Found, fresh: Found) -> Result<(), TestCaseError> {
    prop_assert_eq!(cached.sessions, fresh.sessions);
    prop_assert_eq!(cached.warnings, fresh.warnings);
    Ok(())
}

#[test]
fn a_tail_from_any_line_holds_the_requests_that_follow() {
    let prices = Prices::builtin();
    for (agent, records) in samples() {
        let mut followed = 0;
        for cut in 1..records.len() {
            let store = Store::of(agent);
            let cache = Cache::new(Some(store.folder.path().join("cache")));
            let whole = store.write(FILE, &records).read().sessions.remove(0);
            let before = store.write(FILE, &records[..cut]).read().sessions;
            let tail = Tail::mark(store.sources(), &cache, &whole.id, None);
            append(&store.path(FILE), lines(&records[cut..]).as_bytes());
            let gain = tail.read(&prices);
            if tail.is_empty() || gain.is_incomplete {
                continue;
            }
            followed += 1;
            let mut costs = std::collections::BTreeMap::new();
            for request in before
                .iter()
                .chain(&gain.sessions)
                .flat_map(|it| &it.requests)
            {
                let known = costs.entry(request.id).or_default();
                *known = request.cost.total().max(*known);
            }
            let total: Usd = whole.requests.iter().map(|it| it.cost.total()).sum();
            assert_eq!(costs.into_values().sum::<Usd>(), total, "{agent} at {cut}");
        }
        assert!(followed > 0, "{agent}");
    }
}

fn append(path: &Path, bytes: &[u8]) {
    let file = fs::File::options().create(true).append(true).open(path);
    file.unwrap().write_all(bytes).unwrap();
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn a_file_may_be_cut_at_any_byte_between_runs((agent, bytes) in transcripts(), cuts: [Index; 2], at_line_end: bool) {
        let store = Store::of(agent);
        let mut cuts = cuts.map(|cut| cut.index(bytes.len()));
        if at_line_end {
            cuts[0] += bytes[cuts[0]..].iter().position(|byte| b"\r\n\xff".contains(byte)).unwrap_or(0);
        }
        cuts.sort_unstable();
        for part in [&bytes[..cuts[0]], &bytes[cuts[0]..cuts[1]], &bytes[cuts[1]..]] {
            append(&store.path(FILE), part);
            same(store.read_cached(), store.read())?;
        }
    }

    #[test]
    fn a_copy_of_a_file_or_of_its_start_changes_nothing((agent, bytes) in transcripts(), cut: Index) {
        let store = Store::of(agent);
        fs::write(store.path(FILE), &bytes).unwrap();
        let alone = store.read().sessions;
        fs::write(store.path(COPY), &bytes).unwrap();
        prop_assert_eq!(&store.read().sessions, &alone);
        fs::write(store.path(COPY), &bytes[..cut.index(bytes.len())]).unwrap();
        let with_start = store.read().sessions;
        prop_assert_eq!(outputs(&with_start), outputs(&alone));
    }

    #[test]
    fn the_order_of_files_changes_no_total(files in prop::collection::vec(transcripts(), 2..6), turn: Index) {
        let stores: Vec<Store> = files.iter().map(|(agent, bytes)| {
            let store = Store::of(*agent);
            fs::write(store.path(FILE), bytes).unwrap();
            store
        }).collect();
        let sources = || Sources {
            list: stores.iter().flat_map(|store| store.sources().list).collect(),
            ..Sources::default()
        };
        let mut shuffled = sources();
        shuffled.list.reverse();
        shuffled.list.rotate_left(turn.index(files.len()));
        let first = read_with(sources(), None);
        let second = read_with(shuffled, None);
        prop_assert_eq!(outputs(&first.sessions), outputs(&second.sessions));
    }

    #[test]
    fn remembered_rows_are_those_of_a_fresh_read(steps in prop::collection::vec((0..3, 0..3usize, 0..16usize), 1..6)) {
        let store = Store::of(AgentId::CLAUDE_CODE);
        // Each step rewrites one file with part of one of three histories, or deletes it.
        for (file, history, records) in steps {
            let path = store.path(&format!("{file}.jsonl"));
            let text = lines(&claude::sample()[..records])
                .replace(r#""sessionId":"a""#, &format!(r#""sessionId":"s{file}""#))
                .replace(r#"id":"m"#, &format!(r#"id":"{history}m"#))
                .replace(r#""uuid":""#, &format!(r#""uuid":"{history}"#));
            fs::write(&path, text).unwrap();
            if records == 0 {
                fs::remove_file(path).unwrap();
            }
            let listed = store.list_cached();
            let fresh = store.read();
            let rows = Vec::from_iter(fresh.sessions.iter().map(|it| Listed::of(it, None)));
            prop_assert_eq!((listed.sessions, listed.warnings), (rows, fresh.warnings));
        }
    }

    #[test]
    fn a_replaced_file_is_read_afresh((agent, bytes) in transcripts(), (_, other) in transcripts(), cut: Index) {
        let store = Store::of(agent);
        for content in [&bytes[..], &bytes[..cut.index(bytes.len())], &[&other[..], &bytes].concat()] {
            fs::write(store.path(FILE), content).unwrap();
            same(store.read_cached(), store.read())?;
        }
    }

    #[test]
    fn a_damaged_cache_is_rebuilt((agent, bytes) in transcripts(), spot: Index, grows: bool) {
        let store = Store::of(agent);
        fs::write(store.path(FILE), &bytes).unwrap();
        store.read_cached();
        let mut entries = fs::read_dir(store.folder.path().join("cache")).unwrap();
        let entry = entries.next().unwrap().unwrap().path();
        let mut cached = fs::read(&entry).unwrap();
        *spot.get_mut(&mut cached) ^= 0x55;
        fs::write(entry, cached).unwrap();
        if grows {
            append(&store.path(FILE), b"\n");
        }
        same(store.read_cached(), store.read())?;
    }
}
