//! Which job each `Idempotency-Key` made. A key lasts as long as its job.

use sqlx::AnyExecutor;

use super::Connection;
use super::jobs::Job;
use crate::error::{Code, Error, Result};

/// Hashes, so that neither holds anything of a patient.
pub struct KeyedRequest {
    /// Of the client and its key.
    pub hash: String,
    /// Of what it asked for.
    pub request: String,
}

impl KeyedRequest {
    /// The job that the key made, if it was used before.
    pub async fn earlier(&self, db: impl AnyExecutor<'_>) -> Result<Option<Job>> {
        #[derive(sqlx::FromRow)]
        struct Row {
            #[sqlx(flatten)]
            job: Job,
            request: String,
        }
        let query = "SELECT j.*, request FROM idempotency_keys JOIN jobs j ON j.id = job_id WHERE hash = $1";
        match sqlx::query_as::<_, Row>(query).bind(&self.hash).fetch_optional(db).await? {
            Some(row) if row.request != self.request => Err(Error::new(
                Code::IdempotencyMismatch,
                "this Idempotency-Key came before with other fields or files: use a new key for a new request",
            )),
            row => Ok(row.map(|row| row.job)),
        }
    }

    pub async fn insert(&self, db: &mut Connection, job_id: &str) -> Result<()> {
        let query = sqlx::query("INSERT INTO idempotency_keys (job_id, hash, request) VALUES ($1, $2, $3)");
        query.bind(job_id).bind(&self.hash).bind(&self.request).execute(db).await?;
        Ok(())
    }
}
