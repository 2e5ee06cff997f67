//! The fields of an upload, from its multipart body and its query.

mod read;

use std::fmt::Display;
use std::str::FromStr;

use utoipa::ToSchema;

use crate::error::{Code, Error, Result};
use crate::store::inputs::Input;

/// Take every file out before waiting for a job: the upload's memory is freed when its last file is dropped.
pub struct Form {
    texts: Vec<(&'static str, String)>,
    files: Vec<Input>,
}

/// What a route takes. Any other field is refused by name.
#[derive(Clone, Copy)]
pub enum Field {
    /// One short line, in the form or the query.
    Text(&'static str),
    /// Any bytes, with or without a file name. A body that isn't multipart is the route's first file.
    File(&'static str),
    /// A file field that may be repeated.
    Files(&'static str),
}

/// A file, in the OpenAPI document.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub struct FileBytes(pub Vec<u8>);

impl Form {
    /// A blank field counts as absent, since browsers send those that were left empty.
    pub fn text(&mut self, name: &str) -> Option<String> {
        let index = self.texts.iter().position(|(field, _)| *field == name)?;
        Some(self.texts.swap_remove(index).1)
    }

    /// A type whose parser gives an [`Error`] keeps its code.
    pub fn parse<T: FromStr<Err: Display + 'static>>(&mut self, name: &str) -> Result<Option<T>> {
        let Some(text) = self.text(name) else { return Ok(None) };
        text.parse().map(Some).map_err(|cause: T::Err| {
            let ours = (&cause as &dyn std::any::Any).downcast_ref::<Error>().cloned();
            let other = || Error::new(Code::InvalidField, format!("\"{text:.40}\" can't be read: {cause}"));
            ours.unwrap_or_else(other).about(name)
        })
    }

    /// A file that the route can't do without.
    pub fn file(&mut self, name: &str) -> Result<Input> {
        let missing = || format!("`{name}` is missing: send it as a form field, as `curl -F {name}=@FILE` does");
        self.files(name).pop().ok_or_else(|| Error::new(Code::MissingField, missing()))
    }

    /// The files of a field in the order that they came, if any did.
    pub fn files(&mut self, name: &str) -> Vec<Input> {
        self.files.extract_if(.., |file| file.field == name).collect()
    }
}

impl Field {
    fn name(self) -> &'static str {
        let (Self::Text(name) | Self::File(name) | Self::Files(name)) = self;
        name
    }
}
