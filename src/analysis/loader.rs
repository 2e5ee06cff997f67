//! Putting the analysis files together: what replaces what, and what each must hold.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use indexmap::IndexMap;

use super::file::{Definition, File, Origin, PopulationNorms, Source, Words};
use super::formula::Formula;
use super::library::{Analysis, LinkedRow};
use super::norm::{self, Norm};
use super::population::Population;
use super::summary::Rule;
use super::{Analyses, KnownLandmarks, PopulationInfo, Unit, folder, isbi};
use crate::error::Result;
use crate::landmarks::catalog::fold;

impl Analyses {
    /// The built-in analyses, with the `.toml` files of a clinic's folder. A file replaces the built-in file of its
    /// name, or the built-in analysis of its `name`; any other is added.
    pub fn load(folder: Option<&Path>) -> Result<Self> {
        Self::load_for(folder, &[])
    }

    /// Like [`Self::load`], where formulas may also name these `labels`: those of the models or tracings in use.
    pub fn load_for(folder: Option<&Path>, labels: &[&str]) -> Result<Self> {
        let files = folder::files(folder)?;
        let fixed = isbi::MEASURES.iter().map(|m| (m.id.to_owned(), (m.name.to_owned(), Formula::of_isbi(m))));
        let all = Self {
            landmarks: KnownLandmarks::of_catalog(),
            measurements: fixed.collect(),
            optional: HashSet::new(),
            analyses: Vec::new(),
            populations: Vec::new(),
            rules: Vec::new(),
        };
        let has_own_files = files.iter().any(|(_, source)| source.origin == Origin::Clinic);
        let mut loader = Loader { all, readings: HashMap::new(), has_own_files };
        loader.define_all(&files, labels)?;
        for (file, source) in &files {
            file.populations.iter().try_for_each(|population| loader.add_population(population, source))?;
            loader.add_readings(file, source)?;
        }
        loader.add_rules(&files)?;
        loader.add_analyses(files)?;
        Ok(loader.all)
    }
}

struct Loader {
    all: Analyses,
    /// By the index of their measurement.
    readings: HashMap<usize, Words>,
    has_own_files: bool,
}

impl Loader {
    fn define_all(&mut self, files: &[(File, Source)], labels: &[&str]) -> Result<()> {
        for (file, source) in files {
            for landmark in &file.landmarks {
                self.all.landmarks.declare(landmark.get_ref()).map_err(|cause| source.fault(landmark.span(), cause))?;
            }
        }
        let definitions =
            || files.iter().flat_map(|(file, source)| file.measurements.iter().map(move |it| (it, source)));
        let text = |definition: &Definition| definition.formula.get_ref().replace(char::is_whitespace, "");
        let own = definitions().filter(|(_, source)| source.origin == Origin::Clinic);
        let own: HashMap<_, _> = own.map(|(definition, _)| (definition.id.get_ref(), text(definition))).collect();
        let mut waiting = Vec::new();
        for (definition, source) in definitions() {
            let id = definition.id.get_ref();
            // The built-in norms fit the built-in formula alone, so it stays beside a clinic's other one.
            let id = match own.get(id).filter(|_| source.origin == Origin::Common) {
                Some(formula) if *formula == text(definition) => continue,
                Some(_) => displaced(id),
                None => id.clone(),
            };
            // A file that is read in a built-in one's place may name a measurement of a file that comes later.
            if self.define(&id, definition, source, labels).is_err() {
                waiting.push((id, definition, source));
            }
        }
        waiting.into_iter().try_for_each(|(id, definition, source)| self.define(&id, definition, source, labels))
    }

    fn define(&mut self, id: &str, definition: &Definition, source: &Source, labels: &[&str]) -> Result<()> {
        let Analyses { measurements, landmarks, optional, .. } = &mut self.all;
        if !is_plain(id) {
            return Err(source.fault(definition.id.span(), PLAIN_ID));
        }
        if measurements.contains_key(id) {
            return Err(source.fault(definition.id.span(), format!("{id} is already defined: choose another id")));
        }
        let text = &definition.formula;
        let earlier = |id: &str| measurements.get(id).map(|(_, formula)| formula);
        let formula = Formula::parse(text.get_ref(), &earlier, &mut |word| landmarks.resolve(word, labels))
            .map_err(|cause| source.fault(text.span(), format!("{id}: {cause}")))?;
        optional.extend(definition.optional.then_some(measurements.len()));
        measurements.insert(id.to_owned(), (definition.name.as_deref().unwrap_or(id).to_owned(), formula));
        Ok(())
    }

