//! A GitHub API on loopback that remembers what it is told, and fails on demand.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};
use wiremock::{Mock, MockServer, Request, ResponseTemplate, matchers};

pub const BOT: &str = "github-actions[bot]";
pub const MAINTAINER: &str = "maintainer";
pub const MARKER: &str = "<!-- git-decide -->";

/// Served under a path, as Enterprise Server is.
const PREFIX: &str = "/api/v3";
const PAGE: usize = 100;
const FIRST_ISSUE: usize = 50;

pub struct Forge {
    server: MockServer,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    pub pulls: BTreeMap<u64, Value>,
    pub comments: Vec<Value>,
    pub issues: Vec<Value>,
    /// The commit and the status.
    pub statuses: Vec<(String, Value)>,
    pub labels: Vec<Value>,
    /// The comment and the reaction.
    pub reactions: Vec<(u64, Value)>,
    /// Such as `GET /user`, without the repository or the query.
    pub calls: Vec<String>,
    /// Whom our comments are posted as, if not [`BOT`].
    pub poster: Option<&'static str>,
    faults: Vec<Fault>,
    url: String,
}

struct Fault {
    call: String,
    reply: ResponseTemplate,
    times: usize,
    takes_effect: bool,
}

impl Forge {
    pub fn start() -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let shared = Arc::clone(&state);
        let respond = move |request: &Request| shared.lock().unwrap().respond(request);
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        let server = runtime.block_on(async {
            let builder = MockServer::builder().disable_request_recording();
            let server = builder.start().await;
            let mock = Mock::given(matchers::any()).respond_with(respond);
            server.register(mock).await;
            server
        });
        let forge = Self { server, state };
        forge.state().url = forge.url();
        forge
    }

    pub fn url(&self) -> String {
        format!("{}{PREFIX}", self.server.uri())
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Turns away the next `times` calls that start with `call`.
    pub fn refuse(&self, call: &str, times: usize, reply: ResponseTemplate) {
        self.fail(call, times, reply, false);
    }

    /// Carries out the next such call, but answers with `reply`.
    pub fn lose_reply(&self, call: &str, reply: ResponseTemplate) {
        self.fail(call, 1, reply, true);
    }

    fn fail(&self, call: &str, times: usize, reply: ResponseTemplate, takes_effect: bool) {
        self.state().faults.push(Fault {
            call: call.to_owned(),
            reply,
            times,
            takes_effect,
        });
    }

    /// Comments on pull request 1.
    pub fn say(&self, login: &str, body: &str) -> Value {
        self.state().add_comment(1, login, body)
    }

    pub fn our_comments(&self, number: u64) -> Vec<String> {
        let state = self.state();
        let is_ours = |comment: &&Value| comment["user"]["login"] == BOT && comment["pr"] == number;
        let body = |comment: &Value| comment["body"].as_str().unwrap().to_owned();
        state.comments.iter().filter(is_ours).map(body).collect()
    }

    /// Our one comment on pull request 1.
    #[track_caller]
    pub fn comment(&self) -> String {
        let mut comments = self.our_comments(1);
        assert_eq!(comments.len(), 1, "{comments:#?}");
        comments.remove(0)
    }

    pub fn count(&self, call: &str) -> usize {
        let calls = &self.state().calls;
        calls.iter().filter(|made| made.starts_with(call)).count()
    }
}

impl State {
    fn respond(&mut self, request: &Request) -> ResponseTemplate {
        let path = request.url.path();
        let graphql = (path == "/api/graphql").then_some("/graphql");
        let Some(route) = path.strip_prefix(PREFIX).or(graphql) else {
            return ResponseTemplate::new(404);
        };
        let route = route.strip_prefix("/repos/owner/app").unwrap_or(route);
        let call = format!("{} {route}", request.method);
        let applies = |fault: &&mut Fault| fault.times > 0 && call.starts_with(&fault.call);
        let fault = self.faults.iter_mut().find(applies).map(|fault| {
            fault.times -= 1;
            (fault.reply.clone(), fault.takes_effect)
        });
        self.calls.push(call);
        match fault {
            None => self.carry_out(route, request),
            Some((reply, takes_effect)) => {
                if takes_effect {
                    self.carry_out(route, request);
                }
                reply
            }
        }
    }

