//! Colour to grey.

use multiversion::multiversion;

#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    Luma,
    Green,
}

impl Channel {
    /// Shares of red, green and blue in 256. Luma's are JPEG's, so a picture gives one grey in every format.
    pub fn weights(self) -> [u16; 3] {
        match self {
            Self::Luma => [77, 150, 29],
            Self::Green => [0, 256, 0],
        }
    }

    pub fn mix_deep(self, rgb: [u16; 3]) -> u16 {
        let sum: u32 = rgb.iter().zip(self.weights()).map(|(&value, share)| u32::from(value) * u32::from(share)).sum();
        ((sum + 128) >> 8) as u16
    }
}

/// Appends the weighted mean of the first three of each pixel's `N` samples.
#[multiversion(targets("x86_64+avx2"))]
pub fn mix<const N: usize>(samples: &[u8], weights: [u16; 3], grey: &mut Vec<u8>) {
    let start = grey.len();
    grey.resize(start + samples.len() / N, 0);
    for (out, pixel) in grey[start..].iter_mut().zip(samples.as_chunks::<N>().0) {
        let share = |index: usize| u16::from(pixel[index]) * weights[index];
        *out = ((share(0) + share(1) + share(2) + 128) >> 8) as u8;
    }
}
