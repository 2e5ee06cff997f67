use csv::StringRecord;

use super::catalog::fold;

/// Column names, whatever their case and punctuation.
pub struct Header(Vec<String>);

impl Header {
    #[rustfmt::skip]
    pub const IMAGE: &[&str] = &[
        "imagepath", "image", "imagename", "imagefile", "filename", "filepath", "file", "path", "img", "imageid",
        "case", "caseid", "cephid", "cephalogram", "cephalogramid", "film", "filmid", "radiograph",
    ];
    const SPACING: &[&str] =
        &["spacingmm", "spacing", "pixelspacing", "pixelspacingmm", "pixelsize", "pixelsizemm", "mmperpixel"];

    pub fn new(cells: &StringRecord) -> Self {
        Self(cells.iter().map(fold).collect())
    }

    /// The column of the first of `names` that is there.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.0.iter().position(|own| own == name))
    }

    /// The columns of the spacing along x and y, which are one column unless the table has both.
    pub fn spacing(&self) -> Option<[usize; 2]> {
        let apart = self.find(&["spacingxmm"]).zip(self.find(&["spacingymm"]));
        apart.map(Into::into).or(self.find(Self::SPACING).map(|both| [both; 2]))
    }

    pub fn is_repeated(&self, column: usize) -> bool {
        self.count(&[&self.0[column]]) > 1
    }

    pub fn count(&self, names: &[&str]) -> usize {
        self.0.iter().filter(|own| names.contains(&own.as_str())).count()
    }
}
