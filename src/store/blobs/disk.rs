//! Blobs as the files of one folder.

use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::SystemTime;

use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt};
use tokio::task::spawn_blocking;

use super::{IoFuture, Medium};
use crate::store::folder::make_folder;
use crate::store::scratch::Temporary;

pub struct Disk(pub PathBuf);

impl Medium for Disk {
    fn put(&self, name: &str, marker: Option<&str>, bytes: Bytes, staged: Option<Temporary>) -> IoFuture<'_, ()> {
        let folder = self.0.clone();
        let path = folder.join(name);
        let marker = marker.map(|name| folder.join(name));
        blocking(move || {
            make_folder(&folder)?;
            // The marker reaches the disk with the blob's name, when their folder is synced.
            marker.map(File::create).transpose()?;
            staged.map_or_else(|| Temporary::holding(&folder, &bytes), Ok)?.keep(bytes.len() as u64, &path)
        })
    }

    fn get(&self, name: &str, range: Option<Range<u64>>) -> IoFuture<'_, Bytes> {
        let path = self.0.join(name);
        let Some(range) = range else {
            let open = blocking(move || File::open(path).and_then(|file| Ok((file.metadata()?.len(), file))));
            return Box::pin(async {
                let (length, file) = open.await?;
                read_whole(file, length as usize).await.map(Bytes::from)
            });
        };
        let mut piece = vec![0; (range.end - range.start) as usize];
        blocking(move || File::open(path)?.read_exact_at(&mut piece, range.start).map(|()| piece.into()))
    }

    fn delete(&self, name: &str, durably: bool) -> IoFuture<'_, ()> {
        let path = self.0.join(name);
        blocking(move || {
            fs::remove_file(&path)?;
            if durably { File::open(path.with_file_name("."))?.sync_all() } else { Ok(()) }
        })
    }

    fn names(&self) -> IoFuture<'_, BoxStream<'static, io::Result<String>>> {
        Box::pin(async {
            let names = stream::try_unfold(tokio::fs::read_dir(&self.0).await?, |mut entries| async {
                let entry = entries.next_entry().await?;
                Ok(entry.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entries)))
            });
            Ok(names.boxed())
        })
    }

    fn written_at(&self, name: &str) -> IoFuture<'_, SystemTime> {
        let path = self.0.join(name);
        // A file that can't be looked at counts as absent, so that it stops no sweep.
        blocking(move || {
            fs::metadata(path).and_then(|file| file.modified()).map_err(|_| io::ErrorKind::NotFound.into())
        })
    }
}

pub async fn read_whole(mut file: impl Read + Send + 'static, length: usize) -> io::Result<Vec<u8>> {
    // Allocated here, since malloc would keep a film's worth of memory for each of the many blocking threads.
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length)?;
    blocking(move || file.read_to_end(&mut bytes).map(|_| bytes)).await
}

fn blocking<T: Send + 'static>(work: impl FnOnce() -> io::Result<T> + Send + 'static) -> IoFuture<'static, T> {
    spawn_blocking(work).map(|outcome| outcome?).boxed()
}
