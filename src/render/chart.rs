//! Line, bar and scatter charts as SVG. A value that isn't finite leaves a gap.

use indexmap::IndexSet;
use maud::{Markup, html};

use super::svg::{self, short};
use super::text;

#[derive(Clone, Copy, Debug, Default)]
pub struct Chart<'a> {
    pub title: &'a str,
    pub x_label: &'a str,
    pub y_label: &'a str,
    /// Fixed ends of the value axis, such as 0 to 100. By default it covers zero and the data.
    pub y_range: Option<[f64; 2]>,
}

/// `values` are `[x, y]` pairs for lines, and one height for each category for bars.
#[derive(Clone, Debug)]
pub struct Series<T> {
    pub name: String,
    pub values: Vec<T>,
}

impl Chart<'_> {
    pub fn lines(&self, series: &[Series<[f64; 2]>]) -> String {
        let all = || series.iter().flat_map(|series| &series.values);
        let x_axis = Axis::covering(all().map(|p| p[0]), LEFT, RIGHT);
        let y_axis = self.y_axis(all().map(|p| p[1]));
        let place = |p: &[f64; 2]| (x_axis.place(p[0]), y_axis.place(p[1]));
        let path = |run: &[[f64; 2]]| run.iter().map(place).map(|(x, y)| format!("{x},{y} ")).collect::<String>();
        let marks = html! {
            (x_axis.labels_below())
            @for (index, series) in series.iter().enumerate() {
                @for run in series.values.split(|p| !(p[0] + p[1]).is_finite()).filter(|run| !run.is_empty()) {
                    polyline points=(path(run)) fill="none" stroke=(colour(index)) stroke-width="2"
                        stroke-dasharray=[(index / COLOURS.len() % 2 == 1).then_some("6 4")] {}
                    @if run.len() <= 30 {
                        @for (x, y) in run.iter().map(place) { circle cx=(x) cy=(y) r="3" fill=(colour(index)) {} }
                    }
                }
            }
        };
        self.assemble(&y_axis, series, marks)
    }

    pub fn bars(&self, categories: &[impl AsRef<str>], series: &[Series<f64>]) -> String {
        let y_axis = self.y_axis(series.iter().flat_map(|series| series.values.iter().copied()));
        let slot = (RIGHT - LEFT) / categories.len() as f64;
        let bar = slot * 0.8 / series.len() as f64;
        let base = y_axis.place(0.0);
        let label_every = (28.0 / slot).ceil().max(1.0);
        let marks = html! {
            @for (place, category) in categories.iter().enumerate().step_by(label_every as usize) {
                text x=(short(LEFT + slot * (place as f64 + 0.5))) y=(BOTTOM + 18.0) text-anchor="middle" {
                    (text::fit(category.as_ref(), SIZE, false, slot * label_every - 2.0))
                }
            }
            @for (index, series) in series.iter().enumerate() {
                @for (place, value) in series.values.iter().take(categories.len()).enumerate() {
                    @if value.is_finite() {
                        @let (x, y) = (LEFT + slot * (place as f64 + 0.1) + bar * index as f64, y_axis.place(*value));
                        rect x=(short(x)) y=(y.min(base)) width=(short(bar)) height=(short((y - base).abs()))
                            fill=(colour(index)) {}
                    }
                }
            }
        };
        self.assemble(&y_axis, series, marks)
    }

    /// Points, and a labelled line across at each level. The first line is solid, and the others dashed.
    pub fn scatter(&self, points: &[[f64; 2]], levels: &[(String, f64)]) -> String {
        const LABEL_WIDTH: f64 = 112.0;
        let x_axis = Axis::covering(points.iter().map(|p| p[0]), LEFT, RIGHT - LABEL_WIDTH);
        let y_axis = self.y_axis(points.iter().map(|p| p[1]).chain(levels.iter().map(|level| level.1)));
        // Points that share a pixel are drawn once, which bounds the picture however many there are.
        let finite = points.iter().filter(|p| (p[0] + p[1]).is_finite());
        let places: IndexSet<_> =
            finite.map(|p| [x_axis.place(p[0]), y_axis.place(p[1])].map(|at| at.round() as u16)).collect();
        let first = levels.first().map_or(0.0, |level| y_axis.place(level.1));
        let marks = html! {
            (x_axis.labels_below())
            g fill=(colour(0)) fill-opacity="0.6" { @for [x, y] in places { circle cx=(x) cy=(y) r="3" {} } }
            @for (index, (label, value)) in levels.iter().enumerate() {
                @let y = y_axis.place(*value);
                line x1=(LEFT) x2=(RIGHT - LABEL_WIDTH) y1=(y) y2=(y) stroke=(colour(1)) stroke-width="1.5"
                    stroke-dasharray=[(index > 0).then_some("6 4")] {}
                // Labels of levels that lie close keep clear of the first's.
                @let side = if *value < levels[0].1 { 1.0 } else { -1.0 };
                @let y = if index > 0 { first + side * (y - first).abs().max(SIZE + 2.0) } else { y };
                text x=(RIGHT - LABEL_WIDTH + 6.0) y=(y + 4.0) fill=(colour(1))
                    stroke="#fff" stroke-width="5" paint-order="stroke" {
                    (text::fit(label, SIZE, false, WIDTH - RIGHT + LABEL_WIDTH - 8.0))
                }
            }
        };
        self.assemble::<()>(&y_axis, &[], marks)
    }

    fn y_axis(&self, values: impl Iterator<Item = f64>) -> Axis {
        match self.y_range {
            Some(ends) => Axis::covering(ends.into_iter(), BOTTOM, TOP),
            None => Axis::covering(values.chain([0.0]), BOTTOM, TOP),
        }
    }

    fn assemble<T>(&self, y_axis: &Axis, series: &[Series<T>], marks: Markup) -> String {
        let column = (RIGHT - LEFT) / 4.0;
        let height = BOTTOM + 56.0 + 20.0 * series.len().div_ceil(4) as f64;
        let body = html! {
            title { (text::clean(self.title)) }
            rect width=(WIDTH) height=(height) fill="#fff" {}
            g font-size=(SIZE) fill="#33404d" {
                text x=(LEFT) y="24" font-size="15" font-weight="bold" {
                    (text::fit(self.title, 15.0, true, RIGHT - LEFT))
                }
                @for (y, label) in y_axis.ticks() {
                    line x1=(LEFT) x2=(RIGHT) y1=(y) y2=(y) stroke="#e1e6eb" {}
                    text x=(LEFT - 8.0) y=(y + 4.0) text-anchor="end" { (label) }
                }
                (marks)
                path d={ "M" (LEFT) " " (TOP) "V" (BOTTOM) "H" (RIGHT) } fill="none" stroke="#7b8794" {}
                text x=((LEFT + RIGHT) / 2.0) y=(BOTTOM + 38.0) text-anchor="middle" {
                    (text::fit(self.x_label, SIZE, false, RIGHT - LEFT))
                }
                text transform={ "translate(18 " ((TOP + BOTTOM) / 2.0) ") rotate(-90)" } text-anchor="middle" {
                    (text::fit(self.y_label, SIZE, false, BOTTOM - TOP))
                }
                @for (index, series) in series.iter().enumerate() {
                    @let (x, y) = (LEFT + column * (index % 4) as f64, BOTTOM + 62.0 + 20.0 * (index / 4) as f64);
                    rect x=(x) y=(y - 10.0) width="11" height="11" rx="2" fill=(colour(index)) {}
                    text x=(x + 16.0) y=(y) { (text::fit(&series.name, SIZE, false, column - 24.0)) }
                }
            }
        };
        svg::document(WIDTH, height, body)
    }
}

