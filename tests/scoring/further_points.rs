//! The built-in model's 29 points where 19 are wanted, and points that a clinic adds to them.

use clap::ValueEnum;
use sella::geometry::{Affine, Point, Spacing};
use sella::landmarks::{self, Format, LandmarkSet, SCHEMATIC_HEAD, Spacings, Tracing, catalog};
use sella::score::Truth;

use crate::{moved, truth};

/// Two heads with the catalogue's first points, each up to 3 mm from the sketch's.
fn heads(count: usize, seed: u64) -> LandmarkSet {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut near = |value: f64| 10.0 * value + f64::from(random.i16(770..=830));
    let image = |name| {
        Tracing::new(name, SCHEMATIC_HEAD[..count].iter().map(|at| Some(Point::new(near(at.x), near(at.y)))).collect())
    };
    let labels = catalog::ALL[..count].iter().map(|landmark| landmark.symbol.into()).collect();
    LandmarkSet { labels, images: ["1", "2"].map(image).into() }
}

fn first_nineteen(set: &LandmarkSet) -> LandmarkSet {
    LandmarkSet::standard(set.images.iter().map(|image| Tracing::new(&image.name, image.points[..19].into())).collect())
}

fn through(set: &LandmarkSet, format: Format) -> LandmarkSet {
    landmarks::read("file", &landmarks::write(set, format).unwrap()).unwrap()
}

fn numbered(set: &LandmarkSet) -> LandmarkSet {
    LandmarkSet { labels: (1..=set.labels.len()).map(|number| number.to_string()).collect(), ..set.clone() }
}

#[test]
fn the_29_score_as_their_first_19_in_every_format() {
    let found = heads(29, 1);
    let own_names = (0..19).map(|index| format!("mark {index}")).collect();
    for wanted in [heads(19, 0), LandmarkSet { labels: own_names, ..heads(19, 0) }] {
        let truth = truth(&wanted);
        let expected = truth.compare(first_nineteen(&found), &Default::default()).unwrap().score().unwrap();
        for (set, &format) in [&found, &numbered(&found)]
            .into_iter()
            .flat_map(|set| Format::value_variants().iter().map(move |format| (set, format)))
        {
            let comparison = truth.compare(through(set, format), &Default::default()).unwrap();
            assert_eq!((comparison.score().unwrap(), comparison.hints()), (expected.clone(), vec![]), "{format}");
        }
    }
}

#[test]
fn any_other_extra_point_is_still_a_fault() {
    let faults = |wanted: &LandmarkSet, found: &LandmarkSet| truth(wanted).check(found).unwrap_err().faults;
    assert_eq!(faults(&heads(19, 0), &heads(30, 1)), ["landmark 30 (Ba) is extra: the truth doesn't have it"]);
    assert_eq!(faults(&heads(19, 0), &numbered(&heads(20, 1))), ["landmark 20 is extra: the truth doesn't have it"]);
    assert_eq!(faults(&numbered(&heads(20, 0)), &heads(29, 1)), ["landmark 20 is missing from every image"]);
}

#[test]
fn a_list_of_29_is_ours_only_if_its_points_lie_as_ours_do() {
    let pose = Affine::scaling(-0.5, 0.6).then(&Affine::similarity(1.0, 2.0));
    let mut set = moved(&heads(29, 1), |point| pose.apply(point));
    assert!(landmarks::write(&set, Format::PlainJson).unwrap().starts_with(b"{\"1\":[["));
    assert_eq!(through(&set, Format::PlainJson), set);
    set.images.iter_mut().for_each(|image| image.points.swap(25, 28));
    assert_eq!(through(&set, Format::PlainJson), numbered(&set));
}

#[test]
fn a_clinics_own_points_come_back_from_every_format() {
    let mut set = heads(31, 1);
    set.labels[30] = "G'".into();
    for &format in Format::value_variants() {
        let back = through(&set, format);
        assert_eq!(back.labels, set.labels, "{format}");
        assert!(back.images.iter().zip(&set.images).all(|(back, image)| back.points == image.points), "{format}");
    }
    let one = LandmarkSet { images: heads(29, 1).images[..1].into(), ..heads(29, 1) };
    assert_eq!(String::from_utf8(landmarks::write(&one, Format::Isbi).unwrap()).unwrap().lines().count(), 19);
}

#[test]
fn a_table_of_spacings_may_leave_out_an_image_that_states_its_own() {
    let mut set = heads(19, 0);
    let table = Spacings::from_bytes("table", b"image,spacing_mm\n1,0.1\n2,\n").unwrap();
    assert_eq!(
        Truth::new(set.clone(), Some(&table)).unwrap_err().faults,
        ["image 2 has no row of its own, or a blank one"]
    );
    set.images.iter_mut().for_each(|image| image.spacing = Spacing::square(0.2).ok());
    assert_eq!(Truth::new(set, Some(&table)).unwrap().spacings(), [0.1, 0.2].map(|mm| Spacing::square(mm).unwrap()));
}
