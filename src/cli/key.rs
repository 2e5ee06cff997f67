use std::collections::BTreeSet;

use super::print;
use super::storage::{StorageArgs, require_storage, with_store};
use crate::auth;
use crate::error::{Code, Error, Result};
use crate::store::keys::{self, Key, Role};
use crate::store::{Store, owners, time};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    storage: StorageArgs,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a key and print it, once. From then on the server always needs a key
    Create {
        #[arg(long)]
        role: Role,
        /// Whose key it is; clinic keys of one name share their jobs
        #[arg(long)]
        name: String,
        /// The person who holds it. Changes and approvals then carry this name, and can claim no other
        #[arg(long, value_name = "NAME")]
        user: Option<String>,
    },
    /// Give a clinic the films, other jobs and models that were made before the first key
    HandOver {
        /// The name of the clinic's key
        #[arg(long, value_name = "NAME")]
        to: String,
        /// Instead, hand over what was made with keys of this name
        #[arg(long, value_name = "NAME")]
        from: Option<String>,
    },
    /// List the keys, without their secrets
    List,
    /// Stop a key from working, at once
    Revoke {
        /// The key's id, as `sella key list` shows it
        id: String,
    },
}

pub fn run(args: Args) -> Result<()> {
    let settings = args.storage.settings()?;
    if let Err(error) = require_storage(&settings) {
        let Action::Create { .. } = args.action else { return Err(error) };
        let data_dir = settings.data_dir.display();
        eprintln!("note: made the data folder {data_dir}; the key works only on a server that uses it");
    }
    with_store(&settings, async |store| match args.action {
        Action::Create { role, name, user } => create(store, role, &name, user.as_deref()).await,
        Action::HandOver { to, from } => hand_over(store, from.as_deref(), &to).await,
        Action::List => list(store).await,
        Action::Revoke { id } => revoke(store, &id).await,
    })
}

async fn create(store: &Store, role: Role, name: &str, user: Option<&str>) -> Result<()> {
    let mut db = store.write().await?;
    let (key, secret) = auth::create_key(&mut db, role, name, user).await?;
    db.commit().await?;
    print(secret + "\n")?;
    if role == Role::Clinic { tell_of_hidden_films(store, &key).await } else { Ok(()) }
}

/// A practice that has worked with no key, or with an admin's, would otherwise find its list empty.
async fn tell_of_hidden_films(store: &Store, new: &Key) -> Result<()> {
    let keys = keys::list(store).await?;
    let is_first = keys.iter().filter(|key| key.role == Role::Clinic).count() == 1;
    let admins = keys.iter().filter(|key| is_first && key.role == Role::Admin && key.name != new.name);
    for owner in BTreeSet::from_iter(admins.map(|key| Some(&*key.name)).chain([None])) {
        let count = owners::films(store, owner).await?;
        if count > 0 {
            let made = owner.map_or("before the first key".into(), |name| format!("with the key {}", quoted(name)));
            let from = owner.map(|name| format!(" --from {}", quoted(name))).unwrap_or_default();
            eprintln!(
                "note: this key does not see the films that were added {made} ({count} of them); to give them to it, run \
                 `sella key hand-over{from} --to {}`, with the same --data-dir or --config",
                quoted(&new.name)
            );
        }
    }
    Ok(())
}

/// As a shell needs it.
fn quoted(name: &str) -> String {
    match name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
        true => name.into(),
        false => format!("'{}'", name.replace('\'', r"'\''")),
    }
}

async fn hand_over(store: &Store, from: Option<&str>, to: &str) -> Result<()> {
    let keys = keys::list(store).await?;
    let refuse = |cause: &str| Err(Error::new(Code::NotFound, format!("{cause}: `sella key list` shows the names")));
    if !keys.iter().any(|key| key.name == to && key.role == Role::Clinic && key.revoked_at.is_none()) {
        return refuse("--to: no active clinic key has that name");
    }
    if from.is_some_and(|from| from == to || keys.iter().all(|key| key.name != from)) {
        return refuse("--from: no other key has that name");
    }
    print(format!("handed {} jobs over to {to}\n", owners::hand_over(store, from, to).await?))
}

async fn list(store: &Store) -> Result<()> {
    let row =
        |[id, role, created, state, name]: [&str; 5]| format!("{id:12}  {role:6}  {created:20}  {state:7}  {name}\n");
    let mut table = row(["ID", "ROLE", "CREATED", "STATE", "NAME"]);
    for key in keys::list(store).await? {
        let created = format!("{:.0}", time(key.created_at));
        let state = if key.revoked_at.is_some() { "revoked" } else { "active" };
        let name = key.user.as_ref().map_or(key.name.clone(), |user| format!("{} ({user})", key.name));
        table += &row([&key.id, key.role.name(), &created, state, &name]);
    }
    print(table)
}

async fn revoke(store: &Store, id: &str) -> Result<()> {
    let mut db = store.write().await?;
    if !keys::revoke(&mut db, id).await? {
        return Err(Error::new(Code::NotFound, "there is no key with that id: `sella key list` shows the ids"));
    }
    Ok(db.commit().await?)
}
