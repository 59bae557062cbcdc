//! Scores against the formulas, computed directly with dense matrices.

use nalgebra::DVector;
use statrs::distribution::{ContinuousCDF, FisherSnedecor, Normal};

use crate::data::*;

/// B-spline `index` of the given order, by its recursive definition.
fn b_spline(knots: &[f64], index: usize, order: usize, x: f64) -> f64 {
    let (left, right) = (knots[index], knots[index + order]);
    if order == 1 {
        return f64::from(left < right && left <= x && (x < right || (x == right && right == knots[knots.len() - 1])));
    }
    let ratio = |a: f64, b: f64| if b > 0.0 { a / b } else { 0.0 };
    ratio(x - left, knots[index + order - 1] - left) * b_spline(knots, index, order - 1, x)
        + ratio(right - x, right - knots[index + 1]) * b_spline(knots, index + 1, order - 1, x)
}

fn basis(values: &[f64], size: usize, uniform: bool) -> Vec<DVector<f64>> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let size = size.min(sorted.chunk_by(|a, b| a == b).count());
    let (order, low, high) = (size.min(4), sorted[0], sorted[sorted.len() - 1]);
    let quantile = |at: f64| sorted[at as usize] + at.fract() * (sorted[at as usize + 1] - sorted[at as usize]);
    let knot =
        |share: f64| if uniform { low + share * (high - low) } else { quantile(share * (values.len() - 1) as f64) };
    let mut inner: Vec<f64> = (order..size).map(|k| knot((k - 3) as f64 / (size - 3) as f64)).collect();
    inner.dedup();
    inner.retain(|&knot| low < knot && knot < high);
    let knots = [vec![low; order], inner, vec![high; order]].concat();
    let function =
        |index| DVector::from_iterator(values.len(), values.iter().map(|&x| b_spline(&knots, index, order, x)));
    (0..knots.len() - order).map(function).collect()
}

/// The least-squares fit of `y` on the columns, which may be dependent.
fn fitted(columns: &[DVector<f64>], y: &Data) -> Data {
    let unit: Vec<_> = columns.iter().filter(|column| column.norm() > 0.0).map(DVector::normalize).collect();
    let qr = Data::from_columns(&unit).col_piv_qr();
    let q = qr.q().columns(0, qr.r().diagonal().iter().filter(|pivot| pivot.abs() > 1e-10).count()).into_owned();
    &q * (q.transpose() * y)
}

/// `Y'Y / n`, and `Y' P_j Y / n` for every column, with the given columns partialled out.
fn products(x: &Data, y: &Data, size: usize, uniform: bool, given: &[usize]) -> (Data, Vec<Data>) {
    let (rows, basis) = (x.nrows(), |j: usize| basis(x.column(j).as_slice(), size, uniform));
    let fixed: Vec<_> = given.iter().flat_map(|&j| basis(j)).chain([DVector::repeat(rows, 1.0)]).collect();
    let y = y - fitted(&fixed, y);
    let explained = |j| y.transpose() * fitted(&[basis(j), fixed.clone()].concat(), &y) / rows as f64;
    (y.transpose() * &y / rows as f64, (0..x.ncols()).map(explained).collect())
}

fn gcps((covariance, explained): &(Data, Vec<Data>)) -> Vec<f64> {
    let inverse = covariance.clone().try_inverse().unwrap();
    explained.iter().map(|matrix| matrix.diagonal().dot(&(&inverse * matrix.diagonal()))).collect()
}

fn trace((covariance, explained): &(Data, Vec<Data>)) -> Vec<f64> {
    let inverse = covariance.clone().try_inverse().unwrap();
    explained.iter().map(|matrix| (&inverse * matrix).trace()).collect()
}

fn centred(y: &Data) -> Data {
    y.map_with_location(|_, k, value| value - y.column(k).mean())
}

fn normal_scores(y: &Data) -> Data {
    let scores = y.map_with_location(|_, k, value| {
        let count = |test: fn(&f64, &f64) -> bool| y.column(k).iter().filter(|other| test(other, &value)).count();
        Normal::standard().inverse_cdf((count(f64::lt) + count(f64::le) + 1) as f64 / (2 * y.nrows() + 2) as f64)
    });
    centred(&scores).map_with_location(|_, k, value| value / scores.column(k).variance().sqrt())
}

#[test]
fn published_scores_equal_least_squares() {
    for (rows, size) in [(200, 5), (61, 5), (1001, 5), (90, 2), (90, 3), (90, 4), (150, 6), (150, 11), (10_000, 5)] {
        for knots in ["quantile", "uniform"] {
            let x = mixed(rows, 43, if knots == "uniform" && size > 5 { 3 } else { 8 }, rows as u64);
            let y = responses(&x, 1).map_with_location(|_, k, value| 7.0 + [1.0, -30.0, 0.2][k] * value);
            let direct = products(&x, &y, size, knots == "uniform", &[]);
            let options = options!(preset = "paper", basis_size = size as i64, knots = knots, per_response = 1);
            let table = screen(&x, &y, &options);
            assert_close(&table["score"], &gcps(&direct), 1e-9);
            assert_close(&table["score_2"], &direct.1.iter().map(|matrix| matrix[(1, 1)]).collect::<Vec<_>>(), 1e-9);
            assert_close(&screen(&x, &y, &options.with("statistic", "trace").unwrap())["score"], &trace(&direct), 1e-9);
        }
    }
}

