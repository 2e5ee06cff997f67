//! Any bytes give a model or an error. The checksum is put right first, or no change would reach the parser.
#![no_main]

use sella::model::Model;

const HEADER: usize = 16;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut file = bytes.to_vec();
    if let Some((header, body)) = file.split_at_mut_checked(HEADER) {
        header[HEADER - 4..].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
    }
    if let Ok(model) = Model::from_bytes("fuzzed", &file) {
        Model::from_bytes("again", &model.contents.to_bytes().unwrap()).map(drop).unwrap();
    }
});
