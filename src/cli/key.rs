use jiff::Timestamp;

use super::place::{Place, block_on, require_storage};
use super::print;
use crate::auth;
use crate::error::{Code, Error, Result};
use crate::store::Store;
use crate::store::keys::{self, Role};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    place: Place,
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
    let settings = args.place.settings()?;
    if let Err(error) = require_storage(&settings) {
        let Action::Create { .. } = args.action else { return Err(error) };
        let data_dir = settings.data_dir.display();
        eprintln!("note: made the data folder {data_dir}; the key works only on a server that uses it");
    }
    block_on(async {
        let store = Store::open(&settings).await?;
        let outcome = match args.action {
            Action::Create { role, name } => create(&store, role, &name).await,
            Action::List => list(&store).await,
            Action::Revoke { id } => revoke(&store, &id).await,
        };
        store.close().await;
        outcome
    })
}

async fn create(store: &Store, role: Role, name: &str) -> Result<()> {
    let mut db = store.write().await?;
    let (_, secret) = auth::create_key(&mut db, role, name).await?;
    db.commit().await?;
    print(secret + "\n")
}

async fn list(store: &Store) -> Result<()> {
    let row =
        |[id, role, created, state, name]: [&str; 5]| format!("{id:12}  {role:6}  {created:20}  {state:7}  {name}\n");
    let mut table = row(["ID", "ROLE", "CREATED", "STATE", "NAME"]);
    for key in keys::list(store).await? {
        let created = format!("{:.0}", Timestamp::from_millisecond(key.created_at).map_err(Error::internal)?);
        let state = if key.revoked_at.is_some() { "revoked" } else { "active" };
        table += &row([&key.id, key.role.name(), &created, state, &key.name]);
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
