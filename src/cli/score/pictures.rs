use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::analysis::Analyses;
use crate::cli::{read_file, write_file};
use crate::error::Result;
use crate::landmarks;
use crate::report::{bland_altman_png, errors_png};
use crate::score::{Comparison, MeasurementScore, Score, ScoreReport};

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Pictures")]
pub struct Args {
    /// Draw each measurement's Bland-Altman plot into this folder [default, with --images or --plots: score-pictures]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Plot only these measurements, such as SNA,ANB
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    plots: Vec<String>,
    /// The folder of the films: draws the found points against the true ones on each, too
    #[arg(long, value_name = "DIR")]
    images: Option<PathBuf>,
    /// Draw only this many images, those with the largest errors
    #[arg(long, value_name = "N", requires = "images")]
    worst: Option<usize>,
}

impl Args {
    pub fn draw(&self, comparison: &Comparison, report: &ScoreReport, analyses: &Analyses) -> Result<()> {
        let implied = (self.images.is_some() || !self.plots.is_empty()).then_some(Path::new("score-pictures"));
        let Some(out) = self.out.as_deref().or(implied) else { return Ok(()) };
        let all = &report.per_measurement;
        let plots = match self.plots.is_empty() {
            true => all.iter().filter(|score| score.agreement.n > 1).collect(),
            false => self.plots.iter().map(|id| MeasurementScore::find(all, id)).collect::<Result<Vec<_>>>()?,
        };
        let films =
            self.images.as_deref().map_or(Ok(0), |films| self.draw_rings(comparison, &report.score, films, out))?;
        plots.par_iter().try_for_each(|score| {
            let png = bland_altman_png(score, &comparison.values_of(&score.id, analyses))?;
            write_file(&out.join(format!("{}-bland-altman.png", score.id)), png)
        })?;
        eprintln!("Pictures written to {}: {}", out.display(), films + plots.len());
        Ok(())
    }

    /// Gives the number of pictures.
    fn draw_rings(&self, comparison: &Comparison, score: &Score, folder: &Path, out: &Path) -> Result<usize> {
        let mut rows = score.per_image.worst();
        rows.truncate(self.worst.unwrap_or(usize::MAX));
        let films = landmarks::locate_some(comparison.found(), &rows, &landmarks::image_files(folder)?)?;
        rows.par_iter().zip(films).try_for_each(|(&row, film)| {
            let png =
                errors_png(comparison, score, row, &read_file(&film)?).map_err(|error| error.about(film.display()))?;
            // The film's own relative path keeps equal names apart, and the ending keeps a film from being overwritten.
            let relative = film.strip_prefix(folder).ok().filter(|path| path.file_name().is_some());
            let name = relative.unwrap_or("film".as_ref()).to_string_lossy();
            write_file(&out.join(format!("{}-rings.png", landmarks::without_extension(&name))), png)
        })?;
        Ok(rows.len())
    }
}
