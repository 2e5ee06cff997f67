//! Structural superimposition on films with a known change, on two patients' films, and against the clock.
//!
//! Name `known`, `repeats`, `limits`, `strangers` or `speed` to run only that part. `train` takes the films that settings are chosen on.

#[allow(dead_code, reason = "other benchmarks use the rest")]
mod common;
#[path = "../tests/superimposition/follow_up.rs"]
mod follow_up;
#[path = "../tests/support/mod.rs"]
mod support;

use fastrand::Rng;
use follow_up::{FollowUp, superimpose, visit};
use sella::analysis::Analyses;
use sella::error::Result;
use sella::geometry::{Affine, Point, Spacing};
use sella::imaging::{Grey, Pyramid, encode_jpeg};
use sella::model::Model;
use sella::superimpose::{Base, MeasurementChange, Superimposition, Visit};
use sella::tracing::{DetectOptions, Patient, detect_film};
use serde_json::json;
use support::films::{self, PublicFilm};
use support::forms::Traced;
use support::server::{Form, Server};
use support::{median, percent, timed};

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let named = |name: &str| std::env::args().any(|argument| argument == name);
    let films: Vec<_> = match named("train") {
        true => films::training(),
        false => films::test1("mean-unseen").into_iter().chain(films::hamedan()).collect(),
    };
    let parts = [
        ("known", known as fn(&[PublicFilm])),
        ("repeats", repeats),
        ("limits", limits),
        ("strangers", strangers),
        ("speed", speed),
    ];
    for (name, part) in parts {
        if named(name) || !parts.iter().any(|(name, _)| named(name)) {
            part(&films);
        }
    }
}

/// Both tracings are given an error of 1 mm along each axis, about that of the detector.
fn each_base(pair: [&Traced; 2], analyses: &Analyses, random: &mut Rng) -> [Result<Superimposition>; 3] {
    let (visits, films) = (pair.map(|traced| visit(traced, 1.0, random)), pair.map(|traced| &traced.film));
    let run = |on| superimpose(&visits, Some(films), on, analyses);
    Base::STRUCTURAL.map(run)
}

const CHANGES: [&str; 3] = ["Moved", "Moved, and from another machine", "Moved, and with other shadows"];

fn known(films: &[PublicFilm]) {
    let (analyses, random) = (Analyses::load(None).unwrap(), &mut Rng::with_seed(1));
    let mut misses: [[Vec<Option<[f64; 2]>>; 3]; 3] = Default::default();
    for pair in films.chunks_exact(4) {
        let (before, stranger) = (pair[0].load(), pair[1].load());
        for (index, misses) in misses.iter_mut().enumerate() {
            let mut later = FollowUp::of(&before, random);
            later.after = match index {
                0 => later.after,
                1 => later.after.mirrored().turned(90.0).resized(900.0, 1.1).negative(),
                _ => shadowed(&later.after, &stranger),
            };
            for (misses, outcome) in misses.iter_mut().zip(each_base([&before, &later.after], &analyses, random)) {
                misses.push(outcome.ok().map(|result| later.miss(&before, &result)));
            }
        }
    }
    println!("| Later film | On | Pairs | Refused | Median mm | Worst mm | Median degrees | Worst degrees | Target |");
    println!("|---|---|---|---|---|---|---|---|---|");
    for (change, misses) in CHANGES.into_iter().zip(misses) {
        for (on, misses) in Base::STRUCTURAL.into_iter().zip(misses) {
            let figures = |part: usize| {
                let values: Vec<_> = misses.iter().flatten().map(|miss| miss[part]).collect();
                format!("{:.3} | {:.3}", median(values.clone()), values.into_iter().fold(0.0, f64::max))
            };
            let (pairs, refused) = (misses.len(), misses.iter().filter(|miss| miss.is_none()).count());
            let target = if change == CHANGES[2] { "" } else { "0.2, 0.2" };
            println!(
                "| {change} | {} | {pairs} | {refused} | {} | {} | {target} |",
                on.words(),
                figures(0),
                figures(1)
            );
        }
    }
    println!();
}

