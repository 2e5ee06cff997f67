use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Code, Error, Result};

/// A flag that ends long work early.
#[derive(Clone, Copy)]
pub struct Stop<'a>(pub &'a AtomicBool);

impl Stop<'_> {
    pub fn never() -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self(&NEVER)
    }

    pub fn check(self) -> Result<()> {
        if self.0.load(Ordering::Relaxed) { Err(Error::new(Code::Canceled, "the match was canceled")) } else { Ok(()) }
    }
}
