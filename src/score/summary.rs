//! The result object.

use indexmap::IndexMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::{ClassScore, Errors, Figures, ImageScore, Metric, Outcome, PerImage, ScoreOptions};
use crate::geometry::Mm;
use crate::landmarks::LandmarkSet;
use crate::stats::{Bootstrap, Interval};

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Score {
    /// The images that count in the figures.
    pub images: usize,
    /// The points that have an error.
    pub points: usize,
    /// The mean radial error.
    pub mre_mm: f64,
    /// Over all errors, dividing by N - 1, as the challenge's paper does. Null for a single point.
    pub sd_mm: Option<f64>,
    /// The mean of the landmarks' SDs, each dividing by N, as the organisers' script does.
    pub organisers_sd_mm: f64,
    /// The percentage of points within each limit in millimetres.
    #[schema(value_type = HashMap<String, f64>)]
    pub sdr: IndexMap<String, f64>,
    /// Null with fewer than two images, or no resamples.
    pub ci95: Option<Intervals>,
    /// Points that the truth leaves empty. They count in no figure.
    pub unlabelled_points: usize,
    /// Labelled images for which the submission has no point.
    pub missing_images: usize,
    /// True points that the submission lacks, those of missing images included.
    pub missing_points: usize,
    pub per_landmark: Vec<LandmarkScore>,
    #[schema(value_type = Vec<ImageScore>)]
    pub per_image: PerImage,
    /// The classes of the ISBI 2015 challenge, as far as the landmarks allow.
    pub isbi_classes: Vec<ClassScore>,
}

impl Score {
    /// `None` if no point has an error.
    pub(super) fn new(
        truth: &LandmarkSet,
        errors: Errors,
        isbi_classes: Vec<ClassScore>,
        options: &ScoreOptions,
    ) -> Option<Self> {
        let limits = &options.limits_mm;
        let overall = Figures::new(errors.all(), limits);
        let landmark = |column: usize| LandmarkScore {
            number: truth.landmark(column).map_or(truth.labels[column].parse().unwrap_or(column + 1), |own| own.number),
            symbol: truth.labels[column].clone(),
            name: truth.landmark(column).map(|landmark| landmark.name.into()),
            figures: Figures::new(&Vec::from_iter(errors.landmark(column).copied()), limits),
        };
        let per_landmark: Vec<_> = (0..truth.labels.len()).map(landmark).collect();
        let images = errors.counted_images().count();
        let spreads: Vec<_> = per_landmark.iter().filter_map(|landmark| landmark.figures.population_sd()).collect();
        let absent = |outcome: &Outcome| matches!(outcome, Outcome::Missed | Outcome::Skipped);
        let all_absent = |image: &&[Outcome]| image.iter().any(absent) && image.iter().all(|one| one.mm().is_none());
        Some(Self {
            images,
            points: overall.points,
            mre_mm: overall.mre_mm?,
            sd_mm: overall.sd_mm,
            organisers_sd_mm: spreads.iter().sum::<f64>() / spreads.len() as f64,
            sdr: overall.sdr,
            ci95: (images > 1 && options.resamples > 0).then(|| Intervals::new(&errors, options)).flatten(),
            unlabelled_points: errors.all().iter().filter(|&&outcome| outcome == Outcome::Unlabelled).count(),
            missing_images: errors.images().filter(all_absent).count(),
            missing_points: errors.all().iter().filter(|outcome| absent(outcome)).count(),
            per_landmark,
            per_image: PerImage::new(truth, errors, limits),
            isbi_classes,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct LandmarkScore {
    pub number: usize,
    pub symbol: String,
    /// Null for a landmark of the user's own.
    pub name: Option<String>,
    #[serde(flatten)]
    pub figures: Figures,
}

/// 95% bootstrap intervals, from resampling whole images.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = ScoreIntervals)]
pub struct Intervals {
    pub mre_mm: Interval,
    #[schema(value_type = HashMap<String, Interval>)]
    pub sdr: IndexMap<String, Interval>,
    pub resamples: u16,
    pub seed: u64,
}

impl Intervals {
    pub fn new(errors: &Errors, options: &ScoreOptions) -> Option<Self> {
        let ScoreOptions { limits_mm: ref limits, resamples, seed, .. } = *options;
        let metrics = limits.mm().iter().map(|&limit| Metric::Sdr(Mm(limit))).chain([Metric::Mre]);
        // Drawing images that count nowhere would make the sample's size vary.
        let counted: Vec<_> = errors.counted_images().collect();
        let series: Vec<Vec<_>> =
            metrics.map(|metric| counted.iter().map(|image| metric.share(image)).collect()).collect();
        let bootstrap = Bootstrap::new(&series, resamples.into(), seed);
        let sdr = limits.keys().into_iter().zip(0..).map(|(key, index)| Some((key, bootstrap.interval(index)?)));
        Some(Self { mre_mm: bootstrap.interval(series.len() - 1)?, sdr: sdr.collect::<Option<_>>()?, resamples, seed })
    }
}
