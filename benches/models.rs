//! Times every model and question against one X'X product: `cargo bench --bench models [-- words]`.
//!
//! The unit is the arithmetic of a full f64 X'X at the best rate that any matrix product reaches in
//! this run. A time is the least of several, and covers the fit and its table. Only cases whose names
//! hold one of the words are run.

#[path = "../tests/common/mod.rs"]
mod common;

use std::process::Command;
use std::time::Instant;

use common::{Data, Draw, additive_mean, options, shared, vector};
use nalgebra::DMatrix;
use osre::{MatrixView, Model, Options, Result, fit_additive, fit_linear, fit_logistic};

type Fit = fn(&MatrixView, &MatrixView, &Options) -> Result<Model>;

const MEMORY_OF: &str = "OSRE_BENCH_MEMORY_OF";

/// The least time of as many runs as fit in a second or so.
fn seconds<T>(mut work: impl FnMut() -> T) -> f64 {
    let (begun, mut least, mut runs) = (Instant::now(), f64::INFINITY, 0);
    while begun.elapsed().as_secs_f64() < if runs < 3 { 3.0 } else { 0.7 } {
        let start = Instant::now();
        std::hint::black_box(work());
        (least, runs) = (least.min(start.elapsed().as_secs_f64()), runs + 1);
    }
    least
}

/// Megabytes by which `work` raises the peak resident size. Linux only.
fn megabytes<T>(work: impl FnOnce() -> T) -> Option<f64> {
    let peak = || {
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<f64>().ok())
    };
    std::fs::write("/proc/self/clear_refs", "5").ok()?;
    let before = peak()?;
    drop(work());
    Some((peak()? - before) / 1024.0)
}

struct Bench {
    words: Vec<String>,
    flops_per_second: f64,
    /// The one case whose memory this process is to measure. A fresh process has no freed memory to reuse.
    memory_of: Option<String>,
}

impl Bench {
    fn new() -> Self {
        let rate = |rows: usize, cols: usize| {
            let (x, mut out) = (DMatrix::repeat(rows, cols, 0.5), DMatrix::zeros(cols, cols));
            let transposed = x.transpose();
            2.0 * (rows * cols * cols) as f64 / seconds(|| out.gemm(1.0, &transposed, &x, 0.0))
        };
        let words = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
        let memory_of = std::env::var(MEMORY_OF).ok();
        let flops_per_second = if memory_of.is_some() { f64::NAN } else { rate(200, 2000).max(rate(1024, 1024)) };
        Self { words, flops_per_second, memory_of }
    }

    fn wants(&self, name: &str) -> bool {
        match &self.memory_of {
            Some(case) => name == case,
            None => self.words.is_empty() || self.words.iter().any(|word| name.contains(word)),
        }
    }

    fn fit(&self, name: &str, fit: Fit, given: &Options, data: impl FnOnce(&mut Draw) -> Option<(Data, Vec<f64>)>) {
        let Some((x, y)) = self.wants(name).then(|| data(&mut Draw::new(7))).flatten() else { return };
        let (row_major, bytes): (Vec<f64>, Vec<i8>);
        let view = if name.contains("row-major") {
            row_major = x.row_major();
            MatrixView::row_major(&row_major, x.rows, x.cols).unwrap()
        } else if name.contains("int8") {
            bytes = x.values.iter().map(|&value| value as i8).collect();
            MatrixView::column_major(&bytes, x.rows, x.cols).unwrap()
        } else {
            x.view()
        };
        let run = |threads: i32| fit(&view, &vector(&y), &given.clone().with("threads", threads)?)?.table(0.95);
        if self.memory_of.is_some() {
            return eprint!("{:.0}", megabytes(|| run(1).unwrap()).unwrap_or(f64::NAN));
        }
        let child = Command::new(std::env::current_exe().unwrap()).env(MEMORY_OF, name).output().unwrap();
        let memory = String::from_utf8(child.stderr).unwrap();
        let (one, two) = (seconds(|| run(1)), seconds(|| run(2)));
        // The X of an additive model is its design, which has a column for each function of each basis.
        let functions = |sizes: &[f64]| sizes.iter().filter(|size| size.is_finite()).map(|size| size - 1.0).sum();
        let cols = run(2).unwrap().column("basis_size").map_or(x.cols as f64, functions);
        let unit = 2.0 * x.rows as f64 * cols * cols / self.flops_per_second;
        let size = 8.0 * x.rows as f64 * cols / 1048576.0;
        println!("| {name} | {:.1} | {:.1} | {:.2} | {memory} | {size:.0} |", one * 1e3, one / unit, one / two);
    }

