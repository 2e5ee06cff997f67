//! `sella train` on the real binary, with warped copies of the example film.

use std::path::Path;

use sella::geometry::random::gaussian_point;
use sella::geometry::{Affine, Point};
use sella::imaging::{Grey, encode_png};
use sella::landmarks::{self, Format, LandmarkSet, Tracing};
use sella::model::Model;
use sella::tracing::{DetectOptions, detect_film};
use serde_json::Value;

use crate::support::forms::Traced;
use crate::support::sella;
use crate::warns;

/// Some landmarks of the example, under names of the user's own.
const OWN: [(usize, &str); 5] = [(0, "fossa"), (1, "root of nose"), (7, "chin"), (11, "tooth"), (16, "palate")];

/// Blotches make each copy a film of its own.
pub fn copy(seed: u64) -> Traced {
    let mut random = fastrand::Rng::with_seed(seed);
    let (x, y) = (gaussian_point(&mut random) * 0.02, gaussian_point(&mut random) * 0.02);
    let change = Affine { x: x + Point::new(0.5, 0.0), y: y + Point::new(0.0, 0.5), shift: Point::default() };
    let Traced { film, points, .. } = Traced::example().whole(change);
    let blotches = Grey::from_fn(64, 64, |_, _| random.u8(..24));
    let film =
        Grey::from_fn(film.width(), film.height(), |x, y| film.at(x, y).saturating_add(blotches.at(x / 10, y / 10)));
    Traced { film, points: OWN.map(|(index, _)| points[index]).into(), spacing: "0.4".parse().unwrap() }
}

/// Writes the films into the folder `name`, and their tracings as `name.csv`.
pub fn write_set(folder: &Path, name: &str, seeds: std::ops::Range<u64>, edit: impl Fn(u64, &mut Vec<Option<Point>>)) {
    std::fs::create_dir(folder.join(name)).unwrap();
    let tracing = |seed: u64| {
        let Traced { film, points, .. } = copy(seed);
        std::fs::write(folder.join(name).join(format!("{seed}.png")), encode_png(&film).unwrap()).unwrap();
        let mut points = points.into_iter().map(Some).collect();
        edit(seed, &mut points);
        Tracing::new(format!("{seed}.png"), points)
    };
    let set = LandmarkSet { labels: OWN.map(|(_, label)| label.into()).into(), images: seeds.map(tracing).collect() };
    std::fs::write(folder.join(format!("{name}.csv")), landmarks::write(&set, Format::Long).unwrap()).unwrap();
}

/// The report, or else what was printed to standard error.
fn train(folder: &Path, arguments: &str) -> Result<Value, String> {
    std::fs::write(folder.join("plan.toml"), include_str!("small-plan.toml")).unwrap();
    let arguments = format!("train --plan plan.toml --folds 2 {arguments}");
    let output = sella().current_dir(folder).args(arguments.split(' ')).output().unwrap();
    serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_seed_gives_one_model_on_any_number_of_threads_and_it_finds_the_users_landmarks() {
    let folder = tempfile::tempdir().unwrap();
    write_set(folder.path(), "films", 0..8, |seed, points| points[4] = points[4].filter(|_| seed % 4 > 0));
    let run = |rest: &str| train(folder.path(), &format!("--images films --landmarks films.csv --spacing 0.4 {rest}"));
    let (one, three) = (run("--out one --threads 1").unwrap(), run("--out three --threads 3 --average mean").unwrap());
    let read = |name: &str| std::fs::read(folder.path().join(name)).unwrap();
    assert!(read("one") == read("three"));
    assert_eq!(one["cross_validation"], three["cross_validation"]);
    assert_eq!((&one["films"], &one["cross_validation"]["points"]), (&8.into(), &38.into()));
    assert!(one["cross_validation"]["mre_mm"].as_f64().unwrap() < 1.0, "{one}");

    let model = Model::open(&folder.path().join("one")).unwrap();
    let detect = |film: &Grey| detect_film(&model, &film.clone().into(), &DetectOptions::default()).unwrap();
    let (new, found) = (copy(99), detect(&copy(99).film));
    assert!(new.errors(&found.landmarks).iter().all(|&mm| mm < 2.0), "{found:?}");
    assert_eq!(found.landmarks[1].symbol, "root of nose");
    assert!(!warns(&found, "training_film") && warns(&detect(&copy(1).film), "training_film"));

    let average = detect(&sella::imaging::decode(&read("mean/average.jpg")).unwrap().into_grey());
    let stated = landmarks::read("average.csv", &read("mean/average.csv")).unwrap().images.remove(0).points;
    assert!(
        average.landmarks.iter().zip(stated).all(|(l, stated)| stated.unwrap().distance(Point::new(l.x, l.y)) < 10.0)
    );
}

#[test]
fn a_recipe_removes_other_raters_habits() {
    let folder = tempfile::tempdir().unwrap();
    write_set(folder.path(), "ours", 0..10, |_, _| {});
    write_set(folder.path(), "theirs", 10..20, |seed, points| {
        points[0].as_mut().unwrap().x += 10.0;
        points[4].as_mut().unwrap().y += seed as f64 * 9.0;
    });
    let set =
        |name| format!("[[sets]]\nname = '{name}'\nimages = '{name}'\nlandmarks = ['{name}.csv']\nspacing_mm = 0.4\n");
    std::fs::write(folder.path().join("recipe.toml"), set("ours") + &set("theirs") + "ignore = ['palate']").unwrap();
    let report = train(folder.path(), "--recipe recipe.toml --out model").unwrap();
    let habit = |label: &str| report["habits_mm"]["theirs"][label]["x"].as_f64().unwrap();
    assert!((habit("fossa") - 4.0).abs() < 0.6 && habit("chin").abs() < 0.6, "{report}");
    assert!(report["cross_validation"]["per_landmark"]["fossa"]["mre_mm"].as_f64().unwrap() < 1.0, "{report}");
    assert_eq!(report["cross_validation"]["per_landmark"]["palate"]["points"], 10);
}

#[test]
fn a_bad_set_is_refused_before_the_work() {
    let folder = tempfile::tempdir().unwrap();
    write_set(folder.path(), "good", 0..8, |_, _| {});
    write_set(folder.path(), "few", 0..3, |_, _| {});
    write_set(folder.path(), "swapped", 0..8, |seed, points| points.swap(1, if seed == 5 { 2 } else { 1 }));
    let ignoring = "[[sets]]\nname = 'a'\nimages = 'good'\nlandmarks = ['good.csv']\nignore = ['Po']";
    std::fs::write(folder.path().join("ignoring.toml"), ignoring).unwrap();
    for (arguments, cause) in [
        ("--images good --landmarks good.csv", "0.png: it has no pixel spacing"),
        ("--images good --landmarks good.csv --spacing 2", "check the spacing"),
        ("--images few --landmarks good.csv --spacing 0.4", "image 3.png has no file"),
        ("--images few --landmarks few.csv --spacing 0.4", "there are 3 films"),
        ("--images swapped --landmarks swapped.csv --spacing 0.4", "5.png: "),
        ("--recipe ignoring.toml", "no landmark Po to ignore"),
        ("--recipe plan.toml", "unknown field"),
    ] {
        let said = train(folder.path(), &format!("{arguments} --out model")).unwrap_err();
        assert!(said.contains(cause) && !said.contains("growing"), "{arguments}: {said}");
    }
    assert!(!folder.path().join("model").exists());
}
