//! An open server behind a proxy.

use crate::programs::{Daemon, command, free_port};
use crate::support::server::{Client, Server};
use crate::support::storage::Storage;

#[test]
fn an_open_server_refuses_the_version_of_http_that_only_proxies_speak() {
    let server = Server::start();
    let answer = std::io::read_to_string(server.open("GET /v1/jobs HTTP/1.0\r\nHost: localhost\r\n\r\n")).unwrap();
    assert!(answer.contains("foreign_request"), "{answer}");
}

#[test]
fn a_server_says_at_its_start_that_it_is_open() {
    let mut server = Server::start();
    server.client("admin", "admin-a");
    server.restart(&[]);
    assert_eq!(server.log().matches("has no key").count(), 1);
}

#[test]
#[ignore = "needs nginx"]
fn a_proxy_that_shows_itself_reaches_only_a_server_with_a_key() {
    let server = Server::start();
    let proxies = [
        "proxy_http_version 1.0;",
        "proxy_http_version 1.1; proxy_set_header Host $http_host;",
        "proxy_http_version 1.1; proxy_set_header X-Forwarded-For $remote_addr;",
    ]
    .map(|directives| nginx(&server.storage, &server.url, directives));
    for (_, outsider) in &proxies {
        outsider.get("/v1/jobs").problem(403, "foreign_request");
    }
    let key = server.key(&["create", "--role", "admin", "--name", "admin-a"]);
    for (_, outsider) in &proxies {
        outsider.with_key(&key).get("/v1/jobs").json(200);
    }
}

#[test]
#[ignore = "needs nginx"]
fn a_proxy_that_sends_just_what_a_local_client_does_is_stopped_by_the_first_key() {
    let server = Server::start();
    let (_nginx, outsider) =
        nginx(&server.storage, &server.url, "proxy_http_version 1.1; proxy_set_header Connection '';");
    server.client("admin", "admin-a");
    outsider.get("/v1/jobs").problem(401, "unauthorized");
}

/// Gives a client of the proxy too, which knows it by another name.
fn nginx(storage: &Storage, upstream: &str, directives: &str) -> (Daemon, Client) {
    let port = free_port();
    let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|name| format!("{name}_temp_path {name};"));
    let settings = format!(
        "daemon off; master_process off; pid nginx.pid; events {{}}
         http {{ access_log off; {}
                 server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass {upstream}; {directives} }} }} }}",
        folders.concat(),
    );
    std::fs::write(storage.path("nginx.conf"), settings).unwrap();
    let folder = storage.path("");
    let start = command("nginx", &["-e", "stderr", "-p", folder.to_str().unwrap(), "-c", "nginx.conf"]);
    (Daemon::start(start, port), Client::new(&format!("http://127.0.0.1:{port}")).with_header("host", "sella.example"))
}
