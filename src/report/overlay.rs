//! The tracing drawn in the image's own pixels.

use maud::html;

use crate::analysis::AnalysisResult;
use crate::error::{Code, Error, Result};
use crate::geometry::{Affine, Point};
use crate::imaging::{Grey, Pyramid};
use crate::outline::seen_outside;
use crate::render::film;
use crate::render::overlay::{Mark, MarkKind, Overlay, Stroke};
use crate::render::svg::{self, Raster};
use crate::tracing::{FoundLandmark, Measured, Origin, OutlineView, half_axes};

/// With the film inside it, or transparent. For `analysis`, see [`overlay`].
pub fn overlay_svg(measured: &Measured, film: Option<&Pyramid>, analysis: Option<&str>) -> Result<String> {
    let image = &measured.detection.image;
    document(&overlay(measured, analysis)?, [image.width, image.height], film.map(Pyramid::image))
}

/// At the film's size.
pub fn overlay_png(measured: &Measured, film: &Pyramid, analysis: Option<&str>) -> Result<Vec<u8>> {
    png(&overlay(measured, analysis)?, film)
}

/// As [`overlay_svg`], but turned so that the head stands upright.
pub fn upright_svg(measured: &Measured, film: &Pyramid, analysis: Option<&str>) -> Result<String> {
    let (overlay, turned) = upright(measured, film, analysis)?;
    let film = turned.as_ref().unwrap_or(film);
    document(&overlay, film.size(), Some(film.image()))
}

/// As [`overlay_png`], but turned so that the head stands upright.
pub fn upright_png(measured: &Measured, film: &Pyramid, analysis: Option<&str>) -> Result<Vec<u8>> {
    let (overlay, turned) = upright(measured, film, analysis)?;
    png(&overlay, turned.as_ref().unwrap_or(film))
}

/// The upright overlay, and the turned film unless it stands upright already.
fn upright(measured: &Measured, film: &Pyramid, analysis: Option<&str>) -> Result<(Overlay, Option<Pyramid<'static>>)> {
    let turns = measured.detection.pose.map_or(0, |pose| pose.quarter_turns);
    let mut to_upright = Affine::IDENTITY;
    let mut size = film.size();
    for _ in 0..turns {
        // A quarter turn against the clock.
        to_upright = to_upright.then(&Affine::from_rows([[0.0, 1.0, 0.0], [-1.0, 0.0, (size[0] - 1) as f64]]));
        size.reverse();
    }
    let turned = (turns > 0).then(|| Pyramid::owning(film.warp(&to_upright.inverse(), size[0], size[1])));
    Ok((overlay(measured, analysis)?.transformed(&to_upright), turned))
}

fn png(overlay: &Overlay, film: &Pyramid) -> Result<Vec<u8>> {
    // A large JPEG is decoded at full size only now, which takes about as long as drawing the marks.
    let (marks, film) = rayon::join(|| Raster::of(&document(overlay, film.size(), None)?, 1.0), || film.image());
    marks?.png_over(|y, row| svg::paint_grey(film.row(y), row))
}

/// A width of 0 is that of a film that isn't known.
fn document(overlay: &Overlay, [width, height]: [usize; 2], film: Option<&Grey>) -> Result<String> {
    let [low, high] = overlay.bounds().unwrap_or_default();
    let size = match width {
        0 => Point::new(high.x.max(1.0), high.y.max(1.0)) * 1.15,
        _ => Point::new(width as f64, height as f64),
    };
    let pen = (low.distance(high) / 650.0).clamp(size.length() / 2000.0, size.length() / 650.0);
    // SVG puts the first pixel's corner at 0,0, where we put its centre.
    let body = html! {
        g transform="translate(0.5 0.5)" { @if let Some(grey) = film { (film::whole(grey)?) } (overlay.markup(pen)) }
    };
    Ok(svg::document(size.x.ceil(), size.y.ceil(), body))
}

/// The outlines and the points, with the lines of the analysis of that name, or of `all` or `none`; by default those of the first.
pub fn overlay(measured: &Measured, analysis: Option<&str>) -> Result<Overlay> {
    let mark = |landmark: &FoundLandmark| Mark {
        at: Point::new(landmark.x, landmark.y),
        label: landmark.symbol.clone(),
        ellipse: landmark.ellipse95.map(half_axes),
        kind: match landmark.origin {
            _ if landmark.is_doubtful() => MarkKind::Doubtful,
            Origin::Found | Origin::Derived => MarkKind::Found,
            Origin::Confirmed | Origin::Placed | Origin::Imported => MarkKind::Placed,
        },
    };
    let lines = drawn_analyses(measured, analysis)?.iter().flat_map(|analysis| &analysis.lines);
    Ok(Overlay {
        marks: measured.detection.landmarks.iter().map(mark).collect(),
        lines: lines.map(|&[x1, y1, x2, y2]| [Point::new(x1, y1), Point::new(x2, y2)]).collect(),
        outlines: strokes(&measured.detection.outlines),
        on_paper: false,
    })
}

/// Each outline as solid and dashed stretches, which share their ends.
pub(super) fn strokes<'a>(outlines: impl IntoIterator<Item = &'a OutlineView>) -> Vec<Stroke> {
    let mut strokes: Vec<Stroke> = Vec::new();
    for outline in outlines {
        let seen = seen_outside(&outline.unseen, outline.points.len());
        let points: Vec<_> = outline.points.iter().map(|&[x, y]| Point::new(x, y)).collect();
        let dashes: Vec<_> = seen.windows(2).map(|ends| !(ends[0] && ends[1])).collect();
        let mut first = 0;
        for steps in dashes.chunk_by(|a, b| a == b) {
            strokes.push(Stroke { points: points[first..=first + steps.len()].into(), dashed: steps[0] });
            first += steps.len();
        }
    }
    strokes
}

pub(super) fn drawn_analyses<'a>(measured: &'a Measured, name: Option<&str>) -> Result<&'a [AnalysisResult]> {
    let all = &measured.analyses[..];
    let Some(name) = name.map(|name| name.trim().to_lowercase()) else { return Ok(&all[..all.len().min(1)]) };
    match all.iter().position(|analysis| analysis.name.to_lowercase() == name) {
        Some(index) => Ok(&all[index..=index]),
        None if name == "all" => Ok(all),
        None if name == "none" => Ok(&[]),
        None => {
            let names: Vec<_> = all.iter().map(|analysis| analysis.name.as_str()).chain(["all", "none"]).collect();
            Err(Error::new(Code::InvalidField, format!("there is no such analysis: use one of {}", names.join(", "))))
        }
    }
}
