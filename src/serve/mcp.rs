//! The MCP server, through which a coding agent asks what its own work has cost.
//!
//! Stdout is the protocol's, so nothing here prints. A failure is a tool result that the agent can
//! read and act on, not a protocol error.

use std::sync::{Arc, Mutex};

use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, ContentBlock, Implementation, ServerCapabilities, ServerConfig};
use rmcp::service::ServerInitializeError;
use rmcp::{ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Engine;
use super::abridge::{abridge, size};
use crate::config::Config;
use crate::decide::{Policy, Request};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::http;
use crate::points::LOCAL;
use crate::query::{Grouping, Query, Scope};
use crate::report;
use crate::run;
use crate::ui::Ui;

const INSTRUCTIONS: &str = "Call `cost` for what coding agents have spent on this branch, why, \
                            and what would save money; then `explain` for the evidence behind any \
                            one figure or verdict. Dollars are list-price equivalents. `unsure` \
                            and `abstain` mean that the evidence is thin: do not present them as \
                            findings.";

/// What an agent reads stays in its context, and is paid for in every later request. So a summary's
/// text and JSON together take at most this, which leaves room for the protocol's own fields.
const SUMMARY_BYTES: usize = 3800;
const TEXT_BYTES: usize = 1100;
const MORE: &str = "This is a summary. `detail: \"full\"` gives all, at far greater length.\n";

/// The lists that a summary fills first, and how far.
const COST_FIRST: &[(&str, usize)] = &[
    ("unpriced_models", 3),
    ("unread_agents", 3),
    ("prices", 1),
    ("forecast", 2),
    ("sessions", 1),
    ("commits", 1),
    ("recommendations", 1),
    ("groups/rows", 5),
];
const EXPLAIN_FIRST: &[(&str, usize)] = &[("summary", 5), ("decisions", 1), ("sources", 6)];
const EXPLAIN_TEXT_FIRST: &[(&str, usize)] = &[("summary", 5), ("sources", 6)];

/// Finds the repository anew for each call, so that a change of settings or branch is seen.
type Open = dyn Fn() -> Result<(Config, Repo)> + Send + Sync;

#[derive(Clone)]
struct Server {
    /// If it could not be set up, `ask` says why and the other tools go on.
    engine: Arc<Result<Engine>>,
    open: Arc<Open>,
    /// Keeps this server's own calls from taking each other for another run.
    recording: Arc<Mutex<()>>,
}

#[derive(Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Detail {
    #[default]
    Summary,
    Full,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CostArguments {
    /// Commits, as git log takes them, such as `main..HEAD`; or `all` for everything, uncommitted
    /// work included. Default: what this branch adds to the default branch, or else everything.
    range: Option<String>,
    /// A `summary` is at most 4 KB: lists are cut to their dearest items, and `omitted` counts the
    /// rest. `full` can be fifty times that.
    #[serde(default)]
    detail: Detail,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ExplainArguments {
    /// A session id, a commit, a range of commits, or a recommendation's id.
    subject: String,
    /// A `summary` is at most 4 KB: lists are cut to their dearest items, and `omitted` counts the
    /// rest. `full` can be fifty times that.
    #[serde(default)]
    detail: Detail,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AskArguments {
    /// The facts that the question is about.
    state: String,
    question: String,
    /// The answers to choose from. Leave it out for a yes or no.
    #[serde(default)]
    options: Vec<String>,
    /// How sure an answer must be.
    #[serde(default)]
    policy: Policy,
}

/// Serves on stdin and stdout until the client leaves.
pub fn serve(
    engine: Result<Engine>,
    open: impl Fn() -> Result<(Config, Repo)> + Send + Sync + 'static,
) -> Result<()> {
    // The engine has runtimes of its own, which must not be dropped inside this one.
    let server = Server {
        engine: Arc::new(engine),
        open: Arc::new(open),
        recording: Arc::default(),
    };
    let broken = |cause: &dyn std::fmt::Display| {
        Error::new("mcp.protocol", cause)
            .with_hint("an MCP client starts this command; see docs/engine.md")
    };
    http::runtime()?.block_on(async {
        match server.clone().serve(rmcp::transport::stdio()).await {
            Ok(running) => running
                .waiting()
                .await
                .map(drop)
                .map_err(|cause| broken(&cause)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(broken(&cause)),
        }
    })
}

#[tool_router]
impl Server {
    /// What coding agents have cost on this branch or another range of commits, what caused the
    /// bill, and which advice would save money. Records this machine's newest sessions first.
    #[tool(annotations(
        destructive_hint = false,
        idempotent_hint = true,
        open_world_hint = false
    ))]
    async fn cost(&self, Parameters(arguments): Parameters<CostArguments>) -> CallToolResult {
        self.call(move |server| {
            let (config, repo) = (server.open)()?;
            let mut scope = match arguments.range.as_deref() {
                None => this_branch(&repo)?,
                Some("all") => Scope::default(),
                Some(range) => Scope::named(&repo, &config, range)?,
            };
            // Some clients show the model only the JSON, so that names the sources too.
            scope.by.extend(Grouping::named("source"));
            let mut report = if server.record(&repo, &config)? {
                Query::open(&repo, &config, scope)?.report()?
            } else {
                let options = run::Options {
                    dry_run: true,
                    ..offline()
                };
                run::record_and_report(&repo, &config, &options, &scope, &Ui::new(true))?.1
            };
            let document = json(&report::json::document(&report))?;
            report.groups.clear();
            if arguments.detail == Detail::Full {
                let text = report::markdown::render(&report, &Default::default());
                return Ok(result(document, text));
            }
            let text = report::markdown::brief(&report, TEXT_BYTES - MORE.len()) + "\n" + MORE;
            Ok(summary(&document, COST_FIRST, text))
        })
        .await
    }

    /// The facts, probabilities and vendor behind the verdict on one session, commit or
    /// recommendation.
    #[tool(annotations(
        destructive_hint = false,
        idempotent_hint = true,
        open_world_hint = false
    ))]
    async fn explain(&self, Parameters(arguments): Parameters<ExplainArguments>) -> CallToolResult {
        self.call(move |server| {
            let (config, repo) = (server.open)()?;
            server.record(&repo, &config)?;
            let explanation = report::explain::explain(&repo, &config, &arguments.subject)?;
            let document = json(&explanation)?;
            if arguments.detail == Detail::Full {
                return Ok(CallToolResult::structured(document));
            }
            // Clients that know no structured content parse the text, so it stays JSON too.
            let text = abridge(&document, TEXT_BYTES, EXPLAIN_TEXT_FIRST).to_string();
            Ok(summary(&document, EXPLAIN_FIRST, text))
        })
        .await
    }

    /// Puts a question to the configured model vendors, and returns a probability for each answer.
    /// Act on the answer only if the outcome is `accept` or `verified`.
    #[tool(annotations(read_only_hint = true))]
    async fn ask(&self, Parameters(arguments): Parameters<AskArguments>) -> CallToolResult {
        self.call(move |server| {
            let AskArguments {
                state,
                question,
                options,
                policy,
            } = arguments;
            let request = Request {
                policy,
                ..Request::simple(&state, &question, &options)
            };
            let engine = (*server.engine).as_ref().map_err(Error::clone)?;
            json(&engine.decide(request, false)?.0.response).map(CallToolResult::structured)
        })
        .await
    }
}

