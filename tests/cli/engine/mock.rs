//! A loopback server that speaks every vendor's format, and can fail in ways that HTTP mocks
//! cannot.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

pub const KEY: &str = "sk-test-4f9c";
pub const VENDORS: [&str; 5] = ["jev", "d1", "openai", "openai-compatible", "anthropic"];
/// A healthy reply gives 0.9 to whichever of these is among the options.
const FAVOURITES: [&str; 4] = ["yes", "fix", "high", "cache_churn"];

#[derive(Debug, Clone)]
pub struct Seen {
    /// Counts from 0.
    pub number: usize,
    pub path: String,
    pub head: String,
    pub body: Value,
}

pub enum Reply {
    Json(Value),
    /// A status, header lines, and a body.
    Raw(u16, String, String),
    /// Half of a healthy reply.
    Cut,
    /// Nothing, until the client gives up.
    Hang,
}

impl Reply {
    pub fn too_large() -> Self {
        let body = json!({"detail": {"error_type": "max_tokens_exceeded"}});
        Self::Raw(400, String::new(), body.to_string())
    }
}

pub struct Mock {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Mock {
    pub fn healthy() -> Self {
        Self::new(Seen::reply)
    }

    pub fn new(respond: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (seen, respond) = (Arc::new(Mutex::new(Vec::new())), Arc::new(respond));
        let log = Arc::clone(&seen);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (log, respond) = (Arc::clone(&log), Arc::clone(&respond));
                thread::spawn(move || converse(stream, &log, &*respond));
            }
        });
        Self { url, seen }
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    pub fn wait_for(&self, requests: usize) {
        let started = Instant::now();
        while self.seen.lock().unwrap().len() < requests {
            assert!(
                started.elapsed() < Duration::from_secs(60),
                "no request came"
            );
            thread::sleep(Duration::from_millis(5));
        }
    }

    /// Points every vendor here, so that none can reach its real host.
    pub fn serve<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let versioned = format!("{}/v1", self.url);
        command
            .envs(
                ["TYPESAFE_BASE_URL", "D1_URL", "ANTHROPIC_BASE_URL"].map(|name| (name, &self.url)),
            )
            .env("OPENAI_BASE_URL", &versioned)
            .env("GIT_DECIDE_VENDORS_OPENAI_COMPATIBLE_BASE_URL", &versioned)
            .envs(
                ["TYPESAFE_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY"].map(|name| (name, KEY)),
            )
    }
}

fn converse(
    mut stream: TcpStream,
    log: &Mutex<Vec<Seen>>,
    respond: &dyn Fn(&Seen) -> Reply,
) -> Option<()> {
    let (mut reader, mut head) = (BufReader::new(stream.try_clone().ok()?), String::new());
    while reader.read_line(&mut head).ok()? > 2 {}
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).ok()?;
    let path = head.split(' ').nth(1)?.to_owned();
    let seen = {
        let mut log = log.lock().unwrap();
        let seen = Seen {
            number: log.len(),
            path,
            head,
            body: serde_json::from_slice(&body).unwrap_or_default(),
        };
        log.push(seen.clone());
        seen
    };
    let (status, headers, body, withheld) = match respond(&seen) {
        Reply::Json(body) => (200, String::new(), body.to_string(), 0),
        Reply::Raw(status, headers, body) => (status, headers, body, 0),
        Reply::Cut => (200, String::new(), seen.healthy().to_string(), 20),
        Reply::Hang => return reader.read(&mut [0]).ok().map(drop),
    };
    let (length, sent) = (body.len(), &body[..body.len() - withheld]);
    let reply = format!(
        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: \
         {length}\r\n{headers}\r\n{sent}"
    );
    stream.write_all(reply.as_bytes()).ok()
}

impl Seen {
    /// An error that may be retried at once. It quotes the key, as some vendors' errors do.
    pub fn error(&self, status: u16) -> Reply {
        let key = self
            .head
            .lines()
            .find(|line| line.starts_with("authorization"));
        let body = json!({"error": {"message": key.unwrap_or("no luck")}});
        Reply::Raw(status, "retry-after: 0\r\n".into(), body.to_string())
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.body.to_string().contains(text)
    }

