use sella::correspond::Stop;
use sella::error::Code;
use sella::geometry::Spacing;
use sella::imaging::{Grey, Pyramid};
use sella::superimpose::{Options, Series};

use super::*;

#[test]
fn each_region_recovers_a_known_movement_whatever_form_the_later_film_has() {
    let (before, random) = (&pair().0, &mut Rng::with_seed(2));
    let forms: [fn(&Traced) -> Traced; 3] =
        [Traced::clone, |t| t.mirrored().turned(100.0).negative(), |t| t.resized(1300.0, 1.2).turned(180.0)];
    for (index, form) in forms.into_iter().enumerate() {
        let mut later = FollowUp::of(before, random);
        later.after = form(&later.after);
        for on in Base::STRUCTURAL {
            let result = on_image(on, [before, &later.after], random).unwrap();
            let miss = later.miss(before, &result);
            assert!(miss[0] < 0.2 && miss[1] < 0.2, "form {index} on {on:?}: {miss:?}");
            assert!((result.fit.unwrap().scale - 1.0).abs() < 0.005);
        }
    }
}

#[test]
fn another_patient_and_a_blank_film_are_refused() {
    let (before, random) = (&pair().0, &mut Rng::with_seed(3));
    for other in [&patient(2), &before.toned(|_| 0.0), &before.toned(|_| 130.0)] {
        for (on, pair) in Base::STRUCTURAL.into_iter().zip([[before, other], [other, before], [before, other]]) {
            let error = on_image(on, pair, random).unwrap_err();
            assert!(error.code == Code::NotComparable && error.detail.contains("doesn't match"), "{error}");
        }
    }
}

#[test]
fn a_wrong_spacing_is_noticed() {
    let (before, later) = pair();
    let with_spacing = |mm| {
        let after = Traced { spacing: Spacing::square(mm).unwrap(), ..later.after.clone() };
        on_image(Base::CranialBase, [before, &after], &mut Rng::with_seed(4))
    };
    let slight = with_spacing(0.204).unwrap();
    assert!((slight.fit.unwrap().scale - 1.02).abs() < 0.002 && warnings(&slight).contains(&"scale_differs"));
    assert!((sella::geometry::Affine::from_rows(slight.transform.matrix).scale() - 1.02).abs() < 1e-9, "it is rigid");
    for mm in [0.18, 0.21, 0.22] {
        assert!(with_spacing(mm).unwrap_err().detail.contains("both spacings"), "{mm}");
    }
}

#[test]
fn a_region_in_two_pieces_or_seen_twice_is_refused() {
    let before = &pair().0;
    let refusal = |pixel: fn(usize, u8, u8) -> u8| {
        let pixel = |x, y: usize| pixel(x, before.film.at(x, y), before.film.at(x, y.saturating_sub(20)));
        let after = Traced { film: Grey::from_fn(before.film.width(), before.film.height(), pixel), ..before.clone() };
        on_image(Base::CranialBase, [before, &after], &mut Rng::with_seed(5)).unwrap_err()
    };
    assert_eq!(refusal(|x, still, lowered| if x < 415 { still } else { lowered }).code, Code::NotComparable);
    let error = refusal(|_, still, lowered| still.midpoint(lowered));
    assert!(error.detail.contains("two ways"), "{error}");
}

#[test]
fn a_raised_flag_stops_the_fit() {
    let visits = visits();
    let series = Series::new(&visits, &[], Options::default()).unwrap();
    let films = [&pair().0.film; 2].map(Pyramid::new);
    let outcome = series.superimpose(&films, &Analyses::load(None).unwrap(), Stop(&true.into()));
    assert_eq!(outcome.unwrap_err().code, Code::Canceled);
}
