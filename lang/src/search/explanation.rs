//! What a stopped run shows when it is played again: the thread that came nearest, or the values at a fault.

use super::follow;
use super::wording::list_values;
use crate::limits::MAX_EXPLANATION_STEPS;
use crate::runtime::tracer::{Detail, Event, EventKind, Values};
use crate::source::Span;
use crate::wording::counted;
use crate::world::Buffers;
use crate::{Diagnostic, Machine, Program, Settings, Status, Task};

/// How many of a thread's choices are listed, the latest ones.
const LISTED_CHOICES: usize = 12;

/// Plays a failed or faulted run again, within a bound. Adds to its message what the deepest thread did, or the
/// values in the call of the library that faulted. That needs [`Tracing::Calls`](super::Tracing).
pub fn explain_failure(
    traced: &Program,
    task: Task,
    mut settings: Settings,
    input: &[u8],
    mut failure: Diagnostic,
) -> Diagnostic {
    settings.limits.steps = Some(MAX_EXPLANATION_STEPS);
    let mut search = Search::default();
    let mut machine = Machine::new(traced, task, settings);
    machine.runtime.tracer.detail = Detail::Texts;
    let status = follow(&mut machine, &mut Buffers::unheard(input), |event| {
        search.observe(event);
        true
    });
    if let Some(Status::Faulted(fuller)) = status {
        return if fuller.labels == failure.labels { fuller } else { failure };
    }
    // A replay that was cut short may not have come to the `Execute` that failed.
    let entry = traced.sources().place(search.entry);
    let is_the_same =
        matches!(status, Some(Status::Failed(_))) || failure.labels.iter().any(|it| it.place == entry);
    // An `Example` that is false has not run out of threads.
    let applies = is_the_same && (task == Task::Execute || search.is_between_threads);
    let Some(deepest) = search.records.last().filter(|it| applies && (it.depth > 0 || !it.values.is_empty()))
    else {
        return failure;
    };

    let located = |span: Span, text: String| match traced.line_of(span) {
        (file, _) if traced.sources().probe() == Some(span.file) => format!("  {file}  {text}"),
        (_, line) => format!("  {}  {text}", traced.sources().cite(span.file, line, None)),
    };
    let mut lines = vec![match status {
        _ if deepest.depth == 0 => "No choice had been made.".to_owned(),
        Some(Status::Failed(_)) => format!(
            "{} failed. The first to get furthest made {}:",
            counted(search.failures, "thread"),
            counted(deepest.depth, "choice")
        ),
        _ => format!(
            "Of the first {} to fail, the one that got furthest made {}:",
            counted(search.failures, "thread"),
            counted(deepest.depth, "choice")
        ),
    }];
    if deepest.depth > deepest.choices.len() {
        lines
            .push(format!("  ({} not shown)", counted(deepest.depth - deepest.choices.len(), "earlier one")));
    }
    lines.extend(deepest.choices.iter().map(|(span, text)| located(*span, format!("chose {text}"))));
    lines.push("It was stopped by:".into());
    lines.push(located(deepest.span, traced.excerpt(deepest.span)));
    if !deepest.values.is_empty() {
        lines.push(format!("  where {}", list_values(&deepest.values)));
    }
    failure.notes.push(lines.join("\n"));
    // After a `{false}` that asks for more, what is shared is most likely meant to be.
    if let Some(span) = search.first_store.filter(|_| !deepest.is_for_more) {
        failure.notes.push(format!(
            "This is shared, so backing up did not undo its changes:\n{}\nIf it should, make it with \
             `Var{{nonshared}}`, or `nonsharedTable()`.",
            located(span, traced.excerpt(span))
        ));
    }
    failure
}

#[derive(Default)]
struct Search {
    entry: Span,
    /// The choices of the running thread.
    path: Vec<(Span, String)>,
    /// Each failure that was deeper than all before it, and that no `else` or `[: :]` has dealt with.
    records: Vec<Failure>,
    failures: u64,
    /// Where something shared was first changed after a choice, other than by counting.
    first_store: Option<Span>,
    /// Whether the latest event was a failure.
    is_between_threads: bool,
}

struct Failure {
    time: u64,
    depth: usize,
    choices: Vec<(Span, String)>,
    span: Span,
    values: Values,
    is_for_more: bool,
}

impl Search {
    fn observe(&mut self, Event { depth, time, span, kind, .. }: Event) {
        self.path.truncate(depth);
        self.is_between_threads = matches!(kind, EventKind::Failed { .. });
        match kind {
            EventKind::Started { .. } => *self = Self { entry: span, ..Self::default() },
            EventKind::Chose(text) => self.path.push((span, text)),
            EventKind::WentOn { fork_time, .. } => {
                while self.records.pop_if(|it| it.time > fork_time).is_some() {}
            }
            EventKind::Stored { is_count: false } if depth > 0 => _ = self.first_store.get_or_insert(span),
            EventKind::Failed { values, is_for_more, .. } => {
                self.failures += 1;
                if self.records.last().is_none_or(|deepest| depth > deepest.depth) {
                    let choices = self.path[depth.saturating_sub(LISTED_CHOICES)..].to_vec();
                    self.records.push(Failure { time, depth, choices, span, values, is_for_more });
                }
            }
            _ => {}
        }
    }
}
