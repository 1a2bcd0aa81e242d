//! The server's description of itself, generated from the types that it reads and writes.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::failure::Failure;
use super::system_one::{SystemOneRequest, SystemOneResponse};
use crate::decide::{Request, Response};

pub const DECIDE: &str = "/v1/decide";
pub const BATCH: &str = "/v1/decide/batch";
pub const SYSTEM_ONE: &str = "/v1/systemone";
pub const MODELS: &str = "/v1/models";
pub const HEALTH: &str = "/health";
pub const DESCRIPTION: &str = "/openapi.json";

pub fn description() -> Value {
    let mut types = SchemaSettings::draft2020_12()
        .with(|settings| settings.definitions_path = "/components/schemas".into())
        .into_generator();
    let content = |schema: Schema| json!({"application/json": {"schema": schema}});
    let failure = content(types.subschema_for::<Failure>());
    let post = |summary: &str, parameters: &Value, request, response| {
        json!({"post": {
            "summary": summary,
            "parameters": parameters,
            "requestBody": {"required": true, "content": content(request)},
            "responses": {
                "200": {"description": "Answered; abstaining is an answer", "content": content(response)},
                "default": {"description": "Refused or failed", "content": failure},
            },
        }})
    };
    let get = |summary: &str| json!({"get": {"summary": summary, "responses": {"200": {"description": "OK"}}}});
    let trace = json!([{"name": "trace", "in": "query", "schema": {"type": "boolean"}}]);
    let paths = json!({
        DECIDE: post(
            "Answer a canonical request",
            &trace,
            types.subschema_for::<Request>(),
            types.subschema_for::<Response>(),
        ),
        BATCH: post(
            "Answer up to 16 canonical requests, in order",
            &trace,
            types.subschema_for::<Vec<Request>>(),
            types.subschema_for::<Vec<Response>>(),
        ),
        SYSTEM_ONE: post(
            "Answer a request in the shape of TypeSafe's System One",
            &json!([]),
            types.subschema_for::<SystemOneRequest>(),
            types.subschema_for::<SystemOneResponse>(),
        ),
        MODELS: get("The models on the ladder, as System One lists them"),
        HEALTH: get("Whether the server is up; needs no token"),
        DESCRIPTION: get("This description"),
    });
    json!({
        "openapi": "3.1.0",
        "info": {"title": "git decide serve", "version": env!("CARGO_PKG_VERSION")},
        "paths": paths,
        "security": [{}, {"token": []}],
        "components": {
            "schemas": types.take_definitions(true),
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    })
}
