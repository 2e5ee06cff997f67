/// What a name among the blobs stands for.
#[derive(PartialEq)]
pub enum Entry<'a> {
    Blob,
    /// Of the blob with this name.
    Marker(&'a str),
    /// A scratch file or a probe, or a write that was cut short.
    Temporary,
    /// Nothing that sella writes has such a name.
    Foreign,
}

pub(super) const MARKER: &str = ".pending";

impl<'a> Entry<'a> {
    pub fn of(name: &'a str) -> Self {
        let (id, ending) = name.split_once('.').unwrap_or((name, ""));
        if let Some(blob) = name.strip_suffix(MARKER) {
            Self::Marker(blob)
        } else if uuid::Uuid::try_parse(id.split('#').next().unwrap_or(id)).is_err() {
            Self::Foreign
        } else if ending.is_empty() || ending.contains('#') {
            Self::Temporary
        } else {
            Self::Blob
        }
    }
}
