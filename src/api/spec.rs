//! The OpenAPI document, gathered from the routes, and the page that shows it.

use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::job::JobView;
use super::{Problem, problem, routes};
use crate::error::{Error, Result};

pub fn yaml() -> Result<String> {
    let mut document = Base::openapi().merge_from(routes::all().into_openapi());
    document.info.license = None;
    let key = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("key", key);

    let content = Content::new(Some(Ref::from_schema_name("Problem")));
    let error = ResponseBuilder::new().description("An error").content(problem::MEDIA_TYPE, content).build();
    for path in document.paths.paths.values_mut() {
        for operation in
            [&mut path.get, &mut path.post, &mut path.put, &mut path.patch, &mut path.delete].into_iter().flatten()
        {
            operation.responses.responses.insert("default".into(), error.clone().into());
        }
    }
    document.to_yaml().map_err(Error::internal)
}

/// The page's own files are in the binary, and its online validator is off.
pub fn page() -> SwaggerUi {
    SwaggerUi::new("/docs").config(Config::from("../openapi.yaml").validator_url("none").use_base_layout())
}

#[derive(OpenApi)]
#[openapi(
    info(title = "sella"),
    components(schemas(Problem, JobView)),
    // No key is needed until the server's first one is made.
    security(("key" = []), ()),
)]
struct Base;
