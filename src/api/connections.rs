//! Connections: how many there may be, and how slow.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::Router;
use axum::http::HeaderValue;
use axum::http::header::CONNECTION;
use axum::response::Response;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::time::Sleep;
use tower_http::set_header::SetResponseHeaderLayer;
use tower_http::timeout::{RequestBodyDeadlineLayer, RequestBodyTimeoutLayer};

use crate::settings::{Settings, seconds};
use crate::store::spool;

/// Never returns. Each connection holds a receiver of `stopping` until its last answer is sent.
pub async fn accept(mut listener: TcpListener, router: Router, settings: &Settings, stopping: &watch::Sender<()>) {
    let places = Arc::new(Semaphore::new(settings.max_connections.get() as usize));
    // While others may be waiting for a place, no connection is kept for a second request.
    let free = places.clone();
    let close = move |_: &Response| (free.available_permits() == 0).then_some(HeaderValue::from_static("close"));
    let time_limit = seconds(settings.client_timeout_s);
    let router = router
        .layer(SetResponseHeaderLayer::overriding(CONNECTION, close))
        .layer(RequestBodyTimeoutLayer::new(time_limit))
        .layer(RequestBodyDeadlineLayer::new(seconds(settings.upload_timeout_s)));
    while let Ok(place) = places.clone().acquire_owned().await {
        let (stream, _) = Listener::accept(&mut listener).await;
        let conversation = converse(stream, router.clone(), time_limit, stopping.subscribe());
        tokio::spawn(async move {
            conversation.await;
            drop(place);
        });
    }
}

/// Serves one connection. `axum::serve` would wait for ever for a client's headers.
async fn converse(mut stream: TcpStream, router: Router, time_limit: Duration, mut stopping: watch::Receiver<()>) {
    stream.set_nodelay(true).ok();
    let outcome = {
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(time_limit).max_buf_size(spool::CHUNK_BYTES);
        let stream = TokioIo::new(WriteTimeout { stream: &mut stream, time_limit, stalled: None });
        let connection = builder.serve_connection(stream, TowerToHyperService::new(router));
        tokio::pin!(connection);
        tokio::select! {
            outcome = connection.as_mut() => outcome,
            _ = stopping.changed() => {
                connection.as_mut().graceful_shutdown();
                connection.await
            }
        }
    };
    drop(stopping);
    // Closing on an upload that was refused early would reset the connection, and lose the answer that says why.
    if outcome.is_ok() {
        tokio::time::timeout(time_limit, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await.ok();
    }
}

/// Gives up on a client that has stopped reading its answer, which hyper has no time limit for.
struct WriteTimeout<'a> {
    stream: &'a mut TcpStream,
    time_limit: Duration,
    stalled: Option<Pin<Box<Sleep>>>,
}

impl AsyncRead for WriteTimeout<'_> {
    fn poll_read(mut self: Pin<&mut Self>, task: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(task, buffer)
    }
}

impl AsyncWrite for WriteTimeout<'_> {
    fn poll_write(self: Pin<&mut Self>, task: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(task, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(mut self: Pin<&mut Self>, task: &mut Context, parts: &[IoSlice]) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write_vectored(task, parts);
        let time_limit = self.time_limit;
        if written.is_ready() {
            self.stalled = None;
            return written;
        }
        let timer = self.stalled.get_or_insert_with(|| Box::pin(tokio::time::sleep(time_limit)));
        timer.as_mut().poll(task).map(|()| Err(io::ErrorKind::TimedOut.into()))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, task: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(task)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, task: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(task)
    }
}
