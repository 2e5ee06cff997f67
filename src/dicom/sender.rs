//! Sends approved reports back to the peers that their films came from. Each peer has a task of its own, so one that is
//! away holds up no other. An object that is sent twice has the same UID, so the peer stores it once.

use std::sync::Arc;
use std::time::Duration;

use dicom_dictionary_std::uids;
use dicom_encoding::TransferSyntaxIndex;
use dicom_transfer_syntax_registry::TransferSyntaxRegistry;
use dicom_ul::association::Error as WireError;
use dicom_ul::association::client::AsyncClientAssociation;
use dicom_ul::pdu::{PDataValueType, PresentationContextNegotiated, PresentationContextResultReason};
use dicom_ul::{ClientAssociationOptions, Pdu};
use futures_util::future::join_all;
use tokio::net::TcpStream;
use tokio::sync::watch;

use super::command::{self, Command, Status, fragments};
use super::describe;
use crate::cases::Approved;
use crate::error::{Code, Error, Result};
use crate::queue::{Context, Queue};
use crate::report::dicom::{Document, Object};
use crate::settings::{DicomPeer, seconds};
use crate::store::cases::transfers::{self, Transfer};
use crate::store::events::{Actor, EventType, NewEvent};
use crate::store::jobs;

/// A report that takes longer may be sent by another process as well, which does no harm.
const LEASE_MS: i64 = 10_000;
const POLL: Duration = Duration::from_millis(500);

/// Runs until `stopping` changes. A report that is cut short is sent again after the next start.
pub async fn send_reports(queue: Arc<Queue>, mut stopping: watch::Receiver<()>) {
    let context = &queue.context;
    let peers = context.settings.dicom_peers.iter();
    let destinations = peers.filter_map(|peer| Some(Destination { context, peer, port: peer.port?.get() }));
    let tasks: Vec<_> = destinations.map(Destination::run).collect();
    tokio::select! {
        _ = join_all(tasks) => {}
        _ = stopping.changed() => {}
    }
}

struct Destination<'a> {
    context: &'a Context,
    peer: &'a DicomPeer,
    port: u16,
}

/// Why a report has not arrived, in words that hold nothing of the patient.
enum Failure {
    /// Trying again costs little, and the peer may be back at any moment.
    Away(String),
    /// Someone probably has to mend something first.
    Refused(String),
    /// This approval must not be sent.
    Withheld(String),
}

