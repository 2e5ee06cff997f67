//! One ISBI film in each format, at its own size and with ten times the pixels: decoding alone, and the whole job.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/films/dicom_file.rs"]
mod dicom_file;
#[path = "../tests/support/mod.rs"]
mod support;

use std::io::Cursor;

use dicom_dictionary_std::tags;
use dicom_file::*;
use image::{DynamicImage, GrayImage, ImageBuffer, ImageFormat, Luma};
use sella::imaging::{Grey, decode, encode_jpeg};
use support::server::{Form, Server};

fn main() {
    let mut server = Server::start();
    server.restart(&[("SELLA_MAX_UPLOAD_MB", "256")]);
    let film = support::films::test1("mean")[0].load();
    let [usual, large] = [(film.clone(), 7), (film.resized(7590.0, 1.0), 1)].map(|(film, runs)| {
        let mut rows = Vec::new();
        let mut time = |name: &'static str, file: &[u8], status| rows.push((name, times(&server, file, status, runs)));
        each_format(&film.film, |name, file| time(name, file, 200));
        time("JPEG, a mirrored negative", &encode_jpeg(&film.mirrored().negative().film, 75).unwrap(), 200);
        let mut random = fastrand::Rng::with_seed(1);
        let specks = sella::imaging::Pyramid::owning(Grey::from_fn(200, 250, |_, _| random.u8(..)));
        let (width, height) = (film.film.width(), film.film.height());
        let clouds = specks.warp(&sella::geometry::Affine::similarity(200.0 / width as f64, 0.0), width, height);
        time("JPEG of no skull, refused", &encode_jpeg(&clouds, 75).unwrap(), 422);
        rows
    });
    println!("| File | MB | Decoding, ms | Command | HTTP | At ten times: MB | Decoding | Command | HTTP |");
    println!("|---|---|---|---|---|---|---|---|---|");
    usual.iter().zip(large).for_each(|((name, usual), (_, large))| println!("| {name} | {usual} | {large} |"));
    // Nothing here writes JPEG 2000, so a chest film stands in.
    let chest = std::fs::read(support::reference("data/dicom/RG3_J2KR.dcm")).unwrap();
    println!("| DICOM, JPEG 2000: a chest, refused | {} | | | | |", times(&server, &chest, 422, 3));
}

fn each_format(grey: &Grey, mut report: impl FnMut(&'static str, &[u8])) {
    let (width, height) = (grey.width(), grey.height());
    let image = DynamicImage::from(GrayImage::from_raw(width as u32, height as u32, grey.pixels().to_vec()).unwrap());
    // Noise in the low bits, as a detector gives.
    let mut random = fastrand::Rng::with_seed(1);
    let words: Vec<_> = grey.pixels().iter().map(|&shade| u16::from(shade) * 16 + random.u16(..16)).collect();
    let deep = ImageBuffer::<Luma<u16>, _>::from_raw(width as u32, height as u32, words.clone()).unwrap().into();
    let dicom = |syntax, bits| Dicom::image(syntax, width, height, bits);
    let native = |syntax| dicom(syntax, 12).words(tags::PIXEL_DATA, &words).file();
    let compressed = |syntax, bits, stream: &[u8]| dicom(syntax, bits).fragments(&[stream]).file();

    report("JPEG", &encode_jpeg(grey, 75).unwrap());
    report("BMP, 24-bit", &saved(&image.to_rgb8().into(), ImageFormat::Bmp));
    report("BMP, 8-bit", &saved(&image, ImageFormat::Bmp));
    report("PNG, 8-bit", &saved(&image, ImageFormat::Png));
    report("PNG, 16-bit", &saved(&deep, ImageFormat::Png));
    report("TIFF, 8-bit", &saved(&image, ImageFormat::Tiff));
    report("TIFF, 16-bit", &saved(&deep, ImageFormat::Tiff));
    report("WebP, lossless", &saved(&image, ImageFormat::WebP));
    report("DICOM, little endian", &native(EXPLICIT));
    report("DICOM, big endian", &native(BIG_ENDIAN));
    report("DICOM, deflate", &native(DEFLATED));
    report("DICOM, RLE", &compressed(RLE, 12, &rle(&words)));
    report("DICOM, JPEG baseline", &compressed(JPEG, 8, &encode_jpeg(grey, 90).unwrap()));
    report("DICOM, JPEG lossless", &compressed(JPEG_LOSSLESS, 12, &lossless_jpeg(&words, width, 12)));
    report("DICOM, JPEG-LS", &compressed(JPEG_LS, 12, &jpeg_ls(&words, width, height)));
}

fn times(server: &Server, file: &[u8], status: u16, runs: usize) -> String {
    let median = |work: &dyn Fn()| support::median((0..runs).map(|_| support::timed(work).1).collect());
    let (path, form) = (server.data_dir().join("film"), Form::new().file("image", "film", file));
    std::fs::write(&path, file).unwrap();
    let decoding = median(&|| drop(decode(file).unwrap()));
    let run = || support::sella().arg("detect").arg(&path).output().unwrap().status.success();
    let command = median(&|| assert_eq!(run(), status == 200));
    let http = median(&|| assert_eq!(server.post("/v1/detections?wait=60", &form).status, status));
    format!("{:.1} | {decoding:.0} | {command:.0} | {http:.0}", file.len() as f64 / 1e6)
}

fn saved(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}
