use std::path::PathBuf;

use super::{print_json, read_file, write_file};
use crate::correspond::{Method, Options, Params, PointFiles, Stop, correspond};
use crate::error::Result;
use crate::report::correspondence::{Picture, picture};

#[derive(clap::Args)]
pub struct Args {
    /// The image that the points are on
    reference: PathBuf,
    /// The image to find them in
    moving: PathBuf,
    /// auto, or one of the paper's methods: tm, icp, csm, som
    #[arg(long, default_value = "auto")]
    method: Method,
    /// A table of x,y rows on the reference image [default: points are extracted]
    #[arg(long, value_name = "FILE")]
    points: Option<PathBuf>,
    /// For icp, a table of x,y candidates on the moving image
    #[arg(long, value_name = "FILE")]
    moving_points: Option<PathBuf>,
    /// Score the match: a table of x1,y1,x2,y2 rows, or the true x,y of each of --points
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
    /// Parameters as a JSON object, such as '{"template_size": 25}'
    #[arg(long, value_name = "JSON")]
    params: Option<Params>,
    /// Seeds the random search of tm, csm and som
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Write the moving image, laid over the reference
    #[arg(long, value_name = "PNG")]
    registered: Option<PathBuf>,
    /// Write the absolute difference of the two: black where nothing changed
    #[arg(long, value_name = "PNG")]
    difference: Option<PathBuf>,
    /// Write the signed difference: mid-grey where nothing changed
    #[arg(long, value_name = "PNG")]
    subtraction: Option<PathBuf>,
    /// Write the registered image with the reference's edges on it
    #[arg(long, value_name = "PNG")]
    edges: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let read = |path: &Option<PathBuf>| path.as_deref().map(read_file).transpose();
    let points = read(&args.points)?;
    let moving_points = read(&args.moving_points)?;
    let truth = read(&args.truth)?;
    let files =
        PointFiles { points: points.as_deref(), moving_points: moving_points.as_deref(), truth: truth.as_deref() };
    let options =
        Options { method: args.method, params: args.params.unwrap_or_default(), seed: args.seed, ..Options::default() };
    let options = options.with_files(files)?;
    let reference = read_file(&args.reference)?;
    let moving = read_file(&args.moving)?;
    let result = correspond(&reference, &moving, &options, Stop::never())?;
    let pictures = [
        (args.registered, Picture::Registered),
        (args.difference, Picture::Difference),
        (args.subtraction, Picture::Subtraction),
        (args.edges, Picture::Edges),
    ];
    for (path, kind) in pictures {
        if let Some(path) = path {
            write_file(&path, picture(&reference, &moving, &result, kind)?)?;
        }
    }
    print_json(&result)
}
