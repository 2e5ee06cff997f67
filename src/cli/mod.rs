//! The subcommands. Results go to standard output; progress and errors go to standard error.

mod adapt;
mod backup;
mod check;
mod clinic;
mod correspond;
mod detect;
mod key;
mod measure;
mod rerun;
mod score;
mod serve;
mod storage;
mod study;
mod train;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

use crate::error::{Error, Result};

pub fn run() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Serve(args) => serve::run(args),
        Command::Worker(args) => serve::work(args),
        Command::Backup(args) => backup::create(args),
        Command::Restore(args) => backup::restore(args),
        Command::Check(args) => check::run(args),
        Command::Key(args) => key::run(args),
        Command::Detect(args) => detect::run(args),
        Command::Measure(args) => measure::run(args),
        Command::Score(args) => score::run(args),
        Command::Train(args) => train::run(args),
        Command::Adapt(args) => adapt::run(args),
        Command::Rerun(args) => rerun::run(args),
        Command::Match(args) => correspond::run(args),
        Command::Study(args) => study::run(args),
        Command::Openapi => crate::api::openapi_yaml().and_then(print),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            report(&error);
            ExitCode::FAILURE
        }
    }
}

#[derive(Parser)]
#[command(name = "sella", version, about)]
enum Command {
    /// Run the HTTP service
    Serve(serve::Args),
    /// Run the service's jobs, without its API
    Worker(serve::WorkerArgs),
    /// Copy the service's data to a new folder, while it runs
    Backup(backup::Args),
    /// Copy a backup into an empty data folder or database
    Restore(backup::Args),
    /// Read all the service's data, and report what is lost or damaged
    Check(check::Args),
    /// Manage the service's keys
    Key(key::Args),
    /// Find the landmarks of films
    Detect(detect::Args),
    /// Give the measurements and analyses of existing tracings
    Measure(measure::Args),
    /// Score found landmarks against true ones
    Score(score::Args),
    /// Train a model on traced films
    Train(train::Args),
    /// Make a model that places landmarks as some tracings do
    Adapt(adapt::Args),
    /// Rerun the 2014 challenge: train its five methods and ours, and rank them
    Rerun(rerun::Args),
    /// Match points between two images
    Match(correspond::Args),
    /// Compare the matching methods on a folder of images
    Study(study::Args),
    /// Print the OpenAPI description of the service
    Openapi,
}

/// Sizes the pool on which all parallel work runs, the calling thread included.
fn use_threads(threads: Option<std::num::NonZeroUsize>) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).use_current_thread();
    pool.build_global().map_err(Error::internal)
}

fn report(error: &Error) {
    eprintln!("error[{}]: {error}", error.code.name());
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|cause| Error::file(path, cause))
}

/// Makes the file's folder too.
fn write_file(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder).and_then(|()| std::fs::write(path, bytes)).map_err(|cause| Error::file(path, cause))
}

/// Unlike `print!`, this doesn't panic when the reader has gone, as `head` does.
fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut out = std::io::stdout();
    out.write_all(bytes.as_ref())
        .and_then(|()| out.flush())
        .map_err(|cause| Error::file(Path::new("standard output"), cause))
}

fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string(value).map_err(Error::internal)? + "\n")
}
