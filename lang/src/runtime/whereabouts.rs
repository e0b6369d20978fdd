//! Where in the user's code a thread stands, and by what calls it came there.

use rustc_hash::FxHashMap;

use super::{Position, Runtime};
use crate::ir::{Role, Site};
use crate::source::Span;
use crate::{Diagnostic, Problem};

/// How many different calls a message lists.
const LISTED_CALLS: usize = 10;

/// Where a thread stood, in the user's terms.
pub struct Whereabouts {
    /// The innermost place in the user's code.
    pub site: Site,
    /// Whether the thread was further in, inside the library.
    pub is_in_library: bool,
    /// The calls that led there, latest first, each once and with how often it stands on the stack.
    pub calls: Vec<(Span, u64)>,
}

impl Runtime {
    pub(super) fn whereabouts(&self, position: Position, fallback: Span) -> Whereabouts {
        let code = self.code();
        // A stack can be millions of frames deep, but has few different addresses.
        let mut counts = vec![0_u64; code.instructions.len()];
        let mut addresses = vec![position.address];
        for caller in self.callers(position).skip(1) {
            if counts[caller.address as usize] == 0 {
                addresses.push(caller.address);
            }
            counts[caller.address as usize] += 1;
        }

        let mut at = Whereabouts {
            site: Site { span: fallback, ..Site::default() },
            is_in_library: false,
            calls: Vec::new(),
        };
        let mut is_found = false;
        let mut listed: FxHashMap<Span, usize> = FxHashMap::default();
        for (index, address) in addresses.into_iter().enumerate() {
            for site in code.data.sites.chain(code.origins[address as usize].site) {
                let mut times = if index == 0 { 1 } else { counts[address as usize] };
                if self.program.is_library(site.span.file) {
                    at.is_in_library |= !is_found;
                    continue;
                } else if !std::mem::replace(&mut is_found, true) {
                    at.site = site;
                    times -= 1;
                }
                if times > 0 && site.role != Role::Loop {
                    let place = *listed.entry(site.span).or_insert(at.calls.len());
                    if place == at.calls.len() {
                        at.calls.push((site.span, 0));
                    }
                    at.calls[place].1 += times;
                }
            }
        }
        at
    }

    pub(super) fn with_calls(&self, problem: Problem, at: &Whereabouts) -> Diagnostic {
        let sources = self.program.sources();
        let mut lines = vec!["The calls that led here, latest first:".to_owned()];
        for &(span, times) in at.calls.iter().take(LISTED_CALLS) {
            let (line, column) = sources.line_column(span.file, sources.place(span).range.start);
            let repeats = if times > 1 { format!("  ({times} times)") } else { String::new() };
            let place = match sources.probe() == Some(span.file) {
                true => sources.name(span.file).to_owned(),
                false => sources.cite(span.file, line, Some(column)),
            };
            lines.push(format!("  {place}  {}{repeats}", self.program.excerpt(span)));
        }
        if at.calls.len() > LISTED_CALLS {
            lines.push(format!("  and {} more", at.calls.len() - LISTED_CALLS));
        }
        let problem = if at.calls.is_empty() { problem } else { problem.note(lines.join("\n")) };
        problem.map_places(|span| sources.place(span))
    }

    /// `position`, and then where each call that led to it goes on.
    pub(super) fn callers(&self, position: Position) -> impl Iterator<Item = Position> {
        std::iter::successors(Some(position), |it| {
            (it.frame > 0).then(|| Position::from_link(it.frame, self.stack[it.frame as usize]))
        })
    }
}
