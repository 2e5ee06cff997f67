//! The main job: its time on Test1 in the library, on the command line and over HTTP, beside the peers.

#[path = "../tests/support/mod.rs"]
mod support;

use std::io::Write;
use std::path::Path;

use sella::analysis::Analyses;
use sella::imaging;
use sella::model::{Method, Model};
use sella::simd::Simd;
use sella::tracing::{DetectOptions, Patient, detect, examine, measure};
use support::films::{self, PublicFilm};
use support::server::{Form, Server};
use support::{median, peer, sella, timed};

fn main() {
    let path = Path::new("models/default.sella");
    let (model, films) = (Model::open(path).unwrap(), films::test1("mean"));
    let network = peer("cnn")["ms"].as_f64().unwrap();
    println!("| From JPEG file to result | Median ms | Times the network's speed |\n|---|---|---|");
    let row = |name: &str, ms: f64| println!("| {name} | {ms:.1} | {:.0} |", network / ms);
    row("The network, one thread", network);
    row("libjpeg-turbo decoding alone", peer("decode")["ms"].as_f64().unwrap());
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    // The fastest comes last, and stays.
    for simd in Simd::available() {
        simd.prefer();
        row(&format!("One thread, {:?}", simd.level()), one_thread.install(|| library(&model, &films)));
    }
    for machine in films::AARIZ_MACHINES {
        let own = films::aariz(|_, other| other == machine);
        row(&format!("One thread, Aariz's {machine}"), one_thread.install(|| library(&model, &own)));
    }
    row("One thread, Hamedan", one_thread.install(|| library(&model, &films::hamedan())));
    row("One thread, refusing another radiograph", one_thread.install(|| refusal(&model)));
    row("One film at a time, all cores", library(&model, &films));
    row("`sella detect --threads 1` on 150 films, each", command(path, &films, "1") / films.len() as f64);
    row("`sella detect --threads 2` on 150 films, each", command(path, &films, "2") / films.len() as f64);
    row(
        "`sella detect` on one film, start to end",
        median(films.chunks(1).take(20).map(|f| command(path, f, "2")).collect()),
    );
    row("HTTP `?wait=`, one worker", http(path, &films, "1"));
    row("HTTP `?wait=`, two workers", http(path, &films, "2"));
    one_thread.install(|| stages(&model, &films));
    server(&films);
}

fn options(film: &PublicFilm) -> DetectOptions {
    DetectOptions { spacing: Some(film.spacing), ..Default::default() }
}

fn read(film: &PublicFilm) -> Vec<u8> {
    std::fs::read(&film.path).unwrap()
}

/// Reading, decoding, detecting, looking for a ruler, measuring and writing the JSON.
fn library(model: &Model, films: &[PublicFilm]) -> f64 {
    let analyses = Analyses::load(None).unwrap();
    let work = |film: &PublicFilm| {
        let (found, _) = examine(model, &imaging::decode(&read(film)).unwrap(), &options(film), Simd::best()).unwrap();
        serde_json::to_string(&measure(found, &analyses, &Patient::default())).unwrap()
    };
    median(films.iter().map(|film| timed(|| work(film)).1).collect())
}

fn refusal(model: &Model) -> f64 {
    let files = sella::landmarks::image_files(&support::reference("data/not-lateral")).unwrap();
    let refuse = |file| detect(model, &std::fs::read(file).unwrap(), &DetectOptions::default()).map(drop).unwrap_err();
    median(files.iter().map(|file| timed(|| refuse(file)).1).collect())
}

fn command(model: &Path, films: &[PublicFilm], threads: &str) -> f64 {
    let mut command = sella();
    command.args(["detect", "--spacing", "0.1", "--threads", threads, "--model"]).arg(model);
    let (output, ms) = timed(|| command.args(films.iter().map(|film| &film.path)).output().unwrap());
    assert!(output.status.success());
    ms
}

fn http(model: &Path, films: &[PublicFilm], workers: &str) -> f64 {
    let mut server = Server::start();
    let folder = server.data_dir().join("models");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::copy(model, folder.join("default.sella")).unwrap();
    server.restart(&[("SELLA_WORKERS", workers)]);
    let post = |film: &PublicFilm| {
        let (reply, ms) = timed(|| server.post("/v1/detections?wait=60", &upload(&read(film))));
        reply.json(200);
        ms
    };
    median(films.iter().map(post).collect())
}

fn upload(image: &[u8]) -> Form {
    Form::new().file("image", "film", image).text("spacing_mm", "0.1")
}

fn stages(model: &Model, films: &[PublicFilm]) {
    let Method::Sella(detector, _) = &model.contents.method else { panic!("not a model of our own method") };
    let times = |film: &PublicFilm| {
        let (decoded, decoding) = timed(|| imaging::decode(&read(film)).unwrap());
        let scanner = sella::detect::Scanner { film: &decoded.pyramid, simd: Simd::best(), fold: None };
        let (layout, searching) = timed(|| detector.best_head(scanner, 1.0).unwrap());
        [decoding, searching, timed(|| detector.refine(scanner, &layout, 1.0)).1]
    };
    let times: Vec<_> = films.iter().map(times).collect();
    println!("\n| Stage, one thread | Median ms |\n|---|---|");
    for (stage, name) in ["Reading and decoding", "Finding the head", "Refining"].iter().enumerate() {
        println!("| {name} | {:.2} |", median(times.iter().map(|film| film[stage]).collect()));
    }
}

fn server(films: &[PublicFilm]) {
    let (server, start_ms) = timed(Server::start);
    // The least that an answer which survives a power cut must sync: the film, its name, the job's row, and the result.
    let sync = |(index, film): (usize, &PublicFilm)| {
        let (bytes, folder) = (read(film), server.data_dir());
        let mut log = std::fs::File::options().create(true).append(true).open(folder.join("probe")).unwrap();
        let mut work = || {
            let mut blob = std::fs::File::create(folder.join(format!("probe-{index}")))?;
            blob.write_all(&bytes).and_then(|()| blob.sync_all())?;
            std::fs::File::open(&folder)?.sync_all()?;
            (0..2).try_for_each(|_| log.write_all(&[0; 4096]).and_then(|()| log.sync_all()))
        };
        timed(|| work().unwrap()).1
    };
    let sync_ms = median(films.iter().enumerate().map(sync).collect());

    let grey = films[0].load().film;
    let colour = image::GrayImage::from_raw(grey.width() as u32, grey.height() as u32, grey.into_pixels()).unwrap();
    let mut bitmap = std::io::Cursor::new(Vec::new());
    image::DynamicImage::from(colour).into_rgb8().write_to(&mut bitmap, image::ImageFormat::Bmp).unwrap();
    let form = upload(bitmap.get_ref());
    let client = || (0..12).for_each(|_| drop(server.post("/v1/detections?wait=60", &form).json(200)));
    std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(client))));
    println!("\n| Server | Measured | Target |\n|---|---|---|");
    println!("| The disk's syncs for one job | {sync_ms:.1} ms | |");
    println!("| Start-up | {start_ms:.0} ms | under 1,000 |");
    println!("| Peak memory, 8 clients posting 14 MB films | {:.0} MB | under 200 |", server.peak_memory_mb());
}
