//! The sums behind one correlation coefficient, in which three of the paper's methods spend most of their time.

use super::Plane;
use crate::geometry::Affine;
use crate::simd::Simd;

const LANES: usize = 8;

/// Adding this rounds a float to a whole number, which is then its low bits. Unlike a cast, that can be vector code.
const ROUNDER: f32 = 12_582_912.0;

/// The count, and the sums of a, b, a², b² and ab, where a is a sample of a square template and b is the image at
/// `place(offset)`, bilinearly. Pairs in which either is zero, or that lie outside the image, are left out.
pub fn joint_sums(template: &[f32], reach: usize, step: usize, image: &Plane, place: &Affine) -> [f32; 6] {
    if image.width < 2 || image.height < 2 {
        return [0.0; 6];
    }
    let along = place.x * step as f64;
    let below = place.y * step as f64;
    let start = place.shift - (along + below) * reach as f64;
    let [xs, ys] = [[start.x, along.x, below.x], [start.y, along.y, below.y]].map(|terms| terms.map(|t| t as f32));
    let side = (2 * reach + 1) as f32;
    let right = (image.width - 1) as f32;
    let bottom = (image.height - 1) as f32;
    let width = image.width as u32;
    let lower_rows = &image.values[image.width..];
    let upper_rows = &image.values[..lower_rows.len()];
    let (runs, rest) = template.as_chunks::<LANES>();
    let mut last = [0.0; LANES];
    last[..rest.len()].copy_from_slice(rest);
    let sums = Simd::best().run(
        #[inline(always)]
        move || {
            let mut sums = [[0.0; LANES]; 6];
            let mut numbers = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0f32];
            for run in 0..=runs.len() {
                // Three loops, since only the middle one can't be vector code.
                let mut ours = *runs.get(run).unwrap_or(&last);
                let mut index = [0; LANES];
                let mut across = [0.0; LANES];
                let mut down = [0.0; LANES];
                for i in 0..LANES {
                    let row = ((numbers[i] + 0.5) * side.recip() - 0.5 + ROUNDER) - ROUNDER;
                    let column = numbers[i] - row * side;
                    let (x, y) = (xs[0] + xs[1] * column + xs[2] * row, ys[0] + ys[1] * column + ys[2] * row);
                    let inside = (x >= 0.0) & (y >= 0.0) & (x <= right) & (y <= bottom);
                    let ((left, past_left), (top, past_top)) = (cell(x, right), cell(y, bottom));
                    (index[i], across[i], down[i]) = (top.wrapping_mul(width).wrapping_add(left), past_left, past_top);
                    ours[i] = if inside { ours[i] } else { 0.0 };
                    numbers[i] += LANES as f32;
                }
                let mut near = [[0.0; LANES]; 4];
                for (i, at) in index.into_iter().enumerate() {
                    let pair = at as usize..at as usize + 2;
                    if let (Some(&[a, b]), Some(&[c, d])) = (upper_rows.get(pair.clone()), lower_rows.get(pair)) {
                        (near[0][i], near[1][i], near[2][i], near[3][i]) = (a, b, c, d);
                    }
                }
                for i in 0..LANES {
                    let upper = near[0][i] + (near[1][i] - near[0][i]) * across[i];
                    let lower = near[2][i] + (near[3][i] - near[2][i]) * across[i];
                    let theirs = upper + (lower - upper) * down[i];
                    let counts = (ours[i] != 0.0) & (theirs != 0.0);
                    let (one, a, b) = if counts { (1.0, ours[i], theirs) } else { (0.0, 0.0, 0.0) };
                    sums[0][i] += one;
                    sums[1][i] += a;
                    sums[2][i] += b;
                    sums[3][i] += a * a;
                    sums[4][i] += b * b;
                    sums[5][i] += a * b;
                }
            }
            sums
        },
    );
    sums.map(|lanes| lanes.iter().sum())
}

/// The pixel before a coordinate, never the last one, and how far past it the coordinate lies.
#[inline(always)]
fn cell(at: f32, last: f32) -> (u32, f32) {
    let rounded = (if at < last - 0.5 { at - 0.5 } else { last - 1.0 }) + ROUNDER;
    (rounded.to_bits() & 0x3f_ffff, at - (rounded - ROUNDER))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Point;

    #[test]
    fn the_sums_equal_their_definition_inside_and_across_the_border() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..300 {
            let reach = random.usize(1..13);
            let step = random.usize(1..4);
            let image = Plane::from_fn(random.usize(2..60), random.usize(2..60), |_, _| 1.0 + random.f32());
            let template = Plane::from_fn(2 * reach + 1, 2 * reach + 1, |_, _| f32::from(random.u8(..5)));
            let centre = Point::new(random.f64(), random.f64()) * 60.0;
            let place = match round % 2 {
                0 => Affine::translation(centre.rounded(0)),
                _ => Affine::similarity(0.5 + random.f64(), 7.0 * random.f64()).taking(Point::default(), centre),
            };
            let mut expected = [0.0; 6];
            for (index, &a) in template.values.iter().enumerate() {
                let offset = (template.position(index) - Point::new(1.0, 1.0) * reach as f64) * step as f64;
                let b = image.value(place.apply(offset));
                let terms = [1.0, a, b, a * a, b * b, a * b].map(|term| term * f32::from(a * b != 0.0));
                expected.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            }
            let found = joint_sums(&template.values, reach, step, &image, &place);
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-4 * b), "{found:?} {expected:?}");
        }
    }
}
