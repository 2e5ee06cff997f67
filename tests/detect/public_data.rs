use rayon::prelude::*;
use sella::error::Code;

use crate::support::{films, mean};
use crate::{detect, warns};

#[test]
#[ignore = "needs the public films"]
fn the_built_in_model_fits_its_training_films_and_knows_them() {
    let films = films::test1("clinical");
    films.par_iter().step_by(15).for_each(|film| {
        let plain = film.load();
        for film in [plain.resized(900.0, 1.0).mirrored().negative(), plain] {
            let found = detect(&film.film).unwrap();
            assert!(mean(&film.errors(&found.landmarks)) < 1.6);
            assert!(warns(&found, "training_film"));
        }
    });
}

#[test]
#[ignore = "needs the public films"]
fn a_films_own_ruler_gives_the_spacing() {
    // These heads' proportions are far from the mean, which must not be taken for stretched pixels.
    let odd = |film: &&films::PublicFilm| ["h006.jpg", "h022.jpg"].iter().any(|name| film.path.ends_with(name));
    let all = films::hamedan();
    for film in all.iter().step_by(15).chain(all.iter().filter(odd)) {
        let image = detect(&film.load().film).unwrap().image;
        assert_eq!(image.spacing_source, Some(sella::imaging::SpacingSource::Ruler));
        assert!((image.spacing_mm.unwrap().x() / 0.127 - 1.0).abs() < 0.01);
    }
}

#[test]
#[ignore = "needs the public images"]
fn other_radiographs_and_photographs_are_refused() {
    let images: Vec<_> = films::other_images().take_while(|(name, _)| !name.contains("/dicom/")).collect();
    assert!(images.len() > 20);
    images.par_iter().for_each(|(name, image)| {
        assert_eq!(detect(image).err().map(|error| error.code), Some(Code::NotLateralSkull), "{name}");
    });
}
