//! Answering the requests of one association.

use std::collections::VecDeque;
use std::sync::Arc;

use dicom_object::FileMetaTableBuilder;
use dicom_ul::Pdu;
use dicom_ul::association::server::AsyncServerAssociation;
use dicom_ul::pdu::{PDataValue, PDataValueType, PresentationContextResultReason};
use tokio::net::TcpStream;
use tokio::sync::watch;

use super::command::{self, C_ECHO, C_STORE, Command, Status, fragments};
use super::describe;
use crate::cases::{self, IMAGE, Sender};
use crate::error::Result;
use crate::queue::{Context, Queue};
use crate::settings::{DicomPeer, seconds};
use crate::store::inputs::Input;
use crate::store::spool::check_size;

/// Why the association can't go on.
type Broken = String;

pub async fn serve(
    wire: AsyncServerAssociation<TcpStream>,
    peer: &DicomPeer,
    queue: &Arc<Queue>,
    stopping: watch::Receiver<()>,
) -> Result<(), Broken> {
    let mut association = Association { wire, unread: VecDeque::new() };
    let outcome = association.answer_all(peer, queue, stopping).await;
    if outcome.is_err() {
        association.wire.abort().await.ok();
    }
    outcome
}

struct Association {
    wire: AsyncServerAssociation<TcpStream>,
    /// The rest of the last PDU, which may hold several fragments.
    unread: VecDeque<PDataValue>,
}

impl Association {
    async fn answer_all(
        &mut self,
        peer: &DicomPeer,
        queue: &Arc<Queue>,
        mut stopping: watch::Receiver<()>,
    ) -> Result<(), Broken> {
        loop {
            let request = tokio::select! {
                request = self.command() => request?,
                _ = stopping.changed() => return Err("the server is stopping".into()),
            };
            let Some((context_id, command)) = request else {
                return self.wire.send(&Pdu::ReleaseRP).await.map_err(|error| describe(&error));
            };
            let is_film = command.field == C_STORE && cases::may_be_film(&command.class_uid);
            let limit = seconds(queue.context.settings.upload_timeout_s);
            let data = tokio::time::timeout(limit, self.data_set(&queue.context, context_id, &command, is_film));
            let file = data.await.map_err(|_| "an object took longer than upload_timeout_s")??;
            let (status, comment) = match command.field {
                C_ECHO => (Status::SUCCESS, String::new()),
                C_STORE => store(queue, peer, file).await,
                _ => (Status::UNRECOGNISED_OPERATION, "only C-ECHO and C-STORE are served".into()),
            };
            let response = command.response(status, &comment).map_err(|error| error.detail)?;
            for pdu in fragments(context_id, PDataValueType::Command, &response, self.wire.requestor_max_pdu_length()) {
                self.wire.send(&pdu).await.map_err(|error| describe(&error))?;
            }
        }
    }

    /// With the id of its presentation context. `None` once the caller asks to release.
    async fn command(&mut self) -> Result<Option<(u8, Command)>, Broken> {
        let mut bytes = Vec::new();
        while let Some(fragment) = self.fragment(PDataValueType::Command).await? {
            bytes.extend(fragment.data);
            if bytes.len() > command::MAX_BYTES {
                return Err("a command is too long".into());
            }
            if fragment.is_last {
                let command = Command::read(&bytes).ok_or("a command is malformed")?;
                return Ok(Some((fragment.presentation_context_id, command)));
            }
        }
        Ok(None)
    }

    /// The command's data set as a file, if it is to be kept. It is read to its end even after a refusal, since only
    /// then does the caller listen for the cause.
    async fn data_set(
        &mut self,
        context: &Context,
        context_id: u8,
        command: &Command,
        keep: bool,
    ) -> Result<Result<Option<Input>>, Broken> {
        let mut accepted = self.wire.presentation_contexts().iter();
        let negotiated =
            accepted.find(|it| it.id == context_id && it.reason == PresentationContextResultReason::Acceptance);
        let syntax = &negotiated.ok_or("a request uses a presentation context that was not accepted")?.transfer_syntax;
        let limit_mb = context.settings.max_upload_mb.get() as usize;
        let mut spool = context.spool(None);
        let mut written = Ok(());
        if keep {
            spool.start_file(true);
            written = spool.write(&file_header(command, syntax)?).await;
        }
        let mut more = command.has_data_set;
        while more {
            let fragment =
                self.fragment(PDataValueType::Data).await?.ok_or("the caller left in the middle of an object")?;
            more = !fragment.is_last;
            if keep && written.is_ok() {
                written =
                    check_size(spool.length() + fragment.data.len(), limit_mb).and(spool.write(&fragment.data).await);
            }
        }
        let file = async {
            written?;
            let (bytes, staged) = spool.finish().await?;
            Ok(keep.then(|| Input { staged, ..Input::new(IMAGE, None, bytes) }))
        };
        Ok(file.await)
    }

    /// `None` if the caller asks to release instead.
    async fn fragment(&mut self, expected: PDataValueType) -> Result<Option<PDataValue>, Broken> {
        loop {
            match self.unread.pop_front() {
                Some(fragment) if fragment.value_type == expected => return Ok(Some(fragment)),
                Some(_) => return Err("a command and its data came out of order".into()),
                None => {}
            }
            // DCMTK holds back the rest of a PDU until its start is acknowledged, which Linux would put off for 40 ms.
            #[cfg(target_os = "linux")]
            self.wire.inner_stream().set_quickack(true).ok();
            match self.wire.receive().await.map_err(|error| describe(&error))? {
                Pdu::PData { data } => self.unread.extend(data),
                Pdu::ReleaseRQ => return Ok(None),
                Pdu::AbortRQ { .. } => return Err("the caller aborted".into()),
                _ => return Err("the caller sent a PDU that has no place in an association".into()),
            }
        }
    }
}

/// What makes a data set a DICOM file.
fn file_header(command: &Command, syntax: &str) -> Result<Vec<u8>, Broken> {
    let meta = FileMetaTableBuilder::new()
        .media_storage_sop_class_uid(&*command.class_uid)
        .media_storage_sop_instance_uid(&*command.instance_uid)
        .transfer_syntax(syntax);
    let mut bytes = [&[0; 128][..], b"DICM"].concat();
    meta.build().and_then(|meta| meta.write(&mut bytes)).map_err(|_| "a command's UIDs are malformed")?;
    Ok(bytes)
}

/// Gives the status and the comment of the response.
async fn store(queue: &Arc<Queue>, peer: &DicomPeer, file: Result<Option<Input>>) -> (Status, String) {
    let sender = Sender {
        owner: Some(peer.clinic.clone()),
        user: None,
        peer: Some(peer.ae_title.to_string()),
        takes_reports: peer.port.is_some(),
    };
    let outcome = match file {
        Ok(Some(file)) => cases::receive(queue, &sender, file, None).await.outcome,
        other => other.map(|_| None),
    };
    let name = match &outcome {
        Ok(Some(_)) => "stored",
        Ok(None) => "passed_over",
        Err(error) => error.code.name(),
    };
    let cause = outcome.as_ref().err().filter(|error| error.code.has_safe_detail()).map(|error| &*error.detail);
    let case = outcome.as_ref().ok().and_then(Option::as_deref);
    tracing::info!(peer = &*peer.ae_title, outcome = name, case, cause, "answered C-STORE");
    metrics::counter!("sella_dicom_received_total", "outcome" => name).increment(1);
    outcome.map_or_else(|error| (Status::of(&error), error.detail), |_| (Status::SUCCESS, String::new()))
}
