//! The forms in which clinics' films arrive, made from a film whose landmarks are known.

use sella::geometry::random::gaussian;
use sella::geometry::{Affine, Point, Spacing};
use sella::imaging::{Grey, Plane, Pyramid};

/// A film with its true landmarks, and its millimetres per pixel.
#[derive(Clone)]
pub struct Traced {
    pub film: Grey,
    pub points: Vec<Point>,
    pub spacing: Spacing,
}

pub type Form = (&'static str, fn(&Traced) -> Traced);

pub const FORMS: &[Form] = &[
    ("As it is", Traced::clone),
    ("Facing left", Traced::mirrored),
    ("A quarter turn", |t| t.turned(90.0)),
    ("A half turn", |t| t.turned(180.0)),
    ("Three quarter turns", |t| t.turned(270.0)),
    ("Tilted 20° clockwise", |t| t.turned(20.0)),
    ("Tilted 20° anticlockwise", |t| t.turned(-20.0)),
    ("Negative", Traced::negative),
    ("Facing left, turned 100°, negative", |t| t.mirrored().turned(100.0).negative()),
    ("Flat: a quarter of the contrast", |t| t.toned(|grey| 100.0 + grey / 4.0)),
    ("Washed out: blurred, gamma 0.5, lifted", |t| t.blurred(0.4).toned(|grey| 90.0 + (grey * 100.0).sqrt())),
    ("Over-sharpened: 3 times the detail under 1 mm", Traced::sharpened),
    ("Noisy: 1.5 grey levels' SD in each square mm", Traced::noisy),
    ("Wide white margins: twice the size", |t| t.with_margins(0.5, 255)),
    ("Wide black margins: 2.5 times the size", |t| t.with_margins(0.75, 0)),
    ("Cropped 10 mm from the landmarks", |t| t.cropped([10.0; 4])),
    ("600 pixels tall", |t| t.resized(600.0, 1.0)),
    ("6,000 pixels tall", |t| t.resized(6000.0, 1.0)),
    ("Pixels 1.25 times as tall as wide, unstated", |t| t.resized(t.film.height() as f64 / 1.25, 1.25)),
    ("Pixels 1.25 times as wide as tall, unstated", |t| t.resized(t.film.height() as f64, 0.8)),
];

impl Traced {
    /// The film in `examples`.
    pub fn example() -> Self {
        let film = sella::imaging::decode(include_bytes!("../../examples/average.jpg")).unwrap().into_grey();
        let set = sella::landmarks::read("average.csv", include_bytes!("../../examples/average.csv")).unwrap();
        let points = set.images[0].points.iter().flatten().copied().collect();
        Self { film, points, spacing: Spacing::square(0.2).unwrap() }
    }

    /// Each found point's distance from the true one, in millimetres. Derived points have no true ones.
    pub fn errors(&self, found: &[sella::tracing::FoundLandmark]) -> Vec<f64> {
        let found: Vec<_> = found.iter().filter(|point| point.origin != sella::tracing::Origin::Derived).collect();
        assert_eq!(found.len(), self.points.len());
        found
            .iter()
            .zip(&self.points)
            .map(|(found, &p)| self.spacing.length(Point::new(found.x, found.y) - p).0)
            .collect()
    }

    pub fn mirrored(&self) -> Self {
        self.whole(Affine::scaling(-1.0, 1.0))
    }

    pub fn turned(&self, degrees: f64) -> Self {
        self.whole(Affine::similarity(1.0, degrees.to_radians()))
    }

    pub fn negative(&self) -> Self {
        self.toned(|grey| 255.0 - grey)
    }

    /// `aspect` is the new pixels' height over their width.
    pub fn resized(&self, height: f64, aspect: f64) -> Self {
        let zoom = height / self.film.height() as f64;
        let spacing = Spacing::new(self.spacing.x() / zoom / aspect, self.spacing.y() / zoom).unwrap();
        Self { spacing, ..self.whole(Affine::scaling(zoom * aspect, zoom)) }
    }

    /// Leaves so many millimetres beyond the landmarks at the left, top, right and bottom.
    pub fn cropped(&self, mm: [f64; 4]) -> Self {
        let ([low, high], [left, top, right, bottom]) =
            (Point::bounds(self.points.iter().copied()).unwrap(), mm.map(|mm| mm / self.spacing.x()));
        let corner = Point::new((low.x - left).max(0.0), (low.y - top).max(0.0)).rounded(0);
        let (width, height) = (self.film.width() as f64, self.film.height() as f64);
        let end = Point::new((high.x + right).min(width), (high.y + bottom).min(height));
        self.moved(Affine::translation(-corner), end - corner, 0)
    }

    /// Puts the film off centre on a blank sheet with this share of its size added at each side.
    pub fn with_margins(&self, share: f64, grey: u8) -> Self {
        let size = Point::new(self.film.width() as f64, self.film.height() as f64);
        let corner = Point::new(size.x * share * 1.6, size.y * share * 0.5).rounded(0);
        self.moved(Affine::translation(corner), size * (1.0 + 2.0 * share), grey)
    }

    /// On an unevenly lit light box, from so many degrees aside. `direction` is where the camera stands, in radians.
    pub fn photographed(&self, degrees: f64, direction: f64) -> Grey {
        let film = Plane::of(&self.film, (self.film.height() as f64 / 700.0).max(1.0));
        let middle = Point::new(film.width as f64, film.height as f64) / 2.0;
        let distance = 2.6 * middle.y;
        let (sin, cos) = degrees.to_radians().sin_cos();
        let to_film = |pixel: Point| {
            let seen = Affine::similarity(1.0, 0.04 - direction).apply(pixel - middle * 1.4);
            let x = seen.x * distance / (distance * cos - seen.x * sin);
            Affine::similarity(1.0, direction).apply(Point::new(x, seen.y * (distance + x * sin) / distance)) + middle
        };
        let seen = film.warped((2.8 * middle.x) as usize, (2.8 * middle.y) as usize, -1.0, to_film);
        let light = |x: usize, y: usize| 245.0 - (x + y) as f32 / 40.0;
        let lit = |x, y| if seen.at(x, y) < 0.0 { light(x, y) } else { seen.at(x, y) * light(x, y) / 255.0 };
        Plane::from_fn(seen.width, seen.height, lit).blurred(0.7).to_grey()
    }

    /// With another film to its right, whose head is drawn at this share of its own's scale.
    pub fn beside(&self, other: &Self, share: f64) -> Grey {
        let zoom = share * other.spacing.x() / self.spacing.x();
        let (left, right) = (&self.film, other.whole(Affine::scaling(zoom, zoom)).film);
        let grey = |film: &Grey, x: usize, y: usize| if y < film.height() { film.at(x, y) } else { 0 };
        Grey::from_fn(left.width() + right.width(), left.height().max(right.height()), |x, y| {
            x.checked_sub(left.width()).map_or_else(|| grey(left, x, y), |x| grey(&right, x, y))
        })
    }

    pub fn toned(&self, curve: impl Fn(f64) -> f64) -> Self {
        let table: [u8; 256] = std::array::from_fn(|grey| curve(grey as f64).round() as u8);
        self.with_pixels(|index| table[usize::from(self.film.pixels()[index])])
    }

    /// Keeps only what pixels of this size can show.
    fn blurred(&self, pixel_mm: f64) -> Self {
        let (step, corner) = (pixel_mm / self.spacing.x(), Point::new(-0.5, -0.5));
        let (to_full, width, height) =
            (Affine::scaling(step, step).taking(corner, corner), self.film.width(), self.film.height());
        let small =
            Pyramid::new(&self.film).warp(&to_full, (width as f64 / step) as usize, (height as f64 / step) as usize);
        Self { film: Pyramid::new(&small).warp(&to_full.inverse(), width, height), ..self.clone() }
    }

    fn sharpened(&self) -> Self {
        let soft = self.blurred(0.8).film;
        self.with_pixels(|i| (3.0 * f32::from(self.film.pixels()[i]) - 2.0 * f32::from(soft.pixels()[i])) as u8)
    }

    pub fn noisy(&self) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let noise: Vec<_> = (0..4096).map(|_| gaussian(&mut random) * 1.5 / self.spacing.x() + 0.5).collect();
        self.with_pixels(|index| (f64::from(self.film.pixels()[index]) + noise[random.usize(..4096)]) as u8)
    }

    fn with_pixels(&self, pixel: impl FnMut(usize) -> u8) -> Self {
        let pixels = (0..self.film.pixels().len()).map(pixel).collect();
        Self { film: Grey::new(self.film.width(), self.film.height(), pixels), points: self.points.clone(), ..*self }
    }

    /// On a black sheet just large enough for all of the film.
    pub fn whole(&self, change: Affine) -> Self {
        let (right, bottom) = (self.film.width() as f64 - 0.5, self.film.height() as f64 - 0.5);
        let corners = [(-0.5, -0.5), (right, -0.5), (-0.5, bottom), (right, bottom)];
        let [low, high] = Point::bounds(corners.map(|(x, y)| change.apply(Point::new(x, y)))).unwrap();
        self.moved(change.then(&Affine::translation(Point::new(-0.5, -0.5) - low)), high - low, 0)
    }

    fn moved(&self, to_new: Affine, size: Point, blank: u8) -> Self {
        let (to_old, width, height) = (to_new.inverse(), size.x.round() as usize, size.y.round() as usize);
        let mut film = Pyramid::new(&self.film).warp(&to_old, width, height);
        for (y, row) in film.pixels_mut().chunks_exact_mut(width).enumerate() {
            let outside = |x: &usize| self.film.depth(to_old.apply(Point::new(*x as f64, y as f64))) < 0.0;
            let first = (0..width).take_while(outside).count();
            let after = width - (first..width).rev().take_while(outside).count();
            row[..first].fill(blank);
            row[after..].fill(blank);
        }
        Self { film, points: self.points.iter().map(|&point| to_new.apply(point)).collect(), ..*self }
    }
}
