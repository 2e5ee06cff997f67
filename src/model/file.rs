//! A model file is eight bytes of signature, the format's version, the CRC-32 of the rest, and the contents as postcard.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::{Contents, Method, Model, format1};
use crate::detect::Detector;
use crate::error::{Code, Error, Result};

const SIGNATURE: &[u8; 8] = b"SELLAMDL";
const FORMAT: u32 = 2;
const MAX_BYTES: u64 = 1 << 30;

impl Model {
    /// The model that is compiled into the program.
    pub fn built_in() -> Result<Self> {
        Self::from_bytes("default", include_bytes!("../../models/default.sella"))
    }

    /// The built-in model, read once for the whole process.
    pub fn shared() -> Result<&'static Arc<Self>> {
        static BUILT_IN: LazyLock<Result<Arc<Model>>> = LazyLock::new(|| Model::built_in().map(Arc::new));
        BUILT_IN.as_ref().map_err(Error::clone)
    }

    /// The built-in model's detector and labels, for the methods that can't tell a head from anything else.
    pub fn head_finder() -> Result<(&'static Detector, &'static [String])> {
        let Contents { method, labels, .. } = &Self::shared()?.contents;
        match method {
            Method::Sella(detector, _) => Ok((detector, labels)),
            Method::Baseline(..) => Err(Error::internal("the built-in model can't search for a head")),
        }
    }

    /// The model takes the file's name.
    pub fn open(path: &Path) -> Result<Self> {
        if path.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
            return Err(refusal("it is over 1 GB, which no model is").about(path.display()));
        }
        let bytes = std::fs::read(path).map_err(|cause| Error::file(path, cause))?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Self::from_bytes(&name, &bytes).map_err(|error| error.about(path.display()))
    }

    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        let damaged = || refusal("the model file is cut off or damaged: copy it again");
        let rest = bytes.strip_prefix(SIGNATURE);
        let rest = rest.ok_or_else(|| refusal("this is not a model file: `sella train` makes one"))?;
        let (format, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        let format = u32::from_le_bytes(*format);
        if !(1..=FORMAT).contains(&format) {
            return Err(refusal(format!(
                "the model has format {format}, and this sella reads 1 to {FORMAT}: upgrade sella"
            )));
        }
        let (checksum, body) = rest.split_first_chunk().ok_or_else(damaged)?;
        let checksum = u32::from_le_bytes(*checksum);
        if checksum != crc32fast::hash(body) {
            return Err(damaged());
        }
        let contents = match format {
            1 => postcard::from_bytes::<format1::Stored>(body).map(Contents::from),
            _ => postcard::from_bytes(body),
        };
        let contents = contents.ok().filter(Contents::is_sound).ok_or_else(damaged)?;
        Ok(Self { name: name.into(), version: format!("{checksum:08x}"), contents })
    }
}

impl Contents {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let body = postcard::to_stdvec(self).map_err(Error::internal)?;
        Ok([&SIGNATURE[..], &FORMAT.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat())
    }

    fn is_sound(&self) -> bool {
        let landmarks = self.labels.len();
        match &self.method {
            Method::Sella(detector, calibration) => {
                detector.shape.mean().len() == landmarks && detector.is_sound() && calibration.is_sound(landmarks)
            }
            Method::Baseline(framing, baseline) => {
                Detector::LANDMARKS.contains(&landmarks) && framing.is_sound() && baseline.is_sound(landmarks)
            }
        }
    }
}

fn refusal(detail: impl Into<String>) -> Error {
    Error::new(Code::InvalidModel, detail)
}
