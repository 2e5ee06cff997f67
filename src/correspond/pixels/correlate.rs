use super::sums::joint_sums;
use super::{Plane, weighted_sums};
use crate::geometry::{Affine, Point};

/// A square of samples from a [`detail`](super::detail()) plane, with zero mean and unit length.
pub struct Template {
    /// Samples from the centre to the side.
    reach: usize,
    /// Pixels between samples.
    step: usize,
    values: Vec<f32>,
}

impl Template {
    /// Sample `offset` comes from `place(offset)`. `None` if the square is flat or mostly outside the field of view.
    pub fn cut(image: &Plane, place: &Affine, reach: usize, step: usize) -> Option<Self> {
        let mut values = Vec::with_capacity((2 * reach + 1).pow(2));
        visit(image, place, reach, step, |_, value| values.push(value));
        Self::of(values, reach, step)
    }

    /// As [`cut`](Self::cut), from samples row by row.
    pub fn of(mut values: Vec<f32>, reach: usize, step: usize) -> Option<Self> {
        let seen = values.iter().filter(|&&value| value != 0.0).count();
        let mean = total(&values, |value| value) / seen as f32;
        values.iter_mut().for_each(|value| *value = if *value == 0.0 { 0.0 } else { *value - mean });
        let length = total(&values, |value| value * value).sqrt();
        values.iter_mut().for_each(|value| *value /= length);
        (enough(seen as f32, values.len()) && length > 0.05).then_some(Self { reach, step, values })
    }

    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// The correlation coefficient with `image` at `place(offset)`, over the samples that both have; zero if too few.
    pub fn correlation(&self, image: &Plane, place: &Affine) -> f32 {
        let [n, a, b, aa, bb, ab] = joint_sums(&self.values, self.reach, self.step, image, place);
        let spread = (aa - a * a / n) * (bb - b * b / n);
        if enough(n, self.values.len()) && spread > 1e-5 * n {
            ((ab - a * b / n) / spread.sqrt()).clamp(-1.0, 1.0)
        } else {
            0.0
        }
    }

    /// The correlation coefficient at every whole shift within `radius` of the pixel at `centre`.
    pub fn slide(&self, image: &Plane, centre: Point, radius: usize) -> Surface {
        Self::slide_best(std::slice::from_ref(self), image, centre, radius).0
    }

    /// As [`slide`](Self::slide), on `image` as seen through `place`.
    pub fn slide_at(&self, image: &Plane, place: &Affine, radius: usize) -> Surface {
        let reach = radius + self.reach * self.step;
        let mut window = Plane::zeros(2 * reach + 1, 2 * reach + 1);
        visit(image, place, reach, 1, |index, value| window.values[index] = value);
        self.slide(&window, Point::new(reach as f64, reach as f64), radius)
    }

    /// As [`slide`](Self::slide) for templates of one size: the highest correlation at each shift, and whose it is.
    pub fn slide_best(templates: &[Self], image: &Plane, centre: Point, radius: usize) -> (Surface, Vec<u8>) {
        let reach = templates[0].reach;
        let step = templates[0].step;
        let side = 2 * radius + 1;
        let taps = 2 * reach + 1;
        let mut window = image.around(centre, radius + reach * step);
        let stride = window.width;
        // Slack, so that the kernel can read whole vectors.
        window.values.extend([0.0; 16]);
        let steps = |by: usize| (0..taps).map(move |tap| (tap * step * by) as u32);
        let [across, down] = [1, side].map(|by| Vec::from_iter(steps(by)));
        let ones = vec![1.0; taps];
        let box_sums = |values: &[f32]| {
            let mut rows = vec![0.0; side * stride + 16];
            let mut sums = vec![0.0; side * side];
            weighted_sums(values, stride, &across, &ones, &mut rows[..side * stride], side);
            weighted_sums(&rows, side, &down, &ones, &mut sums, side);
            sums
        };
        let sums = box_sums(&window.values);
        let squares = box_sums(&window.clone().map(|value| value * value).values);

        let mut offsets = Vec::with_capacity(taps * taps);
        steps(stride).for_each(|row| offsets.extend(across.iter().map(|column| row + column)));
        let mut best = vec![f32::MIN; side * side];
        let mut whose = vec![0; side * side];
        let mut products = vec![0.0; side * side];
        for (index, template) in templates.iter().enumerate() {
            weighted_sums(&window.values, stride, &offsets, &template.values, &mut products, side);
            for ((best, whose), &product) in best.iter_mut().zip(&mut whose).zip(&products) {
                (*best, *whose) = if product > *best { (product, index as u8) } else { (*best, *whose) };
            }
        }
        for ((value, sum), squares) in best.iter_mut().zip(sums).zip(squares) {
            *value /= (squares - sum * sum / offsets.len() as f32).max(0.01).sqrt();
        }
        (Surface { plane: Plane { width: side, height: side, values: best } }, whose)
    }
}

