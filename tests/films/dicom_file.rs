//! Writes DICOM files byte by byte, so that they can be as odd as real ones. The formats benchmark uses this too.

use std::collections::BTreeMap;
use std::io::Write;

use dicom_core::Tag;
use dicom_dictionary_std::tags;

pub const IMPLICIT: &str = "1.2.840.10008.1.2";
pub const EXPLICIT: &str = "1.2.840.10008.1.2.1";
pub const DEFLATED: &str = "1.2.840.10008.1.2.1.99";
pub const BIG_ENDIAN: &str = "1.2.840.10008.1.2.2";
pub const JPEG: &str = "1.2.840.10008.1.2.4.50";
pub const JPEG_LOSSLESS: &str = "1.2.840.10008.1.2.4.70";
pub const JPEG_LS: &str = "1.2.840.10008.1.2.4.80";
pub const RLE: &str = "1.2.840.10008.1.2.5";
pub const UNDEFINED: u32 = u32::MAX;

#[derive(Clone)]
pub struct Dicom {
    syntax: &'static str,
    elements: BTreeMap<Tag, Vec<u8>>,
}

impl Dicom {
    pub fn new(syntax: &'static str) -> Self {
        Self { syntax, elements: BTreeMap::new() }
    }

    /// The description of a grey image, without its pixels.
    pub fn image(syntax: &'static str, width: usize, height: usize, bits: u16) -> Self {
        Self::new(syntax)
            .text(tags::MODALITY, "DX")
            .text(tags::PHOTOMETRIC_INTERPRETATION, "MONOCHROME2")
            .words(tags::COLUMNS, &[width as u16])
            .words(tags::ROWS, &[height as u16])
            .words(tags::BITS_ALLOCATED, &[bits.next_multiple_of(8)])
            .words(tags::BITS_STORED, &[bits])
            .words(tags::HIGH_BIT, &[bits - 1])
    }

    pub fn text(self, tag: Tag, text: impl AsRef<[u8]>) -> Self {
        let mut text = text.as_ref().to_vec();
        text.resize(text.len().next_multiple_of(2), b' ');
        self.raw(tag, "LO", text.len() as u32, &text)
    }

    pub fn words(self, tag: Tag, words: &[u16]) -> Self {
        let bytes: Vec<_> = words.iter().flat_map(|&word| self.ordered(word.to_le_bytes())).collect();
        self.raw(tag, if words.len() > 3 { "OW" } else { "US" }, bytes.len() as u32, &bytes)
    }

    pub fn sequence(self, tag: Tag, item: &Self) -> Self {
        let value = [self.item(0xE000, UNDEFINED), item.body(), self.item(0xE00D, 0), self.item(0xE0DD, 0)].concat();
        self.raw(tag, "SQ", UNDEFINED, &value)
    }

    pub fn fragments(self, fragments: &[&[u8]]) -> Self {
        let mut value = self.item(0xE000, 0);
        fragments.iter().for_each(|part| value.extend([&self.item(0xE000, part.len() as u32), *part].concat()));
        value.extend(self.item(0xE0DD, 0));
        self.raw(tags::PIXEL_DATA, "OB", UNDEFINED, &value)
    }

    /// An element whose stated length need not be true.
    pub fn raw(mut self, tag: Tag, vr: &str, length: u32, value: &[u8]) -> Self {
        let long = self.ordered(length.to_le_bytes());
        let header = match vr {
            _ if self.syntax == IMPLICIT => long.to_vec(),
            "OB" | "OW" | "SQ" | "UN" => [vr.as_bytes(), &[0, 0], &long].concat(),
            _ => [vr.as_bytes(), &self.ordered((length as u16).to_le_bytes())].concat(),
        };
        self.elements.insert(tag, [&self.tag(tag), &header, value].concat());
        self
    }

    /// The data set alone.
    pub fn body(&self) -> Vec<u8> {
        self.elements.values().map(Vec::as_slice).collect::<Vec<_>>().concat()
    }

    pub fn file(&self) -> Vec<u8> {
        let meta = Self::new(EXPLICIT).text(tags::TRANSFER_SYNTAX_UID, self.syntax).body();
        let start = [&[0; 128][..], b"DICM", &meta].concat();
        if self.syntax != DEFLATED {
            return [start, self.body()].concat();
        }
        let mut deflater = flate2::write::DeflateEncoder::new(start, flate2::Compression::fast());
        deflater.write_all(&self.body()).unwrap();
        deflater.finish().unwrap()
    }

    fn item(&self, element: u16, length: u32) -> Vec<u8> {
        [self.tag(Tag(0xFFFE, element)), self.ordered(length.to_le_bytes()).to_vec()].concat()
    }

