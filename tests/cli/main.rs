//! Tests of the real binary, linked as one program.

mod support;

mod apply;
mod ci;
mod engine;
mod hooks;
mod issue;
mod ledger;
mod links;
mod manual;
mod policy;
mod query;
mod repositories;
mod review;
mod run;
mod sources;
mod stage;
mod status;
mod transcripts;
mod verdicts;
mod views;
