//! Tells a millimetre ruler from a plain comb by its longer fifth or tenth marks.

use super::marks::Run;
use super::view::View;

/// How much longer than its neighbours a long mark is, at least.
const LONGER: f64 = 1.15;
const STEP_MM: f64 = 0.15;
const MAX_STEPS: i32 = 30;

pub fn shows_millimetres(run: &Run) -> bool {
    // Wires show bright and slots dark, and a negative swaps the two.
    let troughs = run.crests.iter().map(|y| y - run.pitch / 2.0).chain(run.crests.last().map(|y| y + run.pitch / 2.0));
    [run.crests.clone(), troughs.collect()].iter().any(|marks| {
        let lengths: Vec<_> = marks.iter().map(|&y| length(&run.view, y, run.pitch)).collect();
        let long: Vec<_> = (0..lengths.len()).map(|index| is_long(&lengths, index)).collect();
        [5, 10].into_iter().any(|every| (0..every).any(|first| repeats(&long, first, every)))
    })
}

/// How far the mark at `y` stands out from the gaps on both sides of it.
fn length(view: &View, y: f64, pitch: f64) -> f64 {
    let contrasts = |x: f64| {
        let mark = view.at(x, y);
        [mark - view.at(x, y - pitch / 2.0), mark - view.at(x, y + pitch / 2.0)]
    };
    let full = contrasts(0.0).iter().sum::<f64>() / 2.0;
    let reach = |step: f64| {
        let shares = (1..=MAX_STEPS).map(|index| {
            let [above, below] = contrasts(f64::from(index) * step);
            (above / full).min(below / full)
        });
        // A soft threshold gives lengths finer than the step.
        shares.take_while(|&share| share > 0.2).map(|share| ((share - 0.2) / 0.3).min(1.0)).sum::<f64>()
    };
    (1.0 + reach(STEP_MM) + reach(-STEP_MM)) * STEP_MM
}

fn is_long(lengths: &[f64], index: usize) -> bool {
    let around = index.saturating_sub(3)..lengths.len().min(index + 4);
    let mut neighbours: Vec<_> = around.filter(|&other| other != index).map(|other| lengths[other]).collect();
    neighbours.sort_by(f64::total_cmp);
    lengths[index] > LONGER * neighbours[neighbours.len() / 2]
}

/// Whether the long marks are those at `first`, `first + every` and so on, with one fault allowed for every three.
fn repeats(long: &[bool], first: usize, every: usize) -> bool {
    let (mut hits, mut faults) = (0, 0);
    for (index, &is_long) in long.iter().enumerate() {
        let due = index % every == first;
        // The outermost may be the ruler's end rather than a mark.
        let outermost = index == 0 || index == long.len() - 1;
        hits += usize::from(due && is_long);
        faults += usize::from(due != is_long && !outermost);
    }
    hits >= 2 && faults <= hits / 3
}