    fn models(&self) {
        println!(
            "\n| Fit | ms, one thread | X'X units | Two threads' gain | Extra MB | MB of x |\n|---|--:|--:|--:|--:|--:|"
        );
        let (default, paper) = (Options::new(), options([("preset", "paper".into())]));
        let continuous = |draw: &mut Draw, x: Data| {
            let signal = x.times(&draw.sparse(x.cols, 5, (1.0, 1.0)));
            Some((x, draw.noisy(&signal, 1.0)))
        };
        let linear = |name: &str, given: &Options, x: &dyn Fn(&mut Draw) -> Data| {
            self.fit(&format!("linear, {name}"), fit_linear, given, |draw| {
                let x = x(draw);
                continuous(draw, x)
            });
        };
        for (rows, cols) in
            [(100, 500), (200, 2000), (2000, 2000), (200, 20_000), (2000, 5000), (10_000, 200), (100_000, 200)]
        {
            linear(&format!("AR 0.5, {rows} x {cols}"), &default, &|draw| draw.ar(rows, cols, 0.5));
        }
        linear("independent, 200 x 2000", &default, &|draw| draw.ar(200, 2000, 0.0));
        linear("AR 0.9, 200 x 2000", &default, &|draw| draw.ar(200, 2000, 0.9));
        linear("equal 0.8, 200 x 2000", &default, &|draw| draw.equicorrelated(200, 2000, 0.8));
        linear("row-major, 200 x 2000", &default, &|draw| draw.ar(200, 2000, 0.5));
        linear("row-major, 100000 x 200", &default, &|draw| draw.ar(100_000, 200, 0.5));
        linear("int8 genotypes, 1000 x 10000", &default, &|draw| draw.genotypes(1000, 10_000));
        let real = |name: &str, responses| shared(name, responses).map(|(y, x)| (x, y.col(0).to_vec()));
        for (name, responses) in [("riboflavin", 1), ("trim32", 1), ("wheat", 4), ("gasoline", 1)] {
            self.fit(&format!("linear, {name}"), fit_linear, &default, |_| real(&format!("{name}.csv"), responses));
        }
        linear("int8, prescreen 100, 500 x 200000", &options([("prescreen", 100.into())]), &|draw| {
            draw.genotypes(500, 200_000)
        });
        linear("paper, 100 x 500", &paper, &|draw| draw.ar(100, 500, 0.5));
        linear("paper, 200 x 2000", &paper, &|draw| draw.ar(200, 2000, 0.5));

        for (rows, cols, given, preset) in [
            (200, 2000, &default, ""),
            (1000, 5000, &default, ""),
            (10_000, 500, &default, ""),
            (100_000, 200, &default, ""),
            (100, 500, &paper, "paper, "),
        ] {
            self.fit(&format!("binary, {preset}{rows} x {cols}"), fit_logistic, given, |draw| {
                let x = draw.ar(rows, cols, 0.5);
                let predictors = x.times(&draw.sparse(cols, 5, (1.0, 1.0)));
                Some((x, draw.binary(&predictors, "logit")))
            });
        }
        self.fit("binary, colon", fit_logistic, &default, |_| real("colon.csv", 1));

        for (rows, cols, given, preset) in [
            (200, 1000, &default, ""),
            (1000, 1000, &default, ""),
            (20_000, 50, &default, ""),
            (200, 100, &paper, "paper, "),
        ] {
            self.fit(&format!("additive, {preset}{rows} x {cols}"), fit_additive, given, |draw| {
                let x = draw.blocks(rows, cols, 5, 0.5);
                let y = draw.noisy(&additive_mean(&x), 1.27);
                Some((x, y))
            });
        }
        for name in ["trim32", "riboflavin"] {
            self.fit(&format!("additive, {name}"), fit_additive, &default, |_| real(&format!("{name}.csv"), 1));
        }
    }

