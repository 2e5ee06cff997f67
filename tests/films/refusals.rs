use image::ImageFormat;
use sella::error::Code;
use sella::imaging::{MAX_IMAGE_BYTES, check, decode, encode_jpeg, encode_png};

use crate::{assert_refused, dicom, dynamic, formats, picture, saved};

fn files() -> Vec<Vec<u8>> {
    let formats = formats::LOSSLESS.into_iter().chain([ImageFormat::Jpeg]);
    formats.map(|format| saved(dynamic(&picture()).to_rgb8(), format)).chain(dicom::lossless_files()).collect()
}

#[test]
fn other_files_are_named() {
    assert_refused(b"", Code::EmptyFile, "empty");
    for (file, name) in [
        (&b"%PDF-1.7"[..], "PDF"),
        (b"PK\x03\x04", "zip"),
        (b"\0\0\0\x18ftypheic", "HEIC"),
        (b"<!doctype html>", "web page"),
        (b"BMI,weight,height,and so on,in a table", "not an image"),
        (&[0; 4000], "not an image"),
    ] {
        assert_refused(file, Code::NotAnImage, name);
    }
}

#[test]
fn oversized_images_are_refused_from_their_headers() {
    assert_refused(&vec![0; MAX_IMAGE_BYTES + 1], Code::TooLarge, "256 MiB");
    let mut jpeg = encode_jpeg(&picture(), 90).unwrap();
    let frame = jpeg.windows(2).position(|marker| marker == [0xFF, 0xC0]).unwrap();
    jpeg[frame + 5..frame + 9].copy_from_slice(&[0x27, 0x10, 0x27, 0x10]);
    let mut bmp = saved(dynamic(&picture()), ImageFormat::Bmp);
    bmp[18..26].copy_from_slice(&[10_000u32; 2].map(u32::to_le_bytes).concat());
    let mut png = encode_png(&picture()).unwrap();
    png[16..24].copy_from_slice(&[10_000u32; 2].map(u32::to_be_bytes).concat());
    let checksum = crc32fast::hash(&png[12..29]);
    png[29..33].copy_from_slice(&checksum.to_be_bytes());
    [jpeg, bmp, png].iter().for_each(|file| assert_refused(file, Code::TooLarge, "10000 x 10000"));
}

#[test]
fn the_quick_check_sees_a_cut_anywhere() {
    for (kind, file) in files().iter().enumerate() {
        for length in (1..file.len() - 8).step_by(13) {
            let code = check(&file[..length]).err().map(|error| error.code);
            let unrecognisable = length < 200 && code == Some(Code::NotAnImage);
            assert!(unrecognisable || code == Some(Code::CorruptImage), "file {kind} cut to {length}: {code:?}");
        }
    }
}

#[test]
fn a_jpeg_that_was_cut_and_closed_again_is_refused() {
    let file = encode_jpeg(&picture(), 95).unwrap();
    let closed = [&file[..file.len() - 100], &[0xFF, 0xD9]].concat();
    assert_eq!(decode(&closed).unwrap_err().code, Code::CorruptImage);
}

#[test]
fn random_damage_is_never_our_fault_and_the_check_never_refuses_more() {
    let mut random = fastrand::Rng::with_seed(1);
    for clean in files() {
        for _ in 0..60 {
            let mut file = clean.clone();
            for _ in 0..random.usize(1..4) {
                let reach = if random.bool() { 300.min(file.len()) } else { file.len() };
                file[random.usize(..reach)] = random.u8(..);
            }
            match decode(&file) {
                Ok(_) => check(&file).unwrap(),
                Err(error) => assert!((400..500).contains(&error.code.status()), "{error:?}"),
            }
        }
    }
}
