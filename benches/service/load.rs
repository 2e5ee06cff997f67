//! Latency, throughput and memory on the 150 films of Test1.

use std::io::Cursor;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use sella::analysis::Analyses;
use sella::model::Model;
use sella::tracing::{DetectOptions, Patient, detect, measure};

use crate::support::server::{Client, Form, Server};
use crate::support::{films, median, sella, timed, zip};

fn test1() -> Vec<Vec<u8>> {
    films::test1("mean").iter().map(|film| std::fs::read(&film.path).unwrap()).collect()
}

fn upload(film: impl AsRef<[u8]>) -> Form {
    Form::new().file("image", "film", film).text("spacing_mm", "0.1")
}

fn wait_ms(client: &Client, form: &Form) -> f64 {
    let (reply, ms) = timed(|| client.post("/v1/detections?wait=60", form));
    assert_eq!(reply.status, 200, "{}", reply.text());
    ms
}

pub fn waiting() {
    let (files, model, analyses) = (test1(), Model::built_in().unwrap(), Analyses::load(None).unwrap());
    let options = DetectOptions { spacing: "0.1".parse().ok(), ..Default::default() };
    let library = |film: &[u8]| {
        serde_json::to_string(&measure(detect(&model, film, &options).unwrap(), &analyses, &Patient::default()))
            .unwrap()
    };
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let (alone, front) = (Server::with(&[("SELLA_WORKERS", "1")]), Server::with(&[("SELLA_WORKERS", "0")]));
    let _worker = Server::worker(&front.storage, &[("SELLA_WORKERS", "1")]);
    let times = |film: &Vec<u8>| {
        let form = upload(film);
        [one_thread.install(|| timed(|| library(film)).1), wait_ms(&alone, &form), wait_ms(&front, &form)]
    };
    let times: Vec<_> = files.iter().take(100).map(times).collect();
    println!("| Waiting for one film, one thread | Median ms |\n|---|---|");
    for (column, name) in ["The library", "`sella serve`", "`sella serve` with `sella worker`"].iter().enumerate() {
        println!("| {name} | {:.1} |", median(times.iter().map(|film| film[column]).collect()));
    }
}

pub fn throughput() {
    const ROUNDS: usize = 4;
    let (files, mut command) = (test1(), sella());
    let (forms, jobs) = (Vec::from_iter(files.iter().map(upload)), ROUNDS * files.len());
    command.args(["detect", "--spacing", "0.1"]).stdout(std::process::Stdio::null());
    command.args(films::test1("mean").iter().cycle().take(jobs).map(|film| &film.path));
    let direct = jobs as f64 / timed(|| assert!(command.status().unwrap().success())).1 * 1000.0;

    let (server, next) = (Server::start(), AtomicUsize::new(0));
    let client = || {
        let (own, numbers) = (Client::new(&server.url), std::iter::repeat_with(|| next.fetch_add(1, Relaxed)));
        for number in numbers.take_while(|&number| number < jobs) {
            wait_ms(&own, &forms[number % forms.len()]);
        }
    };
    let (mut probes, ms) = timed(|| {
        std::thread::scope(|scope| {
            (0..16).for_each(|_| drop(scope.spawn(client)));
            let probe = || {
                std::thread::sleep(Duration::from_millis(10));
                timed(|| assert_eq!(server.get("/healthz").status, 200)).1
            };
            std::iter::repeat_with(probe).take_while(|_| next.load(Relaxed) < jobs).collect::<Vec<_>>()
        })
    });
    probes.sort_by(f64::total_cmp);
    let served = jobs as f64 / ms * 1000.0;
    println!("| Under load, all cores | Measured | Target |\n|---|---|---|");
    println!("| `sella detect` | {direct:.0} films a second | |");
    println!("| 16 clients | {served:.0} films a second: {:.0}% | 85% |", 100.0 * served / direct);
    println!("| `/healthz` meanwhile, 99th percentile | {:.1} ms | 20 ms |", probes[probes.len() * 99 / 100]);
    batch(&server, &files);
}

fn batch(server: &Server, files: &[Vec<u8>]) {
    let names = Vec::from_iter((0..files.len()).map(|number| format!("{number}.jpg")));
    let members: Vec<_> = names.iter().zip(files).map(|(name, bytes)| (&**name, &**bytes)).collect();
    let form = Form::new().file("films", "films.zip", zip(&members)).text("spacing_mm", "0.1");
    let (reply, storing) = timed(|| server.post("/v1/batches", &form));
    let (path, single) = (reply.header("location"), upload(&files[0]));
    let single_ms = median((0..9).map(|_| wait_ms(server, &single)).collect());
    assert_eq!(server.get(path).json(200)["finished"], false);
    server.get(&format!("{path}?wait=60")).json(200);
    let table_ms = timed(|| server.get(&format!("{path}/results.csv"))).1;
    println!("| A zip of 150 films: storing it; its table | {storing:.0} ms; {table_ms:.0} ms | |");
    println!("| One film while that batch runs | {single_ms:.0} ms | |");
}

pub fn memory() {
    let mut bitmap = Cursor::new(Vec::new());
    let film = image::load_from_memory(&test1()[0]).unwrap().into_rgb8();
    film.write_to(&mut bitmap, image::ImageFormat::Bmp).unwrap();
    let (server, form) = (Server::start(), upload(bitmap.get_ref()));
    std::thread::scope(|scope| (0..64).for_each(|_| drop(scope.spawn(|| wait_ms(&server, &form)))));
    let megabytes = form.body.len() as f64 / 1e6;
    println!("| Peak memory | Measured | Target |\n|---|---|---|");
    println!("| 64 simultaneous uploads of {megabytes:.0} MB | {:.0} MB | 400 MB |", server.peak_memory_mb());
}
