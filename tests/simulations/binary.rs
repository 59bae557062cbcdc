//! Rare outcomes, the other links, and sizes at which maximum likelihood is biased.

use osre::fit_logistic;

use crate::common::vector;
use crate::{VALID, judge, serial, simulate};

fn cell(link: &str, (rows, cols): (usize, usize), intercept: f64, (count, size): (usize, f64)) {
    let options = serial().with("link", link).unwrap();
    simulate(&format!("{link}, {rows} x {cols}, intercept {intercept}, {count} of {size}"), 250, VALID, |draw| {
        let (x, truth) = (draw.ar(rows, cols, 0.3), draw.sparse(cols, count, (size, size)));
        let y = draw.binary(&x.times(&truth).iter().map(|sum| intercept + sum).collect::<Vec<_>>(), link);
        judge(&fit_logistic(&x.view(), &vector(&y), &options).unwrap().table(0.95).unwrap(), &truth)
    });
}

#[test]
fn five_percent_cases() {
    cell("logit", (600, 200), -3.7, (3, 0.8));
    cell("logit", (400, 200), -2.94, (0, 0.0));
}

#[test]
fn other_links() {
    cell("probit", (200, 300), 0.0, (4, 0.6));
    cell("cloglog", (200, 300), -0.5, (4, 0.7));
}

#[test]
fn a_twentieth_to_half_as_many_columns_as_rows() {
    [20, 40, 80, 200].into_iter().for_each(|cols| cell("logit", (400, cols), 0.0, (10, 0.7)));
}

#[test]
fn many_weak_coefficients() {
    cell("logit", (300, 200), 0.0, (15, 0.4));
}
