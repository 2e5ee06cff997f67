//! What `sella detect` and `sella measure` share: the patient, the analyses and the files to write.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::write_file;
use crate::analysis::Analyses;
use crate::error::{Code, Error, Result};
use crate::geometry::Spacing;
use crate::imaging::Pyramid;
use crate::landmarks::{Spacings, file_bytes};
use crate::report::{self, Layout, Practice, ReportDetails};
use crate::tracing::{FilmDetails, GivenDetails, Measured, Patient, Record};

#[derive(clap::Args)]
#[command(next_help_heading = "Patient, analyses and reports")]
pub struct ClinicArgs {
    /// A table of each film's details, CSV or xlsx: image, and any of patient_id, sex, birth_date, taken_at, age,
    /// population and spacing_mm. The other options fill its blanks
    #[arg(long, value_name = "TABLE")]
    details: Option<PathBuf>,
    /// For the report. A DICOM film supplies what is left out, unless it names another patient
    #[arg(long, value_name = "ID")]
    patient_id: Option<String>,
    /// For the report
    #[arg(long, value_name = "NAME")]
    patient_name: Option<String>,
    /// female, male or other. With the age, it picks the norms
    #[arg(long)]
    sex: Option<String>,
    /// With --taken-at, it gives the age
    #[arg(long, value_name = "YYYY-MM-DD")]
    birth_date: Option<String>,
    /// The film's date
    #[arg(long, value_name = "YYYY-MM-DD")]
    taken_at: Option<String>,
    /// Whose norms hold, such as chinese, or one from --analyses
    #[arg(long, value_name = "ID")]
    population: Option<String>,
    /// Take no details from a DICOM film, and accept a birth date or sex that contradicts it
    #[arg(long)]
    use_own_details: bool,
    /// A folder of your own analyses and norms
    #[arg(long, value_name = "DIR")]
    analyses: Option<PathBuf>,
    /// Write each image's report, overlays and measurements into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write only these into --out
    #[arg(long, value_enum, value_delimiter = ',', value_name = "KINDS", requires = "out")]
    write: Vec<Output>,
    /// The analysis whose lines the pictures show, or all, or none [default: Steiner]
    #[arg(long, value_name = "ANALYSIS", requires = "out")]
    lines: Option<String>,
    /// The analyses that the report prints, the first on page one, or all [default: that of --lines]
    #[arg(long, value_delimiter = ',', value_name = "ANALYSES", requires = "out")]
    print: Vec<String>,
    /// Add a page to the report with the tracing at true size
    #[arg(long, requires = "out")]
    true_size: bool,
    /// Print the report's tracing on white paper
    #[arg(long, requires = "out")]
    no_film: bool,
    /// The clinician's note, for the report
    #[arg(long, value_name = "TEXT", requires = "out")]
    note: Option<String>,
    /// The practice's name, for the report
    #[arg(long, value_name = "NAME", requires = "out", value_parser = report::practice_name)]
    practice: Option<String>,
    /// The practice's logo, for the report
    #[arg(long, value_name = "FILE", requires = "out", value_parser = read_logo)]
    logo: Option<Logo>,
}

/// A PNG. As a bare list of bytes, the parser of the options would take it for a repeated option.
#[derive(Clone)]
struct Logo(Vec<u8>);

fn read_logo(path: &str) -> Result<Logo> {
    report::logo_png(&std::fs::read(path).map_err(|cause| Error::file(Path::new(path), cause))?).map(Logo)
}

/// What the options say of one image.
pub struct Given {
    pub spacing: Option<Spacing>,
    pub details: GivenDetails,
    /// From a table, which counts before the option.
    pub population: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Output {
    Pdf,
    Png,
    Svg,
    Csv,
}

impl ClinicArgs {
    /// Their formulas may name any of `labels`. A name that they lack is refused here, before any film is read.
    pub fn analyses(&self, labels: &[String]) -> Result<Analyses> {
        let analyses =
            Analyses::load_for(self.analyses.as_deref(), &Vec::from_iter(labels.iter().map(String::as_str)))?;
        self.print.iter().try_for_each(|name| analyses.name_of(name).map(drop))?;
        self.complete(&mut Record::default(), None, &analyses).map(|()| analyses)
    }

    /// Gives a record the population, the note, and the clinic's names for its points.
    pub fn complete(&self, record: &mut Record, population: Option<&str>, analyses: &Analyses) -> Result<()> {
        record.use_known_names(&analyses.landmarks);
        record.set_population(population.or(self.population.as_deref()).unwrap_or_default(), analyses)?;
        record.set_note(self.note.as_deref().unwrap_or_default())
    }