/// Two copies 0.6 mm apart, as the two sides of a tipped head are, under a third of another patient's film.
fn shadowed(own: &Traced, stranger: &Traced) -> Traced {
    let (width, height, step) = (own.film.width(), own.film.height(), Point::new(0.2, 0.22) / own.spacing.x());
    let pairs = own.points.iter().zip(&stranger.points).map(|(&from, &to)| (from, to, 1.0));
    let other = Pyramid::new(&stranger.film).warp(&Affine::fit_similarity(pairs).unwrap(), width, height);
    let [left, right] =
        [step, -step].map(|step| Pyramid::new(&own.film).warp(&Affine::translation(step), width, height));
    let mean = |x, y| ([&left, &right, &other].map(|film| u16::from(film.at(x, y))).iter().sum::<u16>() / 3) as u8;
    Traced { film: Grey::from_fn(width, height, mean), points: own.points.clone(), spacing: own.spacing }
}

/// ISBI films that appear to be two exposures of one person. Their true change is unknown.
const REPEATS: [[usize; 2]; 6] = [[3, 155], [44, 45], [189, 190], [238, 239], [244, 245], [251, 286]];

/// By the films' rulers.
const ISBI_TRUE_MM: f64 = 0.109;

/// Each pair is fitted twice, with other errors in the tracings, and the two fits are compared.
fn repeats(_: &[PublicFilm]) {
    let (analyses, random) = (Analyses::load(None).unwrap(), &mut Rng::with_seed(1));
    let films: Vec<_> = films::training().into_iter().chain(films::test1("mean")).collect();
    println!("| ISBI films | Cranial base: turn, gap | Maxilla | Mandible |\n|---|---|---|---|");
    for numbers in REPEATS {
        let [a, b] = numbers.map(|number| films[number - 1].load());
        let twice = each_base([&a, &b], &analyses, random).into_iter().zip(each_base([&a, &b], &analyses, random));
        let cells = twice.map(|fits| match fits {
            (Ok(first), Ok(second)) => {
                let [one, other] = [&first, &second].map(|fit| Affine::from_rows(fit.transform.matrix));
                let gap =
                    b.points.iter().map(|&p| a.spacing.length(one.apply(p) - other.apply(p)).0).fold(0.0, f64::max);
                format!("{:.2}°, {gap:.2} mm", first.transform.rotation_deg)
            }
            (Err(_), Err(_)) => "refused".into(),
            _ => "refused once".into(),
        });
        println!("| {:03}, {:03} | {} |", numbers[0], numbers[1], cells.collect::<Vec<_>>().join(" | "));
    }
    println!();
}

