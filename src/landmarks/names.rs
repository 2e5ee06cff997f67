//! Which names mean the same image.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Match {
    /// The index among the names offered.
    Found(usize),
    Missing,
    /// Several names share its stem, and their folders don't tell which is meant.
    Ambiguous,
}

impl Match {
    pub fn found(self) -> Option<usize> {
        if let Self::Found(index) = self { Some(index) } else { None }
    }
}

/// Finds each wanted name among those offered: by stem, whatever the folder, case, extension or leading zeros.
/// Where stems collide, the folders decide, from the innermost outwards. No offered name is used twice.
pub fn match_names(wanted: &[impl AsRef<str>], offered: &[impl AsRef<str>]) -> Vec<Match> {
    let names: Vec<_> = wanted.iter().map(AsRef::as_ref).chain(offered.iter().map(AsRef::as_ref)).collect();
    match_within(&names, wanted.len())
}

/// The first `wanted` of the names are sought among the rest.
fn match_within(names: &[&str], wanted: usize) -> Vec<Match> {
    let keys: Vec<_> = names.iter().map(|name| key(name)).collect();
    let mut matches = vec![Match::Missing; wanted];
    // Each open name has the group that it shared so far, and the parts of its path that are still to compare.
    let mut open: Vec<_> =
        keys.iter().enumerate().map(|(index, key)| (index, 0, key.as_bytes().rsplit(|&byte| byte == b'/'))).collect();
    while !open.is_empty() {
        let mut ids = HashMap::with_capacity(open.len());
        let mut groups: Vec<Group> = Vec::new();
        for (index, group, parts) in &mut open {
            let part = parts.next();
            *group = *ids.entry((*group, part)).or_insert_with(|| {
                groups.push(Group { ended: part.is_none(), ..Group::default() });
                groups.len() - 1
            });
            match index.checked_sub(wanted) {
                Some(offer) => (groups[*group].offered, groups[*group].offer) = (groups[*group].offered + 1, offer),
                None => groups[*group].wanted += 1,
            }
        }
        // A name with no folder left could be any of the others in its group.
        let bare: HashSet<_> = ids.keys().filter(|id| id.1.is_none()).map(|id| id.0).collect();
        let mut unsure = vec![false; groups.len()];
        ids.iter().for_each(|((parent, _), &group)| unsure[group] = bare.contains(parent));
        open.retain(|&(index, id, _)| {
            let group = &groups[id];
            if let Some(outcome) = matches.get_mut(index) {
                *outcome = match (group.wanted, group.offered) {
                    (1, 1) => Match::Found(group.offer),
                    (_, 0) if !unsure[id] => Match::Missing,
                    _ => Match::Ambiguous,
                };
            }
            !group.ended && group.wanted * group.offered > 1
        });
    }
    matches
}

#[derive(Default)]
struct Group {
    wanted: usize,
    offered: usize,
    offer: usize,
    ended: bool,
}

const EXTENSIONS: &[&str] = &[
    "jpg", "jpeg", "jpe", "jfif", "png", "bmp", "tif", "tiff", "webp", "gif", "jp2", "pgm", "dcm", "dicom", "ima",
    "nii", "gz", "mha", "nrrd", "txt", "csv", "tsv", "xlsx", "json", "jsonl", "mrk", "fcsv",
];

/// Cuts only extensions that we know, since dots are common in names such as DICOM identifiers.
pub fn without_extension(mut name: &str) -> &str {
    while let Some((stem, extension)) = name.rsplit_once('.')
        && EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
    {
        name = stem;
    }
    name
}

/// The parts of a path from any system, without those that only lead to it.
pub fn parts(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | ".."))
}

/// Equal for two spellings of one path. macOS writes an accent apart from its letter.
pub fn key(name: &str) -> String {
    // A data frame writes the number 151 as 151.0.
    let whole = name.strip_suffix(".0").filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
    let mut key = String::with_capacity(name.len());
    for part in parts(without_extension(whole.unwrap_or(name).trim())) {
        if !key.is_empty() {
            key.push('/');
        }
        if part.is_ascii() {
            push_unpadded(&mut key, part.chars().map(|letter| letter.to_ascii_lowercase()));
        } else {
            push_unpadded(&mut key, part.nfc().flat_map(char::to_lowercase));
        }
    }
    key
}

/// Appends the letters, without the zeros that lead a number.
fn push_unpadded(key: &mut String, letters: impl Iterator<Item = char>) {
    let mut letters = letters.peekable();
    while let Some(letter) = letters.next() {
        let leads = !key.ends_with(|c: char| c.is_ascii_digit()) && letters.peek().is_some_and(char::is_ascii_digit);
        if letter != '0' || !leads {
            key.push(letter);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Match::*;
    use super::*;

    #[test]
    fn stems_match_however_they_are_spelled() {
        let offered = ["C:\\films\\Case007.BMP", "10.0", "1.2.840.5.dcm", "1.2.840.6", "x/000.mrk.json"];
        let found = match_names(&["case7", "010.jpg", "1.2.840.6.dcm", "0", "1"], &offered);
        assert_eq!(found, [Found(0), Found(1), Found(3), Found(4), Missing]);
    }

    #[test]
    fn folders_decide_between_equal_stems() {
        let wanted = ["p1/ceph.jpg", "p2/ceph.jpg"];
        assert_eq!(match_names(&wanted, &["all/P2/ceph.txt", "all/p1/ceph.txt"]), [Found(1), Found(0)]);
        assert_eq!(match_names(&wanted, &["p2/ceph", "p3/ceph"]), [Missing, Found(0)]);
        assert_eq!(match_names(&wanted, &["ceph"]), [Ambiguous, Ambiguous]);
        assert_eq!(match_names(&["ceph"], &wanted), [Ambiguous]);
        assert_eq!(match_names(&["a"], &["a.png", "a.jpg"]), [Ambiguous]);
    }
}
