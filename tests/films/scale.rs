use dicom_core::Tag;
use dicom_dictionary_std::tags;
use sella::geometry::{Affine, Point, Spacing};
use sella::imaging::SpacingSource::{self, Dicom, DicomDetector, DicomUnspecified, Request, Ruler};
use sella::imaging::{Film, Grey, Pyramid, Scale, choose_scale, decode};
use sella::tracing::{FilmFacts, Record};

use crate::dicom::twelve_bit;
use crate::dicom_file::EXPLICIT;

const MM: f64 = 0.16;
const IMAGER: (Tag, &str) = (tags::IMAGER_PIXEL_SPACING, "0.176\\0.176");
const TO_DETECTOR: (Tag, &str) = (tags::DISTANCE_SOURCE_TO_DETECTOR, "1650");
const FACTOR: (Tag, &str) = (tags::ESTIMATED_RADIOGRAPHIC_MAGNIFICATION_FACTOR, "1.1");

/// Millimetres from Nasion to pixels.
fn frame(pose: Affine) -> Affine {
    pose.then(&Affine::scaling(1.0 / MM, 1.0 / MM)).taking(Point::new(25.0, -30.0), Point::new(200.0, 200.0))
}

/// Draws `shade`, which takes millimetres from the ruler's middle, with smooth edges.
fn drawn(frame: &Affine, shade: impl Fn(Point) -> f64) -> Film {
    let back = frame.inverse();
    let at = |x, y| shade(back.apply(Point::new(x, y)) - Point::new(25.0, -30.0));
    let offsets = [(-0.375, -0.125), (-0.125, 0.375), (0.125, -0.375), (0.375, 0.125)];
    let pixel = |x, y| offsets.iter().map(|(dx, dy)| at(x as f64 + dx, y as f64 + dy)).sum::<f64>() / 4.0;
    Grey::from_fn(400, 400, |x, y| pixel(x, y) as u8).into()
}

/// Bright wires `pitch` apart, of which one in `every` is longer.
fn wires(pitch: f64, every: i32) -> impl Fn(Point) -> f64 {
    move |point| {
        let mark = (point.y / pitch).round();
        let length = if mark as i32 % every == 0 { 3.5 } else { 2.0 };
        let on = point.y.abs() < 24.5 && (point.y - mark * pitch).abs() < 0.18 && (0.0..length).contains(&point.x);
        if on { 190.0 } else { 50.0 }
    }
}

fn tagged(values: &[(Tag, &str)]) -> Film {
    let dicom = values.iter().fold(twelve_bit(EXPLICIT), |dicom, &(tag, text)| dicom.text(tag, text));
    decode(&dicom.file()).unwrap()
}

#[track_caller]
fn assert_scale(scale: &Scale, source: SpacingSource, x: f64, y: f64) {
    let near = |spacing: Spacing| (spacing.x() / x - 1.0).abs() < 0.005 && (spacing.y() / y - 1.0).abs() < 0.005;
    assert!(scale.source == Some(source) && scale.spacing.is_some_and(near), "{scale:?}");
}

