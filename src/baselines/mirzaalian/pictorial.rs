//! A pictorial structure: the landmarks form a tree with Gaussian links, so dynamic programming finds the cheapest
//! places for all of them exactly.

use serde::{Deserialize, Serialize};

use crate::baselines::gaussian::Gaussian;
use crate::geometry::Point;
use crate::simd::Simd;

/// A place that a landmark may take, and its cost.
pub type State = (Point, f32);

/// In a list of links, landmark 0 is the root and each parent comes before its children.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    parent: usize,
    child: usize,
    vector: Gaussian,
}

/// Prim's method. A link weighs the trace of its vector's covariance.
pub fn spanning_tree(landmarks: usize, vector: impl Fn(usize, usize) -> Gaussian) -> Vec<Link> {
    let link = |parent: usize, child: usize| Link { parent, child, vector: vector(parent, child) };
    let weight = |link: &Link| link.vector.spread.trace();
    let mut links = Vec::new();
    let mut offers = Vec::from_iter((1..landmarks).map(|child| link(0, child)));
    while let Some(best) = (0..offers.len()).min_by(|&a, &b| weight(&offers[a]).total_cmp(&weight(&offers[b]))) {
        let taken = offers.swap_remove(best);
        for offer in &mut offers {
            let other = link(taken.child, offer.child);
            if weight(&other) < weight(offer) {
                *offer = other;
            }
        }
        links.push(taken);
    }
    links
}

pub fn is_tree(links: &[Link], landmarks: usize) -> bool {
    let mut reached = std::collections::HashSet::from([0]);
    let grows = |link: &Link| reached.contains(&link.parent) && link.child < landmarks && reached.insert(link.child);
    links.len() + 1 == landmarks && links.iter().all(|link| link.vector.is_sound()) && links.iter().all(grows)
}

/// The place of each landmark, such that the costs of the states and of the links have the least sum.
pub fn solve(mut states: Vec<Vec<State>>, links: &[Link]) -> Vec<Point> {
    // From the leaves up, a state takes on the least that all below it can cost.
    for link in links.iter().rev() {
        let below = link.least_costs(&states[link.parent], &states[link.child]);
        states[link.parent].iter_mut().zip(below).for_each(|(state, below)| state.1 += below);
    }
    let mut places = vec![cheapest(states[0].iter().copied()); states.len()];
    for Link { parent, child, vector } in links {
        let linked = |&(place, cost): &State| (place, cost + vector.cost(place - places[*parent]) as f32);
        places[*child] = cheapest(states[*child].iter().map(linked));
    }
    places
}

pub fn cheapest(states: impl Iterator<Item = State>) -> Point {
    states.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default().0
}

impl Link {
    /// For each of the parent's states, the least cost of a child's state and the link to it.
    fn least_costs(&self, parents: &[State], children: &[State]) -> Vec<f32> {
        // In these coordinates the link's cost is a plain squared distance, which vector instructions take in bulk.
        let standard = self.vector.unstandardise().inverse();
        let plain = |place: Point| standard.apply_to_vector(place - children[0].0) * 0.5f64.sqrt();
        let expected = parents.iter().map(|parent| plain(parent.0 + self.vector.mean));
        let (xs, ys): (Vec<_>, Vec<_>) = expected.map(|at| (at.x as f32, at.y as f32)).unzip();
        let mut least = vec![f32::MAX; parents.len()];
        Simd::best().run(
            #[inline(always)]
            || {
                for &(place, cost) in children {
                    let child_x = plain(place).x as f32;
                    let child_y = plain(place).y as f32;
                    for ((least, x), y) in least.iter_mut().zip(&xs).zip(&ys) {
                        let total = cost + (x - child_x) * (x - child_x) + (y - child_y) * (y - child_y);
                        *least = if total < *least { total } else { *least };
                    }
                }
            },
        );
        least
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::baselines::every_choice;
    use crate::geometry::random::gaussian_point;

    #[test]
    fn no_tree_is_lighter_and_no_choice_of_places_is_cheaper() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let shapes = [(); 4].map(|()| [(); 5].map(|()| gaussian_point(&mut random) * 4.0));
            let vector = |from: usize, to: usize| Gaussian::fit(shapes.iter().map(|shape| shape[to] - shape[from]));
            let links = spanning_tree(5, vector);
            assert!(is_tree(&links, 5) && !is_tree(&Vec::from_iter(links.iter().map(|_| links[0].clone())), 5));
            let up = |parents: &[usize], landmark: usize| landmark.checked_sub(1).map_or(0, |child| parents[child]);
            let rooted = |parents: &Vec<usize>| (1..5).all(|start| (0..5).fold(start, |at, _| up(parents, at)) == 0);
            let weight =
                |parents: Vec<usize>| (1..5).map(|child| vector(up(&parents, child), child).spread.trace()).sum();
            let lightest = every_choice(vec![5; 4]).filter(rooted).map(weight).fold(f64::MAX, f64::min);
            assert!((links.iter().map(|link| link.vector.spread.trace()).sum::<f64>() - lightest).abs() < 1e-9);

            let mut state = || (gaussian_point(&mut random) * 4.0, 5.0 * random.f32());
            let states: Vec<Vec<_>> = (0..5).map(|_| (0..4).map(|_| state()).collect()).collect();
            let total = |chosen: &[State]| {
                let linked = links.iter().map(|link| link.vector.cost(chosen[link.child].0 - chosen[link.parent].0));
                linked.chain(chosen.iter().map(|state| state.1.into())).sum::<f64>()
            };
            let all = every_choice(vec![4; 5]).map(|choice| Vec::from_iter((0..5).map(|i| states[i][choice[i]])));
            let best = all.min_by(|a, b| total(a).total_cmp(&total(b))).unwrap();
            assert_eq!(solve(states, &links), Vec::from_iter(best.into_iter().map(|state| state.0)));
        }
    }
}
