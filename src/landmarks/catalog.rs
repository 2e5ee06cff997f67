//! The landmarks that sella knows by name.

#[derive(Debug, PartialEq, Eq)]
pub struct Landmark {
    /// 1 to 19 are the numbers of the ISBI challenge.
    pub number: usize,
    pub symbol: &'static str,
    pub name: &'static str,
    pub definition: &'static str,
}

/// The 19 that the default model finds.
pub const STANDARD: &[Landmark] = ALL.split_at(19).0;

/// The standard landmarks, then those that only a person places.
pub const ALL: &[Landmark] = &[
    landmark(1, "S", "Sella", "Centre of the pituitary fossa"),
    landmark(2, "N", "Nasion", "Front end of the frontonasal suture"),
    landmark(3, "Or", "Orbitale", "Lowest point of the orbit's rim"),
    landmark(4, "Po", "Porion", "Top of the bony ear canal, not of the ear rod"),
    landmark(5, "A", "Subspinale", "Deepest point of the maxilla's front outline below the nasal spine"),
    landmark(6, "B", "Supramentale", "Deepest point of the mandible's front outline above the chin"),
    landmark(7, "Pog", "Pogonion", "Foremost point of the bony chin"),
    landmark(8, "Me", "Menton", "Lowest point of the bony chin"),
    landmark(9, "Gn", "Gnathion", "Point of the bony chin midway between Pogonion and Menton"),
    landmark(10, "Go", "Gonion", "Middle of the curve at the mandible's angle"),
    landmark(11, "L1", "Lower incisor tip", "Edge of the foremost lower incisor"),
    landmark(12, "U1", "Upper incisor tip", "Edge of the foremost upper incisor"),
    landmark(13, "Ls", "Upper lip", "Foremost point of the upper lip"),
    landmark(14, "Li", "Lower lip", "Foremost point of the lower lip"),
    landmark(15, "Sn", "Subnasale", "Where the base of the nose meets the upper lip"),
    landmark(16, "Pog'", "Soft-tissue Pogonion", "Foremost point of the chin's skin"),
    landmark(17, "PNS", "Posterior nasal spine", "Back end of the hard palate"),
    landmark(18, "ANS", "Anterior nasal spine", "Tip of the bony spine under the nose"),
    landmark(19, "Ar", "Articulare", "Where the back of the ramus crosses the underside of the cranial base"),
    landmark(20, "U1A", "Upper incisor apex", "Root tip of the foremost upper incisor"),
    landmark(21, "L1A", "Lower incisor apex", "Root tip of the foremost lower incisor"),
    landmark(22, "U6", "Upper first molar cusp", "Mesiobuccal cusp of the upper first molar"),
    landmark(23, "L6", "Lower first molar cusp", "Mesiobuccal cusp of the lower first molar"),
    landmark(24, "U5", "Upper second premolar cusp", "Buccal cusp of the upper second premolar"),
    landmark(25, "L5", "Lower second premolar cusp", "Buccal cusp of the lower second premolar"),
    landmark(26, "Co", "Condylion", "Uppermost and rearmost point of the condyle"),
    landmark(27, "Pn", "Nose tip", "Foremost point of the nose"),
];

const fn landmark(number: usize, symbol: &'static str, name: &'static str, definition: &'static str) -> Landmark {
    Landmark { number, symbol, name, definition }
}
