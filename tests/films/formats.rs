use std::io::Cursor;

use image::codecs::jpeg::{JpegEncoder, PixelDensity, PixelDensityUnit};
use image::codecs::{png::PngEncoder, webp::WebPEncoder};
use image::{DynamicImage, ImageBuffer, ImageEncoder, ImageFormat, Luma, Rgb, RgbImage};
use sella::imaging::{Grey, decode, decode_green, encode_jpeg, encode_png};
use tiff::encoder::{Rational, TiffEncoder, colortype::Gray8, colortype::GrayI16};
use tiff::tags::ResolutionUnit;

use crate::{assert_close, dynamic, opened, picture, saved};

pub const LOSSLESS: [ImageFormat; 4] = [ImageFormat::Png, ImageFormat::Tiff, ImageFormat::Bmp, ImageFormat::WebP];

fn deep(value: impl Fn(u32, u32, u16) -> u16) -> DynamicImage {
    let picture = picture();
    let pixel = |x, y| Luma([value(x, y, picture.at(x as usize, y as usize).into())]);
    ImageBuffer::from_fn(picture.width() as u32, picture.height() as u32, pixel).into()
}

#[test]
fn every_format_and_pixel_type_gives_the_picture() {
    let image = dynamic(&picture());
    for format in LOSSLESS {
        for kind in [image.clone(), image.to_rgb8().into(), image.to_rgba8().into()] {
            assert_eq!(opened(&[saved(kind, format), b"trailer".to_vec()].concat()), picture(), "{format:?}");
        }
    }
    let kinds: [DynamicImage; 4] = [
        image.to_luma_alpha8().into(),
        image.to_luma_alpha16().into(),
        image.to_rgb16().into(),
        image.to_rgba16().into(),
    ];
    kinds.into_iter().for_each(|kind| assert_eq!(opened(&saved(kind, ImageFormat::Png)), picture()));
    assert_close(&opened(&saved(image.to_rgb8(), ImageFormat::Jpeg)), &picture(), 4);
}

#[test]
fn what_is_encoded_reads_back() {
    assert_eq!(opened(&encode_png(&picture()).unwrap()), picture());
    assert_close(&opened(&encode_jpeg(&picture(), 95).unwrap()), &picture(), 3);
}

#[test]
fn colour_gives_its_brightness_or_its_green() {
    for format in LOSSLESS.into_iter().chain([ImageFormat::Jpeg]) {
        let file = saved(RgbImage::from_pixel(9, 9, Rgb([200, 60, 20])), format);
        assert_close(&opened(&file), &Grey::from_fn(9, 9, |_, _| 97), 2);
        assert_close(&decode_green(&file).unwrap().into_grey(), &Grey::from_fn(9, 9, |_, _| 60), 2);
    }
}

#[test]
fn transparent_pixels_are_black_unless_all_are() {
    for (alphas, shades) in [([0, 9], [0, 200]), ([0, 0], [100, 200])] {
        let image = image::GrayAlphaImage::from_raw(2, 1, vec![100, alphas[0], 200, alphas[1]]).unwrap();
        assert_eq!(opened(&saved(image, ImageFormat::Png)).pixels(), shades);
    }
}

#[test]
fn deep_data_fill_the_grey_scale_whatever_their_range() {
    for format in [ImageFormat::Png, ImageFormat::Tiff] {
        for (gain, floor) in [(257, 0), (16, 0), (4, 30_000), (1, 0)] {
            assert_eq!(opened(&saved(deep(|_, _, shade| floor + shade * gain), format)), picture());
        }
    }
    assert_eq!(opened(&saved(deep(|_, _, _| 700), ImageFormat::Png)), Grey::from_fn(61, 46, |_, _| 0));
}

#[test]
fn a_label_and_hot_pixels_do_not_flatten_deep_data() {
    let is_label = |x, y| (10..40).contains(&x) && (10..30).contains(&y);
    let is_hot = |x, y| y == 35 && x < 20;
    let image = deep(|x, y, shade| match (is_label(x, y), is_hot(x, y)) {
        (true, _) => u16::MAX,
        (_, true) => 20_000 + 2000 * x as u16,
        _ => shade * 16,
    });
    let picture = picture();
    let shade = |x, y| if is_label(x as u32, y as u32) || is_hot(x as u32, y as u32) { 255 } else { picture.at(x, y) };
    assert_eq!(opened(&saved(image, ImageFormat::Png)), Grey::from_fn(61, 46, shade));
}

