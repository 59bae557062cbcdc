//! Reruns the tables of the two supplements, and prints them in Markdown beside the published figures.
//! `make replicate` puts the output in docs/replication.md, which states the settings.
//!
//!     cargo run --release --example replicate -- [REPLICATIONS]

#[path = "../../tests/common/mod.rs"]
mod common;
#[path = "../dataset/mod.rs"]
mod dataset;
mod estimators;
mod figures;
mod screens;
mod trim32;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let replications = std::env::args().nth(1).map_or(Ok(500), |count| count.parse())?;
    estimators::binary(replications);
    estimators::partially_linear(replications);
    trim32::analyse()?;
    screens::example_seven(replications);
    Ok(())
}
