//! Screening, through the Rust interface.

mod calibration;
mod conditional;
mod data;
mod examples;
mod formulas;
mod inputs;
mod invariance;
mod selection;
