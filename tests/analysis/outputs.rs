use std::process::Command;

use sella::geometry::Affine;
use sella::imaging::{Grey, Pyramid};
use sella::render::{film, svg};
use sella::report::{Layout, Practice, ReportDetails};
use sella::tracing::{Approval, ModelInfo, Pose};

use super::*;

/// Dark, with a bright block that shows which way it lies.
fn shade(at: Point) -> u8 {
    if (160.0..220.0).contains(&at.x) && (180.0..210.0).contains(&at.y) { 230 } else { 60 }
}

fn film() -> Pyramid<'static> {
    Pyramid::owning(Grey::from_fn(400, 480, |x, y| shade(Point::new(x as f64, y as f64))))
}

/// Runs one of Poppler's programs on a PDF.
fn poppler(program: &str, options: &[&str], pdf: &[u8], output: &[&str]) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, pdf).unwrap();
    let result = Command::new(program).args(options).arg(file.path()).args(output).output().unwrap();
    assert!(result.status.success() && result.stderr.is_empty(), "{}", String::from_utf8_lossy(&result.stderr));
    result.stdout
}

fn text_of(pdf: &[u8]) -> String {
    String::from_utf8(poppler("pdftotext", &["-enc", "UTF-8"], pdf, &["-"])).unwrap()
}

#[test]
fn the_result_survives_json() {
    let result = measured(detected());
    assert_eq!(serde_json::from_str::<Measured>(&serde_json::to_string(&result).unwrap()).unwrap(), result);
}

#[test]
fn overlays_put_each_mark_on_its_pixel() {
    let mut detection = detected();
    detection.landmarks[index("Go")].review = true;
    detection.landmarks[index("Po")].ellipse95 = None;
    detection.landmarks[index("Po")].origin = Origin::Placed;
    detection.landmarks[index("Pn")].symbol = "<b>&\u{1}".into();
    let result = measured(detection);
    let inside = svg::to_png(&report::overlay_svg(&result, Some(&film()), None).unwrap(), 1.0).unwrap();
    for png in [report::overlay_png(&result, &film(), Some("none")).unwrap(), inside] {
        let picture = image::load_from_memory(&png).unwrap().into_rgb8();
        let at =
            |symbol| head()[index(symbol)].map(|point| picture.get_pixel(point.x as u32, point.y as u32).0).unwrap();
        assert_eq!(picture.dimensions(), (400, 480));
        for (symbol, colour) in [("Or", [74, 222, 128]), ("Go", [251, 146, 60]), ("Po", [253, 224, 71])] {
            assert!(at(symbol).iter().zip(colour).all(|(a, b)| a.abs_diff(b) < 25), "{symbol}: {:?}", at(symbol));
        }
        assert!(picture.get_pixel(5, 5).0[0].abs_diff(60) < 3 && picture.get_pixel(164, 184).0[2].abs_diff(230) < 3);
    }
    let lines = |name| report::overlay(&result, name).map(|overlay| overlay.lines.len());
    assert_eq!([lines(Some("tweed")), lines(Some("none"))], [Ok(3), Ok(0)]);
    assert!(lines(Some("Tweet")).unwrap_err().detail.contains("Steiner, Downs"));
}

#[test]
fn an_upright_overlay_is_the_same_however_the_film_is_turned() {
    let picture = |quarter_turns: u8| {
        let mut change = Affine::IDENTITY;
        let mut size = film().size();
        for _ in 0..quarter_turns {
            change = change.then(&Affine::from_rows([[0.0, -1.0, (size[1] - 1) as f64], [1.0, 0.0, 0.0]]));
            size.reverse();
        }
        let grey =
            Grey::from_fn(size[0], size[1], |x, y| shade(change.inverse().apply(Point::new(x as f64, y as f64))));
        let points: Vec<_> = head().iter().map(|point| point.map(|point| change.apply(point))).collect();
        let pose = Some(Pose { quarter_turns, ..Pose::default() });
        let result = measured(Detection { pose, ..traced(&points, half_mm()) });
        image::load_from_memory(&report::upright_png(&result, &Pyramid::new(&grey), Some("none")).unwrap()).unwrap()
    };
    assert!((1..4).all(|turns| picture(turns) == picture(0)));
}

