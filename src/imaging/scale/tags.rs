use crate::geometry::Spacing;

/// What a DICOM file says about the size of its pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SpacingTags {
    /// PixelSpacing.
    pub pixel: Option<Spacing>,
    /// Whether PixelSpacingCalibrationType vouches for `pixel`.
    pub has_calibration_type: bool,
    /// ImagerPixelSpacing.
    pub imager: Option<Spacing>,
    /// NominalScannedPixelSpacing.
    pub scanned: Option<Spacing>,
    /// EstimatedRadiographicMagnificationFactor.
    pub magnification: Option<f64>,
}

impl SpacingTags {
    pub(in crate::imaging) fn any(&self) -> Option<Spacing> {
        self.pixel.or(self.imager).or(self.scanned)
    }
}
