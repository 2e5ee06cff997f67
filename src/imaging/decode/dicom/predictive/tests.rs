use std::path::Path;
use std::process::Command;

use super::*;
use crate::imaging::decode::dicom::file::File;
use crate::imaging::decode::jpeg::Frame;

/// Flat stretches, slopes, noise and leaps, as the other crate codes them.
fn random_jpeg_ls(random: &mut fastrand::Rng) -> (Vec<u8>, [u32; 2]) {
    let (bits, [width, height]) = (random.u8(2..=16), [random.u32(1..200), random.u32(1..30)]);
    let (max, noise, calm, mut value) = (u16::MAX >> (16 - bits), 1 << random.u8(..bits), random.u8(..), 0u16);
    let sample = |_| {
        value = match random.u8(..) {
            chance if chance < calm => value,
            255 => random.u16(..),
            _ => value.wrapping_add(random.u16(..noise)).wrapping_sub(noise / 2),
        };
        value & max
    };
    let samples: Vec<_> = (0..width * height).map(sample).collect();
    let (mut options, mut stream) = (jpegls::EncodeOptions::default(), Vec::new());
    options.precision = Some(bits);
    options.near = if random.bool() { 0 } else { random.u16(..=(max / 16).min(20)) as u8 };
    jpegls::encode_with_options(&samples, width, height, &options, &mut stream).unwrap();
    (stream, [width, height])
}

#[test]
fn jpeg_ls_agrees_with_another_decoder_at_every_depth_and_tolerance() {
    let random = &mut fastrand::Rng::with_seed(1);
    for round in 0..300 {
        let (stream, [width, height]) = random_jpeg_ls(random);
        let theirs = jpegls::decode(&stream, width, height).unwrap().0;
        assert!(jpeg_ls::decode(&stream, Frame::read(&stream).unwrap()).unwrap() == theirs, "round {round}");
    }
}

#[test]
fn no_damage_makes_them_panic() {
    let random = &mut fastrand::Rng::with_seed(2);
    // Three rows of 40, with a code of each length for the sizes from 1 to 16.
    let mut huffman = vec![0xFF, 0xD8, 0xFF, 0xC3, 0, 11, 16, 0, 3, 0, 40, 1, 1, 0x11, 0, 0xFF, 0xC4, 0, 35, 0];
    huffman.extend([1; 16].into_iter().chain(1..=16).chain([0xFF, 0xDA, 0, 8, 1, 1, 0, 6, 0, 0]));
    huffman.extend([0; 30].into_iter().chain([0xFF, 0xD9]));
    assert!(lossless::decode(&huffman, Frame::read(&huffman).unwrap()).is_ok());
    for _ in 0..100 {
        for clean in [&random_jpeg_ls(random).0, &huffman] {
            for _ in 0..20 {
                let mut stream = clean.clone();
                stream[random.usize(..clean.len())] = random.u8(..);
                stream[random.usize(..clean.len().min(60))] ^= 1 << random.u8(..8);
                let Ok(frame) = Frame::read(&stream) else { continue };
                let decode = if frame.is_jpeg_ls() { jpeg_ls::decode } else { lossless::decode };
                let count = frame.width * frame.height * frame.components;
                assert!(frame.components > 1 || decode(&stream, frame).map_or(true, |samples| samples.len() == count));
            }
        }
    }
}

#[test]
#[ignore = "needs the reference data, and pydicom with pyjpegls and pylibjpeg's libjpeg plug-in"]
fn public_files_agree_with_pydicom_bit_for_bit() {
    const SCRIPT: &str =
        "import pydicom, sys; sys.stdout.buffer.write(pydicom.dcmread(sys.argv[1]).pixel_array.astype('<u2').data)";
    let folder = Path::new(&std::env::var_os("REFERENCE_DIR").expect("set REFERENCE_DIR")).join("data/dicom");
    for name in
        ["RG3_JLSL", "RG3_JLSN", "MR_small_jpeg_ls_lossless", "RG3_JPLL", "JPEG-LL", "JPGLosslessP14SV1_1s_1f_8b"]
    {
        let path = folder.join(format!("{name}.dcm"));
        let bytes = std::fs::read(&path).unwrap();
        let stream = File::open(&bytes, 0).unwrap().unwrap().dataset().unwrap().fragments[1..].concat();
        let frame = Frame::read(&stream).unwrap();
        let decode = if frame.is_jpeg_ls() { jpeg_ls::decode } else { lossless::decode };
        let theirs = Command::new("python3").args(["-c", SCRIPT]).arg(&path).output().unwrap().stdout;
        assert!(decode(&stream, frame).unwrap().into_iter().flat_map(u16::to_le_bytes).eq(theirs), "{name}");
    }
}
