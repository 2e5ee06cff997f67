//! C-STORE by DCMTK's `storescu`, against posting the same file with `curl`.

#[allow(dead_code, reason = "the tests of images use the rest")]
#[path = "../../tests/films/dicom_file.rs"]
mod dicom_file;

use std::process::{Command, Stdio};

use dicom_dictionary_std::{tags, uids};

use crate::support::server::Server;
use crate::support::storage::Storage;
use crate::support::{films, median, timed};

pub fn compare() {
    let storage = Storage::chosen();
    let settings =
        "dicom_listen = '127.0.0.1:0'\n[[dicom_peers]]\nae_title = 'PACS'\nhost = '127.0.0.1'\nclinic = 'north'";
    std::fs::write(storage.path("sella.toml"), settings).unwrap();
    let server = Server::on(&storage, &[("SELLA_WORKERS", "0")]);
    let address = server.dicom_address();
    let file = storage.path("film.dcm");
    let mut store = Command::new("storescu");
    store.args(["-aet", "PACS", "-aec", "SELLA"]).args(address.split(':')).arg(&file);
    let mut post = Command::new("curl");
    post.args(["-sf", "--noproxy", "*", "-F", &format!("image=@{}", file.display())]);
    post.arg(format!("{}/v1/detections", server.url)).stdout(Stdio::null());

    // Each program's own start, and one exchange that carries no film.
    let mut echo = Command::new("echoscu");
    echo.args(["-aet", "PACS", "-aec", "SELLA"]).args(address.split(':'));
    let mut probe = Command::new("curl");
    probe.args(["-sf", "--noproxy", "*", &format!("{}/healthz", server.url)]).stdout(Stdio::null());

    let mut times = [const { Vec::new() }; 4];
    for (number, film) in (100..).zip(&films::test1("mean")[..30]) {
        let grey = film.load().film;
        let words: Vec<_> = grey.pixels().iter().map(|&shade| u16::from(shade) * 257).collect();
        let object = dicom_file::Dicom::image(dicom_file::IMPLICIT, grey.width(), grey.height(), 16)
            .text(tags::SOP_CLASS_UID, format!("{}\0", uids::SECONDARY_CAPTURE_IMAGE_STORAGE))
            .text(tags::STUDY_INSTANCE_UID, "2.25.1")
            .text(tags::SOP_INSTANCE_UID, format!("2.25.{number}"));
        std::fs::write(&file, object.words(tags::PIXEL_DATA, &words).file()).unwrap();
        for (command, times) in [&mut store, &mut post, &mut echo, &mut probe].into_iter().zip(&mut times) {
            times.push(timed(|| assert!(command.status().unwrap().success())).1);
        }
    }
    assert_eq!(storage.count("cases"), 60);
    let [stored, posted, echoed, probed] = times.map(median);
    println!("| A DICOM film of 9 MB, until it is durable | Median ms | With no film | Target |\n|---|---|---|---|");
    println!("| `curl` | {posted:.1} | {probed:.1} | |");
    println!("| `storescu` | {stored:.1} | {echoed:.1} | {:.1} |", 1.5 * posted);
}
