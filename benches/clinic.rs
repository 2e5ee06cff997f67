//! What a clinic waits for once the landmarks are found, on a real film of 1935 x 2400.

#[path = "../tests/support/mod.rs"]
mod support;

use sella::analysis::Analyses;
use sella::geometry::Spacing;
use sella::imaging::{self, Grey, SpacingSource};
use sella::landmarks;
use sella::report::{self, ReportDetails};
use sella::tracing::{self, Detection, Ellipse, ImageInfo, Patient};
use serde_json::json;
use support::server::{Form, Server};

fn main() {
    let file = std::fs::read(support::reference("data/isbi2015/train/001.jpg")).unwrap();
    let film = imaging::decode(&file).unwrap().into_grey();
    let analyses = Analyses::load(None).unwrap();
    let fields =
        [("patient_name", "Test Patient"), ("sex", "f"), ("birth_date", "1990-01-01"), ("taken_at", "2020-01-01")];
    let (patient, details) = (Patient::default().with(fields).unwrap(), ReportDetails::default());

    println!("| Work | Median ms | Target ms |\n|---|---|---|");
    through_http(&file);
    let found = detection(&film, 1.0);
    let result = tracing::measure(found.clone(), &analyses, &patient);
    time("Measuring, with SDs", 2000, "0.3", || tracing::measure(found.clone(), &analyses, &patient));
    time("Overlay as SVG, without the film", 200, "150", || report::overlay_svg(&result, None, None).unwrap());
    time("Overlay as SVG, with the film", 15, "150", || report::overlay_svg(&result, Some(&film), None).unwrap());
    time("Overlay as PNG", 15, "150", || report::overlay_png(&result, &film, None).unwrap());
    time("Report as PDF", 15, "300", || report::report_pdf(&result, Some(&film), &patient, &details).unwrap());

    let zoom = 10f64.sqrt();
    let (grown, shrunk) = (|size: usize| (size as f64 * zoom) as usize, |at: usize| (at as f64 / zoom) as usize);
    let large = Grey::from_fn(grown(film.width()), grown(film.height()), |x, y| film.at(shrunk(x), shrunk(y)));
    let result = tracing::measure(detection(&large, zoom), &analyses, &patient);
    time("PNG, ten times the pixels", 3, "1500", || report::overlay_png(&result, &large, None).unwrap());
    time("PDF, ten times the pixels", 3, "3000", || {
        report::report_pdf(&result, Some(&large), &patient, &details).unwrap()
    });
}

/// As a client waits for them: with the key's check, the film's decoding and the disk's sync.
fn through_http(file: &[u8]) {
    let server = Server::start();
    let client = server.client("clinic", "clinic-a");
    let form = Form::new().file("image", "film.jpg", file).text("spacing_mm", "0.1");
    let job = client.post("/v1/detections?wait=60", &form).json(200);
    let path = |rest: &str| format!("/v1/detections/{}/{rest}", job["id"].as_str().unwrap());
    let correct = |query: &str| {
        let moved = json!({"landmarks": [{"symbol": "S", "x": 830.0 + 10.0 * fastrand::f64(), "y": 996}]});
        assert_eq!(client.json("PATCH", &path(&format!("landmarks{query}")), &moved).status, 200);
    };
    let fetch = |name: &str| assert_eq!(client.get(&path(name)).status, 200);
    time("HTTP: a correction", 100, "20", || correct(""));
    time("HTTP: a preview while dragging", 100, "20", || correct("?preview=true"));
    for (name, target) in [("image.png", "150"), ("overlay.png", "150"), ("overlay.svg", "150"), ("report.pdf", "300")]
    {
        time(&format!("HTTP: {name}"), 11, target, || fetch(name));
    }
    (0..900).for_each(|_| correct(""));
    time("HTTP: a correction, after 1,000 others", 100, "20", || correct(""));

    // Two reports would hold both of tokio's threads, if they ran there.
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| (0..8).for_each(|_| fetch("report.pdf")));
        }
        time("HTTP: a correction, while two reports are drawn", 30, "20", || correct(""));
    });
}

/// The film's published tracing, with an ellipse of 3 by 2 mm on each point.
fn detection(film: &Grey, zoom: f64) -> Detection {
    let set = landmarks::read_path(&support::reference("data/isbi2015/train-senior.csv")).unwrap();
    let tracing = set.images.iter().find(|image| image.name.starts_with("001")).unwrap();
    let points: Vec<_> = set.in_catalog_order(tracing).iter().map(|point| point.map(|point| point * zoom)).collect();
    let (spacing_mm, spacing_source) = (Spacing::square(0.1 / zoom).ok(), Some(SpacingSource::Request));
    let image =
        ImageInfo { width: film.width(), height: film.height(), spacing_mm, spacing_source, pixel_aspect: None };
    let mut detection = tracing::from_tracing(&points, image).unwrap();
    for landmark in &mut detection.landmarks {
        landmark.ellipse95 = Some(Ellipse { semi_major_px: 30.0 * zoom, semi_minor_px: 20.0 * zoom, angle_deg: 60.0 });
    }
    detection
}

fn time<T>(work_name: &str, rounds: usize, target: &str, work: impl Fn() -> T) {
    let times = (0..rounds).map(|_| support::timed(|| std::hint::black_box(work())).1).collect();
    println!("| {work_name} | {:.2} | {target} |", support::median(times));
}
