use jiff::Timestamp;
use serde::Serialize;
use sqlx::AnyExecutor;
use utoipa::ToSchema;

use super::Phase;
use crate::error::{Code, Error, Result};
use crate::store::challenges::submissions;
use crate::store::time;

/// A team's submissions to one phase. One that was refused, or that ended without ever having a score, is not counted.
#[derive(Debug, Serialize, ToSchema)]
pub struct Quota {
    /// How many the team may send now. Null is no limit, here and below.
    pub left: Option<u32>,
    pub left_today: Option<u32>,
    pub left_in_total: Option<u32>,
    pub used_today: u32,
    pub used_in_total: u32,
    /// When the next day begins.
    #[schema(value_type = String, format = DateTime)]
    pub resets_at: Timestamp,
}

const DAY_MS: i64 = 24 * 60 * 60 * 1000;

impl Quota {
    pub async fn of(db: impl AnyExecutor<'_>, phase: &Phase, team_id: &str, at: Timestamp) -> Result<Self> {
        let midnight = at.as_millisecond() / DAY_MS * DAY_MS;
        let (today, total) = submissions::count(db, &phase.id, team_id, midnight).await?;
        let used_today = today as u32;
        let used_in_total = total as u32;
        let left_today = phase.rules.daily_limit.map(|limit| limit.saturating_sub(used_today));
        let left_in_total = phase.rules.total_limit.map(|limit| limit.saturating_sub(used_in_total));
        let left = left_today.into_iter().chain(left_in_total).min();
        let resets_at = time(midnight + DAY_MS);
        Ok(Self { left, left_today, left_in_total, used_today, used_in_total, resets_at })
    }

    pub fn require_some(&self) -> Result<()> {
        let detail = match (self.left_in_total, self.left_today) {
            (Some(0), _) => {
                "the team has used all its submissions to this phase: only the organiser can allow more".into()
            }
            (_, Some(0)) => format!("the team has used all of today's submissions: send it after {}", self.resets_at),
            _ => return Ok(()),
        };
        Err(Error::new(Code::QuotaExceeded, detail))
    }
}