const WIDTH: f64 = 720.0;
const LEFT: f64 = 68.0;
const RIGHT: f64 = 696.0;
const TOP: f64 = 42.0;
const BOTTOM: f64 = 330.0;
const SIZE: f64 = 12.0;

/// After Okabe and Ito: distinct under the common kinds of colour blindness.
const COLOURS: [&str; 8] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#999999"];

fn colour(index: usize) -> &'static str {
    COLOURS[index % COLOURS.len()]
}

/// Runs from `first` to `last` times `step`, which is 1, 2 or 5 times a power of ten.
struct Axis {
    first: f64,
    last: f64,
    step: f64,
    ends: [f64; 2],
}

impl Axis {
    fn covering(values: impl Iterator<Item = f64>, from: f64, to: f64) -> Self {
        let spans = values.filter(|value| value.is_finite()).map(|value| (value, value));
        let (low, high) = spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        let high = if high - low > 1e-9 { high } else { low + 1.0 };
        let rough = (high - low) / 8.0;
        let power = 10f64.powf(rough.log10().floor());
        let step = power * [1.0, 2.0, 5.0].into_iter().find(|factor| power * factor >= rough).unwrap_or(10.0);
        Self { first: (low / step + 1e-9).floor(), last: (high / step - 1e-9).ceil(), step, ends: [from, to] }
    }

    fn place(&self, value: f64) -> f64 {
        let share = ((value / self.step - self.first) / (self.last - self.first)).clamp(0.0, 1.0);
        short(self.ends[0] + (self.ends[1] - self.ends[0]) * share)
    }

    fn labels_below(&self) -> Markup {
        html! { @for (x, label) in self.ticks() { text x=(x) y=(BOTTOM + 18.0) text-anchor="middle" { (label) } } }
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10() - 1e-9).ceil().max(0.0) as usize;
        let values = (0..=(self.last - self.first) as usize).map(|index| (self.first + index as f64) * self.step + 0.0);
        values.map(move |value| (self.place(value), format!("{value:.decimals$}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_cover_the_data() {
        let labels = |low, high| Axis::covering([low, high].into_iter(), 0.0, 1.0).ticks().map(|t| t.1).collect();
        let joined = |labels: Vec<String>| labels.join(" ");
        assert_eq!(joined(labels(0.0, 100.0)), "0 20 40 60 80 100");
        assert_eq!(joined(labels(-0.13, 0.31)), "-0.2 -0.1 0.0 0.1 0.2 0.3 0.4");
        assert_eq!(joined(labels(f64::NAN, f64::INFINITY)), "0.0 0.2 0.4 0.6 0.8 1.0");
    }

    #[test]
    fn odd_names_and_missing_values_still_draw() {
        let name = || "</text><script>\u{0}&".to_owned();
        let chart = Chart { title: &name(), ..Chart::default() };
        let lines = chart.lines(&[Series { name: name(), values: vec![[0.0, 1.0], [1.0, f64::NAN], [2.0, -3.0]] }]);
        let bars = chart.bars(&[name(), name()], &[Series { name: name(), values: vec![2.0, f64::NAN] }]);
        for picture in [lines, bars, chart.lines(&[]), chart.bars(&[""; 0], &[])] {
            assert!(!picture.contains("<script") && !picture.contains("NaN"), "{picture}");
            assert_eq!(image::load_from_memory(&svg::to_png(&picture, 0.5).unwrap()).unwrap().width(), 360);
        }
    }
}
