//! The table of error codes. A failed request, a failed job and a failed command all carry one [`Error`].

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Error {
    pub code: Code,
    /// The cause and the cure, in words for the user.
    pub detail: String,
    /// Each fault of an input that has several, with its place.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<String>,
}

impl Error {
    pub fn new(code: Code, detail: impl Into<String>) -> Self {
        Self { code, detail: detail.into(), faults: Vec::new() }
    }

    /// A fault of ours or of the machine, not of the user's input.
    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(Code::Internal, cause.to_string())
    }

    /// A file that can't be read or written.
    pub fn file(path: &std::path::Path, cause: impl fmt::Display) -> Self {
        Self::new(Code::FileAccess, format!("{}: {cause}", path.display()))
    }

    pub fn with_faults(self, faults: Vec<String>) -> Self {
        Self { faults, ..self }
    }

    /// Names the file or field that the error is about.
    pub fn about(self, subject: impl fmt::Display) -> Self {
        Self { detail: format!("{subject}: {}", self.detail), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.detail)?;
        self.faults.iter().try_for_each(|fault| write!(f, "\n  {fault}"))
    }
}

impl std::error::Error for Error {}

/// A library's error, and then each deeper cause, which its own text often leaves out.
pub fn causes<'a>(
    error: &'a (dyn std::error::Error + 'static),
) -> impl Iterator<Item = &'a (dyn std::error::Error + 'static)> {
    std::iter::successors(Some(error), |cause| cause.source())
}

macro_rules! codes {
    ($($variant:ident = $name:literal, $status:literal, $title:literal;)*) => {
        /// Stable: users' programs match on the name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Code {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn status(self) -> u16 {
                match self { $(Self::$variant => $status,)* }
            }

            pub fn title(self) -> &'static str {
                match self { $(Self::$variant => $title,)* }
            }
        }
    };
}

/// By hand, since the derived schema misses names that come through a macro.
impl PartialSchema for Code {
    fn schema() -> RefOr<Schema> {
        let names = Self::ALL.iter().map(|code| code.name());
        ObjectBuilder::new().schema_type(Type::String).enum_values(Some(names)).into()
    }
}

impl ToSchema for Code {}

impl Code {
    /// Only the detail of a fault of the server's may be logged. Any other may quote the caller's file.
    pub fn has_safe_detail(self) -> bool {
        matches!(self, Self::Internal | Self::Unavailable | Self::FileLost)
    }
}

codes! {
    BadRequest = "bad_request", 400, "The request is malformed";
    MissingField = "missing_field", 400, "A required field is missing";
    InvalidField = "invalid_field", 422, "A field is unknown or has an invalid value";
    Unauthorized = "unauthorized", 401, "A valid key is needed";
    Forbidden = "forbidden", 403, "This key may not do that";
    ForeignRequest = "foreign_request", 403, "An open server answers only its own machine";
    NotFound = "not_found", 404, "There is no such thing";
    MethodNotAllowed = "method_not_allowed", 405, "The route does not take this method";
    FileLost = "file_lost", 410, "A stored file is missing, changed or unreadable";
    Timeout = "timeout", 408, "The request took too long to arrive";
    Conflict = "conflict", 409, "The request does not fit the present state";
    Canceled = "canceled", 409, "The job was canceled";
    StaleRevision = "stale_revision", 412, "The tracing has changed since that revision";
    IdempotencyMismatch = "idempotency_mismatch", 422, "The idempotency key was used for another request";
    TooLarge = "too_large", 413, "The input is past a size limit";
    EmptyFile = "empty_file", 400, "The file is empty";
    NotAnImage = "not_an_image", 415, "The file is not an image in a known format";
    UnsupportedImage = "unsupported_image", 422, "The image uses a feature that can't be read";
    CorruptImage = "corrupt_image", 422, "The image is cut off or damaged";
    ImageTooSmall = "image_too_small", 422, "The image has too few pixels";
    NotLateralSkull = "not_lateral_skull", 422, "The image does not show a lateral skull";
    SeveralHeads = "several_heads", 422, "The image shows more than one head";
    SkewedPhoto = "skewed_photo", 422, "The film was photographed from the side";
    UnlikeTrainingFilms = "unlike_training_films", 422, "The film is not framed as this model needs";
    InvalidSpacing = "invalid_spacing", 422, "The pixel spacing is impossible";
    SpacingRequired = "spacing_required", 422, "The pixel spacing is needed";
    UnknownModel = "unknown_model", 422, "There is no model of that name";
    InvalidModel = "invalid_model", 422, "The model file can't be used";
    InvalidLandmarks = "invalid_landmarks", 422, "The landmark file can't be used";
    PatientMismatch = "patient_mismatch", 422, "The details contradict the film's own";
    InvalidArchive = "invalid_archive", 422, "The zip of films can't be used";
    InvalidTrainingSet = "invalid_training_set", 422, "The training set can't be used";
    NoMatch = "no_match", 422, "The two images can't be matched";
    NotComparable = "not_comparable", 422, "The two films can't be superimposed";
    JobTimeout = "job_timeout", 422, "The job ran past its time limit";
    PhaseClosed = "phase_closed", 403, "The phase takes no submissions now";
    QuotaExceeded = "quota_exceeded", 429, "The team has no submissions left";
    InvalidSettings = "invalid_settings", 500, "The settings can't be used";
    FileAccess = "file_access", 500, "A file can't be read or written";
    JobCrashed = "job_crashed", 500, "The job stopped its worker";
    Internal = "internal", 500, "Something went wrong in the server";
    QueueFull = "queue_full", 503, "The queue is full";
    Unavailable = "unavailable", 503, "The storage can't be reached";
}
