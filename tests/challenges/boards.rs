use serde_json::json;

use crate::*;

#[test]
fn the_organiser_picks_the_metric_and_which_submission_counts() {
    let contest = Contest::start(&[]);
    let (a, b) = (contest.team("team-a"), contest.team("team-b"));
    contest.team("team-idle");
    let one_far_off = table(IMAGES, |image| if image == 0 { 49.0 } else { 1.0 });
    for (team, file) in [(&a, off_by(2.2)), (&a, one_far_off), (&a, off_by(5.0)), (&b, off_by(2.4))] {
        submit(team, PHASE, &file);
    }
    assert_eq!(contest.standings(PHASE), "1 team-a 2.2, 2 team-b 2.4");
    contest.change(PHASE, json!({"metric": "sdr_2.0"}));
    assert_eq!(contest.standings(PHASE), "1 team-a 3.0, 2 team-b 2.4");
    contest.change(PHASE, json!({"metric": "mre", "counts": "latest"}));
    assert_eq!(contest.standings(PHASE), "1 team-b 2.4, 2 team-a 5.0");
    contest.change(PHASE, json!({"teams": "team-a"}));
    assert_eq!(contest.standings(PHASE), "1 team-a 5.0");
}

#[test]
fn close_teams_are_marked_and_share_their_interval() {
    let contest = Contest::start(&[]);
    let alternating = |even, odd| table(IMAGES, |image| if image % 2 == 0 { even } else { odd });
    let files = [off_by(0.5), alternating(1.0, 3.0), alternating(3.0, 1.1), off_by(6.0), off_by(6.0)];
    for (name, file) in ["a", "b", "c", "d", "=1+1"].into_iter().zip(files) {
        submit(&contest.team(name), PHASE, &file);
    }
    let board = contest.server.get(&format!("{PHASE}/leaderboard")).json(200);
    let column =
        |field| Value::from_iter(board["entries"].as_array().unwrap().iter().map(|entry| entry[field].clone()));
    assert_eq!(column("rank"), json!([1, 2, 3, 4, 4]));
    assert_eq!(column("rank_interval"), json!([[1, 1], [2, 3], [2, 3], [4, 4], [4, 4]]));
    assert_eq!(column("tied_with_next"), json!([false, true, false, true, false]));

    let csv = contest.server.get(&format!("{PHASE}/leaderboard?format=csv")).text();
    let rows: Vec<_> = csv.lines().collect();
    let header = "rank,team,mre_mm,sd_mm,sdr_2.0,sdr_2.5,sdr_3.0,sdr_4.0,rank_best,rank_worst,tied_with_next,\
                  submitted_at,mre_mm_tip,mre_mm_base";
    assert_eq!(rows[0], header);
    assert!(
        rows[2].starts_with("2,b,2.00,1.01,50.00,50.00,100.00,100.00,2,3,true,") && rows[2].ends_with("Z,2.00,2.00")
    );
    assert!(rows[5].starts_with("4,'=1+1,"), "{csv}");
}

#[test]
fn a_pooled_board_weighs_each_image_alike_and_needs_every_phase() {
    let contest = Contest::start(&[]);
    contest.add_phase("two", &table(8, |_| 0.0), &[("board", "hidden"), ("limits_mm", "2,9")]).json(201);
    let (two, pooled) = (format!("{CHALLENGE}/phases/two"), format!("{CHALLENGE}/leaderboard"));
    for (name, first, second) in [("team-a", 1.0, 5.0), ("team-b", 2.0, 1.0)] {
        let team = contest.team(name);
        submit(&team, PHASE, &off_by(first));
        submit(&team, &two, &table(8, |_| second));
    }
    submit(&contest.team("team-c"), PHASE, &off_by(0.1));
    contest.server.get(&pooled).problem(404, "not_found");
    for phases in [["one", "one"], ["one", "three"]] {
        contest.admin.json("PATCH", CHALLENGE, &json!({"pooled_phases": phases})).problem(422, "invalid_field");
    }

    contest.change(CHALLENGE, json!({"pooled_phases": ["one", "two"]}));
    contest.server.get(&pooled).problem(403, "forbidden");
    contest.change(&two, json!({"board": "public"}));
    assert_eq!(contest.standings(CHALLENGE), "1 team-b 1.75, 2 team-a 2.0");
    assert_eq!(contest.server.get(&pooled).json(200)["entries"][1]["sdr"], json!({"2.0": 75.0}));
    contest.admin.json("PATCH", &two, &json!({"metric": "sdr_9"})).problem(409, "conflict");
}

#[test]
#[ignore = "needs the ISBI labels"]
fn the_isbi_board_has_the_published_figures() {
    let read = |name: &str| std::fs::read_to_string(support::reference("data").join(name)).unwrap();
    let contest = Contest::start(&[]);
    let raters = ["senior", "junior"].map(|rater| read(&format!("isbi2015/test1-{rater}.csv")));
    let form = raters.iter().fold(Form::new(), |form, rater| form.file("truth", "rater.csv", rater));
    contest.admin.form("PATCH", PHASE, &form).json(200);
    let result = submit(&contest.team("DeLR"), PHASE, &read("submissions/delr-test1.json"))["result"].take();
    let sdr = json!({"2.0": 87.12, "2.5": 92.53, "3.0": 96.11, "4.0": 98.39});
    assert_eq!(result, json!({"accepted": true, "mre_mm": 1.12, "sd_mm": 1.08, "sdr": sdr}));
    assert_eq!(contest.standings(PHASE), "1 DeLR 1.12");
}
