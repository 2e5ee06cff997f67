use dicom_core::Tag;
use dicom_dictionary_std::tags;
use sella::error::Code;
use sella::imaging::{DicomPatient, Grey, decode, decode_green, encode_jpeg};

use crate::dicom_file::*;
use crate::{assert_close, assert_refused, opened, picture};

const PRIVATE: Tag = Tag(0x0009, 0x1001);

fn words(value: impl Fn(u16) -> u16) -> Vec<u16> {
    picture().pixels().iter().map(|&shade| value(shade.into())).collect()
}

fn header(syntax: &'static str, bits: u16) -> Dicom {
    Dicom::image(syntax, picture().width(), picture().height(), bits)
}

pub fn twelve_bit(syntax: &'static str) -> Dicom {
    header(syntax, 12).words(tags::PIXEL_DATA, &words(|shade| shade * 16))
}

fn shaded(shade: impl Fn(f64) -> f64) -> Grey {
    let picture = picture();
    Grey::from_fn(picture.width(), picture.height(), |x, y| shade(picture.at(x, y).into()).round() as u8)
}

/// One file for each encoding that the tests can write, each of which holds the picture exactly.
pub fn lossless_files() -> Vec<Vec<u8>> {
    let (deep, width, height) = (words(|shade| shade * 16), picture().width(), picture().height());
    let lossless = lossless_jpeg(&deep, width, 12);
    let compressed = [
        header(RLE, 12).fragments(&[&rle(&deep)]),
        header(JPEG_LS, 12).fragments(&[&jpeg_ls(&deep, width, height)]),
        header(JPEG_LOSSLESS, 12).fragments(&[&lossless[..100], &lossless[100..]]),
        header(JPEG_LOSSLESS, 12).fragments(&[&lossless_jpeg(&words(|shade| shade), width, 8)]),
    ];
    [IMPLICIT, EXPLICIT, BIG_ENDIAN, DEFLATED].map(twelve_bit).iter().chain(&compressed).map(Dicom::file).collect()
}

#[test]
fn every_encoding_gives_the_picture() {
    lossless_files().iter().for_each(|file| assert_eq!(opened(file), picture()));
    assert_close(&opened(&header(JPEG, 8).fragments(&[&encode_jpeg(&picture(), 95).unwrap()]).file()), &picture(), 3);
    let swapped: Vec<_> = picture().pixels().chunks(2).map(|pair| u16::from_le_bytes([pair[0], pair[1]])).collect();
    assert_eq!(opened(&header(BIG_ENDIAN, 8).words(tags::PIXEL_DATA, &swapped).file()), picture());
}

/// Noise in every variety of lossless JPEG, each beside the same samples uncompressed.
pub fn lossless_jpeg_varieties() -> Vec<(Lossless, [Vec<u8>; 2])> {
    let (mut random, mut varieties) = (fastrand::Rng::with_seed(1), Vec::new());
    for predictor in 1..=7 {
        for (components, bits, shift, restart_rows) in
            [(1, 8, 0, None), (1, 16, 0, Some(2)), (1, 12, 3, Some(7)), (3, 8, 0, Some(5))]
        {
            let variety = Lossless { width: 14, components, bits, predictor, shift, restart_rows };
            // A quarter are 0 or half the range, which at 16 bits differ by the one miss that has no bits.
            let sample = |_| random.u16(..) & if random.u8(..4) == 0 { 0x8000 } else { 0xFFFF };
            let words = (0..14 * 23 * usize::from(components)).map(sample);
            let words: Vec<_> = words.map(|word| word >> (16 - bits + shift) << shift).collect();
            let header = |syntax| {
                let dicom =
                    Dicom::image(syntax, 14, 23, bits.into()).words(tags::SAMPLES_PER_PIXEL, &[components.into()]);
                let dicom = dicom.words(tags::PIXEL_REPRESENTATION, &[0]).words(tags::PLANAR_CONFIGURATION, &[0]);
                dicom.text(tags::PHOTOMETRIC_INTERPRETATION, if components == 3 { "RGB" } else { "MONOCHROME2" })
            };
            let width = usize::from(bits.div_ceil(8));
            let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes().into_iter().take(width)).collect();
            let plain = header(EXPLICIT).raw(tags::PIXEL_DATA, "OW", bytes.len() as u32, &bytes);
            varieties
                .push((variety, [header(JPEG_LOSSLESS).fragments(&[&variety.encode(&words)]).file(), plain.file()]));
        }
    }
    varieties
}

