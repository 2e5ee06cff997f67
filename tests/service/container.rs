//! What the files in `docker` set up, with no engine.

use std::process::Command;

use serde_json::{Value, json};

use crate::programs::command;
use crate::support::server::Server;
use crate::support::storage::Storage;
use crate::{approved, film_form, listed};

/// As in `compose.yaml`: the image's user, a read-only root, and only `/data` writable.
/// The mounts end with the program. A backup that is beside the data folder is at `/backup`.
fn contained(storage: &Storage) -> Command {
    const SCRIPT: &str = r#"
        cd "$0"; mkdir -p data backup root; chown -R 65532:65532 data backup
        mount -t tmpfs tmpfs root; cd root
        mkdir data backup tmp usr; ln -s usr/lib usr/lib64 .; touch sella
        mount --bind ../data data; mount --bind -o ro ../backup backup; mount --bind -o ro /usr usr
        mount --bind -o ro "$1" sella; mount -o remount,ro .; shift
        exec chroot --userspec 65532:65532 . /usr/bin/env -i SELLA_DATA_DIR=/data SELLA_LOG_FORMAT=json /sella "$@""#;
    let folder = storage.path("");
    command("unshare", &["--mount", "sh", "-euc", SCRIPT, folder.to_str().unwrap(), env!("CARGO_BIN_EXE_sella")])
}

#[test]
#[ignore = "needs root, to mount"]
fn a_much_corrected_film_is_erased_and_a_read_only_backup_is_restored() {
    let storage = Storage::local();
    let server = Server::through(contained(&storage), &storage, &[]);
    let job = approved(&server, &film_form().text("patient_name", "Test Patient"));
    // Erasing this many revisions takes more room than SQLite keeps in memory unasked.
    for step in 0..60 {
        let moved = json!({"landmarks": [{"symbol": "S", "x": 300 + step, "y": 230}]});
        server.json("PATCH", &(job.replace("jobs", "detections") + "/landmarks"), &moved).json(200);
    }
    assert_eq!(server.get(&(job.replace("jobs", "detections") + "/report.pdf")).status, 200);
    let restored = Storage::local();
    storage.run(&["backup", restored.path("backup").to_str().unwrap()]);
    assert_eq!(server.delete(&job).status, 204);
    assert!(!server.stores("Test Patient"));

    assert!(contained(&restored).args(["restore", "/backup"]).status().unwrap().success());
    assert_eq!(listed(&Server::through(contained(&restored), &restored, &[]), ""), [job]);
}

#[test]
#[ignore = "needs root, socat, and the SeaweedFS that .ci/with-storage installs"]
fn the_shared_bucket_opens_one_port_and_that_needs_a_key() {
    // The namespaces give the three commands a network of their own, and end their processes with the script.
    const SCRIPT: &str = r#"
        ip link set lo up; ip address add 192.0.2.1/32 dev lo
        mount -t tmpfs tmpfs /tmp; echo 192.0.2.1 s3 > /tmp/hosts; mount --bind /tmp/hosts /etc/hosts
        AWS_ACCESS_KEY_ID=sella AWS_SECRET_ACCESS_KEY=secret target/seaweedfs/bin/weed $SEAWEEDFS -dir=/tmp 2> /dev/null &
        socat $S3 2> /dev/null &
        status() { curl --noproxy s3 --output /dev/null --write-out '%{http_code} ' "$@"; }
        status $BUCKET; status $BUCKET; status http://s3:8333/sella
        ss --listening --numeric --tcp --udp --no-header | awk '$5 !~ /^127\.0\.0\.1:/ { print $5 }'"#;
    let compose: Value = yaml_serde::from_str(include_str!("../../docker/compose.shared.yaml")).unwrap();
    let services = &compose["services"];
    assert_eq!(services["seaweedfs"]["network_mode"], "service:s3");
    let mut run = command("unshare", &["--net", "--mount", "--pid", "--fork", "sh", "-euc", SCRIPT]);
    for name in ["seaweedfs", "s3", "bucket"] {
        run.env(name.to_uppercase(), services[name]["command"].as_str().unwrap().replace("${S3_SECRET:?}", "secret"));
    }
    let output = run.output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "200 409 403 0.0.0.0:8333\n", "{output:?}");
}
