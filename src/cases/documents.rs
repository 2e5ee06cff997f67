//! A case's approved revision as DICOM objects.

use super::case::{Revision, snapshot};
use super::report::report_of;
use super::{Case, IMAGE, stored};
use crate::error::{Code, Error, Result};
use crate::imaging::DicomHeader;
use crate::queue::Context;
use crate::queue::drawing::with_inputs;
use crate::report::Layout;
use crate::report::dicom::{ApprovedRevision, Document, Object, Signed, encapsulated_pdf, structured_report};
use crate::store::cases::revisions;
use crate::store::inputs::{self, Input};
use crate::store::jobs::Job;

/// A case whose current revision may go into its film's study. No DICOM object is made of any other.
pub struct Approved {
    case: Case,
    signed: Signed,
}

impl Approved {
    /// Any other case is a `conflict`.
    pub async fn load(context: &Context, job: &Job) -> Result<Self> {
        let current = snapshot(&context.store, job, None).await?;
        let approvals = revisions::approvals(&context.store, &job.id, current.number).await?;
        let approved =
            |(revision, at): (i64, i64)| ApprovedRevision { revision: revision as u32, at: stored::time(at) };
        let mut approvals: Vec<_> = approvals.into_iter().map(approved).collect();
        let analyses = context.analyses.clone();
        let case_id = job.id.clone();
        let clinic = job.owner.clone();
        let read = move || {
            let conflict = |detail| Err(Error::new(Code::Conflict, detail));
            let revision = Revision::read(current)?;
            let ids = &revision.record.film.ids;
            if [&ids.study_uid, &ids.series_uid, &ids.instance_uid].contains(&&None) {
                return conflict("the film is not DICOM with a study, a series and an instance UID: use report.pdf");
            }
            let (Some((approval, _)), Some(approved)) = (&revision.approval, approvals.pop()) else {
                return conflict("a draft is never made into DICOM: approve it first");
            };
            if !revision.record.is_of_tagged_patient() {
                return conflict(
                    "the patient's details are not those in the film's tags, so the report could be filed under \
                     someone else: correct or confirm them, or correct the film in the archive and send it again",
                );
            }
            let signed = Signed { case_id, clinic, by: approval.by.clone(), approved, replaces: approvals };
            Ok(Self { case: revision.case(&analyses)?, signed })
        };
        context.interactive.run(read).await
    }

    pub fn revision(&self) -> u32 {
        self.case.revision
    }

    pub async fn object(&self, context: &Context, job: &Job, document: Document) -> Result<Object> {
        let pdf = match document {
            Document::Report => Some(report_of(context, job, self.case.clone(), Layout::default()).await?),
            Document::Measurements => None,
        };
        let measured = self.case.measured.clone();
        let signed = self.signed.clone();
        let make = move |inputs: &[Input]| {
            let film = DicomHeader::read(&inputs::named(inputs, IMAGE)?.bytes);
            Ok(match pdf {
                Some(pdf) => encapsulated_pdf(&film, &signed, pdf),
                None => structured_report(&film, &signed, &measured),
            })
        };
        with_inputs(context, &[&job.id], make).await
    }
}
