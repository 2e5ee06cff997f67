//! A score's `errors.csv`.

use crate::error::Result;
use crate::score::Score;
use crate::spreadsheet::{Cell, CsvWriter, finish_csv, texts};

/// CSV with a row for each point that has an error.
pub struct ErrorTable(CsvWriter);

impl ErrorTable {
    pub fn new() -> Result<Self> {
        let mut writer = CsvWriter::default();
        writer.row(texts(["image", "landmark", "error_mm"]))?;
        Ok(Self(writer))
    }

    pub fn of(score: &Score) -> Result<Self> {
        let mut table = Self::new()?;
        for (image, outcomes) in score.per_image.outcomes() {
            for (landmark, outcome) in score.per_landmark.iter().zip(outcomes) {
                if let Some(mm) = outcome.mm() {
                    table.add(image, &landmark.symbol, mm)?;
                }
            }
        }
        Ok(table)
    }

    pub fn add(&mut self, image: &str, landmark: &str, mm: f64) -> Result<()> {
        self.0.row([image.into(), landmark.into(), Cell::Decimal(mm)])
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        self.0.into_rows().map(finish_csv)
    }
}
