//! The programs in examples/.

use crate::common::shared_file;

#[allow(dead_code)]
#[path = "../../examples/screen_genotypes.rs"]
mod genotypes;
#[allow(dead_code)]
#[path = "../../examples/screen_responses.rs"]
mod responses;

#[test]
fn mapped_genotypes_give_the_three_markers() {
    let table = genotypes::simulate_and_screen(1000, 5000).unwrap();
    assert_eq!(table["rank"][1..4].iter().sum::<f64>(), 6.0);
    assert_eq!(table["selected"][..4], [1.0; 4]);
}

#[test]
fn yeast_and_wheat_are_screened() {
    // SWI5, NDD1 and SWI6 are known regulators of the cell cycle.
    for (name, count, words) in [("yeast.csv", 18, &["SWI5", "NDD1", "SWI6"][..]), ("wheat.csv", 4, &["of 1279"])] {
        let Some(file) = shared_file(name) else { continue };
        let report = responses::report(&file, count).unwrap();
        assert!(words.iter().all(|word| report.contains(word)) && !report.contains("NaN"), "{report}");
    }
}
