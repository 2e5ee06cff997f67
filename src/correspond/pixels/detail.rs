use super::Plane;

/// The fine structure of an image, freed of exposure and shading: band-passed and divided by its local contrast.
///
/// `field` is one on the pixels to use and zero elsewhere. The result is exactly zero outside it and on its rim.
pub fn detail(image: &Plane, field: &Plane) -> Plane {
    const SHADING: f32 = 4.0;
    // The rim is blurred into the first few pixels of the field.
    let inside = field.filtered(&[1.0; 9], &[1.0; 9]).map(|count| f32::from(count > 80.5));
    let cover = inside.blurred(SHADING);
    let mean = |plane: &Plane| plane.blurred(SHADING).with(&cover, |sum, cover| sum / cover.max(1e-3));
    let smooth = image.blurred(0.9).with(&inside, |value, inside| value * inside);
    let band = mean(&smooth).with(&smooth, |shading, value| value - shading);
    let band = band.with(&inside, |value, inside| value * inside);
    let energy = mean(&smooth.with(&band, |_, value| value * value)).with(&inside, |value, inside| value * inside);
    // The floor keeps flat regions, which hold only noise, quieter than real structure.
    let floor = energy.quantile(0.5) + 0.01;
    band.with(&energy, |value, energy| value / (energy + floor).sqrt())
}
