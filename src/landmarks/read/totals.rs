//! The rows of statistics that a spreadsheet's user, or ImageJ, puts under a table.

use crate::landmarks::catalog::fold;

/// What the rows so far hold, in each column.
#[derive(Default)]
pub struct ColumnTotals(Vec<Totals>);

#[derive(Clone, Copy, Default)]
struct Totals {
    count: f64,
    sum: f64,
    squares: f64,
    least: f64,
    most: f64,
}

impl ColumnTotals {
    #[inline]
    pub fn add(&mut self, column: usize, value: f64) {
        if self.0.len() <= column {
            self.0.resize(column + 1, Totals::default());
        }
        let totals = &mut self.0[column];
        totals.least = if totals.count > 0.0 { totals.least.min(value) } else { value };
        totals.most = if totals.count > 0.0 { totals.most.max(value) } else { value };
        totals.count += 1.0;
        totals.sum += value;
        totals.squares += value * value;
    }

    /// A film may be called Max or average, so a row is a summary only if its values are that statistic too.
    pub fn are_summed_up_by(&self, name: &str, values: impl Iterator<Item = (usize, f64)>) -> bool {
        if name.len() > "average".len() || !name.starts_with(char::is_alphabetic) {
            return false;
        }
        let statistic: fn(&Totals) -> f64 = match fold(name).as_str() {
            "sum" => |totals| totals.sum,
            "mean" | "average" | "avg" => |totals| totals.sum / totals.count,
            "sd" | "std" | "stdev" => {
                |totals| ((totals.squares - totals.sum.powi(2) / totals.count) / (totals.count - 1.0)).sqrt()
            }
            "min" | "minimum" => |totals| totals.least,
            "max" | "maximum" => |totals| totals.most,
            _ => return false,
        };
        // It may be rounded to whole pixels.
        let fits = |(column, value): (usize, f64)| {
            self.0.get(column).is_some_and(|totals| totals.count > 1.0 && (statistic(totals) - value).abs() <= 0.5)
        };
        values.map(fits).reduce(|all, next| all && next) == Some(true)
    }
}
