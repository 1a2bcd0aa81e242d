//! `schemas/`, generated from the types.

use std::collections::BTreeSet;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, schema_for};

use super::{assert_fresh, root};
use crate::{
    cli, config, decide, issue, ledger, link, policy, report, review, stage, status, usage,
};

pub fn all() -> Vec<(String, Schema)> {
    let documents = [
        ("config", schema_for!(config::Config)),
        ("report", written::<report::json::Document>()),
        ("explain", written::<cli::Explanation>()),
        ("status", written::<status::json::Document>()),
        ("questions", written::<review::Agenda>()),
        ("policy", written::<policy::Printed>()),
        ("issue", written::<issue::Report>()),
        ("issue-list", written::<issue::IssueList>()),
        ("request", schema_for!(decide::Request)),
        ("response", written::<decide::Response>()),
        ("sessions", schema_for!(usage::Summary)),
        ("impact", schema_for!(link::ImpactRow)),
        ("analysis", written::<stage::export::Document>()),
        ("decisions", written::<stage::DecisionLine>()),
    ];
    let rows = ledger::State::schemas()
        .into_iter()
        .map(|(kind, schema)| (format!("ledger/{kind}"), schema));
    documents
        .into_iter()
        .map(|(name, schema)| (name.to_owned(), schema))
        .chain(rows)
        .collect()
}

/// The schema of what we write, which is stricter than that of what we would read.
fn written<T: JsonSchema>() -> Schema {
    SchemaSettings::default()
        .for_serialize()
        .into_generator()
        .into_root_schema_for::<T>()
}

#[test]
fn schemas_are_fresh() {
    let mut expected = BTreeSet::new();
    for (name, schema) in all() {
        let file = format!("schemas/{name}.json");
        assert_fresh(
            &file,
            &(serde_json::to_string_pretty(&schema).unwrap() + "\n"),
        );
        expected.insert(root().join(file));
    }
    let entries = walkdir::WalkDir::new(root().join("schemas"))
        .into_iter()
        .map(Result::unwrap);
    let found = entries
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path);
    assert_eq!(found.collect::<BTreeSet<_>>(), expected);
}
