//! Teams and their keys.

use sqlx::AnyExecutor;

use super::text;
use crate::auth;
use crate::error::{Code, Error, Result};
use crate::store::challenges;
use crate::store::challenges::teams::{self, Team};
use crate::store::keys::{self, Key, Role};
use crate::store::{Connection, Store, new_id};

/// Returns the team and its key's secret.
pub async fn create(store: &Store, challenge: &str, name: &str) -> Result<(Team, String)> {
    let name = text::line(name, 100).map_err(|error| error.about("name"))?;
    let mut db = store.write().await?;
    let (key, secret) = new_key(&mut db, challenge, &name).await?;
    let team = Team { id: new_id(), challenge: challenge.into(), name, key_id: key.id };
    if !teams::insert(&mut db, &team).await? {
        let cure = "choose another name, or give it a new key with POST .../teams/NAME/key";
        return Err(Error::new(Code::Conflict, format!("the challenge already has a team of that name: {cure}")));
    }
    db.commit().await?;
    Ok((team, secret))
}

/// The old key stops working at once. The team keeps its submissions and its quota.
pub async fn replace_key(store: &Store, challenge: &str, id_or_name: &str) -> Result<(Team, String)> {
    let mut db = store.write().await?;
    challenges::lock(&mut db, challenge).await?;
    let old = get(&mut *db, challenge, id_or_name).await?;
    keys::revoke(&mut db, &old.key_id).await?;
    let (key, secret) = new_key(&mut db, challenge, &old.name).await?;
    let team = Team { key_id: key.id, ..old };
    teams::set_key(&mut db, &team).await?;
    db.commit().await?;
    Ok((team, secret))
}

pub async fn get(db: impl AnyExecutor<'_>, challenge: &str, id_or_name: &str) -> Result<Team> {
    let unknown = || format!("there is no team \"{id_or_name:.100}\": GET /v1/challenges/{challenge}/teams lists them");
    teams::find(db, challenge, id_or_name).await?.ok_or_else(|| Error::new(Code::NotFound, unknown()))
}

async fn new_key(db: &mut Connection, challenge: &str, team: &str) -> Result<(Key, String)> {
    auth::create_key(db, Role::Team, &format!("{:.100}", format!("{challenge}/{team}")), None).await
}
