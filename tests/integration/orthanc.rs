//! Debian's Orthanc and DCMTK, set up with the files in `examples/orthanc`.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use dicom_dictionary_std::tags;
use serde_json::{Value, json};

use crate::dicom_file::Dicom;
use crate::peer;
use crate::support::browser::Browser;
use crate::support::server::{Client, Server};
use crate::support::storage::Storage;
use crate::support::{eventually, reference};
use crate::{STUDY, approve, film, id, image, path, run, settled_jobs};

/// Orthanc can't be told to listen on loopback alone. So the calling test is run again in a network namespace of its
/// own, which has nothing but loopback, and where the recipe's ports are free.
fn in_own_network(test: impl FnOnce()) {
    const MARK: &str = "TEST_HAS_OWN_NETWORK";
    if std::env::var_os(MARK).is_some() {
        return test();
    }
    let thread = std::thread::current();
    let mut again = Command::new("unshare");
    again.args(["--net", "--map-root-user", "sh", "-c", r#"ip link set lo up && exec "$@""#, "sh"]);
    again.arg(std::env::current_exe().unwrap()).args(["--ignored", "--exact", thread.name().unwrap()]);
    assert!(run(again.env(MARK, "1")).contains("1 passed"));
}

struct Orthanc {
    process: Child,
    folder: PathBuf,
    client: Client,
}

impl Orthanc {
    /// Gives sella too.
    fn by_the_recipe() -> (Self, Server) {
        let storage = Storage::local();
        std::fs::copy("examples/orthanc/sella.toml", storage.path("sella.toml")).unwrap();
        let folder = storage.path("orthanc");
        std::fs::create_dir(&folder).unwrap();
        for name in ["orthanc.json", "sella.lua"] {
            std::fs::copy(Path::new("examples/orthanc").join(name), folder.join(name)).unwrap();
        }
        let plugin = "/usr/share/orthanc/plugins/libOrthancDicomWeb.so";
        let own = json!({"StorageDirectory": folder.join("storage"), "Plugins": [plugin]});
        std::fs::write(folder.join("test.json"), own.to_string()).unwrap();
        let client = Client::new("http://127.0.0.1:8042");
        (Self { process: Self::launch(&folder, &client), folder, client }, Server::on(&storage, &[]))
    }

    fn launch(folder: &Path, client: &Client) -> Child {
        let log = std::fs::File::options().create(true).append(true).open(folder.join("log")).unwrap();
        let process = Command::new("/usr/sbin/Orthanc").arg(folder).stdout(Stdio::null()).stderr(log).spawn().unwrap();
        eventually(|| client.try_send("GET", "/system", ()).is_ok());
        process
    }

    fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    fn restart(&mut self) {
        self.kill();
        self.process = Self::launch(&self.folder, &self.client);
    }

    /// As the X-ray unit does.
    fn store(&self, object: &Dicom) {
        let file = self.folder.join("sent.dcm");
        std::fs::write(&file, object.file()).unwrap();
        run(Command::new("storescu").args(["-aec", "ORTHANC", "127.0.0.1", "4242"]).arg(file));
    }

    /// How many films, PDFs and structured reports it has in the test's study.
    fn counts(&self) -> [usize; 3] {
        ["DX", "DOC", "SR"].map(|modality| {
            let query = json!({"Level": "Instance", "Query": {"StudyInstanceUID": STUDY, "Modality": modality}});
            self.client.json("POST", "/tools/find", &query).json(200).as_array().unwrap().len()
        })
    }
}

impl Drop for Orthanc {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("Orthanc's log:\n{}", std::fs::read_to_string(self.folder.join("log")).unwrap_or_default());
        }
    }
}

fn jobs_once(server: &Server, count: usize) -> Vec<Value> {
    eventually(|| settled_jobs(server).len() >= count);
    settled_jobs(server)
}