#[test]
fn lossless_jpeg_is_read_with_any_predictor_restarts_colour_or_shift() {
    for (variety, [compressed, plain]) in lossless_jpeg_varieties() {
        assert!(opened(&compressed) == opened(&plain), "{variety:?}");
    }
}

#[test]
fn lossless_pixels_that_end_early_or_late_are_refused() {
    let (deep, width, height) = (words(|shade| shade * 16), picture().width(), picture().height());
    for (syntax, stream) in [(JPEG_LS, jpeg_ls(&deep, width, height)), (JPEG_LOSSLESS, lossless_jpeg(&deep, width, 12))]
    {
        let (data, end) = stream.split_at(stream.len() - 2);
        let read = |data: &[u8], more: &[u8]| decode(&header(syntax, 12).fragments(&[data, more, end]).file());
        assert_eq!(read(data, &[0, 0, 0, 0, 0xFF]).unwrap().into_grey(), picture());
        assert_eq!(read(&data[..data.len() - 4], &[]).unwrap_err().code, Code::CorruptImage);
        assert_eq!(read(data, &[0x55; 8]).unwrap_err().code, Code::CorruptImage);
    }
}

#[test]
fn the_wrapping_may_be_missing_or_odd() {
    let file = twelve_bit(EXPLICIT).file();
    let wrapping = &file[..file.len() - twelve_bit(EXPLICIT).body().len()];
    let mut odd = [IMPLICIT, EXPLICIT, BIG_ENDIAN].map(|syntax| twelve_bit(syntax).body()).to_vec();
    odd.extend([file[128..].to_vec(), file[132..].to_vec(), [b"II*\0", &file[4..], b"trailer"].concat()]);
    odd.push([wrapping, &twelve_bit(IMPLICIT).body()].concat());
    odd.iter().for_each(|file| assert_eq!(opened(file), picture()));
}

#[test]
fn sequences_do_not_pass_for_the_film() {
    let icon = |syntax| Dicom::image(syntax, 2, 2, 16).words(tags::PIXEL_DATA, &[9; 4]);
    let unknown = Dicom::new(IMPLICIT).sequence(PRIVATE, &icon(IMPLICIT)).body();
    let dicom = twelve_bit(EXPLICIT).sequence(tags::ICON_IMAGE_SEQUENCE, &icon(EXPLICIT));
    assert_eq!(opened(&dicom.raw(PRIVATE, "UN", UNDEFINED, &unknown[8..]).file()), picture());
}

#[test]
fn stored_bits_are_masked_shifted_and_signed() {
    let with = |value: fn(u16) -> u16| header(EXPLICIT, 12).words(tags::PIXEL_DATA, &words(value));
    let overlaid = with(|shade| (shade * 16) | (shade % 3) << 14);
    let high = with(|shade| shade * 256).words(tags::HIGH_BIT, &[15]);
    let signed = with(|shade| (shade * 16).wrapping_sub(2048) & 0xFFF).words(tags::PIXEL_REPRESENTATION, &[1]);
    [overlaid, high, signed].iter().for_each(|dicom| assert_eq!(opened(&dicom.file()), picture()));
}

