//! The data sets of ../shared/data, which are skipped if they are absent.

use osre::{Options, Status};

use crate::common::{shared, shared_file, variance};
use crate::support::Kind;

#[allow(dead_code)]
#[path = "../../examples/case_control.rs"]
mod case_control;

#[test]
fn every_continuous_data_set_fits() {
    for (name, responses) in [("riboflavin.csv", 1), ("trim32.csv", 1), ("wheat.csv", 4), ("gasoline.csv", 1)] {
        let Some((y, x)) = shared(name, responses) else { continue };
        for kind in [Kind::Linear, Kind::Additive] {
            let table = kind.table(&x, y.col(0), &Options::new());
            assert!(table["status"].iter().all(|&status| status == 0.0), "{name} {kind:?}");
        }
    }
}

#[test]
fn riboflavins_explained_variance_is_in_the_possible_range() {
    let Some((y, x)) = shared("riboflavin.csv", 1) else { return };
    let table = Kind::Linear.fit(&x, y.col(0), &Options::new()).explained_variance(None, 0.95).unwrap();
    let total = variance(y.col(0));
    assert!(
        0.0 < table["lower"][0] && table["estimate"][0] < total && table["upper"][0] <= total * (1.0 + 1e-12),
        "{table}"
    );
}

#[test]
fn colon_flags_exactly_its_duplicated_genes() {
    let Some((y, x)) = shared("colon.csv", 1) else { return };
    let table = Kind::Binary.table(&x, y.col(0), &Options::new());
    for column in 0..x.cols {
        let has_copy = (0..x.cols).any(|other| other != column && x.col(other) == x.col(column));
        assert_eq!(table["status"][column], f64::from(if has_copy { Status::NotIdentifiable } else { Status::Ok }));
    }
}

#[test]
fn the_case_control_example_runs_on_colon() {
    let Some(file) = shared_file("colon.csv") else { return };
    let report = case_control::report(&file).unwrap();
    assert!(report.contains("gene") && report.contains("of 2000 columns") && !report.contains("NaN"), "{report}");
}
