//! Headless Chromium, driven through WebDriver. It needs `chromedriver` on the PATH.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::server::Client;

/// Closed when dropped. Elements are named by CSS selectors, and waited for.
pub struct Browser {
    driver: Child,
    session: Client,
    downloads: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let driver = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn();
        let mut driver = driver.expect("install chromium and chromedriver");
        let mut lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', "")));
        let session = Client::new(&format!("http://127.0.0.1:{}/session", port.expect("chromedriver didn't start")));
        let mut browser = Self { driver, session, downloads: tempfile::tempdir().unwrap() };

        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --disable-dev-shm-usage";
        // Chromium won't start as root with its sandbox on.
        let is_root = browser.downloads.path().metadata().unwrap().uid() == 0;
        let flags: Vec<_> = flags.split(' ').chain(is_root.then_some("--no-sandbox")).collect();
        let options = json!({"args": flags, "prefs": {"download.default_directory": browser.downloads.path()}});
        let wanted = json!({"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "ALL"}});
        let session = browser.post("", json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.session.url += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser.resize(1440, 900);
        browser
    }

    /// Sets the size of the page, in CSS pixels.
    pub fn resize(&self, width: u32, height: u32) {
        let params = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.post("/goog/cdp/execute", json!({"cmd": "Emulation.setDeviceMetricsOverride", "params": params}));
    }

    pub fn open(&self, url: &str) {
        self.post("/url", json!({"url": url}));
    }

    pub fn reload(&self) {
        self.post("/refresh", json!({}));
    }

    /// The value of a JavaScript expression. A promise is awaited.
    #[track_caller]
    pub fn eval(&self, expression: &str) -> Value {
        self.post("/execute/sync", json!({"script": format!("return ({expression})"), "args": []}))
    }

    /// The value of a JavaScript expression, once it is truthy.
    #[track_caller]
    pub fn wait(&self, expression: &str) -> Value {
        let truthy = format!("({expression}) || null");
        let value = eventually(|| Some(self.eval(&truthy)).filter(|value| !value.is_null()));
        let Some(value) = value else {
            panic!("never true: {expression}\n{:?}\n{}", self.errors(), self.eval("document.body.innerText"))
        };
        value
    }

    #[track_caller]
    pub fn text(&self, selector: &str) -> String {
        self.wait(&format!("document.querySelector({selector:?})?.textContent")).as_str().unwrap().into()
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.post(&format!("{}/click", self.element(selector)), json!({}));
    }

    /// Types into a field; or, given a path, chooses a file for a file input.
    #[track_caller]
    pub fn type_into(&self, selector: &str, text: &str) {
        self.post(&format!("{}/value", self.element(selector)), json!({"text": text}));
    }

    /// The middle of an element, in the page's pixels.
    #[track_caller]
    pub fn centre(&self, selector: &str) -> [f64; 2] {
        let bounds = self.wait(&format!("document.querySelector({selector:?})?.getBoundingClientRect().toJSON()"));
        let number = |name: &str| bounds[name].as_f64().unwrap();
        [number("x") + number("width") / 2.0, number("y") + number("height") / 2.0]
    }

    /// Presses, moves and lifts pointers together, each from one place to another. `kind` is `mouse` or `touch`.
    pub fn drag(&self, kind: &str, strokes: &[[[f64; 2]; 2]]) {
        let go = |[x, y]: [f64; 2]| json!({"type": "pointerMove", "x": x.round() as i64, "y": y.round() as i64});
        let pointer = |(index, &[from, to]): (usize, &[[f64; 2]; 2])| {
            let half_way = [(from[0] + to[0]) / 2.0, (from[1] + to[1]) / 2.0];
            let [down, up] = ["pointerDown", "pointerUp"].map(|step| json!({"type": step, "button": 0}));
            let (id, actions) = (format!("{kind}-{index}"), [go(from), down, go(half_way), go(to), up]);
            json!({"type": "pointer", "id": id, "parameters": {"pointerType": kind}, "actions": actions})
        };
        self.post("/actions", json!({"actions": strokes.iter().enumerate().map(pointer).collect::<Vec<_>>()}));
    }

    /// The bytes of the download whose name ends so, once it is complete.
    #[track_caller]
    pub fn download(&self, ending: &str) -> Vec<u8> {
        let finished = || {
            let mut files = std::fs::read_dir(self.downloads.path()).unwrap().map(|entry| entry.unwrap().path());
            let file = files.find(|file| file.to_string_lossy().ends_with(ending))?;
            std::fs::read(file).ok().filter(|bytes| !bytes.is_empty())
        };
        eventually(finished).expect("nothing was downloaded")
    }

    pub fn screenshot(&self, png: impl AsRef<Path>) {
        let encoded = self.session.get("/screenshot").json(200);
        std::fs::write(png, BASE64_STANDARD.decode(encoded["value"].as_str().unwrap()).unwrap()).unwrap();
    }

    /// The console's errors since the last call: exceptions, failed requests and breaches of the page's policy.
    pub fn errors(&self) -> Vec<String> {
        let log = self.post("/se/log", json!({"type": "browser"}));
        let severe = log.as_array().unwrap().iter().filter(|entry| entry["level"] == "SEVERE");
        severe.map(|entry| entry["message"].as_str().unwrap().into()).collect()
    }

    /// Any WebDriver command of the session.
    #[track_caller]
    pub fn post(&self, command: &str, body: Value) -> Value {
        self.session.json("POST", command, &body).json(200)["value"].take()
    }

    #[track_caller]
    fn element(&self, selector: &str) -> String {
        let found = self.wait(&format!("document.querySelector({selector:?})"));
        format!("/element/{}", found["element-6066-11e4-a52e-4f735466cecf"].as_str().unwrap())
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.session.delete("");
        self.driver.kill().unwrap();
        self.driver.wait().unwrap();
    }
}

fn eventually<T>(attempt: impl Fn() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + Duration::from_secs(30);
    loop {
        match attempt() {
            None if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(50)),
            outcome => return outcome,
        }
    }
}
