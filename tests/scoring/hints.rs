use sella::geometry::Point;
use sella::landmarks::LandmarkSet;

use crate::{heads, moved, truth};

fn hints(set: &LandmarkSet, found: &LandmarkSet) -> String {
    let hints = truth(set).compare(found.clone(), &Default::default()).unwrap().hints();
    hints.iter().map(|hint| format!("{}: {}\n", hint.code, hint.detail)).collect()
}

#[test]
fn each_wrong_frame_is_named() {
    type Change = fn(Point) -> Point;
    let changes: [(Change, &str); 10] = [
        (|p| Point::new(p.y, p.x), "swapped_axes: x and y seem to be swapped."),
        (|p| Point::new(p.y, p.x) / 3.0, "swapped_axes: x and y seem to be swapped, and"),
        (|p| p * 0.1, "wrong_units: The submission seems to be in millimetres"),
        (|p| p / 2400.0, "wrong_units: The points seem to be fractions"),
        (|p| Point::new(p.x / 4.0, p.y / 5.0), "wrong_scale: The points seem to be from a resized image"),
        (|p| p / 4.0 + Point::new(200.0, 0.0), "wrong_scale: The points seem to be from a resized and"),
        (|p| Point::new(p.x, 2400.0 - p.y), "flipped_axis: y"),
        (|p| Point::new(1935.0 - p.x, p.y), "flipped_axis: The points seem to be from a mirrored"),
        (|p| -p, "flipped_axis: x and y seem to be negated"),
        (|p| p - Point::new(0.0, 400.0), "shifted"),
    ];
    for images in [1, 100] {
        for (change, expected) in changes {
            let told = hints(&heads(images, 0), &moved(&heads(images, 1), change));
            assert!(told.starts_with(expected) && told.lines().count() == 1, "{images} images, {expected}: {told}");
        }
    }
}

#[test]
fn a_wrong_order_and_a_truth_in_millimetres_are_named() {
    let mut found = heads(9, 1);
    found.images.iter_mut().for_each(|image| image.points.swap(16, 17));
    assert!(hints(&heads(9, 0), &found).contains("17 (PNS) lies on 18 (ANS)"));
    let millimetres = moved(&heads(9, 0), |point| point * 0.1);
    assert!(hints(&millimetres, &millimetres).starts_with("wrong_spacing"));
    assert!(hints(&millimetres, &heads(9, 1)).contains("The truth seems to be in millimetres"));
}

#[test]
fn good_poor_and_senseless_points_get_no_hint() {
    let set = heads(30, 0);
    for spread in [0.0, 50.0, 200.0, 3000.0] {
        let random = std::cell::RefCell::new(fastrand::Rng::with_seed(0));
        let noise = || (random.borrow_mut().f64() - 0.5) * spread;
        assert_eq!(hints(&set, &moved(&set, |point| point + Point::new(noise(), noise()))), "", "{spread}");
    }
    assert_eq!(hints(&set, &moved(&set, |_| Point::default())), "");
}
