use super::{Context, Kind};
use crate::error::{Error, Result};
use crate::store::inputs::Input;

pub struct Superimpose;

impl Kind for Superimpose {
    const NAME: &'static str = "superimposition";
    type Options = ();
    type Output = ();

    async fn run(_: &Context, (): (), _: Vec<Input>) -> Result<()> {
        Err(Error::internal("this kind of job is not built yet"))
    }
}
