//! Answers in bounded memory, however many clients are slow to read theirs.
//!
//! A large stored file is streamed. Any other large answer waits in memory while there is room, and else in a scratch file.

use std::io::SeekFrom;
use std::sync::Arc;

use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::State;
use axum::http::header::CONTENT_LENGTH;
use axum::response::{IntoResponse, Response};
use bytes::{Bytes, BytesMut};
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::fs::File;
use tokio::io::{AsyncReadExt, AsyncSeekExt, AsyncWriteExt};
use tokio::sync::Semaphore;

use super::App;
use crate::error::{Error, Result};
use crate::store::outputs::Download;
use crate::store::spool::{Counted, try_share};
use crate::store::unavailable;

/// A smaller answer is not counted, and a file is read in pieces of this size.
const PIECE_BYTES: usize = 128 << 10;
const BUDGET_BYTES: usize = 64 << 20;

/// What the answers that wait in memory may take together.
#[derive(Clone)]
pub struct Budget(Arc<Semaphore>);

impl Budget {
    pub fn new() -> Self {
        Self(Arc::new(Semaphore::new(BUDGET_BYTES)))
    }
}

/// A layer for every route.
pub async fn bound(State(app): State<App>, response: Response) -> Result<Response> {
    let Some(length) = response.body().size_hint().exact().filter(|&length| length > PIECE_BYTES as u64) else {
        return Ok(response);
    };
    let (parts, body) = response.into_parts();
    let bytes = to_bytes(body, usize::MAX).await.map_err(Error::internal)?;
    if let Some(share) = try_share(&app.answers.0, length as usize) {
        return Ok(Response::from_parts(parts, Bytes::from_owner(Counted::new(bytes, share)).into()));
    }
    let mut file = app.store.blobs.scratch_file().await?;
    file.set_max_buf_size(PIECE_BYTES);
    file.write_all(&bytes).await.and(file.flush().await).map_err(unavailable)?;
    Ok((parts, from_file(file).await?).into_response())
}

pub async fn from_file(mut file: File) -> Result<Download> {
    let length = file.seek(SeekFrom::End(0)).await.map_err(unavailable)?;
    file.rewind().await.map_err(unavailable)?;
    let pieces = stream::try_unfold(file, |mut file| async move {
        let mut piece = BytesMut::with_capacity(PIECE_BYTES);
        let count = file.read_buf(&mut piece).await.map_err(unavailable)?;
        Ok((count > 0).then(|| (piece.freeze(), file)))
    });
    Ok(Download { length, pieces: pieces.boxed() })
}

/// A failure on the way breaks the connection, and the stated length shows the client that its copy is short.
impl IntoResponse for Download {
    fn into_response(self) -> Response {
        let pieces = self.pieces.inspect_err(|error| tracing::error!(%error, "an answer was cut short"));
        ([(CONTENT_LENGTH, self.length)], Body::from_stream(pieces)).into_response()
    }
}
