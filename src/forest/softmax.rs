use super::CELLS;
use crate::simd::Simd;

/// Each cell's share. `elsewhere` is the logit of a further outcome that takes its own share, if there is one.
pub fn softmax(logits: &[f32; CELLS], elsewhere: Option<f32>) -> [f32; CELLS] {
    Simd::best().run(
        #[inline(always)]
        || {
            let larger = |a: f32, b: f32| if a > b { a } else { b };
            let peak = larger(fold(logits, larger), elsewhere.unwrap_or(f32::MIN));
            let mut weights = *logits;
            for weight in &mut weights {
                *weight = exp(*weight - peak);
            }
            let share = 1.0 / (fold(&weights, |a, b| a + b) + elsewhere.map_or(0.0, |logit| exp(logit - peak)));
            weights.iter_mut().for_each(|weight| *weight *= share);
            weights
        },
    )
}

/// In 16 lanes, so that it can be vector code.
#[inline(always)]
fn fold(values: &[f32; CELLS], join: impl Fn(f32, f32) -> f32) -> f32 {
    let rows = values.as_chunks::<16>().0;
    let lanes = rows[1..].iter().fold(rows[0], |lanes, row| std::array::from_fn(|lane| join(lanes[lane], row[lane])));
    lanes[1..].iter().fold(lanes[0], |a, &b| join(a, b))
}

/// Within 0.1% for the powers that count, all at most 0. Unlike the system's, it is vector code and the same everywhere.
#[inline(always)]
fn exp(power: f32) -> f32 {
    // The floor keeps the tails out of the slow denormal numbers.
    let small = if power > -30.0 { power / 64.0 } else { -30.0 / 64.0 };
    let series = 1.0 + small * (1.0 + small * (0.5 + small * (1.0 / 6.0 + small * (1.0 / 24.0))));
    (0..6).fold(series, |value, _| value * value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_exact_softmax() {
        let mut random = fastrand::Rng::with_seed(1);
        for elsewhere in [None, Some(0.0), Some(9.0)] {
            let logits: [f32; CELLS] = std::array::from_fn(|_| random.f32() * 60.0 - 55.0);
            let total: f32 = logits.iter().chain(&elsewhere).map(|logit| logit.exp()).sum();
            for (share, logit) in softmax(&logits, elsewhere).into_iter().zip(logits) {
                assert!((share - logit.exp() / total).abs() < 1e-3 * share + 1e-9, "{logit}");
            }
        }
    }
}
