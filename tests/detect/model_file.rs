use sella::error::Code;
use sella::model::{Method, Model, Models};
use sella::network::{PatchLearner, UNetLearner};

use crate::MODEL;

const FILE: &[u8] = include_bytes!("../../models/default.sella");

fn refusal(bytes: &[u8]) -> String {
    let error = Model::from_bytes("", bytes).err().expect("the file was accepted");
    assert_eq!(error.code, Code::InvalidModel);
    error.detail
}

#[test]
fn the_built_in_model_is_small_and_round_trips() {
    assert!(FILE.len() <= 12_000_000);
    assert!(MODEL.contents.to_bytes().unwrap() == FILE);
}

/// The first release trained this model, and wrote what it found on this film.
#[test]
fn a_file_of_format_1_finds_what_it_always_did() {
    let file = include_bytes!("format-1/model.sella");
    assert_eq!(file[8], 1);
    // Decoders of JPEG may round a pixel either way, so the film is read by the one that that release used.
    let pixels = image::load_from_memory(include_bytes!("format-1/film.jpg")).unwrap().into_luma8();
    let film = sella::imaging::Grey::new(pixels.width() as usize, pixels.height() as usize, pixels.into_raw()).into();
    let before: serde_json::Value = serde_json::from_str(include_str!("format-1/found.json")).unwrap();
    let model = Model::from_bytes("model", file).unwrap();
    let now = serde_json::to_value(sella::tracing::detect_film(&model, &film, &Default::default()).unwrap()).unwrap();
    assert_eq!(now["model"], before["model"]);
    for field in ["symbol", "x", "y", "radius95_px", "ellipse95", "review"] {
        assert!((0..5).all(|i| now["landmarks"][i].get(field).unwrap() == &before["landmarks"][i][field]), "{now}");
    }
    let by_ours = sella::tracing::detect(&model, include_bytes!("format-1/film.jpg"), &Default::default()).unwrap();
    for (found, before) in by_ours.landmarks.iter().zip(before["landmarks"].as_array().unwrap()) {
        assert!((found.x - before["x"].as_f64().unwrap()).hypot(found.y - before["y"].as_f64().unwrap()) < 0.3);
    }
}

#[test]
fn the_model_card_describes_the_built_in_model() {
    assert!(include_str!("../../docs/researcher/model-card.md").contains(&MODEL.version));
}

#[test]
fn damaged_and_foreign_files_are_refused_by_cause() {
    assert!(refusal(b"").contains("not a model file"));
    assert!(refusal(&[&FILE[..8], &[9, 0, 0, 0], &FILE[12..]].concat()).contains("format 9"));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..10 {
        let (at, mut flipped) = (random.usize(12..FILE.len()), FILE.to_vec());
        flipped[at] ^= 1 << random.u8(..8);
        assert!(refusal(&flipped).contains("damaged") && refusal(&FILE[..at]).contains("cut off"));
    }
}

#[test]
fn a_file_whose_parts_do_not_fit_together_is_refused() {
    let faults: [fn(&mut sella::detect::Detector); 8] = [
        |detector| detector.stages.clear(),
        |detector| detector.layout.finders.truncate(5),
        |detector| detector.head.finders[0].forests.clear(),
        |detector| {
            detector.network.as_mut().unwrap().network =
                PatchLearner::new(3, &mut fastrand::Rng::with_seed(1)).network()
        },
        |detector| {
            let unet = &mut detector.unet.as_mut().unwrap().network;
            *unet = UNetLearner::new(unet.architecture.clone(), 3, &mut fastrand::Rng::with_seed(1)).network()
        },
        |detector| detector.unet.as_mut().unwrap().network.architecture.levels[1].channels = 48,
        |detector| detector.unet.as_mut().unwrap().network.architecture.width = 1 << 40,
        |detector| detector.head.cell_mm = f64::NAN,
    ];
    for fault in faults {
        let mut contents = MODEL.contents.clone();
        let Method::Sella(detector, _) = &mut contents.method else { unreachable!() };
        fault(detector);
        assert!(refusal(&contents.to_bytes().unwrap()).contains("damaged"));
    }
}

#[test]
fn a_folder_offers_its_models_by_name() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("clinic.sella"), FILE).unwrap();
    std::fs::write(folder.path().join("._clinic.sella"), "left by macOS").unwrap();
    let models = Models::open(folder.path()).unwrap();
    assert_eq!(models.get(Some("clinic")).unwrap().name, "clinic");
    assert_eq!(models.get(None).unwrap().name, "default");
    assert!(models.get(Some("../clinic")).err().unwrap().detail.ends_with("clinic, default"));

    std::fs::write(folder.path().join("broken.sella"), &FILE[..100]).unwrap();
    assert!(Models::open(folder.path()).err().unwrap().detail.contains("broken.sella"));
}