    fn questions(&self, rows: usize, cols: usize) {
        if !self.wants(&format!("questions, {rows} x {cols}")) {
            return;
        }
        let (mut draw, one) = (Draw::new(7), options([("threads", 1.into())]));
        let x = draw.ar(rows, cols, 0.5);
        let signal = x.times(&draw.sparse(cols, 5, (1.0, 1.0)));
        let (y, other, dense) = (draw.noisy(&signal, 1.0), draw.noisy(&signal, 1.0), draw.ar(1, cols, 0.5));
        let fit = || fit_linear(&x.view(), &vector(&y), &one).unwrap();
        let (model, whole, set) = (fit(), seconds(|| fit().table(0.95)), (0..50).collect::<Vec<usize>>());
        let (draws, groups) = (one.clone().with("draws", 1000).unwrap(), (0..500).collect::<Vec<usize>>());
        println!("\n| Question, {rows} x {cols} | ms, one thread | Share of a fit |\n|---|--:|--:|");
        let questions: [(&str, &dyn Fn() -> Result<osre::Table>); 11] = [
            ("table", &|| model.table(0.95)),
            ("refit and table", &|| model.refit(&vector(&other), &one)?.table(0.95)),
            ("a dense contrast", &|| model.contrasts(&dense.view(), 0.95)),
            ("mean response at a row", &|| model.mean_response(&dense.view(), 0.95)),
            ("predict every row", &|| model.predict(&x.view())),
            ("covariance of 50", &|| model.covariance(&set)),
            ("1,000 bootstrap draws", &|| model.simultaneous(0.95, &draws)),
            ("a curve", &|| model.curve(0, None, 0.95)),
            ("squared norm", &|| model.squared_norm(None, 0.95)),
            ("explained variance", &|| model.explained_variance(None, 0.95)),
            ("10 groups of 50", &|| model.group_tests(&groups.chunks(50).collect::<Vec<_>>(), &one)),
        ];
        for (name, question) in questions {
            let time = seconds(|| question().unwrap());
            println!("| {name} | {:.2} | {:.3} |", time * 1e3, time / whole);
        }
    }

    fn few_targets(&self) {
        if !self.wants("targets") {
            return;
        }
        let (mut draw, rows, cols, count) = (Draw::new(7), 500, 100_000, 100);
        let x = draw.ar(rows, cols, 0.5);
        let signal = x.times(&draw.sparse(cols, 5, (1.0, 1.0)));
        let y = draw.noisy(&signal, 1.0);
        let given =
            options([("threads", 1.into()), ("targets", (0..count).map(|k| 997 * k).collect::<Vec<usize>>().into())]);
        let time = seconds(|| fit_linear(&x.view(), &vector(&y), &given).unwrap().table(0.95));
        let lanes = |sums: [f64; 16], chunk: &[f64; 16]| std::array::from_fn(|k| sums[k] + chunk[k]);
        let pass = seconds(|| x.values.as_chunks().0.iter().fold([0.0; 16], lanes));
        let allowed = 20.0 * pass + 6.0 * 2.0 * (rows * cols * count) as f64 / self.flops_per_second;
        println!(
            "\n{count} targets at {rows} x {cols}: {time:.2} s. 20 passes over x and 6 products with them: {allowed:.2} s."
        );
    }
}

fn main() {
    let bench = Bench::new();
    println!("Best f64 matrix product: {:.0} GFLOP/s.", bench.flops_per_second / 1e9);
    bench.models();
    bench.questions(200, 2000);
    bench.questions(1000, 5000);
    bench.few_targets();
}
