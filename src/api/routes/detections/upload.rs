use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::form::{Field, FileBytes, Form};
use crate::api::job::{self, IdempotencyKey, Started, Wait};
use crate::api::{App, Problem};
use crate::auth::Caller;
use crate::cases::{self, Detect, IMAGE, Options, models};
use crate::error::{Code, Error, Result};
use crate::queue::NewJob;
use crate::store::inputs::Input;
use crate::tracing::{GivenDetails, Imported, Names, Patient};
use crate::{imaging, landmarks};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(create_detection))
}

const FIELDS: &[Field] = &[
    Field::File(IMAGE),
    Field::File("landmarks"),
    Field::Text("spacing_mm"),
    Field::Text("model"),
    Field::Text("reference"),
    Field::Text("patient_id"),
    Field::Text("patient_name"),
    Field::Text("sex"),
    Field::Text("birth_date"),
    Field::Text("taken_at"),
    Field::Text("population"),
    Field::Text("use_own_details"),
    Field::Text("only_if_new"),
    Wait::FIELD,
];

/// Find the landmarks of a film, and measure it
///
/// Send a form, or the image as the whole body with the other fields in the query.
#[utoipa::path(
    post, path = "/v1/detections", tag = "detections",
    params(Wait, IdempotencyKey),
    // The bare image is left out, since a generated client would then offer nothing else.
    request_body(content = DetectionForm, content_type = "multipart/form-data"),
    responses(Started),
)]
async fn create_detection(
    State(app): State<App>,
    caller: Caller,
    key: IdempotencyKey,
    request: Request,
) -> Result<Response> {
    let mut form = Form::read(&app, request, FIELDS).await?;
    let wait = Wait::from_form(&mut form)?;
    let image = form.file(IMAGE)?;
    let traced = form.files("landmarks").pop();
    let model = form.text("model");
    if traced.is_some() && model.is_some() {
        return Err(Error::new(Code::InvalidField, "no model is used on a film that comes with `landmarks`: send one"));
    }
    let details: Vec<_> = Patient::FIELDS.into_iter().filter_map(|field| Some((field, form.text(field)?))).collect();
    let patient = Patient::default().with(details.iter().map(|(field, value)| (*field, value.as_str())))?;
    let details = GivenDetails { patient, use_own_details: form.parse("use_own_details")?.unwrap_or_default() };
    let spacing = form.parse("spacing_mm")?;
    let population = form.text("population").map(|given| app.analyses.population_id(&given)).transpose()?;

    if form.parse("only_if_new")? == Some(true)
        && let Some(id) = cases::with_same_file(&app, caller.confined_to(), image.bytes.clone()).await?
    {
        let known = Error::new(Code::Conflict, "this file is already here: see `instance`, or leave out only_if_new");
        return Ok(Problem::of_job(known, &id).into_response());
    }
    models::check(&app, caller.name(), model.as_deref()).await?;
    let film = image.clone();
    let check = move || {
        imaging::check(&film.bytes)?;
        let options = Options::new(model, spacing, &details).with_population(population).for_film(&film.bytes)?;
        let Some(file) = traced else { return Ok(options) };
        let (set, row) = read_tracing(&file, film.name.as_deref())?;
        Ok(options.with_tracing(Imported { labels: &set.labels, tracing: &set.images[row] }))
    };
    let options = app.interactive.run(check).await?.with_user(caller.actor().user);

    let owner = caller.name().map(Into::into);
    let reference = form.text("reference");
    job::submit::<Detect>(&app, NewJob { owner, reference, options, inputs: vec![image] }, wait, key).await
}

/// Read while the request waits, so it is held to what a table of a few thousand films needs.
const MAX_TRACING_BYTES: usize = 8 << 20;

/// The file's tracings, and which is the film's.
fn read_tracing(file: &Input, film_name: Option<&str>) -> Result<(landmarks::LandmarkSet, usize)> {
    if file.bytes.len() > MAX_TRACING_BYTES {
        let cause =
            format!("landmarks: the file is over {} MB: send this film's points alone", MAX_TRACING_BYTES >> 20);
        return Err(Error::new(Code::TooLarge, cause));
    }
    let set = landmarks::read(file.name.as_deref().unwrap_or("landmarks"), &file.bytes)?;
    let count = set.images.len();
    set.check_known().map_err(|error| error.about("landmarks"))?;
    let row = match (count, film_name) {
        (1, name) => {
            Names::compare(&set.images[0].name, name).map(|_| Some(0)).map_err(|error| error.about("landmarks"))?
        }
        (_, name) => name.and_then(|name| landmarks::match_names(&[name], &set.names())[0].found()),
    };
    row.map(|row| (set, row)).ok_or_else(|| {
        let cause = format!("the file has {count} tracings, and no single one has the image's file name");
        Error::new(Code::InvalidLandmarks, format!("landmarks: {cause}: send this film's alone"))
    })
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "describes the form in the OpenAPI document")]
struct DetectionForm {
    /// A lateral skull X-ray. Its type is recognised by its content.
    #[schema(value_type = String, format = Binary)]
    image: FileBytes,
    /// A tracing to use instead of detecting, in any landmark format.
    #[schema(value_type = Option<String>, format = Binary)]
    landmarks: Option<FileBytes>,
    /// Millimetres per pixel: `0.1`, or `0.1x0.12` for x and y.
    #[schema(example = "")]
    spacing_mm: Option<String>,
    /// A name from `GET /v1/models`.
    #[schema(example = "")]
    model: Option<String>,
    /// Your own label for the job.
    #[schema(example = "")]
    reference: Option<String>,
    /// A DICOM film supplies the details that are left out, unless those given are another patient's.
    #[schema(example = "")]
    patient_id: Option<String>,
    #[schema(example = "")]
    patient_name: Option<String>,
    /// `female`, `male` or `other`.
    #[schema(example = "")]
    sex: Option<String>,
    /// YYYY-MM-DD.
    #[schema(example = "")]
    birth_date: Option<String>,
    /// The film's date.
    #[schema(example = "")]
    taken_at: Option<String>,
    /// Whose norms hold: an id from `GET /v1/populations`. By default, your practice's.
    #[schema(example = "")]
    population: Option<String>,
    /// Take no details from a DICOM film, and accept a birth date or sex that contradicts it.
    #[schema(example = false)]
    use_own_details: Option<bool>,
    /// If you already have a film of the same bytes, answer 409 with its job as the problem's `instance`.
    #[schema(example = false)]
    only_if_new: Option<bool>,
}
