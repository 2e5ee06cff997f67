//! Compressed pixel data. A stream states a size of its own, which the codecs trust, so it is checked here first.

use std::borrow::Cow;

use dicom_dictionary_std::uids;
use dicom_encoding::TransferSyntax;

use super::pixels::{Layout, Samples};
use super::{jpeg2000, rle};
use crate::error::Result;
use crate::imaging::decode::colour::Channel;
use crate::imaging::decode::jpeg::{self, Frame, jpeg_ls, lossless};
use crate::imaging::decode::{damaged, unsupported};

pub struct Compressed<'a> {
    stream: Cow<'a, [u8]>,
    codec: Codec,
    layout: Layout,
}

enum Codec {
    Rle,
    LossyJpeg,
    LosslessJpeg(Frame),
    JpegLs(Frame),
    Jpeg2000,
}

impl<'a> Compressed<'a> {
    pub fn new(fragments: &[&'a [u8]], syntax: &'static TransferSyntax, layout: Layout) -> Result<Self> {
        let stream = if let [only] = fragments { Cow::Borrowed(*only) } else { fragments.concat().into() };
        let (codec, size) = match syntax.uid() {
            uids::RLE_LOSSLESS => rle::segments(&stream, layout).map(|_| (Codec::Rle, None))?,
            uids::JPEG2000 | uids::JPEG2000_LOSSLESS => (Codec::Jpeg2000, Some(jpeg2000::checked_size(&stream)?)),
            _ if stream.starts_with(&[0xFF, 0xD8]) => {
                let frame = Frame::read(&stream)?;
                let codec = if frame.is_jpeg_ls() {
                    Codec::JpegLs(frame)
                } else if frame.is_lossless() {
                    Codec::LosslessJpeg(frame)
                } else {
                    frame.lossy().map(|_| Codec::LossyJpeg)?
                };
                if frame.components > 1 && (frame.is_jpeg_ls() || frame.bits != 8) {
                    return Err(unsupported("colour in JPEG-LS or in deep lossless JPEG"));
                }
                (codec, Some([frame.width, frame.height, frame.components]))
            }
            _ => return Err(unsupported(format!("this DICOM compression ({})", syntax.name()))),
        };
        if size.is_some_and(|size| size != [layout.width, layout.height, layout.components()]) {
            return Err(damaged("its compressed pixels have another size than its DICOM header states"));
        }
        Ok(Self { stream, codec, layout })
    }

    /// Colour comes interleaved, except from lossy JPEG, which gives `channel` alone.
    pub fn decode(&self, channel: Channel) -> Result<Samples> {
        match self.codec {
            Codec::Rle => rle::decode(&self.stream, self.layout),
            Codec::LossyJpeg => Ok(Samples::Bytes(jpeg::decode(&self.stream, channel)?.into_pixels())),
            Codec::LosslessJpeg(frame) => lossless::decode(&self.stream, frame).map(|words| match frame.components {
                1 => Samples::Words(words),
                _ => Samples::Bytes(words.into_iter().map(|word| word as u8).collect()),
            }),
            Codec::JpegLs(frame) => jpeg_ls::decode(&self.stream, frame).map(Samples::Words),
            Codec::Jpeg2000 => jpeg2000::decode(&self.stream, self.layout),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::process::Command;

    use super::*;
    use crate::imaging::decode::dicom::file::File;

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
}
