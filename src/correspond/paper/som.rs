//! The self-organizing map: each control point is a neuron, whose weights are a similarity.

use super::Scene;
use super::pose::Pose;
use crate::correspond::pixels::Template;
use crate::correspond::{Found, Stop};
use crate::error::Result;
use crate::geometry::{Affine, Point};

struct Neuron {
    point: Point,
    region: Option<Template>,
    /// In the coordinates of the whole image, so that neighbours which move together have equal weights.
    weights: Affine,
    /// The correlation under those weights.
    record: f32,
}

pub fn find(scene: &Scene, points: &[Point], stop: Stop) -> Result<Vec<Found>> {
    let mut random = fastrand::Rng::with_seed(scene.seed);
    let neuron = |&point: &Point| {
        let region = Template::cut(scene.reference, &Affine::translation(point), 4, 3);
        let mut neuron = Neuron { point, region, weights: Affine::IDENTITY, record: 0.0 };
        neuron.record = neuron.measure(scene, &Affine::IDENTITY);
        neuron
    };
    let mut neurons: Vec<Neuron> = points.iter().map(neuron).collect();
    let widest = (scene.reference.values.len() as f64).sqrt();
    for iteration in 0..scene.params.som_iterations {
        stop.check()?;
        let progress = iteration as f64 / scene.params.som_iterations as f64;
        let signal = signal(scene, &neurons, progress, &mut random);
        // Equation 2, among the neurons that the signal would improve; else the clearest one would win for ever.
        let responses = neurons.iter().map(|neuron| (neuron, neuron.measure(scene, &signal)));
        let winner = responses.filter(|(neuron, score)| *score > neuron.record).max_by(|a, b| a.1.total_cmp(&b.1));
        let Some(centre) = winner.map(|(neuron, _)| neuron.point) else { continue };
        let width = widest * 0.08f64.powf(progress);
        for neuron in &mut neurons {
            neuron.learn(scene, &signal, (-0.5 * (neuron.point.distance(centre) / width).powi(2)).exp());
        }
    }
    let found = |n: &Neuron| Found { at: n.weights.apply(n.point), score: scene.score(n.point, &n.weights) };
    Ok(neurons.iter().map(found).collect())
}

/// A random step from one neuron's weights, drawn as in very fast annealing: of any size at first, then mostly small.
fn signal(scene: &Scene, neurons: &[Neuron], progress: f64, random: &mut fastrand::Rng) -> Affine {
    let (a, b) = (&neurons[random.usize(..neurons.len())], &neurons[random.usize(..neurons.len())]);
    let source = if a.record > b.record { a } else { b };
    let temperature = 0.02 * 0.05f64.powf(progress);
    let size = temperature * ((1.0 + 1.0 / temperature).powf(random.f64()) - 1.0);
    let pixels = 2.0 * scene.params.max_displacement_px * size;
    let radians = 2.0 * size;
    let pose =
        Pose::of(&source.weights, source.point).moved(pixels, radians, scene.params, || 2.0 * random.f64() - 1.0);
    Affine::translation(-source.point).then(&pose.place(source.point))
}

impl Neuron {
    fn measure(&self, scene: &Scene, similarity: &Affine) -> f32 {
        let shift = similarity.apply(self.point) - self.point;
        match &self.region {
            _ if shift.x.abs().max(shift.y.abs()) > scene.params.max_displacement_px => -1.0,
            Some(region) => region.correlation(scene.moving, &Affine::translation(self.point).then(similarity)),
            None => 0.0,
        }
    }

    /// Equation 3. A neuron keeps its weights if the step would make its own match worse.
    fn learn(&mut self, scene: &Scene, signal: &Affine, rate: f64) {
        if rate < 0.05 {
            return;
        }
        let old = self.weights;
        let mix = |from: Point, to: Point| from + (to - from) * rate;
        let weights = Affine { x: mix(old.x, signal.x), y: mix(old.y, signal.y), shift: mix(old.shift, signal.shift) };
        let record = self.measure(scene, &weights);
        if record >= self.record {
            (self.weights, self.record) = (weights, record);
        }
    }
}
