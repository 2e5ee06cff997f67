use std::path::Path;
use std::process::Command;

use crate::support::server::Server;

#[test]
#[ignore = "needs bash, curl and jq"]
fn the_commands_of_the_walkthrough_run() {
    let page = std::fs::read_to_string("docs/organiser/README.md").unwrap();
    let script: String = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    let (server, folder) = (Server::start(), tempfile::tempdir().unwrap());
    let (before, after) = script.split_once("http://127.0.0.1:8080").unwrap();
    assert!(!after.contains("http://"), "only the test's own server may be called");

    let binaries = Path::new(env!("CARGO_BIN_EXE_sella")).parent().unwrap();
    let mut bash = Command::new("bash");
    bash.env_clear().env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
    bash.envs(server.storage.variables.iter().cloned());
    bash.current_dir(&folder).args(["-euo", "pipefail", "-c", &format!("{before}{}{after}", server.url)]);
    let output = bash.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{printed}");
    assert!(printed.contains("{\n  \"accepted\": true\n}"), "{printed}");

    for (file, only_row) in [("practice-board.csv", "1,team-a,0.90,"), ("pooled-board.csv", "1,team-a,1.20,")] {
        let board = std::fs::read_to_string(folder.path().join(file)).unwrap();
        assert!(matches!(board.lines().collect::<Vec<_>>()[..], [_, row] if row.starts_with(only_row)), "{board}");
    }
}
