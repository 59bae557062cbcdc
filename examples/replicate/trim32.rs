//! Table 4 of the one-step supplement, for the probes that trim32.csv has. The data are from Scheetz et al. (2006).

use std::error::Error;

use osre::{fit_additive, fit_linear};

use crate::common::shared_file;
use crate::dataset::Dataset;
use crate::figures::preset;

/// Each probe's published p-values in the additive and the linear model, where that model selected it.
const TABLE_4: [(&str, &str, &str); 17] = [
    ("1384035_at", "0.148", ""),
    ("1368136_at", "<0.001", ""),
    ("1398370_at", "<0.001", ""),
    ("1376261_at", "0.665", "0.775"),
    ("1379982_at", "0.162", ""),
    ("1379971_at", "<0.001", ""),
    ("1388491_at", "<0.001", "0.576"),
    ("1372674_at", "", "0.036"),
    ("1370205_at", "", "0.945"),
    ("1373887_at", "", "0.024"),
    ("1389910_at", "", "0.226"),
    ("1382223_at", "", "0.767"),
    ("1377836_at", "", "0.328"),
    ("1372248_at", "", "0.797"),
    ("1375833_at", "", "0.019"),
    ("1393736_at", "", "0.704"),
    ("1378125_at", "", "0.001"),
];

pub fn analyse() -> Result<(), Box<dyn Error>> {
    let Some(file) = shared_file("trim32.csv") else { return Ok(()) };
    let data = Dataset::read(&file, 1)?;
    let ((x, y), names) = (data.views()?, data.names());
    let find = |probe: &str| names.iter().position(|name| *name == probe).ok_or_else(|| format!("no probe {probe}"));
    let targets = TABLE_4.iter().map(|row| find(row.0)).collect::<Result<Vec<usize>, _>>()?;
    let mut tables = Vec::new();
    for fit in [fit_additive, fit_linear] {
        for name in ["paper", "default"] {
            tables.push(fit(&x, &y, &preset(name).with("targets", targets.clone())?)?.table(0.95)?);
        }
    }
    println!("\n### Table 4: p-values for TRIM32\n\nA star marks a probe that is in that model's initial fit.\n");
    println!(
        "| Probe | Additive, published | `preset = paper` | default | Linear, published | `preset = paper` | default |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (row, (probe, additive, linear)) in TABLE_4.into_iter().enumerate() {
        let cell = |k: usize| {
            format!("{:.3}{}", tables[k]["p_value"][row], if tables[k]["initial"][row] == 0.0 { "" } else { " \\*" })
        };
        println!("| {probe} | {additive} | {} | {} | {linear} | {} | {} |", cell(0), cell(1), cell(2), cell(3));
    }
    Ok(())
}
