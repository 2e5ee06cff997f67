//! Quantiles, resampling, and the agreement between two ways of measuring.

mod agreement;
mod quantile;
mod resampling;

pub use agreement::{Agreement, Pairs};
pub use quantile::{median, median_point, quantile};
pub use resampling::{Bootstrap, Interval, Share, paired_p_value};
