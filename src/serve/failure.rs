//! The status and the body that each error gets.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

use crate::decide::Problem;
use crate::error::Error;

/// The body of every reply that is not a success.
#[derive(Serialize, JsonSchema)]
pub struct Failure {
    error: Problem,
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let code = self.code();
        let status = match code {
            "schema.invalid" => StatusCode::BAD_REQUEST,
            "serve.unauthorized" => StatusCode::UNAUTHORIZED,
            "engine.out_of_budget" => StatusCode::PAYMENT_REQUIRED,
            "serve.forbidden" => StatusCode::FORBIDDEN,
            "serve.no_route" => StatusCode::NOT_FOUND,
            "serve.wrong_method" => StatusCode::METHOD_NOT_ALLOWED,
            "serve.slow_body" => StatusCode::REQUEST_TIMEOUT,
            "schema.limit_exceeded" | "vendor.too_large" => StatusCode::PAYLOAD_TOO_LARGE,
            "engine.timeout" | "vendor.timeout" => StatusCode::GATEWAY_TIMEOUT,
            // A request holds no distribution, so these are about a vendor's.
            "ir.invalid_probability"
            | "ir.distribution_not_normalized"
            | "engine.invalid_distribution" => StatusCode::BAD_GATEWAY,
            _ => match code.split('.').next() {
                Some("ir" | "engine") => StatusCode::UNPROCESSABLE_ENTITY,
                Some("vendor") => StatusCode::BAD_GATEWAY,
                _ => StatusCode::INTERNAL_SERVER_ERROR,
            },
        };
        tracing::debug!(%status, code, "refused");
        (
            status,
            Json(Failure {
                error: (&self).into(),
            }),
        )
            .into_response()
    }
}
