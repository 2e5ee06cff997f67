//! Two aligned films as one picture.

use std::ops::Range;

use serde::Deserialize;
use utoipa::ToSchema;

use crate::geometry::{Affine, Covariance, Point};
use crate::imaging::{Grey, Pyramid, matching_levels};

/// Which of the films a picture shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Show {
    #[default]
    Both,
    Before,
    After,
}

/// Grey where the films agree, orange where only the earlier has bone, and blue where only the later has.
pub struct TwoColours {
    films: [LaidFilm; 2],
    /// For each film, what each of its grey levels is shown as: with bone light, and exposed as the earlier film is.
    tones: [[u8; 256]; 2],
    show: Show,
}

impl TwoColours {
    /// The films face right. `negative` says whether bone is dark on the earlier one, if that is known.
    pub fn new(films: [LaidFilm; 2], negative: Option<bool>, show: Show) -> Self {
        let [before, after] = &films;
        // Behind the face the head is thicker, so a positive film darkens towards the front.
        let forward = || before.sample().filter(|&(.., grey)| !is_padding(grey)).map(|(x, _, grey)| [x, grey.into()]);
        let negative = negative.unwrap_or_else(|| covariance(forward()) > 0.0);
        let shared = Vec::from_iter(before.sample().filter_map(|(x, y, grey)| Some([grey, after.at(x, y)?])));
        let unpadded = shared.iter().filter(|greys| !greys.iter().any(|&grey| is_padding(grey)));
        let opposed = covariance(unpadded.map(|greys| greys.map(usize::from))) < 0.0;

        let positive = [negative, negative != opposed]
            .map(|reversed| std::array::from_fn::<u8, 256, _>(|grey| if reversed { 255 - grey } else { grey } as u8));
        let mut histograms = [[0; 256]; 2];
        for (greys, film) in shared.iter().flat_map(|greys| [(greys, 0), (greys, 1)]) {
            histograms[film][usize::from(positive[film][usize::from(greys[film])])] += 1;
        }
        let exposure = matching_levels(histograms[1], histograms[0]);
        Self { films, tones: [positive[0], positive[1].map(|grey| exposure[usize::from(grey)])], show }
    }

    pub fn size(&self) -> [usize; 2] {
        self.films[0].grey.size()
    }

    pub fn paint(&self, y: usize, row: &mut [[u8; 3]]) {
        let [before, after] = &self.films;
        let shown = match self.show {
            Show::Both => 0..2,
            Show::Before => 0..1,
            Show::After => 1..2,
        };
        // The end of a film is no change in the patient, so where only one of the two reaches, it is dim and grey.
        let dimming = u8::from(self.show == Show::Both);
        // The columns in colour.
        let start = before.reach[y].start.max(after.reach[y].start);
        let end = if self.show == Show::Both { before.reach[y].end.min(after.reach[y].end).max(start) } else { start };
        row.fill([0; 3]);
        for (film, tones) in self.films[shown.clone()].iter().zip(&self.tones[shown]) {
            let Range { start: first, end: last } = film.reach[y];
            for x in (first..start.min(last)).chain(end..last) {
                row[x] = [tones[usize::from(film.grey.at(x, y))] >> dimming; 3];
            }
        }
        let greys = before.grey.row(y)[start..end].iter().zip(&after.grey.row(y)[start..end]);
        for (pixel, (&early, &late)) in row[start..end].iter_mut().zip(greys) {
            let early = self.tones[0][usize::from(early)];
            let late = self.tones[1][usize::from(late)];
            *pixel = [early, early.midpoint(late), late];
        }
    }
}

/// A film in the picture's pixels.
pub struct LaidFilm {
    grey: Grey,
    /// For each row, the columns that the film covers.
    reach: Vec<Range<usize>>,
}

impl LaidFilm {
    pub fn new(film: &Pyramid, to_film: &Affine, [width, height]: [usize; 2]) -> Self {
        let reach = |y: usize| {
            let is_on_film = |x: &usize| film.depth(to_film.apply(Point::new(*x as f64, y as f64))) >= 0.0;
            let start = (0..width).find(is_on_film).unwrap_or(width);
            start..(start..width).rfind(is_on_film).map_or(start, |last| last + 1)
        };
        Self { grey: film.warp(to_film, width, height), reach: (0..height).map(reach).collect() }
    }

    fn at(&self, x: usize, y: usize) -> Option<u8> {
        self.reach[y].contains(&x).then(|| self.grey.at(x, y))
    }

    /// Enough of its pixels for statistics, each as x, y and grey level.
    fn sample(&self) -> impl Iterator<Item = (usize, usize, u8)> + Clone {
        let rows = self.reach.iter().enumerate().step_by(5);
        rows.flat_map(move |(y, reach)| reach.clone().step_by(5).map(move |x| (x, y, self.grey.at(x, y))))
    }
}

/// Pure black and white may pad a film.
fn is_padding(grey: u8) -> bool {
    grey == 0 || grey == 255
}

fn covariance(pairs: impl Iterator<Item = [usize; 2]> + Clone) -> f64 {
    let pairs = pairs.map(|[a, b]| Point::new(a as f64, b as f64));
    let mean = Point::mean(pairs.clone());
    pairs.map(|pair| Covariance::along(pair - mean).xy).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_negative_with_another_exposure_is_grey_and_a_films_end_is_dim() {
        let shade = |x: usize, y: usize| (220 - x - y / 2) as u8;
        let before = Grey::from_fn(100, 100, shade);
        let after = Grey::from_fn(80, 100, |x, y| 250 - shade(x, y) + shade(x, y) / 8);
        let films = [&before, &after].map(|film| LaidFilm::new(&Pyramid::new(film), &Affine::IDENTITY, [110, 100]));
        let mut row = [[9; 3]; 110];
        TwoColours::new(films, None, Show::Both).paint(50, &mut row);
        for (x, &[early, _, late]) in row[..80].iter().enumerate() {
            assert!(early == shade(x, 50) && early.abs_diff(late) <= 3, "{x}: {early} and {late}");
        }
        assert_eq!([row[80], row[99], row[100]], [shade(80, 50) / 2, shade(99, 50) / 2, 0].map(|grey| [grey; 3]));
    }
}
