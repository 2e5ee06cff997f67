//! The time by which jobs expire. A clock that leaps can't be told from a server that was off, so a leap is believed only
//! once the service has run with it for a while. Until then, time passes only while the service runs.

use super::Store;
use crate::error::Result;

const HOUR_MS: i64 = 3_600_000;
pub const DAY_MS: i64 = 24 * HOUR_MS;
pub const PROBATION_DAYS: i64 = 3;

#[derive(Clone, Copy, Debug, PartialEq, sqlx::FromRow)]
pub struct RetentionClock {
    pub believed_at: i64,
    /// How far the database's clock was from `believed_at` when it came into doubt, or 0.
    pub leap_ms: i64,
    /// How long the service has run since.
    pub doubted_ms: i64,
}

impl RetentionClock {
    pub async fn load(store: &Store) -> Result<Self> {
        Ok(sqlx::query_as("SELECT * FROM retention_clock").fetch_one(&store.reader).await?)
    }

    pub async fn save(self, store: &Store) -> Result<()> {
        let query = sqlx::query("UPDATE retention_clock SET believed_at = $1, leap_ms = $2, doubted_ms = $3");
        query.bind(self.believed_at).bind(self.leap_ms).bind(self.doubted_ms).execute(store.one_row()).await?;
        Ok(())
    }

    /// After `ran_ms` by a clock that can't be set, when the database's reads `now`.
    pub fn advanced(self, ran_ms: i64, now: i64, retention_ms: Option<i64>) -> Self {
        // A night or a weekend is no leap, as long as a mistake would cost little of the time that a job is kept.
        let tolerance = (retention_ms.unwrap_or(i64::MAX) / 20).clamp(6 * HOUR_MS, 7 * DAY_MS);
        let believed_at = self.believed_at + ran_ms;
        let lag = now - believed_at;
        let doubted_ms = self.doubted_ms + ran_ms;
        if lag.abs() <= tolerance {
            Self { believed_at: now, leap_ms: 0, doubted_ms: 0 }
        } else if self.leap_ms == 0 {
            Self { believed_at, leap_ms: lag, doubted_ms: 0 }
        } else if doubted_ms < PROBATION_DAYS * DAY_MS {
            Self { believed_at, doubted_ms, ..self }
        } else {
            // Any further leap has a probation of its own.
            let proven = lag.clamp(self.leap_ms.min(0), self.leap_ms.max(0));
            Self { believed_at: believed_at + proven, leap_ms: lag - proven, doubted_ms: 0 }
        }
    }
}

/// By the database's clock, which is the same for every machine.
pub async fn now(store: &Store) -> Result<i64> {
    Ok(sqlx::query_scalar("SELECT ms FROM clock").fetch_one(&store.reader).await?)
}

/// The ids of finished jobs that arrived before a time, oldest first, from after the id `after`.
/// A challenge's submissions are left out, since its boards are made of them.
pub async fn expired(store: &Store, before: i64, after: &str) -> Result<Vec<String>> {
    // An id starts with its time. That is too early if the clock was behind then, which `kept_from` wasn't.
    let bound = uuid::Builder::from_unix_timestamp_millis(before.max(0) as u64, &[0; 10]).into_uuid();
    let query = sqlx::query_scalar(
        "SELECT id FROM jobs WHERE id > $1 AND id < $2 AND COALESCE(kept_from, 0) < $3
         AND lease_until IS NULL AND kind <> 'submission' ORDER BY id LIMIT 100",
    );
    Ok(query.bind(after).bind(bound.to_string()).bind(before).fetch_all(&store.reader).await?)
}
