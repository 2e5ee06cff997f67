use super::*;
use crate::support::browser::Browser;
use crate::support::server::Server;

#[test]
#[ignore = "needs Chromium"]
fn two_films_are_compared_from_the_list_and_a_refusal_replaces_the_result() {
    let (server, browser) = (Server::start(), Browser::start());
    let [before, _] = upload_pair(&server);
    let stranger = upload(&server, &patient(2), &[]);
    let distance = |symbol: &str| browser.text(&format!("[data-row={symbol}] .value"));
    let drawn = || {
        browser.wait("(image => !image.hidden && image.naturalWidth && image.src)(document.querySelector('#overlay'))")
    };
    browser.open(&server.url);
    browser.click("a[href*=patient]");
    browser.click("#compare");
    let chin_mm = 0.2 * pair().0.points[6].distance(pair().1.moved[6]);
    assert_eq!((distance("S"), distance("Pog")), ("0.0 mm".into(), format!("{chin_mm:.1} mm")));
    assert_eq!(browser.text("#compared-name"), NAME);

    browser.click("[data-value=mandible]");
    assert!(browser.text("#fit-quality").contains("matches"));
    assert_eq!(
        (distance("Pog"), browser.text("[data-row=Pog] th small")),
        ("0.0 mm".into(), "Within the uncertainty".into())
    );
    let both = drawn();
    browser.click("#shown [data-value=after]");
    browser.wait(&format!("document.querySelector('#overlay').src !== {both}"));
    browser.click("[data-value=changes]");
    browser.wait("document.querySelector('[data-row=SNB]').checkVisibility()");
    browser.click("#comparison-files [data-value='report.pdf']");
    assert!(browser.download("P-1-mandible-report.pdf").starts_with(b"%PDF"));
    assert_eq!(browser.errors(), [""; 0]);

    browser.open(&format!("{}/#before={before}&after={stranger}", server.url));
    assert!(browser.text("#comparison-notices").contains("no patient id"));
    drawn();
    browser.click("[data-value=cranial_base]");
    assert!(browser.text("#comparison-notices .bad").contains("doesn't match"));
    assert_eq!(
        browser.eval("document.querySelector('#overlay').hidden && !document.querySelector('[data-row]')"),
        true
    );
}
