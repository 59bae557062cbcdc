//! Ranks and the rules of selection.

use crate::data::*;

#[test]
fn ranks_follow_scores_and_the_top_are_kept() {
    let mut x = normal(200, 5000, 1);
    x.set_column(4000, &x.column(2).into_owned());
    let y = responses(&x, 2);
    for (options, count) in
        [(options!(), 37), (options!(keep = 5), 5), (options!(keep = 0), 0), (options!(keep = 9999), 5000)]
    {
        let table = screen(&x, &y, &options);
        let sorted = table.top(5000);
        assert!(sorted["score"].is_sorted_by(|a, b| a >= b) && sorted["score"] == sorted["adjusted_score"]);
        assert!(sorted["rank"].iter().zip(1..).all(|(&rank, position)| rank == f64::from(position)));
        assert_eq!(selected(&sorted), (0..count).collect::<Vec<_>>());
        assert_eq!(table["rank"][4000], table["rank"][2] + 1.0);
    }
}

#[test]
fn the_false_discovery_rate_is_held() {
    let (x, mut false_share, mut found) = (mixed(200, 3000, 4, 3), 0.0, 0);
    for seed in 0..100 {
        let y = normal(200, 10, 10 + seed) + x.columns(0, 10);
        let table = screen(&x, &y, &options!(fdr = 0.1));
        let chosen = selected(&table);
        assert!((0..3000).all(|j| chosen.contains(&j) == (table["p_fdr"][j] <= 0.1)));
        false_share += chosen.iter().filter(|&&j| j >= 10).count() as f64 / chosen.len() as f64 / 100.0;
        found += chosen.iter().filter(|&&j| j < 10).count();
        assert_eq!(selected(&screen(&x, &y, &options!(fdr = 0.1, keep = 2))).len(), 2);
    }
    assert!(false_share < 0.13 && found > 700, "{false_share} {found}");
}
