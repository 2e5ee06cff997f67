use serde_json::Value;

use crate::support;

#[test]
#[ignore = "needs the ISBI labels"]
fn reproduces_the_published_figures() {
    let [senior, junior] = ["isbi2015/test1-senior.csv", "isbi2015/test1-junior.csv"];
    let [delr, kaggle] = ["submissions/delr-test1.json", "submissions/kaggle-test1-senior.csv"];
    let cases = [
        (delr, &[senior, junior][..], "1.1238 1.0757 87.12 92.53 96.11 98.39", Some("0.8911")),
        (delr, &[kaggle], "1.6842 1.5841 71.05 79.23 84.49 92.25", Some("1.2717")),
        (junior, &[senior], "2.3631 2.1637 55.54 63.93 71.12 81.51", None),
    ];
    let path = |name: &&str| support::reference("data").join(name);
    let number = |value: &Value, decimals: usize| format!("{:.decimals$}", value.as_f64().unwrap());
    let figures = |score: &Value| {
        let rates = score["sdr"].as_object().unwrap().values().map(|rate| number(rate, 2));
        [number(&score["mre_mm"], 4), number(&score["sd_mm"], 4)].into_iter().chain(rates).collect::<Vec<_>>().join(" ")
    };
    for (submission, truth, expected, organisers_sd) in cases {
        let mut command = support::sella();
        command.args(["score", "--spacing", "0.1", "--format", "json", "--submission"]).arg(path(&submission));
        let output = command.arg("--truth").args(truth.iter().map(path)).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        let score: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((figures(&score).as_str(), &score["images"]), (expected, &150.into()));
        assert!(organisers_sd.is_none_or(|sd| sd == number(&score["organisers_sd_mm"], 4)));
        if truth.len() == 2 {
            assert_eq!(figures(&score["between_raters"][0]), cases[2].2);
        }
    }
}
