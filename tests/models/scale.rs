//! Wide and tall problems, shards and `prescreen`.

use osre::{MatrixView, Options, Status, Table, merge, screen_gcps};

use crate::common::{Draw, options, vector};
use crate::support::{KINDS, Kind, assert_close, assert_fails, assert_identical, assert_same_rows, assert_sound, upto};

/// A p x p array would take 20 GB, and an n x n one 2 TB.
#[test]
fn very_wide_and_very_tall_problems_need_no_square_array() {
    let mut draw = Draw::new(1);
    assert_eq!(Kind::Linear.table(&draw.ar(5, 50_000, 0.0), &draw.normals(5), &Options::new()).rows(), 50_000);
    let (x, y) = Kind::Linear.data(1, 500_000, 4);
    let model = Kind::Linear.fit(&x, &y, &Options::new());
    assert_close(&model.table(0.95).unwrap()["estimate"], &[1.5, 0.0, 0.0, -1.0], 0.02);
    assert_close(&model.explained_variance(None, 0.95).unwrap()["estimate"], &[2.875], 0.01);
}

/// The columns are overlapping windows on one series, so x takes little memory.
#[test]
fn prescreen_reads_more_than_two_billion_entries() {
    let (mut draw, rows, cols, step) = (Draw::new(1), 4200, 512_000, 37);
    let series: Vec<i8> = (0..rows + step * cols).map(|_| (3.0 * draw.uniform()) as i8).collect();
    let x = MatrixView::strided(&series, 0, (rows, cols), (1, step as isize)).unwrap();
    let last: Vec<f64> = series[step * (cols - 1)..][..rows].iter().map(|&value| value.into()).collect();
    let given = options([("prescreen", 10.into()), ("splits", 1.into()), ("targets", (cols as i64 - 1).into())]);
    let table = osre::fit_linear(&x, &vector(&draw.noisy(&last, 1.0)), &given).unwrap().table(0.95).unwrap();
    assert!(rows * cols > 1 << 31 && table["p_holm"][0] < 1e-50);
    assert_close(&table["estimate"], &[1.0], 0.1);
}

#[test]
fn shards_by_targets_merge_into_the_whole() {
    for kind in KINDS {
        let (x, y) = kind.data(2, 70, 150);
        let shards: Vec<Table> =
            upto(150).chunks(64).map(|part| kind.table(&x, &y, &options([("targets", part.into())]))).collect();
        let (merged, whole) = (
            merge(&shards.iter().collect::<Vec<_>>(), 70, &Options::new()).unwrap(),
            kind.table(&x, &y, &Options::new()),
        );
        assert_same_rows(&merged, &upto(150), &whole, 1e-6);
        ["p_holm", "p_fdr"].into_iter().for_each(|name| assert_close(&merged[name], &whole[name], 1e-6));
        assert_fails(merge(&[&shards[0], &shards[0]], 70, &Options::new()), &["tables", "twice"]);
    }
}

#[test]
fn shards_of_a_screen_merge_into_the_whole() {
    let ((x, y), given) = (Kind::Linear.data(3, 70, 150), options([("keep", 9.into())]));
    let shard = |part: &[usize]| {
        let table = screen_gcps(&x.columns(part).view(), &vector(&y), &given).unwrap();
        let renumbered = |name, values: &[f64]| {
            if name == "column" { part.iter().map(|&column| column as f64).collect() } else { values.to_vec() }
        };
        Table::from_columns(table.columns().map(|(name, values)| (name, renumbered(name, values)))).unwrap()
    };
    let shards: Vec<Table> = upto(150).chunks(64).map(shard).collect();
    assert_identical(&merge(&shards.iter().collect::<Vec<_>>(), 70, &given).unwrap(), &shard(&upto(150)));
}

#[test]
fn prescreen_finds_the_predictors_among_many_columns() {
    for kind in KINDS {
        let (mut x, y) = kind.data(4, if kind.is_binary() { 1200 } else { 400 }, 3000);
        x.col_mut(100).fill(1.0);
        let (given, across) = (options([("prescreen", 20.into()), ("unpenalized", 2000.into())]), x.row_major());
        let model = kind.fit(&x, &y, &given);
        let table = model.table(0.95).unwrap();
        assert_sound(&table, 0.05);
        assert_eq!((0..3000).filter(|&column| table["p_holm"][column] < 0.05).collect::<Vec<_>>(), [0, 3], "{kind:?}");
        assert!(kind.is_additive() || (table["lower"][0] < 1.5 && 1.5 < table["upper"][0]));
        assert_eq!(
            [100, 101, 2000].map(|column| table["status"][column]),
            [Status::Constant, Status::ScreenedOut, Status::Ok].map(f64::from)
        );
        assert_fails(model.predict(&x.view()), &["prescreen"]);
        let view = MatrixView::row_major(&across, x.rows, 3000).unwrap();
        assert_identical(
            &kind.try_fit(&view, &y, &given.with("threads", 1).unwrap()).unwrap().table(0.95).unwrap(),
            &table,
        );
    }
}
