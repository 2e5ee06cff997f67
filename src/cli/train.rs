//! `sella train`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::{print_json, use_threads, write_file};
use crate::error::{Error, Result};
use crate::imaging::encode_jpeg;
use crate::landmarks::{self, Format, LandmarkSet, Tracing};
use crate::model::Model;
use crate::train::{self, Plan, Progress, Recipe, Report, Set, Settings, SpacingField, Trained};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of films
    #[arg(long, value_name = "DIR", required_unless_present = "recipe")]
    images: Option<PathBuf>,
    /// Their tracings, in any format that `sella score` reads. Several raters are averaged
    #[arg(long, value_name = "FILE", num_args = 1.., required_unless_present = "recipe")]
    landmarks: Vec<PathBuf>,
    /// Millimetres per pixel, or a table of image,spacing_mm. Without it, the tracing's or the DICOM film's own
    #[arg(long, value_name = "MM")]
    spacing: Option<String>,
    /// Train on several sets, listed in a file like config/default-model.toml
    #[arg(long, value_name = "FILE", conflicts_with_all = ["images", "landmarks", "spacing"])]
    recipe: Option<PathBuf>,
    /// Where the recipe's paths start [default: the recipe's folder]
    #[arg(long, value_name = "DIR", requires = "recipe")]
    data: Option<PathBuf>,
    /// The model file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[arg(long, value_enum, default_value_t = Method::Sella)]
    method: Method,
    /// Folds of cross-validation. The model averages a forest from each, so its size and time grow with them
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u8).range(2..=10))]
    folds: u8,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Stages and trees, in a file like config/training.toml
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// Also write the average of the films, at 0.2 mm a pixel, as average.jpg and average.csv in this folder
    #[arg(long, value_name = "DIR")]
    average: Option<PathBuf>,
    /// [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<std::num::NonZeroUsize>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Method {
    /// Boosted forests and a shape model, from coarse to fine
    Sella,
}

pub fn run(args: Args) -> Result<()> {
    let start = Instant::now();
    use_threads(args.threads)?;
    let (recipe, root) = args.recipe()?;
    let plan = args.plan.as_deref().map_or_else(|| Ok(Plan::default()), |path| parse(path, Plan::parse))?;
    // Writing beside the model first shows a bad path before the work, and keeps an old model until the new is whole.
    let draft = args.out.with_added_extension("part");
    if args.out.is_dir() {
        return Err(Error::file(&args.out, "this is a folder: give --out a file name, such as clinic.sella"));
    }
    write_file(&draft, [])?;
    std::fs::remove_file(&draft).map_err(|cause| Error::file(&draft, cause))?;

    let bar = Bar::new()?;
    let settings = Settings { plan, folds: args.folds.into(), seed: args.seed, progress: &bar };
    let trained = match args.method {
        Method::Sella => train::train(&recipe, &root, &settings),
    };
    bar.0.finish_and_clear();
    let trained = trained?;
    let bytes = trained.model.to_bytes()?;
    let version = Model::from_bytes("", &bytes)?.version;
    write_file(&draft, &bytes)?;
    std::fs::rename(&draft, &args.out).map_err(|cause| Error::file(&args.out, cause))?;
    if let Some(folder) = &args.average {
        write_average(folder, &trained)?;
    }
    let (file, seconds) = (args.out.display().to_string(), start.elapsed().as_secs());
    print_json(&Summary { file, version, bytes: bytes.len(), seconds, report: trained.report })
}

#[derive(Serialize)]
struct Summary {
    file: String,
    version: String,
    bytes: usize,
    seconds: u64,
    #[serde(flatten)]
    report: Report,
}

impl Args {
    /// The sets, and the folder from which their paths start.
    fn recipe(&self) -> Result<(Recipe, PathBuf)> {
        if let Some(path) = &self.recipe {
            let root = self.data.as_deref().or(path.parent()).unwrap_or(path);
            return Ok((parse(path, Recipe::parse)?, root.into()));
        }
        let set = Set {
            name: "all".into(),
            images: self.images.clone().unwrap_or_default(),
            landmarks: self.landmarks.clone(),
            spacing_mm: self.spacing.clone().map(SpacingField::Text),
            raters: None,
        };
        Ok((Recipe { sets: vec![set] }, PathBuf::new()))
    }
}

fn parse<T>(path: &Path, parser: fn(&str) -> Result<T>) -> Result<T> {
    let bytes = super::read_file(path)?;
    parser(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error| error.about(path.display()))
}

fn write_average(folder: &Path, trained: &Trained) -> Result<()> {
    let average = trained.average();
    let tracing = Tracing::new("average.jpg", average.points.iter().map(|point| Some(point.rounded(2))).collect());
    let set = LandmarkSet { labels: trained.model.labels.clone(), images: vec![tracing] };
    write_file(&folder.join("average.jpg"), encode_jpeg(&average.film, 95)?)?;
    write_file(&folder.join("average.csv"), landmarks::write(&set, Format::Csv)?)
}

/// A progress bar on a terminal, and a line for each phase elsewhere.
struct Bar(ProgressBar);

impl Bar {
    fn new() -> Result<Self> {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {eta} left").map_err(Error::internal)?;
        Ok(Self(ProgressBar::new(0).with_style(style)))
    }
}

impl Progress for Bar {
    fn begin(&self, phase: &str, steps: usize) {
        if !std::io::stderr().is_terminal() {
            eprintln!("{phase}");
        }
        self.0.reset();
        self.0.set_length(steps as u64);
        self.0.set_message(phase.to_owned());
    }

    fn advance(&self, steps: usize) {
        self.0.inc(steps as u64);
    }
}