    fn tag(&self, tag: Tag) -> Vec<u8> {
        [tag.0, tag.1].map(|part| self.ordered(part.to_le_bytes())).concat()
    }

    fn ordered<const N: usize>(&self, mut little_endian: [u8; N]) -> [u8; N] {
        if self.syntax == BIG_ENDIAN {
            little_endian.reverse();
        }
        little_endian
    }
}

/// High bytes, then low bytes, in literal runs.
pub fn rle(words: &[u16]) -> Vec<u8> {
    let [high, low] = [8, 0].map(|shift| {
        let run = |run: &[u16]| [vec![run.len() as u8 - 1], run.iter().map(|word| (word >> shift) as u8).collect()];
        words.chunks(128).flat_map(run).flatten().collect::<Vec<_>>()
    });
    let mut header = [2, 64, 64 + high.len() as u32].map(u32::to_le_bytes).concat();
    header.resize(64, 0);
    [header, high, low].concat()
}

pub fn jpeg_ls(words: &[u16], width: usize, height: usize) -> Vec<u8> {
    let mut stream = Vec::new();
    jpegls::encode(words, width as u32, height as u32, &mut stream).unwrap();
    stream
}

/// Grey, and predicted from the left.
pub fn lossless_jpeg(words: &[u16], width: usize, bits: u8) -> Vec<u8> {
    Lossless { width, components: 1, bits, predictor: 1, shift: 0, restart_rows: None }.encode(words)
}

/// Gives every size of difference a five-bit code: T.81 annex H.
#[derive(Clone, Copy, Debug)]
pub struct Lossless {
    pub width: usize,
    pub components: u8,
    pub bits: u8,
    pub predictor: u8,
    /// Low bits that are left out.
    pub shift: u8,
    pub restart_rows: Option<usize>,
}

impl Lossless {
    pub fn encode(self, words: &[u16]) -> Vec<u8> {
        let Self { width, components, .. } = self;
        let height = words.len() / width / usize::from(components);
        let rows = self.restart_rows.unwrap_or(height);
        let [[w0, w1], [h0, h1]] = [width, height].map(|side| (side as u16).to_be_bytes());
        let mut stream = vec![0xFF, 0xD8, 0xFF, 0xC3, 0, 8 + 3 * components, self.bits, h0, h1, w0, w1, components];
        stream.extend((1..=components).flat_map(|id| [id, 0x11, 0]));
        stream.extend([0xFF, 0xC4, 0, 36, 0, 0, 0, 0, 0, 17].into_iter().chain([0; 11]).chain(0..=16));
        if rows < height {
            stream.extend([0xFF, 0xDD, 0, 4].into_iter().chain(((rows * width) as u16).to_be_bytes()));
        }
        stream.extend([0xFF, 0xDA, 0, 6 + 2 * components, components]);
        stream.extend((1..=components).flat_map(|id| [id, 0]).chain([self.predictor, 0, self.shift]));
        for (index, part) in words.chunks(words.len() / height * rows).enumerate() {
            self.code(part, &mut stream);
            stream.extend([0xFF, if (index + 1) * rows < height { 0xD0 + index as u8 % 8 } else { 0xD9 }]);
        }
        stream
    }

    fn code(self, words: &[u16], stream: &mut Vec<u8>) {
        let (mut pending, mut count) = (0u64, 0);
        let mut put = |value: u64, length: u32| {
            (pending, count) = (pending << length | value & ((1 << length) - 1), count + length);
            while count >= 8 {
                count -= 8;
                stream.push((pending >> count) as u8);
                stream.extend(((pending >> count) as u8 == 0xFF).then_some(0));
            }
        };
        let (step, stride) = (usize::from(self.components), usize::from(self.components) * self.width);
        for at in 0..words.len() {
            let back = |distance: usize| i64::from(words[at - distance] >> self.shift);
            let predicted = match (at < stride, at % stride < step) {
                (true, true) => 1 << (self.bits - self.shift - 1),
                (true, false) => back(step),
                (false, true) => back(stride),
                (false, false) => {
                    let [a, b, c] = [step, stride, stride + step].map(back);
                    [a, b, c, a + b - c, a + ((b - c) >> 1), b + ((a - c) >> 1), (a + b) / 2]
                        [self.predictor as usize - 1]
                }
            };
            let difference = i64::from((back(0) - predicted) as i16);
            let size = 64 - difference.abs().leading_zeros();
            put(size.into(), 5);
            put((difference - i64::from(difference < 0)) as u64, size % 16);
        }
        put(0x7F, 7);
    }
}
