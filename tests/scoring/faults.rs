use clap::ValueEnum;
use sella::error::Code;
use sella::landmarks::{self, Faults, Format};
use sella::score::{NamedBytes, Raters};

use crate::{csv, heads, read, refusal, truth, zip};

#[test]
fn all_faults_come_at_once_with_file_and_row() {
    let text = "image,1_x,1_y\r\n\r\na,NaN,1\r\nb,1,inf\r\nc,1,\r\n\r\nA.png,1,2\r\nd,x,1\r\ne,1,5,2,5\r\n,1,2\r\nf,1e99,1\r\ng,1";
    let expected = [
        "row 3: image a, landmark 1: NaN is not a finite number",
        "row 4: image b, landmark 1: inf is not a finite number",
        "row 5: image c, landmark 1: it has only one of x and y",
        "row 7: image A.png is repeated (it is also there as a)",
        "row 8: image d, landmark 1: \"x\" is not a number",
        "row 9: it has 5 cells where 3 belong",
        "row 10: the image needs a name",
        "row 11: image f, landmark 1: 1e99 is too large",
        "row 12: it has 2 of 3 cells",
    ];
    let faults = landmarks::read("s.csv", text.as_bytes()).unwrap_err().faults;
    assert_eq!(faults.len(), expected.len(), "{faults:#?}");
    for (fault, expected) in faults.iter().zip(expected) {
        assert!(fault.starts_with(&format!("s.csv, {expected}")), "{fault}");
    }
    let many = landmarks::read("s.csv", format!("x,y\n{}", "a,1\n".repeat(500)).as_bytes()).unwrap_err();
    assert!(many.detail.contains("500 faults") && many.faults.len() == Faults::CAP);
}

