//! The paper's comparison of the methods, on a user's own images.

mod charts;
mod subjects;
mod summary;
mod tables;

use std::time::Instant;

use serde::Serialize;
pub use subjects::{Subject, subjects};
pub use summary::{Comparison, Figure, Mean};

use super::correspondence::{Picture, true_against_found};
use crate::correspond::distort::{Distortion, blurred, noisy, psnr};
use crate::correspond::{Merit, Method, Options, Params, Stop, correspond_images};
use crate::error::{Code, Result};
use crate::geometry::Point;
use crate::imaging::Grey;

#[derive(Clone, Debug)]
pub struct Plan {
    pub methods: Vec<Method>,
    pub params: Params,
    pub seed: u64,
    pub sweeps: bool,
}

#[derive(Debug, Serialize)]
pub struct Study {
    pub means: Vec<Mean>,
    pub comparisons: Vec<Comparison>,
    pub trials: Vec<Trial>,
}

/// One method on one pair of images.
#[derive(Debug, Serialize)]
pub struct Trial {
    /// `affine`, `sinusoid`, `pairs`, `noise`, `blur`, or the name of the parameter that is swept.
    pub set: &'static str,
    pub image: String,
    /// The noise's variance, the blur's radius or the parameter's value.
    pub level: Option<f64>,
    pub psnr_db: Option<f64>,
    pub method: Method,
    /// Null if the method found no match.
    pub merit: Option<Merit>,
    pub seconds: f64,
}

/// The sets that hold a trial for every image.
const SETS: [&str; 3] = ["affine", "sinusoid", "pairs"];

struct Sweep {
    parameter: &'static str,
    method: Method,
    values: &'static [usize],
    field: fn(&mut Params) -> &mut usize,
}

/// The ranges of the paper's figures 6 to 9.
const SWEEPS: [Sweep; 4] = [
    Sweep {
        parameter: "template_size",
        method: Method::Tm,
        values: &[3, 9, 15, 21, 27, 33],
        field: |p| &mut p.template_size,
    },
    Sweep {
        parameter: "icp_iterations",
        method: Method::Icp,
        values: &[50, 100, 250, 500, 750, 1000],
        field: |p| &mut p.icp_iterations,
    },
    Sweep {
        parameter: "match_map_size",
        method: Method::Csm,
        values: &[3, 9, 15, 21, 27, 33],
        field: |p| &mut p.match_map_size,
    },
    Sweep {
        parameter: "som_iterations",
        method: Method::Som,
        values: &[500, 1000, 2500, 5000, 10_000, 15_000],
        field: |p| &mut p.som_iterations,
    },
];

/// Runs the study. Each table, chart and picture goes to `save` with its relative path as soon as it is made.
pub fn study(subjects: &[Subject], plan: &Plan, save: &mut dyn FnMut(&str, &[u8]) -> Result<()>) -> Result<Study> {
    let mut runner = Runner { plan, trials: Vec::new(), save };
    let first_single = subjects.iter().position(|subject| subject.moving.is_none());
    for (index, subject) in subjects.iter().enumerate() {
        match &subject.moving {
            Some(moving) => runner.compare(&Case::new("pairs", subject, moving.clone(), subject.truth.clone()))?,
            None => {
                let affine = Case::distorted("affine", subject, Distortion::affine(&subject.reference), plan);
                runner.compare(&affine)?;
                runner.compare(&Case::distorted("sinusoid", subject, Distortion::Sinusoid, plan))?;
                // As in the paper, one pair bears the noise, the blur and the sweeps.
                if Some(index) == first_single {
                    runner.spoil(&affine)?;
                    runner.sweep(&affine)?;
                }
            }
        }
    }
    let Runner { trials, save, .. } = runner;
    let means = summary::means(&trials, &plan.methods);
    let comparisons = summary::comparisons(&trials, &plan.methods);
    let study = Study { means, comparisons, trials };
    let charts = charts::all(&study, &plan.methods);
    for (name, text) in tables::all(&study, &plan.methods, &charts)?.iter().chain(&charts) {
        save(name, text.as_bytes())?;
    }
    Ok(study)
}

