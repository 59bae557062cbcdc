//! The three models and their questions, through the Rust API.

#[path = "../common/mod.rs"]
mod common;
mod errors;
mod hard_inputs;
mod invariance;
mod optimality;
mod questions;
mod real_data;
mod reference;
mod scale;
mod support;
