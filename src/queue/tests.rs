//! What no real input can be made to do.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::StreamExt;
use sqlx::{AssertSqlSafe, Connection as _, Executor, PgConnection};
use tempfile::TempDir;

use super::{AnyKind, Context, Kind, NewJob, Queue, StopFlag};
use crate::error::{Code, Error, Result};
use crate::settings::Settings;
use crate::store::inputs::Input;
use crate::store::jobs::{self, Filter, Job, Status};
use crate::store::{Connection, queue};

/// Misbehaves as its options say.
struct Unruly;

impl Kind for Unruly {
    const NAME: &'static str = "unruly";
    type Options = String;
    type Output = u8;

    async fn admit(_: &mut Connection, _: &Job, how: &String) -> Result<()> {
        if how == "refuse" { Err(Error::new(Code::QuotaExceeded, "no")) } else { Ok(()) }
    }

    async fn run(context: &Context, _: &Job, how: String, _: Vec<Input>, stop: StopFlag) -> Result<u8> {
        let work = move || {
            while how == "dawdle" && !stop.load(Relaxed) {
                std::thread::sleep(Duration::from_millis(5));
            }
            match how.as_str() {
                "panic" => panic!("on purpose"),
                "lose the storage" => Err(crate::store::unavailable("on purpose")),
                _ => Ok(7),
            }
        };
        context.workers.run(work).await
    }
}

/// Works until it is stopped.
struct Endless;

impl Kind for Endless {
    const NAME: &'static str = "endless";
    const QUICK: bool = false;
    type Options = ();
    type Output = u8;

    async fn run(context: &Context, job: &Job, (): (), inputs: Vec<Input>, stop: StopFlag) -> Result<u8> {
        Unruly::run(context, job, "dawdle".into(), inputs, stop).await
    }
}

const KINDS: &[AnyKind] = &[AnyKind::of::<Unruly>(), AnyKind::of::<Endless>()];

/// With `TEST_STORAGE=shared`, on a new database of the PostgreSQL that `.ci/with-storage` starts.
async fn context(workers: u16) -> (TempDir, Context) {
    let folder = tempfile::tempdir().unwrap();
    let mut file = String::new();
    if std::env::var("TEST_STORAGE").is_ok_and(|kind| kind == "shared") {
        let [postgres, s3] = ["TEST_POSTGRES", "TEST_S3"].map(|name| std::env::var(name).unwrap());
        let name = format!("test_{}", uuid::Uuid::new_v4().simple());
        let mut db = PgConnection::connect(&format!("{postgres}/postgres")).await.unwrap();
        db.execute(AssertSqlSafe(format!("CREATE DATABASE {name}"))).await.unwrap();
        file = format!(
            "database_url = '{postgres}/{name}'\ns3_endpoint = '{s3}'\ns3_bucket = 'sella'\n\
             s3_access_key_id = 'test'\ns3_secret_access_key = 'test-secret'"
        );
    }
    let settings = Settings::layered(&file, config::Environment::default().source(Some(Default::default()))).unwrap();
    let context = Context::open(Settings { data_dir: folder.path().into(), workers: Some(workers), ..settings }).await;
    (folder, context.unwrap())
}

async fn submit(queue: &Arc<Queue>, how: &str) -> Result<Job> {
    let inputs = vec![Input::new("file", None, "bytes")];
    queue.submit(NewJob::<Unruly> { owner: None, reference: None, options: how.into(), inputs }, None).await
}

async fn ended(queue: &Queue, job: Job) -> Job {
    queue.wait(&job.id, Duration::from_secs(60)).await.unwrap()
}

/// Panics unless every worker is soon free.
async fn idle(queue: &Queue) {
    let all = queue.slots.acquire_many(queue.context.workers.size() as u32);
    drop(tokio::time::timeout(Duration::from_secs(30), all).await.unwrap());
}

#[tokio::test]
async fn canceling_stops_the_work() {
    let (_folder, context) = context(3).await;
    let queue = Queue::start(context, KINDS).unwrap();
    let job = submit(&queue, "dawdle").await.unwrap();
    assert_eq!(job.status, Status::Running);
    queue.cancel(std::slice::from_ref(&job.id)).await.unwrap();
    idle(&queue).await;
    queue.drain().await;
    assert_eq!(ended(&queue, job).await.status, Status::Canceled);
}

#[tokio::test]
async fn a_job_claimed_ahead_is_given_back_when_no_worker_comes_free() {
    let (_folder, context) = context(1).await;
    let queue = Queue::start(context, KINDS).unwrap();
    queue.jobs_are_short.store(true, Relaxed);
    let _busy = queue.slots.acquire().await.unwrap();
    let id = submit(&queue, "behave").await.unwrap().id;
    let given_back = async {
        while jobs::get(&queue.context.store, &id).await.unwrap().setbacks == 0 {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), given_back).await.unwrap();
    assert_eq!(jobs::get(&queue.context.store, &id).await.unwrap().status, Status::Queued);
}

#[tokio::test]
async fn long_jobs_leave_a_worker_for_quick_ones() {
    let (_folder, context) = context(2).await;
    let queue = Queue::start(context, KINDS).unwrap();
    let busy = queue.slots.acquire_many(2).await.unwrap();
    let mut long = Vec::new();
    for _ in 0..3 {
        let new_job = NewJob::<Endless> { owner: None, reference: None, options: (), inputs: vec![] };
        long.push(queue.submit(new_job, None).await.unwrap().id);
    }
    let quick = submit(&queue, "behave").await.unwrap();
    drop(busy);
    assert_eq!(ended(&queue, quick).await.status, Status::Succeeded);
    queue.cancel(&long).await.unwrap();
    idle(&queue).await;
}

