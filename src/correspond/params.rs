use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::{Code, Error, Result};
use crate::imaging::Grey;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = MatchMethod)]
pub enum Method {
    /// Coarse-to-fine patch correlation with a robust elastic fit.
    #[default]
    Auto,
    /// Template matching.
    Tm,
    /// Iterative closest points.
    Icp,
    /// Correspondence by sensitivity to movement.
    Csm,
    /// The self-organizing map.
    Som,
}

impl Method {
    pub const ALL: [Self; 5] = [Self::Tm, Self::Icp, Self::Csm, Self::Som, Self::Auto];

    pub fn name(self) -> &'static str {
        ["auto", "tm", "icp", "csm", "som"][self as usize]
    }
}

impl std::str::FromStr for Method {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|method| method.name().eq_ignore_ascii_case(text.trim())).ok_or_else(|| {
            Error::new(Code::InvalidField, format!("\"{text:.40}\" is not a method: use auto, tm, icp, csm or som"))
        })
    }
}

/// How control points are chosen when the caller gives none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Extractor {
    /// Where vessels branch or cross, for retinal images.
    Bifurcations,
    /// Distinct points on edges and ridges, for radiographs.
    Edges,
}

/// The defaults are those of Table 2 in Economopoulos et al. 2009. `auto` reads only the first two.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = MatchParams)]
pub struct Params {
    /// By default, bifurcations for a round picture on black, and edges otherwise.
    pub extractor: Option<Extractor>,
    /// The most control points to extract: 3 to 2000.
    pub point_count: usize,
    /// 1 to 300.
    pub max_displacement_px: f64,
    /// 0 to 180.
    pub max_rotation_deg: f64,
    /// 0 to 50.
    pub max_scaling_percent: f64,
    /// The side of the template of `tm` and `csm`: odd, 3 to 65.
    pub template_size: usize,
    /// The side of the match map of `csm`: odd, 3 to 65.
    pub match_map_size: usize,
    /// 1 to 5000.
    pub icp_iterations: usize,
    /// 1 to 50000.
    pub som_iterations: usize,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            extractor: None,
            point_count: 200,
            max_displacement_px: 80.0,
            max_rotation_deg: 25.0,
            max_scaling_percent: 10.0,
            template_size: 21,
            match_map_size: 15,
            icp_iterations: 500,
            som_iterations: 5000,
        }
    }
}

impl Params {
    /// The most points that one match takes.
    pub const MAX_POINTS: usize = 2000;

    pub fn extractor_for(&self, reference: &Grey) -> Extractor {
        self.extractor.unwrap_or_else(|| Extractor::suiting(reference))
    }

    pub fn check(&self) -> Result<()> {
        let bounds = [
            ("point_count", self.point_count as f64, 3.0, Self::MAX_POINTS as f64),
            ("max_displacement_px", self.max_displacement_px, 1.0, 300.0),
            ("max_rotation_deg", self.max_rotation_deg, 0.0, 180.0),
            ("max_scaling_percent", self.max_scaling_percent, 0.0, 50.0),
            ("template_size", self.template_size as f64, 3.0, 65.0),
            ("match_map_size", self.match_map_size as f64, 3.0, 65.0),
            ("icp_iterations", self.icp_iterations as f64, 1.0, 5000.0),
            ("som_iterations", self.som_iterations as f64, 1.0, 50_000.0),
        ];
        for (name, value, low, high) in bounds {
            let odd = name.ends_with("_size");
            if !(low..=high).contains(&value) || (odd && value % 2.0 == 0.0) {
                let kind = if odd { "an odd number" } else { "a number" };
                return Err(Error::new(
                    Code::InvalidField,
                    format!("params: {name} is {value}: give {kind} from {low} to {high}"),
                ));
            }
        }
        Ok(())
    }
}

/// Reads and checks a JSON object.
impl std::str::FromStr for Params {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let cure = r#"give a JSON object such as {"template_size": 25}"#;
        let refusal = |cause| Error::new(Code::InvalidField, format!("params: {cause}: {cure}"));
        // Through a map, because serde would also take a list as the fields in order.
        let fields: serde_json::Map<_, _> = serde_json::from_str(text).map_err(refusal)?;
        let params: Self = serde_json::from_value(fields.into()).map_err(refusal)?;
        params.check().map(|()| params)
    }
}
