//! Files past each limit, sent to a server whose memory is capped at 500 MB.

use std::process::Command;

use crate::support::server::{Form, Server};
use crate::support::{timed, zip};

pub fn refusals() {
    println!("| Past a limit | Answer | ms (target: 1,000) | Peak MB |\n|---|---|---|---|");
    let film = |bytes: Vec<u8>| ("detections", Form::new().file("image", "film", bytes));
    let batch = |bytes: &[u8]| ("batches", Form::new().file("films", "films.zip", bytes));
    let points = |bytes: &[u8]| {
        let truth = Form::new().file("truth", "truth.csv", include_bytes!("../../examples/average.csv"));
        ("scores", truth.file("submission", "found", bytes).text("spacing_mm", "0.1"))
    };
    let zeros = vec![0; 300 << 20];
    let crowd = crowded_zip(1_000_000);
    refuse("An upload of 129 MB", film(zeros[..129 << 20].to_vec()));
    refuse("A JPEG of 400 megapixels", film(huge_jpeg()));
    refuse("DICOM nested 100,000 deep", film(nested_dicom(100_000)));
    let bomb = zip(&[("film.jpg", &zeros)]);
    refuse("A batch with a film of 300 MB", batch(&bomb));
    refuse("The same, stating 1 MB", batch(&with_stated_size(bomb, 1 << 20)));
    refuse("A batch of a million entries", batch(&crowd));
    refuse("A batch with a zip inside", batch(&zip(&[("inner.zip", &zip(&[("film.jpg", b"a")]))])));
    let bomb = zip(&[("points.csv", &zeros)]);
    refuse("Landmarks that unpack to 300 MB", points(&bomb));
    refuse("The same, stating 1 MB", points(&with_stated_size(bomb, 1 << 20)));
    refuse("Landmarks in a million entries", points(&crowd));
    refuse("Landmarks as JSON nested a million deep", points(&br#"{"a":["#.repeat(500_000)));
}

fn refuse(name: &str, (route, form): (&str, Form)) {
    let server = Server::start();
    let cap = Command::new("prlimit").args(["--data=500000000", "--pid", &server.id().to_string()]).status();
    assert!(cap.unwrap().success());
    let (reply, ms) = timed(|| server.post(&format!("/v1/{route}?wait=60"), &form));
    assert!([413, 422].contains(&reply.status), "{name}: {}", reply.text());
    let code = reply.json(reply.status)["code"].as_str().unwrap().to_owned();
    println!("| {name} | `{code}` | {ms:.0} | {:.0} |", server.peak_memory_mb());
}

fn find_last(bytes: &[u8], marker: &[u8]) -> usize {
    bytes.windows(marker.len()).rposition(|window| window == marker).unwrap()
}

fn huge_jpeg() -> Vec<u8> {
    let mut jpeg = sella::imaging::encode_jpeg(&sella::imaging::Grey::from_fn(64, 64, |x, _| x as u8), 80).unwrap();
    let size = find_last(&jpeg, b"\xff\xc0") + 5;
    jpeg[size..size + 4].copy_from_slice(&20_000_u16.to_be_bytes().repeat(2));
    jpeg
}

/// Each level is a sequence and an item, both of undefined length.
fn nested_dicom(depth: usize) -> Vec<u8> {
    let meta = b"DICM\x02\0\0\0UL\x04\0\x1c\0\0\0\x02\0\x10\0UI\x14\x001.2.840.10008.1.2.1\0";
    let level = b"\x08\0\x40\x11SQ\0\0\xff\xff\xff\xff\xfe\xff\0\xe0\xff\xff\xff\xff";
    [&[0; 128][..], meta, &level.repeat(depth)].concat()
}

fn with_stated_size(mut zip: Vec<u8>, size: u32) -> Vec<u8> {
    for at in [22, find_last(&zip, b"PK\x01\x02") + 24] {
        zip[at..at + 4].copy_from_slice(&size.to_le_bytes());
    }
    zip
}

fn crowded_zip(entries: usize) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    (0..entries).for_each(|number| archive.start_file(number.to_string(), stored).unwrap());
    archive.finish().unwrap().into_inner()
}
