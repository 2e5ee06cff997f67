//! Files as the field's other programs write and read them.

use sella::geometry::Point;
use sella::landmarks::{self, Format, LandmarkSet, Spacings};
use serde_json::{Value, json};

use crate::{brief, heads, read, refusal, truth};

fn mre(wanted: &LandmarkSet, found: &LandmarkSet) -> f64 {
    truth(wanted).compare(found.clone(), &Default::default()).unwrap().score().unwrap().mre_mm
}

#[test]
fn their_files_give_the_points_that_were_placed() {
    for (text, expected) in [
        ("image file,spacing(mm),p1x,p1y,p2x,p2y\na,0.2,1,2,3,4", "1 2 | a: 1,2 3,4"),
        ("image,landmark,x,y\n,,px,px\na,S,1,2", "S | a: 1,2"),
        ("image,S_x,S_y,Rx\n,(pixels),(pixels),\na,1,2,none", "S | a: 1,2"),
        (" ,Label,X,Y\n1,a.jpg,1,2\n2,a.jpg,3,4\n3,b.jpg,5,6\n4,b.jpg,7,8", "1 2 | a.jpg: 1,2 3,4 | b.jpg: 5,6 7,8"),
        (" \tLabel\tArea\tX\tY\n1\ta.tif:0002-0001\t0\t1\t2\n2\ta.tif:0004-0003\t0\t3\t4", "1 2 | a.tif: 1,2 3,4"),
        ("label,l,p,s,defined,description\nS,1,2,0,1,\nN,5,6,0,0,", "S N | file.txt: 1,2 -"),
        ("label\tr\ta\ts\nS\t-1\t-2\t0", "S | file.txt: 1,2"),
        (
            r#"{"markups": [{"controlPoints": [{"label": "F_1-2", "position": [1, 2, 0]}, {"label": "F_1-19", "position": [3, 4, 0]}]}]}"#,
            "N Ar | file.txt: 1,2 3,4",
        ),
        (
            r#"{"markups": [{"controlPoints": [{"label": "cusp-1", "position": [1, 2, 0]}, {"label": "root-1", "position": [3, 4, 0]}]}]}"#,
            "cusp-1 root-1 | file.txt: 1,2 3,4",
        ),
        (r#"{"ceph_id": "a", "landmarks": [{"symbol": "N`", "value": {"x": 1, "y": 2}}]}"#, "N' | a: 1,2"),
        (
            r#"[{"data": {"image": "/data/upload/3/0a1b2c3d-a-1.jpg"}, "annotations": [{"result": [
                {"original_width": 200, "original_height": 400, "value": {"x": 50, "y": 25, "keypointlabels": ["S"]}},
                {"value": {"choices": ["good"]}}]}]}]"#,
            "S | a-1.jpg: 100,100",
        ),
        ("-1,-1\n-999.0,-999\n9999,9999\n-1,5\n7,7", "1 2 3 4 5 | file.txt: - - - -1,5 7,7"),
        ("0,0\n5,5\n6,5\n7,5\n8,5\n9,5", "1 2 3 4 5 6 | file.txt: - 5,5 6,5 7,5 8,5 9,5"),
        ("0,0\n5,-1\n6,5\n7,5\n8,5\n9,5", "1 2 3 4 5 6 | file.txt: 0,0 5,-1 6,5 7,5 8,5 9,5"),
    ] {
        assert_eq!(brief(&read(text)), expected, "{text}");
    }
    let table = Spacings::from_bytes("table", b"cephalogram_id,machine,pixel_size\na,Unit A,0.2").unwrap();
    assert_eq!(table.each(&["a"]), ["0.2".parse().ok()]);
}