    fn carry_out(&mut self, route: &str, request: &Request) -> ResponseTemplate {
        let body: Value = request.body_json().unwrap_or_default();
        let ok = |json: &Value| ResponseTemplate::new(200).set_body_json(json);
        let id = |text: &str| text.parse::<u64>().unwrap();
        let segments: Vec<&str> = route.split('/').skip(1).collect();
        match (request.method.as_str(), segments.as_slice()) {
            ("GET", ["user"]) => refusal(),
            ("GET", ["pulls"]) => ok(&self.pulls.values().cloned().collect()),
            ("GET", ["pulls", number]) if self.pulls.contains_key(&id(number)) => {
                ok(&self.pulls[&id(number)])
            }
            ("GET", ["commits", sha, "pulls"]) => {
                let holds =
                    |pull: &&Value| pull["merge_commit_sha"] == *sha || pull["head"]["sha"] == *sha;
                ok(&self.pulls.values().filter(holds).cloned().collect())
            }
            ("GET", ["collaborators", login, "permission"]) => {
                ok(&json!({"permission": if *login == MAINTAINER { "write" } else { "read" }}))
            }
            ("GET", ["issues", number, "comments"]) => self.page(id(number), request),
            ("POST", ["issues", number, "comments"]) => {
                let poster = self.poster.unwrap_or(BOT);
                ok(&self.add_comment(id(number), poster, body["body"].as_str().unwrap()))
            }
            ("PATCH", ["issues", "comments", comment]) => {
                let comment = &mut self.comments[id(comment) as usize - 1];
                comment["body"] = body["body"].clone();
                ok(comment)
            }
            ("POST", ["issues", "comments", comment, "reactions"]) => {
                self.reactions.push((id(comment), body["content"].clone()));
                ok(&body)
            }
            ("POST", ["issues", _, "labels"]) => {
                self.labels.push(body["labels"][0].clone());
                ok(&json!([]))
            }
            ("DELETE", ["issues", _, "labels", _]) => ok(&json!([])),
            ("GET", ["issues"]) => ok(&self.issues.clone().into()),
            ("POST", ["issues"]) => ok(&self.add_issue(BOT, body["body"].as_str().unwrap())),
            ("PATCH", ["issues", number]) => {
                let issue = &mut self.issues[id(number) as usize - FIRST_ISSUE];
                issue["body"] = body["body"].clone();
                ok(issue)
            }
            ("POST", ["graphql"]) => {
                let is_named = |it: &&mut Value| it["node_id"] == body["variables"]["id"];
                self.issues.iter_mut().find(is_named).unwrap()["pinned"] = true.into();
                ok(&json!({"data": {}}))
            }
            ("POST", ["statuses", sha]) => {
                self.statuses.push(((*sha).to_owned(), body.clone()));
                ok(&body)
            }
            _ => ResponseTemplate::new(404),
        }
    }

    fn page(&self, number: u64, request: &Request) -> ResponseTemplate {
        let page = request.url.query_pairs().find(|(name, _)| name == "page");
        let page: usize = page.map_or(1, |(_, page)| page.parse().unwrap());
        let thread = self.comments.iter().filter(|it| it["pr"] == number);
        let rest: Vec<&Value> = thread.skip((page - 1) * PAGE).collect();
        let reply = ResponseTemplate::new(200).set_body_json(&rest[..rest.len().min(PAGE)]);
        if rest.len() <= PAGE {
            return reply;
        }
        let comments = format!("{}/repos/owner/app/issues/{number}/comments", self.url);
        let link = format!("<{comments}?page={}>; rel=\"next\"", page + 1);
        reply.insert_header("link", link)
    }

    pub fn add_issue(&mut self, login: &str, body: &str) -> Value {
        let number = FIRST_ISSUE + self.issues.len();
        let issue = json!({
            "id": number, "number": number, "node_id": format!("I_{number}"), "state": "open",
            "body": body, "user": {"login": login},
        });
        self.issues.push(issue.clone());
        issue
    }

    fn add_comment(&mut self, number: u64, login: &str, body: &str) -> Value {
        let time = "2026-03-03T09:00:00Z";
        let comment = json!({
            "id": self.comments.len() + 1, "pr": number, "body": body, "user": {"login": login},
            "created_at": time, "updated_at": time,
        });
        self.comments.push(comment.clone());
        comment
    }
}

/// What a token gets when it lacks a permission.
pub fn refusal() -> ResponseTemplate {
    let message = json!({"message": "Resource not accessible by integration"});
    ResponseTemplate::new(403).set_body_json(message)
}
