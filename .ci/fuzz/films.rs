//! The targets for our own decoders of films, and small valid files for them to start from.

use dicom_dictionary_std::tags;

use crate::dicom_file::{self, BIG_ENDIAN, DEFLATED, Dicom, EXPLICIT, IMPLICIT, JPEG_LOSSLESS, JPEG_LS, Lossless, RLE};
use crate::imaging;

const WIDTH: usize = 12;
const HEIGHT: usize = 9;

/// Any bytes after a preamble give an error or a film, and the quick check refuses nothing that can be decoded.
pub fn dicom(bytes: &[u8]) {
    decode(&[&[0; 128][..], b"DICM", bytes].concat());
}

pub fn jpeg(file: &[u8]) {
    // A larger image only takes longer. This is just large enough to be decoded at half its size first.
    let size = |start: &[u8]| [5, 7].map(|at| usize::from(u16::from_be_bytes([start[at], start[at + 1]])));
    let frames = file.windows(9).filter(|start| matches!(start, [0xFF, 0xC0..=0xC2, ..]));
    if frames.map(size).all(|[height, width]| height * width <= 4_100_000) {
        decode(file);
    }
}

pub fn jpeg_ls(stream: &[u8]) {
    decode_stream(JPEG_LS, 0xF7, stream);
}

pub fn lossless_jpeg(stream: &[u8]) {
    decode_stream(JPEG_LOSSLESS, 0xC3, stream);
}

fn decode(file: &[u8]) {
    imaging::read_tags(file);
    let checked = imaging::check(file);
    assert!(imaging::decode(file).map(imaging::Film::into_grey).is_err() || checked.is_ok());
}

/// Wraps the stream in a header that agrees with its frame's, or few changes would reach its decoder.
fn decode_stream(syntax: &'static str, frame_marker: u8, stream: &[u8]) {
    let frame = stream.windows(10).find(|start| start[..2] == [0xFF, frame_marker]);
    let Some(&[.., bits, h0, h1, w0, w1, components]) = frame else { return };
    let [width, height] = [[w0, w1], [h0, h1]].map(|side| usize::from(u16::from_be_bytes(side)));
    // A larger image only takes longer.
    if width * height > 1 << 16 {
        return;
    }
    let mut header = Dicom::image(syntax, width, height, bits.clamp(1, 16).into());
    if components == 3 {
        header = header.words(tags::SAMPLES_PER_PIXEL, &[3]).text(tags::PHOTOMETRIC_INTERPRETATION, "RGB");
    }
    decode(&header.fragments(&[stream]).file());
}

pub fn dicom_seeds() -> Vec<Vec<u8>> {
    let words = samples(12, 1);
    let header = |syntax| {
        let table = Dicom::new(syntax).words(tags::LUT_DESCRIPTOR, &[4, 0, 8]).words(tags::LUT_DATA, &[0, 9, 99, 255]);
        let texts = [
            (tags::SPECIFIC_CHARACTER_SET, "ISO 2022 IR 6\\ISO 2022 IR 87"),
            (tags::PATIENT_NAME, "Test^Patient=\x1b$B;n83\x1b(B"),
            (tags::PATIENT_BIRTH_DATE, "20120304"),
            (tags::PIXEL_SPACING, "0.1\\0.1"),
            (tags::RESCALE_SLOPE, "1.5"),
            (tags::WINDOW_CENTER, "2000"),
            (tags::WINDOW_WIDTH, "4000"),
        ];
        let plain =
            texts.iter().fold(Dicom::image(syntax, WIDTH, HEIGHT, 12), |file, (tag, text)| file.text(*tag, text));
        [plain.clone().sequence(tags::VOILUT_SEQUENCE, &table), plain]
    };
    let native = [IMPLICIT, EXPLICIT, BIG_ENDIAN, DEFLATED]
        .map(|syntax| header(syntax).map(|file| file.words(tags::PIXEL_DATA, &words)));
    let streams = [
        (RLE, dicom_file::rle(&words)),
        (JPEG_LS, dicom_file::jpeg_ls(&words, WIDTH, HEIGHT)),
        (JPEG_LOSSLESS, dicom_file::lossless_jpeg(&words, WIDTH, 12)),
    ];
    let compressed = streams.map(|(syntax, stream)| header(syntax).map(|file| file.fragments(&[&stream])));
    native.iter().chain(&compressed).flatten().map(|file| file.file().split_off(132)).collect()
}

pub fn jpeg_seeds() -> Vec<Vec<u8>> {
    use jpeg_encoder::{ColorType, Encoder, SamplingFactor};

    let shades = Vec::from_iter(samples(8, 3).into_iter().map(|sample| sample as u8));
    let varieties = [
        (ColorType::Luma, SamplingFactor::F_1_1, 0),
        (ColorType::Luma, SamplingFactor::F_1_1, 1),
        (ColorType::Rgb, SamplingFactor::F_2_1, 0),
        (ColorType::Rgb, SamplingFactor::F_2_2, 1),
    ];
    let encode = |(colour, sampling, restart_interval)| {
        let mut file = Vec::new();
        let mut encoder = Encoder::new(&mut file, 90);
        encoder.set_sampling_factor(sampling);
        encoder.set_restart_interval(restart_interval);
        encoder.encode(&shades, WIDTH as u16, HEIGHT as u16, colour).unwrap();
        file
    };
    varieties.map(encode).into()
}

pub fn jpeg_ls_seeds() -> Vec<Vec<u8>> {
    [2, 8, 12, 16].map(|bits| dicom_file::jpeg_ls(&samples(bits, 1), WIDTH, HEIGHT)).into()
}

pub fn lossless_jpeg_seeds() -> Vec<Vec<u8>> {
    let varieties = [(1, 8, None), (1, 16, Some(2)), (3, 8, Some(3))].into_iter().cycle();
    let encode = |(predictor, (components, bits, restart_rows)): (u8, (u8, u8, _))| {
        Lossless { width: WIDTH, components, bits, predictor, shift: 0, restart_rows }
            .encode(&samples(bits, components.into()))
    };
    (1..=7).zip(varieties).map(encode).collect()
}

/// Flat stretches and noise.
fn samples(bits: u8, components: usize) -> Vec<u16> {
    let mut random = fastrand::Rng::with_seed(1);
    let sample = |index| if index / 7 % 2 == 0 { 1 } else { random.u16(..) >> (16 - bits) };
    (0..WIDTH * HEIGHT * components).map(sample).collect()
}