#[test]
#[ignore = "needs Orthanc, DCMTK, Chromium and the public data"]
fn a_film_goes_from_the_unit_through_orthanc_and_the_page_and_its_report_comes_back() {
    in_own_network(|| {
        let (orthanc, server) = Orthanc::by_the_recipe();
        for (number, name) in (10..).zip(["panoramic-1.jpg", "panoramic-2.jpg", "skull-frontal.jpg", "hand-1.png"]) {
            let picture = std::fs::read(reference("data/not-lateral").join(name)).unwrap();
            let other = image(&sella::imaging::decode(&picture).unwrap().into_grey(), &format!("2.25.{number}"));
            orthanc.store(&other);
        }
        orthanc.store(&film("2.25.1"));
        eventually(|| server.log().matches("answered C-STORE").count() == 5);
        let [job] = &jobs_once(&server, 1)[..] else { panic!("not one job") };

        let browser = Browser::start();
        browser.open(&format!("{}/#film={}", server.url, id(&path(job))));
        browser.click("#approve");
        browser.type_into("#approver input", "Test Clinician\n");
        browser.wait("document.querySelector('#transfers').textContent == 'The report is in ORTHANC.'");
        assert_eq!(orthanc.counts(), [5, 1, 1]);
        let statistics = orthanc.client.get("/statistics").json(200);
        assert_eq!([&statistics["CountPatients"], &statistics["CountStudies"]], [1, 1]);
        eventually(|| server.blobs().len() == 1);

        // Orthanc's own STOW-RS client sends the whole study again.
        let key = server.key(&["create", "--role", "clinic", "--name", "north"]);
        let headers = json!({"Authorization": format!("Bearer {key}")});
        let target = json!({"Url": format!("{}/dicom-web/", server.url), "HttpHeaders": headers});
        assert_eq!(orthanc.client.json("PUT", "/dicom-web/servers/sella", &target).status, 200);
        let study = json!({"Resources": orthanc.client.get("/studies").json(200)});
        orthanc.client.json("POST", "/dicom-web/servers/sella/stow", &study).json(200);
        assert_eq!(settled_jobs(&server.with_key(&key)).len(), 1);
    });
}

#[test]
#[ignore = "needs Orthanc and DCMTK"]
fn killing_either_side_loses_and_doubles_nothing() {
    in_own_network(|| {
        let films = std::env::var("TEST_KILLED_FILMS").map_or(4, |count| count.parse().unwrap());
        let (mut orthanc, mut server) = Orthanc::by_the_recipe();
        let mut random = fastrand::Rng::with_seed(1);
        let mut kill_one = |orthanc: &mut Orthanc, server: &mut Server, turn: usize, within_ms| {
            std::thread::sleep(Duration::from_millis(random.u64(..within_ms)));
            if turn.is_multiple_of(2) { server.restart(&[]) } else { orthanc.restart() }
        };
        // The first film comes while sella is away.
        server.kill();
        for turn in 0..films {
            orthanc.store(&film(&format!("2.25.{}", turn + 1)).text(tags::INSTANCE_NUMBER, turn.to_string()));
            kill_one(&mut orthanc, &mut server, turn, 150);
        }
        let jobs = jobs_once(&server, films);
        for (turn, job) in jobs.iter().enumerate() {
            approve(&server, &path(job), 0).json(200);
            kill_one(&mut orthanc, &mut server, turn, 1200);
        }
        eventually(|| server.get("/v1/transfers").json(200)["transfers"] == json!([]));
        assert_eq!((orthanc.counts(), settled_jobs(&server).len()), ([films; 3], films));
    });
}

#[test]
#[ignore = "needs DCMTK"]
fn dcmtk_is_answered_and_each_of_its_syntaxes_gives_the_same_film() {
    let server = peer::server(None, &[]);
    let address = server.dicom_address();
    let call = |program: &str| {
        let mut command = Command::new(program);
        command.args(["-aet", "PACS", "-aec", "SELLA"]).args(address.split(':'));
        command
    };
    run(&mut call("echoscu"));
    // The program that writes each, with its option and that of storescu.
    let syntaxes = [
        ["dcmconv", "+ti", "-xi"],
        ["dcmconv", "+te", "-xe"],
        ["dcmconv", "+tb", "-xb"],
        ["dcmconv", "+td", "-xd"],
        ["dcmcrle", "+un", "-xr"],
        ["dcmcjpeg", "+e1", "-xs"],
        ["dcmcjpls", "+el", "-xt"],
        ["dcmcjpeg", "+eb", "-xy"],
    ];
    let [plain, converted] = ["plain.dcm", "converted.dcm"].map(|name| server.storage.path(name));
    for (number, [program, option, proposal]) in (1..).zip(syntaxes) {
        std::fs::write(&plain, film(&format!("2.25.{number}")).body()).unwrap();
        run(Command::new(program).arg(option).args([&plain, &converted]));
        run(call("storescu").args(["-R", proposal]).arg(&converted));
    }
    let jobs = settled_jobs(&server);
    assert!(jobs.len() == syntaxes.len() && jobs.iter().all(|job| job["status"] == "succeeded"));
    let lossless: Vec<_> = jobs[..7].iter().map(|job| server.get(&format!("{}/image.png", path(job))).body).collect();
    assert!(lossless.iter().all(|picture| *picture == lossless[0]));
}