#[test]
fn each_refusal_names_its_cause() {
    for (text, cause) in [
        (" \n", "empty"),
        ("hello there", "no header"),
        ("image,1_x,1_y\n", "holds no points"),
        ("image,1_x,1_y,2_x\na,1,2,3", "landmark 2 has no y column"),
        ("image,1_x,1_y,1_X\na,1,2,3", "column 1_X is repeated"),
        ("image,S_x,S_y,Sella_x,Sella_y\na,1,2,3,4", "under two names"),
        ("image,landmark,x,y\na,S,1,2\na,S,1,2", "row 3: image a, landmark S: it is repeated"),
        ("image,landmark,x (mm),y (mm)\na,S,1,2", "in millimetres"),
        ("image,1_X (MM),1_Y (MM)\na,1,2", "in millimetres"),
        (r#"{"a": [[1, 2]], "a": [[1, 2]]}"#, "image a is repeated"),
        ("{\"a\": [[1, 2],\n[NaN, 2]]}", "line 2: NaN is not a finite number"),
        (r#"{"a": [[1, -Infinity]]}"#, "Infinity is not a finite number"),
        (r#"{"a": [[1, 1e999]]}"#, "inf is not a finite number"),
        (r#"{"a": [[1, 2, 3]]}"#, "is not a pair"),
        (r#"{"a": [[1, 2], [3"#, "cut off"),
        (r#"{"a": [[1, 2], {"X_px": 3}]}"#, "is not a pair"),
        (r#"{"a": [{"symbol": "S", "x": 1, "y": 2}, [3, 4]]}"#, "point 2 needs a label too"),
        (r#"{"type": "Multiple points", "points": [{"name": "1", "point": [1, 2, 0.5]}]}"#, "point 1: z must be"),
        (
            r#"{"markups": [{"controlPoints": [{"label": "S", "position": [0, 1, 2]}, {"label": "N", "position": [0, 1, 9]}]}]}"#,
            "flat",
        ),
    ] {
        assert!(refusal(text).contains(cause), "{text}: {}", refusal(text));
    }
}

#[test]
fn a_list_with_no_labels_must_be_as_long_as_the_others() {
    let files: [(&str, &[u8]); 3] = [("a.txt", b"1,2\n3,4"), ("b.txt", b"3,4"), ("c.txt", b"NA,NA\n3,4")];
    let faults = landmarks::read("all.zip", &zip(&files)).unwrap_err().faults;
    assert!(faults.len() == 1 && faults[0].contains("image b.txt lists 1 points where others list 2"), "{faults:?}");
    for text in [
        r#"{"a": [[1, 2], [3, 4]], "b": [[3, 4]]}"#,
        "image,x,y\na,1,2\nb,3,4\na,3,4",
        r#"[{"image_id": "a", "keypoints": [1, 2, 1, 3, 4, 1]}, {"image_id": "b", "keypoints": [3, 4, 1]}]"#,
    ] {
        assert!(refusal(text).contains("image b lists 1"), "{text}");
    }
    assert_eq!(read(r#"{"a": [[1, 2]], "b": []}"#).images[1].points, [None]);
}

#[test]
fn a_submission_must_cover_the_truth_and_is_told_no_position() {
    let set = heads(4, 0);
    let mut submission = set.clone();
    submission.images[0].name = "stray".into();
    submission.images[1].points[6] = None;
    submission.labels[18] = "tip".into();
    let error = truth(&set).check(&submission).unwrap_err();
    let expected = [
        "landmark tip is extra: the truth doesn't have it",
        "image stray is extra: the truth doesn't have it",
        "landmark 19 (Ar) is missing from every image",
        "image 001.jpg is missing",
        "image 002.jpg is missing landmark 7 (Pog), 19 (Ar)",
    ];
    assert_eq!(error.faults, expected);
    assert_eq!(truth(&heads(4, 1)).check(&submission).unwrap_err(), error);
}

#[test]
fn raters_must_cover_the_same_images() {
    let error = landmarks::average(vec![("a".into(), heads(2, 0)), ("b".into(), heads(3, 0))]).unwrap_err();
    assert_eq!(error.faults, ["image 003.jpg is in b but not in a"]);
}

#[test]
fn refuses_past_its_limits() {
    let points = "1,2\n".repeat(1002);
    assert_eq!(landmarks::read("a.txt", points.as_bytes()).unwrap_err().code, Code::TooLarge);
    let nested = format!("{{\"a\": {}{}}}", "[".repeat(100_000), "]".repeat(100_000));
    assert!(refusal(&nested).contains("image a"));
    let large = zip(&[("a.txt", &vec![b' '; (256 << 20) + 1])]);
    assert_eq!(landmarks::read("a.zip", &large).unwrap_err().code, Code::TooLarge);
}

#[test]
fn an_upload_of_mostly_empty_points_is_refused_before_it_fills_the_memory() {
    // Each image has one of a thousand landmarks.
    let sparse = |images: usize| {
        let rows = (0..images).map(|image| format!("\n{image},mark {},5,6", image % 1000));
        "image,landmark,x,y".to_owned() + &rows.collect::<String>()
    };
    assert_eq!(landmarks::read("a.csv", sparse(6001).as_bytes()).unwrap_err().code, Code::TooLarge);
    let rater = sparse(2500);
    let raters = Raters::read(&[NamedBytes { name: "a.csv", bytes: rater.as_bytes() }; 5], None);
    assert_eq!(raters.err().unwrap().code, Code::TooLarge);
}

#[test]
fn damaged_files_are_read_or_refused_but_never_panic() {
    let (mut random, set, mut refused) = (fastrand::Rng::with_seed(0), heads(1, 0), 0);
    let truth = truth(&set);
    for &format in Format::value_variants() {
        let clean = landmarks::write(&set, format).unwrap();
        for _ in 0..150 {
            let mut bytes = clean.clone();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..bytes.len());
                match random.u8(..8) {
                    0 => bytes.truncate(at + 1),
                    _ => bytes[at] = random.choice(*b"\"{}[],;:\n\r -.09e\xff").unwrap(),
                }
            }
            let score =
                landmarks::read("001", &bytes).and_then(|found| truth.compare(found, &Default::default())?.score());
            match score {
                Ok(score) => assert!(score.mre_mm.is_finite()),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > 500 && read(&csv(&set)) == set);
}
