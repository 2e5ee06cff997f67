//! The result object.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{ClassScore, Errors, Limits, Metric, Outcome, ScoreOptions};
use crate::geometry::Mm;
use crate::landmarks::LandmarkSet;
use crate::stats::{Bootstrap, Interval};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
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
    pub per_image: Vec<ImageScore>,
    /// The classes of the ISBI 2015 challenge, as far as the landmarks allow.
    pub isbi_classes: Vec<ClassScore>,
}

impl Score {
    /// The rows of `per_image` that have an error, from the largest MRE down.
    pub fn worst_images(&self) -> Vec<usize> {
        let scored = self.per_image.iter().enumerate().filter_map(|(row, image)| Some((image.figures.mre_mm?, row)));
        let mut scored: Vec<_> = scored.collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().map(|(_, row)| row).collect()
    }

    /// `None` if no point has an error.
    pub(super) fn new(
        truth: &LandmarkSet,
        errors: &Errors,
        isbi_classes: Vec<ClassScore>,
        options: &ScoreOptions,
    ) -> Option<Self> {
        let limits = &options.limits_mm;
        let keys = limits.keys();
        let overall = Figures::with_keys(errors.all(), limits, &keys);
        let landmark = |column: usize| LandmarkScore {
            number: truth.landmark(column).map_or(truth.labels[column].parse().unwrap_or(column + 1), |own| own.number),
            symbol: truth.labels[column].clone(),
            name: truth.landmark(column).map(|landmark| landmark.name.into()),
            figures: Figures::with_keys(&Vec::from_iter(errors.landmark(column).copied()), limits, &keys),
        };
        let image = |(name, outcomes): (&str, &[Outcome])| ImageScore {
            image: name.into(),
            figures: Figures::with_keys(outcomes, limits, &keys),
            errors_mm: outcomes.iter().map(|outcome| outcome.mm()).collect(),
        };
        let per_landmark: Vec<_> = (0..truth.labels.len()).map(landmark).collect();
        let per_image: Vec<_> = truth.names().into_iter().zip(errors.images()).map(image).collect();
        let images = per_image.iter().filter(|image| !image.figures.sdr.is_empty()).count();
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
            ci95: (images > 1 && options.resamples > 0).then(|| Intervals::new(errors, options)).flatten(),
            unlabelled_points: errors.all().iter().filter(|&&outcome| outcome == Outcome::Unlabelled).count(),
            missing_images: errors.images().filter(all_absent).count(),
            missing_points: errors.all().iter().filter(|outcome| absent(outcome)).count(),
            per_landmark,
            per_image,
            isbi_classes,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LandmarkScore {
    pub number: usize,
    pub symbol: String,
    /// Null for a landmark of the user's own.
    pub name: Option<String>,
    #[serde(flatten)]
    pub figures: Figures,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ImageScore {
    pub image: String,
    #[serde(flatten)]
    pub figures: Figures,
    /// In the order of `per_landmark`; null where a point is unlabelled or missing.
    pub errors_mm: Vec<Option<f64>>,
}

/// The figures of some points. One that has too few points is null, or empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ScoreFigures)]
pub struct Figures {
    pub points: usize,
    pub mre_mm: Option<f64>,
    pub sd_mm: Option<f64>,
    #[schema(value_type = HashMap<String, f64>)]
    pub sdr: IndexMap<String, f64>,
}

impl Figures {
    pub fn new(outcomes: &[Outcome], limits: &Limits) -> Self {
        Self::with_keys(outcomes, limits, &limits.keys())
    }

    fn with_keys(outcomes: &[Outcome], limits: &Limits, keys: &[String]) -> Self {
        let errors = || outcomes.iter().filter_map(|outcome| outcome.mm());
        let (points, mre_mm) = (errors().count(), Metric::Mre.mean(outcomes));
        let squares = |mean: f64| errors().map(|error| (error - mean).powi(2)).sum::<f64>();
        let sd_mm = mre_mm.filter(|_| points > 1).map(|mean| (squares(mean) / (points - 1) as f64).sqrt());
        let rate = |(key, &limit): (&String, &f64)| Some((key.clone(), Metric::Sdr(Mm(limit)).mean(outcomes)?));
        Self { points, mre_mm, sd_mm, sdr: keys.iter().zip(limits.mm()).filter_map(rate).collect() }
    }

    fn population_sd(&self) -> Option<f64> {
        let points = self.points as f64;
        self.mre_mm.map(|_| self.sd_mm.unwrap_or(0.0) * ((points - 1.0) / points).sqrt())
    }
}

/// 95% bootstrap intervals, from resampling whole images.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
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
        let mut series: Vec<_> = metrics.map(|metric| errors.shares(metric)).collect();
        // Drawing images that count nowhere would make the sample's size vary.
        let counts: Vec<_> = series[0].iter().map(|share| share.count > 0.0).collect();
        for shares in &mut series {
            *shares = shares.iter().zip(&counts).filter(|(_, counts)| **counts).map(|(share, _)| *share).collect();
        }
        let bootstrap = Bootstrap::new(&series, resamples.into(), seed);
        let sdr = limits.keys().into_iter().zip(0..).map(|(key, index)| Some((key, bootstrap.interval(index)?)));
        Some(Self { mre_mm: bootstrap.interval(series.len() - 1)?, sdr: sdr.collect::<Option<_>>()?, resamples, seed })
    }
}
