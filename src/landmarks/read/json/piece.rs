//! JSON taken apart one level at a time. A tree of a whole file would take ten times its size, and hide repeated keys.

use std::fmt;

use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::landmarks::read::builder::{Coordinate, MAX_IMAGES};

pub type Piece<'a> = &'a RawValue;

/// Fails with the cause of a fault.
pub type Parsed<T = ()> = Result<T, String>;

pub struct Object<'a> {
    pub whole: Piece<'a>,
    entries: Vec<(String, Piece<'a>)>,
}

impl<'a> Object<'a> {
    pub fn of(whole: Piece<'a>) -> Parsed<Self> {
        if !whole.get().starts_with('{') {
            return Err(format!("{:.40} is not an object", whole.get()));
        }
        let mut entries = Vec::new();
        each(whole, |number, key, value| {
            entries.extend(key.map(|key| (key, value)));
            if number > MAX_IMAGES { Err(format!("an object may have {MAX_IMAGES} keys")) } else { Ok(()) }
        })?;
        Ok(Self { whole, entries })
    }

    pub fn entries(&self) -> &[(String, Piece<'a>)] {
        &self.entries
    }

    /// In any letter case. Null counts as absent.
    pub fn get(&self, key: &str) -> Option<Piece<'a>> {
        self.entry(key).filter(|value| !is_null(value))
    }

    fn entry(&self, key: &str) -> Option<Piece<'a>> {
        self.entries.iter().find(|(own, _)| own.eq_ignore_ascii_case(key)).map(|entry| entry.1)
    }

    pub fn need(&self, key: &str) -> Parsed<Piece<'a>> {
        self.get(key).ok_or_else(|| format!("\"{key}\" is missing"))
    }

    /// The first of `keys` that holds a string or a number.
    pub fn text(&self, keys: &[&str]) -> Option<String> {
        keys.iter().find_map(|key| text(self.get(key)?))
    }

    pub fn size(&self, keys: [&str; 2]) -> Option<[usize; 2]> {
        let [width, height] = keys.map(|key| self.text(&[key])?.parse().ok());
        Some([width?, height?])
    }
}

/// Visits the items of a list or the entries of an object, counting from 1, until one fails.
pub fn each<'a>(piece: Piece<'a>, visit: impl FnMut(usize, Option<String>, Piece<'a>) -> Parsed) -> Parsed {
    if !piece.get().starts_with(['[', '{']) {
        return Err(format!("{:.40} is not a list", piece.get()));
    }
    let mut outcome = Ok(());
    let walked = piece.deserialize_any(Each(visit, &mut outcome));
    outcome.and(walked.map_err(|error| error.to_string()))
}

struct Each<'o, F>(F, &'o mut Parsed);

impl<'a, F: FnMut(usize, Option<String>, Piece<'a>) -> Parsed> Each<'_, F> {
    fn walk<E>(mut self, mut next: impl FnMut() -> Result<Option<(Option<String>, Piece<'a>)>, E>) -> Result<(), E> {
        let mut number = 0;
        while self.1.is_ok()
            && let Some((key, item)) = next()?
        {
            number += 1;
            *self.1 = self.0(number, key, item);
        }
        Ok(())
    }
}

impl<'a, F: FnMut(usize, Option<String>, Piece<'a>) -> Parsed> Visitor<'a> for Each<'_, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list or an object")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<(), A::Error> {
        self.walk(|| Ok(items.next_element()?.map(|item| (None, item))))
    }

    fn visit_map<A: MapAccess<'a>>(self, mut entries: A) -> Result<(), A::Error> {
        self.walk(|| Ok(entries.next_entry()?.map(|(key, item)| (Some(key), item))))
    }
}

/// The items of a list that should be short.
pub fn items(piece: Piece<'_>, most: usize) -> Parsed<Vec<Piece<'_>>> {
    let mut items = Vec::new();
    each(piece, |number, _, item| {
        items.push(item);
        if number > most { Err(format!("a list has more than the {most} items that belong in it")) } else { Ok(()) }
    })?;
    Ok(items)
}

pub fn is_null(piece: Piece) -> bool {
    piece.get() == "null"
}

pub fn text(piece: Piece) -> Option<String> {
    serde_json::from_str(piece.get()).ok().or_else(|| piece.get().parse::<f64>().ok().map(|number| number.to_string()))
}

/// A number, even in quotes, or null.
pub fn coordinate(piece: Piece) -> Coordinate {
    match piece.get().trim_matches('"').trim() {
        "null" | "" => Ok(None),
        text => text.parse().map(Some).map_err(|_| format!("{:.40} is not a number", piece.get())),
    }
}

/// `[x, y]`, `{"x": x, "y": y}`, `{"value": {"x": x, "y": y}}` or null.
pub fn point(piece: Piece) -> [Coordinate; 2] {
    // Nearly every point is two bare numbers, which need no second pass of the parser.
    if let Some((x, y)) = piece.get().strip_prefix('[').and_then(|rest| rest.strip_suffix(']')?.split_once(','))
        && let (Ok(x), Ok(y)) = (x.trim_ascii().parse(), y.trim_ascii().parse())
    {
        return [Ok(Some(x)), Ok(Some(y))];
    }
    let axes = match piece.get().as_bytes()[0] {
        b'n' => return [Ok(None), Ok(None)],
        b'{' => Object::of(piece).ok().and_then(|outer| {
            let object = outer.get("value").and_then(|value| Object::of(value).ok()).unwrap_or(outer);
            Some([object.entry("x")?, object.entry("y")?])
        }),
        _ => serde_json::from_str::<[Piece; 2]>(piece.get()).ok(),
    };
    match axes {
        Some(axes) => axes.map(coordinate),
        None => [Err(format!("{:.40} is not a pair [x, y]", piece.get())), Ok(None)],
    }
}
