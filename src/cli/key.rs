use jiff::Timestamp;

use super::print;
use super::serve::{Place, block_on};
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
    let data_dir = args.place.settings()?.data_dir;
    if !data_dir.exists() {
        if !matches!(args.action, Action::Create { .. }) {
            return Err(Error::file(&data_dir, "there is no such data folder: give the server's with --data-dir"));
        }
        eprintln!("note: made the data folder {}; the key works only on a server that uses it", data_dir.display());
    }
    block_on(async {
        let store = Store::open(&data_dir).await?;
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
