//! Films that an archive or an X-ray unit sends, by C-STORE or STOW-RS.
//!
//! Such a sender repeats what it isn't sure has arrived, and sends every kind of image that it has. So an instance makes
//! one case however often it comes, and an image of something else leaves nothing behind.

use std::sync::Arc;

use dicom_dictionary_std::{tags, uids};
use serde::{Deserialize, Serialize};

use super::{Detect, IMAGE, Options, stored};
use crate::auth;
use crate::error::{Code, Error, Result};
use crate::imaging::{self, DicomHeader};
use crate::queue::{NewJob, Queue};
use crate::store::cases::{films, transfers};
use crate::store::inputs::Input;
use crate::store::json::to_json;
use crate::store::{Connection, Store};
use crate::tracing::Patient;

#[derive(Clone)]
pub struct Sender {
    pub owner: Option<String>,
    pub user: Option<String>,
    /// The AE title of a DICOM peer.
    pub peer: Option<String>,
    /// The peer wants the approved reports.
    pub takes_reports: bool,
}

pub struct Receipt {
    pub class_uid: Option<String>,
    pub instance_uid: Option<String>,
    /// The id of its case, new or not. `None` for an object that can't be a film, and was passed over.
    pub outcome: Result<Option<String>>,
}

/// Returns once the film is durable. With `study_uid`, an object of another study is refused.
pub async fn receive(queue: &Arc<Queue>, sender: &Sender, file: Input, study_uid: Option<&str>) -> Receipt {
    let bytes = file.bytes.clone();
    let header = queue.context.interactive.run(move || Ok(DicomHeader::read(&bytes))).await.unwrap_or_default();
    let outcome = match header.get(tags::SOP_CLASS_UID) {
        _ if study_uid.is_some_and(|wanted| header.get(tags::STUDY_INSTANCE_UID) != Some(wanted)) => {
            Err(Error::new(Code::InvalidField, "the object is not of the study that the path names"))
        }
        Some(class) if !may_be_film(class) => Ok(None),
        _ => file_once(queue, sender, &header, file).await.map(Some),
    };
    let text = |tag| header.get(tag).map(String::from);
    Receipt { class_uid: text(tags::SOP_CLASS_UID), instance_uid: text(tags::SOP_INSTANCE_UID), outcome }
}

/// Whether an object of this SOP class can be a lateral skull X-ray. Beyond that the detector decides, since units
/// disagree on every tag that might tell.
pub fn may_be_film(class_uid: &str) -> bool {
    [
        uids::COMPUTED_RADIOGRAPHY_IMAGE_STORAGE,
        uids::DIGITAL_X_RAY_IMAGE_STORAGE_FOR_PRESENTATION,
        uids::DIGITAL_X_RAY_IMAGE_STORAGE_FOR_PROCESSING,
        uids::SECONDARY_CAPTURE_IMAGE_STORAGE,
        uids::MULTI_FRAME_GRAYSCALE_BYTE_SECONDARY_CAPTURE_IMAGE_STORAGE,
        uids::MULTI_FRAME_GRAYSCALE_WORD_SECONDARY_CAPTURE_IMAGE_STORAGE,
    ]
    .contains(&class_uid)
}

async fn file_once(queue: &Arc<Queue>, sender: &Sender, header: &DicomHeader, file: Input) -> Result<String> {
    let context = &queue.context;
    let (Some(study_uid), Some(instance_uid)) =
        (header.get(tags::STUDY_INSTANCE_UID), header.get(tags::SOP_INSTANCE_UID))
    else {
        return Err(Error::new(Code::CorruptImage, "it is not a DICOM object with a study UID and an instance UID"));
    };
    let bytes = file.bytes.clone();
    let options = Options::default().with_user(sender.user.clone());
    let check = move || {
        imaging::check(&bytes)?;
        Ok((options.for_film(&bytes)?, Patient::from(imaging::read_tags(&bytes).patient).patient_id))
    };
    let (options, patient_id) = context.interactive.run(check).await?;
    let instance = Instance { owner: sender.owner.as_deref(), patient_id, study_uid, instance_uid };
    let return_to = sender.peer.as_deref().filter(|_| sender.takes_reports);
    if let Some(id) = instance.join_case(&context.store, return_to).await? {
        return Ok(id);
    }
    let arrival = Arrival {
        receipt: auth::hash(&to_json(&instance)?),
        peer: sender.peer.clone(),
        takes_reports: sender.takes_reports,
        claims_lateral_skull: header.claims_lateral_skull(),
    };
    let new_job = NewJob::<Detect> {
        owner: sender.owner.clone(),
        reference: None,
        options: options.with_arrival(arrival),
        inputs: vec![Input { field: IMAGE.into(), ..file }],
    };
    match queue.submit(new_job, None).await {
        Err(error) if error.code == Code::Conflict => instance.join_case(&context.store, return_to).await?.ok_or(error),
        outcome => Ok(outcome?.id),
    }
}

/// What makes two files one film. UIDs alone don't: some programs give many patients' films the same ones.
#[derive(Serialize)]
struct Instance<'a> {
    owner: Option<&'a str>,
    patient_id: Option<String>,
    study_uid: &'a str,
    instance_uid: &'a str,
}

impl Instance<'_> {
    /// The case that it has already, however that came. Its reports then go to `return_to` too.
    async fn join_case(&self, store: &Store, return_to: Option<&str>) -> Result<Option<String>> {
        for (id, film) in films::of_instance(store, self.owner, self.study_uid, self.instance_uid).await? {
            if stored::facts(&film)?.patient.patient_id != self.patient_id {
                continue;
            }
            if let Some(peer) = return_to {
                let mut db = store.write().await?;
                transfers::add_peer(&mut db, &id, peer).await?;
                db.commit().await?;
            }
            return Ok(Some(id));
        }
        Ok(None)
    }
}

/// How a film came, as its job keeps it.
#[derive(Serialize, Deserialize)]
pub(super) struct Arrival {
    receipt: String,
    pub peer: Option<String>,
    takes_reports: bool,
    claims_lateral_skull: bool,
}

impl Arrival {
    /// In the transaction that makes the case.
    pub async fn record(&self, db: &mut Connection, case_id: &str) -> Result<()> {
        if !films::insert_receipt(db, case_id, &self.receipt).await? {
            return Err(Error::new(Code::Conflict, "the same instance is arriving from elsewhere: send it again"));
        }
        match &self.peer {
            Some(peer) if self.takes_reports => transfers::add_peer(db, case_id, peer).await,
            _ => Ok(()),
        }
    }

    /// Whether a refusal shows that the image was never meant for tracing. One that its unit calls a lateral skull
    /// stays, so that a person can trace it.
    pub fn is_stray(&self, refusal: &Error) -> bool {
        matches!(refusal.code, Code::NotLateralSkull | Code::ImageTooSmall) && !self.claims_lateral_skull
    }
}
