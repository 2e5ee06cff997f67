//! The most representative pairs: optimal assignments tie every landmark to about as many others, at the least cost.

/// Above any sum of real costs.
const FORBIDDEN: f64 = 1e7;

/// Each round assigns to every landmark another, with which it has no tie yet. A pair's lower index comes first.
pub fn pairs(mut costs: Vec<Vec<f64>>, rounds: usize) -> Vec<[usize; 2]> {
    costs.iter_mut().enumerate().for_each(|(landmark, row)| row[landmark] = FORBIDDEN);
    let mut pairs = Vec::new();
    for _ in 0..rounds {
        for (column, row) in assign(&costs).into_iter().enumerate() {
            if costs[row][column] < FORBIDDEN {
                (costs[row][column], costs[column][row]) = (FORBIDDEN, FORBIDDEN);
                pairs.push([row.min(column), row.max(column)]);
            }
        }
    }
    pairs
}

/// The Hungarian method: the row of each column in the cheapest assignment.
///
/// Rows enter one at a time, along the shortest path of displacements. Prices on rows and columns keep every reduced
/// cost from being negative, so Dijkstra's search finds that path.
fn assign(costs: &[Vec<f64>]) -> Vec<usize> {
    let size = costs.len();
    // The extra column holds the row that is entering.
    let mut row_prices = vec![0.0; size];
    let mut column_prices = vec![0.0; size + 1];
    let mut holders = vec![None; size + 1];
    for entering in 0..size {
        holders[size] = Some(entering);
        let mut slack = vec![f64::MAX; size + 1];
        let mut before = vec![size; size];
        let mut reached = vec![false; size + 1];
        let mut column = size;
        while let Some(row) = holders[column] {
            reached[column] = true;
            let mut nearest = size;
            for other in (0..size).filter(|&other| !reached[other]) {
                let reduced = costs[row][other] - row_prices[row] - column_prices[other];
                if reduced < slack[other] {
                    (slack[other], before[other]) = (reduced, column);
                }
                if slack[other] < slack[nearest] {
                    nearest = other;
                }
            }
            let step = slack[nearest];
            for other in 0..=size {
                match holders[other].filter(|_| reached[other]) {
                    Some(row) => {
                        (row_prices[row], column_prices[other]) = (row_prices[row] + step, column_prices[other] - step)
                    }
                    None => slack[other] -= step,
                }
            }
            column = nearest;
        }
        while column != size {
            holders[column] = holders[before[column]];
            column = before[column];
        }
    }
    holders.into_iter().take(size).flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::baselines::every_choice;

    #[test]
    fn no_permutation_is_cheaper() {
        let mut random = fastrand::Rng::with_seed(1);
        for size in (1..=5).cycle().take(100) {
            let costs: Vec<Vec<_>> =
                (0..size).map(|_| (0..size).map(|_| f64::from(random.u8(..9))).collect()).collect();
            let total = |rows: &[usize]| rows.iter().enumerate().map(|(column, &row)| costs[row][column]).sum::<f64>();
            let permutes = |rows: &Vec<usize>| (0..size).all(|row| rows.contains(&row));
            let least =
                every_choice(vec![size; size]).filter(permutes).map(|rows| total(&rows)).fold(f64::MAX, f64::min);
            let rows = assign(&costs);
            assert!(permutes(&rows) && total(&rows) == least);
        }
    }

    #[test]
    fn rounds_never_repeat_a_pair() {
        let line = |size: u8| (0..size).map(|a| (0..size).map(|b| f64::from(a.abs_diff(b))).collect()).collect();
        assert_eq!(pairs(line(4), 1), [[0, 1], [2, 3]]);
        let mut all = pairs(line(3), 4);
        all.sort();
        assert_eq!(all, [[0, 1], [0, 2], [1, 2]]);
    }
}
