//! One file for each resource. A route is public unless its handler takes a `Caller` or checks a `Bearer`.

mod batches;
mod cases;
mod challenges;
mod correspondences;
mod detections;
mod dicom;
mod docs;
mod events;
mod jobs;
mod me;
mod models;
mod pages;
mod practice;
pub mod probes;
mod scores;
mod superimpositions;
mod webhooks;

use utoipa_axum::router::OpenApiRouter;

use super::App;

pub fn all() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .merge(detections::routes())
        .merge(cases::routes())
        .merge(me::routes())
        .merge(batches::routes())
        .merge(models::routes())
        .merge(practice::routes())
        .merge(scores::routes())
        .merge(challenges::routes())
        .merge(correspondences::routes())
        .merge(superimpositions::routes())
        .merge(jobs::routes())
        .merge(dicom::routes())
        .merge(events::routes())
        .merge(webhooks::routes())
        .merge(probes::routes())
        .merge(pages::routes())
        .merge(docs::routes())
}
