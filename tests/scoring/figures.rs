use sella::analysis::Analyses;
use sella::error::Code;
use sella::geometry::{Point, Spacing};
use sella::landmarks::{self, LandmarkSet, Spacings};
use sella::score::{Limits, Missing, NamedBytes, Score, ScoreOptions, Truth, score};

use crate::{heads, moved, read, truth};

const TRUTH: &str = "image,tip_x,tip_y,base_x,base_y\na,0,0,100,100\nb,0,0,100,100\nc,0,0,,";

fn scored(submission: &str, options: &ScoreOptions) -> Score {
    truth(&read(TRUTH)).compare(read(submission), options).unwrap().score().unwrap()
}

fn close(value: f64, expected: f64) {
    assert!((value - expected).abs() < 1e-9, "{value} is not {expected}");
}

#[test]
fn figures_worked_by_hand() {
    // Errors of 1 and 2, 3 and 4, and 5 mm.
    let score = scored(
        r#"{"c": [[30, 40], [9, 9]], "a": [[10, 0], [100, 120]], "b": [[0, 30], [60, 100]]}"#,
        &Default::default(),
    );
    close(score.mre_mm, 3.0);
    close(score.sd_mm.unwrap(), 2.5_f64.sqrt());
    close(score.organisers_sd_mm, ((8.0_f64 / 3.0).sqrt() + 1.0) / 2.0);
    assert_eq!(serde_json::to_string(&score.sdr).unwrap(), r#"{"2.0":40.0,"2.5":40.0,"3.0":60.0,"4.0":80.0}"#);
    assert_eq!((score.images, score.points, score.unlabelled_points), (3, 5, 1));
    assert_eq!(score.per_image.get(2).errors_mm, [Some(5.0), None]);
    assert_eq!((score.per_landmark[1].symbol.as_str(), score.per_landmark[1].figures.mre_mm), ("base", Some(3.0)));
    assert_eq!((score.per_image.worst(), score.isbi_classes.len()), (vec![2, 1, 0], 0));
}

#[test]
fn missing_images_are_misses_or_skipped_as_asked() {
    let submission = r#"{"a": [[10, 0], [100, 130]], "z": [[0, 0], [0, 0]]}"#;
    for (missing, images, rate) in [(Missing::Miss, 3, 20.0), (Missing::Skip, 1, 50.0)] {
        let score = scored(submission, &ScoreOptions { missing, ignore_extra: true, ..Default::default() });
        assert_eq!((score.images, score.sdr["2.0"], score.mre_mm), (images, rate, 2.0));
        assert_eq!((score.missing_images, score.missing_points), (2, 3));
    }
}

#[test]
fn an_error_on_the_limit_is_a_hit() {
    let set = moved(&heads(20, 0), |point| point * 1.001);
    for (step, limit) in [((12.0, 16.0), "2.0"), ((7.0, 24.0), "2.5"), ((18.0, 24.0), "3.0"), ((24.0, 32.0), "4.0")] {
        for (factor, rate) in [(1.0, 100.0), (1.000_001, 0.0)] {
            let found = moved(&set, |point| point + Point::new(step.0, step.1) * factor);
            assert_eq!(truth(&set).compare(found, &Default::default()).unwrap().score().unwrap().sdr[limit], rate);
        }
    }
}

#[test]
fn raters_are_averaged_and_compared_with_each_images_spacing() {
    let file = |name, text: &'static str| NamedBytes { name, bytes: text.as_bytes() };
    let raters = [file("one", "image,1_x,1_y\na,0,0\nb,0,0"), file("two", "image,1_x,1_y\nB,,\nA,20,0")];
    let spacings = Spacings::from_bytes("spacing", b"image,spacing_mm\na,0.1\nb,0.3x0.4").unwrap();
    let options = ScoreOptions { limits_mm: "5; 1,5".parse().unwrap(), ..Default::default() };
    let report = score(
        file("found", r#"{"a": [[10, 10]], "b": [[10, 10]]}"#),
        &raters,
        Some(&spacings),
        &options,
        &Analyses::load(None).unwrap(),
    )
    .unwrap();
    assert_eq!(
        report.score.per_image.iter().map(|image| image.errors_mm[0]).collect::<Vec<_>>(),
        [Some(1.0), Some(5.0)]
    );
    assert_eq!(Vec::from_iter(report.score.sdr.clone()), [("1.5".into(), 50.0), ("5.0".into(), 100.0)]);
    assert_eq!((report.between_raters[0].figures.mre_mm, report.between_raters[0].figures.points), (Some(2.0), 1));
    let second =
        r#"{"image":"b","points":1,"mre_mm":5.0,"sd_mm":null,"sdr":{"1.5":0.0,"5.0":100.0},"errors_mm":[5.0]}"#;
    assert_eq!(serde_json::to_value(&report).unwrap()["per_image"][1].to_string(), second);
}

#[test]
fn spacing_is_never_assumed() {
    assert_eq!(Truth::new(heads(1, 0), None).unwrap_err().code, Code::SpacingRequired);
    let stated = read(r#"{"type": "Multiple points", "points": [{"name": "1", "point": [0, 0, 1], "scale": 0.125}]}"#);
    assert_eq!(Truth::new(stated, None).unwrap().spacings()[0].x(), 0.125);

    let rater = |mm: &str| (String::new(), read(&format!("image,1_x,1_y,spacing_mm\na,0,0,{mm}")));
    let agreed = |second| landmarks::average(vec![rater(""), rater("0.1"), rater(second)]).unwrap().images[0].spacing;
    assert_eq!([agreed("0.1"), agreed("0.2")], [Spacing::square(0.1).ok(), None]);
}

#[test]
fn intervals_and_classes_of_a_whole_set() {
    let (set, found) = (heads(40, 0), heads(40, 1));
    let truth = truth(&set);
    let score = |found: &LandmarkSet, seed| {
        truth.compare(found.clone(), &ScoreOptions { seed, ..Default::default() }).unwrap().score().unwrap()
    };
    let (first, perfect) = (score(&found, 0), score(&set, 0));
    let (interval, rate) = first.ci95.as_ref().map(|all| (all.mre_mm, all.sdr["2.0"])).unwrap();
    assert!(interval.low < first.mre_mm && first.mre_mm < interval.high && interval.high - interval.low < 0.3);
    assert!(rate.low < first.sdr["2.0"] && first.sdr["2.0"] < rate.high);
    assert!(first == score(&found, 0) && first.ci95.as_ref().unwrap().mre_mm != score(&found, 1).ci95.unwrap().mre_mm);
    assert_eq!(perfect.isbi_classes.iter().map(|class| class.balanced_accuracy).collect::<Vec<_>>(), [100.0; 8]);
    // A row is a true class, so the rows' totals don't depend on the submission.
    let totals = |score: &Score| -> Vec<usize> {
        score.isbi_classes.iter().flat_map(|class| &class.confusion).map(|row| row.iter().sum()).collect()
    };
    assert!(totals(&first) == totals(&perfect) && first.isbi_classes != perfect.isbi_classes);
}

#[test]
fn refuses_impossible_limits() {
    for text in ["", "0", "-1", "2,NaN", "inf", "two"] {
        assert!(text.parse::<Limits>().is_err(), "{text}");
    }
}
