use sella::analysis::Analyses;
use sella::geometry::{Point, Spacing};
use sella::imaging::SpacingSource;
use sella::score::{MeasurementScore, Missing, NamedBytes, ScoreOptions, score};
use sella::stats::{Agreement, Pairs};
use sella::tracing::{ImageInfo, Patient, from_tracing, measure};

use crate::{csv, heads, moved, truth};

/// The worked example of Bland and Altman (Lancet, 1986): 17 people's peak flow by a large meter and by a small one.
const LARGE: [u16; 17] = [494, 395, 516, 434, 476, 557, 413, 442, 650, 433, 417, 656, 267, 478, 178, 423, 427];
const SMALL: [u16; 17] = [512, 430, 520, 428, 500, 600, 364, 380, 658, 445, 432, 626, 260, 477, 259, 350, 451];

fn agreement<T: Into<f64>>(pairs: impl IntoIterator<Item = (T, T)>) -> Agreement {
    let mut sums = Pairs::default();
    pairs.into_iter().for_each(|(value, reference)| sums.add(value.into(), reference.into()));
    sums.agreement().unwrap()
}

#[test]
fn the_published_example_gives_the_published_figures() {
    let Agreement { n, bias, sd, limits, dahlberg, .. } = agreement(LARGE.into_iter().zip(SMALL));
    let [low, high] = limits.unwrap();
    // The paper rounds 1.96 to 2, so its own limits are a little wider.
    assert_eq!(format!("{n} {bias:.1} {:.1} {low:.1} {high:.1}", sd.unwrap()), "17 -2.1 38.8 -78.1 73.9");
    let squares: f64 =
        LARGE.into_iter().zip(SMALL).map(|(large, small)| f64::from(large.abs_diff(small)).powi(2)).sum();
    assert!((dahlberg - (squares / 34.0).sqrt()).abs() < 1e-9);
}

/// The figures are the ICC(A,1) of pingouin 0.7.0's `intraclass_corr`.
#[test]
fn the_icc_and_its_interval_are_those_of_an_independent_library() {
    let many = (0..20_000).map(|index| (index * 37 % 101 + index * 53 % 41 - 18, index * 37 % 101));
    for (ours, theirs) in [
        (agreement(LARGE.into_iter().zip(SMALL)), [0.94592841, 0.85741117, 0.98007866]),
        (agreement(LARGE.map(|flow| flow + 60).into_iter().zip(SMALL)), [0.83895187, 0.00403395, 0.96075707]),
        (agreement(LARGE.into_iter().zip(SMALL[5..10].to_vec())), [0.02067439, -1.14424393, 0.84250665]),
        (agreement(many), [0.92198309, 0.91575242, 0.92757889]),
    ] {
        let [low, high] = ours.icc_ci95.unwrap();
        let figures = [ours.icc.unwrap(), low, high];
        assert!(figures.iter().zip(theirs).all(|(ours, theirs)| (ours - theirs).abs() < 1e-7), "{ours:?}");
    }
}

#[test]
fn too_few_or_constant_values_give_no_figure_and_never_a_senseless_one() {
    assert_eq!(Pairs::default().agreement(), None);
    let one = agreement([(3, 1)]);
    assert_eq!((one.bias, one.icc, one.limits), (2.0, None, None));
    assert_eq!(agreement([(0.3, 0.1); 9]).icc, None);
    let perfect = agreement([(1, 1), (5, 5)]);
    assert_eq!((perfect.icc, perfect.icc_ci95, perfect.limits), (Some(1.0), Some([1.0; 2]), Some([0.0; 2])));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let found = agreement((0..random.u8(2..6)).map(|_| (random.u8(..4), random.u8(..4))));
        assert!(found.icc.is_none_or(|icc| icc.is_finite() && icc <= 1.0), "{found:?}");
        assert!(found.icc_ci95.is_none_or(|[low, high]| low <= high && high <= 1.0), "{found:?}");
    }
}

#[test]
fn a_score_compares_the_values_that_measuring_gives() {
    let analyses = Analyses::load(None).unwrap();
    // More images than are summed in one group, and facing left.
    let [wanted, mut found] = [0, 1].map(|seed| moved(&heads(300, seed), |at| Point::new(2000.0 - at.x, at.y)));
    found.images[7].points[4] = None;
    let options = ScoreOptions { missing: Missing::Skip, ..Default::default() };
    let scores = truth(&wanted).compare(found.clone(), &options).unwrap().per_measurement(&analyses);

    let spacing_mm = Spacing::square(0.1).ok();
    let image =
        ImageInfo { width: 0, height: 0, spacing_mm, spacing_source: Some(SpacingSource::Request), pixel_aspect: None };
    let [found, wanted] = [found, wanted].map(|set| {
        let traced = set.images.iter().map(|tracing| from_tracing(&tracing.points, image.clone()).unwrap());
        traced.map(|tracing| measure(tracing, &analyses, &Patient::default())).collect::<Vec<_>>()
    });
    let measurable = wanted[0].measurements.iter().filter(|measurement| measurement.value.is_some());
    assert!(scores.iter().map(|score| &score.id).eq(measurable.map(|measurement| &measurement.id)));
    for MeasurementScore { id, agreement: ours, .. } in &scores {
        let pairs =
            found.iter().zip(&wanted).filter_map(|(a, b)| a.measurement(id)?.value.zip(b.measurement(id)?.value));
        let plain = agreement(pairs);
        let figures = |of: &Agreement| [of.n as f64, of.bias, of.dahlberg, of.icc.unwrap()];
        assert!(figures(ours).iter().zip(figures(&plain)).all(|(a, b)| (a - b).abs() < 1e-6), "{id}");
    }
    assert_eq!(["SNA", "SNB"].map(|id| MeasurementScore::find(&scores, id).unwrap().agreement.n), [299, 300]);
}

#[test]
fn a_bias_is_the_submission_less_the_truth_and_the_second_rater_less_the_first() {
    let small = heads(5, 0);
    let [first, second] = [csv(&small), csv(&moved(&small, |at| at * 1.02))];
    let file = |name, text| NamedBytes { name, bytes: str::as_bytes(text) };
    let spacings = sella::landmarks::Spacings::from_argument("0.1").unwrap();
    let raters = [file("first", &first), file("second", &second)];
    let report =
        score(raters[0], &raters, Some(&spacings), &Default::default(), &Analyses::load(None).unwrap()).unwrap();
    let bias = |scores, id| MeasurementScore::find(scores, id).unwrap().agreement.bias;
    let between = bias(&report.between_raters[0].per_measurement, "MW");
    assert!(between > 0.0 && (bias(&report.per_measurement, "MW") + between / 2.0).abs() < 1e-9);
    assert!(bias(&report.per_measurement, "sna").abs() < 1e-9);
}