#[tokio::test]
async fn a_job_is_stopped_at_its_time_limit() {
    let (_folder, mut context) = context(3).await;
    context.settings.job_timeout_s = 1.try_into().unwrap();
    let queue = Queue::start(context, KINDS).unwrap();
    let job = ended(&queue, submit(&queue, "dawdle").await.unwrap()).await;
    assert_eq!(job.failure().unwrap().code, Code::JobTimeout);
    idle(&queue).await;
}

#[tokio::test]
async fn a_fault_of_the_storage_is_not_held_against_the_job() {
    let (_folder, context) = context(3).await;
    let queue = Queue::start(context, KINDS).unwrap();
    let id = submit(&queue, "lose the storage").await.unwrap().id;
    queue.drain().await;
    let job = jobs::get(&queue.context.store, &id).await.unwrap();
    assert_eq!((job.status, job.attempts, job.setbacks), (Status::Queued, 1, 1));
}

#[tokio::test]
async fn a_job_that_a_working_storage_keeps_refusing_is_given_up() {
    let (_folder, context) = context(1).await;
    let queue = Queue::start(context, KINDS).unwrap();
    let job = submit(&queue, "lose the storage").await.unwrap();
    let mut db = queue.context.store.write().await.unwrap();
    sqlx::query("UPDATE jobs SET faults = 4").execute(&mut *db).await.unwrap();
    db.commit().await.unwrap();
    assert!(ended(&queue, job).await.failure().unwrap().detail.contains("given up"));
}

#[tokio::test]
async fn a_new_client_waits_for_at_most_one_job_of_each_other() {
    let (_folder, context) = context(0).await;
    let queue = Queue::start(context, KINDS).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let submit = async |owner: String| {
        let submission = NewJob::<Unruly> { owner: Some(owner), reference: None, options: "".into(), inputs: vec![] };
        queue.submit(submission, None).await.unwrap().id
    };
    for newcomer in 0..10 {
        for _ in 0..random.usize(..12) {
            submit(format!("busy-{}", random.usize(..3))).await;
        }
        let id = submit(format!("new-{newcomer}")).await;
        let mut ahead = Vec::new();
        while let Some(job) = queue::claim(&queue.context.store, &[]).await.unwrap().filter(|job| job.id != id) {
            assert!(!ahead.contains(&job.owner), "{:?} went twice", job.owner);
            let mut db = queue.context.store.write().await.unwrap();
            queue::finish(&mut db, &job, Ok("7")).await.unwrap();
            db.commit().await.unwrap();
            ahead.push(job.owner);
        }
        queue.cancel(&[id]).await.unwrap();
    }
}

#[tokio::test]
async fn a_panic_fails_one_job() {
    let (_folder, context) = context(3).await;
    let queue = Queue::start(context, KINDS).unwrap();
    let failed = ended(&queue, submit(&queue, "panic").await.unwrap()).await;
    assert_eq!((failed.failure().unwrap().code, failed.attempts), (Code::JobCrashed, 1));
    assert_eq!(ended(&queue, submit(&queue, "behave").await.unwrap()).await.result.as_deref(), Some("7"));
}

#[tokio::test]
async fn a_job_that_is_not_admitted_leaves_nothing() {
    let (_folder, context) = context(2).await;
    let queue = Queue::start(context, KINDS).unwrap();
    assert_eq!(submit(&queue, "refuse").await.unwrap_err().code, Code::QuotaExceeded);
    queue.drain().await;
    assert!(jobs::list(&queue.context.store, &Filter::default(), 9).await.unwrap().is_empty());
    // If the first sweep met the upload, it is now reading the bucket's clock with a blob of its own.
    let emptied = async {
        while queue.context.store.blobs.names().await.unwrap().count().await > 0 {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(20), emptied).await.unwrap();
}

#[tokio::test]
async fn only_the_latest_attempt_can_finish_a_job() {
    let (_folder, context) = context(0).await;
    let queue = Queue::start(context, KINDS).unwrap();
    let store = &queue.context.store;
    submit(&queue, "behave").await.unwrap();
    let first = queue::claim(store, &[]).await.unwrap().unwrap();
    let mut db = store.write().await.unwrap();
    sqlx::query("UPDATE jobs SET lease_until = 1").execute(&mut *db).await.unwrap();
    db.commit().await.unwrap();
    let second = queue::claim(store, &[]).await.unwrap().unwrap();

    let mut db = store.write().await.unwrap();
    for (attempt, finishes) in [(&first, false), (&second, true), (&second, false)] {
        assert_eq!(queue::finish(&mut db, attempt, Ok("7")).await.unwrap().is_some(), finishes);
    }
}

#[tokio::test]
async fn a_job_that_keeps_killing_the_process_is_given_up() {
    let (_folder, idle) = context(0).await;
    let settings = Settings { workers: Some(2), ..idle.settings.clone() };
    let idle = Queue::start(idle, KINDS).unwrap();
    let job = submit(&idle, "behave").await.unwrap();
    let mut db = idle.context.store.write().await.unwrap();
    let left_by_crashes = "UPDATE jobs SET status = 'running', attempts = 5, lease_until = 1";
    sqlx::query(left_by_crashes).execute(&mut *db).await.unwrap();
    db.commit().await.unwrap();

    let job = ended(&Queue::start(Context::open(settings).await.unwrap(), KINDS).unwrap(), job).await;
    assert_eq!((job.status, job.failure().unwrap().code), (Status::Failed, Code::JobCrashed));
}