/// Eight sums side by side, which the compiler can keep in a vector.
fn total(values: &[f32], of: impl Fn(f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<8>();
    let mut sums = [0.0; 8];
    chunks.iter().for_each(|chunk| sums.iter_mut().zip(chunk).for_each(|(sum, &value)| *sum += of(value)));
    sums.iter().sum::<f32>() + rest.iter().map(|&value| of(value)).sum::<f32>()
}

fn enough(seen: f32, of: usize) -> bool {
    seen >= 0.3 * of as f32
}

#[inline(always)]
fn visit(image: &Plane, place: &Affine, reach: usize, step: usize, mut take: impl FnMut(usize, f32)) {
    let side = 2 * reach + 1;
    let far = -((reach * step) as f64);
    let step_x = (place.x.x * step as f64) as f32;
    let step_y = (place.x.y * step as f64) as f32;
    for row in 0..side {
        let start = place.apply(Point::new(far, far + (row * step) as f64));
        let (mut x, mut y) = (start.x as f32, start.y as f32);
        for column in 0..side {
            take(row * side + column, image.sample(x, y).unwrap_or(0.0));
            (x, y) = (x + step_x, y + step_y);
        }
    }
}

/// Correlation by shift, with no shift at the centre.
pub struct Surface {
    pub plane: Plane,
}

/// The top of a [`Surface`].
#[derive(Clone, Copy, Debug)]
pub struct Peak {
    pub shift: Point,
    pub correlation: f64,
    /// How fast correlation falls away, as xx, xy and yy. A patch on a straight edge is sharp only across it.
    pub sharpness: [f64; 3],
}

impl Surface {
    pub fn shift(&self, at: Point) -> Point {
        at - Point::new(1.0, 1.0) * (self.plane.width / 2) as f64
    }

    /// The vertex of a paraboloid through the highest value and its neighbours; `None` if that is on the border.
    pub fn peak(&self) -> Option<Peak> {
        let Plane { width, values, .. } = &self.plane;
        let top = (0..values.len()).fold(0, |top, index| if values[index] > values[top] { index } else { top });
        if [top % width, top / width].iter().any(|&at| at == 0 || at == width - 1) {
            return None;
        }
        let at = |x: usize, y: usize| f64::from(values[top + y * width + x - width - 1]);
        let slope = Point::new(at(2, 1) - at(0, 1), at(1, 2) - at(1, 0)) / 2.0;
        let (xx, yy) = (2.0 * at(1, 1) - at(0, 1) - at(2, 1), 2.0 * at(1, 1) - at(1, 0) - at(1, 2));
        let xy = (at(2, 0) + at(0, 2) - at(0, 0) - at(2, 2)) / 4.0;
        let determinant = xx * yy - xy * xy;
        let nudge = Point::new(yy * slope.x - xy * slope.y, xx * slope.y - xy * slope.x) / determinant;
        (determinant > 0.0 && nudge.length() < 1.5).then(|| Peak {
            shift: self.shift(self.plane.position(top)) + nudge,
            correlation: (at(1, 1) + 0.5 * slope.dot(nudge)).min(1.0),
            sharpness: [xx, xy, yy],
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sliding_equals_sampling_and_finds_sub_pixel_shifts() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20 {
            let image = Plane::from_fn(64, 64, |_, _| random.f32() - 0.5).blurred(1.5);
            let centre = Point::new(32.0, 30.0);
            let shift = Point::new(random.f64(), -random.f64()) * 5.0;
            let template = Template::cut(&image, &Affine::translation(centre + shift), 10, 1).unwrap();
            let surface = template.slide(&image, centre, 7);
            for (index, value) in surface.plane.values.iter().enumerate() {
                let place = Affine::translation(centre + surface.shift(surface.plane.position(index)));
                assert!((template.correlation(&image, &place) - value).abs() < 1e-4);
            }
            assert!(surface.peak().unwrap().shift.distance(shift) < 0.1);
        }
    }
}
