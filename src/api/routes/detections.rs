use axum::extract::{Request, State};
use axum::response::Response;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::App;
use crate::api::form::{Field, FileBytes, Form};
use crate::api::job::{self, Started, Wait};
use crate::auth::Caller;
use crate::error::Result;
use crate::imaging;
use crate::jobs::Submission;
use crate::jobs::detection::{Detect, IMAGE, Options};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(create_detection))
}

const FIELDS: &[Field] =
    &[Field::File(IMAGE), Field::Text("spacing_mm"), Field::Text("model"), Field::Text("reference"), Wait::FIELD];

/// Find the landmarks of a film
///
/// Send a form, or the image as the whole body with the other fields in the query.
#[utoipa::path(
    post, path = "/v1/detections", tag = "detections",
    params(Wait, DetectionFields),
    request_body(content((DetectionForm = "multipart/form-data"), (FileBytes = "application/octet-stream"))),
    responses(Started),
)]
async fn create_detection(State(app): State<App>, caller: Caller, request: Request) -> Result<Response> {
    let mut form = Form::read(&app, request, FIELDS).await?;
    let wait = Wait::from_form(&mut form)?;
    let image = form.file(IMAGE)?;
    let options = Options { model: form.text("model"), spacing: form.parse("spacing_mm")? };

    let (models, model, bytes) = (app.models.clone(), options.model.clone(), image.bytes.clone());
    app.interactive.run(move || models.get(model.as_deref()).and_then(|_| imaging::check(&bytes))).await?;

    let (owner, reference) = (caller.name().map(Into::into), form.text("reference"));
    job::submit::<Detect>(&app, Submission { owner, reference, options, inputs: vec![image] }, wait).await
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "describes the form in the OpenAPI document")]
struct DetectionForm {
    /// A lateral skull X-ray. Its type is recognised by its content.
    #[schema(inline)]
    image: FileBytes,
    /// Millimetres per pixel: `0.1`, or `0.1x0.12` for x and y.
    #[schema(example = "")]
    spacing_mm: Option<String>,
    /// The name of a model in the server's `models` folder.
    #[schema(example = "")]
    model: Option<String>,
    /// Your own label for the job.
    #[schema(example = "")]
    reference: Option<String>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "describes the query in the OpenAPI document")]
struct DetectionFields {
    /// The form's field, for a bare image.
    spacing_mm: Option<String>,
    /// The form's field, for a bare image.
    model: Option<String>,
    /// The form's field, for a bare image.
    reference: Option<String>,
}
