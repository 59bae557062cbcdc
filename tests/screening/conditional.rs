//! Screening given chosen columns, and iterating on that.

use osre::Status;

use crate::data::*;

#[test]
fn proxies_of_a_given_column_drop_out() {
    let age = normal(300, 1, 1);
    let mut x = normal(300, 1000, 2).map_with_location(|i, j, z| if j == 1 { z } else { 0.5 * z + age[i] });
    x.set_column(0, &age.column(0));
    x.set_column(2, &age.column(0).map(|age| 5.0 - 2.0 * age));
    let y = normal(300, 1, 3) + age.map(|age| 2.0 * age + age * age) + 0.5 * x.columns(1, 1);
    for statistic in ["gcps", "trace", "distance"] {
        assert!(screen(&x, &y, &options!(statistic = statistic))["rank"][1] > 900.0);
        let table = screen(&x, &y, &options!(statistic = statistic, unpenalized = 0, keep = 1));
        assert_eq!(selected(&table), [0, 1]);
        assert_eq!(table["status"][..3], [Status::Excluded, Status::Ok, Status::NotIdentifiable].map(f64::from));
        assert_eq!(table["rank"][..3], [999.0, 1.0, 1000.0]);
        assert!(table["p_value"].iter().filter(|&&p| p < 0.05).count() < 100, "{statistic}");
    }
}

#[test]
fn collinear_and_constant_given_columns_add_nothing() {
    let mut x = normal(100, 30, 4);
    x.set_column(28, &(3.0 * x.column(0)));
    x.column_mut(29).fill(2.0);
    let y = responses(&x, 5);
    for options in every_statistic() {
        let given = |columns: &[usize]| screen(&x, &y, &options.clone().with("unpenalized", columns).unwrap());
        assert_close(&given(&[0, 28, 29])["score"][1..28], &given(&[0])["score"][1..28], 1e-9);
    }
}

#[test]
fn combinations_of_given_columns_are_not_identifiable() {
    let mut x = normal(100, 30, 9);
    x.set_column(3, &(x.column(0) + 1e-5 * x.column(3)));
    x.set_column(4, &(x.column(0) - x.column(1)));
    x.set_column(5, &x.column(1).into_owned());
    let y = responses(&x, 10);
    for options in every_screen(0) {
        let table = screen(&x, &y, &options.with("unpenalized", vec![0_usize, 1, 3]).unwrap());
        assert_eq!(table["status"][4..6], [f64::from(Status::NotIdentifiable); 2]);
        assert!(table["rank"][2] == 1.0 && table["p_value"][6..].iter().all(|p| (1e-6..=1.0).contains(p)), "{table}");
    }
}

#[test]
fn iterating_chooses_one_of_two_copies() {
    let mut x = normal(200, 30, 11);
    x.set_column(9, &x.column(1).into_owned());
    let y = normal(200, 1, 12) + 2.0 * x.columns(1, 1) + x.columns(2, 1);
    for options in every_statistic() {
        let table = screen(&x, &y, &options.with("iterations", 3).unwrap());
        assert_eq!(
            [table["step"][1], table["step"][2], table["status"][9]],
            [1.0, 2.0, Status::NotIdentifiable.into()]
        );
    }
}

/// Example 2 of Fan and Lv (2008): the fourth predictor is uncorrelated with the response.
#[test]
fn iterating_finds_a_predictor_that_matters_only_jointly() {
    for statistic in ["gcps", "linear"] {
        let mut kept = [0, 0];
        for seed in 0..20 {
            let common = normal(200, 1, 3 * seed);
            let x = normal(200, 1000, 3 * seed + 1)
                .map_with_location(|i, j, z| if j == 3 { common[i] } else { 0.5_f64.sqrt() * (z + common[i]) });
            let y = normal(200, 1, 3 * seed + 2) + x.columns(0, 3) * Data::repeat(3, 1, 5.0)
                - 15.0 * 0.5_f64.sqrt() * x.columns(3, 1);
            for (kept, iterations) in kept.iter_mut().zip([1, 4]) {
                let chosen = selected(&screen(&x, &y, &options!(statistic = statistic, iterations = iterations)));
                assert_eq!(chosen.len(), 37);
                *kept += i32::from(chosen[..4] == [0, 1, 2, 3]);
            }
        }
        assert!(kept[0] <= 2 && kept[1] >= 19, "{statistic}: {kept:?}");
    }
}

#[test]
fn chosen_columns_lead_and_the_rest_are_scored_given_them() {
    let x = normal(150, 300, 6);
    let y = responses(&x, 7);
    let table = screen(&x, &y, &options!(iterations = 5));
    let chosen: Vec<usize> = (0..300).filter(|&j| table["step"][j] > 0.0).collect();
    assert!(chosen.starts_with(&[0, 1, 2]) && chosen.iter().all(|&j| table["step"][j] == table["rank"][j]));
    let given = screen(&x, &y, &options!(unpenalized = &chosen[..]));
    for j in (0..300).filter(|j| !chosen.contains(j)) {
        assert_close(&[table["score"][j]], &[given["score"][j]], 1e-9);
    }
}

#[test]
fn iterating_ends_at_an_exact_fit() {
    let x = normal(100, 200, 8);
    for count in 1..4 {
        let y = Data::from_columns(&[x.columns(0, count).column_sum()]);
        let table = screen(&x, &y, &options!(iterations = 10, response = "raw", keep = count as i64));
        assert_eq!(selected(&table), (0..count).collect::<Vec<_>>());
    }
}
