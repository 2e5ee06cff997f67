//! The JSON formats, told apart by their keys.

mod own;
mod piece;
mod plain;
mod tools;

use piece::{Object, Parsed, Piece};

use super::{Builder, Place};

pub fn is_json(text: &str) -> bool {
    let mut letters = text.chars().filter(|c| !c.is_whitespace());
    // A table's title may be in brackets too.
    matches!((letters.next(), letters.next()), (Some('{'), _) | (Some('['), Some('[' | '{' | ']')))
}

/// Reads one document, or one a line.
pub fn read(builder: &mut Builder, name: &str, text: &str) {
    let mut documents = serde_json::Deserializer::from_str(text).into_iter::<Piece>();
    let mut line = 1;
    let mut counted = 0;
    while let Some(document) = documents.next() {
        let document = match document {
            Ok(document) => document,
            Err(error) => return builder.fault(Place::file(name), syntax_fault(text, &error)),
        };
        let start = documents.byte_offset() - document.get().len();
        line += text[counted..start].matches('\n').count();
        counted = start;
        let alone = text.trim().len() == document.get().len();
        let place = if alone { Place::file(name) } else { Place::file(name).at("line", line) };
        if let Err(cause) = read_document(builder, place, document) {
            builder.fault(place, cause);
        }
    }
}

fn read_document(builder: &mut Builder, place: Place, document: Piece) -> Parsed {
    if document.get().starts_with('{') {
        return read_object(builder, place, &Object::of(document)?);
    }
    if plain::is_points(document) {
        return plain::read_image(builder, place, place.file, document);
    }
    piece::each(document, |number, _, item| {
        let place = place.at("item", number);
        if let Err(cause) = Object::of(item).and_then(|object| read_object(builder, place, &object)) {
            builder.fault(place, cause);
        }
        Ok(())
    })
}

fn read_object(builder: &mut Builder, place: Place, object: &Object) -> Parsed {
    let has = |key| object.get(key).is_some();
    if has("markups") {
        tools::slicer(builder, place, object)
    } else if has("shapes") {
        tools::labelme(builder, place, object)
    } else if has("annotations") && has("images") {
        tools::coco(builder, place, object)
    } else if has("annotations") && has("data") {
        tools::label_studio(builder, place, object)
    } else if has("keypoints") && has("image_id") {
        tools::coco_result(builder, place, object)
    } else if has("points") && (has("type") || has("version")) {
        tools::grand_challenge(builder, place, object)
    } else if has("landmarks") || has("result") || has("error") {
        own::read(builder, place, object)
    } else {
        plain::read(builder, place, object)
    }
}

fn syntax_fault(text: &str, error: &serde_json::Error) -> String {
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    // Python writes these, though JSON has no such words.
    match ["NaN", "Infinity"].into_iter().find(|word| rest.starts_with(word)) {
        Some(word) => {
            format!("line {}: {word} is not a finite number (write null for an unlabelled point)", error.line())
        }
        None if error.is_eof() => format!("the JSON is cut off at line {}", error.line()),
        None => format!("this is not valid JSON: {error}"),
    }
}
