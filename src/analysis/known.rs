//! The landmarks that formulas can name: the catalogue's, then a clinic's own.

use serde::Serialize;
use utoipa::ToSchema;

use super::file::Declaration;
use crate::landmarks::catalog::{self, fold};
use crate::landmarks::is_number_label;

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct KnownLandmark {
    pub number: usize,
    pub symbol: String,
    pub name: String,
    /// Empty for a clinic's own landmark that was given none.
    pub definition: String,
}

#[derive(Clone, Debug)]
pub struct KnownLandmarks(Vec<KnownLandmark>);

const MAX_OWN: usize = 200;
const MAX_SYMBOL_BYTES: usize = 12;

impl KnownLandmarks {
    pub(super) fn of_catalog() -> Self {
        let known = |landmark: &catalog::Landmark| KnownLandmark {
            number: landmark.number,
            symbol: landmark.symbol.into(),
            name: landmark.name.into(),
            definition: landmark.definition.into(),
        };
        Self(catalog::ALL.iter().map(known).collect())
    }

    /// In order of number, from 1.
    pub fn all(&self) -> &[KnownLandmark] {
        &self.0
    }

    /// By symbol, name or alias, in any letter case. A bare number is none of these: it may be another protocol's.
    pub fn find(&self, label: &str) -> Option<&KnownLandmark> {
        let own = || {
            let label = fold(label);
            self.0[catalog::ALL.len()..].iter().find(|own| fold(&own.symbol) == label || fold(&own.name) == label)
        };
        catalog::by_name(label).map(|known| &self.0[known.number - 1]).or_else(own)
    }

    /// Several files may declare one landmark, so that each can stand alone. The error is the cause, in words.
    pub(super) fn declare(&mut self, declaration: &Declaration) -> Result<(), String> {
        let symbol = &declaration.symbol;
        let name = declaration.name.as_ref().unwrap_or(symbol);
        let plain = symbol.starts_with(|c: char| c.is_ascii_alphabetic())
            && symbol.chars().all(|c| c.is_ascii_alphanumeric() || "_'".contains(c));
        if !plain || symbol.len() > MAX_SYMBOL_BYTES || ["mid", "perpendicular", "turned"].contains(&symbol.as_str()) {
            return Err(format!("a symbol is a letter, then letters, digits, _ or ', up to {MAX_SYMBOL_BYTES} in all"));
        }
        if is_number_label(symbol) {
            return Err(format!("landmark files would read {symbol} as a number: choose another symbol"));
        }
        if fold(name).is_empty() {
            return Err(format!("the name of {symbol} needs a letter or a digit"));
        }
        match [self.find(symbol), self.find(name)] {
            [Some(known), Some(named)] if known == named && known.symbol == *symbol => Ok(()),
            [Some(known), _] | [_, Some(known)] => Err(format!(
                "{symbol}, {name}, would be taken for {}, {}: use that, or choose another symbol and name",
                known.symbol, known.name
            )),
            _ => self.add(symbol, name, declaration.definition.as_deref().unwrap_or_default()).map(drop),
        }
    }

    /// The index of the landmark that a formula means by `word`. One of the `labels` of a model or a tracing needs no
    /// declaration, and is known from here on.
    pub(super) fn resolve(&mut self, word: &str, labels: &[&str]) -> Result<usize, String> {
        match self.find(word) {
            Some(known) if known.symbol == word => Ok(known.number - 1),
            Some(known) => Err(format!("{word} is not a landmark: write {} for {}", known.symbol, known.name)),
            None if labels.contains(&word) => self.add(word, word, ""),
            None => {
                let symbols: Vec<_> = self.0.iter().map(|known| known.symbol.as_str()).collect();
                let symbols = symbols.join(" ");
                Err(format!("{word} is not a landmark: declare it under [[landmarks]], or use one of {symbols}"))
            }
        }
    }

    fn add(&mut self, symbol: &str, name: &str, definition: &str) -> Result<usize, String> {
        let index = self.0.len();
        if index >= catalog::ALL.len() + MAX_OWN {
            return Err(format!("there may be {MAX_OWN} landmarks of your own"));
        }
        let [symbol, name, definition] = [symbol, name, definition].map(String::from);
        self.0.push(KnownLandmark { number: index + 1, symbol, name, definition });
        Ok(index)
    }
}