#[derive(Clone)]
struct Case<'a> {
    set: &'static str,
    subject: &'a Subject,
    moving: Grey,
    /// Control points, and where they really are on the moving image.
    truth: Option<[Vec<Point>; 2]>,
    level: Option<f64>,
    psnr_db: Option<f64>,
}

impl<'a> Case<'a> {
    fn new(set: &'static str, subject: &'a Subject, moving: Grey, truth: Option<[Vec<Point>; 2]>) -> Self {
        Self { set, subject, moving, truth, level: None, psnr_db: None }
    }

    fn distorted(set: &'static str, subject: &'a Subject, distortion: Distortion, plan: &Plan) -> Self {
        let extractor = plan.params.extractor_for(&subject.reference);
        let points = extractor.points(&subject.reference, plan.params.point_count);
        let truth = points.iter().map(|&point| distortion.apply(point)).collect();
        Self::new(set, subject, distortion.image(&subject.reference), Some([points, truth]))
    }
}

struct Runner<'a> {
    plan: &'a Plan,
    trials: Vec<Trial>,
    save: &'a mut dyn FnMut(&str, &[u8]) -> Result<()>,
}

impl Runner<'_> {
    fn compare(&mut self, case: &Case) -> Result<()> {
        self.plan.methods.iter().try_for_each(|&method| self.run(case, method, self.plan.params))
    }

    /// The levels of the paper's Table 10.
    fn spoil(&mut self, clean: &Case) -> Result<()> {
        let noise =
            [0.001, 0.002, 0.005, 0.01].map(|level| ("noise", level, noisy(&clean.moving, level, self.plan.seed)));
        let blur = [2.0, 4.0, 6.0, 8.0].map(|level| ("blur", level, blurred(&clean.moving, level)));
        noise.into_iter().chain(blur).try_for_each(|(set, level, moving)| {
            let psnr_db = Some(psnr(&clean.moving, &moving));
            self.compare(&Case { set, level: Some(level), psnr_db, moving, ..clean.clone() })
        })
    }

    fn sweep(&mut self, case: &Case) -> Result<()> {
        let plan = self.plan;
        for sweep in SWEEPS.iter().filter(|sweep| plan.sweeps && plan.methods.contains(&sweep.method)) {
            for &value in sweep.values {
                let mut params = plan.params;
                *(sweep.field)(&mut params) = value;
                self.run(
                    &Case { set: sweep.parameter, level: Some(value as f64), ..case.clone() },
                    sweep.method,
                    params,
                )?;
            }
        }
        Ok(())
    }

    fn run(&mut self, case: &Case, method: Method, params: Params) -> Result<()> {
        let Case { set, subject, ref moving, level, psnr_db, .. } = *case;
        let (points, truth) = case.truth.clone().map(|[points, truth]| (points, truth)).unzip();
        let options = Options { method, params, seed: self.plan.seed, points, moving_points: None, truth };
        let start = Instant::now();
        let result = match correspond_images(&subject.reference, moving, &options, Stop::never()) {
            Err(error) if error.code == Code::NoMatch => None,
            result => Some(result.map_err(|error| error.about(&subject.name))?),
        };
        let seconds = start.elapsed().as_secs_f64();
        if let Some(result) = result.as_ref().filter(|_| SETS.contains(&set)) {
            let stem = format!("pictures/{set}/{}-{}", subject.name, method.name());
            if let Some(truth) = &options.truth {
                (self.save)(&format!("{stem}.png"), &true_against_found(moving, truth, result)?)?;
            }
            if set == "pairs" && result.transform.is_some() {
                for (name, picture) in [("edges", Picture::Edges), ("difference", Picture::Difference)] {
                    (self.save)(&format!("{stem}-{name}.png"), &picture.draw(&subject.reference, moving, result)?)?;
                }
            }
        }
        let merit = result.map(|result| result.merit);
        self.trials.push(Trial { set, image: subject.name.clone(), level, psnr_db, method, merit, seconds });
        Ok(())
    }
}
