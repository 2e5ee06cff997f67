use sella::error::{Code, Result};

use super::*;

pub fn load(files: &[(&str, &str)]) -> Result<Analyses> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    Analyses::load(Some(folder.path()))
}

fn applied(analyses: Result<Analyses>) -> Measured {
    tracing::measure(traced(&head(), half_mm()), &analyses.unwrap(), &Patient::default())
}

pub fn defining(formula: &str) -> String {
    format!("[[measurements]]\nid = \"Own\"\nformula = \"{formula}\"\n")
}

fn analysis(name: &str, row: &str) -> String {
    format!("name = \"{name}\"\nsource = \"test\"\npopulation = \"test\"\n[[rows]]\n{row}\n")
}

#[test]
fn the_example_in_the_docs_adds_an_analysis_however_it_is_saved() {
    let examples = include_str!("../../docs/clinic/own-analyses.md").split("```toml\n").skip(1);
    let examples: Vec<_> = examples.map(|rest| rest.split("```").next().unwrap()).collect();
    let example = examples[0];
    let result = applied(load(&[("own.toml", example), ("._own.toml", "\0"), ("notes.txt", "?")]));
    assert_near(value(&result, "S_N"), 68f64.hypot(8.0), 1e-6, "S-N");
    assert_eq!(result.analyses.last().unwrap().rows.len(), 3);
    assert_eq!(applied(load(&[("OWN.TOML", &format!("\u{feff}{}", example.replace('\n', "\r\n")))])), result);
    assert_eq!(applied(load(&[("own.toml", &example.replace(' ', "\u{a0}"))])), result);
    let folder = tempfile::tempdir().unwrap();
    let utf16 = Vec::from_iter(format!("\u{feff}{example}").encode_utf16().flat_map(u16::to_le_bytes));
    std::fs::write(folder.path().join("own.toml"), utf16).unwrap();
    assert_eq!(applied(Analyses::load(Some(folder.path()))), result);
    examples.iter().for_each(|example| drop(load(&[("own.toml", example)]).unwrap()));
}

#[test]
fn a_file_of_the_first_release_keeps_its_ids_its_norms_and_its_rows_without_norms() {
    let file = |formula: &str| {
        let rows = "id = \"Ls_ELine\"\nnorms = [{ mean = 4, sd = 2 }]\n[[rows]]\nid = \"Overjet\"";
        format!("enlargement = 1.0\n{}{}", analysis("Ours", rows), defining(formula).replace("Own", "Ls_ELine"))
    };
    let built_in = measured(traced(&head(), half_mm()));
    let same = applied(load(&[("norms.toml", &file("ahead(Ls,Pn>Pog')"))]));
    assert_eq!(same.measurements.len(), built_in.measurements.len());
    assert_eq!(row(&same, "ABO", "Ls_ELine").deviation, row(&built_in, "ABO", "Ls_ELine").deviation);

    // With the other sign, the built-in norm must not be applied to it.
    let flipped = applied(load(&[("summary.toml", &file("-ahead(Ls, Pn>Pog')"))]));
    assert_eq!(value(&flipped, "Ls_ELine"), -value(&built_in, "Ls_ELine"));
    assert_eq!(row(&flipped, "ABO", "sella_Ls_ELine").deviation, row(&built_in, "ABO", "Ls_ELine").deviation);
    assert_eq!(flipped.summary[3].finding, built_in.summary[3].finding);
    assert_eq!([row(&flipped, "Ours", "Ls_ELine").norm, row(&flipped, "Ours", "Overjet").norm], [Some(4.0), None]);
}

#[test]
fn a_clinics_measurements_file_and_its_files_with_new_built_in_names_still_load() {
    let own =
        include_str!("../../config/analyses/measurements.toml").replace("turn(Po>Or, Go>Me)", "turn(Po>Or, Go>Gn)");
    let later = defining("Own + 1").replace("\"Own\"", "\"Later\"");
    let result = applied(load(&[("measurements.toml", &own), ("a.toml", &defining("SNA")), ("eastman.toml", &later)]));
    assert_near(value(&result, "FMA"), 30f64.atan2(68.0).to_degrees(), 1e-6, "FMA");
    assert_near(value(&result, "Later"), value(&result, "SNA") + 1.0, 1e-6, "Later");
    assert!(row(&result, "Tweed", "FMA").reading.is_some() && row(&result, "ABO", "U1_SN").reading.is_some());
    assert!(applied(load(&[("measurements.toml", "")])).analyses.iter().all(|analysis| analysis.name != "Tweed"));
}

#[test]
fn a_file_replaces_by_its_own_name_or_by_its_analysis_name() {
    let own = |name| analysis(name, "id = \"SNA\"\nnorms = [{ mean = 90, sd = 1 }]");
    let result = applied(load(&[("steiner.toml", &own("Ours")), ("a.toml", &own("TWEED")), ("kim.toml", "")]));
    let names: Vec<_> = result.analyses.iter().map(|analysis| &analysis.name).collect();
    assert_eq!(names[..8], ["Ours", "Downs", "TWEED", "Björk-Jarabak", "McNamara", "Ricketts", "Wits", "General"]);
    assert_eq!(row(&result, "Ours", "SNA").reading.as_deref(), Some("Below the norm"));
    assert!(load(&[("a.toml", &own("Ours")), ("b.toml", &own("ours"))]).is_err());
}

