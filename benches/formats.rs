//! The time to check and decode one ISBI film in each format, and to encode it.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/films/dicom_file.rs"]
mod dicom_file;
#[path = "../tests/support/mod.rs"]
mod support;

use std::io::Cursor;

use dicom_dictionary_std::tags;
use dicom_file::*;
use image::{DynamicImage, GrayImage, ImageBuffer, ImageFormat, Luma};
use sella::imaging::{Grey, check, decode, encode_jpeg, encode_png};

fn main() {
    let jpeg = std::fs::read(support::reference("data/isbi2015/test1/151.jpg")).unwrap();
    let grey = decode(&jpeg).unwrap().grey;
    let (width, height) = (grey.width(), grey.height());
    let image = DynamicImage::from(GrayImage::from_raw(width as u32, height as u32, grey.pixels().to_vec()).unwrap());
    // Noise in the low bits, as a detector gives.
    let mut random = fastrand::Rng::with_seed(1);
    let words: Vec<_> = grey.pixels().iter().map(|&shade| u16::from(shade) * 16 + random.u16(..16)).collect();
    let deep = ImageBuffer::<Luma<u16>, _>::from_raw(width as u32, height as u32, words.clone()).unwrap().into();
    let dicom = |syntax, bits| Dicom::image(syntax, width, height, bits);
    let native = |syntax| dicom(syntax, 12).words(tags::PIXEL_DATA, &words).file();
    let compressed = |syntax, bits, stream: &[u8]| dicom(syntax, bits).fragments(&[stream]).file();

    println!("| File | Megapixels | MB | Check ms | Decode ms | Target |\n|---|---|---|---|---|---|");
    report("JPEG, as published", &jpeg, "decode about 5 ms");
    report("BMP, 24-bit", &saved(&image.to_rgb8().into(), ImageFormat::Bmp), "no slower than JPEG");
    report("BMP, 8-bit", &saved(&image, ImageFormat::Bmp), "");
    report("PNG, 8-bit", &saved(&image, ImageFormat::Png), "");
    report("PNG, 16-bit", &saved(&deep, ImageFormat::Png), "");
    report("TIFF, 8-bit", &saved(&image, ImageFormat::Tiff), "");
    report("TIFF, 16-bit", &saved(&deep, ImageFormat::Tiff), "");
    report("WebP, lossless", &saved(&image, ImageFormat::WebP), "");
    report("DICOM, little endian", &native(EXPLICIT), "");
    report("DICOM, big endian", &native(BIG_ENDIAN), "");
    report("DICOM, deflate", &native(DEFLATED), "");
    report("DICOM, RLE", &compressed(RLE, 12, &rle(&words)), "");
    report("DICOM, JPEG baseline", &compressed(JPEG, 8, &encode_jpeg(&grey, 90).unwrap()), "");
    report("DICOM, JPEG lossless", &compressed(JPEG_LOSSLESS, 12, &lossless_jpeg(&words, width, 12)), "");
    report("DICOM, JPEG-LS", &compressed(JPEG_LS, 12, &jpeg_ls(&words, width, height)), "");
    // Nothing here writes JPEG 2000, so a chest film stands in.
    let jpeg_2000 = std::fs::read(support::reference("data/dicom/RG3_J2KR.dcm")).unwrap();
    report("DICOM, JPEG 2000 lossless (another film)", &jpeg_2000, "");
    for (name, across, down) in [("JPEG, grey", 1, 1), ("JPEG, grey, ten times the pixels", 5, 2)] {
        let tiled = Grey::from_fn(across * width, down * height, |x, y| grey.at(x % width, y % height));
        report(name, &encode_jpeg(&tiled, 75).unwrap(), "time in step with pixels");
    }

    println!("\n| Encoding | ms |\n|---|---|");
    println!("| PNG | {:.1} |", median_ms(|| encode_png(&grey).unwrap()));
    println!("| JPEG, quality 85 | {:.1} |", median_ms(|| encode_jpeg(&grey, 85).unwrap()));
}

fn report(name: &str, file: &[u8], target: &str) {
    let (megapixels, megabytes) = (decode(file).unwrap().grey.pixels().len() as f64 / 1e6, file.len() as f64 / 1e6);
    let (check, decode) = (median_ms(|| check(file).unwrap()), median_ms(|| decode(file).unwrap()));
    println!("| {name} | {megapixels:.1} | {megabytes:.1} | {check:.2} | {decode:.1} | {target} |");
}

fn median_ms<T>(work: impl Fn() -> T) -> f64 {
    support::median((0..7).map(|_| support::timed(&work).1).collect())
}

fn saved(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}
