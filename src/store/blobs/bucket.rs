//! Blobs as the objects of an S3 bucket.

use std::io;
use std::ops::Range;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use futures_util::future::OptionFuture;
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::path::Path;
use object_store::{ClientOptions, GetOptions, ObjectStore, ObjectStoreExt, RetryConfig};

use super::{IoFuture, Medium};
use crate::settings::SharedStorage;
use crate::store::scratch::Temporary;

pub struct Bucket {
    objects: AmazonS3,
    prefix: Path,
}

impl Bucket {
    /// The keys are always given, so the library never looks for any on the machine or its network.
    pub async fn open(shared: &SharedStorage<'_>, prefix: &str) -> object_store::Result<Self> {
        let builder = AmazonS3Builder::new()
            .with_client_options(ClientOptions::new().with_allow_http(true).with_timeout(Duration::from_secs(120)))
            .with_retry(RetryConfig { max_retries: 3, retry_timeout: Duration::from_secs(15), ..Default::default() })
            .with_endpoint(shared.endpoint)
            .with_bucket_name(shared.bucket)
            .with_region(shared.region)
            .with_access_key_id(shared.access_key_id)
            .with_secret_access_key(shared.secret_access_key)
            .with_disable_bulk_delete(true);
        let bucket = Self { objects: builder.build()?, prefix: prefix.into() };
        bucket.objects.list(Some(&bucket.prefix)).try_next().await?;
        Ok(bucket)
    }

    fn path(&self, name: &str) -> Path {
        format!("{}/{name}", self.prefix).into()
    }
}

impl Medium for Bucket {
    fn put(&self, name: &str, marker: Option<&str>, bytes: Bytes, _: Option<Temporary>) -> IoFuture<'_, ()> {
        let path = self.path(name);
        let marker = marker.map(|name| self.put(name, None, Bytes::new(), None));
        Box::pin(async move {
            // Side by side, a crash could leave the blob without its marker, and no sweep would ever remove it.
            OptionFuture::from(marker).await.transpose()?;
            Ok(self.objects.put(&path, bytes.into()).await.map(drop)?)
        })
    }

    fn get(&self, name: &str, range: Option<Range<u64>>) -> IoFuture<'_, Bytes> {
        let path = self.path(name);
        let options = GetOptions::new().with_range(range);
        Box::pin(async move { Ok(self.objects.get_opts(&path, options).await?.bytes().await?) })
    }

    fn delete(&self, name: &str, _: bool) -> IoFuture<'_, ()> {
        let path = self.path(name);
        Box::pin(async move { Ok(self.objects.delete(&path).await?) })
    }

    fn names(&self) -> IoFuture<'_, BoxStream<'static, io::Result<String>>> {
        let start = self.prefix.as_ref().len() + 1;
        let names =
            self.objects.list(Some(&self.prefix)).map_ok(move |blob| blob.location.as_ref()[start..].to_owned());
        Box::pin(async { Ok(names.err_into().boxed()) })
    }

    fn written_at(&self, name: &str) -> IoFuture<'_, SystemTime> {
        let path = self.path(name);
        Box::pin(async move { Ok(self.objects.head(&path).await?.last_modified.into()) })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use axum::http::{Method, StatusCode, Uri};

    use super::*;

    #[tokio::test]
    async fn no_blob_is_sent_until_its_marker_is_stored() {
        let puts = Arc::new(Mutex::new(Vec::new()));
        let seen = puts.clone();
        let refuse_puts = move |method: Method, uri: Uri| async move {
            if method != Method::PUT {
                return (StatusCode::OK, "<ListBucketResult></ListBucketResult>");
            }
            seen.lock().unwrap().push(uri.path().to_owned());
            (StatusCode::FORBIDDEN, "")
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let endpoint = &format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(refuse_puts)).into_future());
        let shared = SharedStorage {
            database_url: "",
            endpoint,
            bucket: "b",
            region: "r",
            access_key_id: "k",
            secret_access_key: "s",
        };
        let bucket = Bucket::open(&shared, "p").await.unwrap();
        assert!(bucket.put("film", Some("film.pending"), "pixels".into(), None).await.is_err());
        assert_eq!(*puts.lock().unwrap(), ["/b/p/film.pending"]);
    }
}
