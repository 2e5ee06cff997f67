//! What a clinic waits for once the landmarks are found, on a real film of 1935 x 2400.

#[path = "../tests/support/mod.rs"]
mod support;

use sella::analysis::Analyses;
use sella::geometry::Spacing;
use sella::imaging::{self, Grey, SpacingSource};
use sella::landmarks;
use sella::tasks::detect::{Detection, Ellipse, ImageInfo};
use sella::tasks::measure::{self, Patient, ReportDetails};

fn main() {
    let film =
        imaging::decode(&std::fs::read(support::reference("data/isbi2015/train/001.jpg")).unwrap()).unwrap().grey;
    let analyses = Analyses::load(None).unwrap();
    let fields =
        [("patient_name", "Test Patient"), ("sex", "f"), ("birth_date", "1990-01-01"), ("taken_at", "2020-01-01")];
    let (patient, details) = (Patient::default().with(fields).unwrap(), ReportDetails::default());

    println!("| Work | Median ms | Target ms |\n|---|---|---|");
    let found = detection(&film, 1.0);
    let result = measure::measure(found.clone(), &analyses, &patient);
    time("Measuring, with SDs", 2000, "0.3", || measure::measure(found.clone(), &analyses, &patient));
    time("Overlay as SVG, without the film", 200, "150", || measure::overlay_svg(&result, None, None).unwrap());
    time("Overlay as SVG, with the film", 15, "150", || measure::overlay_svg(&result, Some(&film), None).unwrap());
    time("Overlay as PNG", 15, "150", || measure::overlay_png(&result, &film, None).unwrap());
    time("Report as PDF", 15, "300", || measure::report_pdf(&result, Some(&film), &patient, &details).unwrap());

    let zoom = 10f64.sqrt();
    let (grown, shrunk) = (|size: usize| (size as f64 * zoom) as usize, |at: usize| (at as f64 / zoom) as usize);
    let large = Grey::from_fn(grown(film.width()), grown(film.height()), |x, y| film.at(shrunk(x), shrunk(y)));
    let result = measure::measure(detection(&large, zoom), &analyses, &patient);
    time("PNG, ten times the pixels", 3, "1500", || measure::overlay_png(&result, &large, None).unwrap());
    time("PDF, ten times the pixels", 3, "3000", || {
        measure::report_pdf(&result, Some(&large), &patient, &details).unwrap()
    });
}

/// The film's published tracing, with an ellipse of 3 by 2 mm on each point.
fn detection(film: &Grey, zoom: f64) -> Detection {
    let set = landmarks::read_path(&support::reference("data/isbi2015/train-senior.csv")).unwrap();
    let tracing = set.images.iter().find(|image| image.name.starts_with("001")).unwrap();
    let points: Vec<_> = set.in_catalog_order(tracing).iter().map(|point| point.map(|point| point * zoom)).collect();
    let (spacing_mm, spacing_source) = (Spacing::square(0.1 / zoom).ok(), Some(SpacingSource::Request));
    let image = ImageInfo { width: film.width(), height: film.height(), spacing_mm, spacing_source };
    let mut detection = measure::from_tracing(&points, image).unwrap();
    for landmark in &mut detection.landmarks {
        landmark.ellipse95 = Some(Ellipse { semi_major_px: 30.0 * zoom, semi_minor_px: 20.0 * zoom, angle_deg: 60.0 });
    }
    detection
}

fn time<T>(work_name: &str, rounds: usize, target: &str, work: impl Fn() -> T) {
    let times = (0..rounds).map(|_| support::timed(|| std::hint::black_box(work())).1).collect();
    println!("| {work_name} | {:.2} | {target} |", support::median(times));
}
