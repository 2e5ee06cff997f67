//! The OpenAPI document, gathered from the routes.

mod forms;

use serde_json::{Value, json};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, RefOr, Response, ResponseBuilder};
use utoipa::{OpenApi, PartialSchema};

use super::form::FileBytes;
use super::job::{JobResult, JobView};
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
            operation.responses.responses.values_mut().for_each(describe_files);
            operation.responses.responses.insert("default".into(), error.clone().into());
        }
    }
    let mut document = serde_json::to_value(document).map_err(Error::internal)?;
    forms::prepare(&mut document);
    add_kinds_of_job(&mut document["components"]["schemas"]);
    Ok(yaml_serde::to_string(&mark_booleans(document)).map_err(Error::internal)?.replace(MARK, ""))
}

/// An answer with no schema is a file. A generated client returns nothing for it unless the document says so.
fn describe_files(response: &mut RefOr<Response>) {
    let RefOr::T(response) = response else { return };
    for content in response.content.values_mut() {
        if let RefOr::T(content) = content {
            content.schema.get_or_insert_with(FileBytes::schema);
        }
    }
}

/// Makes each kind of job a subtype with its own result, which `kind` picks. A generated client that has to guess a
/// result's type fails where two results give one name to different things, as with `points`.
fn add_kinds_of_job(schemas: &mut Value) {
    let reference = |name: &str| format!("#/components/schemas/{name}");
    for (kind, result) in JobResult::schema_names() {
        let name = format!("{}{}Job", kind[..1].to_uppercase(), &kind[1..]);
        let result = json!({
            "description": "Null until the job has succeeded.",
            "oneOf": [{"$ref": reference(&result)}, {"type": "null"}],
        });
        schemas[&name] =
            json!({"allOf": [{"$ref": reference("Job")}, {"type": "object", "properties": {"result": result}}]});
        schemas["Job"]["discriminator"]["mapping"][kind] = reference(&name).into();
    }
    let job = &mut schemas["Job"];
    job["discriminator"]["propertyName"] = "kind".into();
    // Validators pass over a discriminator, and generators over this.
    let result = job["properties"].as_object_mut().and_then(|fields| fields.shift_remove("result"));
    job["dependentSchemas"] = json!({"result": {"properties": {"result": result}}});
}

/// A text that starts with this must be written in quotes, which stay when the mark is taken out again.
const MARK: &str = "@@@";

/// Marks the words that YAML 1.1, which many generators read, takes for true or false. The writer follows 1.2.
fn mark_booleans(value: Value) -> Value {
    let mark = |text: String| match text.to_lowercase().as_str() {
        "y" | "n" | "yes" | "no" | "on" | "off" => format!("{MARK}{text}"),
        _ => text,
    };
    match value {
        Value::String(text) => mark(text).into(),
        Value::Array(items) => items.into_iter().map(mark_booleans).collect(),
        Value::Object(fields) => fields.into_iter().map(|(name, value)| (mark(name), mark_booleans(value))).collect(),
        other => other,
    }
}

#[derive(OpenApi)]
#[openapi(
    info(title = "sella"),
    components(schemas(Problem, JobView)),
    // No key is needed until the server's first one is made.
    security(("key" = []), ()),
)]
struct Base;
