//! What a score job keeps: a row for each point's error, and what its pictures need.

use bytes::Bytes;
use futures_util::TryStreamExt;
use sqlx::{AnyConnection, AssertSqlSafe};

use super::json::{from_json, to_json};
use super::{Store, inputs, insert_rows};
use crate::error::Result;
use crate::score::Score;

pub async fn insert(db: &mut AnyConnection, job_id: &str, score: &Score) -> Result<()> {
    const ROWS_IN_A_STATEMENT: usize = 2000;
    let images: Vec<_> = score.per_image.iter().map(|image| &image.image).collect();
    let landmarks: Vec<_> = score.per_landmark.iter().map(|landmark| &landmark.symbol).collect();
    // Writers take turns, so the id needs no sequence, which a restore would have to set.
    let query = sqlx::query_scalar(
        "INSERT INTO scores (id, job_id, images, landmarks)
         VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM scores), $1, $2, $3) RETURNING id",
    );
    let id: i64 = query.bind(job_id).bind(to_json(&images)?).bind(to_json(&landmarks)?).fetch_one(&mut *db).await?;

    // There may be millions, and binding costs several times what spelling them out does. They are all numbers of ours.
    let step = ROWS_IN_A_STATEMENT.div_ceil(landmarks.len());
    for (first, images) in (0..).step_by(step).zip(score.per_image.chunks(step)) {
        let mut rows = Vec::new();
        for (image, errors) in (first..).zip(images) {
            rows.extend((0..).zip(&errors.errors_mm).filter_map(|(landmark, mm)| Some((id, image, landmark, (*mm)?))));
        }
        if !rows.is_empty() {
            // JSON's numbers are SQL's, and are written twice as fast as by `format!`.
            let lists = to_json(&rows)?;
            let rows = lists[1..lists.len() - 1].replace('[', "(").replace(']', ")");
            let statement = format!("INSERT INTO score_errors (score_id, image, landmark, error_mm) VALUES {rows}");
            sqlx::query(AssertSqlSafe(statement)).persistent(false).execute(&mut *db).await?;
        }
    }
    Ok(())
}

/// Gives each stored error with its image and landmark, in the truth's order.
pub async fn each_error(
    store: &Store,
    job_id: &str,
    mut take: impl FnMut(&str, &str, f64) -> Result<()>,
) -> Result<()> {
    let query = sqlx::query_as("SELECT id, images, landmarks FROM scores WHERE job_id = $1").bind(job_id);
    let score: Option<(i64, String, String)> = query.fetch_optional(&store.reader).await?;
    let (id, images, landmarks) = score.ok_or_else(super::jobs::not_found)?;
    let (images, landmarks): (Vec<String>, Vec<String>) = (from_json(&images)?, from_json(&landmarks)?);
    let query = "SELECT image, landmark, error_mm FROM score_errors WHERE score_id = $1 ORDER BY image, landmark";
    let mut rows = sqlx::query_as::<_, (i64, i64, f64)>(query).bind(id).fetch(&store.reader);
    while let Some((image, landmark, mm)) = rows.try_next().await? {
        take(&images[image as usize], &landmarks[landmark as usize], mm)?;
    }
    Ok(())
}

pub struct Picture {
    pub image: String,
    /// The film's position among the job's inputs.
    pub input: usize,
    /// JSON.
    pub points: String,
}

pub async fn insert_pictures(db: &mut AnyConnection, job_id: &str, pictures: &[Picture]) -> Result<()> {
    let rows: Vec<_> = (0_i64..).zip(pictures).collect();
    insert_rows(db, "score_pictures (job_id, place, image, input, points)", &rows, |query, (place, picture)| {
        query.bind(job_id).bind(place).bind(&picture.image).bind(picture.input as i64).bind(&picture.points)
    })
    .await
}

/// In the order that they were inserted.
pub async fn pictured_images(store: &Store, job_id: &str) -> Result<Vec<String>> {
    let query = sqlx::query_scalar("SELECT image FROM score_pictures WHERE job_id = $1 ORDER BY place");
    Ok(query.bind(job_id).fetch_all(&store.reader).await?)
}

/// The points and the film of one of [`pictured_images`].
pub async fn picture(store: &Store, job_id: &str, place: usize) -> Result<(String, Bytes)> {
    let query = sqlx::query_as("SELECT points, input FROM score_pictures WHERE job_id = $1 AND place = $2");
    let row = query.bind(job_id).bind(place as i64).fetch_optional(&store.reader).await?;
    let (points, input) = row.ok_or_else(super::jobs::not_found)?;
    Ok((points, store.blobs.get(&inputs::blob_name(job_id, input)).await?))
}
