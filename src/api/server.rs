//! Listening, and stopping.

use std::io::Write;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tower_http::timeout::{RequestBodyDeadlineLayer, RequestBodyTimeoutLayer};

use super::{App, observe, router, spool};
use crate::auth::{self, HOW_TO_MAKE_A_KEY};
use crate::error::{Code, Error, Result};
use crate::jobs::{Context, Queue};
use crate::settings::{Settings, seconds};

/// Runs until SIGTERM or Ctrl-C, then lets requests and running jobs finish.
pub async fn serve(settings: Settings) -> Result<()> {
    let context = Context::open(settings).await?;
    let mut listener = listen(&context).await?;
    let address = listener.local_addr().map_err(Error::internal)?;
    let mut terminate = signal(SignalKind::terminate()).map_err(Error::internal)?;
    let mut interrupt = signal(SignalKind::interrupt()).map_err(Error::internal)?;

    let app = App { metrics: observe::install_metrics()?, queue: Queue::start(context), uploads: spool::Budget::new() };
    let patience = seconds(app.settings.client_timeout_s);
    let router = router(app.clone())
        .layer(RequestBodyTimeoutLayer::new(patience))
        .layer(RequestBodyDeadlineLayer::new(seconds(app.settings.upload_timeout_s)));
    // A closed standard output is no reason not to serve.
    writeln!(std::io::stdout(), "listening on http://{address}").ok();

    let stopping = watch::Sender::new(());
    loop {
        tokio::select! {
            (stream, _) = Listener::accept(&mut listener) => {
                tokio::spawn(converse(stream, router.clone(), patience, stopping.subscribe()));
            }
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
        }
    }
    drop(listener);
    tracing::info!("stopping once requests and running jobs have ended");
    stopping.send_replace(());
    let drained = async {
        tokio::join!(app.queue.drain(), stopping.closed());
        app.store.close().await;
    };
    tokio::select! {
        () = drained => {}
        _ = interrupt.recv() => {}
        () = tokio::time::sleep(seconds(app.settings.drain_timeout_s)) => {
            tracing::warn!("out of time: unfinished jobs will run at the next start");
        }
    }
    Ok(())
}

async fn listen(context: &Context) -> Result<TcpListener> {
    let Settings { listen, data_dir, .. } = &context.settings;
    let open = auth::is_open(&context.store).await?;
    if open && !listen.ip().to_canonical().is_loopback() {
        let cure = format!("make a key first, with `{HOW_TO_MAKE_A_KEY} --data-dir {}`", data_dir.display());
        return Err(Error::new(
            Code::InvalidSettings,
            format!("{listen} would show every film to the network: {cure}"),
        ));
    }
    let listener = TcpListener::bind(listen).await.map_err(|cause| {
        Error::new(Code::InvalidSettings, format!("can't listen on {listen}: {cause}; choose another with --listen"))
    })?;
    tracing::info!(data_dir = %data_dir.display(), needs_key = !open, "started");
    Ok(listener)
}

/// Serves one connection. `axum::serve` would wait for ever for a client's headers.
async fn converse(mut stream: TcpStream, router: Router, patience: Duration, mut stopping: watch::Receiver<()>) {
    stream.set_nodelay(true).ok();
    let outcome = {
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(patience).max_buf_size(spool::CHUNK_BYTES);
        let connection = builder.serve_connection(TokioIo::new(&mut stream), TowerToHyperService::new(router));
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
        tokio::time::timeout(patience, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await.ok();
    }
}
