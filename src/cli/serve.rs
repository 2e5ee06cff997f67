//! `sella serve` and `sella worker`.

use std::io::IsTerminal;
use std::net::{SocketAddr, ToSocketAddrs};

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::storage::{StorageArgs, block_on, require_storage};
use crate::api;
use crate::error::Result;
use crate::settings::{LogFormat, LogLevel, Settings};

#[derive(clap::Args)]
pub struct Args {
    /// Address and port; any but loopback needs a key [default: 127.0.0.1:8080]
    #[arg(long, value_name = "ADDR", value_parser = address)]
    listen: Option<SocketAddr>,
    #[command(flatten)]
    storage: StorageArgs,
}

#[derive(clap::Args)]
pub struct WorkerArgs {
    /// Serve /healthz, /readyz and /metrics here [default: nowhere]
    #[arg(long, value_name = "ADDR", value_parser = address)]
    listen: Option<SocketAddr>,
    #[command(flatten)]
    storage: StorageArgs,
}

pub fn run(args: Args) -> Result<()> {
    let mut settings = args.storage.settings()?;
    settings.listen = args.listen.unwrap_or(settings.listen);
    start_log(&settings);
    block_on(api::serve(settings))
}

pub fn work(args: WorkerArgs) -> Result<()> {
    let settings = args.storage.settings()?;
    require_storage(&settings)?;
    start_log(&settings);
    block_on(api::work(settings, args.listen))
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
        let place = panic.location().map(ToString::to_string);
        let cause = panic.payload().downcast_ref::<&str>();
        tracing::error!(place, cause, "panicked");
    }));
}