#[test]
fn any_number_of_responses_equals_least_squares() {
    let x = mixed(120, 19, 8, 2);
    for count in 1..15 {
        let y = normal(120, count, 3);
        assert_close(
            &screen(&x, &y, &options!(preset = "paper"))["score"],
            &gcps(&products(&x, &y, 5, false, &[])),
            1e-9,
        );
    }
}

#[test]
fn a_far_outlier_costs_no_accuracy() {
    let (mut x, y) = (normal(100, 16, 4), normal(100, 2, 5));
    (0..16).for_each(|j| x[(j, j)] = (-2.5_f64).powi(j as i32));
    assert_close(&screen(&x, &y, &options!(preset = "paper"))["score"], &gcps(&products(&x, &y, 5, false, &[])), 1e-9);
}

#[test]
fn powers_of_a_column_equal_least_squares() {
    let x = Data::from_fn(15, 3, |i, power| (i as f64 * 680.0 / 14.0).powi(power as i32 + 1));
    let y = normal(15, 1, 17);
    for size in [2, 5, 7] {
        let table = screen(&x, &y, &options!(statistic = "trace", response = "raw", basis_size = size as i64));
        assert_close(&table["score"], &trace(&products(&x, &y, size, false, &[])), 1e-9);
    }
    let table = screen(&x, &y, &options!(statistic = "linear", response = "raw", unpenalized = vec![0_usize, 1]));
    assert_close(&table["score"][2..], &trace(&products(&x, &y, 2, false, &[0, 1]))[2..], 1e-9);
}

#[test]
fn the_default_is_the_formula_on_normal_scores() {
    let x = mixed(150, 30, 8, 6);
    let y = responses(&x, 7).map_with_location(|_, k, value| if k == 1 { value.round() } else { value });
    let scores = normal_scores(&y);
    assert_close(&screen(&x, &y, &options!())["score"], &gcps(&products(&x, &scores, 5, false, &[])), 1e-9);
    let linear = screen(&x, &y, &options!(statistic = "linear"));
    assert_close(&linear["score"], &trace(&products(&x, &scores, 2, false, &[])), 1e-9);
}

#[test]
fn conditional_scores_equal_least_squares() {
    let x = mixed(140, 27, 8, 8);
    let y = responses(&x, 9);
    for size in [5, 7] {
        let options = options!(preset = "paper", basis_size = size as i64, unpenalized = vec![2_usize, 0, 1, 0]);
        assert_close(
            &screen(&x, &y, &options)["score"][3..],
            &gcps(&products(&x, &y, size, false, &[0, 1, 2]))[3..],
            1e-9,
        );
    }
}

#[test]
fn one_normal_response_gets_the_f_test_far_into_the_tail() {
    let x = mixed(200, 24, 4, 10);
    let y = normal(200, 1, 11) + 1.5 * x.columns(0, 1);
    let table = screen(&x, &y, &options!(statistic = "trace", response = "raw"));
    let tail = |(share, df): (&f64, &f64)| {
        FisherSnedecor::new(*df, 199.0 - df).unwrap().sf(share / df / ((1.0 - share) / (199.0 - df)))
    };
    let shares = trace(&products(&x, &y, 5, false, &[]));
    assert_eq!(table["df"][..4], [4.0, 1.0, 2.0, 3.0]);
    assert_close(&table["p_value"], &shares.iter().zip(&table["df"]).map(tail).collect::<Vec<_>>(), 1e-8);
    assert!((1e-80..1e-40).contains(&table["p_value"][0]));
}

fn centred_distances(points: &Data) -> Data {
    let square = |i, j| points.column_iter().map(|column| f64::powi(column[i] - column[j], 2)).sum::<f64>();
    let distances = Data::from_fn(points.nrows(), points.nrows(), |i, j| square(i, j).sqrt());
    let means = distances.column_mean();
    let mean = means.mean();
    distances.map_with_location(|i, j, distance| distance - means[i] - means[j] + mean)
}

fn distance_correlations(x: &Data, y: &Data) -> Vec<f64> {
    let b = centred_distances(y);
    let correlation = |a: Data| (a.dot(&b) / (a.norm() * b.norm())).sqrt();
    (0..x.ncols()).map(|j| correlation(centred_distances(&x.columns(j, 1).into_owned()))).collect()
}

#[test]
fn distance_correlation_equals_its_definition() {
    for (rows, cols) in [(5, 1), (64, 9), (131, 140), (513, 11)] {
        let x = mixed(rows, cols.max(3), 8, 13).columns(0, cols).into_owned();
        let y = responses(&normal(rows, 3, 13), 14).map_with_location(|_, k, value| value * (k + 1) as f64);
        let table = screen(&x, &y, &options!(statistic = "distance", preset = "paper", per_response = 1));
        assert_close(&table["score"], &distance_correlations(&x, &y), 1e-9);
        assert_close(&table["score_3"], &distance_correlations(&x, &y.columns(2, 1).into_owned()), 1e-9);
    }
    let x = mixed(1777, 3, 8, 15);
    let y = (normal(1777, 1, 16) + x.columns(0, 1).abs()).map(|value| (10.0 * value).round());
    assert_close(
        &screen(&x, &y, &options!(statistic = "distance", response = "raw"))["score"],
        &distance_correlations(&x, &y),
        1e-9,
    );
}
