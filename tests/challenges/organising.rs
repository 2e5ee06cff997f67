use serde_json::json;

use crate::*;

#[test]
fn an_open_server_says_how_to_make_a_key() {
    let server = Server::start();
    let reply = server.json("POST", "/v1/challenges", &json!({"slug": "demo", "title": "Demo"}));
    assert!(reply.problem(403, "forbidden").contains("sella key create --role admin"));
}

#[test]
fn bad_names_and_rules_are_refused_by_name() {
    let contest = Contest::start(&[]);
    let create = |slug: &str| contest.admin.json("POST", "/v1/challenges", &json!({"slug": slug, "title": "T"}));
    create("demo").problem(409, "conflict");
    create("a/b").problem(422, "invalid_field");
    contest.add_phase("one", &off_by(0.0), &[]).problem(409, "conflict");
    contest.team("team-a");
    let add_team = |name: &str| contest.admin.json("POST", &format!("{CHALLENGE}/teams"), &json!({"name": name}));
    add_team(" TEAM-A ").problem(409, "conflict");
    add_team("team\u{200b}-a").problem(422, "invalid_field");

    let rules = "daily_limit=0 total_limit=-1 board=secret metric=sdr_7 counts=first opens_at=2030-01-01 \
                 closes_at=2030-01-01T12:00 teams=nobody limits_mm=0 per_landmark=2 dialy_limit=3";
    for (name, value) in rules.split(' ').map(|rule| rule.split_once('=').unwrap()) {
        let changed = contest.admin.json("PATCH", PHASE, &json!({name: value}));
        for reply in [contest.add_phase("two", &off_by(0.0), &[(name, value)]), changed] {
            assert!(reply.problem(422, "invalid_field").contains(name), "{}", reply.text());
        }
    }
    let backwards = json!({"opens_at": "2031-01-01T00:00:00Z", "closes_at": "2030-01-01T00:00:00Z"});
    contest.admin.json("PATCH", PHASE, &backwards).problem(422, "invalid_field");
    let no_spacing = Form::new().text("slug", "two").file("truth", "truth.csv", off_by(0.0));
    contest.admin.post(&format!("{CHALLENGE}/phases"), &no_spacing).problem(422, "spacing_required");
    assert_eq!(contest.server.get(CHALLENGE).json(200)["phases"].as_array().unwrap().len(), 1);
}

#[test]
fn a_new_key_shuts_out_the_old_and_keeps_the_team() {
    let contest = Contest::start(&[]);
    let old = contest.team("team a");
    submit(&old, PHASE, &off_by(1.0));
    let replaced = contest.admin.send("POST", &format!("{CHALLENGE}/teams/Team%20A/key"), ()).json(200);
    old.get(PHASE).problem(401, "unauthorized");
    assert_eq!(contest.server.with_key(replaced["key"].as_str().unwrap()).get(PHASE).json(200)["quota"]["left"], 4);
    assert!(!contest.admin.get(&format!("{CHALLENGE}/teams")).text().contains("key"));
}

#[test]
fn withdrawing_or_erasing_a_submission_takes_it_off_the_board() {
    let contest = Contest::start(&[]);
    let team = contest.team("team-a");
    let [best, _] = [1.0, 2.0].map(|mm| submit(&team, PHASE, &off_by(mm)));
    let path = format!("{PHASE}/submissions/{}", id(&best));
    let withdrawal = format!("{path}/withdrawal");
    assert_eq!(contest.standings(PHASE), "1 team-a 1.0");

    contest.admin.json("POST", &withdrawal, &json!({"reason": "Traced by hand"})).json(200);
    assert_eq!(contest.standings(PHASE), "1 team-a 2.0");
    assert_eq!(team.get(&path).json(200)["withdrawn"], "Traced by hand");
    assert_eq!(team.get(PHASE).json(200)["quota"]["left"], 3);

    contest.admin.delete(&withdrawal).json(200);
    assert_eq!(contest.standings(PHASE), "1 team-a 1.0");
    assert_eq!(contest.admin.delete(&format!("/v1/jobs/{}", id(&best))).status, 204);
    assert_eq!(contest.standings(PHASE), "1 team-a 2.0");
    contest.admin.send("POST", &withdrawal, ()).problem(404, "not_found");
}

