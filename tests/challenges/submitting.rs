use serde_json::json;

use crate::*;

#[test]
fn a_team_reads_the_rules_checks_a_file_and_submits() {
    let contest = Contest::start(&[("images_url", "https://example.org/one.zip")]);
    let team = contest.team("team-a");
    let phase = team.get(PHASE).json(200);
    let read = ["state", "board", "daily_limit", "total_limit", "images_url"].map(|field| phase[field].clone());
    assert_eq!(json!(read), json!(["open", "public", 5, 100, "https://example.org/one.zip"]));
    let template = team.get(&format!("{PHASE}/template.csv")).text();
    assert!(template.starts_with("image_path,tip_x,tip_y,base_x,base_y\n0.png,,,,\n"), "{template}");

    assert_eq!(
        send(&team, PHASE, "validate=true", &template.replace(",,,,", ",1,2,3,4")).json(200),
        json!({"valid": true})
    );
    assert_eq!(team.get(PHASE).json(200)["quota"]["left"], 5);

    let reply = send(&team, PHASE, "reference=run-1", &off_by(2.5));
    assert_eq!(reply.json(202)["reference"], "run-1");
    let scored = team.get(&format!("{}?wait=60", reply.header("location"))).json(200);
    let sdr = json!({"2.0": 0.0, "2.5": 100.0, "3.0": 100.0, "4.0": 100.0});
    assert_eq!(scored["result"], json!({"accepted": true, "mre_mm": 2.5, "sd_mm": 0.0, "sdr": sdr}));
    assert_eq!(team.get(&format!("{PHASE}/submissions")).json(200)["submissions"], json!([scored]));
    assert_eq!(team.get(PHASE).json(200)["quota"]["left"], 4);
}

#[test]
fn refusals_are_free_and_simultaneous_submissions_keep_to_the_quota() {
    let contest = Contest::start(&[("daily_limit", "3")]);
    let team = contest.team("team-a");
    let refusal = send(&team, PHASE, "", &table(IMAGES - 1, |_| 1.0)).json(422);
    assert_eq!(refusal["faults"], json!(["image 23.png is missing"]));
    send(&team, PHASE, "", &off_by(1.0).replace("857", "NaN")).problem(422, "invalid_landmarks");

    let statuses: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..12).map(|_| scope.spawn(|| send(&team, PHASE, "", &off_by(1.0)).status)).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert_eq!([202, 429].map(|wanted| statuses.iter().filter(|&&status| status == wanted).count()), [3, 9]);
    assert!(send(&team, PHASE, "", &off_by(1.0)).problem(429, "quota_exceeded").contains("T00:00:00Z"));
    send(&team, PHASE, "validate=true", &off_by(1.0)).json(200);
    submit(&contest.team("team-b"), PHASE, &off_by(1.0));

    contest.change(PHASE, json!({"daily_limit": null, "total_limit": 4}));
    submit(&team, PHASE, &off_by(1.0));
    assert!(send(&team, PHASE, "", &off_by(1.0)).problem(429, "quota_exceeded").contains("all its submissions"));
}

#[test]
fn a_repeated_request_takes_no_more_quota() {
    let contest = Contest::start(&[("daily_limit", "1")]);
    let [team, other] = ["team-a", "team-b"].map(|name| contest.team(name).with_header("idempotency-key", "k"));
    let first = submit(&team, PHASE, &off_by(1.0));
    assert_eq!(submit(&team, PHASE, &off_by(1.0))["id"], first["id"]);
    assert_ne!(submit(&other, PHASE, &off_by(1.0))["id"], first["id"]);
}

#[test]
fn a_new_day_restores_the_daily_quota_alone() {
    let contest = Contest::start(&[("daily_limit", "1"), ("total_limit", "5")]);
    let team = contest.team("team-a");
    submit(&team, PHASE, &off_by(1.0));
    contest.server.storage.sql("UPDATE submissions SET created_at = created_at - 86400000");
    let quota = team.get(PHASE).json(200)["quota"].take();
    assert_eq!([&quota["left_today"], &quota["left_in_total"]], [1, 4]);
}

#[test]
fn a_phase_takes_files_only_between_its_dates_and_from_its_teams() {
    let contest = Contest::start(&[("opens_at", "2999-01-01T02:00:00+02:00"), ("images_url", "somewhere")]);
    let (chosen, other) = (contest.team("Team, A"), contest.team("team-b"));
    assert!(send(&chosen, PHASE, "", &off_by(1.0)).problem(403, "phase_closed").contains("2999-01-01T00:00:00Z"));
    assert_eq!(chosen.get(PHASE).json(200)["images_url"], json!(null));

    contest.change(PHASE, json!({"opens_at": null, "teams": ["team, a"]}));
    submit(&chosen, PHASE, &off_by(1.0));
    send(&other, PHASE, "", &off_by(1.0)).problem(403, "forbidden");
    send(&other, PHASE, "validate=true", &off_by(1.0)).problem(403, "forbidden");
    other.get(&format!("{PHASE}/template.csv")).problem(403, "forbidden");
    let phase = other.get(PHASE).json(200);
    assert_eq!(json!([phase["admitted"], phase["images_url"], phase["teams"]]), json!([false, null, null]));

    assert_eq!(contest.change(PHASE, json!({"closes_at": "now"}))["state"], "closed");
    send(&chosen, PHASE, "", &off_by(1.0)).problem(403, "phase_closed");
}

#[test]
fn a_waiting_submission_ends_with_a_score_or_a_reason() {
    let mut contest = Contest::on(Server::with(&[("SELLA_WORKERS", "0")]), &[]);
    let key = contest.team_key("team-a");
    let team = contest.server.with_key(&key);
    let [canceled, kept] = [0.5, 2.0].map(|mm| send(&team, PHASE, "", &off_by(mm)).json(202));
    assert_eq!((team.get(PHASE).json(200)["quota"]["left"].take(), contest.standings(PHASE)), (json!(3), "".into()));
    contest.admin.send("POST", &format!("/v1/jobs/{}/cancel", id(&canceled)), ()).json(200);

    contest.server.restart(&[]);
    let team = contest.server.with_key(&key);
    let read = |job| team.get(&format!("{PHASE}/submissions/{}?wait=60", id(job)));
    assert!(read(&canceled).problem(409, "canceled").contains("organiser"));
    assert_eq!(read(&kept).json(200)["result"]["mre_mm"], 2.0);
    assert_eq!(team.get(PHASE).json(200)["quota"]["left"], 4);
    assert_eq!(contest.standings(PHASE), "1 team-a 2.0");
}
