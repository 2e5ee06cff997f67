use std::path::Path;

use sella::geometry::Point;
use sella::imaging::{Grey, encode_png};

use crate::{csv, heads, moved, support};

/// A folder with a truth of two images, and a submission that is 3 mm to the right of it.
fn folder() -> tempfile::TempDir {
    let (folder, set) = (tempfile::tempdir().unwrap(), heads(2, 0));
    let files = [
        ("truth.csv", csv(&set)),
        ("found.csv", csv(&moved(&set, |point| point + Point::new(30.0, 0.0)))),
        ("swapped.csv", csv(&moved(&set, |point| Point::new(point.y, point.x)))),
        ("part.csv", csv(&heads(1, 0))),
        ("spacing.csv", "image,spacing_mm\n1,0.1\n2,0.125".into()),
    ];
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

/// Success, standard output with single spaces, and standard error.
fn score(folder: &Path, arguments: &str) -> (bool, String, String) {
    let mut command = support::sella();
    command.current_dir(folder).args(["score", "--truth", "truth.csv", "--submission"]).args(arguments.split(' '));
    let output = command.output().unwrap();
    let words = String::from_utf8(output.stdout).unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    (output.status.success(), words, String::from_utf8(output.stderr).unwrap())
}

#[test]
fn prints_figures_hints_and_cures() {
    let folder = folder();
    for (arguments, success, output, error) in [
        ("found.csv --spacing 0.1", true, "MRE, mm 3.0000 3.0000 to 3.0000", ""),
        ("found.csv --spacing 0.1 --limits 1,3", true, "7 Pog Pogonion 3.00 0.00 0.00 100.00", ""),
        ("found.csv --spacing spacing.csv --format json", true, r#""mre_mm":3.375"#, ""),
        ("found.csv --spacing 0.1 --format csv", true, "Ar_mm 001.jpg,3.0,3.0,", ""),
        ("swapped.csv --spacing 0.1", true, "MRE", "hint[swapped_axes]"),
        ("part.csv --spacing 0.1 --missing miss", true, "SDR within 2.0 mm, % 50.00", ""),
        ("part.csv --spacing 0.1", false, "", "--missing"),
        ("found.csv", false, "", "error[spacing_required]: --spacing"),
        ("found.csv --spacing 300", false, "", "error[invalid_spacing]"),
        ("absent.csv --spacing 0.1", false, "", "absent.csv"),
    ] {
        let result = score(folder.path(), arguments);
        assert!(
            result.0 == success && result.1.contains(output) && result.2.contains(error),
            "{arguments}: {result:?}"
        );
        assert_eq!((result.1.is_empty(), result.2.is_empty()), (output.is_empty(), error.is_empty()), "{arguments}");
    }
}

#[test]
fn draws_the_found_point_on_the_ring_of_its_error() {
    let folder = tempfile::tempdir().unwrap();
    let film = encode_png(&Grey::from_fn(300, 300, |x, y| if x < 100 && y < 100 { 200 } else { 40 })).unwrap();
    for (name, bytes) in [("truth.csv", &b"image,1_x,1_y\na,100,100"[..]), ("a.txt", b"112.5,100"), ("a.png", &film)] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    assert!(score(folder.path(), "a.txt --spacing 0.2 --images . --out drawn").0);
    let picture = image::open(folder.path().join("drawn/a-rings.png")).unwrap().into_rgb8();
    let pixels = || picture.enumerate_pixels().filter(|(_, y, _)| *y < picture.width());
    let places = |test: fn([u8; 3]) -> bool| -> Vec<_> {
        pixels().filter(|(.., pixel)| test(pixel.0)).map(|(x, y, _)| Point::new(x.into(), y.into())).collect()
    };
    let ring = places(|[red, green, blue]| blue > 200 && blue - 50 > red.max(green));
    let side = |pick: fn(f64, f64) -> f64, axis: fn(&Point) -> f64| ring.iter().map(axis).reduce(pick).unwrap();
    let [left, right] = [f64::min, f64::max].map(|pick| side(pick, |point| point.x));
    let [top, bottom] = [f64::min, f64::max].map(|pick| side(pick, |point| point.y));
    let centre = Point::new(left + right, top + bottom) / 2.0;
    let found = places(|colour| colour == [0x4a, 0xde, 0x80]);
    assert!(found.iter().any(|point| point.distance(Point::new(right, centre.y)) < 1.5));
    // The corner of the film's bright square is the true point.
    let grey = |dx: f64, dy: f64| picture.get_pixel((centre.x + dx) as u32, (centre.y + dy) as u32).0[0];
    assert!(grey(-15.0, -15.0) > 150 && grey(15.0, -15.0) < 90 && grey(-15.0, 15.0) < 90);
}
