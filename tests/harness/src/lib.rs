//! Runs Ruby programs as a user would, in a process of their own, and compares what they print.

mod ruby;
mod script;

pub use ruby::{Ending, Outcome, Ruby};
pub use script::{Script, time_limit};

/// The ways of running a program that must all give the same result: a name and the flags that select it.
pub const MODES: [(&str, &[&str]); 4] =
    [("no-jit", &["--no-jit"]), ("default", &[]), ("eager", &["--jit-threshold=2"]), ("stress", &["--jit-stress"])];

/// The start of a unified diff from `expected` to `actual`.
pub fn diff(expected: &[u8], actual: &[u8]) -> String {
    const SHOWN_LINES: usize = 60;
    let (expected, actual) = (printable(expected), printable(actual));
    let lines = similar::TextDiff::from_lines(&expected, &actual);
    let text = lines.unified_diff().context_radius(2).header("expected", "actual").to_string();
    text.split_inclusive('\n').take(SHOWN_LINES).collect()
}

/// Escapes invalid bytes rather than replacing them, so that two different outputs never look alike.
fn printable(bytes: &[u8]) -> String {
    bytes.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}
