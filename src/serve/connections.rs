//! Accepts connections, within limits that `axum::serve` does not offer.

use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;

#[derive(Clone, Copy)]
pub struct Limits {
    /// Further clients wait in the system's backlog.
    pub connections: usize,
    /// The time for a request's headers to arrive. It also limits an idle connection.
    pub header_time: Duration,
}

/// Serves until `shutdown`, then finishes the requests under way.
pub async fn accept(
    mut listener: TcpListener,
    routes: Router,
    limits: Limits,
    shutdown: impl Future<Output = ()>,
) {
    let mut open = JoinSet::new();
    let mut shutdown = pin!(shutdown);
    let (keep_open, closing) = watch::channel(());
    loop {
        tokio::select! {
            // This `accept` waits out a failure, such as a lack of file descriptors.
            (stream, _) = Listener::accept(&mut listener), if open.len() < limits.connections => {
                open.spawn(converse(stream, routes.clone(), limits, closing.clone()));
            }
            Some(_) = open.join_next() => {}
            () = &mut shutdown => break,
        }
    }
    drop((listener, keep_open));
    while open.join_next().await.is_some() {}
}

async fn converse(
    stream: TcpStream,
    routes: Router,
    limits: Limits,
    mut closing: watch::Receiver<()>,
) {
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(limits.header_time)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes));
    let mut connection = pin!(connection);
    let ended = tokio::select! {
        ended = &mut connection => ended,
        _ = closing.changed() => {
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    };
    if let Err(cause) = ended {
        tracing::debug!(%cause, "connection closed");
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::time::Instant;

    use super::*;

    #[test]
    fn a_client_that_never_ends_its_headers_holds_its_place_only_for_a_while() {
        let limits = Limits {
            connections: 1,
            header_time: Duration::from_millis(300),
        };
        let runtime = crate::http::runtime().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let send = |text: &str| {
            let mut stream = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
            stream
                .set_read_timeout(Some(Duration::from_secs(20)))
                .unwrap();
            stream.write_all(text.as_bytes()).unwrap();
            stream
        };
        let _slow = send("GET / HTTP/1.1\r\n");
        let mut next = send("GET / HTTP/1.1\r\n\r\n");
        let started = Instant::now();
        let client = async {
            let mut status = [0; 12];
            let read = move || next.read_exact(&mut status).map(|()| status);
            let status = tokio::task::spawn_blocking(read).await.unwrap().unwrap();
            assert_eq!(&status, b"HTTP/1.1 404");
            assert!(started.elapsed() >= limits.header_time);
        };
        runtime.block_on(accept(listener, Router::new(), limits, client));
    }
}
