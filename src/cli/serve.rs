use std::io::IsTerminal;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::api;
use crate::error::{Error, Result};
use crate::settings::{LogFormat, LogLevel, Settings};

#[derive(clap::Args)]
pub struct Args {
    /// Address and port; any but loopback needs a key [default: 127.0.0.1:8080]
    #[arg(long, value_name = "ADDR", value_parser = address)]
    listen: Option<SocketAddr>,
    #[command(flatten)]
    place: Place,
}

#[derive(clap::Args)]
pub struct WorkerArgs {
    /// Serve /healthz, /readyz and /metrics here [default: nowhere]
    #[arg(long, value_name = "ADDR", value_parser = address)]
    listen: Option<SocketAddr>,
    #[command(flatten)]
    place: Place,
}

/// Where a server's settings and data are.
#[derive(clap::Args)]
pub struct Place {
    /// Folder of the database and the uploads [default: ./sella-data]
    #[arg(long, value_name = "DIR", global = true)]
    data_dir: Option<PathBuf>,
    /// Settings in TOML; SELLA_* variables override them
    #[arg(long, value_name = "FILE", global = true)]
    config: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let mut settings = args.place.settings()?;
    settings.listen = args.listen.unwrap_or(settings.listen);
    start_log(&settings);
    block_on(api::serve(settings))
}

pub fn work(args: WorkerArgs) -> Result<()> {
    let settings = args.place.settings()?;
    require_storage(&settings)?;
    start_log(&settings);
    block_on(api::work(settings, args.listen))
}

/// For a command that would be no use on a new data folder.
pub fn require_storage(settings: &Settings) -> Result<()> {
    if settings.database_url.is_none() && !settings.data_dir.join("sella.db").exists() {
        let cause = "there is no such data folder: give the server's with --data-dir, or its settings with --config";
        return Err(Error::file(&settings.data_dir, cause));
    }
    Ok(())
}

impl Place {
    pub fn settings(self) -> Result<Settings> {
        let settings = Settings::load(self.config.as_deref())?;
        Ok(Settings { data_dir: self.data_dir.unwrap_or(settings.data_dir), ..settings })
    }
}

/// These threads only move bytes, so two serve any number of cores.
pub fn block_on(work: impl Future<Output = Result<()>>) -> Result<()> {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).max_blocking_threads(16).enable_all().build();
    runtime.map_err(Error::internal)?.block_on(work)
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let addresses = text.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    addresses.ok_or("give an address and a port, such as 127.0.0.1:8080")
}

fn start_log(settings: &Settings) {
    let level = match settings.log_level {
        LogLevel::Error => Level::ERROR,
        LogLevel::Warn => Level::WARN,
        LogLevel::Info => Level::INFO,
        LogLevel::Debug => Level::DEBUG,
    };
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    let lines = match settings.log_format {
        LogFormat::Text => lines.with_ansi(std::io::stderr().is_terminal()).boxed(),
        LogFormat::Json => lines.json().flatten_event(true).with_current_span(false).boxed(),
    };
    // Libraries are left out: a decoder's warning may quote a patient's file.
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("sella", level)).init();
    // So may a panic's message, unless it is a fixed text.
    std::panic::set_hook(Box::new(|panic| {
        let (place, cause) = (panic.location().map(ToString::to_string), panic.payload().downcast_ref::<&str>());
        tracing::error!(place, cause, "panicked");
    }));
}
