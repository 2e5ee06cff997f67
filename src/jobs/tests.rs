//! What no real input can be made to do.

use std::sync::Arc;
use std::time::Duration;

use sqlx::AnyConnection;
use tempfile::TempDir;

use super::{Context, Kind, Queue, Submission};
use crate::error::{Code, Error, Result};
use crate::settings::Settings;
use crate::store::inputs::Input;
use crate::store::jobs::{self, Filter, Job, Status};

/// Misbehaves as its options say.
struct Unruly;

impl Kind for Unruly {
    const NAME: &'static str = "unruly";
    type Options = String;
    type Output = u8;

    async fn admit(_: &mut AnyConnection, _: &Job, how: &String) -> Result<()> {
        if how == "refuse" { Err(Error::new(Code::QuotaExceeded, "no")) } else { Ok(()) }
    }

    async fn run(context: &Context, how: String, _: Vec<Input>) -> Result<u8> {
        context.workers.run(move || if how == "panic" { panic!("on purpose") } else { Ok(7) }).await
    }
}

async fn context(workers: u16) -> (TempDir, Context) {
    let folder = tempfile::tempdir().unwrap();
    let defaults = Settings::layered("", config::Environment::default().source(Some(Default::default()))).unwrap();
    let context = Context::open(Settings { data_dir: folder.path().into(), workers: Some(workers), ..defaults }).await;
    (folder, context.unwrap())
}

async fn submit(queue: &Arc<Queue>, how: &str) -> Result<Job> {
    let inputs = vec![Input { field: "file".into(), name: None, bytes: "bytes".into() }];
    queue.submit(Submission::<Unruly> { owner: None, reference: None, options: how.into(), inputs }).await
}

async fn ended(queue: &Queue, job: Job) -> Job {
    queue.wait(&job.id, Duration::from_secs(60)).await.unwrap()
}

#[tokio::test]
async fn a_panic_fails_one_job() {
    let (_folder, context) = context(3).await;
    let queue = Queue::start(context);
    let failed = ended(&queue, submit(&queue, "panic").await.unwrap()).await;
    assert_eq!((failed.failure().unwrap().code, failed.attempts), (Code::JobCrashed, 1));
    assert_eq!(ended(&queue, submit(&queue, "behave").await.unwrap()).await.result.as_deref(), Some("7"));
}

#[tokio::test]
async fn a_job_that_is_not_admitted_leaves_nothing() {
    let (folder, context) = context(2).await;
    let queue = Queue::start(context);
    assert_eq!(submit(&queue, "refuse").await.unwrap_err().code, Code::QuotaExceeded);
    queue.drain().await;
    assert!(jobs::list(&queue.context.store, &Filter::default(), 9).await.unwrap().is_empty());
    assert_eq!(folder.path().join("blobs").read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn only_the_latest_attempt_can_finish_a_job() {
    let (_folder, context) = context(0).await;
    let queue = Queue::start(context);
    let store = &queue.context.store;
    submit(&queue, "behave").await.unwrap();
    let first = jobs::claim(store).await.unwrap().unwrap();
    let mut db = store.write().await.unwrap();
    sqlx::query("UPDATE jobs SET lease_until = 1").execute(&mut *db).await.unwrap();
    db.commit().await.unwrap();
    let second = jobs::claim(store).await.unwrap().unwrap();

    let mut db = store.write().await.unwrap();
    for (attempt, finishes) in [(&first, false), (&second, true), (&second, false)] {
        assert_eq!(jobs::finish(&mut db, attempt, Ok("7")).await.unwrap(), finishes);
    }
}

#[tokio::test]
async fn a_job_that_keeps_killing_the_process_is_given_up() {
    let (_folder, idle) = context(0).await;
    let settings = Settings { workers: Some(2), ..idle.settings.clone() };
    let idle = Queue::start(idle);
    let job = submit(&idle, "behave").await.unwrap();
    let mut db = idle.context.store.write().await.unwrap();
    let left_by_crashes = "UPDATE jobs SET kind = 'detection', status = 'running', attempts = 5, lease_until = 1";
    sqlx::query(left_by_crashes).execute(&mut *db).await.unwrap();
    db.commit().await.unwrap();

    let job = ended(&Queue::start(Context::open(settings).await.unwrap()), job).await;
    assert_eq!((job.status, job.failure().unwrap().code), (Status::Failed, Code::JobCrashed));
}
