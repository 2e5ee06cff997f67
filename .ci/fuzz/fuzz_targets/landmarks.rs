//! Any bytes give a set of finite points or an error, as a landmark file and as a table of spacings.
#![no_main]

use sella::landmarks::{self, Format, Spacings};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    Spacings::from_bytes("spacings", bytes).ok();
    let Ok(set) = landmarks::read("points", bytes) else { return };
    for image in &set.images {
        assert_eq!(image.points.len(), set.labels.len());
        assert!(image.points.iter().flatten().all(|point| point.x.is_finite() && point.y.is_finite()));
    }
    landmarks::write(&set, Format::Csv).unwrap();
});
