use super::Plane;

/// Canny's edges among the pixels where `inside` is one. The thresholds follow the image, so exposure doesn't matter.
pub fn canny(image: &Plane, inside: &Plane) -> Vec<bool> {
    let (across, down) = image.blurred(1.4).gradient();
    let strength = across.clone().with(&down, |x, y| (x * x + y * y).sqrt());
    let counted = strength.clone().with(inside, |strength, inside| strength * inside);
    // In a drawing with a few equal edges, the quantile can be the height of them all.
    let high = counted.quantile(0.85).min(0.8 * counted.quantile(1.0)).max(0.3);
    let width = image.width;
    let low = 0.5 * high;
    let mut crests = Plane::zeros(width, image.height);
    for index in (1..image.height.saturating_sub(1)).flat_map(|y| y * width + 1..(y + 1) * width - 1) {
        let here = strength.values[index];
        let x = across.values[index];
        let y = down.values[index];
        if here > low && inside.values[index] > 0.0 {
            // The neighbour nearest to the gradient's direction; 2.414 is the tangent of 67.5 degrees.
            let step = match (x.abs() > 2.414 * y.abs(), y.abs() > 2.414 * x.abs(), x * y > 0.0) {
                (true, ..) => 1,
                (_, true, _) => width,
                (.., true) => width + 1,
                _ => width - 1,
            };
            if here > strength.values[index - step] && here >= strength.values[index + step] {
                crests.values[index] = here;
            }
        }
    }
    crests.hysteresis(low, high)
}
