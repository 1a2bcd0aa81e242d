use serde_json::json;

use super::*;

#[test]
fn each_step_is_a_request_of_the_model_that_answered_and_a_fork_copies_none() {
    let store = Store::of(AgentId::KILO);
    let database = rusqlite::Connection::open(store.path("kilo.db")).unwrap();
    let schema = "CREATE TABLE session (id, directory, time_created);
        CREATE TABLE message (id, session_id, data); CREATE TABLE part (message_id, data)";
    database.execute_batch(schema).unwrap();
    let tokens = |output: u64| json!({"input": 300, "output": output, "reasoning": 5});
    for (session, second) in [("a", 0), ("fork", 50), ("ses_migrated_1", 60)] {
        let row = (session, millis(second));
        database
            .execute("INSERT INTO session VALUES (?, '/demo/shop', ?)", row)
            .unwrap();
        let is_imported = session.contains("migrated");
        let message = json!({
            "role": "assistant", "time": {"created": millis(1)}, "cost": 9,
            "modelID": if is_imported { "legacy" } else { "kilo-auto/frontier" },
            "tokens": (!is_imported).then(|| tokens(20)),
        });
        let row = (session, message.to_string());
        database
            .execute("INSERT INTO message VALUES (?1, ?1, ?2)", row)
            .unwrap();
        for output in [10, 20].into_iter().filter(|_| !is_imported) {
            let model = json!({"modelID": "anthropic/claude-sonnet-4.6"});
            let cost = if session == "a" { 0.25 } else { 0.0 };
            let step = json!({"type": "step-finish", "model": model, "cost": cost, "tokens": tokens(output)});
            let row = (session, step.to_string());
            database
                .execute("INSERT INTO part VALUES (?, ?)", row)
                .unwrap();
        }
    }
    let sessions = store.sessions();
    assert_eq!(outputs(&sessions), [("a", vec![15, 25])]);
    assert!(sessions[0].requests.iter().all(|it| it.rates.is_some()));
    let stated = sessions[0].stated.iter().map(|it| it.theirs.dollars());
    assert_eq!(stated.sum::<f64>(), 0.5);
}
