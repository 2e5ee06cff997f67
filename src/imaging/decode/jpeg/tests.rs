use super::*;
use crate::imaging::encode_jpeg;
use crate::simd::Simd;

/// Flat stretches, slopes, noise and leaps, as the other crate codes them.
fn random_jpeg_ls(random: &mut fastrand::Rng) -> (Vec<u8>, [u32; 2]) {
    let (bits, [width, height]) = (random.u8(2..=16), [random.u32(1..200), random.u32(1..30)]);
    let max = u16::MAX >> (16 - bits);
    let noise = 1 << random.u8(..bits);
    let calm = random.u8(..);
    let mut value = 0u16;
    let sample = |_| {
        value = match random.u8(..) {
            chance if chance < calm => value,
            255 => random.u16(..),
            _ => value.wrapping_add(random.u16(..noise)).wrapping_sub(noise / 2),
        };
        value & max
    };
    let samples: Vec<_> = (0..width * height).map(sample).collect();
    let mut options = jpegls::EncodeOptions::default();
    let mut stream = Vec::new();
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

fn random_lossy(random: &mut fastrand::Rng) -> Vec<u8> {
    let noise = random.u8(..);
    let shade = |x: usize, y: usize| ((x + 2 * y) as u8).saturating_add(random.u8(..=noise));
    let size = [8 + usize::from(noise) % 90, 8 + usize::from(noise) * 7 % 50];
    encode_jpeg(&Grey::from_fn(size[0], size[1], shade), random.u8(5..=100)).unwrap()
}

#[test]
fn lossy_jpeg_agrees_with_another_decoder_at_every_size() {
    let random = &mut fastrand::Rng::with_seed(3);
    let levels = Simd::announced("lossy JPEG");
    for round in 0..100 {
        let stream = random_lossy(random);
        let scan = Scan::read(&stream, Frame::read(&stream).unwrap()).unwrap();
        let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::Luma);
        let theirs = JpegDecoder::new_with_options(ZCursor::new(&stream), options).decode().unwrap();
        let theirs = Grey::new(scan.size[0], scan.size[1], theirs);
        for level in 0..=Scan::LAST_LEVEL {
            let ours = scan.decode_with(Simd::PLAIN, level).unwrap();
            assert!(levels.iter().all(|&simd| scan.decode_with(simd, level).unwrap() == ours), "round {round}");
            let side = 1 << level;
            assert_eq!([ours.width(), ours.height()], scan.size.map(|pixels| pixels / side));
            for (index, &shade) in ours.pixels().iter().enumerate() {
                let [left, top] = [index % ours.width() * side, index / ours.width() * side];
                let square = Vec::from_iter((0..side * side).map(|i| theirs.at(left + i % side, top + i / side)));
                let mean = square.iter().map(|&shade| f64::from(shade)).sum::<f64>() / square.len() as f64;
                // A pixel that overshoots black or white is cut back before the mean there, and after it here.
                let is_cut = level > 0 && square.iter().any(|shade| [0, 255].contains(shade));
                assert!(is_cut || (f64::from(shade) - mean).abs() <= 1.0, "round {round}, level {level}");
            }
        }
    }
}

#[test]
fn damage_to_lossy_jpeg_is_met_alike_at_every_size() {
    let random = &mut fastrand::Rng::with_seed(4);
    let mut refused = 0;
    for _ in 0..500 {
        let mut stream = random_lossy(random);
        let place = random.usize(..stream.len());
        stream[place] ^= 1 << random.u8(..8);
        let frame = Frame::read(&stream).ok().filter(|frame| frame.width.min(frame.height) >= 8);
        let Some(scan) = frame.and_then(|frame| Scan::read(&stream, frame)) else { continue };
        let is_whole = scan.decode(0).is_some();
        assert!((1..=Scan::LAST_LEVEL).all(|level| scan.decode(level).is_some() == is_whole));
        refused += usize::from(!is_whole);
    }
    assert!(refused > 50, "{refused}");
}
