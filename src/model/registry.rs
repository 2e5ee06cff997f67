use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::Model;
use crate::error::{Code, Error, Result};

/// The models that can be asked for by name: the built-in one, and each `NAME.sella` in a folder.
pub struct Models {
    by_name: BTreeMap<String, Arc<Model>>,
}

impl Models {
    /// A folder that doesn't exist holds no models. A `default.sella` there takes the built-in model's place.
    pub fn open(folder: &Path) -> Result<Self> {
        let mut models = vec![Model::shared()?.clone()];
        if folder.exists() {
            for entry in folder.read_dir().map_err(|cause| Error::file(folder, cause))? {
                let entry = entry.map_err(|cause| Error::file(folder, cause))?;
                let name = entry.file_name().to_string_lossy().to_lowercase();
                if name.ends_with(".sella") && !name.starts_with('.') {
                    models.push(Arc::new(Model::open(&entry.path())?));
                }
            }
        }
        Ok(Self { by_name: models.into_iter().map(|model| (model.name.clone(), model)).collect() })
    }

    pub fn all(&self) -> impl Iterator<Item = &Model> {
        self.by_name.values().map(|model| &**model)
    }

    /// The landmarks that any of them finds.
    pub fn labels(&self) -> Vec<&str> {
        self.by_name.values().flat_map(|model| &model.contents.labels).map(String::as_str).collect()
    }

    pub fn get(&self, name: Option<&str>) -> Result<Arc<Model>> {
        self.by_name.get(name.unwrap_or("default")).cloned().ok_or_else(|| {
            let names: Vec<_> = self.by_name.keys().map(String::as_str).collect();
            Error::new(Code::UnknownModel, format!("there is no model of that name: use one of {}", names.join(", ")))
        })
    }
}