#[test]
fn a_part_of_a_film_keeps_its_place_at_any_reduction() {
    for max_side in [400, 150, 70] {
        let part = film::part(&film(), [Point::new(101.0, 400.0), Point::new(390.0, 133.0)], max_side).unwrap();
        let png = svg::to_png(&svg::document(400.0, 480.0, part), 1.0).unwrap();
        let picture = image::load_from_memory(&png).unwrap().into_luma8();
        let inside = picture.enumerate_pixels().filter(|(x, y, _)| (120..370).contains(x) && (150..380).contains(y));
        let bright = inside.filter(|(.., grey)| grey[0] > 145).map(|(x, y, _)| Point::new(x.into(), y.into()));
        // The picture's pixels have their centres half a unit in.
        let centre = Point::mean(bright) + Point::new(0.5, 0.5);
        assert!(centre.distance(Point::new(189.5, 194.5)) < 1.5, "{max_side}: {centre:?}");
    }
}

#[test]
fn csv_keeps_text_as_text_and_numbers_as_numbers() {
    let bytes = report::csv("=1+1, \"a\"", &measured(detected())).unwrap();
    let records: Vec<_> = csv::Reader::from_reader(&bytes[..]).into_records().map(Result::unwrap).collect();
    let record = records.iter().find(|record| &record[1] == "Pog_NPerp").unwrap();
    assert_eq!([&record[0], &record[3], &record[4], &record[7]], ["'=1+1, \"a\"", "-5.0", "mm", "McNamara"]);
    assert_eq!(records.iter().filter(|record| &record[1] == "FMA").count(), 5);
    let overbite = records.iter().find(|record| &record[1] == "Overbite").unwrap();
    assert_eq!([&overbite[9], &overbite[13]], ["", "The norm is the range 0.5 to 4.0"]);
}

#[test]
fn a_report_is_made_from_any_number_of_points() {
    for (count, film) in [
        (0, None),
        (0, Some(film())),
        (1, None),
        (2, Some(film())),
        (27, Some(Pyramid::owning(Grey::new(1, 1, vec![0])))),
    ] {
        let result = measured(traced(&head()[..count], half_mm()));
        let pdf = report::report_pdf(&result, film.as_ref(), &Patient::default(), &ReportDetails::default()).unwrap();
        assert!(pdf.starts_with(b"%PDF-") && pdf.len() > 5000);
        assert!(svg::to_png(&report::overlay_svg(&result, None, None).unwrap(), 1.0).is_ok());
    }
}

#[test]
#[ignore = "needs Poppler's pdftotext"]
fn every_page_names_the_patient_and_the_approval() {
    let name = "Δοκιμή Тестовый <Test> & Žluťoučký";
    let patient = Patient::default().with([("patient_name", name), ("taken_at", "2020-06-15")]).unwrap();
    let model = Some(ModelInfo { name: "default".into(), version: "v-test".into() });
    let result = tracing::measure(Detection { model, ..detected() }, &BUILT_IN, &patient);
    let approval = Approval { by: "Test Clinician".into(), at: "2020-06-16T08:30:00Z".parse().unwrap() };
    for (approval, stamp, absent) in [(None, "DRAFT", "APPROVED"), (Some(approval), "Test Clinician", "DRAFT")] {
        let layout = Layout { analyses: vec!["all".into()], ..Layout::default() };
        let details = ReportDetails { revision: Some(3), approval, layout, ..ReportDetails::default() };
        let pdf = report::report_pdf(&result, Some(&film()), &patient, &details).unwrap();
        let text = text_of(&pdf);
        let pages: Vec<_> = text.split_terminator('\u{c}').collect();
        assert!(pages.len() >= 3 && !text.contains(absent) && !text.contains("Incisor tip gap"));
        for wanted in [name, "2020-06-15", stamp, "Revision 3", &format!("of {}", pages.len())] {
            assert!(pages.iter().all(|page| page.contains(wanted)), "{wanted} in {text}");
        }
        assert!(["v-test", "0.5 mm per pixel", "−5.0 mm", "not of the ear rod"].iter().all(|part| text.contains(part)));
    }
}

