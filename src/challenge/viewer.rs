use crate::auth::{self, HOW_TO_MAKE_A_KEY};
use crate::error::{Code, Error, Result};
use crate::store::Store;
use crate::store::challenges::teams::{self, Team};
use crate::store::keys::{Key, Role};

/// Who someone is to one challenge.
pub enum Viewer {
    /// The holder of an admin key.
    Organiser,
    Team(Team),
    /// Has the key of a clinic or of another challenge's team, which gives no more than having none.
    Outsider,
    Anonymous,
}

impl Viewer {
    pub async fn identify(store: &Store, key: Option<Key>, challenge: &str) -> Result<Self> {
        Ok(match key {
            None => Self::Anonymous,
            Some(Key { role: Role::Admin, .. }) => Self::Organiser,
            Some(Key { role: Role::Clinic, .. }) => Self::Outsider,
            Some(key) => teams::with_key(store, challenge, &key.id).await?.map_or(Self::Outsider, Self::Team),
        })
    }

    pub fn is_organiser(&self) -> bool {
        matches!(self, Self::Organiser)
    }

    pub async fn require_organiser(&self, store: &Store) -> Result<()> {
        match self {
            Self::Organiser => Ok(()),
            Self::Anonymous if auth::is_open(store).await? => {
                let cure = format!("make an admin key with `{HOW_TO_MAKE_A_KEY}`, and send it as a bearer key");
                let detail = format!("this server has no key, so it can't keep a challenge's truth hidden: {cure}");
                Err(Error::new(Code::Forbidden, detail))
            }
            Self::Anonymous => Err(auth::unauthorized("only the organiser may do this, with an admin key")),
            _ => Err(Error::new(Code::Forbidden, "only the organiser may do this: use an admin key")),
        }
    }

    /// The team, or `None` for the organiser. Anyone else is refused.
    pub fn member(&self) -> Result<Option<&Team>> {
        const CURE: &str = "send `Authorization: Bearer KEY` with the key that the organiser gave your team";
        match self {
            Self::Organiser => Ok(None),
            Self::Team(team) => Ok(Some(team)),
            Self::Outsider => {
                Err(Error::new(Code::Forbidden, format!("the key is of no team of this challenge: {CURE}")))
            }
            Self::Anonymous => Err(Error::new(Code::Unauthorized, format!("this needs a team's key: {CURE}"))),
        }
    }
}
