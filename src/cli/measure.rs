//! `sella measure`.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::clinic::{ClinicArgs, Given};
use super::{print, print_json, report};
use crate::error::{Code, Error, Result};
use crate::landmarks::{self, LandmarkSet};
use crate::model::Model;
use crate::report::{CSV_HEADER, ResultRow, ResultsTable, csv_rows};
use crate::spreadsheet::{Kind, finish_csv};
use crate::tracing::{self, Imported, Measured, Record, TracedFilm};

#[derive(clap::Args)]
pub struct Args {
    /// A file, folder or zip of tracings, in any format that `sella score` reads
    landmarks: PathBuf,
    /// Millimetres per pixel, or a table of image,spacing_mm. Without it, the tracing's or the DICOM film's own
    #[arg(long, value_name = "MM")]
    spacing: Option<String>,
    /// Measure only this image's tracing
    #[arg(long, value_name = "IMAGE")]
    only: Option<String>,
    /// The traced film, or a folder of the films, for the pictures and for DICOM's spacing and patient
    #[arg(long, value_name = "PATH", alias = "image")]
    images: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t = Format::Json)]
    format: Format,
    #[command(flatten)]
    clinic: Box<ClinicArgs>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One object a line
    Json,
    /// One row for each measurement in each analysis
    Csv,
    /// One row for each film, as in a batch's table
    #[value(name = "results.csv")]
    ResultsCsv,
    /// The same as a workbook
    #[value(name = "results.xlsx", alias = "xlsx")]
    ResultsXlsx,
}

pub fn run(args: Args) -> Result<()> {
    let set = read_set(&args.landmarks, args.only.as_deref())?;
    let analyses = args.clinic.analyses(&set.labels)?;
    set.check_known().map_err(|error| error.about(args.landmarks.display()))?;
    let stems = args.clinic.prepare(&set.names())?;
    let given = args.clinic.each(&set.names(), args.spacing.as_deref(), &analyses)?;
    let films = args.images.as_deref().map(|path| locate_films(&set, path)).transpose()?;
    let work = |index: usize| -> Result<_> {
        let tracing = &set.images[index];
        let path = films.as_ref().map(|paths| &paths[index]);
        let film = path.map(|path| tracing::read_film(path)).transpose()?;
        let Given { spacing, details, population } = &given[index];
        let traced = match path.zip(film.as_ref()) {
            Some((path, film)) => Some(TracedFilm { film, name: path.to_str(), model: Model::shared()? }),
            None => None,
        };
        let mut record = Record::import(Imported { labels: &set.labels, tracing }, traced, *spacing, details)?;
        args.clinic.complete(&mut record, population.as_deref(), &analyses)?;
        let measured = record.measure(&analyses);
        let pyramid = film.as_ref().map(|film| &film.pyramid);
        args.clinic
            .write(&stems[index], &tracing.name, &measured, pyramid, &record, &analyses)
            .map(|()| (measured, record.patient))
    };
    // A few at a time, so that the results come in order and few are held.
    let indices = Vec::from_iter(0..set.images.len());
    let batches = indices.chunks(16 * rayon::current_num_threads());
    let outcomes = batches.flat_map(|batch| batch.par_iter().map(|&index| work(index)).collect::<Vec<_>>());
    // Whether a CSV file starts with a byte-order mark is known only at its end.
    let mut readings = CSV_HEADER.as_bytes().to_vec();
    let mut table = ResultsTable::default();
    let mut failures = 0;
    for (tracing, outcome) in set.images.iter().zip(outcomes) {
        let file = &tracing.name;
        match (&outcome, args.format) {
            (Err(error), _) if set.images.len() == 1 => return Err(error.clone()),
            (_, Format::ResultsCsv | Format::ResultsXlsx) => {
                table.push(ResultRow::of(file, outcome.as_ref().map(|(result, patient)| (result, patient))));
            }
            (Ok((result, _)), Format::Json) => print_json(&Line { file, result })?,
            (Ok((result, _)), Format::Csv) => readings.extend(csv_rows(file, result)?),
            (Err(_), _) => {}
        }
        if let Err(error) = outcome {
            report(&error.about(file));
            failures += 1;
        }
    }
    match args.format {
        Format::Json => {}
        Format::Csv => print(finish_csv(readings))?,
        Format::ResultsCsv => print(table.write(Kind::Csv)?)?,
        Format::ResultsXlsx => print(table.write(Kind::Xlsx)?)?,
    }
    match failures {
        0 => Ok(()),
        _ => Err(Error::new(Code::InvalidLandmarks, format!("{failures} of {} tracings failed", set.images.len()))),
    }
}

#[derive(Serialize)]
struct Line<'a> {
    file: &'a str,
    #[serde(flatten)]
    result: &'a Measured,
}

fn read_set(path: &Path, only: Option<&str>) -> Result<LandmarkSet> {
    let mut set = landmarks::read_path(path)?;
    let refusal = |cause: &str| Error::new(Code::InvalidLandmarks, cause).about(path.display());
    if let Some(name) = only {
        let index = landmarks::match_names(&[name], &set.names())[0].found();
        let index = index.ok_or_else(|| refusal("no single tracing has the name given with --only"))?;
        set.images = vec![set.images.swap_remove(index)];
    }
    Ok(set)
}

fn locate_films(set: &LandmarkSet, path: &Path) -> Result<Vec<PathBuf>> {
    match set.images.len() {
        _ if path.is_dir() => landmarks::locate_images(set, &landmarks::image_files(path)?),
        1 => Ok(vec![path.to_owned()]),
        _ => Err(Error::new(Code::InvalidField, "there are several tracings: give --images a folder, or use --only")),
    }
}
