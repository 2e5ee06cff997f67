//! The model on which accuracy is reported. The built-in one has seen every public film, so it can't serve.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::support::{reference, sella, timed};

/// Trains on ISBI films 001-150 with the mean labels, unless `ISBI_MODEL` names a model trained so.
pub fn isbi_model() -> PathBuf {
    if let Some(path) = std::env::var_os("ISBI_MODEL") {
        return path.into();
    }
    let (path, data) = (Path::new(env!("CARGO_TARGET_TMPDIR")).join("isbi.sella"), reference("data/isbi2015"));
    let mut command = sella();
    command.args(["train", "--spacing", "0.1", "--images"]).arg(data.join("train"));
    command.arg("--landmarks").arg(data.join("train-mean.csv")).arg("--out").arg(&path).stdout(Stdio::piped());
    let ((output, peak_mb), ms) = timed(|| {
        let (mut child, mut peak_mb) = (command.spawn().unwrap(), 0.0);
        while child.try_wait().unwrap().is_none() {
            peak_mb = crate::support::peak_memory_mb(child.id()).unwrap_or(peak_mb);
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        (child.wait_with_output().unwrap(), peak_mb)
    });
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).expect("training failed");
    let validated = &report["cross_validation"];
    println!("Trained {} in {:.0} s (target: 900) and {peak_mb:.0} MB (target: 4,000).", path.display(), ms / 1000.0);
    println!(
        "{} bytes; cross-validated: {} mm, {}% within 2 mm.\n",
        report["bytes"], validated["mre_mm"], validated["sdr"]["2.0"]
    );
    path
}
