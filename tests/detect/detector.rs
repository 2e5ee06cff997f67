//! The built-in model on the example film, warped in known ways.

use sella::error::Code;
use sella::geometry::{Point, Spacing};
use sella::imaging::Grey;
use sella::simd::Simd;
use sella::tracing::{DetectOptions, detect_film, examine};

use crate::support::forms::{FORMS, Traced};
use crate::support::{films, mean};
use crate::{MODEL, detect, warns};

#[test]
fn finds_the_landmarks_in_every_form() {
    let example = Traced::example();
    for (name, form) in FORMS {
        let film = form(&example);
        let errors = film.errors(&detect(&film.film).unwrap_or_else(|error| panic!("{name}: {error}")).landmarks);
        assert!(mean(&errors) < 1.0, "{name}: {errors:?}");
    }
}

#[test]
fn says_how_the_head_lies() {
    let (example, mut random) = (Traced::example().resized(600.0, 1.0), fastrand::Rng::with_seed(1));
    for way in 0..16 {
        let (mirrored, negative, quarter_turns) = (way & 1 == 1, way & 2 == 2, way / 4);
        let tilt = random.f64() * 36.0 - 18.0;
        let film = if mirrored { example.mirrored() } else { example.clone() };
        let film = film.turned(f64::from(quarter_turns) * 90.0 + tilt);
        let film = if negative { film.negative() } else { film };
        let found = detect(&film.film).unwrap();
        let pose = found.pose.unwrap();
        assert_eq!((pose.mirrored, pose.negative, pose.quarter_turns), (mirrored, negative, quarter_turns));
        assert!((pose.tilt_deg - tilt).abs() < 1.0, "{pose:?} is not tilted by {tilt}");
        assert!(mean(&film.errors(&found.landmarks)) < 1.0);
    }
}

#[test]
fn every_vector_level_and_number_of_threads_gives_the_same_result() {
    let film = Traced::example().mirrored().turned(7.0).film.into();
    let run = |simd, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| examine(&MODEL, &film, &DetectOptions::default(), simd).unwrap().0)
    };
    let plain = run(Simd::PLAIN, 1);
    assert!(Simd::available().all(|simd| run(simd, 3) == plain));
}

#[test]
fn a_landmark_past_the_edge_is_flagged_and_not_clamped() {
    let film = Traced::example().cropped([-7.0, 40.0, 40.0, 40.0]);
    let found = detect(&film.film).unwrap();
    let porion = &found.landmarks[3];
    assert!(porion.outside && porion.review && porion.x < -10.0, "{porion:?}");
    assert!(film.points[3].distance(Point::new(porion.x, porion.y)) < porion.radius95_px.unwrap());
    assert!(warns(&found, "outside_image") && !found.landmarks[0].outside);
}

#[test]
fn a_hidden_landmark_is_flagged() {
    let mut example = Traced::example();
    let sella = example.points[0];
    let masked = |x: usize, y: usize| sella.distance(Point::new(x as f64, y as f64)) < 90.0;
    let film = &example.film;
    example.film = Grey::from_fn(film.width(), film.height(), |x, y| if masked(x, y) { 170 } else { film.at(x, y) });
    assert!(detect(&example.film).unwrap().landmarks[0].review);
    assert!(!detect(&Traced::example().film).unwrap().landmarks[0].review);
}

#[test]
fn refuses_images_with_no_skull() {
    let half_a_face = Traced::example().cropped([-65.0, -65.0, 40.0, 40.0]).film;
    for (name, image) in films::drawn_images().into_iter().chain([("a chin".into(), half_a_face)]) {
        assert_eq!(detect(&image).err().map(|error| error.code), Some(Code::NotLateralSkull), "{name}");
    }
}

#[test]
fn a_second_head_is_refused_and_a_thumbnail_is_not() {
    let example = Traced::example().resized(600.0, 1.0);
    let tight = example.cropped([12.0; 4]);
    for (first, second, share) in
        [(&example, &example, 1.0), (&tight, &tight, 1.0), (&example, &example.mirrored(), 0.7)]
    {
        assert_eq!(detect(&first.beside(second, share)).err().map(|error| error.code), Some(Code::SeveralHeads));
    }
    for share in [0.15, 0.35] {
        assert!(mean(&example.errors(&detect(&example.beside(&example, share)).unwrap().landmarks)) < 1.0);
    }
}

#[test]
fn a_photograph_is_refused_unless_it_was_taken_squarely() {
    let example = Traced::example();
    for direction in [0.0, 1.0, 1.6, 3.1, 4.0] {
        let refusal = |degrees| detect(&example.photographed(degrees, direction)).err().map(|error| error.code);
        assert_eq!([0.0, 8.0, 20.0].map(refusal), [None, Some(Code::SkewedPhoto), Some(Code::SkewedPhoto)]);
    }
    assert!(detect(&example.turned(12.0).with_margins(0.1, 255).film).is_ok());
}

#[test]
fn a_coarse_film_is_flagged_and_a_thumbnail_refused() {
    let coarse = detect(&Traced::example().resized(270.0, 1.0).film).unwrap();
    assert!(warns(&coarse, "low_resolution") && coarse.landmarks.iter().all(|landmark| landmark.review));
    for height in [150.0, 20.0] {
        let tiny = Traced::example().whole(sella::geometry::Affine::scaling(height / 925.0, height / 925.0));
        assert_eq!(detect(&tiny.film).unwrap_err().code, Code::ImageTooSmall);
    }
}

#[test]
fn the_spacing_is_never_guessed_and_must_suit_the_head() {
    let example = Traced::example();
    let unknown = detect(&example.film).unwrap();
    assert!(unknown.image.spacing_mm.is_none() && warns(&unknown, "no_spacing"));
    let with = |film: &Grey, spacing: Spacing| {
        detect_film(&MODEL, &film.clone().into(), &DetectOptions { spacing: Some(spacing), ruler_pitch_mm: None })
    };
    assert_eq!(with(&example.film, example.spacing).unwrap().landmarks, unknown.landmarks);
    for wrong in ["0.1", "0.4", "0.02x2"] {
        assert_eq!(with(&example.film, wrong.parse().unwrap()).unwrap_err().code, Code::InvalidSpacing, "{wrong}");
    }

    let squashed = example.resized(700.0, 1.35);
    assert!(warns(&detect(&squashed.film).unwrap(), "stretched"));
    assert!(!warns(&with(&squashed.film, squashed.spacing).unwrap(), "stretched"));
}
