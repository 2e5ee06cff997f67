use super::pixels::{Plane, canny, enlarging, field_of_view};
use crate::geometry::{Affine, Point};
use crate::imaging::Grey;

/// The moving image laid over the reference, and what can be measured from the two.
pub struct Registration {
    reference: Plane,
    /// Negative where the moving image doesn't reach.
    laid: Plane,
    factor: f64,
}

impl Registration {
    /// `transform` takes the reference's pixels to the moving image's. Both are reduced by `factor` first.
    pub fn new(reference: &Grey, moving: &Grey, transform: impl Fn(Point) -> Point, factor: f64) -> Self {
        let zoom = zoom(reference, &transform);
        // A much finer moving image is reduced too, or sampling it would alias.
        let moving_factor = if zoom > 1.5 { factor * zoom } else { factor };
        let to_full = enlarging(factor);
        let to_small = enlarging(moving_factor).inverse();
        let reference = Plane::of(reference, factor);
        let source = |point| to_small.apply(transform(to_full.apply(point)));
        let laid = Plane::of(moving, moving_factor).warped(reference.width, reference.height, -1.0, source);
        Self { reference, laid, factor }
    }

    /// Equation 9, in full-size pixels: from each edge of the reference to the nearest one of the laid image.
    pub fn edge_distance(&self) -> Option<f64> {
        // Neither the end of the laid image nor the rim of either picture is an edge of the anatomy.
        let blank = field_of_view(&self.reference).with(&field_of_view(&self.laid), |a, b| 1.0 - a * b);
        let blank = blank.with(&self.laid, |blank, laid| blank + f32::from(laid < 0.0));
        let inside = blank.filtered(&[1.0; 9], &[1.0; 9]).map(|count| f32::from(count == 0.0));
        let ours = canny(&self.reference, &inside);
        let theirs = canny(&self.laid, &inside);
        let width = self.laid.width;
        if !(ours.contains(&true) && theirs.contains(&true)) {
            return None;
        }
        // The distance to an edge within each column; the nearest edge is then the best over columns.
        let mut gaps: Vec<f32> = theirs.iter().map(|&edge| if edge { 0.0 } else { f32::INFINITY }).collect();
        (width..gaps.len()).for_each(|at| gaps[at] = gaps[at].min(gaps[at - width] + 1.0));
        (width..gaps.len()).rev().for_each(|at| gaps[at - width] = gaps[at - width].min(gaps[at] + 1.0));
        let distance = |index: usize| {
            let x = index % width;
            let row = &gaps[index - index % width..][..width];
            let mut least = f32::INFINITY;
            for step in 0..width {
                let square = (step * step) as f32;
                if square >= least {
                    break;
                }
                let beside = [x.wrapping_sub(step), x + step].into_iter().filter_map(|x| row.get(x));
                least = beside.fold(least, |least, gap| least.min(square + gap * gap));
            }
            f64::from(least.sqrt())
        };
        let distances: Vec<f64> = (0..ours.len()).filter(|&index| ours[index]).map(distance).collect();
        Some(self.factor * distances.iter().sum::<f64>() / distances.len() as f64)
    }

    /// Equation 10, from 64 grey levels over the overlap, with entropies in bits.
    pub fn inverse_mutual_information(&self) -> Option<f64> {
        let mut ours = [0; 64];
        let mut theirs = [0; 64];
        let mut joint = vec![0; 64 * 64];
        for (a, b) in self.reference.overlap(&self.laid).map(|(a, b)| (a / 4, b / 4)) {
            ours[a] += 1;
            theirs[b] += 1;
            joint[a * 64 + b] += 1;
        }
        let total = f64::from(ours.iter().sum::<u32>());
        let entropy = |counts: &[u32]| -> f64 {
            counts.iter().filter(|&&n| n > 0).map(|&n| f64::from(n) / total).map(|share| -share * share.log2()).sum()
        };
        let information = entropy(&ours) + entropy(&theirs) - entropy(&joint);
        (information > 1e-9).then(|| 1.0 / information)
    }
}

/// How many of the moving image's pixels one of the reference's is wide, at its centre.
pub(super) fn zoom(reference: &Grey, transform: impl Fn(Point) -> Point) -> f64 {
    let centre = Point::new(reference.width() as f64, reference.height() as f64) / 2.0;
    Affine::tangent(transform, centre).scale()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stripes(shift: usize, dark: u8, light: u8) -> Grey {
        Grey::from_fn(120, 40, |x, _| if ((x + 30 - shift) / 20).is_multiple_of(2) { dark } else { light })
    }

    #[test]
    fn figures_of_merit_have_their_textbook_values() {
        let apart = Registration::new(&stripes(0, 40, 200), &stripes(3, 40, 200), |point| point, 1.0);
        assert!((apart.edge_distance().unwrap() - 3.0).abs() < 0.4);
        let aligned = Registration::new(&stripes(0, 40, 200), &stripes(0, 10, 90), |point| point, 1.0);
        assert_eq!(aligned.inverse_mutual_information(), Some(1.0), "two equally common levels share one bit");
        assert!(apart.inverse_mutual_information().unwrap() > 2.0);
    }
}
