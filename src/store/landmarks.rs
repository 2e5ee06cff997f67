//! A detection's landmarks, one row for each point of each revision.

use sqlx::AnyConnection;

use super::insert_rows;
use crate::error::Result;
use crate::tasks::detect::{Ellipse, FoundLandmark};

/// The revision that holds the detector's own answer.
pub const DETECTED: i64 = 0;

pub async fn insert(db: &mut AnyConnection, job_id: &str, revision: i64, landmarks: &[FoundLandmark]) -> Result<()> {
    let target = "landmarks (job_id, revision, number, symbol, name, x, y, radius95_px,
                             semi_major_px, semi_minor_px, angle_deg, review, outside)";
    insert_rows(db, target, landmarks, |query, landmark| {
        query
            .bind(job_id)
            .bind(revision)
            .bind(landmark.number as i64)
            .bind(&landmark.symbol)
            .bind(&landmark.name)
            .bind(landmark.x)
            .bind(landmark.y)
            .bind(landmark.radius95_px)
            .bind(landmark.ellipse95.map(|ellipse| ellipse.semi_major_px))
            .bind(landmark.ellipse95.map(|ellipse| ellipse.semi_minor_px))
            .bind(landmark.ellipse95.map(|ellipse| ellipse.angle_deg))
            .bind(i64::from(landmark.review))
            .bind(i64::from(landmark.outside))
    })
    .await
}

pub async fn load(db: impl sqlx::AnyExecutor<'_>, job_id: &str, revision: i64) -> Result<Vec<FoundLandmark>> {
    let query = sqlx::query_as("SELECT * FROM landmarks WHERE job_id = $1 AND revision = $2 ORDER BY number");
    let rows: Vec<Row> = query.bind(job_id).bind(revision).fetch_all(db).await?;
    Ok(rows.into_iter().map(FoundLandmark::from).collect())
}

#[derive(sqlx::FromRow)]
struct Row {
    number: i64,
    symbol: String,
    name: String,
    x: f64,
    y: f64,
    radius95_px: Option<f64>,
    semi_major_px: Option<f64>,
    semi_minor_px: Option<f64>,
    angle_deg: Option<f64>,
    review: i64,
    outside: i64,
}

impl From<Row> for FoundLandmark {
    fn from(row: Row) -> Self {
        let ellipse = || {
            Some(Ellipse {
                semi_major_px: row.semi_major_px?,
                semi_minor_px: row.semi_minor_px?,
                angle_deg: row.angle_deg?,
            })
        };
        Self {
            ellipse95: ellipse(),
            number: row.number as usize,
            symbol: row.symbol,
            name: row.name,
            x: row.x,
            y: row.y,
            radius95_px: row.radius95_px,
            review: row.review != 0,
            outside: row.outside != 0,
        }
    }
}
