use serde_json::json;

use crate::support::browser::Browser;
use crate::*;

const MARKUP: &str = "</svg><img src=x>&amp;";

fn contest() -> Contest {
    let contest = Contest::start(&[("title", MARKUP), ("description", MARKUP)]);
    contest.change(CHALLENGE, json!({"title": MARKUP, "description": MARKUP}));
    for (name, mm) in [("team-a", 1.0), (MARKUP, 1.0), ("team-c", 3.5)] {
        submit(&contest.team(name), PHASE, &off_by(mm));
    }
    contest
}

#[test]
fn names_stay_text_on_every_page() {
    let contest = contest();
    for path in ["/challenges", "/challenges/demo", &format!("{PHASE}/leaderboard")] {
        let page = contest.server.with_header("accept", "text/html,*/*").get(path);
        assert!(page.header("content-security-policy").starts_with("default-src 'none'"));
        assert!(page.text().contains("&lt;img src=x&gt;") && !page.text().contains("<img"), "{path}");
    }
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn a_browser_reaches_the_board_with_its_charts() {
    let (contest, browser) = (contest(), Browser::start());
    browser.open(&format!("{}/challenges", contest.server.url));
    browser.click("li a");
    browser.click("dd a");
    assert_eq!(browser.text("#ranks tbody tr:nth-child(2) .team"), MARKUP);
    let all =
        |selector: &str| browser.eval(&format!("[...document.querySelectorAll('{selector}')].map(e => e.textContent)"));
    assert_eq!(all("#ranks tbody td:first-child"), json!(["≈ 1", "1", "3"]));
    assert_eq!(all("#ranks td.ranked"), json!(["1.00", "1.00", "3.50"]));
    assert_eq!(all("svg > title"), json!(["SDR by team", "MRE and SD by team", "MRE by landmark"]));
    assert_eq!(browser.eval("getComputedStyle(document.querySelector('#ranks')).borderCollapse"), "collapse");

    browser.click("summary");
    assert_eq!(browser.eval("document.querySelector('#landmarks').checkVisibility()"), true);
    browser.click("a[download]");
    assert!(browser.download("leaderboard.csv").starts_with(b"rank,team,mre_mm"));
    browser.resize(360, 700);
    assert_eq!(browser.eval("document.documentElement.scrollWidth <= innerWidth"), true);

    contest.change(PHASE, json!({"board": "hidden"}));
    browser.reload();
    assert!(browser.text(".notice").contains("hidden"));
    assert_eq!(all("table, svg"), json!([]));
    assert_eq!(browser.errors(), [""; 0]);
}
