use serde::{Deserialize, Serialize};

use super::{Method, Params, point_table};
use crate::error::{Code, Error, Result};
use crate::geometry::Point;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    pub method: Method,
    pub params: Params,
    pub seed: u64,
    /// On the reference image; extracted if not given.
    pub points: Option<Vec<Point>>,
    /// The candidates of `icp` on the moving image.
    pub moving_points: Option<Vec<Point>>,
    /// Where each of `points` really is on the moving image.
    pub truth: Option<Vec<Point>>,
}

/// Tables of `x,y` rows. `truth` may have `x1,y1,x2,y2` rows instead, and then gives the points too.
#[derive(Clone, Copy, Default)]
pub struct PointFiles<'a> {
    pub points: Option<&'a [u8]>,
    pub moving_points: Option<&'a [u8]>,
    pub truth: Option<&'a [u8]>,
}

impl Options {
    /// Takes the points from users' files, and checks all that can be checked without the images.
    pub fn with_files(mut self, files: PointFiles) -> Result<Self> {
        let columns = |bytes: Option<&[u8]>, field| bytes.map(|bytes| point_table::read(bytes, field)).transpose();
        self.points = columns(files.points, "points")?.map(|(first, _)| first);
        self.moving_points =
            columns(files.moving_points, "moving_points")?.map(|(first, second)| second.unwrap_or(first));
        if let Some((first, second)) = columns(files.truth, "truth")? {
            if second.is_some() {
                let points = self.points.get_or_insert_with(|| first.clone());
                if points.len() != first.len() || points.iter().zip(&first).any(|(a, b)| a.distance(*b) > 0.01) {
                    return Err(Error::new(
                        Code::InvalidField,
                        "truth: its x1,y1 differ from the points: leave the points out, or make them equal",
                    ));
                }
            }
            self.truth = Some(second.unwrap_or(first));
        }
        self.check().map(|()| self)
    }

    pub(super) fn check(&self) -> Result<()> {
        self.params.check()?;
        if self.moving_points.is_some() && self.method != Method::Icp {
            return Err(Error::new(
                Code::InvalidField,
                "only icp uses moving_points: choose that method, or give them as the truth",
            ));
        }
        let given = self.points.as_ref().map_or(0, Vec::len);
        match &self.truth {
            Some(truth) if truth.len() != given => Err(Error::new(
                Code::InvalidField,
                format!(
                    "truth has {} rows for {given} points: give one x,y row for each point, or x1,y1,x2,y2 rows",
                    truth.len()
                ),
            )),
            _ => Ok(()),
        }
    }
}
