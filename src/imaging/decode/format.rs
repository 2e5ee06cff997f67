//! Tells a file's type from its first bytes.

use super::limits::{MAX_IMAGE_BYTES, too_large};
use super::{bmp, dicom};
use crate::error::{Code, Error, Result};

pub enum Format {
    Jpeg,
    Png,
    Tiff,
    Bmp,
    WebP,
    Dicom,
}

/// What people send by mistake: the offset of its signature, the signature, and its name.
const STRANGERS: &[(usize, &[u8], &str)] = &[
    (0, b"%PDF", "a PDF document"),
    (0, b"PK\x03\x04", "a zip archive or an Office document"),
    (0, b"\xD0\xCF\x11\xE0", "an Office document"),
    (0, b"\x1F\x8B", "a gzip archive"),
    (0, b"7z\xBC\xAF", "a 7z archive"),
    (0, b"Rar!", "a RAR archive"),
    (0, b"GIF8", "a GIF picture"),
    (0, b"8BPS", "a Photoshop document"),
    (4, b"ftyphei", "a HEIC photograph"),
    (4, b"ftypmif1", "a HEIC photograph"),
    (4, b"ftypavi", "an AVIF picture"),
    (4, b"ftyp", "a video"),
    (4, b"jP  ", "a JPEG 2000 picture outside DICOM"),
    (0, b"\xFF\x4F\xFF\x51", "a JPEG 2000 picture outside DICOM"),
    (4, b"JXL ", "a JPEG XL picture"),
    (0, b"\xFF\x0A", "a JPEG XL picture"),
    (0, b"<", "a web page, SVG or XML text"),
    (0, b"{", "JSON text"),
    (0, b"data:", "a data URL, not the image's own bytes"),
    (0, b"/9j/", "base64 text, not the image's own bytes"),
    (0, b"iVBORw0K", "base64 text, not the image's own bytes"),
];

impl Format {
    pub fn of(bytes: &[u8]) -> Result<Self> {
        if bytes.len() > MAX_IMAGE_BYTES {
            return Err(too_large(format!("the file is past the limit of {} MiB", MAX_IMAGE_BYTES >> 20)));
        }
        Ok(match bytes {
            [] => return Err(Error::new(Code::EmptyFile, "the file is empty: send the film's image file")),
            // First, because a DICOM preamble may hold a TIFF header.
            _ if dicom::has_preamble(bytes) => Self::Dicom,
            [0xFF, 0xD8, 0xFF, ..] => Self::Jpeg,
            [0x89, b'P', b'N', b'G', ..] => Self::Png,
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Self::Tiff,
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Self::WebP,
            _ if bmp::is_bmp(bytes) => Self::Bmp,
            _ if dicom::starts_without_preamble(bytes) => Self::Dicom,
            _ => return Err(not_an_image(bytes)),
        })
    }
}

fn not_an_image(bytes: &[u8]) -> Error {
    let known = STRANGERS.iter().find(|(at, mark, _)| bytes.get(*at..).is_some_and(|rest| rest.starts_with(mark)));
    let what = known.map_or("not an image in a known format", |(.., name)| name);
    Error::new(Code::NotAnImage, format!("the file is {what}: send the film as JPEG, PNG, TIFF, BMP, WebP or DICOM"))
}
