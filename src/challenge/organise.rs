//! Making and changing challenges and phases.

use super::text::{self, invalid};
use super::{Changes, NewTruth, Phase, Rules, Template, board, teams};
use crate::error::{Code, Error, Result};
use crate::store::challenges::{self, Challenge, Names, phases, scores, submissions};
use crate::store::json::to_json;
use crate::store::{Connection, Store, new_id};

pub async fn create_challenge(store: &Store, slug: &str, title: &str, description: Option<&str>) -> Result<Challenge> {
    let slug = text::slug(slug)?;
    let pooled_phases = Names::default();
    let mut challenge = Challenge { slug, title: String::new(), description: None, pooled_phases };
    describe(&mut challenge, Some(title), description)?;
    let mut db = store.write().await?;
    if !challenges::insert(&mut db, &challenge).await? {
        return Err(taken("challenge"));
    }
    db.commit().await?;
    Ok(challenge)
}

/// Changes what is given.
pub async fn change_challenge(
    store: &Store,
    slug: &str,
    title: Option<&str>,
    description: Option<&str>,
    pooled_phases: Option<Vec<String>>,
) -> Result<Challenge> {
    let mut db = store.write().await?;
    challenges::lock(&mut db, slug).await?;
    let mut challenge = challenges::get(&mut *db, slug).await?;
    describe(&mut challenge, title, description)?;
    challenge.pooled_phases = pooled_phases.map_or(challenge.pooled_phases, Names);
    check_pool(&mut db, &challenge).await.map_err(|error| invalid(error.detail).about("pooled_phases"))?;
    challenges::update(&mut db, &challenge).await?;
    db.commit().await?;
    Ok(challenge)
}

pub async fn create_phase(
    store: &Store,
    challenge: &str,
    slug: &str,
    rules: &Changes,
    truth: &NewTruth,
) -> Result<Phase> {
    let id = new_id();
    let slug = text::slug(slug)?;
    let mut db = store.write().await?;
    let rules = changed(&mut db, challenge, Rules::default(), rules).await?;
    if !phases::insert(&mut db, &id, challenge, &slug, &to_json(&rules)?).await? {
        return Err(taken("phase"));
    }
    phases::set_truth(&mut db, &id, &truth.row).await?;
    let phase = Phase::get(&mut *db, &id).await?;
    db.commit().await?;
    Ok(phase)
}

/// A new truth or new limits of SDR have every submission scored again.
pub async fn change_phase(store: &Store, seen: &Phase, changes: &Changes, truth: Option<&NewTruth>) -> Result<Phase> {
    let mut db = store.write().await?;
    challenges::lock(&mut db, &seen.challenge).await?;
    phases::lock(&mut db, &seen.id).await?;
    let old = Phase::get(&mut *db, &seen.id).await?;
    let rules = changed(&mut db, &old.challenge, old.rules.clone(), changes).await?;
    phases::set_rules(&mut db, &old.id, &to_json(&rules)?).await?;
    let challenge = challenges::get(&mut *db, &old.challenge).await?;
    check_pool(&mut db, &challenge).await?;
    if let Some(truth) = truth {
        if old.edition != seen.edition {
            return Err(Error::new(Code::Conflict, "another request has just changed the truth: send yours again"));
        }
        if submissions::any_standing(&mut *db, &old.id).await? {
            truth.template.check_within(&Template::load(&mut *db, &old).await?).map_err(|error| {
                let cure = "move or empty points, drop images, or make a new phase";
                let detail = format!("the new truth doesn't fit the submissions that were made: {cure}");
                Error::new(Code::Conflict, detail).with_faults(error.faults)
            })?;
        }
        phases::set_truth(&mut db, &old.id, &truth.row).await?;
    }
    if truth.is_some() || rules.limits_mm != old.rules.limits_mm {
        scores::void(&mut db, &old.id).await?;
    }
    let phase = Phase::get(&mut *db, &old.id).await?;
    db.commit().await?;
    Ok(phase)
}

/// The rules come back with each admitted team's name as the team spells it.
async fn changed(db: &mut Connection, challenge: &str, rules: Rules, changes: &Changes) -> Result<Rules> {
    let mut rules = rules.changed(changes)?;
    if changes.iter().any(|(rule, _)| *rule == "teams") {
        for name in rules.teams.iter_mut().flatten() {
            let team = teams::get(&mut *db, challenge, name).await;
            *name = team.map_err(|error| invalid(error.detail).about("teams"))?.name;
        }
    }
    Ok(rules)
}

async fn check_pool(db: &mut Connection, challenge: &Challenge) -> Result<()> {
    let mut pooled: Vec<Phase> = Vec::new();
    for slug in &challenge.pooled_phases.0 {
        if pooled.iter().any(|phase| phase.slug == *slug) {
            return Err(invalid(format!("phase {slug} is listed twice")));
        }
        pooled.push(Phase::find(&mut *db, &challenge.slug, slug).await?);
    }
    if pooled.is_empty() { Ok(()) } else { board::ranking(&pooled).map(drop) }
}

fn describe(challenge: &mut Challenge, title: Option<&str>, description: Option<&str>) -> Result<()> {
    if let Some(title) = title {
        challenge.title = text::title(title).map_err(|error| error.about("title"))?;
    }
    if let Some(description) = description {
        let description = text::description(description).map_err(|error| error.about("description"))?;
        challenge.description = Some(description).filter(|text| !text.is_empty());
    }
    Ok(())
}

fn taken(what: &str) -> Error {
    Error::new(Code::Conflict, format!("there is already a {what} with that slug: choose another, or PATCH that one"))
}