#[test]
fn a_negative_is_inverted_once() {
    let negative = header(EXPLICIT, 12).words(tags::PIXEL_DATA, &words(|shade| 4095 - shade * 16));
    let monochrome1 = negative.clone().text(tags::PHOTOMETRIC_INTERPRETATION, "MONOCHROME1");
    let inverse = |dicom: &Dicom| dicom.clone().text(tags::PRESENTATION_LUT_SHAPE, "INVERSE");
    for dicom in [inverse(&monochrome1), inverse(&negative), monochrome1, negative.text(tags::RESCALE_SLOPE, "-1")] {
        assert_eq!(opened(&dicom.file()), picture());
    }
}

#[test]
fn tables_and_windows_are_applied() {
    let roots: Vec<_> =
        (0..=4080).map(|input| (f64::from(input) / 4080.0).sqrt() * 65535.0).map(|v| v as u16).collect();
    for syntax in [IMPLICIT, BIG_ENDIAN] {
        let table = Dicom::new(syntax).words(tags::LUT_DESCRIPTOR, &[4081, 0, 16]).words(tags::LUT_DATA, &roots);
        let voi = opened(&twelve_bit(syntax).sequence(tags::VOILUT_SEQUENCE, &table).file());
        assert_close(&voi, &shaded(|shade| (shade * 255.0).sqrt()), 1);
        assert_close(&opened(&twelve_bit(syntax).sequence(tags::MODALITY_LUT_SEQUENCE, &table).file()), &voi, 1);
    }
    let wide = twelve_bit(EXPLICIT).text(tags::WINDOW_CENTER, "4080\\1").text(tags::WINDOW_WIDTH, "8160\\1");
    assert_close(&opened(&wide.file()), &shaded(|shade| shade / 2.0), 1);
    let sigmoid = shaded(|shade| 255.0 / (1.0 + (2.0 - shade / 127.5).exp()));
    assert_close(&opened(&wide.text(tags::VOILUT_FUNCTION, "SIGMOID").file()), &sigmoid, 1);
}

#[test]
fn a_window_that_hides_detail_is_set_aside() {
    for (centre, width) in [("3000", "2200"), ("1000", "2000"), ("32768", "65536"), ("-9000", "10"), ("5", "0")] {
        let dicom = twelve_bit(EXPLICIT).text(tags::WINDOW_CENTER, centre).text(tags::WINDOW_WIDTH, width);
        assert_eq!(opened(&dicom.file()), picture(), "{centre} {width}");
    }
}

#[test]
fn colour_is_read_by_pixel_or_by_plane() {
    for (planar, samples) in [(0, [255, 0, 0, 0, 255, 0]), (1, [255, 0, 0, 255, 0, 0])] {
        let dicom = Dicom::image(EXPLICIT, 2, 1, 8).text(tags::PHOTOMETRIC_INTERPRETATION, "RGB");
        let dicom = dicom.words(tags::SAMPLES_PER_PIXEL, &[3]).words(tags::PLANAR_CONFIGURATION, &[planar]);
        let file = dicom.raw(tags::PIXEL_DATA, "OB", 6, &samples).file();
        assert_eq!(opened(&file).pixels(), [77, 149]);
        assert_eq!(decode_green(&file).unwrap().grey().pixels(), [0, 255]);
    }
}

