//! The record as it is stored. These types are not those on the wire, so that either can change alone.
//!
//! A new field with a default needs no new version. Any other change to a layout does, and its reader must then go on
//! reading every earlier one.

mod film;
mod revision;
mod signed;

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::film::{facts, film};
pub use self::revision::{record, revision_row};
pub use self::signed::{as_signed, signed, signed_from_legacy};
use crate::analysis::Sex;
use crate::error::{Error, Result};
use crate::store::cases::Details;
use crate::store::json::{Versioned, from_json, to_json};
use crate::tracing::{Approval, Patient};

pub fn details(patient: &Patient) -> Details {
    Details {
        patient_id: patient.patient_id.clone(),
        patient_name: patient.patient_name.clone(),
        sex: patient.sex.and_then(|sex| SEXES.iter().find(|known| known.0 == sex)).map(|known| known.1.into()),
        birth_date: patient.birth_date.map(|date| date.to_string()),
        taken_at: patient.taken_at.map(|date| date.to_string()),
        stated_age: patient.stated_age,
    }
}

pub fn patient(details: Details) -> Result<Patient> {
    let wrong = || Error::internal("a stored detail of the patient can't be read");
    let sex = |name: String| SEXES.iter().find(|known| known.1 == name).map(|known| known.0).ok_or_else(wrong);
    let date = |text: String| text.parse().map_err(|_| wrong());
    Ok(Patient {
        patient_id: details.patient_id,
        patient_name: details.patient_name,
        sex: details.sex.map(sex).transpose()?,
        birth_date: details.birth_date.map(date).transpose()?,
        taken_at: details.taken_at.map(date).transpose()?,
        stated_age: details.stated_age,
    })
}

const SEXES: [(Sex, &str); 3] = [(Sex::Female, "female"), (Sex::Male, "male"), (Sex::Other, "other")];

pub fn approval(by: String, at: i64) -> Approval {
    Approval { by, at: time(at) }
}

pub fn time(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

/// The newest layout of some JSON.
trait StoredJson: Serialize + DeserializeOwned {
    const VERSION: i64;

    fn write(&self) -> Result<Versioned> {
        Ok(Versioned { version: Self::VERSION, contents: to_json(self)? })
    }

    fn read(Versioned { version, contents }: &Versioned) -> Result<Self> {
        match *version == Self::VERSION {
            true => from_json(contents),
            false => {
                Err(Error::internal(format!("a record has the layout {version}, of a later sella: upgrade this one")))
            }
        }
    }
}

/// Declares a stored type with the fields or variants of a live one, and converts both ways. A change to the live
/// type then fails to compile here, where it would otherwise change what is stored.
macro_rules! stored_type {
    (enum $name:ident = $live:path { $($variant:ident $(($value:ident: $kind:ty))?),* $(,)? }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        enum $name { $($variant $(($kind))?),* }

        impl From<$live> for $name {
            fn from(live: $live) -> Self {
                use $live as Live;
                match live { $(Live::$variant $(($value))? => Self::$variant $(($value))?),* }
            }
        }

        impl From<$name> for $live {
            fn from(stored: $name) -> Self {
                match stored { $($name::$variant $(($value))? => Self::$variant $(($value))?),* }
            }
        }
    };
    (struct $name:ident = $live:path { $($(#[$note:meta])* $field:ident: $kind:ty $(=> $each:ident)?),* $(,)? }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        struct $name { $($(#[$note])* $field: $kind),* }

        impl From<$live> for $name {
            fn from(live: $live) -> Self {
                Self { $($field: stored_type!(@convert live.$field $(, $each)?)),* }
            }
        }

        impl From<$name> for $live {
            fn from(stored: $name) -> Self {
                Self { $($field: stored_type!(@convert stored.$field $(, $each)?)),* }
            }
        }
    };
    (@convert $value:expr) => { $value };
    (@convert $value:expr, into) => { $value.into() };
    (@convert $value:expr, option) => { $value.map(Into::into) };
    (@convert $value:expr, list) => { $value.into_iter().map(Into::into).collect() };
}
use stored_type;
