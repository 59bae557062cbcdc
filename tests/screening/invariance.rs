//! What must not change a result.

use osre::{MatrixView, Table};

use crate::data::*;

const OWN: [&str; 5] = ["score", "adjusted_score", "df", "p_value", "status"];

fn all_bits(table: &Table) -> Vec<Vec<u64>> {
    table.columns().map(|(_, values)| bits(values)).collect()
}

#[test]
fn threads_layouts_and_element_types_change_no_bit() {
    let (rows, cols) = (203, 1411);
    let x = mixed(rows, cols, 8, 1).map(|value| (20.0 * value).round().clamp(-128.0, 127.0) + 0.0);
    let (y, by_row) = (responses(&x, 2), x.transpose());
    let (bytes, byte_rows) = (x.map(|value| value as i8), by_row.map(|value| value as i8));
    let (floats, integers) = (by_row.map(|value| value as f32), x.map(|value| value as i32));
    let reversed: Vec<f64> = x.iter().rev().copied().collect();
    let spaced: Vec<f64> = x.iter().flat_map(|&value| [f64::NAN, value]).collect();
    let upside_down: Vec<f64> = by_row.as_slice().chunks(cols).rev().flatten().copied().collect();
    let views = [
        MatrixView::row_major(by_row.as_slice(), rows, cols),
        MatrixView::column_major(bytes.as_slice(), rows, cols),
        MatrixView::row_major(byte_rows.as_slice(), rows, cols),
        MatrixView::row_major(floats.as_slice(), rows, cols),
        MatrixView::column_major(integers.as_slice(), rows, cols),
        MatrixView::strided(&reversed, rows * cols - 1, (rows, cols), (-1, -(rows as isize))),
        MatrixView::strided(&spaced, 1, (rows, cols), (2, 2 * rows as isize)),
        MatrixView::strided(&upside_down, (rows - 1) * cols, (rows, cols), (-(cols as isize), 1)),
    ];
    for options in every_statistic().into_iter().chain([options!(unpenalized = 5, iterations = 3)]) {
        let expected = all_bits(&screen(&x, &y, &options.clone().with("threads", 1).unwrap()));
        for (threads, x) in (1..).zip(&views) {
            let found =
                osre::screen(x.as_ref().unwrap(), &view(&y), &options.clone().with("threads", threads).unwrap());
            assert!(all_bits(&found.unwrap()) == expected, "{options:?} on view {threads}");
        }
    }
}

#[test]
fn a_column_does_not_depend_on_its_neighbours() {
    let x = mixed(97, 160, 8, 3);
    let (smooth, tied) = (responses(&x, 4), normal(97, 1, 5).map(|z| f64::from(z > 1.0)));
    let mut by_kind: Vec<usize> = (0..160).collect();
    by_kind.sort_by_key(|j| j % 8);
    for (y, options) in [&smooth, &tied].into_iter().flat_map(|y| every_statistic().map(|options| (y, options))) {
        let whole = screen(&x, y, &options);
        for shard in [&by_kind[..], &by_kind[3..70], &[17], &[2, 1]] {
            let part = screen(&x.select_columns(shard), y, &options);
            for name in OWN {
                assert_eq!(bits(&part[name]), bits(&shard.iter().map(|&j| whole[name][j]).collect::<Vec<_>>()));
            }
        }
    }
}

#[test]
fn units_signs_and_offsets_change_nothing() {
    let x = mixed(120, 40, 7, 6).map(|value| (value * 1024.0).round() / 1024.0);
    let y = responses(&x, 7).map(|value| (value * 1024.0).round() / 1024.0);
    let maps = [(0.0, 1e8), (1e9, 1.0), (0.0, -1e-12), (0.0, 1e200), (0.0, -1e-200), (0.0, 1e3)];
    let moved = |data: &Data, turn: usize| {
        data.map_with_location(|_, j, v| maps[(j + turn) % 6].0 + maps[(j + turn) % 6].1 * v)
    };
    for options in every_screen(4).into_iter().chain([options!(response = "standardized")]) {
        let expected = screen(&x, &y, &options);
        for turn in 0..6 {
            let found = screen(&moved(&x, turn), &moved(&y, turn), &options);
            for name in ["score", "adjusted_score", "p_value", "rank"] {
                assert_close(&found[name], &expected[name], 1e-6);
            }
        }
    }
}

#[test]
fn the_published_score_follows_the_units() {
    let x = normal(80, 20, 8);
    let (y, options) = (responses(&x, 9), options!(preset = "paper"));
    let expected: Vec<f64> = screen(&x, &y, &options)["score"].iter().map(|score| score * 1e-24).collect();
    assert_close(&screen(&x, &(y * 1e-12), &options)["score"], &expected, 1e-9);
}

#[test]
fn the_order_of_rows_columns_and_responses_changes_nothing() {
    let x = mixed(101, 40, 8, 10);
    let y = responses(&x, 11) - 3.0 * normal(101, 1, 12) * Data::from_row_slice(1, 3, &[1.0, -1.0, 0.3]);
    let order: Vec<usize> = (0..101).map(|row| row * 37 % 101).collect();
    // Column 20 keeps its place.
    let columns: Vec<usize> = (0..40).map(|column| column * 7 % 40).collect();
    let moved = (x.select_rows(&order).select_columns(&columns), y.select_rows(&order).select_columns(&[2, 0, 1]));
    for options in every_screen(20) {
        let (expected, found) = (screen(&x, &y, &options), screen(&moved.0, &moved.1, &options));
        for name in ["score", "adjusted_score", "p_value", "rank"] {
            assert_close(&found[name], &columns.iter().map(|&j| expected[name][j]).collect::<Vec<_>>(), 1e-7);
        }
    }
}

#[test]
fn collinear_and_opposite_responses_are_stable() {
    let (x, noise) = (normal(150, 1000, 13), normal(150, 3, 14));
    let first = x.column(0).map(|x| x * x) + noise.column(0);
    let with_gap =
        |gap: f64| Data::from_columns(&[first.clone(), gap * noise.column(1) - &first, x.column(1) + noise.column(2)]);
    let exact = screen(&x, &with_gap(0.0), &options!());
    for gap in [0.0, 1e-9, 1e-3, 1e-2] {
        let table = screen(&x, &with_gap(gap), &options!());
        assert!(table["rank"][0] + table["rank"][1] == 3.0);
        assert_close(&table["score"], &exact["score"], 0.2);
    }
}

#[test]
fn as_many_responses_as_rows_still_find_the_predictors() {
    let x = normal(60, 500, 15);
    for count in [50, 58, 59, 60, 200] {
        let y = normal(60, count, 16).map_with_location(|i, k, noise| noise + 0.8 * x[(i, k % 2)]);
        let table = screen(&x, &y, &options!());
        assert!(table["rank"][0] + table["rank"][1] == 3.0, "{count} responses");
        assert!(table["p_value"].iter().all(|p| (0.0..=1.0).contains(p)));
        assert!((10..45).contains(&table["p_value"].iter().filter(|&&p| p < 0.05).count()));
    }
}