#[test]
fn dicom_tags_are_ranked_and_give_y_first() {
    let pixel = |text| (tags::PIXEL_SPACING, text);
    let to_patient = |text| (tags::DISTANCE_SOURCE_TO_PATIENT, text);
    for (values, source, x, y) in [
        (&[pixel("0.1\\0.2"), (tags::PIXEL_SPACING_CALIBRATION_TYPE, "FIDUCIAL")][..], Dicom, 0.2, 0.1),
        (&[pixel("0.15\\0.15"), IMAGER, FACTOR], Dicom, 0.15, 0.15),
        (&[pixel("0.176\\0.176"), IMAGER, FACTOR], Dicom, 0.16, 0.16),
        (&[pixel("0.1761\\0.1761"), IMAGER], DicomDetector, 0.176, 0.176),
        (&[pixel("0\\0"), IMAGER, (FACTOR.0, "1")], DicomDetector, 0.176, 0.176),
        (&[pixel("0.1\\0.2")], DicomUnspecified, 0.2, 0.1),
        (&[pixel("0.1\\0.2"), FACTOR], DicomUnspecified, 0.2, 0.1),
        (&[IMAGER, TO_DETECTOR, to_patient("1500")], Dicom, 0.16, 0.16),
        (&[IMAGER, TO_DETECTOR, to_patient("1400"), FACTOR], Dicom, 0.16, 0.16),
        (&[IMAGER, TO_DETECTOR, to_patient("1630")], DicomDetector, 0.176, 0.176),
        (&[IMAGER, TO_DETECTOR, to_patient("150")], DicomDetector, 0.176, 0.176),
        (&[IMAGER, TO_DETECTOR, to_patient("0")], DicomDetector, 0.176, 0.176),
        (&[(tags::NOMINAL_SCANNED_PIXEL_SPACING, "0.1\\0.1")], DicomDetector, 0.1, 0.1),
    ] {
        let film = tagged(values);
        let own = choose_scale(&film, None, None, None);
        assert_scale(&own, source, x, y);
        assert_eq!(warns(&film, &own, "magnified_lengths"), source == DicomDetector);
        assert_eq!(warns(&film, &own, "unknown_magnification"), source == DicomUnspecified);
        let given = choose_scale(&film, Spacing::square(0.3).ok(), None, None);
        assert_scale(&given, Request, 0.3, 0.3);
        assert_eq!(warns(&film, &given, "spacing_disagreement"), source == Dicom);
        assert_eq!(film.pixel_aspect, Some(y / x));
    }
    let bare = tagged(&[(tags::PIXEL_ASPECT_RATIO, "3\\2")]);
    let scale = choose_scale(&bare, None, None, None);
    assert_eq!((bare.pixel_aspect, scale.spacing, scale.source), (Some(1.5), None, None));
    assert!(warns(&bare, &scale, "no_spacing"));
}

#[test]
fn a_spacing_tag_that_cannot_be_read_is_named() {
    for (value, cause) in [
        ((tags::PIXEL_SPACING, "0.2,0.2"), "tag PixelSpacing is there but can't be read"),
        ((tags::IMAGER_PIXEL_SPACING, "96\\96"), "tag ImagerPixelSpacing is there"),
        ((tags::PIXEL_SPACING, "\\"), "states no pixel spacing"),
    ] {
        let warning =
            &Record { film: FilmFacts::of(&tagged(&[value])), ..Record::default() }.detection(None).warnings[0];
        assert!(warning.code == "no_spacing" && warning.detail.contains(cause), "{warning:?}");
    }
}

#[test]
fn the_ruler_ranks_third_and_disagreement_is_told() {
    let head = frame(Affine::IDENTITY);
    let grey = drawn(&head, wires(1.0, 5)).into_grey();
    let scale = |values: &[_], request| {
        let film = Film { pyramid: Pyramid::owning(grey.clone()), ..tagged(values) };
        (choose_scale(&film, request, None, Some(&head)), film)
    };
    for ((scale, film), source, mm, disagrees) in [
        (scale(&[], Spacing::square(0.163).ok()), Request, 0.163, false),
        (scale(&[], Spacing::square(0.15).ok()), Request, 0.15, true),
        (scale(&[IMAGER, (tags::PIXEL_SPACING, "0.15\\0.15")], None), Dicom, 0.15, true),
        (scale(&[IMAGER, FACTOR], None), Ruler, MM, false),
        (scale(&[IMAGER], None), Ruler, MM, true),
    ] {
        assert_scale(&scale, source, mm, mm);
        assert_eq!(warns(&film, &scale, "spacing_disagreement"), disagrees, "{scale:?}");
    }
    assert_eq!(choose_scale(&grey.into(), None, None, None).spacing, None);
}

#[test]
fn the_marks_give_the_scale_in_any_pose_however_rough_the_head() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..24 {
        let mirror = Affine::scaling(if random.bool() { -1.0 } else { 1.0 }, 1.0);
        let truth = frame(mirror.then(&Affine::similarity(1.0, random.f64() * 7.0)));
        let (ruler, negative) = (wires(1.0, if random.bool() { 5 } else { 10 }), random.bool());
        let film = drawn(&truth, |point| if negative { 255.0 - ruler(point) } else { ruler(point) });
        let head = Affine::similarity(0.85 + 0.3 * random.f64(), 0.4 * random.f64() - 0.2).then(&truth);
        assert_scale(&choose_scale(&film, None, None, Some(&head)), Ruler, MM, MM);
    }
}

