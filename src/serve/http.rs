//! The HTTP server: its routes and its limits.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{Request as HttpRequest, State};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router};
use futures_util::StreamExt;
use serde::Serialize;
use serde_json::json;
use tokio::net::TcpListener;

use super::connections::{self, Limits};
use super::guard::{Guard, TOKEN_VARIABLE};
use super::{Engine, openapi, system_one};
use crate::decide::{MAX_INPUT_BYTES, Request};
use crate::error::{Error, Result};
use crate::http::Secret;
use crate::ui::Ui;

const LIMITS: Limits = Limits {
    connections: 256,
    header_time: Duration::from_secs(30),
};
const BODY_TIMEOUT: Duration = Duration::from_secs(30);
/// Requests beyond this many wait their turn.
const MAX_DECIDING: usize = 64;

/// Serves until interrupted, then finishes the requests under way. Prints its address once it
/// listens.
pub fn serve(address: SocketAddr, engine: Engine, ui: &Ui) -> Result<()> {
    let guard = Arc::new(Guard::new(address, Secret::from_env(TOKEN_VARIABLE))?);
    let cannot_listen = |cause| {
        Error::new(
            "serve.listen",
            format!("cannot listen on {address}: {cause}"),
        )
        .with_hint("choose another address with --listen; port 0 takes any free one")
    };
    // The engine has runtimes of its own, which must not be dropped inside this one.
    let engine = Arc::new(engine);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(MAX_DECIDING)
        .enable_all()
        .build()
        .map_err(cannot_listen)?;
    runtime.block_on(async {
        let listener = TcpListener::bind(address).await.map_err(cannot_listen)?;
        ui.print(format!(
            "http://{}\n",
            listener.local_addr().map_err(cannot_listen)?
        ))?;
        ui.note("Listening; /openapi.json describes the routes. Stop with Ctrl-C.");
        let routes = routes(Arc::clone(&engine), guard);
        connections::accept(listener, routes, LIMITS, interrupted()).await;
        Ok(())
    })
}

fn routes(engine: Arc<Engine>, guard: Arc<Guard>) -> Router {
    let one = deciding(|engine, body, traced| {
        Ok(engine.decide(Request::from_json(body)?, traced)?.0.response)
    });
    let batch = deciding(|engine, body, traced| {
        let decided = engine
            .decide_all(&Request::batch_from_json(body)?, traced)
            .0?;
        Ok(decided
            .into_iter()
            .map(|decided| decided.response)
            .collect::<Vec<_>>())
    });
    let no_route = || async {
        Error::new("serve.no_route", "there is no such route").with_hint("/openapi.json lists them")
    };
    let wrong_method = || async {
        Error::new("serve.wrong_method", "this route takes another method")
            .with_hint("/openapi.json lists them")
    };
    Router::new()
        .route(openapi::DECIDE, one)
        .route(openapi::BATCH, batch)
        .route(
            openapi::SYSTEM_ONE,
            deciding(|engine, body, _| system_one::answer(engine, body)),
        )
        .route(openapi::MODELS, get(Json(system_one::models(&engine))))
        .route(openapi::HEALTH, get(Json(json!({"status": "ok"}))))
        .route(
            openapi::DESCRIPTION,
            get(|| async { Json(openapi::description()) }),
        )
        .fallback(no_route)
        .method_not_allowed_fallback(wrong_method)
        .layer(middleware::from_fn_with_state(guard, admit))
        .with_state(engine)
}

async fn admit(
    State(guard): State<Arc<Guard>>,
    request: HttpRequest,
    next: Next,
) -> Result<Response> {
    guard.check_source(request.headers())?;
    if request.uri().path() != openapi::HEALTH {
        guard.check_token(request.headers())?;
    }
    Ok(next.run(request).await)
}

/// A route that hands its body, and whether a trace is wanted, to blocking work.
/// The work runs to its end even if the client leaves, so a paid answer is always kept.
fn deciding<T: Serialize + 'static>(
    work: fn(&Engine, &[u8], bool) -> Result<T>,
) -> MethodRouter<Arc<Engine>> {
    post(
        move |State(engine): State<Arc<Engine>>, request: HttpRequest| async move {
            let query = request.uri().query().unwrap_or_default();
            let traced = query
                .split('&')
                .any(|pair| matches!(pair, "trace" | "trace=true" | "trace=1"));
            let body = tokio::time::timeout(BODY_TIMEOUT, read_body(request))
                .await
                .map_err(|_| {
                    Error::new("serve.slow_body", "the body took more than 30 s to arrive")
                        .with_hint("send it again")
                })??;
            let reply = move || work(&engine, &body, traced).map(Json).into_response();
            tokio::task::spawn_blocking(reply)
                .await
                .map_err(|cause| Error::new("serve.internal", cause))
        },
    )
}

async fn read_body(request: HttpRequest) -> Result<Bytes> {
    let mut chunks = request.into_body().into_data_stream();
    let mut body = Vec::new();
    while let Some(chunk) = chunks.next().await {
        body.extend(chunk.map_err(|cause| Error::new("schema.invalid", cause))?);
        if body.len() > MAX_INPUT_BYTES {
            // That is enough for the parser to refuse it.
            break;
        }
    }
    Ok(body.into())
}

async fn interrupted() {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        if let Ok(mut terminated) = signal(SignalKind::terminate()) {
            tokio::select! {
                _ = terminated.recv() => return,
                Ok(()) = tokio::signal::ctrl_c() => return,
            }
        }
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending::<()>().await;
    }
}
