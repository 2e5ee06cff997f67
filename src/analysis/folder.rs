//! The analysis files in use: the built-in ones, and those of a clinic's folder.

use std::io::Read;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::file::{File, Origin, Source};
use crate::error::{Code, Error, Result};

/// A clinic's file takes the place of the built-in file of its name, and any other comes after them.
pub fn files(folder: Option<&Path>) -> Result<Vec<(File, Source)>> {
    let mut sources = IndexMap::new();
    for &(name, text) in BUILT_IN {
        let origin = if name.contains('/') { Origin::Common } else { Origin::Replaceable };
        sources.insert(name.to_owned(), Source { path: format!("built-in {name}"), text: text.to_owned(), origin });
    }
    for path in folder.map(list).transpose()?.unwrap_or_default() {
        sources.insert(path.file_name().unwrap_or_default().to_string_lossy().to_lowercase(), read(&path)?);
    }
    sources.into_values().map(|source| Ok((source.parse()?, source))).collect()
}

const MAX_FILES: usize = 100;
const MAX_FILE_BYTES: u64 = 64 * 1024;

macro_rules! built_in {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../config/analyses/", $name)))),*] };
}

#[rustfmt::skip]
const BUILT_IN: &[(&str, &str)] = built_in![
    "measurements.toml", "common/measurements.toml", "common/norms.toml", "common/populations.toml",
    "common/readings.toml", "common/summary.toml", "steiner.toml", "downs.toml", "tweed.toml", "jarabak.toml",
    "mcnamara.toml", "ricketts.toml", "kim.toml", "wits.toml", "general.toml", "eastman.toml", "abo.toml",
    "soft_tissue.toml", "holdaway.toml", "legan_burstone.toml"
];

fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|cause| Error::file(folder, cause))?;
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        name.ends_with(".toml") && !name.starts_with('.')
    });
    paths.sort();
    if paths.len() > MAX_FILES {
        return Err(Error::new(Code::InvalidSettings, format!("more than {MAX_FILES} files")).about(folder.display()));
    }
    Ok(paths)
}

fn read(path: &Path) -> Result<Source> {
    let refusal = |cause: &str| Error::new(Code::InvalidSettings, cause).about(path.display());
    let mut bytes = Vec::new();
    let outcome = std::fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if outcome.map_err(|cause| Error::file(path, cause))? as u64 > MAX_FILE_BYTES {
        return Err(refusal(&format!("the file is over {} kB: split it", MAX_FILE_BYTES / 1024)));
    }
    let (text, _, false) = encoding_rs::UTF_8.decode(&bytes) else {
        return Err(refusal("the file is not UTF-8: save it in that encoding"));
    };
    // Text that is copied from a web page has no-break spaces, which TOML doesn't take for spaces.
    let text = text.replace('\u{a0}', " ");
    Ok(Source { path: path.display().to_string(), text, origin: Origin::Clinic })
}
