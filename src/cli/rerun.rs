//! `sella rerun`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::train::{Method, Training};
use super::{print_json, use_threads, write_file};
use crate::challenge::rerun::{Entrant, Rerun, Standings};
use crate::challenge::trial::trial;
use crate::error::{Code, Error, Result};
use crate::landmarks::{self, Format, Spacings};
use crate::model::Model;
use crate::score::{Raters, Truth};
use crate::train::{Plan, Recipe};
use crate::web::leaderboard::rerun_page;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of training films
    #[arg(long, value_name = "DIR")]
    images: PathBuf,
    /// Their tracings. Several raters are averaged
    #[arg(long, value_name = "FILE", num_args = 1.., required = true)]
    landmarks: Vec<PathBuf>,
    /// The folder of test films [default: the same folder]
    #[arg(long, value_name = "DIR")]
    test_images: Option<PathBuf>,
    /// Their tracings. Several raters are averaged, and each also gets a board of its own
    #[arg(long, value_name = "FILE", num_args = 1.., required = true)]
    truth: Vec<PathBuf>,
    /// Millimetres per pixel, or a table of image,spacing_mm. Needed unless the tracings state it
    #[arg(long, value_name = "MM")]
    spacing: Option<String>,
    /// The folder for the page, the boards, and each method's model and points. Models that are there are reused
    #[arg(long, value_name = "DIR", default_value = "rerun")]
    out: PathBuf,
    /// [default: all six]
    #[arg(long, value_delimiter = ',')]
    methods: Vec<Method>,
    /// For the models that are trained
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<std::num::NonZeroUsize>,
}

pub fn run(args: Args) -> Result<()> {
    use_threads(args.threads)?;
    let truths = args.truths()?;
    let truth = &truths[0].1;
    let folder = args.test_images.as_ref().unwrap_or(&args.images);
    let files = landmarks::locate_images(truth.set(), &landmarks::image_files(folder)?)?;
    let recipe = Recipe::single(args.images.clone(), args.landmarks.clone(), args.spacing.clone());
    let traced = recipe.sets[0].tracings(Path::new(""))?;
    if let Some(column) = traced.columns(&truth.set().labels).iter().position(Option::is_none) {
        let cause = format!("the truth has landmark {}, and the training films don't", truth.set().describe(column));
        return Err(Error::new(Code::InvalidTrainingSet, format!("{cause}: trace the same landmarks on both")));
    }

    let mut methods = Vec::new();
    let mut trials = Vec::new();
    for &method in Method::value_variants().iter().filter(|own| args.methods.is_empty() || args.methods.contains(own)) {
        let name = method.to_string();
        let path = |extension: &str| args.out.join(&name).with_extension(extension);
        let model = args.model(method, &recipe, traced.images.len(), &path("sella"), &path("json"))?;
        eprintln!("{name}: finding the landmarks of {} films", files.len());
        let trial = trial(&model, truth, &files).map_err(|error| error.about(&name))?;
        trial.refusals.iter().for_each(|error| eprintln!("warning[{}]: {name}: {error}", error.code.name()));
        write_file(&path("csv"), landmarks::write(&trial.found, Format::Csv)?)?;
        let bytes = path("sella").metadata().map_or(0, |file| file.len());
        methods.push(Entrant::new(&name, &model.version, bytes, training_seconds(&path("json"), &model), &trial));
        trials.push((name, trial));
    }
    let boards = truths.iter().map(|(name, truth)| Standings::new(name, truth, &trials)).collect::<Result<_>>()?;
    let rerun = Rerun { methods, boards };
    let page = args.out.join("index.html");
    write_file(&args.out.join("leaderboard.csv"), rerun.boards[0].board.csv()?)?;
    write_file(&page, rerun_page(&rerun))?;
    eprintln!("wrote {}", page.display());
    print_json(&rerun)
}

impl Args {
    /// By name: the raters' mean, and then each of several raters.
    fn truths(&self) -> Result<Vec<(String, Truth)>> {
        let spacings = self.spacing.as_deref().map(Spacings::from_argument).transpose()?;
        let name = |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let read = |paths: &[PathBuf]| {
            let raters = paths.iter().map(|path| Ok((name(path), landmarks::read_path(path)?)));
            let names = paths.iter().map(name).collect::<Vec<_>>().join(" and ");
            let names = if paths.len() > 1 { format!("the mean of {names}") } else { names };
            Ok((names, Raters::new(raters, spacings.as_ref())?.truth))
        };
        [&self.truth[..]].into_iter().chain(self.truth.chunks(1).filter(|_| self.truth.len() > 1)).map(read).collect()
    }

    /// The model at `path`, which is trained if it isn't there. Its training's summary goes to `record`.
    fn model(&self, method: Method, recipe: &Recipe, films: usize, path: &Path, record: &Path) -> Result<Model> {
        if path.exists() {
            eprintln!("{method}: reusing {}", path.display());
        } else {
            eprintln!("{method}: training");
            let training = Training { method, plan: Plan::default(), folds: None, seed: self.seed, average: None };
            let summary = training.write(recipe, Path::new(""), path)?;
            write_file(record, serde_json::to_vec(&summary).map_err(Error::internal)?)?;
        }
        let model = Model::open(path)?;
        let own = (Method(model.contents.method.baseline()), model.contents.training_films.len());
        if own != (method, films) {
            let cause = format!("it holds {} trained on {} films, not {method} on {films}", own.0, own.1);
            let error = Error::new(Code::InvalidModel, format!("{cause}: delete it, or give another --out"));
            return Err(error.about(path.display()));
        }
        Ok(model)
    }
}

/// From the summary of this very model's training, if there is one.
fn training_seconds(record: &Path, model: &Model) -> Option<f64> {
    let summary: serde_json::Value = serde_json::from_slice(&std::fs::read(record).ok()?).ok()?;
    summary["seconds"].as_f64().filter(|_| summary["version"] == model.version)
}
