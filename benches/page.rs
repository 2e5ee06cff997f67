//! How soon the editor opens and follows a drag, in headless Chromium: on a real film of 1935 x 2400, and with ten times
//! the pixels.

#[path = "../tests/support/mod.rs"]
mod support;

use sella::geometry::Affine;
use sella::imaging::{decode, encode_jpeg};
use support::browser::Browser;
use support::server::{Form, Server};

/// Moves the pointer that holds a point, and times the first frame that has the new numbers and outlines.
const STEP: &str = "async (clientX, clientY) => {
    const drawn = () => ['#analysis table', '#tracing [data-outline=mandible] path'].map(part => document.querySelector(part).outerHTML);
    const before = drawn();
    const start = performance.now();
    document.querySelector('#stage').dispatchEvent(new PointerEvent('pointermove', {pointerId: 1, clientX, clientY}));
    do await new Promise(requestAnimationFrame); while (drawn().some((part, index) => part === before[index]));
    // This runs once the frame is painted.
    await new Promise(resolve => setTimeout(resolve));
    return performance.now() - start;
}";

fn main() {
    let server = Server::start();
    let browser = Browser::start();
    let usual = std::fs::read(support::reference("data/isbi2015/train/001.jpg")).unwrap();
    let film = decode(&usual).unwrap().pyramid;
    let zoom = 10f64.sqrt();
    let [width, height] = film.size().map(|side| (side as f64 * zoom) as usize);
    let large = encode_jpeg(&film.warp(&Affine::scaling(1.0 / zoom, 1.0 / zoom), width, height), 75).unwrap();
    println!(
        "| Film | Opening, ms | From a pointer's move to its outlines and numbers: median ms | 95th percentile | Target |"
    );
    println!("|---|---|---|---|---|");
    for (name, file, spacing) in [("Usual", usual, 0.1), ("Ten times the pixels", large, 0.1 / zoom)] {
        let form = Form::new().file("image", "film.jpg", file).text("spacing_mm", &spacing.to_string());
        let job = server.post("/v1/detections?wait=60", &form).json(200);
        browser.open("about:blank");
        let ((), opening) = support::timed(|| {
            browser.open(&format!("{}/#film={}", server.url, job["id"].as_str().unwrap()));
            browser.shown("[data-symbol=B]");
        });
        let times = drag(&browser);
        println!("| {name} | {opening:.0} | {:.0} | {:.0} | 50 |", times[50], times[94]);
    }
}

/// The times of 100 moves, from the shortest.
fn drag(browser: &Browser) -> Vec<f64> {
    let [x, y] = browser.centre("[data-symbol=B]");
    let press = format!("new PointerEvent('pointerdown', {{pointerId: 1, clientX: {x}, clientY: {y}}})");
    browser.eval(&format!("document.querySelector('#stage').dispatchEvent({press})"));

    let step = |count: u32| browser.eval(&format!("({STEP})({}, {y})", x + 5.0 + 3.0 * f64::from(count % 8)));
    let mut times: Vec<_> = (0..100).map(|count| step(count).as_f64().unwrap()).collect();
    times.sort_by(f64::total_cmp);
    times
}