#[tool_handler]
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(
                env!("CARGO_PKG_NAME"),
                env!("CARGO_PKG_VERSION"),
            ))
            .with_instructions(INSTRUCTIONS)
    }
}

impl Server {
    async fn call(
        &self,
        work: impl FnOnce(Self) -> Result<CallToolResult> + Send + 'static,
    ) -> CallToolResult {
        let server = self.clone();
        let done = tokio::task::spawn_blocking(move || work(server)).await;
        let done = done.unwrap_or_else(|cause| Err(Error::new("serve.internal", cause)));
        done.unwrap_or_else(|error| {
            let hint = error
                .hint()
                .map(|hint| format!("\nhint: {hint}"))
                .unwrap_or_default();
            let said = format!("error[{}]: {error}{hint}", error.code());
            CallToolResult::error(vec![ContentBlock::text(said)])
        })
    }

    /// Brings the ledger up to date, unless another run is at it: that one may wait long on its
    /// vendor.
    fn record(&self, repo: &Repo, config: &Config) -> Result<bool> {
        let _alone = self.recording.lock();
        Ok(run::record_unless_busy(repo, config, &offline(), &Ui::new(true))?.is_some())
    }
}

/// An agent may call in a loop, so its calls never spend money, whatever vendor is configured.
fn offline() -> run::Options {
    run::Options {
        vendor: Some(LOCAL.to_owned()),
        ..run::Options::default()
    }
}

/// The commits that the default branch lacks; if there are none, everything.
fn this_branch(repo: &Repo) -> Result<Scope> {
    let Some((name, tip)) = repo.default_branch() else {
        return Ok(Scope::default());
    };
    match &repo.range(&format!("{tip}..HEAD"))?[..] {
        [] => Ok(Scope::default()),
        commits => Scope::commits(repo, &format!("{name}..HEAD"), commits, None),
    }
}

fn json(value: &impl Serialize) -> Result<Value> {
    serde_json::to_value(value).map_err(|cause| Error::new("io.output", cause))
}

/// `text`, and as much of `document` as there is room for beside it.
fn summary(document: &Value, first: &[(&str, usize)], text: String) -> CallToolResult {
    let room = SUMMARY_BYTES.saturating_sub(size(&text.as_str().into()));
    result(abridge(document, room, first), text)
}

/// `value` is for programs, and `text` for the model.
fn result(value: Value, text: String) -> CallToolResult {
    let mut result = CallToolResult::structured(value);
    result.content = vec![ContentBlock::text(text)];
    result
}
