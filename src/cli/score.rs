mod pictures;
mod table;

use std::path::PathBuf;

use crate::analysis::Analyses;
use crate::error::{Code, Error, Result};
use crate::landmarks::{self, Spacings};
use crate::report::agreement_table;
use crate::score::{Limits, Missing, Raters, ScoreOptions};
use crate::spreadsheet::Kind;

#[derive(clap::Args)]
pub struct Args {
    /// The found points: a file in any known format, a folder or a zip
    #[arg(long, value_name = "PATH")]
    submission: PathBuf,
    /// The true points. Several are raters, and are averaged
    #[arg(long, value_name = "PATH", required = true, num_args = 1..)]
    truth: Vec<PathBuf>,
    /// Millimetres per pixel, or a table of image,spacing_mm. Needed unless the truth states it
    #[arg(long, value_name = "MM", alias = "spacing-mm", allow_negative_numbers = true)]
    spacing: Option<String>,
    /// The limits of the success detection rate, in millimetres
    #[arg(long, value_name = "MM,...", default_value = "2,2.5,3,4")]
    limits: Limits,
    /// What becomes of images and points that the submission lacks
    #[arg(long, value_enum, default_value = "refuse")]
    missing: Missing,
    /// Pass over submitted images and landmarks that the truth doesn't have
    #[arg(long)]
    ignore_extra: bool,
    /// Of the bootstrap intervals; 0 leaves them out
    #[arg(long, value_name = "N", default_value_t = ScoreOptions::default().resamples)]
    resamples: u16,
    /// Of the bootstrap intervals
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// A folder of your own analyses, whose measurements are compared too
    #[arg(long, value_name = "DIR")]
    analyses: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "table")]
    format: Output,
    #[command(flatten)]
    pictures: pictures::Args,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Output {
    /// A summary to read
    Table,
    /// Every figure, and each point's error
    Json,
    /// A row for each image, with each landmark's error
    Csv,
    /// A row for each measurement, with its ICC, bias, limits of agreement and Dahlberg's error
    #[value(name = "agreement.csv")]
    AgreementCsv,
    /// The same as a workbook
    #[value(name = "agreement.xlsx")]
    AgreementXlsx,
}

pub fn run(args: Args) -> Result<()> {
    let Args { limits: limits_mm, missing, ignore_extra, resamples, seed, .. } = args;
    let options = ScoreOptions { limits_mm, missing, ignore_extra, resamples, seed };
    let spacings = args.spacing.as_deref().map(Spacings::from_argument).transpose()?;
    let raters = args.truth.iter().map(|path| Ok((path.display().to_string(), landmarks::read_path(path)?)));
    let (submission, raters) =
        rayon::join(|| landmarks::read_path(&args.submission), || Raters::new(raters, spacings.as_ref()));
    let raters = raters.map_err(with_option)?;
    let comparison = raters.truth.compare(submission?, &options).map_err(|error| Error {
        detail: format!("{}; to score only a part, see --missing and --ignore-extra", error.detail),
        ..error
    })?;
    let labels: Vec<_> = raters.truth.set().labels.iter().map(String::as_str).collect();
    let analyses = Analyses::load_for(args.analyses.as_deref(), &labels)?;
    let report = raters.report(&comparison, &analyses)?;
    args.pictures.draw(&comparison, &report, &analyses)?;
    report.hints.iter().for_each(|hint| eprintln!("hint[{}]: {}", hint.code, hint.detail));
    match args.format {
        Output::Table => super::print(table::summary(&report, missing)),
        Output::Json => super::print_json(&report),
        Output::Csv => super::print(table::errors(&report.score)?),
        Output::AgreementCsv => super::print(agreement_table(&report.per_measurement, Kind::Csv)?),
        Output::AgreementXlsx => super::print(agreement_table(&report.per_measurement, Kind::Xlsx)?),
    }
}

fn with_option(error: Error) -> Error {
    if error.code == Code::SpacingRequired { error.about("--spacing") } else { error }
}