/// The limits of a change, with a model that has seen none of these films, against the changes that error gives.
fn limits(films: &[PublicFilm]) {
    let model = Model::open(&common::model("aariz", &films::aariz(|split, _| split == "train"))).unwrap();
    let analyses = Analyses::load(None).unwrap();
    let random = &mut Rng::with_seed(1);
    let compare = |visits: &[Visit; 2], films| superimpose(visits, films, Base::Sn, &analyses).unwrap().measurements;
    let detected = |pair: [&Traced; 2]| {
        let visit = |traced: &Traced| {
            let options = DetectOptions { spacing: Some(traced.spacing), ruler_pitch_mm: None };
            let detection = detect_film(&model, &traced.film.clone().into(), &options).ok()?;
            Some(Visit { detection, patient: Patient::default() })
        };
        // A made film may show a second film's edges, and be refused as a skewed photograph.
        let [Some(before), Some(after)] = pair.map(visit) else { return Vec::new() };
        let visits = [before, after];
        let films = Some(pair.map(|traced| &traced.film));
        superimpose(&visits, films, Base::Sn, &analyses).unwrap().measurements
    };
    println!("| Pairs | Median limit: ANB | SNA | FMA | IMPA | Widest for ANB | Errors within the limit: ANB | All |");
    println!("|---|---|---|---|---|---|---|---|\n| Target | 1.5° | | | | | | 95% |");
    let print = |name: &str, errors: Vec<MeasurementChange>| {
        let of = |id: &'static str| errors.iter().filter(move |error| error.id == id);
        let limits = ["ANB", "SNA", "FMA", "IMPA"]
            .map(|id| format!("{:.2}°", median(of(id).map(|it| it.uncertainty).collect())));
        let within = |error: &MeasurementChange| error.change.abs() <= error.uncertainty;
        println!(
            "| {name}, {} | {} | {:.2}° | {} of {0} | {:.1}% of {} |",
            of("ANB").count(),
            limits.join(" | "),
            of("ANB").map(|error| error.uncertainty).fold(0.0, f64::max),
            of("ANB").filter(|error| within(error)).count(),
            percent(errors.iter().map(within)),
            errors.len(),
        );
    };
    let isbi: Vec<_> = films::training().into_iter().chain(films::test1("mean")).collect();
    let load = |number: usize| Traced { spacing: Spacing::square(ISBI_TRUE_MM).unwrap(), ..isbi[number - 1].load() };
    let repeats = REPEATS.map(|numbers| (numbers, detected(numbers.map(load).each_ref())));
    print("Repeat exposures", repeats.iter().flat_map(|(_, changes)| changes.clone()).collect());
    let unchanged = repeats.into_iter().filter(|(numbers, _)| *numbers != [244, 245]);
    print(
        "Without 244 and 245, between which the teeth have moved",
        unchanged.flat_map(|(_, changes)| changes).collect(),
    );
    let valid = films::aariz(|split, _| split == "valid");
    let mut errors = [Vec::new(), Vec::new()];
    for pair in films.chunks_exact(4).chain(valid.chunks_exact(2)) {
        let before = pair[0].load();
        let later = grown(&before).turned(8.0 * random.f64() - 4.0);
        let truth = compare(&[&before, &later].map(|traced| visit(traced, 0.0, random)), None);
        let error = |found: MeasurementChange| {
            let change = found.change - truth.iter().find(|true_change| true_change.id == found.id)?.change;
            Some(MeasurementChange { change, ..found })
        };
        let exposed = later.toned(|grey| 255.0 * (grey / 255.0).powf(0.7)).noisy();
        for (errors, after) in errors.iter_mut().zip([exposed, shadowed(&later, &pair[1].load())]) {
            errors.extend(detected([&before, &after]).into_iter().filter_map(error));
        }
    }
    let [exposed, shadowed] = errors;
    print("Simulated growth, with another exposure and noise", exposed);
    print("Simulated growth, under a third of a stranger's film", shadowed);
    println!();
}

/// About three years of a child's growth: the cranial base stays, Nasion comes 1.5 mm forward, and the face below
/// moves down by 5% of its depth and forward by 3.5%.
fn grown(before: &Traced) -> Traced {
    let [sella, nasion] = [before.points[0], before.points[1]];
    let mm = 1.0 / before.spacing.x();
    let forward = (nasion - sella) / nasion.distance(sella);
    let down = Point::new(-forward.y, forward.x);
    let growth = |at: Point| {
        let depth = ((at - sella).dot(down) - 15.0 * mm).max(0.0);
        let front = ((at - nasion).dot(forward) / (12.0 * mm) + 1.0).clamp(0.0, 1.0);
        forward * (0.035 * depth + 1.5 * mm * front) + down * (0.05 * depth)
    };
    let shade = |at: Point| before.film.sample(at - growth(at)).round() as u8;
    let film = Grey::from_fn(before.film.width(), before.film.height(), |x, y| shade(Point::new(x as f64, y as f64)));
    let moved = |&from: &Point| (0..6).fold(from, |to, _| from + growth(to));
    Traced { film, points: before.points.iter().map(moved).collect(), spacing: before.spacing }
}

