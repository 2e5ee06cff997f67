//! What the forms of `/docs` hold before anyone types. Left to itself, that page fills in every optional field with a
//! default or with the word "string", and sends them all.

use serde_json::{Value, json};

/// Changes the OpenAPI document so that a form sends only what its user means.
pub fn prepare(document: &mut Value) {
    let mut forms = Vec::new();
    for operation in values(document.get_mut("paths")).flat_map(|path| values(Some(path))) {
        let example = example(operation["operationId"].as_str().unwrap_or_default());
        let Some(content) = operation.pointer_mut("/requestBody/content") else { continue };
        forms.extend(content["multipart/form-data"]["schema"]["$ref"].as_str().map(|path| path[1..].to_owned()));
        if let Some(json) = content.get_mut("application/json") {
            json["example"] = example;
        }
    }
    for path in forms {
        document.pointer_mut(&path).into_iter().for_each(leave_blank);
    }
}

/// Sent as it stands, none of these overwrites a patient's record.
fn example(operation: &str) -> Value {
    match operation {
        "create_challenge" => json!({"slug": "demo", "title": "A challenge"}),
        "change_challenge" => json!({"title": "A new title"}),
        "create_team" => json!({"name": "A team"}),
        "withdraw_submission" => json!({"reason": "Sent by mistake"}),
        "edit_landmarks" => json!({"landmarks": [], "remove": []}),
        "set_spacing" => json!({"spacing_mm": "MILLIMETRES PER PIXEL"}),
        "approve_revision" => json!({"revision": 0, "by": ""}),
        "create_link" => json!({"expires_in_s": 3600, "edit": false}),
        "create_model" => json!({"name": "ours"}),
        "create_superimposition" => json!({"before": "ID", "after": "ID", "on": "sn"}),
        "create_webhook" => json!({"url": "YOUR ADDRESS"}),
        _ => json!({}),
    }
}

/// A blank field counts as absent. One that may be null gets no file picker, and a form has no null to send.
fn leave_blank(form: &mut Value) {
    let required = form["required"].as_array().cloned().unwrap_or_default();
    let Some(fields) = form["properties"].as_object_mut() else { return };
    for (_, field) in fields.iter_mut().filter(|(name, _)| !required.contains(&name.as_str().into())) {
        if let Some(choice) = field["oneOf"].as_array().and_then(|all| all.iter().find(|one| one["type"] != "null")) {
            *field = choice.clone();
        }
        if let Some(kinds) = field["type"].as_array() {
            field["type"] = kinds[0].clone();
        }
        field["example"] = if field["type"] == "array" { json!([]) } else { json!("") };
    }
}

fn values(object: Option<&mut Value>) -> impl Iterator<Item = &mut Value> {
    object.and_then(Value::as_object_mut).into_iter().flat_map(|fields| fields.values_mut())
}
