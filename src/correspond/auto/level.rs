use crate::correspond::pixels::{Peak, Plane, Template, detail, enlarging, field_of_view};
use crate::correspond::warp::{Tie, Warp};
use crate::geometry::{Affine, Point};

/// Pixels from the centre of a patch to its side, and how far a single point's patch is slid each way.
const REACH: usize = 10;
const RADIUS: usize = 7;

/// One image's detail at one resolution.
pub struct View {
    pub detail: Plane,
    /// To the pixels of the full-size image.
    pub to_full: Affine,
}

impl View {
    /// `image` is the full-size image reduced by `factor`.
    pub fn new(image: &Plane, factor: f64) -> Self {
        Self { detail: detail(image, &field_of_view(image)), to_full: enlarging(factor) }
    }
}

/// Both images at one resolution, and the patches of the reference that are compared there.
pub struct Level {
    pub reference: View,
    pub moving: View,
    patches: Vec<(Point, Template)>,
}

/// Where the patches were found, in full-size pixels.
pub struct Evidence {
    /// Precisions are right only relative to one another.
    pub ties: Vec<Tie>,
    /// The patches that lay on both images, found or not.
    pub compared: usize,
    /// The size of a pixel of the level, in pixels of the moving image.
    pub pixel: f64,
}

impl Level {
    /// Takes about `count` patches, evenly spread, among those whose centre, in full-size pixels, is `wanted`.
    pub fn new(reference: View, moving: View, count: usize, wanted: impl Fn(Point) -> bool) -> Self {
        let detail = &reference.detail;
        let cell = ((detail.values.len() / count).isqrt()).max(REACH * 3 / 4);
        // Fine enough to choose within a cell, at a quarter of the cost.
        let corners =
            Plane::from_fn(detail.width.div_ceil(2), detail.height.div_ceil(2), |x, y| detail.at(2 * x, 2 * y));
        let corners = corners.cornerness(2.0);
        let mut patches = Vec::new();
        for top in (0..corners.height).step_by(cell.div_ceil(2)) {
            for left in (0..corners.width).step_by(cell.div_ceil(2)) {
                let rows = top..corners.height.min(top + cell / 2);
                let columns = left..corners.width.min(left + cell / 2);
                let cells = rows.flat_map(|y| columns.clone().map(move |x| y * corners.width + x));
                let best = cells.max_by(|&a, &b| corners.values[a].total_cmp(&corners.values[b]));
                let centre = best.map(|index| corners.position(index) * 2.0);
                let centre = centre.filter(|&at| detail.value(at) != 0.0 && wanted(reference.to_full.apply(at)));
                patches
                    .extend(centre.and_then(|at| Some((at, Template::of(detail.around(at, REACH).values, REACH, 1)?))));
            }
        }
        Self { reference, moving, patches }
    }

    /// Lays the moving image over the reference by `warp`, and finds each patch within `radius` pixels of its place.
    pub fn compare(&self, warp: &Warp, radius: usize) -> Evidence {
        let to_full = self.reference.to_full;
        let to_view = self.moving.to_full.inverse();
        let (width, height) = (self.reference.detail.width, self.reference.detail.height);
        let laid = self.moving.detail.warped(width, height, 0.0, |at| to_view.apply(warp.apply(to_full.apply(at))));
        let mut evidence = Evidence { ties: Vec::new(), compared: 0, pixel: self.moving.to_full.scale() };
        for (at, patch) in self.patches.iter().filter(|(at, _)| laid.value(*at) != 0.0) {
            evidence.compared += 1;
            let trimmed = self.trimmed(&laid, *at);
            let surface = trimmed.as_ref().unwrap_or(patch).slide(&laid, *at, radius);
            let Some(peak) = surface.peak().filter(|peak| peak.correlation > 0.2) else {
                continue;
            };
            // Near a rim the shading is known from one side only, which shifts the detail a little.
            let trust = if trimmed.is_some() { 0.2 } else { 1.0 };
            let from = to_full.apply(*at);
            let local = to_full.then(&warp.near(from));
            evidence.ties.push(Tie {
                from,
                to: local.apply(*at + peak.shift),
                precision: precision(&peak, local.radians()).map(|part| part * trust),
            });
        }
        evidence
    }

    /// The patch at `centre` cut back to what `laid` shows, if it hangs over the end of that. The whole patch would
    /// gain overlap by sliding inwards, and its peak would lean that way.
    fn trimmed(&self, laid: &Plane, centre: Point) -> Option<Template> {
        const MARGIN: usize = 3;
        let shown = laid.around(centre, REACH + MARGIN);
        if !shown.values.contains(&0.0) {
            return None;
        }
        let mut patch = self.reference.detail.around(centre, REACH);
        for (y, row) in patch.values.chunks_mut(2 * REACH + 1).enumerate() {
            for (above, below) in [0, 2 * MARGIN].map(|x| (&shown.row(y)[x..], &shown.row(y + 2 * MARGIN)[x..])) {
                for ((value, &above), &below) in row.iter_mut().zip(above).zip(below) {
                    *value *= f32::from(above != 0.0 && below != 0.0);
                }
            }
        }
        Template::of(patch.values, REACH, 1)
    }

    /// The correlation at `warp`'s image of a point, and the best place near there if there is one.
    pub fn probe(&self, warp: &Warp, point: Point) -> (f64, Option<(Point, Peak)>) {
        let at = self.reference.to_full.inverse().apply(point);
        let Some(patch) = Template::cut(&self.reference.detail, &Affine::translation(at), REACH, 1) else {
            return (0.0, None);
        };
        let local = Affine::translation(at).then(&self.reference.to_full).then(&warp.near(point));
        let place = local.then(&self.moving.to_full.inverse());
        let correlation = f64::from(patch.correlation(&self.moving.detail, &place));
        let search = || {
            let peak = patch.slide_at(&self.moving.detail, &place, RADIUS).peak()?;
            Some((local.apply(peak.shift), peak))
        };
        (correlation, (correlation < 0.7).then(search).flatten())
    }
}

/// A shift is as certain as its peak is sharp and high. `turn` carries that from the reference's axes to the other's.
fn precision(peak: &Peak, turn: f64) -> [f64; 3] {
    let [xx, xy, yy] = peak.sharpness;
    let (sin, cos) = (2.0 * turn).sin_cos();
    let mean = (xx + yy) / 2.0;
    let half = (xx - yy) / 2.0;
    let (half, xy) = (half * cos - xy * sin, half * sin + xy * cos);
    [mean + half, xy, mean - half].map(|part| part * peak.correlation / (1.15 - peak.correlation))
}
