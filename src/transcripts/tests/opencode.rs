use rusqlite::{Connection, params};
use serde_json::json;

use super::*;

struct Database(Connection);

impl Database {
    /// It stays open, so its rows are only in the write-ahead log.
    fn new(store: &Store, tables: &str) -> Self {
        let connection = Connection::open(store.path("opencode.db")).unwrap();
        connection
            .execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")
            .unwrap();
        connection.execute_batch(tables).unwrap();
        Self(connection)
    }

    fn version_1(store: &Store) -> Self {
        let tables = "CREATE TABLE session (id, parent_id, directory, time_created);
            CREATE TABLE message (id PRIMARY KEY, session_id, data);
            CREATE TABLE part (message_id, data)";
        Self::new(store, tables)
    }

    fn session(&self, id: &str, parent: Option<&str>, second: i64) -> &Self {
        let insert = "INSERT INTO session VALUES (?, ?, '/demo/shop', ?)";
        self.0
            .execute(insert, params![id, parent, millis(second)])
            .unwrap();
        self
    }

    fn message(&self, id: &str, session: &str, data: Value) -> &Self {
        let insert = "REPLACE INTO message VALUES (?, ?, ?)";
        self.0
            .execute(insert, [id, session, &data.to_string()])
            .unwrap();
        self
    }

    fn part(&self, message: &str, data: Value) -> &Self {
        self.0
            .execute(
                "INSERT INTO part VALUES (?, ?)",
                [message, &data.to_string()],
            )
            .unwrap();
        self
    }
}

fn prompt(second: i64) -> Value {
    json!({"role": "user", "time": {"created": millis(second)}})
}

fn reply(second: i64, output: u64) -> Value {
    let tokens =
        json!({"input": 3, "output": output, "reasoning": 1, "cache": {"read": 60, "write": 10}});
    json!({"role": "assistant", "modelID": "gpt-5", "time": {"created": millis(second)}, "tokens": tokens})
}

fn tool(name: &str, input: Value, status: &str, output: &str) -> Value {
    json!({"type": "tool", "tool": name, "callID": name, "state": {"status": status, "input": input, "output": output}})
}

fn store() -> Store {
    Store::of(AgentId::OPENCODE)
}

#[test]
fn a_whole_session_is_read() {
    let store = store();
    let mut inside = reply(3, 20);
    inside["tokens"]["total"] = (3 + 20 + 60 + 10).into();
    let database = Database::version_1(&store);
    database
        .session("a", None, 0)
        .session("sub", Some("a"), 3)
        .message("m1", "a", prompt(1))
        .message("m2", "a", reply(2, 9))
        .part(
            "m2",
            tool(
                "write",
                json!({"filePath": "tax.py", "content": CODE}),
                "completed",
                "",
            ),
        )
        .part("m2", tool("tracker_find", json!({}), "error", ""))
        .part(
            "m2",
            json!({"type": "step-finish", "tokens": {"output": 9}}),
        )
        .message("m3", "sub", inside)
        .part(
            "m3",
            tool("bash", json!({"command": COMMIT}), "completed", COMMITTED),
        )
        .message("m4", "a", prompt(4))
        .part("m4", json!({"type": "compaction"}));
    let sessions = store.sessions();
    assert_eq!(outputs(&sessions), [("a", vec![10, 20])]);
    let session = &sessions[0];
    assert_eq!(buckets(session.requests[0].tokens), [3, 10, 60, 10]);
    assert_eq!(tools(session)[1], ("tracker_find", Some("tracker"), true));
    assert_eq!((session.prompts.len(), session.compactions.len()), (1, 1));
    assert_evidence(session, "/demo/shop/tax.py", CODE);
}

