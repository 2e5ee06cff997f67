use axum::extract::{Path, Request, State};
use axum::response::Response;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::App;
use crate::api::form::{Field, FileBytes, Form};
use crate::api::job::{self, IdempotencyKey, Started, Wait, file};
use crate::auth::Caller;
use crate::correspond::{Method, Options, PointFiles};
use crate::error::{Code, Error, Result};
use crate::imaging;
use crate::landmarks::table;
use crate::matches::{self, Correspond, MOVING_IMAGE, REFERENCE_IMAGE};
use crate::queue::NewJob;
use crate::report::correspondence::Picture;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(create_correspondence)).routes(routes!(get_match_picture))
}

const FIELDS: &[Field] = &[
    Field::File(REFERENCE_IMAGE),
    Field::File(MOVING_IMAGE),
    Field::File("points"),
    Field::File("moving_points"),
    Field::File("truth"),
    // Not a line of text, since JSON is often saved on several.
    Field::File("params"),
    Field::Text("method"),
    Field::Text("seed"),
    Field::Text("reference"),
    Wait::FIELD,
];

const MAX_PARAMS_BYTES: usize = 10_000;

/// Match the points of two images
#[utoipa::path(
    post, path = "/v1/correspondences", tag = "correspondences", params(Wait, IdempotencyKey),
    request_body(content = CorrespondenceForm, content_type = "multipart/form-data"),
    responses(Started),
)]
async fn create_correspondence(
    State(app): State<App>,
    caller: Caller,
    key: IdempotencyKey,
    request: Request,
) -> Result<Response> {
    let mut form = Form::read(&app, request, FIELDS).await?;
    let wait = Wait::from_form(&mut form)?;
    let inputs = vec![form.file(REFERENCE_IMAGE)?, form.file(MOVING_IMAGE)?];
    let method = form.parse("method")?.unwrap_or_default();
    let seed = form.parse("seed")?.unwrap_or_default();
    let files = ["params", "points", "moving_points", "truth"].map(|field| form.files(field).pop());

    let images = inputs.clone();
    let check = move || {
        for image in &images {
            imaging::check(&image.bytes).map_err(|error| error.about(&image.field))?;
        }
        let [params, points, moving_points, truth] = files.each_ref().map(|file| Some(&file.as_ref()?.bytes[..]));
        if params.is_some_and(|bytes| bytes.len() > MAX_PARAMS_BYTES) {
            return Err(Error::new(Code::TooLarge, format!("params: give at most {MAX_PARAMS_BYTES} bytes of JSON")));
        }
        let params = params.map(|bytes| table::text(bytes).parse()).transpose()?.unwrap_or_default();
        Options { method, params, seed, ..Options::default() }.with_files(PointFiles { points, moving_points, truth })
    };
    let options = app.interactive.run(check).await?;

    let owner = caller.name().map(Into::into);
    let reference = form.text("reference");
    job::submit::<Correspond>(&app, NewJob { owner, reference, options, inputs }, wait, key).await
}

/// Get a picture of a match
///
/// The moving image laid over the reference; their absolute or signed difference, with exposures matched; or the
/// reference's edges on the laid image.
#[utoipa::path(
    get, path = "/v1/correspondences/{id}/{picture}", tag = "correspondences",
    params(
        ("id" = String, Path, description = "The job's id"),
        ("picture" = String, Path, description = "`registered.png`, `difference.png`, `subtraction.png` or `edges.png`"),
    ),
    responses((status = 200, description = "At the reference's size", body = FileBytes, content_type = "image/png")),
)]
async fn get_match_picture(
    State(app): State<App>,
    caller: Caller,
    Path((id, name)): Path<(String, String)>,
) -> Result<Response> {
    let picture = match name.as_str() {
        "registered.png" => Picture::Registered,
        "difference.png" => Picture::Difference,
        "subtraction.png" => Picture::Subtraction,
        "edges.png" => Picture::Edges,
        _ => {
            let detail = "there is no such picture: use registered.png, difference.png, subtraction.png or edges.png";
            return Err(Error::new(Code::NotFound, detail));
        }
    };
    let job = caller.job(&app.store, &id).await?;
    Ok(file(&job, &name, "image/png", matches::picture(&app, &job, picture).await?))
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "describes the form in the OpenAPI document")]
struct CorrespondenceForm {
    /// The image that the points are on.
    #[schema(value_type = String, format = Binary)]
    reference_image: FileBytes,
    /// The image to find them in.
    #[schema(value_type = String, format = Binary)]
    moving_image: FileBytes,
    #[schema(inline)]
    method: Option<Method>,
    /// A table of `x,y` rows on the reference image. By default, points are extracted.
    #[schema(value_type = Option<String>, format = Binary)]
    points: Option<FileBytes>,
    /// For `icp`, a table of `x,y` candidates on the moving image.
    #[schema(value_type = Option<String>, format = Binary)]
    moving_points: Option<FileBytes>,
    /// Scores the match: `x1,y1,x2,y2` rows, or the true `x,y` of each of `points`.
    #[schema(value_type = Option<String>, format = Binary)]
    truth: Option<FileBytes>,
    /// A JSON object of parameters, such as `{"template_size": 25}`.
    #[schema(example = "")]
    params: Option<String>,
    /// Of the random search of `tm`, `csm` and `som`.
    #[schema(example = "")]
    seed: Option<String>,
    /// Your own label for the job.
    #[schema(example = "")]
    reference: Option<String>,
}