#[test]
fn what_is_not_read_is_named() {
    for (text, cause) in [
        ("LM=2\n1 2\n3 4\nIMAGE=a.jpg", "TPS"),
        ("<?xml version=\"1.0\"?>\n<annotations><version>1.1</version></annotations>", "CVAT"),
        (r#"{"a.jpg1": {"filename": "a.jpg", "regions": [{"shape_attributes": {"cx": 1, "cy": 2}}]}}"#, "VIA"),
        ("filename,region_id,region_shape_attributes\na.jpg,0,{}", "VIA"),
        ("0 0.5 0.5 0.8 0.9 0.25 0.5 2 0.75 0.5 2", "YOLO"),
        ("image,landmark,x,y\n,,mm,mm\na,S,1,2", "in millimetres"),
        ("landmark,x,y\nS,1,2\nS,3,4", "landmark S: it is repeated"),
    ] {
        assert!(refusal(text).contains(cause), "{text}: {}", refusal(text));
    }
    let legacy = b"image,spacing_mm,S_x,S_y\nZo\xeb,0.1,1,2";
    assert!(landmarks::read("a.csv", legacy).unwrap_err().to_string().contains("not UTF-8"));
    assert!(Spacings::from_bytes("a.csv", legacy).unwrap_err().to_string().contains("not UTF-8"));
    let unknown = read(&"1,2\n".repeat(38)).check_known().unwrap_err();
    assert!(unknown.detail.contains("numbered 1 to 38, a protocol"), "{unknown}");
}

#[test]
fn coco_results_refer_to_the_truths_ids_and_need_no_visibility() {
    let wanted = read(
        r#"{"images": [{"id": 2, "file_name": "001.jpg"}, {"id": 1, "file_name": "002.jpg"}],
            "annotations": [{"image_id": 2, "keypoints": [10, 20, 2]}, {"image_id": 1, "keypoints": [50, 60, 2]}]}"#,
    );
    let results = read(r#"[{"image_id": 1, "keypoints": [50, 60, 0]}, {"image_id": 2, "keypoints": [10, 20, 0]}]"#);
    assert_eq!(mre(&wanted, &results), 0.0);
    assert_eq!(mre(&wanted, &read(r#"{"1": [[10, 20]], "2": [[50, 60]]}"#)), 0.0);
}

#[test]
fn an_accent_matches_however_it_is_stored_and_is_written_for_excel() {
    let composed = read("image,Zoë_x,Zoë_y\nZoë.jpg,1,2");
    assert_eq!(mre(&composed, &read("image,Zoe\u{308}_x,Zoe\u{308}_y\nZoe\u{308}.jpg,1,2")), 0.0);
    for format in [Format::Csv, Format::Long] {
        assert!(landmarks::write(&composed, format).unwrap().starts_with("\u{feff}image".as_bytes()));
        assert!(landmarks::write(&heads(1, 0), format).unwrap().starts_with(b"image"));
    }
}

#[test]
fn grand_challenge_gets_only_its_own_fields_and_the_films_number() {
    let mut set = heads(2, 0);
    set.images[0].spacing = "0.1".parse().ok();
    for (names, first_z) in [(["films/151.jpg", "films/152.jpg"], 151), (["a/7.jpg", "b/7.jpg"], 1), (["b", "a"], 1)] {
        set.images.iter_mut().zip(names).for_each(|(image, name)| image.name = name.into());
        let bytes = landmarks::write(&set, Format::GrandChallenge).unwrap();
        let file: Value = serde_json::from_slice(&bytes).unwrap();
        let Point { x, y } = set.images[0].points[0].unwrap();
        assert_eq!(file["points"][0], json!({"name": "1", "point": [x, y, first_z]}));
        assert_eq!(Vec::from_iter(file.as_object().unwrap().keys()), ["name", "type", "points", "version"]);
        assert_eq!(mre(&set, &landmarks::read("file", &bytes).unwrap()), 0.0);
    }
}

#[test]
fn slicers_millimetres_follow_the_films_nominal_pixel() {
    let (mut set, size, pixel_mm) = (heads(1, 0), [1935, 2400], Some([0.2, 25.4 / 72.0]));
    let pixels = set.images[0].points.clone();
    for format in [Format::Slicer, Format::Fcsv] {
        set.images[0].nominal_pixel_mm = pixel_mm;
        let ours = String::from_utf8(landmarks::write(&set, format).unwrap()).unwrap();
        assert_eq!(read(&ours).images[0].points, pixels, "{format}");
        assert_eq!(read(&ours).images[0].on_film(size, pixel_mm), pixels, "{format}");

        let theirs = &read(&ours.replace("Pixel size", "A note")).images[0];
        assert!((theirs.points[0].unwrap().x - 0.2 * pixels[0].unwrap().x).abs() < 1e-9);
        let on_film = theirs.on_film(size, pixel_mm);
        assert!(on_film.iter().flatten().zip(pixels.iter().flatten()).all(|(a, b)| a.distance(*b) < 1e-6), "{format}");

        set.images[0].nominal_pixel_mm = None;
        let at_spacing_one = landmarks::read("file", &landmarks::write(&set, format).unwrap()).unwrap();
        assert_eq!(at_spacing_one.images[0].on_film(size, pixel_mm), pixels, "{format}");
    }
}