#[test]
#[ignore = "needs Poppler's pdftoppm"]
fn the_report_shows_a_mirrored_and_turned_film_upright() {
    let figure = |change: Affine, width, height| {
        let grey = Grey::from_fn(width, height, |x, y| shade(change.inverse().apply(Point::new(x as f64, y as f64))));
        let points: Vec<_> = head().iter().map(|point| point.map(|point| change.apply(point))).collect();
        let result = measured(traced(&points, half_mm()));
        let pdf =
            report::report_pdf(&result, Some(&Pyramid::new(&grey)), &Patient::default(), &ReportDetails::default())
                .unwrap();
        image::load_from_memory(&poppler("pdftoppm", &["-png", "-r", "30", "-l", "1"], &pdf, &[])).unwrap().into_luma8()
    };
    let upright = figure(Affine::IDENTITY, 400, 480);
    let swapped = figure(Affine { x: Point::new(0.0, 1.0), y: Point::new(1.0, 0.0), ..Affine::IDENTITY }, 480, 400);
    assert!(upright.iter().filter(|grey| grey.abs_diff(230) < 3).count() > 800);
    assert!(upright.iter().zip(swapped.iter()).filter(|(a, b)| a.abs_diff(**b) > 100).count() < 200);
}

#[test]
#[ignore = "needs Poppler's pdftotext"]
fn page_one_stands_alone_with_any_analysis_and_others_follow_only_if_chosen() {
    let patient = aged("f", 10);
    let result = tracing::measure(detected(), &BUILT_IN, &patient);
    let logo = report::logo_png(&sella::imaging::encode_png(film().image()).unwrap()).ok();
    let pages = |names: &[&str]| {
        let details = ReportDetails {
            note: Some("First line\n<Second> & last".into()),
            practice: Practice { name: Some("Test Practice".into()), logo: logo.clone() },
            layout: Layout { analyses: names.iter().map(|name| name.to_string()).collect(), ..Layout::default() },
            ..ReportDetails::default()
        };
        let text = text_of(&report::report_pdf(&result, Some(&film()), &patient, &details).unwrap());
        text.split_terminator('\u{c}').map(String::from).collect::<Vec<_>>()
    };
    for analysis in &result.analyses {
        let pages = pages(&[&analysis.name]);
        let values =
            analysis.rows.iter().map(|row| result.measurement(&row.id).unwrap().value_text.as_deref().unwrap());
        for wanted in values.chain(["Test Practice", "Summary", "Skeletal Class I", "<Second> & last"]) {
            assert!(pages.len() == 1 && pages[0].contains(wanted), "{wanted} in {pages:?}");
        }
    }
    let two = pages(&["kim", "Björk-Jarabak"]);
    assert!(two[0].contains("APDI") && two.concat().contains("Saddle angle") && !two.concat().contains("Steiner\n"));
}

#[test]
#[ignore = "needs Poppler's pdftoppm"]
fn the_true_size_page_has_the_films_own_millimetres() {
    let layout = Layout { true_size: true, lines: Some("none".into()), ..Layout::default() };
    let details = ReportDetails { layout, ..ReportDetails::default() };
    let pdf =
        |spacing| report::report_pdf(&measured(traced(&head(), spacing)), Some(&film()), &Patient::default(), &details);
    // At 127 dots an inch, the bright block of 30 by 15 mm is 150 by 75 pixels.
    let page = poppler("pdftoppm", &["-png", "-r", "127", "-f", "2", "-l", "2"], &pdf(half_mm()).unwrap(), &[]);
    let page = image::load_from_memory(&page).unwrap().into_luma8();
    let bright = page.rows().map(|row| row.filter(|grey| (145..245).contains(&grey.0[0])).count());
    let mut widths: Vec<_> = bright.filter(|count| (135..165).contains(count)).collect();
    widths.sort_unstable();
    assert!(widths.len() >= 70 && widths[widths.len() / 2].abs_diff(150) <= 2, "{widths:?}");
    for spacing in [None, Spacing::square(0.1).ok()] {
        assert!(pdf(spacing).unwrap_err().detail.contains("true size needs the film's scale"));
    }
}

#[test]
#[ignore = "needs Poppler, and fonts for Chinese and Hindi"]
fn names_in_any_script_are_printed_and_can_be_copied() {
    let text = |name: &str| {
        let patient = Patient::default().with([("patient_name", name)]).unwrap();
        text_of(&report::report_pdf(&measured(detected()), None, &patient, &ReportDetails::default()).unwrap())
    };
    for name in ["测试患者", "परीक्षण रोगी", "مريض"] {
        let text = text(name);
        assert!(name.split(' ').all(|word| text.contains(word)) && !text.contains("no font"), "{text}");
    }
    assert!(text("\u{10fffd}").contains("no font"));
}