#[test]
fn exif_orientation_is_applied() {
    fn write(image: &DynamicImage, label: &[u8], orientation: u8, mut encoder: impl ImageEncoder) {
        let exif = [label, b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[orientation][..], &[0; 7]].concat();
        encoder.set_exif_metadata(exif).unwrap();
        image.write_with_encoder(encoder).unwrap();
    }
    let image = dynamic(&picture());
    let (left, right) = (image.rotate270(), image.rotate90());
    let stored =
        [image.clone(), image.fliph(), image.rotate180(), image.flipv(), right.fliph(), left, right.flipv(), right];
    for (orientation, stored) in (1..).zip(stored) {
        let mut files = [(); 5].map(|()| Vec::new());
        write(&stored, b"", orientation, JpegEncoder::new_with_quality(&mut files[0], 95));
        for (label, first) in [(&b""[..], 1), (b"Exif\0\0", 3)] {
            write(&stored, label, orientation, PngEncoder::new(&mut files[first]));
            write(&stored, label, orientation, WebPEncoder::new_lossless(&mut files[first + 1]));
        }
        files.iter().for_each(|file| assert_close(&opened(file), &picture(), 3));
    }
}

#[test]
fn harmless_jpeg_quirks_change_nothing() {
    let clean = encode_jpeg(&picture(), 90).unwrap();
    let (first_segment, end) = (20, clean.len() - 2);
    for (at, extra) in [
        (clean.len(), &b"trailer \xFF\xD8"[..]),
        (clean.len(), &[0; 5000]),
        (first_segment, &[0; 9]),
        (first_segment, &[0xFF; 5]),
        (first_segment, b"\xFF\xFE\0\x06\xFF\xDA\xFF\xD9"),
        (end, &[0xFF; 5]),
        (end, &[0; 40]),
    ] {
        assert_eq!(opened(&[&clean[..at], extra, &clean[at..]].concat()), opened(&clean), "{at}");
    }
}

#[test]
fn a_large_jpeg_gives_the_same_pyramid_whichever_level_is_decoded() {
    let shade = |x: usize, y: usize| (128.0 + 60.0 * (x as f64 / 9.0).sin() + 50.0 * (y as f64 / 13.0).cos()) as u8;
    let picture = Grey::from_fn(2011, 2003, shade);
    let mut file = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, 90);
    encoder.set_sampling_factor(jpeg_encoder::SamplingFactor::F_2_2);
    encoder.set_restart_interval(50);
    encoder.encode(dynamic(&picture).to_rgb8().as_raw(), 2011, 2003, jpeg_encoder::ColorType::Rgb).unwrap();
    let film = decode(&file).unwrap();
    assert_eq!(film.pyramid.size(), picture.size());
    for step in [2.0, 8.0, 1.0] {
        assert_close(film.pyramid.level_for(step).0, sella::imaging::Pyramid::new(&picture).level_for(step).0, 5);
    }
}

#[test]
fn a_top_down_bmp_is_upright() {
    let mut file = saved(dynamic(&picture()).flipv().to_rgb8(), ImageFormat::Bmp);
    file[22..26].copy_from_slice(&(-46i32).to_le_bytes());
    assert_eq!(opened(&file), picture());
}

#[test]
fn a_tiff_gives_the_first_of_its_largest_pages() {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    encoder.write_image::<Gray8>(2, 2, &[0; 4]).unwrap();
    encoder.write_image::<Gray8>(61, 46, picture().pixels()).unwrap();
    encoder.write_image::<Gray8>(61, 46, &[0; 61 * 46]).unwrap();
    assert_eq!(opened(file.get_ref()), picture());
}

#[test]
fn a_signed_tiff_keeps_its_order() {
    let samples: Vec<_> = picture().pixels().iter().map(|&shade| i16::from(shade) * 16 - 2000).collect();
    let mut file = Cursor::new(Vec::new());
    TiffEncoder::new(&mut file).unwrap().write_image::<GrayI16>(61, 46, &samples).unwrap();
    assert_eq!(opened(file.get_ref()), picture());
}

#[test]
fn a_tall_film_with_wide_margins_opens() {
    let film = Grey::from_fn(7000, 6000, |_, y| y as u8);
    assert!(opened(&encode_png(&film).unwrap()) == film);
}

#[test]
fn dots_per_inch_give_a_nominal_pixel_and_no_spacing() {
    let mut jpeg = Vec::new();
    let mut encoder = JpegEncoder::new(&mut jpeg);
    encoder.set_pixel_density(PixelDensity { density: (127, 254), unit: PixelDensityUnit::Inches });
    encoder.encode_image(&dynamic(&picture())).unwrap();
    let mut tiff = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut tiff).unwrap();
    let mut page = encoder.new_image::<Gray8>(61, 46).unwrap();
    page.resolution(ResolutionUnit::Centimeter, Rational { n: 100, d: 2 });
    page.y_resolution(Rational { n: 100, d: 1 });
    page.write_data(picture().pixels()).unwrap();
    for file in [jpeg, tiff.into_inner()] {
        let film = decode(&file).unwrap();
        let [x, y] = film.nominal_pixel_mm.unwrap();
        assert!((x - 0.2).abs() < 1e-12 && (y - 0.1).abs() < 1e-12 && film.spacing_tags == Default::default());
    }
    assert_eq!(decode(&encode_jpeg(&picture(), 90).unwrap()).unwrap().nominal_pixel_mm, None);
}
