//! Options by name, checked against one catalogue.

mod catalogue;

use std::fmt;
use std::sync::Arc;

pub(crate) use catalogue::Call;
use catalogue::{CATALOGUE, Kind, Spec};

use crate::error::{Error, Result};
use crate::runtime::{Progress, Runtime};

/// The value of an option. Whole numbers are accepted for doubles, and a single one for a list.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// An integer.
    Int(i64),
    /// A real number.
    Double(f64),
    /// One of an option's choices.
    Text(String),
    /// Column indices from 0, or labels.
    Indices(Vec<usize>),
    /// One number for each row or column.
    Doubles(Vec<f64>),
    /// A matrix, column by column.
    Matrix {
        /// The number of rows.
        rows: usize,
        /// The entries.
        values: Vec<f64>,
    },
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
value_from!(i32 => Int, i64 => Int, bool => Int, f64 => Double, &str => Text, Vec<usize> => Indices);
value_from!(&[usize] => Indices, Vec<f64> => Doubles, &[f64] => Doubles);

/// Named options for a fit or a screen. `Options::new()` gives the defaults.
///
/// ```
/// let options = osre::Options::new().with("preset", "paper")?.with("targets", vec![0, 3])?;
/// assert!(options.with("treads", 1).is_err());
/// # Ok::<(), osre::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Options {
    values: Vec<(&'static str, Arc<Value>)>,
    progress: Option<Progress>,
}

