//! An approved revision as DICOM objects in its film's study: the report as an encapsulated PDF, and its measurements
//! as a structured report.
//!
//! UIDs follow from the case and the approval alone. So an object that is sent twice is stored once, and a later one
//! can name those that it replaces.

mod attributes;
mod measurements;

use dicom_core::{DataElement, PrimitiveValue, VR};
use dicom_dictionary_std::{tags, uids};
use dicom_encoding::TransferSyntax;
use dicom_object::{FileMetaTableBuilder, InMemDicomObject};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use sha2::{Digest, Sha256};

use self::attributes::{Attribute, code, item, sequence, text};
pub use self::measurements::structured_report;
use crate::error::{Error, Result};
use crate::imaging::DicomHeader;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Document {
    Report,
    Measurements,
}

impl Document {
    pub const ALL: [Self; 2] = [Self::Report, Self::Measurements];

    pub fn class_uid(self) -> &'static str {
        match self {
            Self::Report => uids::ENCAPSULATED_PDF_STORAGE,
            Self::Measurements => uids::ENHANCED_SR_STORAGE,
        }
    }

    pub fn file_name(self) -> &'static str {
        match self {
            Self::Report => "report.dcm",
            Self::Measurements => "measurements.dcm",
        }
    }
}

/// One approval of a case.
#[derive(Clone, Copy)]
pub struct ApprovedRevision {
    pub revision: u32,
    pub at: Timestamp,
}

#[derive(Clone)]
pub struct Signed {
    pub case_id: String,
    pub clinic: Option<String>,
    pub by: String,
    pub approved: ApprovedRevision,
    /// The case's earlier approvals.
    pub replaces: Vec<ApprovedRevision>,
}

pub struct Object {
    pub instance_uid: String,
    dataset: InMemDicomObject,
}

impl Object {
    /// As a file holds it.
    pub fn into_file(self) -> Result<Vec<u8>> {
        let meta = FileMetaTableBuilder::new().transfer_syntax(uids::EXPLICIT_VR_LITTLE_ENDIAN);
        let mut bytes = Vec::new();
        self.dataset.with_meta(meta).map_err(Error::internal)?.write_all(&mut bytes).map_err(Error::internal)?;
        Ok(bytes)
    }

    /// As C-STORE carries it.
    pub fn encode(&self, syntax: &TransferSyntax) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.dataset.write_dataset_with_ts(&mut bytes, syntax).map_err(Error::internal)?;
        Ok(bytes)
    }
}

const TITLE: &str = "Cephalometric analysis";

pub fn encapsulated_pdf(film: &DicomHeader, signed: &Signed, pdf: Vec<u8>) -> Object {
    let own = [
        text(tags::MODALITY, "DOC"),
        text(tags::SERIES_NUMBER, "901"),
        text(tags::SERIES_DESCRIPTION, TITLE),
        text(tags::CONVERSION_TYPE, "WSD"),
        text(tags::ACQUISITION_DATE_TIME, ""),
        text(tags::BURNED_IN_ANNOTATION, "YES"),
        text(tags::DOCUMENT_TITLE, TITLE),
        code(tags::CONCEPT_NAME_CODE_SEQUENCE, ["18748-4", "LN", "Diagnostic Imaging Report"]),
        sequence(tags::SOURCE_INSTANCE_SEQUENCE, [item(reference_to_film(film))]),
        text(tags::MIME_TYPE_OF_ENCAPSULATED_DOCUMENT, "application/pdf"),
        // The value is padded to an even length, and this gives the true one.
        DataElement::new(tags::ENCAPSULATED_DOCUMENT_LENGTH, VR::UL, PrimitiveValue::from(pdf.len() as u32)),
        DataElement::new(tags::ENCAPSULATED_DOCUMENT, VR::OB, PrimitiveValue::from(pdf)),
    ];
    signed.object(Document::Report, film, own)
}

