//! Lossless JPEG and JPEG-LS, which predict each sample from its neighbours and code the miss.
//!
//! The crates that build without cmake take over twice as long. The tests hold these decoders to other programs', bit for bit.

mod bits;
pub mod jpeg_ls;
pub mod lossless;
#[cfg(test)]
mod tests;

use crate::error::Error;
use crate::imaging::decode::damaged;

const RESTART_INTERVAL: u8 = 0xDD;

fn bad_header() -> Error {
    damaged("a header of its compressed pixels makes no sense")
}

fn bad_code() -> Error {
    damaged("its compressed pixels make no sense")
}
