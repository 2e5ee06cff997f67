//! `{"151": [[x, y], ...]}`, with each image's points as a list or by label.

use super::piece::{self, Object, Parsed, Piece};
use crate::landmarks::read::{Builder, Place};

pub fn read(builder: &mut Builder, place: Place, object: &Object) -> Parsed {
    if is_points(object.whole) {
        return read_image(builder, place, place.file, object.whole);
    }
    for (name, points) in object.entries() {
        read_image(builder, place, name, points).unwrap_or_else(|cause| builder.fault(place, cause));
    }
    Ok(())
}

pub fn read_image(builder: &mut Builder, place: Place, name: &str, points: Piece) -> Parsed {
    let image = builder.new_image(place, name);
    read_points(builder, place, image, points).map_err(|cause| format!("image {name}: {cause}"))
}

/// A point's label is its key, or one of its own fields, or else its position.
pub fn read_points(builder: &mut Builder, place: Place, image: Option<usize>, points: Piece) -> Parsed {
    let mut labelled = false;
    piece::each(points, |number, key, point| {
        let own = || Object::of(point).ok()?.text(&["symbol", "landmark", "label", "name", "number"]);
        let label = key.or_else(|| point.get().starts_with('{').then(own)?);
        // Among labelled points, a null is just absent.
        if label.is_none() && labelled {
            return if piece::is_null(point) { Ok(()) } else { Err(format!("point {number} needs a label too")) };
        }
        labelled = label.is_some();
        let column = match label {
            Some(label) => builder.column(place, &label),
            None => builder.next_column(place, image),
        };
        builder.point(place, image, column, piece::point(point));
        Ok(())
    })
}

/// Whether a list or an object holds the points of one image, going by its first item that isn't null.
pub fn is_points(piece: Piece) -> bool {
    let mut found = false;
    let _stopped = piece::each(piece, |_, _, item| {
        found = matches!(piece::point(item), [Ok(Some(_)), _]);
        if piece::is_null(item) { Ok(()) } else { Err(String::new()) }
    });
    found
}