/// Each film against the two before it.
fn strangers(films: &[PublicFilm]) {
    let (analyses, random) = (Analyses::load(None).unwrap(), &mut Rng::with_seed(1));
    let (mut recent, mut pairs, mut accepted) = (Vec::<Traced>::new(), 0, Vec::new());
    let repeated = |film: &&PublicFilm| REPEATS.iter().any(|pair| film.path.ends_with(format!("{:03}.jpg", pair[1])));
    for film in films.iter().filter(|film| !repeated(film)) {
        let after = film.load();
        for before in &recent {
            pairs += 1;
            let results = each_base([before, &after], &analyses, random).into_iter().flatten();
            accepted.extend(results.map(|result| (film.path.file_name().unwrap(), result.on)));
        }
        recent.insert(0, after);
        recent.truncate(2);
    }
    println!("| Pairs of two patients | Fits tried | Accepted | Target |\n|---|---|---|---|");
    println!("| {pairs} | {} | {} | 0 |\n", 3 * pairs, accepted.len());
    accepted.iter().for_each(|fit| println!("Accepted: {fit:?}\n"));
}

/// As a client waits for them, with the decoding of both films and the disk's sync.
fn speed(films: &[PublicFilm]) {
    let (server, usual) = (Server::start(), films[0].load());
    let later = FollowUp::of(&usual, &mut Rng::with_seed(1)).after;
    println!("| HTTP | Megapixels | Median ms | Target ms |\n|---|---|---|---|");
    for (times, rounds) in [(1.0, 9), (10.0, 3)] {
        let height = usual.film.height() as f64 * f64::sqrt(times);
        let pair = [&usual, &later].map(|traced| traced.resized(height, 1.0));
        let files = pair.each_ref().map(|traced| encode_jpeg(&traced.film, 85).unwrap());
        let time = |name: &str, target: f64, work: &dyn Fn() -> u16| {
            let ms = median((0..rounds).map(|_| timed(|| assert_eq!(work(), 200)).1).collect());
            println!("| {name} | {:.1} | {ms:.0} | {:.0} |", pair[0].film.pixels().len() as f64 / 1e6, target * times);
        };
        let [before, after, between @ ..] = [0, 1, 1, 1, 1, 1].map(|film| {
            let form = Form::new().file("image", "film.jpg", &files[film]);
            let form = form.text("spacing_mm", &pair[film].spacing.x().to_string());
            server.post("/v1/detections?wait=60", &form).json(200)["id"].take()
        });
        let start = |on| {
            server.json("POST", "/v1/superimpositions?wait=60", &json!({"before": before, "after": after, "on": on}))
        };
        time("Superimposing, in all three ways", 200.0, &|| start(Base::CranialBase).status);
        let get = |job: &serde_json::Value, file| {
            server.get(&format!("/v1/{}s/{}/{file}", job["kind"].as_str().unwrap(), job["id"].as_str().unwrap())).status
        };
        let job = start(Base::CranialBase).json(200);
        for (file, target) in
            [("overlay.png", 150.0), ("overlay.svg", 150.0), ("tracings.svg", 20.0), ("report.pdf", 300.0)]
        {
            time(&format!("Its {file}"), target, &|| get(&job, file));
        }
        let six = json!({"before": before, "between": between, "after": after});
        let start = || server.json("POST", "/v1/superimpositions?wait=60", &six);
        time("Superimposing six films", 1000.0, &|| start().status);
        let job = start().json(200);
        time("Their report.pdf", 300.0, &|| get(&job, "report.pdf"));
        let form = Form::new().file("reference_image", "a.jpg", &files[0]).file("moving_image", "b.jpg", &files[1]);
        let start = || server.post("/v1/correspondences?wait=60", &form);
        time("Matching the same films", 300.0, &|| start().status);
        let job = start().json(200);
        for file in ["registered.png", "subtraction.png", "edges.png"] {
            time(&format!("Its {file}"), 300.0, &|| get(&job, file));
        }
    }
    println!("\nThe server's peak memory: {:.0} MB", server.peak_memory_mb());
}