#[test]
fn the_database_wins_over_old_files_and_a_changed_row_is_noticed() {
    let store = store();
    store
        .write("storage/message/a/m1.json", &[reply(1, 9)])
        .write("storage/message/a/m2.json", &[reply(2, 99)]);
    let database = Database::version_1(&store);
    database.message("m2", "a", reply(2, 19));
    assert_eq!(
        outputs(&store.read_cached().sessions),
        [("a", vec![10, 20])]
    );
    database.message("m2", "a", reply(2, 29));
    store.write("storage/message/a/m1.json", &[reply(1, 109)]);
    assert_eq!(
        outputs(&store.read_cached().sessions),
        [("a", vec![110, 30])]
    );
}

#[test]
fn a_fork_owns_only_what_is_new_although_its_copies_have_new_ids() {
    let store = store();
    let database = Database::version_1(&store);
    database
        .session("z", None, 0)
        .message("m1", "z", prompt(1))
        .message("m2", "z", reply(2, 9));
    database
        .session("b", None, 5)
        .message("m3", "b", prompt(1))
        .message("m4", "b", reply(2, 9));
    database.message("m5", "b", reply(6, 9));
    let sessions = store.sessions();
    assert_eq!(outputs(&sessions), [("z", vec![10]), ("b", vec![10])]);
    assert_eq!(sessions[1].prompts, []);

    // By this the ledger knows the copy once the original is deleted.
    let forget = "DELETE FROM message WHERE session_id = 'z'";
    database.0.execute(forget, []).unwrap();
    assert_eq!(
        store.sessions()[0].requests[0].id,
        sessions[0].requests[0].id
    );
}

#[test]
fn new_sessions_that_read_as_zero_are_a_warning_beside_old_ones_that_do_not() {
    for (field, replies, code) in [
        ("usage", 1, "transcript.unknown_format"),
        ("spent", 3, "transcript.no_usage"),
    ] {
        let store = store();
        let database = Database::version_1(&store);
        database
            .session("old", None, 0)
            .message("m", "old", reply(1, 9));
        database.session("new", None, 5);
        for number in 0..replies {
            let mut changed = reply(6 + number, 9);
            changed[field] = changed["tokens"].take();
            database.message(&format!("m{number}"), "new", changed);
        }
        assert_eq!(store.warnings(), [code]);
    }
}

#[test]
fn version_2_tables_are_read() {
    let store = store();
    let tables = "CREATE TABLE session_v2 (id, fork_session_id, time_created);
        CREATE TABLE session_message (id, session_id, type, seq, time_created, data)";
    let database = Database::new(&store, tables);
    let sessions = "INSERT INTO session_v2 VALUES ('a', NULL, ?), ('b', 'a', ?)";
    database
        .0
        .execute(sessions, [millis(0), millis(5)])
        .unwrap();
    for (session, seq, second) in [("a", 1, 1), ("b", 1, 5), ("a", 2, 7), ("b", 2, 8)] {
        let data = json!({"model": {"id": "gpt-5"}, "tokens": {"input": 3, "output": 10 * seq}});
        let row = params![
            format!("{session}{seq}"),
            session,
            seq,
            millis(second),
            data.to_string()
        ];
        database
            .0
            .execute(
                "INSERT INTO session_message VALUES (?, ?, 'assistant', ?, ?, ?)",
                row,
            )
            .unwrap();
    }
    assert_eq!(
        outputs(&store.sessions()),
        [("a", vec![10, 20]), ("b", vec![20])]
    );
}

#[test]
fn an_unknown_schema_is_a_warning() {
    for tables in [
        "CREATE TABLE turn (id)",
        "CREATE TABLE message (id, body); INSERT INTO message VALUES (1, 2)",
        "CREATE TABLE session (id); INSERT INTO session VALUES ('a'); CREATE TABLE message (data)
         ; CREATE TABLE message_v3 (data); INSERT INTO message_v3 VALUES ('{}')",
    ] {
        let store = store();
        let _open = Database::new(&store, tables);
        assert_eq!(store.warnings(), ["transcript.unknown_format"], "{tables}");
    }
}
