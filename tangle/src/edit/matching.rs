//! Finds the lines that an edit left alone.

use similar::{Algorithm, DiffOp, capture_diff_slices};

/// Matching can take quadratic time. In a listing with more lines than this, every line counts as changed.
const MOST_LINES: usize = 10_000;

/// The index in `old` and in `new` of each line that both have, in order.
pub fn common_lines(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    if old.len().max(new.len()) <= MOST_LINES {
        for step in capture_diff_slices(Algorithm::Myers, old, new) {
            if let DiffOp::Equal { old_index, new_index, len } = step {
                pairs.extend((0..len).map(|offset| (old_index + offset, new_index + offset)));
            }
        }
    }
    pairs
}
