use super::{Context, Kind};
use crate::error::{Error, Result};
use crate::store::inputs::Input;

pub struct Scoring;

impl Kind for Scoring {
    const NAME: &'static str = "score";
    type Options = ();
    type Output = ();

    async fn run(_: &Context, (): (), _: Vec<Input>) -> Result<()> {
        Err(Error::internal("this kind of job is not built yet"))
    }
}