impl Destination<'_> {
    async fn run(self) {
        loop {
            match self.send_next().await {
                Ok(true) => continue,
                Ok(false) => {}
                Err(error) => tracing::error!(%error, "can't update the reports that are to be sent"),
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// False if nothing is due, or the peer is away.
    async fn send_next(&self) -> Result<bool> {
        let store = &self.context.store;
        let peer = &*self.peer.ae_title;
        let Some(transfer) = transfers::claim(store, &self.peer.clinic, peer, LEASE_MS).await? else {
            return Ok(false);
        };
        let limit = seconds(self.context.settings.upload_timeout_s);
        let too_slow = Err(Failure::Away("sending took longer than upload_timeout_s".into()));
        let outcome = tokio::time::timeout(limit, self.send(&transfer)).await.unwrap_or(too_slow);
        let back_off_ms = |most_s: i64| Some(1000 * most_s.min(1 << (transfer.attempts - 1).clamp(0, 20)));
        let (name, failure, retry_ms) = match &outcome {
            Ok(remark) => ("sent", *remark, None),
            Err(Failure::Away(cause)) => ("away", Some(&**cause), back_off_ms(30)),
            Err(Failure::Refused(cause)) => ("refused", Some(&**cause), back_off_ms(900)),
            Err(Failure::Withheld(cause)) => ("withheld", Some(&**cause), None),
        };
        match failure {
            None => tracing::info!(peer, case = transfer.case_id, "sent a report"),
            Some(cause) => tracing::warn!(peer, case = transfer.case_id, outcome = name, cause, "sending a report"),
        }
        metrics::counter!("sella_dicom_sent_total", "outcome" => name).increment(1);

        let mut db = store.write().await?;
        transfers::settle(&mut db, &transfer, failure, retry_ms).await?;
        if outcome.is_ok() && transfers::mark_sent(&mut db, &transfer).await? {
            let event = NewEvent {
                r#type: EventType::Sent,
                case_id: &transfer.case_id,
                owner: Some(&self.peer.clinic),
                actor: &Actor::default(),
                peer: Some(peer),
                revision: transfer.revision.map(|number| number as u32),
                file: None,
            };
            event.insert(&mut db).await?;
        }
        db.commit().await?;
        Ok(!matches!(outcome, Err(Failure::Away(_))))
    }

    /// Gives a remark if the peer takes only one of the two documents.
    async fn send(&self, transfer: &Transfer) -> Result<Option<&'static str>, Failure> {
        let job = jobs::get(&self.context.store, &transfer.case_id).await?;
        let mut wire = self.connect().await?;
        // Read only now, since connecting can take long, and an approval may be withdrawn meanwhile.
        let sent = async {
            let approved = Approved::load(self.context, &job).await?;
            if Some(approved.revision().into()) != transfer.revision {
                return Err(Failure::Withheld("a later approval has replaced it".into()));
            }
            let mut remark = None;
            for (message_id, document) in (1..).zip(Document::ALL) {
                match (accepted(&wire, document), document) {
                    (Some(negotiated), _) => {
                        let object = approved.object(self.context, &job, document).await?;
                        store(&mut wire, &negotiated, message_id, &object).await?;
                    }
                    (None, Document::Report) => remark = Some("the peer takes no encapsulated PDF"),
                    (None, Document::Measurements) => remark = Some("the peer takes no structured report"),
                }
            }
            Ok(remark)
        };
        let outcome = sent.await;
        wire.release().await.ok();
        outcome
    }

    async fn connect(&self) -> Result<Wire, Failure> {
        let settings = &self.context.settings;
        let time_limit = seconds(settings.client_timeout_s);
        let options = ClientAssociationOptions::new()
            .calling_ae_title(&*settings.dicom_ae_title)
            .called_ae_title(&*self.peer.ae_title)
            .connection_timeout(time_limit)
            .read_timeout(time_limit)
            .write_timeout(time_limit);
        let options = Document::ALL.into_iter().fold(options, |options, document| {
            let syntaxes = vec![uids::EXPLICIT_VR_LITTLE_ENDIAN, uids::IMPLICIT_VR_LITTLE_ENDIAN];
            options.with_presentation_context(document.class_uid(), syntaxes)
        });
        let mut wire = options.establish_async((self.peer.host.clone(), self.port)).await?;
        wire.inner_stream().set_nodelay(true).ok();
        Ok(wire)
    }
}

type Wire = AsyncClientAssociation<TcpStream>;

fn accepted(wire: &Wire, document: Document) -> Option<PresentationContextNegotiated> {
    let fits = |it: &&PresentationContextNegotiated| {
        it.abstract_syntax == document.class_uid() && it.reason == PresentationContextResultReason::Acceptance
    };
    wire.presentation_contexts().iter().find(fits).cloned()
}

async fn store(
    wire: &mut Wire,
    negotiated: &PresentationContextNegotiated,
    message_id: u16,
    object: &Object,
) -> Result<(), Failure> {
    let syntax = TransferSyntaxRegistry.get(&negotiated.transfer_syntax);
    let data =
        object.encode(syntax.ok_or(Failure::Refused("the peer chose a syntax that was not proposed".into()))?)?;
    let command = Command::store(message_id, &negotiated.abstract_syntax, &object.instance_uid)?;
    for (value_type, bytes) in [(PDataValueType::Command, command), (PDataValueType::Data, data)] {
        for pdu in fragments(negotiated.id, value_type, &bytes, wire.acceptor_max_pdu_length()) {
            wire.send(&pdu).await?;
        }
    }
    match response(wire).await? {
        // Some archives answer so to an object that they have from an attempt that was cut short.
        Status(0x0111) => Ok(()),
        status if status.is_stored() => Ok(()),
        Status(number) => Err(Failure::Refused(format!("the peer answered with the status {number:04X}"))),
    }
}

async fn response(wire: &mut Wire) -> Result<Status, Failure> {
    let no_answer = || Failure::Away("the peer broke off, and gave no answer to C-STORE".into());
    let mut bytes = Vec::new();
    while bytes.len() < command::MAX_BYTES {
        let Pdu::PData { data } = wire.receive().await? else { break };
        for fragment in data {
            bytes.extend(fragment.data);
            if fragment.is_last {
                return Command::read(&bytes).and_then(|response| response.status).ok_or_else(no_answer);
            }
        }
    }
    Err(no_answer())
}

impl From<WireError> for Failure {
    fn from(error: WireError) -> Self {
        match error {
            WireError::NoAcceptedPresentationContexts { .. } => {
                Self::Refused("the peer takes neither an encapsulated PDF nor a structured report".into())
            }
            other => Self::Away(format!("the peer can't be reached: {}", describe(&other))),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error.code {
            Code::Conflict | Code::NotFound => Self::Withheld(error.detail),
            Code::Unavailable => Self::Away(error.detail),
            code => Self::Refused(format!("the report can't be made: {}", code.title().to_lowercase())),
        }
    }
}
