//! Whether a tracing is of the film that it came with. The names decide where they can, and otherwise the pixels.

use std::path::Path;

use super::{Doubt, Record, TracedFilm};
use crate::error::{Code, Error, Result};
use crate::landmarks::{match_names, without_extension};
use crate::model::Model;
use crate::model::find::{DetectOptions, Located, find};
use crate::simd::Simd;
use crate::stats::median;

/// What the names of a tracing and a film say of the pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Names {
    Agree,
    /// One of them says nothing, as when the tracing's format names no image.
    Silent,
    /// The tracing names another image. That may be this film under an earlier name.
    Differ,
}

impl Names {
    /// Refuses two numbers of one series, such as `301.txt` and `302.jpg`.
    pub fn compare(tracing: &str, film: Option<&str>) -> Result<Self> {
        let [tracing, film] =
            [tracing, film.unwrap_or_default()].map(|path| path.rsplit(['/', '\\']).next().unwrap_or(path));
        if PLACEHOLDERS.contains(&tracing) || PLACEHOLDERS.contains(&film) {
            return Ok(Self::Silent);
        }
        if match_names(&[tracing], &[film])[0].found().is_some() {
            return Ok(Self::Agree);
        }
        if series(tracing).zip(series(film)).is_some_and(|(a, b)| a.0 == b.0 && a.1 != b.1) {
            return Err(other_film(&format!("the tracing is of {tracing:.60}, and the film is {film:.60}")));
        }
        let extension = Path::new(tracing).extension().unwrap_or_default().to_ascii_lowercase();
        let is_its_files_name = LANDMARK_EXTENSIONS.iter().any(|known| extension == *known);
        Ok(if is_its_files_name { Self::Silent } else { Self::Differ })
    }
}

impl Record {
    /// Holds an imported tracing against what the model finds on the film, unless their names agree. `by_built_in` is
    /// what the built-in model has found there already.
    pub(super) fn check_pairing(&mut self, name: &str, traced: TracedFilm, by_built_in: Option<Located>) -> Result<()> {
        let names = Names::compare(name, traced.name)?;
        if names == Names::Agree {
            return Ok(());
        }
        let TracedFilm { film, model, .. } = traced;
        let is_built_in = Model::shared().is_ok_and(|built_in| built_in.version == model.version);
        let afresh = || Some(find(model, film, &DetectOptions::default(), Simd::best()).ok()?.located);
        let found = by_built_in.filter(|_| is_built_in).or_else(afresh);
        let doubt = match (names, found.and_then(|found| self.distance_from(&model.contents.labels, &found))) {
            (Names::Differ, Some(..=NEAR_MM)) => Some(Doubt::OtherImageNamed),
            (Names::Differ, _) => return Err(other_film("the tracing names another image, and doesn't fit this one")),
            (_, distance) => distance.filter(|&mm| mm > FAR_MM).map(|mm| Doubt::Misplaced(mm.round())),
        };
        self.detector.doubts.extend(doubt);
        Ok(())
    }

    /// The median, in millimetres of head. `None` if the model is unsure of the film, or shares too few points.
    fn distance_from(&self, labels: &[String], found: &Located) -> Option<f64> {
        let pairs = labels.iter().zip(&found.points);
        let distances: Vec<_> = pairs.filter_map(|(label, own)| Some(self.point(label)?.at.distance(own.at))).collect();
        let pixels = (!found.weak_match && distances.len() >= LEAST_POINTS).then(|| median(distances))??;
        Some(pixels / found.head.frame.scale())
    }
}

/// A little over the 2.4 mm by which ISBI's two doctors differ, and twice that.
const NEAR_MM: f64 = 2.5;
const FAR_MM: f64 = 5.0;
const LEAST_POINTS: usize = 5;

/// What browsers and HTTP libraries call a file that has no name.
const PLACEHOLDERS: [&str; 5] = ["", "blob", "file", "image", "landmarks"];
const LANDMARK_EXTENSIONS: [&str; 7] = ["txt", "csv", "tsv", "xlsx", "json", "jsonl", "fcsv"];

/// The letters before a name's first number, and that number.
fn series(name: &str) -> Option<(String, u128)> {
    let name = without_extension(name).to_lowercase();
    let (letters, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
    Some((letters.into(), rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?))
}

fn other_film(cause: &str) -> Error {
    Error::new(Code::InvalidLandmarks, format!("{cause}: give the film that was traced, under the tracing's name"))
}

#[cfg(test)]
mod tests {
    use super::Names::{self, *};

    #[test]
    fn names_agree_differ_or_say_nothing() {
        for (tracing, film, expected) in [
            ("301.jpg", "302.jpg", None),
            ("301", "302.dcm", None),
            ("labels/301-senior.TXT", "302.jpg", None),
            ("a022.mrk.json", "A023.jpg", None),
            ("smith.png", "jones.png", Some(Differ)),
            ("films\\301.BMP", "0301.jpg", Some(Agree)),
            ("301-senior.txt", "301.jpg", Some(Silent)),
            ("points19.csv", "302.jpg", Some(Silent)),
            ("301.jpg", "blob", Some(Silent)),
        ] {
            assert_eq!(Names::compare(tracing, Some(film)).ok(), expected, "{tracing} on {film}");
        }
    }
}
