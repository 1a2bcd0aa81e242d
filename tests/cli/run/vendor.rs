//! A System One vendor on loopback.

use serde_json::{Value, json};
use wiremock::matchers::method;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use crate::support::{Output, Repo, Run};

pub struct Vendor {
    server: MockServer,
    runtime: tokio::runtime::Runtime,
}

impl Vendor {
    /// It says yes with probability `p_yes`, and picks the first option of a choice.
    pub fn answering(p_yes: f64) -> Self {
        Self::start(move |request| {
            let body: Value = request.body_json().unwrap();
            let answer = |(id, question): (&String, &Value)| {
                let Some(options) = question["criteria"]
                    .as_object()
                    .filter(|_| question["type"] == "choice")
                else {
                    return (id.clone(), json!({"type": "noul", "noul": p_yes}));
                };
                let sure_of_first =
                    |(index, name): (usize, &String)| (name.clone(), json!(u8::from(index == 0)));
                let probabilities: Value = options.keys().enumerate().map(sure_of_first).collect();
                (
                    id.clone(),
                    json!({"type": "choice", "probabilities": probabilities}),
                )
            };
            let answers: Value = body["questions"]
                .as_object()
                .unwrap()
                .iter()
                .map(answer)
                .collect();
            ResponseTemplate::new(200)
                .set_body_json(json!({"model": "jev-test", "answers": answers}))
        })
    }

    /// It answers yes-or-no questions, and leaves out every choice.
    pub fn without_choices() -> Self {
        Self::start(|request| {
            let body: Value = request.body_json().unwrap();
            let questions = body["questions"].as_object().unwrap().iter();
            let nouls = questions.filter(|(_, question)| question["type"] == "noul");
            let answers: Value = nouls
                .map(|(id, _)| (id.clone(), json!({"type": "noul", "noul": 0.9})))
                .collect();
            ResponseTemplate::new(200).set_body_json(json!({"answers": answers}))
        })
    }

    pub fn refusing() -> Self {
        Self::start(|_| ResponseTemplate::new(401))
    }

    fn start(respond: impl Fn(&Request) -> ResponseTemplate + Send + Sync + 'static) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        let server = runtime.block_on(MockServer::start());
        runtime.block_on(
            Mock::given(method("POST"))
                .respond_with(respond)
                .mount(&server),
        );
        Self { server, runtime }
    }

    /// `git decide ARGS`, with vendor `jev` pointed here.
    pub fn decide(&self, repo: &Repo, args: &[&str]) -> Output {
        let mut command = repo.command(args);
        command
            .env("TYPESAFE_BASE_URL", self.server.uri())
            .env("TYPESAFE_API_KEY", "test-key")
            .run()
    }

    pub fn bodies(&self) -> Vec<Value> {
        let requests = self
            .runtime
            .block_on(self.server.received_requests())
            .unwrap();
        requests
            .iter()
            .map(|request| request.body_json().unwrap())
            .collect()
    }

    pub fn questions(&self) -> usize {
        self.bodies()
            .iter()
            .map(|body| body["questions"].as_object().unwrap().len())
            .sum()
    }
}
