//! Which functions and lines a run's steps went to.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Span;
use super::statistics::{LISTED_PLACES, row};
use crate::Machine;
use crate::runtime::profile::Profile;

/// Has a machine that has not run yet keep a profile. It then uses only the interpreter.
pub fn start_profile(machine: &mut Machine) {
    machine.runtime.profile = Some(Profile::new(&machine.runtime.program));
}

/// The costliest functions, and the costliest lines, each by the code that took most of its steps.
pub fn where_steps_went(machine: &Machine) -> String {
    let program = &machine.runtime.program;
    let mut places = Vec::from_iter(machine.runtime.profile.iter().flat_map(Profile::steps));
    places.sort_by_key(|&(site, steps)| (Reverse(steps), site.span));
    let (mut functions, mut lines) = (BTreeMap::new(), BTreeMap::new());
    for &(site, steps) in &places {
        functions.entry(site.owner).or_insert((site.owner, 0)).1 += steps;
        lines.entry((site.span.file, program.line_of(site.span))).or_insert((site.span, 0)).1 += steps;
    }
    let total: u64 = places.iter().map(|&(_, steps)| steps).sum();
    let list = |heading: &str, mut amounts: Vec<(Span, u64)>| {
        amounts.sort_by_key(|&(span, steps)| (Reverse(steps), span));
        let shares =
            amounts.into_iter().map(|(span, steps)| (span, (100.0 * steps as f64 / total as f64).round()));
        let listed = shares.take(LISTED_PLACES).filter(|&(_, share)| share > 0.0);
        let rows = String::from_iter(listed.map(|(span, share)| row(program, &format!("{share}%"), span)));
        if rows.is_empty() { rows } else { format!("{heading}\n{rows}") }
    };
    list("most steps were taken in:", functions.into_values().collect())
        + &list("and at these lines:", lines.into_values().collect())
}
