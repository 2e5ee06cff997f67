use std::sync::atomic::AtomicBool;

use sella::correspond::distort::Distortion;
use sella::correspond::{Extractor, Method, Params, Status};
use sella::error::Code;

use super::*;

fn options(method: Method) -> Options {
    let params = Params { point_count: 30, max_displacement_px: 30.0, som_iterations: 1500, ..Params::default() };
    Options { method, params, ..Options::default() }
}

#[test]
fn every_method_recovers_both_of_the_papers_transformations() {
    let image = texture(180, 150, 1);
    for distortion in [Distortion::affine(&image), Distortion::Sinusoid] {
        for method in Method::ALL {
            let result = run(&image, &distortion.image(&image), &options(method)).unwrap();
            let errors = errors(&result, |point| distortion.apply(point));
            assert!(errors[errors.len() * 8 / 10] < 1.2, "{method:?}, {distortion:?}: {errors:?}");
            if distortion != Distortion::Sinusoid {
                let transform = result.transform.unwrap();
                assert!(
                    (transform.rotation_deg - 10.0).abs() < 0.5 && (transform.scale - 1.02).abs() < 0.01,
                    "{method:?}"
                );
                assert!(result.merit.edge_distance_px.unwrap() < 1.0, "{method:?}");
            }
        }
    }
}

#[test]
fn a_seed_repeats_a_result_and_another_changes_it() {
    let image = texture(120, 100, 2);
    let moving = Distortion::affine(&image).image(&image);
    for method in [Method::Tm, Method::Csm, Method::Som] {
        let params = Params { point_count: 6, som_iterations: 300, ..options(method).params };
        let seeded = |seed| run(&image, &moving, &Options { seed, params, ..options(method) }).unwrap();
        assert_eq!(seeded(1), seeded(1));
        assert_ne!(seeded(1), seeded(2));
    }
}

#[test]
fn icp_links_the_callers_points_in_any_order() {
    let image = texture(180, 150, 3);
    let (distortion, points) = (Distortion::affine(&image), Extractor::Edges.points(&image, 25));
    let points: Vec<_> = points.into_iter().filter(|point| point.distance(centre(&image)) < 62.0).collect();
    let truth: Vec<_> = points.iter().map(|&point| distortion.apply(point)).collect();
    let moving_points = Some(truth.iter().rev().copied().collect());
    let options = Options { points: Some(points), moving_points, truth: Some(truth), ..options(Method::Icp) };
    assert_eq!(run(&image, &distortion.image(&image), &options).unwrap().merit.rms_distance_px, Some(0.0));
}

#[test]
fn template_matching_owns_up_to_points_that_left_the_frame() {
    let (image, shift) = (texture(180, 150, 4), Affine::translation(Point::new(-28.0, 0.0)));
    let mut points = Extractor::Edges.points(&image, 12);
    points.insert(0, Point::new(12.0, 70.0));
    let result = run(&image, &moved(&image, shift, 180, 150), &Options { points: Some(points), ..options(Method::Tm) });
    assert_eq!(result.unwrap().points[0].status, Status::NoCounterpart);
}

#[test]
fn the_stop_flag_ends_every_method() {
    let image = texture(100, 100, 5);
    for method in Method::ALL {
        let outcome = correspond_images(&image, &image, &options(method), Stop(&AtomicBool::new(true)));
        assert_eq!(outcome.unwrap_err().code, Code::Canceled);
    }
}

#[test]
fn the_fork_of_a_drawn_vessel_is_its_only_bifurcation() {
    let fork = Point::new(110.0, 95.0);
    let arms = [0.3f64, 2.2, 4.4].map(|angle| Point::new(angle.cos(), angle.sin()));
    let retina = Grey::from_fn(200, 200, |x, y| {
        let at = Point::new(x as f64, y as f64);
        let gap = arms.iter().map(|&arm| at.distance(fork + arm * arm.dot(at - fork).max(0.0))).fold(1e3, f64::min);
        if at.distance(Point::new(100.0, 100.0)) > 96.0 { 0 } else { (140.0 - 50.0 * (-gap * gap / 8.0).exp()) as u8 }
    });
    assert_eq!(Extractor::suiting(&retina), Extractor::Bifurcations);
    assert_eq!(Extractor::suiting(&texture(200, 200, 1)), Extractor::Edges);
    let points = Extractor::Bifurcations.points(&retina, 200);
    assert!(points.len() == 1 && points[0].distance(fork) < 3.0, "{points:?}");
}

#[test]
fn odd_shapes_and_extreme_parameters_never_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..20 {
        let mut image = |seed| texture(*random.choice(&[64, 65, 300]).unwrap(), random.usize(64..80), seed);
        let (reference, moving) = (image(1), image(1 + round % 2));
        let mut pick = |values: [f64; 2]| values[random.usize(..2)];
        let params = Params {
            max_displacement_px: pick([1.0, 40.0]),
            max_rotation_deg: pick([0.0, 180.0]),
            max_scaling_percent: pick([0.0, 50.0]),
            template_size: pick([3.0, 33.0]) as usize,
            match_map_size: pick([3.0, 33.0]) as usize,
            som_iterations: 20,
            ..Params::default()
        };
        let points: Vec<_> = (0..1 + round % 4).map(|_| Point::new(pick([-0.5, 30.0]), pick([31.0, 63.5]))).collect();
        let options = Options {
            method: Method::ALL[round as usize % 5],
            params,
            points: Some(points.clone()),
            ..Options::default()
        };
        match run(&reference, &moving, &options) {
            Ok(result) => assert_eq!(result.points.len(), points.len()),
            Err(error) => assert_eq!(error.code, Code::NoMatch),
        }
    }
}
