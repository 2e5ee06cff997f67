//! Colour to grey.

use crate::simd::Simd;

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
pub fn mix<const N: usize>(samples: &[u8], weights: [u16; 3], grey: &mut Vec<u8>) {
    let start = grey.len();
    grey.resize(start + samples.len() / N, 0);
    let added = &mut grey[start..];
    Simd::best().run(
        #[inline(always)]
        move || {
            let [red, green, blue] = weights;
            for (out, pixel) in added.iter_mut().zip(samples.as_chunks::<N>().0) {
                let sum = u16::from(pixel[0]) * red + u16::from(pixel[1]) * green + u16::from(pixel[2]) * blue;
                *out = ((sum + 128) >> 8) as u8;
            }
        },
    );
}
