//! A clinic's cases: a film comes in as a detection job, and its record is then corrected, approved and compared.

pub mod adaptation;
mod approval;
mod arrival;
mod case;
mod detection;
mod differences;
mod documents;
mod edit;
mod export;
mod film;
mod history;
mod list;
pub mod models;
mod report;
mod stored;
pub mod superimposition;
mod upgrade;
mod version;

pub use self::approval::approve;
use self::arrival::Arrival;
pub use self::arrival::{Receipt, Sender, may_be_film, receive};
pub use self::case::{Case, current, load};
pub use self::detection::{Detect, FirstRevision, IMAGE, Options};
pub use self::documents::Approved;
pub use self::edit::{Edit, edit, preview};
pub use self::export::training_set;
pub use self::film::{landmark_file, with_film};
pub use self::history::{RevisionView, history};
pub use self::list::{CaseSummary, ListedCase, find, summaries, with_same_file};
pub use self::report::report;
pub use self::upgrade::upgrade;
pub use self::version::{Expected, Version};
