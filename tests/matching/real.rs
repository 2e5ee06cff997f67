use sella::correspond::distort::{Distortion, noisy};
use sella::correspond::{Extractor, Method, PointFiles};
use sella::error::Code;
use sella::imaging::decode_green;

use super::*;

fn read(path: &str) -> Vec<u8> {
    std::fs::read(support::reference(&format!("data/{path}"))).unwrap()
}

fn image(path: &str) -> Grey {
    decode_green(&read(path)).unwrap().into_grey()
}

#[test]
#[ignore = "needs the public data"]
fn auto_matches_retinas_that_barely_overlap_or_have_changed() {
    for (name, limit) in [("P04", 2.0), ("P15", 2.0), ("A05", 3.0)] {
        let truth = read(&format!("fire/{name}.csv"));
        let options =
            Options::default().with_files(PointFiles { truth: Some(&truth), ..PointFiles::default() }).unwrap();
        let result =
            run(&image(&format!("fire/{name}_1.jpg")), &image(&format!("fire/{name}_2.jpg")), &options).unwrap();
        assert!(result.merit.mean_distance_px.unwrap() < limit, "{name}: {:?}", result.merit);
    }
}

#[test]
#[ignore = "needs the public data"]
fn auto_tells_two_patients_from_two_exposures() {
    for (a, b) in
        [("fundus/01", "fundus/05"), ("intraoral/06", "intraoral/09"), ("isbi2015/train/003", "isbi2015/train/008")]
    {
        let outcome = run(&image(&format!("{a}.jpg")), &image(&format!("{b}.jpg")), &Options::default());
        assert_eq!(outcome.unwrap_err().code, Code::NoMatch, "{a}");
    }
    let result = run(&image("intraoral/pair-1.png"), &image("intraoral/pair-2.png"), &Options::default()).unwrap();
    assert!(result.merit.agreement > 0.5);
}

#[test]
#[ignore = "needs the public data"]
fn bifurcations_lie_on_the_labelled_vessels_and_are_found_again() {
    let small = |path| Plane::sized(&image(path), 512, 512);
    let (retina, vessels) = (small("fundus/03.jpg").to_grey(), small("fundus/03-vessels.png"));
    let points = Extractor::suiting(&retina).points(&retina, 200);
    let on_vessels = points.iter().filter(|&&point| vessels.around(point, 2).values.iter().any(|&v| v > 128.0)).count();
    assert!(points.len() >= 13 && on_vessels * 10 >= points.len() * 8, "{on_vessels} of {}", points.len());

    let distortion = Distortion::affine(&retina);
    for method in Method::ALL {
        let moving = noisy(&distortion.image(&retina), if method == Method::Auto { 0.01 } else { 0.0 }, 1);
        let errors =
            errors(&run(&retina, &moving, &Options { method, ..Options::default() }).unwrap(), |p| distortion.apply(p));
        assert!(errors[errors.len() * 9 / 10] < 2.0, "{method:?}: {errors:?}");
    }
}
