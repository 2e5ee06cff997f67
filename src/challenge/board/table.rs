use super::{Board, Entry};
use crate::challenge::Rounded;
use crate::error::{Error, Result};
use crate::landmarks::spreadsheet_text;

impl Board {
    /// The limits of SDR that the entries have.
    pub fn limits(&self) -> Vec<&str> {
        self.entries.iter().take(1).flat_map(|entry| entry.figures.sdr.keys()).map(String::as_str).collect()
    }

    /// The landmarks that the entries have.
    pub fn landmarks(&self) -> Vec<&str> {
        self.entries.iter().take(1).flat_map(|entry| &entry.per_landmark).map(|own| own.symbol.as_str()).collect()
    }

    pub fn csv(&self) -> Result<Vec<u8>> {
        let mut header = Vec::from(["rank", "team", "mre_mm", "sd_mm"].map(String::from));
        header.extend(self.limits().iter().map(|limit| format!("sdr_{limit}")));
        header.extend(["rank_best", "rank_worst", "tied_with_next", "submitted_at"].map(String::from));
        header.extend(self.landmarks().iter().map(|symbol| format!("mre_mm_{symbol}")));
        let mut writer = csv::Writer::from_writer(Vec::new());
        for cells in [header].into_iter().chain(self.entries.iter().map(row)) {
            writer.write_record(cells).map_err(Error::internal)?;
        }
        writer.into_inner().map_err(Error::internal)
    }
}

fn row(entry: &Entry) -> Vec<String> {
    let cell = |figure: Option<Rounded>| figure.map(|figure| figure.to_string()).unwrap_or_default();
    let mut cells = vec![entry.rank.to_string(), spreadsheet_text(&entry.team).into()];
    cells.extend([Some(entry.figures.mre_mm), entry.figures.sd_mm].map(cell));
    cells.extend(entry.figures.sdr.values().map(Rounded::to_string));
    cells.extend(entry.rank_interval.map(|ends| ends.map(|end| end.to_string())).unwrap_or_default());
    cells.extend([entry.tied_with_next.to_string(), entry.submitted_at.to_string()]);
    cells.extend(entry.per_landmark.iter().map(|landmark| cell(landmark.mre_mm)));
    cells
}
