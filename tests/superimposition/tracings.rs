use sella::geometry::Point;
use sella::superimpose::Horizontal;
use sella::tracing::{Ellipse, ModelInfo, Origin};

use super::*;

#[test]
fn on_sn_only_the_jaw_has_moved_however_the_films_lie() {
    let (before, later) = pair();
    let plain = on_sn(&visits()).unwrap();
    for (point, (&from, &to)) in plain.landmarks.iter().zip(before.points.iter().zip(&later.moved)) {
        assert!(point.after.distance(to) < 0.02 && (point.distance_mm - 0.2 * from.distance(to)).abs() < 0.01);
        assert_eq!(point.distance_mm > 0.0, JAW.contains(&point.symbol.as_str()));
    }
    let chin = landmark(&plain, "Pog");
    let frankfort = before.points[2] - before.points[3];
    let per_frankfort = (later.moved[6] - before.points[6]) * 0.2 / frankfort.length();
    let expected = Point::new(frankfort.dot(per_frankfort), frankfort.cross(per_frankfort));
    assert!(expected.x > 2.0 && expected.distance(Point::new(chin.forward_mm, chin.down_mm)) < 0.02, "{chin:?}");

    let lying = [before.turned(90.0).mirrored(), later.after.resized(500.0, 1.3).turned(180.0)];
    let result = on_sn(&lying.each_ref().map(|traced| visit(traced, 0.0, &mut Rng::with_seed(0)))).unwrap();
    for (a, b) in plain.landmarks.iter().zip(&result.landmarks) {
        let gaps = [a.forward_mm - b.forward_mm, a.down_mm - b.down_mm, a.uncertainty_mm - b.uncertainty_mm];
        assert!(gaps.iter().all(|gap| gap.abs() < 0.05), "{a:?} {b:?}");
    }
    assert!((plain.transform.rotation_deg - result.transform.rotation_deg).abs() < 0.002);
    assert!(plain.measurements.iter().zip(&result.measurements).all(|(a, b)| (a.change - b.change).abs() < 0.001));
}

#[test]
fn growth_is_not_scaled_away() {
    let [before, _] = visits();
    let mut after = before.clone();
    after.detection.landmarks.iter_mut().for_each(|point| (point.x, point.y) = (1.1 * point.x, 1.1 * point.y));
    let result = on_sn(&[before.clone(), after.clone()]).unwrap();
    let sella_to_nasion = 0.2 * pair().0.points[0].distance(pair().0.points[1]);
    assert!((landmark(&result, "N").distance_mm - 0.1 * sella_to_nasion).abs() < 0.01);
    assert!(landmark(&result, "S").within_uncertainty && !landmark(&result, "Me").within_uncertainty);
    assert!(!warnings(&result).contains(&"smaller_head"));
    assert!(warnings(&on_sn(&[after, before]).unwrap()).contains(&"smaller_head"));
}

#[test]
fn a_change_counts_only_beyond_the_errors_of_its_points() {
    let change = |result: &Superimposition, id| result.measurements.iter().find(|m| m.id == id).unwrap().clone();
    let mut visits = visits();
    let by_hand = on_sn(&visits).unwrap();
    // Four errors of 0.8 mm along the line between two points.
    let height = by_hand.measurements.iter().find(|m| m.name.contains("ANS-Me")).unwrap();
    assert!((height.uncertainty - 1.96 * 1.6).abs() < 0.01, "{height:?}");
    assert!(change(&by_hand, "SNB").within_uncertainty && landmark(&by_hand, "Pog").within_uncertainty);

    for point in visits.iter_mut().flat_map(|visit| &mut visit.detection.landmarks) {
        point.ellipse95 = Some(Ellipse { semi_major_px: 2.0, semi_minor_px: 1.0, angle_deg: 30.0 });
        point.review = point.symbol == "B";
    }
    let sure = on_sn(&visits).unwrap();
    let (sna, snb) = (change(&sure, "SNA"), change(&sure, "SNB"));
    assert!(sna.change == 0.0 && sna.within_uncertainty && !sna.review);
    assert!(snb.change > 1.5 && !snb.within_uncertainty && snb.review);
    assert!(
        !landmark(&sure, "Pog").within_uncertainty && !landmark(&sure, "Pog").review && landmark(&sure, "B").review
    );

    visits[1].detection.landmarks[1].review = true;
    let doubted = on_sn(&visits).unwrap();
    assert!(warnings(&doubted).contains(&"doubtful_base") && doubted.landmarks.iter().all(|point| point.review));
}

#[test]
fn a_point_that_one_film_lacks_is_left_out() {
    let mut visits = visits();
    visits[0].detection.landmarks.retain(|point| point.symbol != "Po");
    visits[1].detection.landmarks.retain(|point| point.symbol != "B");
    let result = on_sn(&visits).unwrap();
    assert_eq!((result.landmarks.len(), result.horizontal), (pair().0.points.len() - 2, Horizontal::Film));
    assert!(result.measurements.iter().all(|measurement| measurement.id != "SNB"));
    let chin = landmark(&result, "Pog");
    assert!(((chin.after - chin.before) * 0.2).distance(Point::new(chin.forward_mm, chin.down_mm)) < 0.02);
}

#[test]
fn tracings_by_two_models_are_warned_of() {
    let warned = |versions: [Option<&str>; 2]| {
        let mut visits = visits();
        for (visit, version) in visits.iter_mut().zip(versions) {
            visit.detection.model = version.map(|it| ModelInfo { name: "default".into(), version: it.into() });
        }
        warnings(&on_sn(&visits).unwrap()).contains(&"models_differ")
    };
    assert!(warned([Some("one"), Some("two")]));
    assert!(!warned([Some("one"), Some("one")]) && !warned([Some("one"), None]));
}

#[test]
fn a_persons_tracing_on_a_models_is_warned_of_but_a_few_corrections_are_not() {
    // On each film a person has placed so many points, and the others have this origin.
    let warned = |films: [(usize, Origin); 2]| {
        let mut visits = visits();
        for (visit, (placed, others)) in visits.iter_mut().zip(films) {
            for (index, landmark) in visit.detection.landmarks.iter_mut().enumerate() {
                landmark.origin = if index < placed { Origin::Placed } else { others };
            }
        }
        warnings(&on_sn(&visits).unwrap()).contains(&"habits_differ")
    };
    assert!(warned([(0, Origin::Imported), (0, Origin::Found)]));
    assert!(warned([(0, Origin::Confirmed), (25, Origin::Found)]));
    assert!(!warned([(0, Origin::Found), (5, Origin::Confirmed)]));
    assert!(!warned([(0, Origin::Imported), (29, Origin::Found)]));
}
