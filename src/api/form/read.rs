//! Reading a request into a [`Form`], within limits.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use axum::body::Body;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Query, Request};
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::{BoxError, http};
use futures_util::StreamExt;
use tower_http::timeout::TimeoutError;

use super::{Field, Form};
use crate::api::App;
use crate::cases::IMAGE;
use crate::error::{Code, Error, Result, causes};
use crate::store::inputs::{Input, file_name};
use crate::store::spool::{CHUNK_BYTES, Spool, check_size};

const MAX_FIELDS: usize = 1000;
const MAX_TEXT_BYTES: usize = 1000;

/// Takes every part of a body whose parts have no names that matter.
const ANY_PART: &str = "part";

impl Form {
    /// The parts of a `multipart/related` body, which is laid out as a form is.
    pub async fn read_related(app: &App, mut request: Request) -> Result<Vec<Input>> {
        let media_type = request.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let as_form = media_type.and_then(related_boundary).map(|it| format!("multipart/form-data; boundary=\"{it}\""));
        let cure = "Content-Type must be multipart/related; type=\"application/dicom\", with a boundary";
        let as_form = as_form.and_then(|text| text.parse().ok()).ok_or_else(|| Error::new(Code::NotAnImage, cure))?;
        request.headers_mut().insert(CONTENT_TYPE, as_form);
        *request.uri_mut() = http::Uri::default();
        Ok(Self::read(app, request, &[Field::Files(ANY_PART)]).await?.files)
    }

    pub async fn read(app: &App, request: Request, fields: &'static [Field]) -> Result<Self> {
        let length = request.headers().get(CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse().ok());
        let media_type = request.headers().get(CONTENT_TYPE).map(|value| value.as_bytes().to_ascii_lowercase());
        let limit_mb = app.settings.max_upload_mb.get() as usize;
        check_size(length.unwrap_or(0), limit_mb)?;

        let spool = app.spool(length);
        let mut reader = Reader { fields, spool, seen: Vec::new(), texts: Vec::new(), files: Vec::new() };
        reader.read_query(request.uri()).await?;
        let unparsed = Arc::new(AtomicUsize::new(0));
        let request = request.map(|body| limited(body, limit_mb, unparsed.clone()));
        match media_type {
            Some(media_type) if media_type.starts_with(b"multipart/") => reader.read_parts(request, &unparsed).await?,
            declared => reader.read_bare(request.into_body(), declared.is_some(), &unparsed).await?,
        }

        let (bytes, mut staged) = reader.spool.finish().await?;
        let files = reader.files.into_iter().map(|(field, name, range)| Input {
            staged: std::mem::take(&mut staged),
            ..Input::new(field, name, bytes.slice(range))
        });
        Ok(Self { texts: reader.texts, files: files.collect() })
    }
}

