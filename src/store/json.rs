//! Values that are stored as JSON.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

pub fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

/// The error gives only the place, since serde's own quotes the value, which may be a true point or a patient's name.
pub fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|cause| Error::internal(format!("stored JSON is wrong at {}", cause.column())))
}

/// JSON, with the number of its layout.
#[derive(Clone, Default, sqlx::FromRow)]
pub struct Versioned {
    pub version: i64,
    pub contents: String,
}
