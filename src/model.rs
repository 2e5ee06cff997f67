//! The model file, and the models that a server offers.

use std::path::Path;
use std::sync::Arc;

use crate::error::{Code, Error, Result};

/// The models that can be asked for by name: the built-in one, and each `NAME.sella` in a folder.
pub struct Models;

pub struct Model;

impl Models {
    /// A folder that doesn't exist holds no models.
    pub fn open(_folder: &Path) -> Result<Self> {
        Ok(Self)
    }

    pub fn get(&self, name: Option<&str>) -> Result<Arc<Model>> {
        match name {
            None | Some("default") => Ok(Arc::new(Model)),
            Some(_) => Err(Error::new(Code::UnknownModel, "there is no model of that name")),
        }
    }
}
