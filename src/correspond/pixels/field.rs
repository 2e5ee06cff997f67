use super::Plane;

/// One inside the picture, and zero on the blank black or white that surrounds it.
///
/// The rim of a fundus photograph or of a scanned film belongs to the camera. It is the strongest edge in the image,
/// and would align any two images from that camera.
pub fn field_of_view(image: &Plane) -> Plane {
    let smooth = image.blurred(1.0).map(|value| value + 1.0);
    let darkest = smooth.quantile(0.01);
    let brightest = smooth.quantile(0.99);
    let middle = smooth.quantile(0.6);
    let black = darkest + (0.08 * (middle - darkest)).min(3.0);
    let white = brightest - 0.04 * (brightest - middle);
    without_surround(&smooth, |value| value <= black.min(24.0) || value >= white.max(245.0))
}

/// Zero only on the pure black that pads an image after turning or warping.
pub fn unpadded(image: &Plane) -> Plane {
    without_surround(image, |value| value == 0.0)
}

fn without_surround(image: &Plane, blank: impl Fn(f32) -> bool) -> Plane {
    let (width, height) = (image.width, image.height);
    let border = (0..width).flat_map(|x| [x, (height - 1) * width + x]);
    let border = border.chain((0..height).flat_map(|y| [y * width, y * width + width - 1]));
    let mut values: Vec<f32> = image.flood(border.clone(), blank).iter().map(|&blank| f32::from(!blank)).collect();
    // The frame is a rim too: in the other image of a pair it may lie against padding.
    border.for_each(|index| values[index] = 0.0);
    Plane { width, height, values }
}