#[test]
fn patient_details_are_decoded_and_kept_out_of_debug() {
    for (set, bytes, name) in [
        ("ISO_IR 100", &b"T\xE9st^Patient^A"[..], "Tést, Patient A"),
        ("ISO_IR 192", "Tést^Patient==".as_bytes(), "Tést, Patient"),
        ("ISO_IR 144", b"\xC2\xD5\xE1\xE2", "Тест"),
        ("ISO_IR 148", b"Test^\xDE", "Test, Ş"),
        ("\\ISO 2022 IR 149", b"=\x1B$)C\xB0\xA1", "가"),
        ("\\ISO 2022 IR 87", b"=\x1B$B$\"\x1B(B", "あ"),
        // The second byte of each kana is a delimiter, and the last character is of JIS X 0212.
        ("\\ISO 2022 IR 87\\ISO 2022 IR 159", b"=\x1B$B$^$=\x1B(B^\x1B$(D0!\x1B(B", "まそ 丂"),
        ("ISO 2022 IR 13\\ISO 2022 IR 87", b"\xC3\xBD\xC4^\x1B$B$\"\x1B(J", "ﾃｽﾄ あ"),
        ("ISO 2022 IR 100\\ISO 2022 IR 144", b"M\xFCster^Test", "Müster, Test"),
        ("ISO 2022 IR 100\\ISO 2022 IR 144", b"\x1B-L\xC2\xD5\xE1\xE2^T\xE9st", "Тест, Tést"),
        ("\\ISO 2022 IR 58", b"=\x1B$)A\xB2\xE2^\x1B$)A\xCA\xD4", "测 试"),
        ("GB18030", b"\x81\x5E^\xCA\xD4", "乛 试"),
        ("ISO IR 101", b"\xA3", "Ł"),
    ] {
        let dicom = twelve_bit(EXPLICIT).text(tags::SPECIFIC_CHARACTER_SET, set).text(tags::PATIENT_NAME, bytes);
        let dicom = dicom.text(tags::PATIENT_ID, "X-1").text(tags::PATIENT_SEX, "F");
        let dicom = dicom.text(tags::PATIENT_BIRTH_DATE, "2010.02.03").text(tags::STUDY_DATE, "20240506");
        let film = decode(&dicom.text(tags::ACQUISITION_DATE, "00000000").file()).unwrap();
        let (birth_date, taken_at) = ("2010-02-03".parse().ok(), "2024-05-06".parse().ok());
        let (id, name) = (Some("X-1".into()), Some(name.into()));
        assert!(
            film.patient == DicomPatient { id, name, sex: Some("female"), birth_date, taken_at, age: None },
            "{set}: {:?}",
            film.patient.name
        );
        assert!(format!("{film:?}").ends_with("patient: DicomPatient { .. }, ids: DicomIds { .. } }"));
    }
}

#[test]
fn the_age_is_read_in_any_unit_but_not_a_placeholder() {
    for (text, years) in
        [("011Y", Some(11)), ("143M", Some(11)), ("030W", Some(0)), ("000Y", None), ("999Y", None), ("Y", None)]
    {
        assert_eq!(
            decode(&twelve_bit(EXPLICIT).text(tags::PATIENT_AGE, text).file()).unwrap().patient.age,
            years,
            "{text}"
        );
    }
}

#[test]
fn a_file_is_read_in_the_encoding_that_it_has_whatever_it_names() {
    let plain = [IMPLICIT, EXPLICIT, BIG_ENDIAN];
    for (named, used) in plain.into_iter().flat_map(|named| plain.map(|used| (named, used))) {
        for meta_syntax in [EXPLICIT, IMPLICIT] {
            let meta = Dicom::new(meta_syntax).text(tags::TRANSFER_SYNTAX_UID, named).body();
            let file = [&[0; 128][..], b"DICM", &meta, &twelve_bit(used).body()].concat();
            assert_eq!(opened(&file), picture(), "{named} {used} {meta_syntax}");
        }
    }
}

#[test]
fn a_large_jpeg_2000_film_is_read_however_well_it_is_compressed() {
    // One tile of 12 bits with no wavelet levels, whose only packet is empty, so that every sample is mid-grey.
    let sizes = [3000_u32, 3000, 0, 0, 3000, 3000, 0, 0].map(u32::to_be_bytes).concat();
    let style = [0xFF, 0x52, 0, 12, 0, 0, 0, 1, 0, 0, 4, 4, 0, 1, 0xFF, 0x5C, 0, 4, 0x40, 0x60];
    let tile = [0xFF, 0x90, 0, 10, 0, 0, 0, 0, 0, 15, 0, 1, 0xFF, 0x93, 0, 0xFF, 0xD9];
    let stream = [&[0xFF, 0x4F, 0xFF, 0x51, 0, 41, 0, 0][..], &sizes, &[0, 1, 11, 1, 1], &style, &tile].concat();
    let grey = opened(&Dicom::image("1.2.840.10008.1.2.4.91", 3000, 3000, 12).fragments(&[&stream]).file());
    assert_eq!((grey.width(), grey.height()), (3000, 3000));
}

