//! Who is let in, and what they may propose.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use dicom_dictionary_std::uids;
use dicom_ul::ServerAssociationOptions;
use dicom_ul::association::server::AccessControl;
use dicom_ul::pdu::{AssociationRJServiceUserReason as Reason, UserIdentity};
use dicom_ul::prelude::*;
use tokio::net::{TcpListener, TcpStream, lookup_host};
use tokio::sync::{Semaphore, watch};
use tracing::Instrument;

use super::{association, describe};
use crate::error::{Code, Error, Result};
use crate::queue::{Context, Queue};
use crate::settings::{DicomPeer, seconds};
use crate::store::keys;

/// Further callers wait for a place.
const MAX_ASSOCIATIONS: usize = 24;
const MAX_PDU_BYTES: u32 = 256 << 10;

/// Every syntax that a film can be read in. Extended JPEG is for 12 bits, which are not read, so a sender must unpack it.
const SYNTAXES: [&str; 12] = [
    uids::IMPLICIT_VR_LITTLE_ENDIAN,
    uids::EXPLICIT_VR_LITTLE_ENDIAN,
    // Big endian, which is retired.
    "1.2.840.10008.1.2.2",
    uids::DEFLATED_EXPLICIT_VR_LITTLE_ENDIAN,
    uids::RLE_LOSSLESS,
    uids::JPEG_BASELINE8_BIT,
    uids::JPEG_LOSSLESS,
    uids::JPEG_LOSSLESS_SV1,
    uids::JPEGLS_LOSSLESS,
    uids::JPEGLS_NEAR_LOSSLESS,
    uids::JPEG2000_LOSSLESS,
    uids::JPEG2000,
];

/// `None` unless `dicom_listen` is set.
pub async fn listen(context: &Context) -> Result<Option<TcpListener>> {
    let Some(address) = context.settings.dicom_listen else { return Ok(None) };
    let listener = TcpListener::bind(address).await.map_err(|cause| {
        Error::new(Code::InvalidSettings, format!("can't listen on {address}: {cause}; choose another dicom_listen"))
    })?;
    tracing::info!(address = %listener.local_addr().map_err(Error::internal)?, "listening for DICOM");
    let keys = keys::list(&context.store).await?;
    for DicomPeer { ae_title, clinic, .. } in &context.settings.dicom_peers {
        if !keys.is_empty() && keys.iter().all(|key| key.name != *clinic) {
            tracing::warn!(
                peer = &**ae_title,
                clinic,
                "no key has this clinic's name, so only admins will see its films"
            );
        }
    }
    Ok(Some(listener))
}

/// Each association holds a copy of `stopping`, so shutdown waits for the film that is arriving.
pub async fn accept(listener: TcpListener, queue: Arc<Queue>, mut stopping: watch::Receiver<()>) {
    let places = Arc::new(Semaphore::new(MAX_ASSOCIATIONS));
    loop {
        let next = async { (places.clone().acquire_owned().await, listener.accept().await) };
        let (place, connection) = tokio::select! {
            next = next => next,
            _ = stopping.changed() => return,
        };
        let Ok((stream, from)) = connection.inspect_err(|error| tracing::error!(%error, "can't accept a DICOM caller"))
        else {
            tokio::time::sleep(Duration::from_secs(1)).await;
            continue;
        };
        let conversation = converse(stream, from.ip().to_canonical(), queue.clone(), stopping.clone());
        let serve = async move {
            if let Err(cause) = conversation.await {
                tracing::warn!(cause, "a DICOM association failed");
            }
            drop(place);
        };
        tokio::spawn(serve.instrument(tracing::error_span!("association", from = %from.ip())));
    }
}

async fn converse(
    stream: TcpStream,
    from: IpAddr,
    queue: Arc<Queue>,
    stopping: watch::Receiver<()>,
) -> Result<(), String> {
    let settings = &queue.context.settings;
    let peers = peers_at(&settings.dicom_peers, from).await;
    // Nothing is read from any other host, so it can't hold a place.
    if peers.is_empty() {
        return Err("its address is not the host of any of dicom_peers".into());
    }
    stream.set_nodelay(true).ok();
    let time_limit = seconds(settings.client_timeout_s);
    // Every SOP class is taken, so that a unit that also sends other objects meets no error.
    let options = ServerAssociationOptions::new().ae_access_control(Listed(&peers)).promiscuous(true);
    let options = options.ae_title(&*settings.dicom_ae_title).max_pdu_length(MAX_PDU_BYTES);
    let options = SYNTAXES.into_iter().fold(options, ServerAssociationOptions::with_transfer_syntax);
    let options = options.read_timeout(time_limit).write_timeout(time_limit);
    let wire = options.establish_async(stream).await.map_err(|error| describe(&error))?;
    let peer = Listed(&peers).find(wire.peer_ae_title()).ok_or("its AE title is not in dicom_peers")?;
    association::serve(wire, peer, &queue, stopping).await
}

/// A name is looked up each time, since its address may change.
async fn peers_at(peers: &[DicomPeer], address: IpAddr) -> Vec<&DicomPeer> {
    let mut found = Vec::new();
    for peer in peers {
        match lookup_host((&*peer.host, 0)).await {
            Ok(mut addresses) => found.extend(addresses.any(|it| it.ip().to_canonical() == address).then_some(peer)),
            Err(error) => tracing::warn!(%error, host = peer.host, "can't look up a DICOM peer's host"),
        }
    }
    found
}

/// The peers at the caller's address.
struct Listed<'a>(&'a [&'a DicomPeer]);

impl<'a> Listed<'a> {
    fn find(&self, ae_title: &str) -> Option<&'a DicomPeer> {
        self.0.iter().copied().find(|peer| &*peer.ae_title == unpadded(ae_title))
    }
}

impl AccessControl for Listed<'_> {
    fn check_access(&self, own: &str, calling: &str, called: &str, _: Option<&UserIdentity>) -> Result<(), Reason> {
        let reason = match self.find(calling) {
            None => Reason::CallingAETitleNotRecognized,
            Some(_) if unpadded(called) != own => Reason::CalledAETitleNotRecognized,
            Some(_) => return Ok(()),
        };
        tracing::warn!(calling, called, "these AE titles don't match dicom_peers and dicom_ae_title");
        Err(reason)
    }
}

/// Some units pad with zeros where the standard has spaces.
fn unpadded(ae_title: &str) -> &str {
    ae_title.trim_matches([' ', '\0'])
}
