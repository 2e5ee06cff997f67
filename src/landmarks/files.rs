//! Finding files in folders.

use std::path::{Path, PathBuf};

use super::names::{self, Match, match_names};
use super::{Faults, LandmarkSet};
use crate::error::{Code, Error, Result};

/// The file of each of a set's images. Files that the set doesn't name are passed over.
pub fn locate_images(set: &LandmarkSet, files: &[PathBuf]) -> Result<Vec<PathBuf>> {
    locate_some(set, &Vec::from_iter(0..set.images.len()), files)
}

/// Like [`locate_images`], for the images in some rows only.
pub fn locate_some(set: &LandmarkSet, rows: &[usize], files: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let offered: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
    let mut located = Vec::new();
    let mut faults = Faults::default();
    let matches = match_names(&set.names(), &offered);
    for &row in rows {
        let name = &set.images[row].name;
        match matches[row] {
            Match::Found(index) => located.push(files[index].clone()),
            Match::Missing => faults.add(format_args!("image {name} has no file")),
            Match::Ambiguous => {
                faults.add(format_args!("several files could be image {name}: keep one, or name its folder too"));
            }
        }
    }
    faults.finish(Code::InvalidLandmarks, "the landmarks don't fit the image files").map(|()| located)
}

/// Every file under a folder that may be an image, in order of name. DICOM files often have no extension.
pub fn image_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = walk(folder)?;
    files.retain(|file| has_image_name(&file.to_string_lossy()));
    Ok(files)
}

/// Whether [`image_files`] would take a member of an archive.
pub fn may_be_image(path: &str) -> bool {
    has_image_name(path) && !names::parts(path).any(is_litter)
}

fn has_image_name(path: &str) -> bool {
    let is_index = names::parts(path).next_back().is_some_and(|name| name.eq_ignore_ascii_case("DICOMDIR"));
    !is_index && !has_extension(path, LANDMARK_EXTENSIONS) && !has_extension(path, &["zip", "xml"])
}

const LANDMARK_EXTENSIONS: &[&str] = &["txt", "csv", "tsv", "json", "jsonl", "ndjson", "fcsv", "xlsx"];

/// Whether a file in a folder or an archive should hold landmarks, going by its relative path.
pub(super) fn holds_landmarks(path: &str) -> bool {
    let name = names::parts(path).next_back().unwrap_or_default().to_lowercase();
    let note = ["readme", "license", "licence"].iter().any(|note| name.starts_with(note));
    has_extension(path, LANDMARK_EXTENSIONS) && !note && !names::parts(path).any(is_litter)
}

pub(super) fn walk(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_litter(&entry.file_name().to_string_lossy())) {
        let entry = entry.map_err(|cause| Error::file(folder, cause))?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|known| known.eq_ignore_ascii_case(own)))
}

/// What macOS, Windows and Office leave beside people's files.
fn is_litter(name: &str) -> bool {
    name.starts_with('.') || name.starts_with("~$") || ["__MACOSX", "Thumbs.db", "desktop.ini"].contains(&name)
}