impl Signed {
    /// Adds the attributes that both documents have.
    fn object(&self, document: Document, film: &DicomHeader, own: impl IntoIterator<Item = Attribute>) -> Object {
        let instance_uid = self.instance_uid(document, self.approved);
        let shared = [
            text(tags::SPECIFIC_CHARACTER_SET, "ISO_IR 192"),
            text(tags::SOP_CLASS_UID, document.class_uid()),
            text(tags::SOP_INSTANCE_UID, &instance_uid),
            text(tags::SERIES_INSTANCE_UID, &self.uid(document.file_name())),
            text(tags::INSTANCE_NUMBER, &(self.replaces.len() + 1).to_string()),
            text(tags::CONTENT_DATE, &self.time("%Y%m%d")),
            text(tags::CONTENT_TIME, &self.time("%H%M%S")),
            text(tags::MANUFACTURER, "sella"),
            text(tags::SOFTWARE_VERSIONS, env!("CARGO_PKG_VERSION")),
            text(tags::VERIFICATION_FLAG, "VERIFIED"),
        ];
        let optional = [tags::ISSUER_OF_PATIENT_ID, tags::STUDY_DESCRIPTION];
        let copy = |tag| film.get(tag).or((!optional.contains(&tag)).then_some("")).map(|value| text(tag, value));
        let study = DicomHeader::PATIENT_AND_STUDY.into_iter().filter_map(copy);
        let all = study.chain(shared).chain(self.predecessors(document, film)).chain(own);
        Object { instance_uid, dataset: item(all) }
    }

    /// Every earlier approval is named, since any of them may have reached the archive.
    fn predecessors(&self, document: Document, film: &DicomHeader) -> Option<Attribute> {
        let replaced = |&approved: &ApprovedRevision| {
            item([
                text(tags::REFERENCED_SOP_CLASS_UID, document.class_uid()),
                text(tags::REFERENCED_SOP_INSTANCE_UID, &self.instance_uid(document, approved)),
                code(tags::PURPOSE_OF_REFERENCE_CODE_SEQUENCE, ["121360", "DCM", "Replaced report"]),
            ])
        };
        let series = in_series(film, &self.uid(document.file_name()), self.replaces.iter().map(replaced));
        (!self.replaces.is_empty()).then(|| sequence(tags::PREDECESSOR_DOCUMENTS_SEQUENCE, [series]))
    }

    /// The time counts too, since a revision's number can come again after a backup has been restored.
    fn instance_uid(&self, document: Document, ApprovedRevision { revision, at }: ApprovedRevision) -> String {
        self.uid(&format!("{} {revision} {}", document.file_name(), at.as_millisecond()))
    }

    /// A UUID made from a hash, under the root that the standard gives to UUIDs. Archives hold these, so the way in which
    /// they are made must never change.
    fn uid(&self, subject: &str) -> String {
        let hash = Sha256::digest(format!("{} {subject}", self.case_id));
        let uuid = uuid::Builder::from_custom_bytes(std::array::from_fn(|index| hash[index])).into_uuid();
        format!("2.25.{}", uuid.as_u128())
    }

    /// Of the approval. DICOM's times are local, as the film's are.
    fn time(&self, format: &str) -> String {
        self.approved.at.to_zoned_datetime(TimeZone::system()).strftime(format).to_string()
    }
}

fn reference_to_film(film: &DicomHeader) -> [Attribute; 2] {
    let class_uid = film.get(tags::SOP_CLASS_UID).unwrap_or(uids::SECONDARY_CAPTURE_IMAGE_STORAGE);
    [
        text(tags::REFERENCED_SOP_CLASS_UID, class_uid),
        text(tags::REFERENCED_SOP_INSTANCE_UID, film.get(tags::SOP_INSTANCE_UID).unwrap_or_default()),
    ]
}

/// A reference to instances of one series in the film's study.
fn in_series(
    film: &DicomHeader,
    series_uid: &str,
    instances: impl IntoIterator<Item = InMemDicomObject>,
) -> InMemDicomObject {
    let series =
        item([text(tags::SERIES_INSTANCE_UID, series_uid), sequence(tags::REFERENCED_SOP_SEQUENCE, instances)]);
    item([
        text(tags::STUDY_INSTANCE_UID, film.get(tags::STUDY_INSTANCE_UID).unwrap_or_default()),
        sequence(tags::REFERENCED_SERIES_SEQUENCE, [series]),
    ])
}
