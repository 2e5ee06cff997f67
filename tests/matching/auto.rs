use sella::correspond::distort::noisy;
use sella::correspond::{Method, Status};
use sella::error::Code;

use super::*;

/// The error that only a twentieth of the points exceed: those at the very edge of the overlap are extrapolated.
fn error(reference: &Grey, moving: &Grey, truth: Affine) -> f64 {
    let errors = errors(&run(reference, moving, &Options::default()).unwrap(), |point| truth.apply(point));
    errors[errors.len() * 19 / 20]
}

#[test]
fn recovers_random_similarities_under_another_exposure() {
    let mut random = fastrand::Rng::with_seed(1);
    for seed in 0..3 {
        let mut within = |limit: f64| (random.f64() * 2.0 - 1.0) * limit;
        let image = texture(200, 170, seed);
        let truth = Affine::similarity(1.0 + within(0.1), within(25.0).to_radians())
            .taking(centre(&image), centre(&image) + Point::new(within(40.0), within(40.0)));
        let darker = Plane::of(&moved(&image, truth, 200, 170), 1.0).map(|value| 150.0 * (value / 255.0).powf(1.6));
        assert!(error(&image, &noisy(&darker.to_grey(), 1e-4, seed), truth) < 0.5, "{truth:?}");
    }
}

#[test]
fn copes_with_another_resolution_and_with_a_crop() {
    let image = texture(240, 200, 1);
    let enlarged = Affine::similarity(1.7, 0.2).taking(centre(&image), Point::new(200.0, 170.0));
    assert!(error(&image, &moved(&image, enlarged, 400, 340), enlarged) < 0.5);
    let cropped = Affine::translation(Point::new(-110.0, -20.0));
    assert!(error(&image, &moved(&image, cropped, 120, 130), cropped) < 0.5);
}

#[test]
fn a_point_off_the_other_image_says_so() {
    let (image, shift) = (texture(220, 180, 2), Affine::translation(Point::new(-110.0, 0.0)));
    let points = Some(vec![Point::new(160.5, 90.25), Point::new(40.0, 90.0)]);
    let result =
        run(&image, &moved(&image, shift, 220, 180), &Options { points: points.clone(), ..Options::default() });
    let [shown, gone] = &result.unwrap().points[..] else { panic!("two points were given") };
    assert_eq!((shown.reference, shown.status), ([160.5, 90.25], Status::Matched));
    assert!((shown.moving.unwrap()[0] - 50.5).abs() < 0.1 && shown.score > 0.9);
    assert_eq!((gone.moving, gone.status, gone.score), (None, Status::NoCounterpart, 0.0));

    let masked = Grey::from_fn(220, 180, |x, y| if x < 70 { 0 } else { image.at(x, y) });
    let result = run(&image, &masked, &Options { points, ..Options::default() }).unwrap();
    assert_eq!(result.points[1].status, Status::NoCounterpart);
}

#[test]
fn a_changed_region_is_followed_or_doubted() {
    let (image, other) = (texture(260, 220, 3), texture(260, 220, 4));
    let changed = Grey::from_fn(260, 220, |x, y| match (x, y) {
        (40..90, 40..90) => other.at(x, y),
        (160..205, 130..175) => image.at(x - 5, y),
        _ => image.at(x, y),
    });
    let points = Some(vec![Point::new(65.0, 65.0), Point::new(178.0, 152.0)]);
    let result = run(&image, &changed, &Options { points, ..Options::default() }).unwrap();
    assert_eq!(result.points[0].status, Status::Uncertain);
    assert!((result.points[1].moving.unwrap()[0] - 183.0).abs() < 0.5, "{:?}", result.points[1]);
}

#[test]
fn unrelated_mirrored_and_blank_images_are_refused() {
    let image = texture(160, 140, 5);
    let (mirrored, blank) = (Grey::from_fn(160, 140, |x, y| image.at(159 - x, y)), Grey::from_fn(160, 140, |_, _| 90));
    for other in [&texture(160, 140, 6), &texture(64, 64, 7), &mirrored, &blank] {
        assert_eq!(run(&image, other, &Options::default()).unwrap_err().code, Code::NoMatch);
    }
    for method in Method::ALL {
        for (a, b) in [(&blank, &blank), (&blank, &image), (&image, &blank)] {
            let params = r#"{"point_count": 9, "som_iterations": 50}"#.parse().unwrap();
            assert_eq!(run(a, b, &Options { method, params, ..Options::default() }).unwrap_err().code, Code::NoMatch);
        }
    }
}