    /// The index of the measurement that a file means by an id. `None` if the file is built in, and the clinic's
    /// `measurements.toml` has done away with that one.
    fn find(&self, id: &str, source: &Source, span: Range<usize>) -> Result<Option<usize>> {
        let built_in = source.origin != Origin::Clinic;
        let index = |id: &str| self.all.measurements.get_index_of(id);
        match index(&displaced(id)).filter(|_| built_in).or(index(id)) {
            None if !(built_in && self.has_own_files) => {
                let cure = match self.all.measurements.keys().find(|known| fold(known) == fold(id)) {
                    Some(known) => format!("write {known}"),
                    None => "define it under [[measurements]]".into(),
                };
                Err(source.fault(span, format!("{id}: no measurement has this id: {cure}")))
            }
            found => Ok(found),
        }
    }

    /// Checks a measurement's norms, and gives each its source and enlargement. The error is the cause, in words.
    fn complete(
        &self,
        mut norms: Vec<Norm>,
        measurement: usize,
        source: Option<&String>,
        enlargement: Option<f64>,
    ) -> Result<Vec<Norm>, &'static str> {
        for norm in &mut norms {
            norm.source = norm.source.take().or(source.cloned());
            norm.enlargement = norm.enlargement.or(enlargement);
        }
        let is_length = self.all.measurements[measurement].1.unit == Unit::Mm;
        match norm::fault(&norms) {
            Some(cause) => Err(cause),
            None if is_length && norms.iter().any(|norm| norm.enlargement.is_none()) => {
                Err("a norm for a length needs enlargement, in it or at the top: 1 for life size")
            }
            None if norms.iter().any(|norm| norm.source.is_none()) => Err("a norm needs a source, in it or at the top"),
            None => Ok(norms),
        }
    }

    /// A later entry with the same id adds to the population, and replaces the norms of the measurements that it names.
    fn add_population(&mut self, given: &PopulationNorms, source: &Source) -> Result<()> {
        let id = given.id.get_ref().to_lowercase();
        if !is_plain(&id) {
            return Err(source.fault(given.id.span(), PLAIN_ID));
        }
        let mut norms = HashMap::new();
        for (measurement, list) in &given.norms {
            let Some(index) = self.find(measurement, source, list.span())? else { continue };
            let list = self
                .complete(list.get_ref().clone(), index, given.source.as_ref(), given.enlargement)
                .map_err(|cause| source.fault(list.span(), format!("{measurement}: {cause}")))?;
            norms.insert(index, list);
        }
        let info = PopulationInfo { id, name: given.name.clone() };
        match self.all.populations.iter_mut().find(|known| known.info.id == info.id) {
            Some(known) => {
                known.info = info;
                known.min_age = given.min_age.or(known.min_age);
                known.norms.extend(norms);
            }
            None => self.all.populations.push(Population { info, min_age: given.min_age, norms }),
        }
        Ok(())
    }

    fn add_readings(&mut self, file: &File, source: &Source) -> Result<()> {
        for (id, words) in &file.readings {
            let index = self.find(id, source, words.span())?;
            self.readings.extend(index.map(|index| (index, words.get_ref().clone())));
        }
        Ok(())
    }

    /// A clinic's rules on a topic replace the built-in ones on it.
    fn add_rules(&mut self, files: &[(File, Source)]) -> Result<()> {
        let mut topics: IndexMap<&str, (Origin, Vec<Rule>)> = IndexMap::new();
        for (given, source) in files.iter().flat_map(|(file, source)| file.summary.iter().map(move |it| (it, source))) {
            let rule = given.get_ref();
            let found = rule.evidence.iter().filter_map(|id| self.find(id, source, given.span()).transpose());
            let evidence = found.collect::<Result<_>>()?;
            let [low, normal, high] = [&rule.low, &rule.normal, &rule.high].map(|words| Some(words.clone()));
            let words = Words { negative: rule.negative.clone(), low, normal, high };
            let topic = topics.entry(&rule.topic).or_insert((source.origin, Vec::new()));
            if topic.0 != source.origin {
                *topic = (source.origin, Vec::new());
            }
            let subject = rule.subject.clone();
            topic.1.push(Rule { topic: rule.topic.clone(), subject, words, graded: rule.graded, evidence });
        }
        self.all.rules = topics.into_values().flat_map(|(_, rules)| rules).collect();
        Ok(())
    }

    fn add_analyses(&mut self, files: Vec<(File, Source)>) -> Result<()> {
        let mut analyses: IndexMap<String, (Analysis, Origin)> = IndexMap::new();
        for (file, source) in files {
            let Some(analysis) = self.analysis(file, &source)? else { continue };
            match analyses.get(&analysis.name.to_lowercase()) {
                Some((_, Origin::Clinic)) if source.origin != Origin::Clinic => {}
                Some((_, Origin::Clinic)) => {
                    return Err(source.fault(0..0, "another of your files has an analysis of this name"));
                }
                _ => drop(analyses.insert(analysis.name.to_lowercase(), (analysis, source.origin))),
            }
        }
        self.all.analyses = analyses.into_values().map(|(analysis, _)| analysis).collect();
        Ok(())
    }

    /// `None` for a file that has no rows.
    fn analysis(&self, file: File, source: &Source) -> Result<Option<Analysis>> {
        let Some(first) = file.rows.first().map(|row| row.span()) else {
            return file.name.map_or(Ok(None), |name| Err(source.fault(name.span(), "the analysis has no [[rows]]")));
        };
        let required = |key: &str, value: Option<String>| {
            let cause = format!("an analysis needs {key} = \"...\" at the top of its file");
            value.filter(|value| !value.trim().is_empty()).ok_or_else(|| source.fault(first.clone(), cause))
        };
        if let Some(factor) = &file.enlargement
            && let Some(cause) = norm::enlargement_fault(*factor.get_ref())
        {
            return Err(source.fault(factor.span(), cause));
        }
        let enlargement = file.enlargement.map(|factor| factor.into_inner());
        let mut analysis = Analysis {
            name: required("name", file.name.map(|name| name.into_inner()))?,
            source: required("source", file.source)?,
            population: if file.shared_norms { None } else { Some(required("population", file.population)?) },
            enlargement: enlargement.unwrap_or(1.0),
            note: file.note,
            rows: Vec::new(),
            lines: Vec::new(),
        };
        for row in file.rows {
            let span = row.span();
            let mut row = row.into_inner();
            let Some(measurement) = self.find(&row.id, source, span.clone())? else { continue };
            let fault = |cause: &str| source.fault(span.clone(), format!("{}: {cause}", row.id));
            if row.goal.map(|goal| goal.ends()).is_some_and(|[low, high]| !(high - low).is_finite() || low > high) {
                return Err(fault("a goal is a number, or [low, high]"));
            }
            row.norms = self.complete(row.norms, measurement, Some(&analysis.source), enlargement).map_err(fault)?;
            let shared = self.readings.get(&measurement).filter(|_| file.shared_norms).cloned().unwrap_or_default();
            let words = Words {
                negative: shared.negative,
                low: row.low.take().or(shared.low),
                normal: row.normal.take().or(shared.normal),
                high: row.high.take().or(shared.high),
            };
            for line in &self.all.measurements[measurement].1.needs.lines {
                if !analysis.lines.iter().any(|drawn| drawn.is_drawn_as(line)) {
                    analysis.lines.push(line.clone());
                }
            }
            let shares_norms = file.shared_norms && row.norms.is_empty();
            analysis.rows.push(LinkedRow { measurement, row, words, shares_norms });
        }
        Ok(Some(analysis).filter(|analysis| !analysis.rows.is_empty()))
    }
}

/// The id that a built-in measurement takes when a clinic has its own of that id.
fn displaced(id: &str) -> String {
    format!("sella_{id}")
}

const PLAIN_ID: &str = "an id is a letter, then letters, digits or _";

fn is_plain(id: &str) -> bool {
    id.starts_with(char::is_alphabetic) && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
