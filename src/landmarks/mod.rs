//! Landmark sets, and the file formats that hold them.

pub mod catalog;