#[test]
fn a_blank_name_or_reading_counts_as_left_out() {
    let own = analysis("Ours", "id = 'SNA'\nname = ''\nlow = ' '\nnorms = [{ mean = 90, sd = 1, source = '' }]");
    let result = applied(load(&[("a.toml", &own)]));
    let row = row(&result, "Ours", "SNA");
    assert_eq!((&*row.name, row.reading.as_deref()), ("SNA", Some("Below the norm")));
    assert_eq!(row.norm_source.as_deref(), Some("test"));
}

#[test]
fn arithmetic_keeps_its_usual_order() {
    for (formula, expected) in [("2 + 3 * Overjet - 1", 10.0), ("-(Overjet - Overbite) / 2 / 2", -0.25)] {
        assert_eq!(value(&applied(load(&[("a.toml", &defining(formula))])), "Own"), expected);
    }
    let mixed = load(&[("a.toml", &defining("(distance(S, N) - 5) / distance(S, Go)"))]).unwrap();
    let result = tracing::measure(traced(&head(), None), &mixed, &Patient::default());
    assert_eq!(result.measurement("Own").unwrap().missing, ["spacing"]);
}

#[test]
fn a_bad_file_is_refused_with_place_and_cause() {
    let norms = |norms: &str| analysis("Ours", &format!("id = \"SNA\"\nnorms = [{norms}]"));
    let population = |norms: &str| format!("[[populations]]\nid = 'ours'\nname = 'Ours'\nnorms.{norms}");
    let cases = [
        (defining("angle(N>S, N>Q)"), "line 3: Own: Q is not a landmark"),
        (defining("angle(N>S N>A)"), "line 3: Own: expected \",\" at \"N>A)\""),
        (defining("bend(N>S, N>A)"), "line 3: Own: bend is not a term"),
        (defining("SNA + Overjet"), "line 3: Own: only values of one unit"),
        (defining("Own + 1"), "line 3: Own: no measurement Own"),
        (defining("ahead(U1, A>N)"), "line 3: Own: the line of ahead must run downwards"),
        (defining("angle(N>N, N>A)"), "line 3: Own: the formula has no value"),
        (defining(&"(".repeat(50_000)), "line 3: Own: the formula has more than 200 terms"),
        (defining("SNA").replace("Own", "FMA"), "line 2: FMA is already defined"),
        (analysis("Ours", "id = \"SNX\""), "line 4: SNX: no measurement has this id"),
        (analysis("Ours", "id = \"Wits\"\nnorms = [{ mean = 0, sd = 2 }]"), "line 4: Wits: a norm for a length needs"),
        (analysis("Ours", "id = \"sna\""), "line 4: sna: no measurement has this id: write SNA"),
        (norms("{ mean = '82', sd = 2 }"), "line 6: invalid type: string \"82\", expected a number, in: norms ="),
        (population("SNA = []").replace("'Ours'", "''"), "line 3: this text must not be empty"),
        ("```toml\n".into(), "line 1: key with no value, expected `=`, in: ```toml"),
        (norms("{ mean = 82, sd = 0 }"), "line 4: SNA: a norm needs"),
        (norms("{ mean = nan, sd = 1 }"), "line 4: SNA: a norm needs"),
        (norms("{ mean = 82, sd = 2, min_age = 9, max_age = 8 }"), "line 4: SNA: min_age is above"),
        (norms("{ mean = 82, sd = 2 }, { mean = 81, sd = 2, sex = \"male\" }"), "line 4: SNA: a norm is never used"),
        (norms("{ mean = 82, sd = 2, age = 9 }"), "line 6: unknown field `age`"),
        (norms("{ range = [4, 2] }"), "line 4: SNA: a range is"),
        (norms("{ by_age = [[9, 80, 3], [9, 81, 3]] }"), "line 4: SNA: by_age lists"),
        (norms("{ by_age = [] }"), "line 4: SNA: by_age lists"),
        (norms("{ mean = 82, sd = 2, range = [80, 84] }"), "line 4: SNA: a norm has just one"),
        (analysis("Ours", "id = \"SNA\"\ngoal = [3, nan]"), "line 4: SNA: a goal is"),
        (population("SNX = [{ mean = 1, sd = 1 }]"), "line 4: SNX: no measurement has this id"),
        (population("SNA = [{ mean = 1, sd = 1 }]"), "line 4: SNA: a norm needs a source"),
        (defining("min(SNA, Overjet)"), "line 3: Own: min takes two values of one unit"),
        (defining(&format!("angle({}", "turned(".repeat(9000))), "line 3: Own: the formula has more than 200 terms"),
        ("\nname = \"Ours\"".into(), "line 2: the analysis has no [[rows]]"),
        ("\nname = Ours".into(), "line 2: "),
    ];
    for (text, expected) in cases {
        let error = load(&[("own.toml", &text)]).unwrap_err();
        assert!(
            error.code == Code::InvalidSettings && error.detail.contains(&format!("own.toml, {expected}")),
            "{error}"
        );
    }
}

#[test]
fn random_formulas_are_read_or_refused() {
    let pieces =
        ["angle(N>S,", "mid(", "N>A)", "SNA", "(", ")", "-", "/", "*", "0", "2.5", "é", " ", "perpendicular(", ","];
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..150 {
        let formula: String = (0..random.usize(0..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        match load(&[("a.toml", &defining(&formula))]) {
            Ok(analyses) => assert!(value(&applied(Ok(analyses)), "Own").is_finite()),
            Err(error) => assert!(error.detail.contains("line 3: Own: "), "{error}"),
        }
    }
}