#[test]
fn a_short_ruler_with_a_notch_every_two_millimetres_is_read_in_any_pose() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..24 {
        let mirror = Affine::scaling(if random.bool() { -1.0 } else { 1.0 }, 1.0);
        let truth = frame(mirror.then(&Affine::similarity(1.0, random.f64() * 7.0)));
        let [notch, metal] = if random.bool() { [50.0, 190.0] } else { [190.0, 50.0] };
        let ruler = |every: i32| {
            drawn(&truth, |point| {
                let cut = wires(2.0, every)(point + Point::new(0.0, 5.0)) > 100.0;
                if point.y.abs() < 16.0 && (0.0..6.0).contains(&point.x) && !cut { metal } else { notch }
            })
        };
        let head = Affine::similarity(0.85 + 0.3 * random.f64(), 0.4 * random.f64() - 0.2).then(&truth);
        assert_scale(&choose_scale(&ruler(5), None, None, Some(&head)), Ruler, MM, MM);
        for every in [1, 2, 3, 4] {
            assert_eq!(choose_scale(&ruler(every), None, None, Some(&head)).spacing, None, "{every}");
        }
    }
}

#[test]
fn a_faint_ruler_on_the_rest_counts_before_a_bright_scale_at_the_edge() {
    let head = frame(Affine::IDENTITY);
    let film = drawn(&head, |point| {
        let ruler = wires(1.0, 5)(point + Point::new(12.0, 0.0));
        0.15 * ruler + wires(1.04, 5)(point - Point::new(20.0, 0.0))
    });
    assert_scale(&choose_scale(&film, None, None, Some(&head)), Ruler, MM, MM);
}

#[test]
fn a_snapped_ruler_is_not_read_across_the_break() {
    let (head, ruler) = (frame(Affine::IDENTITY), wires(1.0, 5));
    for gap in [0.15, 0.3, 0.5, 0.8] {
        let film = drawn(&head, |point| ruler(point - Point::new(0.0, if point.y > 0.5 { gap } else { 0.0 })));
        assert_scale(&choose_scale(&film, None, None, Some(&head)), Ruler, MM, MM);
    }
}

#[test]
fn marks_that_are_not_shown_to_be_millimetres_need_their_pitch() {
    let head = frame(Affine::IDENTITY);
    for (pitch, every) in [(1.0, 1), (2.0, 1), (2.0, 4), (2.0, 5), (5.0, 2), (25.4 / 32.0, 4)] {
        let film = drawn(&head, wires(pitch, every));
        assert_eq!(choose_scale(&film, None, None, Some(&head)).spacing, None, "{pitch}");
        assert_scale(&choose_scale(&film, None, Some(pitch), Some(&head)), Ruler, MM, MM);
    }
}

#[test]
fn oblong_pixels_need_their_aspect() {
    let head = frame(Affine::scaling(1.0, 1.0 / 1.25));
    let film = drawn(&head, wires(1.0, 5));
    assert_eq!(choose_scale(&film, None, None, Some(&head)).spacing, None);
    let film = Film { pixel_aspect: Some(1.25), ..film };
    assert_scale(&choose_scale(&film, None, None, Some(&head)), Ruler, MM, 1.25 * MM);
}

#[test]
fn noise_and_senseless_frames_give_no_reading() {
    let mut random = fastrand::Rng::with_seed(1);
    let film = Grey::from_fn(400, 400, |_, _| random.u8(..)).into();
    let senseless = [0.0, 1e-9, 1e300, f64::NAN].map(|scale| Affine::scaling(scale, scale));
    for head in (0..200).map(|turn| frame(Affine::similarity(1.0, turn.into()))).chain(senseless) {
        assert_eq!(choose_scale(&film, None, Some(2.0), Some(&head)).spacing, None);
    }
}

fn warns(film: &Film, scale: &Scale, code: &str) -> bool {
    let mut record = Record { film: FilmFacts::of(film), scale: scale.spacing.zip(scale.source), ..Record::default() };
    record.film.scales.ruler = scale.ruler;
    record.detection(None).warnings.iter().any(|warning| warning.code == code)
}