    pub fn reply(&self) -> Reply {
        Reply::Json(self.healthy())
    }

    /// Lists options and answers in the reverse of the order they were asked in.
    pub fn healthy(&self) -> Value {
        let body = &self.body;
        let mut reply = match self.path.as_str() {
            "/v1/systemone" => {
                let questions = body["questions"].as_object().unwrap().iter().rev();
                let answers = questions
                    .map(|(id, it)| (id.clone(), native(&it["type"], names(&it["criteria"], ""))));
                json!({"answers": answers.collect::<Map<_, _>>()})
            }
            "/ask" => json!({"answer": native(&body["type"], names(&body["opts"], "/0"))}),
            "/v1/decisions" => {
                json!({"answers": list(&body["questions"]).rev().map(decision).collect::<Value>()})
            }
            "/v1/chat/completions" => {
                let tokens = letters(self.prompt())
                    .map(|(letter, p)| json!({"token": letter, "logprob": p.ln()}));
                json!({"choices": [{"logprobs": {"content": [{"top_logprobs": tokens.collect::<Value>()}]}}]})
            }
            "/v1/messages" => {
                let questions = self.prompt().split("\n\n").skip(1);
                let stated = questions.map(|it| {
                    (
                        it.split(':').next().unwrap(),
                        letters(it).collect::<Value>(),
                    )
                });
                let text = json!({"type": "text", "text": stated.collect::<Value>().to_string()});
                json!({"stop_reason": "end_turn", "content": [{"type": "thinking"}, text]})
            }
            other => panic!("no vendor has the route {other}"),
        };
        reply["model"] = json!("/models/mock-1");
        reply["usage"] = json!({"input_tokens": 100_000, "output_tokens": 0});
        reply
    }

    fn prompt(&self) -> &str {
        self.body["messages"][0]["content"].as_str().unwrap()
    }
}

fn list(value: &Value) -> std::slice::Iter<'_, Value> {
    value.as_array().map_or(&[][..], Vec::as_slice).iter()
}

fn names<'a>(options: &'a Value, pointer: &str) -> Vec<&'a str> {
    match options.as_object() {
        Some(options) => options.keys().map(String::as_str).collect(),
        None => list(options)
            .filter_map(|option| option.pointer(pointer)?.as_str())
            .collect(),
    }
}

fn figures(names: &[&str]) -> Vec<(usize, f64)> {
    let figure = |name| {
        if FAVOURITES.contains(name) {
            0.9
        } else {
            0.1 / (names.len() - 1) as f64
        }
    };
    names.iter().map(figure).enumerate().rev().collect()
}

fn native(kind: &Value, names: Vec<&str>) -> Value {
    if kind == "noul" {
        return json!({"type": kind, "noul": 0.9});
    }
    let key = |index: usize| {
        if kind == "score" {
            index.to_string()
        } else {
            names[index].to_owned()
        }
    };
    let figures = figures(&names)
        .into_iter()
        .map(|(index, p)| (key(index), p));
    json!({"type": kind, "probabilities": figures.collect::<Value>()})
}

fn decision(question: &Value) -> Value {
    let (kind, name) = (&question["type"], &question["name"]);
    if kind == "predicate" {
        return json!({"type": kind, "name": name, "probability": 0.9});
    }
    let names = [
        names(&question["choices"], "/value"),
        names(&question["levels"], "/label"),
    ]
    .concat();
    let figures = figures(&names)
        .into_iter()
        .map(|(index, p)| match kind == "score" {
            true => json!({"value": index, "label": names[index], "probability": p}),
            false => json!({"value": names[index], "probability": p}),
        });
    json!({"type": kind, "name": name, "probabilities": figures.collect::<Value>()})
}

/// The figure for each line such as `B. fix: repairs a defect`.
fn letters(prompt: &str) -> impl Iterator<Item = (&str, f64)> {
    let options = prompt
        .lines()
        .filter_map(|line| line.split_once(". "))
        .filter(|(letter, _)| letter.len() == 1);
    let (letters, names): (Vec<_>, Vec<_>) = options
        .map(|(letter, it)| (letter, it.split(':').next().unwrap()))
        .unzip();
    figures(&names)
        .into_iter()
        .map(move |(index, p)| (letters[index], p))
}