#[test]
fn what_cannot_be_read_is_named() {
    assert_refused(&Dicom::new(EXPLICIT).text(tags::MODALITY, "SR").file(), Code::NotAnImage, "holds no image");
    let frames = twelve_bit(EXPLICIT).text(tags::NUMBER_OF_FRAMES, "3");
    assert_refused(&frames.file(), Code::UnsupportedImage, "several frames");
    let mut deep = lossless_jpeg(&words(|shade| shade), picture().width(), 12);
    deep[3] = 0xC1;
    assert_refused(&header(JPEG, 12).fragments(&[&deep]).file(), Code::UnsupportedImage, "12-bit lossy JPEG");
    let video = header("1.2.840.10008.1.2.4.100", 8).fragments(&[&[0; 8]]);
    assert_refused(&video.file(), Code::UnsupportedImage, "MPEG2");
}

#[test]
fn a_tiny_file_cannot_take_the_memory_or_the_stack() {
    let liar = twelve_bit(EXPLICIT).raw(PRIVATE, "OB", 0xFFFF_FFF0, &[]);
    assert_refused(&liar.file(), Code::CorruptImage, "cut off");
    let opening = &Dicom::new(EXPLICIT).sequence(PRIVATE, &Dicom::new(EXPLICIT)).body()[..20];
    let nested = [Dicom::new(EXPLICIT).file(), opening.repeat(100_000)].concat();
    assert_refused(&nested, Code::CorruptImage, "nest");
    let crumbs = header(JPEG, 8).fragments(&vec![&[][..]; 200_001]);
    assert_refused(&crumbs.file(), Code::CorruptImage, "elements");
    assert_refused(&Dicom::image(RLE, 65535, 65535, 16).fragments(&[&[0; 64]]).file(), Code::TooLarge, "65535");

    let mut larger = lossless_jpeg(&[0; 4], 2, 12);
    larger[7..11].copy_from_slice(&[30, 0, 30, 0]);
    assert_refused(&header(JPEG_LOSSLESS, 12).fragments(&[&larger]).file(), Code::CorruptImage, "another size");
    // Each case is the side, the tile's side, and the code block's side as a power of two.
    for ([side, tile, block], code) in [
        ([60_000, 60_000, 6], Code::TooLarge),
        ([8000, 8000, 6], Code::CorruptImage),
        ([8000, 32, 6], Code::UnsupportedImage),
        ([8000, 8000, 2], Code::UnsupportedImage),
    ] {
        let sizes = [side, side, 0, 0, tile, tile, 0, 0].map(u32::to_be_bytes).concat();
        let style = [0xFF, 0x52, 0, 12, 0, 0, 0, 1, 0, 5, block as u8 - 2, block as u8 - 2, 0, 1, 0xFF, 0xD9];
        let stream = [&[0xFF, 0x4F, 0xFF, 0x51, 0, 41, 0, 0][..], &sizes, &[0, 1, 11, 1, 1], &style].concat();
        assert_refused(&header("1.2.840.10008.1.2.4.90", 12).fragments(&[&stream]).file(), code, "");
    }

    // Each piece ends on a byte boundary without closing the stream, so the pieces can be repeated.
    let mut piece = Vec::with_capacity(1 << 16);
    let mut deflater = flate2::Compress::new(flate2::Compression::fast(), false);
    deflater.compress_vec(&vec![0; 1 << 20], &mut piece, flate2::FlushCompress::Full).unwrap();
    let wrapping = Dicom::new(EXPLICIT).text(tags::TRANSFER_SYNTAX_UID, DEFLATED).body();
    assert_eq!(decode(&[wrapping, piece.repeat(1000)].concat()).unwrap_err().code, Code::TooLarge);
}
