//! Template matching: each point alone, by the correlation of its template under a similarity.

use super::Scene;
use super::pose::{Pose, turns};
use crate::correspond::Found;
use crate::correspond::pixels::Template;
use crate::geometry::{Affine, Point};

pub fn find(scene: &Scene, point: Point) -> Found {
    let (pose, score) = best_pose(scene, point);
    Found { at: point + pose.shift, score: score.into() }
}

/// The template visits every pixel in range at a few turns; annealing then climbs from the best of those places.
///
/// Annealing alone would seldom meet a peak three pixels wide in a range of 160.
pub(super) fn best_pose(scene: &Scene, point: Point) -> (Pose, f32) {
    let reach = scene.params.template_size / 2;
    let Some(template) = Template::cut(scene.reference, &Affine::translation(point), reach, 1) else {
        return (Pose::IDENTITY, 0.0);
    };
    // Seeded by the point, so that its match doesn't depend on the other points or on the threads.
    let mut random = fastrand::Rng::with_seed(scene.seed ^ point.x.to_bits() ^ point.y.to_bits().rotate_left(32));
    let measure = |pose: &Pose| template.correlation(scene.moving, &pose.place(point));
    let mut chains: Vec<_> = starts(scene, point).into_iter().map(|pose| (pose, measure(&pose))).collect();
    // Each stage is cooler and longer than the last, and goes on with the better chains only.
    for (keep, steps, heat) in [(12, 20, 1.0), (3, 50, 0.6), (1, 120, 0.3)] {
        chains.sort_by(|a, b| b.1.total_cmp(&a.1));
        chains.truncate(keep);
        for best in &mut chains {
            let mut current = *best;
            for step in 0..steps {
                let heat = heat * 0.2f64.powf(f64::from(step) / f64::from(steps));
                let pose = current.0.moved(heat, 0.12 * heat, scene.params, || 2.0 * random.f64() - 1.0);
                let score = measure(&pose);
                if f64::from(score - current.1) > 0.01 * heat * heat * random.f64().ln() {
                    current = (pose, score);
                    *best = if score > best.1 { current } else { *best };
                }
            }
        }
    }
    chains.first().copied().unwrap_or((Pose::IDENTITY, 0.0))
}

fn starts(scene: &Scene, point: Point) -> Vec<Pose> {
    // Every other sample is enough to rank places, since the detail is smooth over a pixel.
    let reach = scene.params.template_size / 2;
    let step = if reach >= 8 { 2 } else { 1 };
    let turned = |turn: f64| {
        let place = Pose { turn: -turn, ..Pose::IDENTITY }.place(point);
        Some((turn, Template::cut(scene.reference, &place, reach / step, step)?))
    };
    let (turns, templates): (Vec<_>, Vec<_>) = turns(scene.params, 10.0).filter_map(turned).unzip();
    if templates.is_empty() {
        return Vec::new();
    }
    let radius = scene.params.max_displacement_px as usize;
    let (surface, whose) = Template::slide_best(&templates, scene.moving, point, radius);
    let rounding = Point::new(point.x.round(), point.y.round()) - point;
    let pose = |at: Point| Pose {
        shift: surface.shift(at) + rounding,
        turn: turns[usize::from(whose[at.y as usize * surface.plane.width + at.x as usize])],
        scale: 1.0,
    };
    surface.plane.maxima(2, 100).into_iter().map(pose).collect()
}
