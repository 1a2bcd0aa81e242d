use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use super::mock::{Mock, Reply};
use crate::support::{Run, Sandbox};

struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start(command: &mut Command) -> Self {
        command
            .args(["--listen", "127.0.0.1:0", "-q"])
            .stdout(Stdio::piped());
        let (mut process, mut url) = (command.spawn().unwrap(), String::new());
        BufReader::new(process.stdout.take().unwrap())
            .read_line(&mut url)
            .unwrap();
        Self {
            process,
            address: url.trim().trim_start_matches("http://").to_owned(),
        }
    }

    /// `headers` are whole lines, and include `host`.
    fn send(&self, route: &str, headers: &str, body: &str) -> (u16, Value) {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let head = format!(
            "{route} HTTP/1.1\r\n{headers}\r\nconnection: close\r\ncontent-length: {}",
            body.len()
        );
        stream
            .write_all(format!("{head}\r\n\r\n{body}").as_bytes())
            .unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        (
            head[9..12].parse().unwrap(),
            serde_json::from_str(body).unwrap(),
        )
    }

    fn call(&self, route: &str, body: impl ToString) -> (u16, Value) {
        self.send(route, "host: localhost", &body.to_string())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process
            .kill()
            .and_then(|()| self.process.wait())
            .unwrap();
    }
}

fn request(state: &str) -> Value {
    json!({"state": {"text": state}, "questions": [{"id": "q", "type": "boolean", "text": "Green?"}]})
}

#[test]
fn it_answers_as_ask_does() {
    let sandbox = Sandbox::new();
    let server = Server::start(&mut sandbox.command(&["serve"]));
    let asked = sandbox
        .command(&["ask", "--trace"])
        .run_with_input(request("green").to_string())
        .json();
    assert_eq!(
        server.call("POST /v1/decide?trace=true", request("green")),
        (200, asked)
    );
    let (status, responses) = server.call("POST /v1/decide/batch", json!(vec![request("s"); 16]));
    assert_eq!(
        (
            status,
            &responses[15]["outcome"],
            responses[15].get("trace")
        ),
        (200, &json!("abstain"), None)
    );
}

#[test]
fn each_refusal_has_a_status_and_a_code() {
    let server = Server::start(&mut Sandbox::new().command(&["serve"]));
    for (route, body, status, code) in [
        ("POST /v1/decide", "[".repeat(1000), 400, "schema.invalid"),
        (
            "POST /v1/decide",
            r#"{"state": {}, "questions": []}"#.into(),
            422,
            "ir.empty_questions",
        ),
        (
            "POST /v1/decide",
            " ".repeat((1 << 20) + 1),
            413,
            "schema.limit_exceeded",
        ),
        (
            "POST /v1/decide/batch",
            json!(vec![request("s"); 17]).to_string(),
            413,
            "schema.limit_exceeded",
        ),
        ("GET /v1/decide", String::new(), 405, "serve.wrong_method"),
        ("GET /", String::new(), 404, "serve.no_route"),
    ] {
        let reply = server.call(route, body);
        assert_eq!((reply.0, &reply.1["error"]["code"]), (status, &json!(code)));
    }
}

#[test]
fn host_origin_and_token_are_checked() {
    let server = Server::start(
        Sandbox::new()
            .command(&["serve"])
            .env("GIT_DECIDE_SERVE_TOKEN", "sesame"),
    );
    for (route, headers, status) in [
        ("GET /health", "host: localhost", 200),
        ("GET /health", "host: shop.example", 403),
        (
            "GET /health",
            "host: localhost\r\norigin: https://shop.example",
            403,
        ),
        ("GET /openapi.json", "host: localhost", 401),
        (
            "GET /openapi.json",
            "host: localhost\r\nauthorization: Bearer sesam",
            401,
        ),
        (
            "GET /openapi.json",
            "host: localhost\r\nauthorization: Bearer sesame",
            200,
        ),
    ] {
        assert_eq!(server.send(route, headers, "").0, status, "{headers}");
    }
}

