//! The matching methods against the paper's figures, on real retinal pairs, and on a large pair. One thread.
//!
//! Name `known`, `fire` or `large` to run only that part; `fire` takes minutes, nearly all of them the peer's.

#[path = "../tests/support/mod.rs"]
mod support;

use sella::correspond::distort::{Distortion, noisy};
use sella::correspond::pixels::Plane;
use sella::correspond::{Extractor, Method, Options, Params, PointFiles, Problem, Stop, correspond, shows};
use sella::imaging::{Grey, decode_green};
use support::{mean, median, peak_memory_mb, reference, timed};

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if let [part, reference, moving] = &arguments[..]
        && part == "child"
    {
        return child(reference, moving);
    }
    for (name, part) in [("known", known as fn()), ("fire", fire), ("large", large)] {
        if arguments.is_empty() || arguments.iter().any(|argument| argument == name) {
            part();
        }
    }
}

/// Times run from two decoded images and the control points to the matches and the transform.
fn known() {
    let set = |folder: &str, width, height| -> Vec<Grey> {
        let read = |number| std::fs::read(reference(&format!("data/{folder}/{number:02}.jpg"))).unwrap();
        (1..=10).map(|n| Plane::sized(&decode_green(&read(n)).unwrap().into_grey(), width, height).to_grey()).collect()
    };
    let (retinal, dental) = (set("fundus", 512, 512), set("intraoral", 428, 310));
    let rows = [
        ("Retinal, affine", &retinal, [5.478, 5.351, 2.931, 2.133, 0.3]),
        ("Retinal, sinusoid", &retinal, [6.590, 5.971, 3.064, 2.564, 0.3]),
        ("Dental, affine", &dental, [4.396, 4.524, 4.674, 1.785, 0.3]),
        ("Dental, sinusoid", &dental, [5.077, 4.669, 5.241, 2.058, 0.3]),
        ("Retinal, affine, noise", &retinal, [38.3, 31.1, 39.2, 23.7, 2.0]),
    ];
    println!(
        "| Set | Method | RMS distance (px) | Target | Points | Median ms | Target |\n|---|---|---|---|---|---|---|"
    );
    for (name, images, targets) in rows {
        for (method, target) in Method::ALL.into_iter().zip(targets) {
            let trials: Vec<_> = images.iter().map(|image| trial(image, name, method)).collect();
            let [error, points] = [0, 1].map(|part| trials.iter().map(|t| t[part]).sum::<f64>() / trials.len() as f64);
            let ms = median(trials.iter().map(|trial| trial[2]).collect());
            let limit = if method == Method::Auto { 50 } else { 1000 };
            println!("| {name} | {} | {error:.3} | {target} | {points:.0} | {ms:.0} | {limit} |", method.name());
        }
    }
    println!();
}

/// The RMS distance, the number of points and the milliseconds.
fn trial(image: &Grey, set: &str, method: Method) -> [f64; 3] {
    let distortion = if set.contains("affine") { Distortion::affine(image) } else { Distortion::Sinusoid };
    let moving = distortion.image(image);
    let moving = if set.contains("noise") { noisy(&moving, 0.01, 0) } else { moving };
    let params = &Params::default();
    let points = &Extractor::suiting(image).points(image, params.point_count);
    let problem = Problem { reference: image, moving: &moving, points, moving_points: None, params, seed: 0 };
    let (matching, ms) = timed(|| problem.solve(method, Stop::never()).unwrap());
    let pairs = points.iter().map(|&point| distortion.apply(point)).zip(matching.found);
    let squares: Vec<_> =
        pairs.filter(|(truth, _)| shows(&moving, *truth)).map(|(t, f)| t.distance(f.at).powi(2)).collect();
    [mean(&squares).sqrt(), points.len() as f64, ms]
}

/// Times run from the files to the whole result, as the peer's do.
fn fire() {
    let files = std::fs::read_dir(reference("data/fire")).unwrap().map(|entry| entry.unwrap().file_name());
    let names = files.filter_map(|name| Some(name.to_str()?.strip_suffix(".csv")?.to_owned()));
    let (mut errors, mut times) = (Vec::new(), Vec::new());
    for name in names {
        let read = |end: &str| std::fs::read(reference(&format!("data/fire/{name}{end}"))).unwrap();
        let options = Options::default().with_files(PointFiles { truth: Some(&read(".csv")), ..PointFiles::default() });
        let (result, ms) = timed(|| correspond(&read("_1.jpg"), &read("_2.jpg"), &options.unwrap(), Stop::never()));
        // The images are at half size, and published errors at full size.
        errors.push((name, result.map_or(f64::INFINITY, |result| 2.0 * result.merit.mean_distance_px.unwrap())));
        times.push(ms);
    }
    let [s, p, a] = ['S', 'P', 'A'].map(|kind| {
        let errors: Vec<_> = errors.iter().filter(|(name, _)| name.starts_with(kind)).collect();
        let under = |limit| errors.iter().filter(|(_, error)| *error < f64::from(limit)).count();
        (1..=25).map(under).sum::<usize>() as f64 / (25 * errors.len()) as f64
    });
    let failed = errors.iter().filter(|(_, error)| *error >= 25.0).count();
    let ms = median(times);
    println!("| FIRE, {} pairs | Measured | Target |\n|---|---|---|", errors.len());
    println!("| AUC of S, P and A | {s:.3}, {p:.3}, {a:.3} | |");
    println!("| Mean AUC | {:.3} | 0.90 |", (s + p + a) / 3.0);
    println!("| Failed pairs | {failed} | 0 |");
    println!("| Median ms | {ms:.0} | |");
    let peer = support::peer("sift");
    let peer_ms = peer["ms"].as_f64().unwrap();
    println!("| OpenCV SIFT: mean AUC, median ms | {}, {peer_ms:.0} | |", peer["mean_auc"]);
    println!("| Times as fast | {:.1} | 10 |\n", peer_ms / ms);
}

/// Each size runs in a process of its own, so that the peak memory is that of the match alone.
fn large() {
    println!("| Side of a colour pair (px) | ms | Peak MB | Target MB |\n|---|---|---|---|");
    let folder = tempfile::tempdir().unwrap();
    for (side, target) in [(1000, ""), (3000, "300"), (6000, "")] {
        let files = [1, 2].map(|number| {
            let photograph = image::open(reference(&format!("data/fire/P08_{number}.jpg"))).unwrap();
            let file = folder.path().join(format!("{number}.jpg"));
            photograph.resize_exact(side, side, image::imageops::Triangle).save(&file).unwrap();
            file
        });
        let output =
            std::process::Command::new(std::env::current_exe().unwrap()).arg("child").args(files).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        println!("| {side} | {} | {target} |", String::from_utf8_lossy(&output.stdout));
    }
}

fn child(reference: &str, moving: &str) {
    let [reference, moving] = [reference, moving].map(|file| std::fs::read(file).unwrap());
    let (_, ms) = timed(|| correspond(&reference, &moving, &Options::default(), Stop::never()).unwrap());
    print!("{ms:.0} | {:.0}", peak_memory_mb(std::process::id()).expect("peak memory is read as on Linux"));
}
