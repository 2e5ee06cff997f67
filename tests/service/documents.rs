use sella::error::Code;

use crate::support::sella;
use crate::support::server::Server;

#[test]
fn the_openapi_file_is_current() {
    let file = std::fs::read("openapi.yaml").unwrap();
    assert!(sella().arg("openapi").output().unwrap().stdout == file, "run `cargo run -- openapi > openapi.yaml`");
    assert!(Server::start().get("/openapi.yaml").body == file);
}

#[test]
fn every_schema_that_the_openapi_document_names_is_in_it() {
    let document = sella::api::openapi_yaml().unwrap();
    for rest in document.split("#/components/schemas/").skip(1) {
        let name = rest.split('\'').next().unwrap();
        assert!(document.contains(&format!("\n    {name}:")), "{name}");
    }
}

#[test]
fn the_openapi_document_spells_codes_as_answers_do_and_files_as_strings() {
    let document = sella::api::openapi_yaml().unwrap();
    assert!(Code::ALL.iter().all(|code| document.contains(&format!("- {}\n", code.name()))));
    // utoipa makes an inlined file with a description both a string and an object.
    assert!(!document.contains("allOf:\n          - type: string"));
}

#[test]
fn the_docs_page_fetches_nothing_from_outside() {
    let server = Server::start();
    assert!(server.get("/docs").text().contains("swagger-ui"));
    let script = server.get("/docs/swagger-initializer.js").text();
    assert!(script.contains("openapi.yaml") && script.contains(r#""validatorUrl": "none""#), "{script}");
}

#[test]
fn the_manual_lists_every_error_code() {
    let manual = std::fs::read_to_string("docs/integrator/api.md").unwrap();
    for code in Code::ALL {
        let row = format!("| `{}` | {} | {}", code.name(), code.status(), code.title());
        assert!(manual.contains(&row), "add to docs/integrator/api.md: {row} |");
    }
}