struct Reader<'a> {
    fields: &'static [Field],
    /// Every file's bytes, end to end.
    spool: Spool<'a>,
    seen: Vec<&'static str>,
    texts: Vec<(&'static str, String)>,
    files: Vec<(&'static str, Option<String>, Range<usize>)>,
}

impl Reader<'_> {
    async fn read_query(&mut self, uri: &http::Uri) -> Result<()> {
        let Query(pairs) = Query::<Vec<(String, String)>>::try_from_uri(uri).map_err(broken)?;
        for (name, value) in pairs {
            match self.admit(&name)? {
                Field::Text(name) => self.add_text(name, value.as_bytes())?,
                field => {
                    let start = self.start_file(Some(field));
                    self.spool.write(value.as_bytes()).await?;
                    self.add_file(field.name(), None, start)?;
                }
            }
        }
        Ok(())
    }

    async fn read_parts(&mut self, mut request: Request, unparsed: &AtomicUsize) -> Result<()> {
        DefaultBodyLimit::disable().apply(&mut request);
        let mut parts = Multipart::from_request(request, &()).await.map_err(|_| {
            Error::new(
                Code::BadRequest,
                "Content-Type must be multipart/form-data with a boundary: let your client set it",
            )
        })?;
        while let Some(mut part) = parts.next_field().await.map_err(broken)? {
            let field = match self.fields {
                [Field::Files(ANY_PART)] => self.admit(ANY_PART)?,
                _ => self.admit(part.name().unwrap_or_default())?,
            };
            let start = self.start_file(Some(field));
            let mut text = Vec::new();
            while let Some(chunk) = part.chunk().await.map_err(broken)? {
                unparsed.store(0, Relaxed);
                match field {
                    Field::Text(name) if text.len() > MAX_TEXT_BYTES => return Err(not_a_line(name)),
                    Field::Text(_) => text.extend_from_slice(&chunk),
                    _ => self.spool.write(&chunk).await?,
                }
            }
            match field {
                Field::Text(name) => self.add_text(name, &text)?,
                _ => self.add_file(field.name(), part.file_name(), start)?,
            }
        }
        Ok(())
    }

    async fn read_bare(&mut self, body: Body, has_media_type: bool, unparsed: &AtomicUsize) -> Result<()> {
        let field = self.fields.iter().copied().find(|field| !matches!(field, Field::Text(_)));
        let start = self.start_file(field);
        let mut chunks = body.into_data_stream();
        while let Some(chunk) = chunks.next().await {
            unparsed.store(0, Relaxed);
            self.spool.write(&chunk.map_err(broken)?).await?;
        }
        let Some(field) = field else { return Ok(()) };
        if self.spool.length() == start {
            return if has_media_type { Err(empty(field.name())) } else { Ok(()) };
        }
        self.admit(field.name())?;
        self.add_file(field.name(), None, start)
    }

    /// A film is worth staging, since it is stored as it came. A batch's archive, for one, is not.
    fn start_file(&mut self, field: Option<Field>) -> usize {
        self.spool.start_file(matches!(field, Some(Field::File(IMAGE))))
    }

    fn admit(&mut self, name: &str) -> Result<Field> {
        let Some(&field) = self.fields.iter().find(|field| field.name() == name) else {
            let known = self.fields.iter().map(|field| field.name()).collect::<Vec<_>>().join(", ");
            return Err(Error::new(Code::InvalidField, format!("`{name:.60}` is not a field here: use {known}")));
        };
        if !matches!(field, Field::Files(_)) && self.seen.contains(&field.name()) {
            return Err(Error::new(Code::InvalidField, format!("`{name}` is given twice: send one in each request")));
        }
        if self.seen.len() == MAX_FIELDS {
            return Err(Error::new(Code::TooLarge, format!("the form has more than {MAX_FIELDS} fields")));
        }
        self.seen.push(field.name());
        Ok(field)
    }

    fn add_text(&mut self, name: &'static str, bytes: &[u8]) -> Result<()> {
        match str::from_utf8(bytes).map(str::trim) {
            Ok("") => {}
            Ok(text) if bytes.len() <= MAX_TEXT_BYTES && !text.contains(char::is_control) => {
                self.texts.push((name, text.into()));
            }
            _ => return Err(not_a_line(name)),
        }
        Ok(())
    }

    /// An empty part with no file name is a browser's file input that was left alone.
    fn add_file(&mut self, field: &'static str, name: Option<&str>, start: usize) -> Result<()> {
        let name = name.filter(|name| !name.is_empty()).map(file_name);
        match (start..self.spool.length(), name) {
            (range, name) if !range.is_empty() => self.files.push((field, name, range)),
            (_, Some(_)) => return Err(empty(field)),
            (_, None) => {}
        }
        Ok(())
    }
}

/// Read by hand, since many clients leave `type=application/dicom` without the quotes that a strict parser needs.
fn related_boundary(media_type: &str) -> Option<&str> {
    let mut parts = media_type.split(';').map(str::trim);
    parts.next().filter(|name| name.eq_ignore_ascii_case("multipart/related"))?;
    let (_, boundary) =
        parts.filter_map(|it| it.split_once('=')).find(|(name, _)| name.eq_ignore_ascii_case("boundary"))?;
    Some(boundary.trim_matches('"'))
}

/// Ends the body with an error past the size limit, or when much of it has gone by with no field's bytes in it:
/// the multipart parser keeps all that it reads while it looks for a boundary.
fn limited(body: Body, limit_mb: usize, unparsed: Arc<AtomicUsize>) -> Body {
    let mut total = 0;
    let checked = body.into_data_stream().map(move |chunk| -> Result<_, BoxError> {
        let chunk = chunk?;
        total += chunk.len();
        check_size(total, limit_mb)?;
        if unparsed.fetch_add(chunk.len(), Relaxed) > 16 * CHUNK_BYTES {
            return Err("no field was found: check the boundary in Content-Type".into());
        }
        Ok(chunk)
    });
    // The parser is made to take one chunk at a time. Otherwise it reads for as long as chunks are ready, and it can
    // call a form incomplete when the first boundary and the end of the body reach it together.
    Body::from_stream(futures_util::stream::unfold(checked, |mut chunks| async {
        tokio::task::yield_now().await;
        Some((chunks.next().await?, chunks))
    }))
}

fn broken(error: impl std::error::Error + 'static) -> Error {
    let cause = causes(&error).last().unwrap_or(&error);
    if cause.is::<TimeoutError>() {
        return Error::new(Code::Timeout, "the upload stalled or took too long: send it again");
    }
    let malformed = || Error::new(Code::BadRequest, format!("the upload is cut off or malformed: {cause}"));
    cause.downcast_ref().cloned().unwrap_or_else(malformed)
}

fn not_a_line(name: &str) -> Error {
    Error::new(Code::InvalidField, format!("{name}: give one line of UTF-8 text, of at most {MAX_TEXT_BYTES} bytes"))
}

fn empty(field: &str) -> Error {
    Error::new(Code::EmptyFile, format!("{field}: the file is empty: check that it was saved in full"))
}
