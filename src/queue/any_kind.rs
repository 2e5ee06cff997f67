//! A [`Kind`] without its types, so that the queue is compiled once and not for each kind.

use std::any::Any;

use futures_util::future::BoxFuture;
use serde_json::value::RawValue;

use super::{Context, Kind, StopFlag};
use crate::error::{Error, Result};
use crate::store::Connection;
use crate::store::inputs::Input;
use crate::store::jobs::Job;
use crate::store::json::{from_json, to_json};

/// Found by the name in a job's row.
pub struct AnyKind {
    pub name: &'static str,
    pub(super) is_quick: bool,
    pub(super) run: Run,
    pub(super) is_unwanted: fn(&Job, &Error) -> bool,
    pub(super) load: Load,
}

type Run = for<'a> fn(&'a Context, &'a Job, Vec<Input>, StopFlag) -> BoxFuture<'a, Result<Box<dyn AnyOutput>>>;
type Load = for<'a> fn(&'a Context, &'a Job, &'a str) -> BoxFuture<'a, Result<Box<RawValue>>>;

impl AnyKind {
    pub const fn of<K: Kind>() -> Self {
        Self {
            name: K::NAME,
            is_quick: K::QUICK,
            run: |context, job, inputs, stop| Box::pin(run::<K>(context, job, inputs, stop)),
            is_unwanted: K::is_unwanted,
            load: |context, job, stored| Box::pin(K::load(context, job, stored)),
        }
    }
}

async fn run<K: Kind>(context: &Context, job: &Job, inputs: Vec<Input>, stop: StopFlag) -> Result<Box<dyn AnyOutput>> {
    let options = from_json(&job.options)?;
    Ok(Box::new(OutputOf::<K>(K::run(context, job, options, inputs, stop).await?)))
}

pub trait AnyOptions: Send + Sync {
    fn admit<'a>(&'a self, db: &'a mut Connection, job: &'a Job) -> BoxFuture<'a, Result<()>>;
}

pub struct OptionsOf<K: Kind>(pub K::Options);

impl<K: Kind> AnyOptions for OptionsOf<K> {
    fn admit<'a>(&'a self, db: &'a mut Connection, job: &'a Job) -> BoxFuture<'a, Result<()>> {
        Box::pin(K::admit(db, job, &self.0))
    }
}

pub trait AnyOutput: Send + Sync {
    fn json(&self) -> Result<String>;
    fn pending_blobs(&self) -> Vec<String>;
    fn save<'a>(&'a self, db: &'a mut Connection, job: &'a Job) -> BoxFuture<'a, Result<()>>;
    fn into_any(self: Box<Self>) -> Box<dyn Any + Send>;
}

struct OutputOf<K: Kind>(K::Output);

impl<K: Kind> AnyOutput for OutputOf<K> {
    fn json(&self) -> Result<String> {
        to_json(&self.0)
    }

    fn pending_blobs(&self) -> Vec<String> {
        K::pending_blobs(&self.0)
    }

    fn save<'a>(&'a self, db: &'a mut Connection, job: &'a Job) -> BoxFuture<'a, Result<()>> {
        Box::pin(K::save(db, job, &self.0))
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any + Send> {
        Box::new(self.0)
    }
}
