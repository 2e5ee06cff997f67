//! `sella detect`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use rayon::prelude::*;
use serde::Serialize;

use super::clinic::{ClinicArgs, Given};
use super::{print, print_json, report, use_threads, write_file};
use crate::analysis::Analyses;
use crate::error::{Code, Error, Result};
use crate::imaging::RULER_PITCHES_MM;
use crate::landmarks::{self, Format};
use crate::model::Model;
use crate::report::{ResultRow, ResultsTable, score_maps};
use crate::simd::Simd;
use crate::spreadsheet::Kind;
use crate::tracing::{self, DetectOptions, Measured, Patient, Record};

#[derive(clap::Args)]
pub struct Args {
    /// Films, or folders of them
    #[arg(required = true, value_name = "FILE|DIR")]
    films: Vec<PathBuf>,
    /// Millimetres per pixel, or a table of image,spacing_mm. Without it, the film's DICOM tags or ruler
    #[arg(long, value_name = "MM")]
    spacing: Option<String>,
    /// The distance between the marks of a ruler that doesn't show it
    #[arg(long, value_name = "MM", value_parser = ruler_pitch)]
    ruler_pitch: Option<f64>,
    /// A model from `sella train` [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// json: the whole result, one line a film. results.csv or results.xlsx: a row a film, with its measurements. Or the
    /// landmarks alone: csv, xlsx, long, plain-json, isbi, grand-challenge, coco, labelme, slicer, fcsv
    #[arg(long, default_value = "json", value_parser = output)]
    format: Output,
    /// Draw the scores behind each film's landmarks into this folder
    #[arg(long, value_name = "DIR")]
    score_maps: Option<PathBuf>,
    /// [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<std::num::NonZeroUsize>,
    #[command(flatten)]
    clinic: Box<ClinicArgs>,
}

#[derive(Clone, Copy)]
enum Output {
    Results,
    Table(Kind),
    Landmarks(Format),
}

fn output(name: &str) -> Result<Output, String> {
    match name.to_lowercase().as_str() {
        "json" => Ok(Output::Results),
        "results.csv" => Ok(Output::Table(Kind::Csv)),
        "results.xlsx" => Ok(Output::Table(Kind::Xlsx)),
        _ => Format::from_str(name, true).map(Output::Landmarks).map_err(|_| "see --help for the formats".into()),
    }
}

fn ruler_pitch(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|mm| RULER_PITCHES_MM.contains(mm)).ok_or("give millimetres from 0.5 to 20")
}

pub fn run(args: Args) -> Result<()> {
    use_threads(args.threads)?;
    let model = args.model.as_deref().map_or_else(Model::built_in, Model::open)?;
    if args.score_maps.is_some() && model.contents.method.baseline().is_some() {
        return Err(Error::new(Code::InvalidField, "the methods of 2014 give no score maps: drop --score-maps"));
    }
    let analyses = args.clinic.analyses(&model.contents.labels)?;
    let paths = film_paths(&args.films)?;
    let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    let stems = args.clinic.prepare(&names)?;
    let given = args.clinic.each(&names, args.spacing.as_deref(), &analyses)?;
    let work = |index: usize| args.film(&model, &analyses, &paths[index], &stems[index], &given[index]);

    let mut kept = Vec::new();
    let mut failures = Vec::new();
    let mut nominal_pixels = Vec::new();
    let mut table = ResultsTable::default();
    // Batches keep the lines in order and flowing, and the memory bounded.
    for batch in Vec::from_iter(0..paths.len()).chunks(16 * rayon::current_num_threads()) {
        let outcomes: Vec<_> = batch.par_iter().map(|&index| (&*names[index], work(index))).collect();
        for (file, outcome) in outcomes {
            let found = outcome.as_ref();
            match args.format {
                Output::Results => {
                    print_json(&Line { file, result: found.ok().map(|found| &found.result), error: found.err() })?
                }
                Output::Table(_) => table.push(ResultRow::of(file, found.map(|found| (&found.result, &found.patient)))),
                Output::Landmarks(_) => {}
            }
            match (outcome, args.format) {
                (Ok(found), Output::Landmarks(_)) => {
                    kept.push((file, found.result.detection));
                    nominal_pixels.push(found.nominal_pixel_mm);
                }
                (Ok(_), _) => {}
                (Err(error), _) if error.code == Code::FileAccess => failures.push(error),
                (Err(error), _) => failures.push(error.about(file)),
            }
        }
    }
    if let (Output::Landmarks(format), false) = (args.format, kept.is_empty()) {
        // A file of coordinates has no place for warnings.
        for (file, warning) in kept.iter().flat_map(|(file, kept)| kept.warnings.iter().map(move |w| (file, w))) {
            if warning.code != "no_spacing" {
                eprintln!("warning[{}]: {file}: {}", warning.code, warning.detail);
            }
        }
        let mut set = tracing::landmark_set(kept.iter().map(|(file, kept)| (*file, kept)));
        set.images.iter_mut().zip(nominal_pixels).for_each(|(image, pixel_mm)| image.nominal_pixel_mm = pixel_mm);
        print(landmarks::write(&set, format)?)?;
    }
    if let Output::Table(kind) = args.format {
        print(table.write(kind)?)?;
    }
    match &failures[..] {
        [] => Ok(()),
        [error] => Err(error.clone()),
        [first, ..] => {
            failures.iter().for_each(report);
            Err(Error::new(first.code, format!("{} of {} films failed", failures.len(), paths.len())))
        }
    }
}

#[derive(Serialize)]
struct Line<'a> {
    file: &'a str,
    #[serde(flatten)]
    result: Option<&'a Measured>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a Error>,
}

struct Found {
    result: Measured,
    patient: Patient,
    nominal_pixel_mm: Option<[f64; 2]>,
}

impl Args {
    fn film(&self, model: &Model, analyses: &Analyses, path: &Path, stem: &str, given: &Given) -> Result<Found> {
        let film = tracing::read_film(path)?;
        let options = DetectOptions { spacing: given.spacing, ruler_pitch_mm: self.ruler_pitch };
        let (mut record, maps) = Record::detect(model, &film, &options, &given.details, Simd::best())?;
        if let Some(folder) = &self.score_maps {
            let points = model.contents.labels.iter().filter_map(|label| record.point(label));
            let tiles = points.zip(&maps).map(|(point, map)| (&*point.symbol, map, point.at));
            write_file(&folder.join(format!("{stem}-scores.png")), score_maps::png(&film.pyramid, tiles)?)?;
        }
        self.clinic.complete(&mut record, given.population.as_deref(), analyses)?;
        let result = record.measure(analyses);
        self.clinic.write(stem, &path.to_string_lossy(), &result, Some(&film.pyramid), &record, analyses)?;
        Ok(Found { result, patient: record.patient, nominal_pixel_mm: film.nominal_pixel_mm })
    }
}

fn film_paths(arguments: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for argument in arguments {
        let found = if argument.is_dir() { landmarks::image_files(argument)? } else { vec![argument.clone()] };
        if found.is_empty() {
            return Err(Error::file(argument, "the folder holds no images"));
        }
        paths.extend(found);
    }
    Ok(paths)
}

#[cfg(test)]
mod tests {
    use super::ruler_pitch;

    #[test]
    fn a_pitch_that_no_ruler_has_is_refused() {
        assert_eq!(ruler_pitch("10"), Ok(10.0));
        assert!(["0", "0.4", "21", "NaN"].into_iter().all(|text| ruler_pitch(text).is_err()));
    }
}
