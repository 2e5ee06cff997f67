//! Two to six films of one patient, each laid on the first in the three ways that the ABO asks for.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::upright::axes;
use super::{Base, MeasurementChange, Options, Pair, Superimposition, Visit};
use crate::analysis::Analyses;
use crate::correspond::Stop;
use crate::error::{Code, Error, Result};
use crate::geometry::Affine;
use crate::imaging::Pyramid;

pub const MAX_FILMS: usize = 6;

/// When in a treatment a film was taken. The ABO gives each its colour: black, blue, red and green.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = TreatmentStage)]
pub enum Stage {
    Initial,
    Progress,
    Final,
    Retention,
}

/// One film, laid on the first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Layer {
    pub stage: Stage,
    /// On the cranial base, the maxilla and the mandible, for those whose two landmarks both films have.
    pub placements: Vec<Placement>,
    /// The change of the ABO's measurements since the first film. Empty for that one.
    pub measurements: Vec<MeasurementChange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Placement {
    pub on: Base,
    /// From this film's pixels to the first one's, as two rows that multiply (x, y, 1).
    pub matrix: [[f64; 3]; 2],
    /// The bone's image was matched. Otherwise a line stands in for it: S-N at S, the palatal plane at ANS, or the
    /// mandibular plane at Me.
    pub structural: bool,
}

/// Films that may be compared with each other.
pub struct Series<'a> {
    stages: Vec<Stage>,
    /// The first film with each of the others.
    pairs: Vec<Pair<'a>>,
}

impl<'a> Series<'a> {
    /// Refuses all that can be refused without the pixels. With no `stages`, the films get the usual ones.
    pub fn new(visits: &'a [Visit], stages: &[Stage], options: Options) -> Result<Self> {
        let count = visits.len();
        if !(2..=MAX_FILMS).contains(&count) {
            return Err(Error::new(Code::InvalidField, format!("give 2 to {MAX_FILMS} films in all")));
        }
        if ![0, count].contains(&stages.len()) {
            return Err(Error::new(Code::InvalidField, format!("stages: give one for each of the {count} films")));
        }
        let mut pairs = Vec::new();
        for (first, second) in (0..count).flat_map(|second| (0..second).map(move |first| (first, second))) {
            // Only the first and the last film must bear the base that was asked for.
            let on = if first == 0 && second + 1 == count { options.on } else { Base::Sn };
            let about = |error: Error| if count > 2 { error.about(pair_name(first, second)) } else { error };
            let pair = Pair::new([&visits[first], &visits[second]], Options { on, ..options }).map_err(about)?;
            pairs.extend((first == 0).then_some(pair));
        }
        let usual = |film: usize| match film {
            0 => Stage::Initial,
            _ if film + 1 == count => Stage::Final,
            _ => Stage::Progress,
        };
        Ok(Self { stages: (0..count).map(|film| stages.get(film).copied().unwrap_or(usual(film))).collect(), pairs })
    }

    /// The last film against the first, with the warnings of those between, and a layer for each film.
    pub fn superimpose(
        self,
        films: &[Pyramid],
        analyses: &Analyses,
        stop: Stop,
    ) -> Result<(Superimposition, Vec<Layer>)> {
        let Self { stages, mut pairs } = self;
        let each = pairs.par_iter_mut().zip(&films[1..]);
        each.try_for_each(|(pair, film)| pair.match_images([&films[0], film], &Base::STRUCTURAL, stop))?;

        let (last, between) = pairs.split_last().expect("a series has two films or more");
        let mut result = last.compare(analyses)?;
        for (pair, film) in between.iter().zip(1..) {
            let own = [pair.warnings(), pair.warnings_of_film(1)].concat();
            result.warnings.extend(own.iter().map(|warning| warning.about(&pair_name(0, film))));
        }

        let unmoved = |on| Placement { on, matrix: Affine::IDENTITY.rows(), structural: true };
        let first =
            Layer { stage: stages[0], placements: Base::STRUCTURAL.map(unmoved).into(), measurements: Vec::new() };
        let changes = between.iter().map(|pair| pair.changes(analyses)).chain([result.measurements.clone()]);
        let others = pairs.iter().zip(changes).zip(&stages[1..]).map(|((pair, changes), &stage)| {
            let listed = |id: &str| changes.iter().find(|change| change.id == id).cloned();
            Layer {
                stage,
                placements: Base::STRUCTURAL.into_iter().filter_map(|on| placement(pair, on)).collect(),
                measurements: analyses.row_ids(TABLE).filter_map(listed).collect(),
            }
        });
        let layers = [first].into_iter().chain(others).collect();
        Ok((result, layers))
    }
}

/// The analysis whose rows make the table by date.
const TABLE: &str = "ABO";

fn pair_name(first: usize, second: usize) -> String {
    format!("films {} and {}", first + 1, second + 1)
}

fn placement(pair: &Pair, on: Base) -> Option<Placement> {
    let stand_in = || {
        let held = if on == Base::CranialBase { 0.0 } else { 1.0 };
        let [before, after] =
            pair.tracings.each_ref().map(|tracing| tracing.line(on).map(|line| axes(line, held)).ok());
        Some(after?.inverse().then(&before?))
    };
    let structural = pair.fit(on).map(|fit| fit.to_before);
    let to_before = structural.or_else(stand_in)?;
    Some(Placement { on, matrix: pair.in_pixels(&to_before).rows(), structural: structural.is_some() })
}
