//! One remote vendor as the user has set it up: its model, what it is sent, and what that costs.

use std::sync::OnceLock;

use serde_json::{Value, json};

use super::Spent;
use super::allowance::Terms;
use super::embedded::Identity;
use super::transport::Transport;
use super::wire::Wire;
use crate::config::{VendorConfig, VendorsConfig};
use crate::decide::{self, Question, Scoring};
use crate::digest::sha256_hex;
use crate::error::{Error, Result};
use crate::{http, text};

pub struct Remote {
    pub wire: &'static Wire,
    pub model: String,
    pub shared: VendorsConfig,
    /// Made on first use, so that a missing key matters only when there is something to ask.
    transport: OnceLock<Result<Transport>>,
}

impl Remote {
    pub fn new(wire: &'static Wire, config: &VendorsConfig) -> Self {
        let model = (wire.settings)(config).model.clone();
        let model = model.or_else(|| http::env(wire.model_variable?));
        Self {
            wire,
            model: model.unwrap_or_else(|| wire.default_model.to_owned()),
            shared: config.clone(),
            transport: OnceLock::new(),
        }
    }

    pub fn identity(&self) -> Identity<'_> {
        Identity {
            vendor: self.wire.name,
            model: without_folders(&self.model),
            method: self.wire.method,
        }
    }

    /// Differs whenever a question about `state` could get another answer.
    pub fn cache_name(&self, state: &str) -> String {
        let wire = self.wire;
        let own = self.settings();
        let asked = json!([
            wire.name,
            wire.method,
            wire.url(own),
            self.model,
            own.extra_body,
            state
        ]);
        sha256_hex(asked.to_string(), 32)
    }

    /// The calls that a question takes if nothing goes wrong.
    pub fn calls(&self, question: &Question, terms: Terms) -> u64 {
        if terms.counts_resending {
            (self.wire.sendings)(question)
        } else {
            1
        }
    }

    /// The bodies that put `questions` to this vendor.
    pub fn bodies(&self, state: &str, questions: &[&Question]) -> Result<Vec<Value>> {
        let mut bodies = Vec::new();
        for batch in questions.chunks(self.wire.batch) {
            bodies.extend((self.wire.write)(&self.model, state, batch)?);
        }
        for body in bodies.iter_mut().filter_map(Value::as_object_mut) {
            for (field, value) in &self.settings().extra_body {
                // TOML has no null.
                match value == "" {
                    true => body.shift_remove(field),
                    false => body.insert(field.clone(), value.clone()),
                };
            }
        }
        Ok(bodies)
    }

    /// The checked figures in `reply`. `position` is as the wire's `read` takes it.
    pub fn read(&self, position: usize, question: &Question, reply: &Value) -> Result<Scoring> {
        let reported = (self.wire.read)(position, question, reply)?;
        let model = without_folders(reply["model"].as_str().unwrap_or(&self.model));
        Ok(Scoring {
            probabilities: decide::check_reported(&question.keys(), &reported.probabilities)?,
            model: text::shorten(&text::terminal(model), 100).into_owned(),
            coverage: reported.coverage,
        })
    }

    pub fn transport(&self) -> &Result<Transport> {
        self.transport
            .get_or_init(|| Transport::new(self.wire, &self.shared))
    }

    fn settings(&self) -> &VendorConfig {
        (self.wire.settings)(&self.shared)
    }

    pub fn attribute(&self, error: Error) -> Error {
        error.at(format_args!("vendor {}", self.wire.name))
    }

    pub fn cost_of(&self, reply: &Value) -> Spent {
        let usage = &reply["usage"];
        let own = self.settings();
        let tokens = |names: [&str; 2]| names.iter().find_map(|name| usage[*name].as_u64());
        let input = tokens(["input_tokens", "prompt_tokens"]);
        let output = tokens(["output_tokens", "completion_tokens"]).unwrap_or(0);
        let listed = || {
            let for_input = input? as f64 * own.input_price.or(self.wire.input_price)?;
            let is_output_free = output == 0 || self.wire.input_price.is_some();
            let for_output = output as f64 * own.output_price.or(is_output_free.then_some(0.0))?;
            Some((for_input + for_output) / 1e6)
        };
        Spent::on_reply(
            input.unwrap_or(0),
            output,
            usage["cost"].as_f64().or_else(listed),
        )
    }
}

/// Local servers name a model by its path, and no path may reach a ledger.
fn without_folders(model: &str) -> &str {
    model
        .rsplit(['/', '\\'])
        .find(|part| !part.is_empty())
        .unwrap_or(model)
}