impl fmt::Debug for Options {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_map().entries(self.values.iter().map(|(name, value)| (name, value))).finish()
    }
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets an option. An unknown name, a wrong type or a value out of range is an error.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> Result<()> {
        let spec = spec(name)?;
        let value = spec
            .kind
            .accept(value.into())
            .map_err(|given| Error::option(name, format!("must be {}, and was given {given}", spec.kind.describe())))?;
        self.unset(name);
        self.values.push((spec.name, Arc::new(value)));
        Ok(())
    }

    /// [`Self::set`] for chaining.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Result<Self> {
        self.set(name, value).map(|()| self)
    }

    /// Returns an option to its default.
    pub fn unset(&mut self, name: &str) {
        self.values.retain(|(known, _)| *known != name);
    }

    /// Sets the progress callback. It gets a stage and the fraction of it that is done, runs only on
    /// the calling thread, about 20 times a second, and cancels the call by returning `false`.
    pub fn set_progress(&mut self, callback: impl Fn(&str, f64) -> bool + Send + Sync + 'static) {
        self.progress = Some(Arc::new(callback));
    }

    /// Removes the progress callback.
    pub fn unset_progress(&mut self) {
        self.progress = None;
    }

    /// The reference table of all options, in Markdown.
    pub fn reference() -> String {
        let row = |spec: &Spec| {
            let calls: Vec<String> = spec.calls.iter().map(|call| format!("`{}`", call.name())).collect();
            let (name, kind, calls) = (spec.name, spec.kind.describe(), calls.join(", "));
            format!("| `{name}` | {kind} | {} | {calls} | {} |\n", spec.default, spec.meaning)
        };
        let header = "| Name | Value | Default | Calls | Meaning |\n|---|---|---|---|---|\n";
        std::iter::once(header.to_owned()).chain(CATALOGUE.iter().map(row)).collect()
    }

    /// The name of an option's type, as in the C setter for it.
    pub(crate) fn type_of(name: &str) -> Result<&'static std::ffi::CStr> {
        Ok(match spec(name)?.kind {
            Kind::Int(..) => c"int",
            Kind::Double(..) => c"double",
            Kind::Choice(_) => c"string",
            Kind::Indices => c"indices",
            Kind::Doubles => c"doubles",
            Kind::Matrix => c"matrix",
        })
    }

    /// Checks that every option set applies to `call`.
    pub(crate) fn check(&self, call: Call) -> Result<()> {
        let valid: Vec<&str> = CATALOGUE.iter().filter(|s| s.calls.contains(&call)).map(|s| s.name).collect();
        match self.values.iter().find(|(name, _)| !valid.contains(name)) {
            Some((name, _)) => {
                Err(Error::option(name, format!("does not apply to {}, which takes {}", call.name(), valid.join(", "))))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn runtime(&self) -> Runtime {
        self.runtime_or(0)
    }

    /// The runtime, with this many threads unless the option is set.
    pub(crate) fn runtime_or(&self, threads: usize) -> Runtime {
        Runtime::new(self.count("threads").unwrap_or(threads), self.progress.clone())
    }

    pub(crate) fn is_paper(&self) -> bool {
        self.text("preset") == Some("paper")
    }

    pub(crate) fn seed(&self) -> u64 {
        if let Some(&Value::Int(seed)) = self.get("seed") { seed as u64 } else { 0 }
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        debug_assert!(spec(name).is_ok(), "{name} is not in the catalogue");
        self.values.iter().find(|(known, _)| *known == name).map(|(_, value)| &**value)
    }

    pub(crate) fn count(&self, name: &str) -> Option<usize> {
        if let Some(&Value::Int(count)) = self.get(name) { usize::try_from(count).ok() } else { None }
    }

    pub(crate) fn double(&self, name: &str) -> Option<f64> {
        if let Some(&Value::Double(value)) = self.get(name) { Some(value) } else { None }
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        if let Some(Value::Text(text)) = self.get(name) { Some(text) } else { None }
    }

    pub(crate) fn indices(&self, name: &str) -> Option<&[usize]> {
        if let Some(Value::Indices(indices)) = self.get(name) { Some(indices) } else { None }
    }

    pub(crate) fn doubles(&self, name: &str) -> Option<&[f64]> {
        if let Some(Value::Doubles(values)) = self.get(name) { Some(values) } else { None }
    }
}

fn spec(name: &str) -> Result<&'static Spec> {
    CATALOGUE.iter().find(|spec| spec.name == name).ok_or_else(|| {
        let names: Vec<&str> = CATALOGUE.iter().map(|spec| spec.name).collect();
        Error::option(name, format!("is unknown; the options are {}", names.join(", ")))
    })
}

impl Kind {
    /// The value in this kind's own type, or a description of what was given.
    fn accept(self, value: Value) -> std::result::Result<Value, String> {
        match (self, value) {
            (Self::Int(low, high), Value::Int(v)) if (low..=high).contains(&v) => Ok(Value::Int(v)),
            (Self::Int(..), Value::Double(v)) if v as i64 as f64 == v => self.accept(Value::Int(v as i64)),
            (Self::Double(low, high), Value::Double(v)) if (low..=high).contains(&v) => Ok(Value::Double(v)),
            (Self::Double(..), Value::Int(v)) => self.accept(Value::Double(v as f64)),
            (Self::Choice(choices), Value::Text(text)) if choices.contains(&&*text) => Ok(Value::Text(text)),
            (Self::Indices, Value::Int(v)) if v >= 0 => Ok(Value::Indices(vec![v as usize])),
            (Self::Doubles, Value::Indices(v)) => Ok(Value::Doubles(v.into_iter().map(|v| v as f64).collect())),
            (Self::Indices, value @ Value::Indices(_))
            | (Self::Doubles, value @ Value::Doubles(_))
            | (Self::Matrix, value @ Value::Matrix { .. }) => Ok(value),
            (_, Value::Int(v)) => Err(v.to_string()),
            (_, Value::Double(v)) => Err(format!("{v:?}")),
            (_, Value::Text(text)) => Err(format!("`{text}`")),
            (_, Value::Indices(_)) => Err(Self::Indices.describe()),
            (_, Value::Doubles(_)) => Err(Self::Doubles.describe()),
            (_, Value::Matrix { .. }) => Err(Self::Matrix.describe()),
        }
    }

    fn describe(self) -> String {
        match self {
            Self::Int(i64::MIN, i64::MAX) => "an integer".into(),
            Self::Int(low, high) if high > 1 << 19 => format!("an integer of at least {low}"),
            Self::Int(low, high) => format!("an integer from {low} to {high}"),
            Self::Double(low, f64::MAX) => format!("a finite number of at least {low}"),
            Self::Double(low, high) => format!("a number from {low} to {high}"),
            Self::Choice(choices) => format!("one of `{}`", choices.join("`, `")),
            Self::Indices => "a list of indices".into(),
            Self::Doubles => "a list of numbers".into(),
            Self::Matrix => "a matrix".into(),
        }
    }
}
