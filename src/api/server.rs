//! Starting a process, and stopping it.

use std::io::Write;
use std::net::SocketAddr;

use axum::Router;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use utoipa_axum::router::OpenApiRouter;

use super::job::KINDS;
use super::{App, answers, connections, observe, router, routes};
use crate::auth::{self, HOW_TO_MAKE_A_KEY};
use crate::error::{Code, Error, Result};
use crate::queue::{Context, Queue};
use crate::settings::{Settings, seconds};
use crate::store::cases::search;
use crate::store::inputs;
use crate::{cases, challenge, dicom};

/// Runs until SIGTERM or Ctrl-C, then lets requests and running jobs finish.
pub async fn serve(settings: Settings) -> Result<()> {
    let address = settings.listen;
    run(settings, Some(address), routes::all().into()).await
}

/// Like [`serve`], but with no routes except the probes and metrics, and those only if given an address.
pub async fn work(settings: Settings, address: Option<SocketAddr>) -> Result<()> {
    let settings = Settings { dicom_listen: None, ..settings };
    if settings.workers == Some(0) {
        return Err(Error::new(Code::InvalidSettings, "`workers` is 0, so this worker would do nothing: raise it"));
    }
    run(settings, address, OpenApiRouter::into(routes::probes::routes())).await
}

async fn run(settings: Settings, address: Option<SocketAddr>, routes: Router<App>) -> Result<()> {
    let context = Context::open(settings).await?;
    cases::upgrade(&context).await?;
    challenge::upgrade(&context.store).await?;
    inputs::hash_old(&context.store).await?;
    search::index::catch_up(&context.store).await?;
    let listener = match address {
        Some(address) => Some(listen(&context, address).await?),
        None => None,
    };
    let dicom_listener = dicom::listen(&context).await?;
    let greeting = match &listener {
        Some(listener) => format!("listening on http://{}", listener.local_addr().map_err(Error::internal)?),
        None => "waiting for jobs".into(),
    };
    let mut terminate = signal(SignalKind::terminate()).map_err(Error::internal)?;
    let mut interrupt = signal(SignalKind::interrupt()).map_err(Error::internal)?;

    let app = App {
        metrics: observe::install_metrics()?,
        queue: Queue::start(context, KINDS)?,
        answers: answers::Budget::new(),
    };
    let storage = if app.settings.database_url.is_some() { "PostgreSQL and S3" } else { "the data folder" };
    tracing::info!(storage, data_dir = %app.settings.data_dir.display(), "started");
    let stopping = watch::Sender::new(());
    tokio::spawn(dicom::send_reports(app.queue.clone(), stopping.subscribe()));
    if let Some(listener) = dicom_listener {
        tokio::spawn(dicom::accept(listener, app.queue.clone(), stopping.subscribe()));
    }
    let accepting = async {
        match listener {
            Some(listener) => {
                connections::accept(listener, router(app.clone(), routes), &app.settings, &stopping).await
            }
            None => std::future::pending().await,
        }
    };
    // A closed standard output is no reason not to serve.
    writeln!(std::io::stdout(), "{greeting}").ok();
    tokio::select! {
        () = accepting => {}
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }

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

async fn listen(context: &Context, address: SocketAddr) -> Result<TcpListener> {
    if auth::is_open(&context.store).await? {
        let data_dir = context.settings.data_dir.display();
        let cure = format!("make a key first, with `{HOW_TO_MAKE_A_KEY} --data-dir {data_dir}`");
        if !address.ip().to_canonical().is_loopback() {
            let detail = format!("{address} would show every film to the network: {cure}");
            return Err(Error::new(Code::InvalidSettings, detail));
        }
        tracing::info!("this server has no key, so it trusts this machine; before any proxy or tunnel, {cure}");
    }
    TcpListener::bind(address).await.map_err(|cause| {
        Error::new(Code::InvalidSettings, format!("can't listen on {address}: {cause}; choose another with --listen"))
    })
}