#[test]
fn all_clients_share_one_budget_and_one_failure_stops_no_other() {
    let mock = Mock::new(|seen| {
        if seen.number == 0 {
            seen.error(401)
        } else {
            seen.reply()
        }
    });
    let sandbox = Sandbox::new();
    let server = Server::start(mock.serve(&mut sandbox.command(&[
        "serve",
        "--vendor",
        "jev",
        "--max-calls",
        "6",
    ])));
    assert_eq!(server.call("POST /v1/decide", request("first")).0, 502);
    let mut statuses = std::thread::scope(|scope| {
        let server = &server;
        let client = |number: usize| {
            scope.spawn(move || {
                server
                    .call("POST /v1/decide", request(&number.to_string()))
                    .0
            })
        };
        std::array::from_fn::<_, 8, _>(client).map(|client| client.join().unwrap())
    });
    statuses.sort_unstable();
    assert_eq!(
        (statuses, mock.seen().len()),
        ([200, 200, 200, 200, 200, 402, 402, 402], 6)
    );
}

/// `request`, with so many seconds to answer it in.
fn hurried(mut request: Value, seconds: f64) -> Value {
    request["limits"] = json!({"seconds": seconds});
    request
}

/// Runs `meanwhile` on a server whose vendor holds back its reply to `request("held")`.
fn while_one_is_held(
    concurrency: &str,
    meanwhile: impl FnOnce(&Server),
) -> (Server, Mock, Sandbox) {
    let (release, released) = std::sync::mpsc::channel::<()>();
    let released = std::sync::Mutex::new(released);
    let mock = Mock::new(move |seen| {
        if seen.number == 0 && released.lock().unwrap().recv().is_err() {
            return Reply::Cut;
        }
        seen.reply()
    });
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["serve", "--vendor", "jev", "--max-calls", "2"]);
    let server = Server::start(
        mock.serve(&mut command)
            .env("GIT_DECIDE_VENDORS_CONCURRENCY", concurrency),
    );
    std::thread::scope(|scope| {
        let (release, held) = (
            release,
            scope.spawn(|| server.call("POST /v1/decide", request("held")).0),
        );
        mock.wait_for(1);
        meanwhile(&server);
        release.send(()).unwrap();
        assert_eq!(held.join().unwrap(), 200);
    });
    (server, mock, sandbox)
}

#[test]
fn a_request_that_times_out_in_the_queue_costs_no_call() {
    let (server, mock, _sandbox) = while_one_is_held("1", |server| {
        assert_eq!(
            server
                .call("POST /v1/decide", hurried(request("queued"), 0.2))
                .0,
            504
        );
    });
    assert_eq!(
        (
            server.call("POST /v1/decide", request("next")).0,
            mock.seen().len()
        ),
        (200, 2)
    );
}

#[test]
fn only_the_same_question_waits_for_one_in_flight_and_only_within_its_time() {
    while_one_is_held("8", |server| {
        assert_eq!(
            server
                .call("POST /v1/decide", hurried(request("held"), 0.2))
                .0,
            504
        );
        let other = request("held").to_string().replace("Green", "Red");
        assert_eq!(server.call("POST /v1/decide", other).0, 200);
    });
}

#[test]
fn one_server_can_be_the_jev_of_another() {
    let (sandbox, mock) = (Sandbox::new(), Mock::healthy());
    let server = Server::start(mock.serve(&mut sandbox.command(&["serve", "--vendor", "openai"])));
    assert_eq!(
        server.call("GET /v1/models", "").1["models"][0]["name"],
        "gpt-6-luna"
    );
    let mut command =
        sandbox.command(&["ask", "s", "Kind?", "new feature", "fix", "--vendor", "jev"]);
    mock.serve(&mut command)
        .env("TYPESAFE_BASE_URL", format!("http://{}", server.address));
    assert!(command.run().success().stdout.starts_with("accept: fix\n"));
}
