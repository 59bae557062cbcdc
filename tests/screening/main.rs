//! Screening, through the Rust interface.

mod calibration;
#[path = "../common/mod.rs"]
mod common;
mod conditional;
mod data;
mod examples;
mod formulas;
mod inputs;
mod invariance;
mod selection;
