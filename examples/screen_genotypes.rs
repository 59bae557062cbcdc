//! Screens a memory-mapped file of genotypes, one byte each, which may be larger than memory.
//!
//!     cargo run --release --example screen_genotypes -- [PEOPLE MARKERS]
//!
//! The file is simulated, in a temporary folder. Its first column is sex, on which the screen is conditional,
//! and markers 1, 2 and 3 affect two traits.

use std::error::Error;
use std::io::{BufWriter, Write};

use osre::{MatrixView, Options, Table, screen_gcps};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// Simulates the file and screens it.
pub fn simulate_and_screen(people: usize, markers: usize) -> Result<Table, Box<dyn Error>> {
    let (file, mut random) = (tempfile::tempfile()?, ChaCha8Rng::seed_from_u64(1));
    let mut writer = BufWriter::new(&file);
    for column in 0..=markers.max(3) {
        let (copies, frequency) = if column == 0 { (1, 0.5) } else { (2, random.random_range(0.1..0.5)) };
        let draw = |_| (0..copies).map(|_| u8::from(random.random::<f32>() < frequency)).sum();
        writer.write_all(&(0..people).map(draw).collect::<Vec<u8>>())?;
    }
    writer.flush()?;

    #[allow(unsafe_code)]
    // SAFETY: the file has no name, so nothing else can change it while it is mapped.
    let map = unsafe { memmap2::Mmap::map(&file) }?;
    let genotypes: &[i8] = bytemuck::cast_slice(&map);
    let mut traits = Vec::new();
    for person in 0..people {
        let [sex, additive, dominant, heterozygous] = [0, 1, 2, 3].map(|column| genotypes[column * people + person]);
        let means = [f64::from(2 * sex + additive), f64::from(dominant > 0) + f64::from(heterozygous == 1)];
        traits.extend(means.map(|mean| mean + random.sample::<f64, _>(StandardNormal)));
    }

    let x = MatrixView::column_major(genotypes, people, markers + 1)?;
    let y = MatrixView::row_major(&traits, people, 2)?;
    Ok(screen_gcps(&x, &y, &Options::new().with("unpenalized", 0)?.with("fdr", 0.05)?)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let size = |position, default| std::env::args().nth(position).map_or(Ok(default), |text| text.parse());
    print!("{}", simulate_and_screen(size(1, 1000)?, size(2, 100_000)?)?.top(8));
    Ok(())
}