#[test]
fn a_correction_rescores_everything() {
    let contest = Contest::start(&[]);
    let (a, b) = (contest.team("team-a"), contest.team("team-b"));
    let first = submit(&a, PHASE, &off_by(1.0));
    submit(&b, PHASE, &off_by(3.0));
    assert_eq!(contest.standings(PHASE), "1 team-a 1.0, 2 team-b 3.0");

    assert_eq!(contest.correct(&table(IMAGES - 2, |_| 2.5)).json(200)["images"], IMAGES - 2);
    assert_eq!(contest.standings(PHASE), "1 team-b 0.5, 2 team-a 1.5");
    assert_eq!(a.get(&format!("{PHASE}/submissions/{}", id(&first))).json(200)["result"]["mre_mm"], 1.5);
    assert_eq!(a.get(PHASE).json(200)["quota"]["left"], 4);
    assert_eq!(contest.correct(&table(IMAGES - 1, |_| 0.0)).json(409)["faults"], json!(["image 22.png is missing"]));

    contest.change(&format!("{PHASE}?wait=60"), json!({"spacing_mm": 0.2, "limits_mm": [3], "metric": "SDR 3 mm"}));
    assert_eq!(contest.standings(PHASE), "1 team-a 3.0, 1 team-b 1.0");
}

#[test]
fn a_correction_keeps_the_order_that_unlabelled_files_follow() {
    let contest = Contest::start(&[]);
    submit(&contest.team("team-a"), PHASE, &off_by(1.0).replace("tip", "1").replace("base", "2"));
    for truth in ["image,base_x,base_y,tip_x,tip_y\n0.png,931,913,731,857", "image,tip_x,tip_y\n0.png,731,857"] {
        assert!(contest.correct(truth).json(409)["faults"][0].as_str().unwrap().contains("order"), "{truth}");
    }
    contest.correct("image,tip_x,tip_y,base_x,base_y\n0.png,731,857,,").json(200);
    assert_eq!(contest.standings(PHASE), "1 team-a 1.0");
}

#[test]
fn submissions_made_during_corrections_end_on_the_last_truth() {
    let contest = Contest::start(&[("daily_limit", "none")]);
    let team = contest.team("team-a");
    let jobs: Vec<_> = std::thread::scope(|scope| {
        let sender = scope.spawn(|| (0..20).map(|_| send(&team, PHASE, "", &off_by(9.0)).json(202)).collect());
        for mm in 1..=8 {
            contest.admin.form("PATCH", PHASE, &Form::new().file("truth", "t.csv", off_by(mm.into()))).json(200);
        }
        sender.join().unwrap()
    });
    for job in &jobs {
        assert_eq!(team.get(&format!("{PHASE}/submissions/{}?wait=60", id(job))).json(200)["result"]["mre_mm"], 1.0);
    }
}

#[test]
fn the_board_is_empty_while_scores_are_void() {
    let mut contest = Contest::start(&[]);
    submit(&contest.team("team-a"), PHASE, &off_by(1.0));
    contest.server.restart(&[("SELLA_WORKERS", "0")]);
    contest.server.client("admin", "second").json("PATCH", PHASE, &json!({"spacing_mm": 0.2})).json(200);
    let board = contest.server.get(&format!("{PHASE}/leaderboard")).json(200);
    assert_eq!(json!([board["rescoring"], board["entries"]]), json!([1, []]));

    contest.server.restart(&[]);
    contest.server.client("admin", "third").json("PATCH", &format!("{PHASE}?wait=60"), &json!({})).json(200);
    assert_eq!(contest.standings(PHASE), "1 team-a 2.0");
}