    /// Checks the options against the images' names, and gives each image the stem of its files.
    pub fn prepare(&self, names: &[impl AsRef<str>]) -> Result<Vec<String>> {
        if names.len() > 1 && (self.patient_id.is_some() || self.patient_name.is_some()) {
            let cause = format!("a patient's id or name would go on all {} images: give just one", names.len());
            return Err(Error::new(Code::InvalidField, cause));
        }
        if names.len() > 1 && self.note.is_some() {
            let cause = format!("the note would go on all {} reports: give just one image", names.len());
            return Err(Error::new(Code::InvalidField, cause));
        }
        let plain = |name: &str| name.replace(|c: char| !c.is_alphanumeric() && !"-. ".contains(c), "_");
        let stem = |name: &str| plain(&Path::new(name).file_stem().unwrap_or_default().to_string_lossy());
        let distinct = |stems: &Vec<String>| {
            stems.iter().map(|stem| stem.to_lowercase()).collect::<HashSet<_>>().len() == stems.len()
        };
        // Where the stems collide, the whole paths tell the files apart, or else the images' places in the list.
        let all = |of: &dyn Fn(usize, &str) -> String| names.iter().zip(1..).map(|(n, i)| of(i, n.as_ref())).collect();
        let choices = [all(&|_, name| stem(name)), all(&|_, name| plain(name).trim_start_matches(['.', '_']).into())];
        Ok(choices.into_iter().find(distinct).unwrap_or_else(|| all(&|place, name| format!("{place}-{}", stem(name)))))
    }

    /// Each image's spacing and patient. `spacing` is the option's value. What the tables leave out is warned of.
    pub fn each(&self, names: &[impl AsRef<str>], spacing: Option<&str>, analyses: &Analyses) -> Result<Vec<Given>> {
        let for_all = self.patient()?;
        let table = self.details.as_deref().map(file_bytes).transpose()?;
        let table_name = self.details.as_deref().map(Path::to_string_lossy);
        let spacing_bytes = spacing.map(Spacings::argument_bytes).transpose()?;
        let details = FilmDetails::read(
            table_name.as_deref().zip(table.as_deref()),
            spacing.zip(spacing_bytes.as_deref()),
            analyses,
        )?;
        let (each, warnings) = details.each(names)?;
        warnings.iter().for_each(|warning| eprintln!("warning[{}]: {}", warning.code, warning.detail));
        let given = each.into_iter().zip(names).map(|(known, name)| {
            let patient = known.patient.or(for_all.clone()).map_err(|error| error.about(name.as_ref()))?;
            Ok(Given {
                spacing: known.spacing,
                population: known.population,
                details: GivenDetails { patient, use_own_details: self.use_own_details },
            })
        });
        given.collect()
    }

    fn patient(&self) -> Result<Patient> {
        let values = [&self.patient_id, &self.patient_name, &self.sex, &self.birth_date, &self.taken_at];
        let given = Patient::FIELDS.into_iter().zip(values).filter_map(|(field, text)| Some((field, text.as_deref()?)));
        Patient::default().with(given)
    }

    /// Writes what `--out` asks for, if anything.
    pub fn write(
        &self,
        stem: &str,
        name: &str,
        result: &Measured,
        film: Option<&Pyramid>,
        record: &Record,
        analyses: &Analyses,
    ) -> Result<()> {
        let Some(folder) = &self.out else { return Ok(()) };
        let wanted = |output| self.write.is_empty() || self.write.contains(&output);
        // The endings keep the files from overwriting a film or a tracing in the same folder.
        let save = |ending: &str, bytes: Vec<u8>| write_file(&folder.join(format!("{stem}-{ending}")), bytes);
        let lines = self.lines.as_deref();
        if wanted(Output::Png) && (film.is_some() || !self.write.is_empty()) {
            let film = film.ok_or_else(|| Error::new(Code::MissingField, "a PNG needs the film: give --images"))?;
            save("overlay.png", report::overlay_png(result, film, lines)?)?;
        }
        if wanted(Output::Svg) {
            save("overlay.svg", report::overlay_svg(result, film, lines)?.into_bytes())?;
        }
        if wanted(Output::Pdf) {
            // A report is filed and passed on, so it leaves out this machine's folders.
            let film_label = Path::new(name).file_name().map(|name| name.to_string_lossy().into_owned());
            let details = ReportDetails {
                film_label,
                known_landmarks: analyses.landmarks.all().into(),
                note: record.note.clone(),
                practice: Practice { name: self.practice.clone(), logo: self.logo.clone().map(|logo| logo.0) },
                layout: Layout {
                    analyses: self.print.clone(),
                    lines: self.lines.clone(),
                    true_size: self.true_size,
                    without_film: self.no_film,
                },
                ..ReportDetails::default()
            };
            save("report.pdf", report::report_pdf(result, film, &record.patient, &details)?)?;
        }
        if wanted(Output::Csv) {
            save("measurements.csv", report::csv(name, result)?)?;
        }
        Ok(())
    }
}
