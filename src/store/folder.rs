//! The data folder, private to its user.

use std::fs::{self, DirBuilder, OpenOptions, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use futures_util::TryStreamExt;

use super::blobs::Entry;
use super::{Store, files, sweep};
use crate::error::{Code, Error, Result};

/// Returns the database file and the folder of blobs.
pub fn prepare(data_dir: &Path) -> io::Result<(PathBuf, PathBuf)> {
    let database = data_dir.join("sella.db");
    let blobs = data_dir.join("blobs");
    // A folder that holds other things keeps its mode, as does a mounted one that we may not change:
    // what we put in it is private in any case.
    if fs::read_dir(data_dir).is_ok_and(|mut entries| entries.next().is_none()) {
        fs::set_permissions(data_dir, Permissions::from_mode(0o700)).ok();
    }
    make_folder(&blobs)?;
    // SQLite gives its log the mode of the database.
    match OpenOptions::new().write(true).create_new(true).mode(0o600).open(&database) {
        Err(cause) if cause.kind() != ErrorKind::AlreadyExists => Err(cause),
        _ => Ok((std::path::absolute(database)?, blobs)),
    }
}

pub fn make_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Refuses a folder that has blobs but has lost its database. Nothing is touched, since SQLite would drop the old one's log.
pub fn require_database(data_dir: &Path) -> Result<()> {
    let is_blob = |entry: fs::DirEntry| Entry::of(&entry.file_name().to_string_lossy()) == Entry::Blob;
    let has_blobs = fs::read_dir(data_dir.join("blobs")).is_ok_and(|entries| entries.flatten().any(is_blob));
    match fs::metadata(data_dir.join("sella.db")) {
        Err(cause) if has_blobs && cause.kind() == ErrorKind::NotFound => Err(mismatch(data_dir, "is missing")),
        Ok(file) if has_blobs && file.len() == 0 => Err(mismatch(data_dir, "is empty")),
        _ => Ok(()),
    }
}

/// Refuses a database that is not the one that wrote the folder's blobs, nor a copy of it.
pub async fn pair(data_dir: &Path, store: &Store) -> Result<()> {
    let path = data_dir.join("blobs.id");
    let id = super::installation(&store.reader).await?;
    if fs::read_to_string(&path).is_ok_and(|paired| paired == id) {
        return Ok(());
    }
    // The folder is new, or from before it had this file, or the database is another's.
    if !has_a_known_blob(store).await? && !sweep::strays(store).await?.is_empty() {
        return Err(mismatch(data_dir, "knows none of them"));
    }
    let file = OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(&path);
    file.and_then(|mut file| file.write_all(id.as_bytes())).map_err(|cause| Error::file(&path, cause))
}

async fn has_a_known_blob(store: &Store) -> Result<bool> {
    let mut known = files::all(store);
    while let Some(file) = known.try_next().await? {
        if store.blobs.written_at(&file.name).await?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

fn mismatch(data_dir: &Path, state: &str) -> Error {
    let cure = "put the right sella.db back, restore a backup into a new folder, or move blobs/ away to start afresh";
    let detail = format!("blobs/ holds stored films, but the database sella.db {state}: {cure}");
    Error::new(Code::InvalidSettings, detail).about(data_dir.display())
}

/// Makes `to` afresh, as a data folder with the database of `from`, and its log if it has one.
pub fn copy_database(from: &Path, to: &Path) -> io::Result<()> {
    if to.exists() {
        fs::remove_dir_all(to)?;
    }
    prepare(to)?;
    for name in ["sella.db", "sella.db-wal"].into_iter().filter(|name| from.join(name).exists()) {
        io::copy(&mut fs::File::open(from.join(name))?, &mut fs::File::create(to.join(name))?)?;
    }
    Ok(())
}

/// Held until it is dropped, so that processes that start together don't both make the tables.
pub async fn lock(folder: &Path) -> io::Result<fs::File> {
    let handle = fs::File::open(folder)?;
    // Some file systems lock no folders, and one process needs no lock.
    Ok(tokio::task::spawn_blocking(move || (handle.lock(), handle).1).await?)
}
