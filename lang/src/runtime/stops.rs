//! What to say when a run stops early.

use super::settings::{Limit, Status};
use super::trap::Trap;
use super::whereabouts::Whereabouts;
use super::{Position, Runtime};
use crate::bytecode::{Address, Instruction, Operands};
use crate::ir::{Complaint, Entry, Primitive, Purpose, Role, Watch};
use crate::source::Span;
use crate::value::Value;
use crate::wording::counted;
use crate::{Diagnostic, Problem};

/// A run that is out of memory this many calls deep is told about recursion.
const SUSPICIOUS_DEPTH: u64 = 1000;

impl Runtime {
    /// How the run ends, for a trap from which it cannot go on.
    pub fn stop(&mut self, trap: Trap, entry: Entry<Address>) -> Status {
        let position =
            if let Trap::Exhausted = trap { self.last_failure } else { self.position.unwrap_or_default() };
        let at = self.whereabouts(position, entry.span);
        // Once a thread has failed, what it kept of its calls is gone from the heap.
        let is_mistake = matches!(trap, Trap::Fault(_) | Trap::Complaint { .. });
        let call = if is_mistake && at.is_in_library { self.call_of_library(position) } else { None };
        let locate = |problem| self.with_calls(call.iter().fold(problem, Problem::note), &at);
        let status = match trap {
            Trap::Output(error) => Status::OutputFailed(error),
            Trap::Exhausted => Status::Failed(locate(self.failure(entry, position, &at))),
            Trap::Complaint { complaint, about } => {
                let complaint = &self.code().data.complaints[complaint as usize];
                let why = locate(self.complaint(complaint, about, position, &at));
                let is_false =
                    matches!(complaint, Complaint::FalseExample | Complaint::FalseComparison { .. });
                if is_false { Status::Failed(why) } else { Status::Faulted(why) }
            }
            Trap::Unmade { global } => Status::Faulted(locate(self.unmade(global, &at))),
            Trap::Fault(fault) => {
                let problem = Problem::error(fault.message).label(at.site.span, "the program stopped here");
                let problem = fault.note.into_iter().fold(problem, Problem::note);
                Status::Faulted(locate(fault.help.into_iter().fold(problem, Problem::help)))
            }
            Trap::Limit(limit) => Status::LimitReached(limit, locate(self.limit(limit, &at))),
            Trap::OutOfFuel => Status::LimitReached(Limit::Steps, locate(self.limit(Limit::Steps, &at))),
            Trap::MemoryRefused => Status::MemoryRefused(locate(self.memory_refused(&at))),
            Trap::Fail | Trap::Room(_) | Trap::NeedsInput | Trap::Halted => unreachable!("the run goes on"),
        };
        self.peak_memory = self.peak_memory();
        status
    }

    /// The values in the user's call of the library that has led to `position`. Only a traced program keeps them.
    fn call_of_library(&self, position: Position) -> Option<String> {
        let code = self.code();
        let is_users = |it: &Position| {
            code.data
                .sites
                .chain(code.origins[it.address as usize].site)
                .any(|site| !self.program.is_library(site.span.file))
        };
        let caller = self.callers(position).find(is_users)?;
        let &Instruction::Watch { watch, operands, .. } =
            code.instructions.get(caller.address as usize + 1)?
        else {
            return None;
        };
        let Watch::Called { function, widths, names } = &code.data.watches[watch as usize].watch else {
            return None;
        };
        let name = &code.routine_at(code.starts[function.index()])?.name;
        let kept = self.heap.fields(self.stack[(caller.frame + code.slots(operands)[0]) as usize]);
        let (arguments, values) = kept.split_at(widths.iter().sum());
        let named =
            names.iter().zip(values).map(|(name, &value)| format!("\n  {name} = {}", self.brief(value)));
        let comma = if names.is_empty() { "." } else { ", where" };
        Some(format!(
            "The call was `{}`{comma}{}",
            self.written_call(name, widths, arguments),
            String::from_iter(named)
        ))
    }

    /// An error that points at where a paused run has got to, in the entry at `entry`.
    pub fn stopped_by(&self, cause: &str, entry: Option<Span>) -> Diagnostic {
        let problem = Problem::error(format!("stopped by {cause}"));
        let Some((entry, position)) = entry.zip(self.position) else {
            return problem.map_places(|span| self.program.sources().place(span));
        };
        let at = self.whereabouts(position, entry);
        self.with_calls(problem.label(at.site.span, "it had got this far"), &at)
    }

    fn failure(&self, entry: Entry<Address>, position: Position, at: &Whereabouts) -> Problem {
        let (message, outcome) = match entry.purpose {
            Purpose::Execute => ("every thread failed".to_owned(), "so this could not finish"),
            Purpose::Example => {
                ("this example has no result: every thread failed".to_owned(), "so this has none")
            }
            Purpose::Value => (
                format!("`{}` has no value: every thread failed", self.program.excerpt(entry.span)),
                "so this was not made",
            ),
        };
        let primitive = self.code().primitive_at(position.address);
        if let Some(primitive) = primitive.filter(|&it| !matches!(it, Primitive::At | Primitive::Get)) {
            let help = match primitive {
                Primitive::Extract | Primitive::ReadLine => {
                    "Give the input that is asked for. To deal with other input, put this in a `Try`."
                }
                _ => "To go on when this fails, put it in a `Try` with an `else`.",
            };
            return Problem::error(&self.why_unread)
                .label(at.site.span, "this failed, and no other thread was waiting")
                .help(help);
        }
        let why = match at.site.role {
            _ if at.is_in_library => "the last one failed inside this call, which had no result to give",
            _ if primitive.is_some() => "the last one failed here: the table has no such key",
            Role::Test => "the last one failed here: the condition was false",
            Role::Pattern => "the last one failed here: the value did not match this pattern",
            Role::NoCase => "the last one failed here: no case was left that fits",
            Role::Remembered => "the last one failed here: this call has no result",
            Role::Each => "the last one failed here: there was nothing to choose from",
            _ => "the last one failed here",
        };
        let problem = Problem::error(message).label(at.site.span, why);
        let problem = if entry.span.to(at.site.span) == entry.span {
            problem
        } else {
            problem.label(entry.span, outcome)
        };
        problem.help("If there may be no answer, put the search in a `Try` with an `else`.")
    }

    fn unmade(&self, global: u32, at: &Whereabouts) -> Problem {
        let (name, definition) = &self.code().data.globals[global as usize];
        Problem::error(format!("`{name}` is used before it is made"))
            .label(at.site.span, "needed here")
            .label(*definition, "made only when this is reached")
            .help("Top-level values are made in order. Move its definition up.")
    }

    fn complaint(
        &self,
        complaint: &Complaint,
        about: Operands,
        position: Position,
        at: &Whereabouts,
    ) -> Problem {
        let here = |message: String, label: &str| Problem::error(message).label(at.site.span, label);
        let slots = self.code().slots(about).iter();
        let values: Vec<Value> = slots.map(|&slot| self.stack[(position.frame + slot) as usize]).collect();
        match complaint {
            Complaint::NoCase { name, widths, splits } => here(
                format!("no case fits the call `{}`", self.written_call(name, widths, &values)),
                "none of this definition's cases does",
            )
            .help(match splits {
                true => {
                    help_about_splits(&format!("begin the definition with `{name} by all case {name} ...`"))
                }
                false => {
                    "Add a case for it, or a last one that starts with `else`. If the call should fail, so \
                          that `Try` or the search goes on, let that case give `{false}`."
                        .into()
                }
            }),
            Complaint::NoMatch { splits } => {
                here(format!("no case of this `Choose` fits {}", self.brief(values[0])), "this is the value")
                    .help(match splits {
                        true => help_about_splits("write `Choose all matching`"),
                        false => "Add a case for it, or `else => ...`.".into(),
                    })
            }
            Complaint::NoCondition => {
                here("no case of this `Choose` is true".into(), "every condition was false")
                    .help("Add `else => ...`.")
            }
            Complaint::Negative { name, is_parameter, stated } => {
                let verb = if *is_parameter { "needs" } else { "must be" };
                let problem = here(
                    format!("`{name}` {verb} a Natural, but is given {}", self.brief(values[0])),
                    "a Natural is never negative",
                );
                if self.program.is_library(stated.file) {
                    problem
                } else {
                    problem.label(*stated, "the type is stated here")
                }
            }
            Complaint::Undefined { name, expected } => {
                here(format!("`{name}` is not defined yet"), "needed here")
                    .label(*expected, "it is only expected")
                    .help("Write its definition, with `Define`.")
            }
            Complaint::FalseExample => here("this example is false".into(), "this gives false"),
            Complaint::FalseComparison { operator, shape, sides } => {
                let [left, right] =
                    [0, 1].map(|side| self.cut_short(values[side], *shape, super::show::BRIEF));
                let relation = match *operator {
                    "==" => "the two sides differ".to_owned(),
                    _ => format!("`{operator}` does not hold"),
                };
                Problem::error(format!("this example is false: {relation}"))
                    .label(sides[0], "the left side")
                    .label(sides[1], "the right side")
                    .note(format!("left:  {left}\nright: {right}"))
            }
        }
    }

    fn limit(&self, limit: Limit, at: &Whereabouts) -> Problem {
        let limits = &self.settings.limits;
        let (message, help) = match limit {
            Limit::Steps => (
                format!(
                    "the program reached its limit of {}",
                    counted(limits.steps.unwrap_or(self.meter.steps()), "step")
                ),
                "Look for a loop or a recursion that never ends, or let the search fail sooner.",
            ),
            Limit::Output => (
                format!(
                    "the program reached its limit of {} of output",
                    size(limits.output.unwrap_or_default())
                ),
                "Look for a loop that prints and never ends.",
            ),
            Limit::Memory => {
                let limit = size(self.memory_limit());
                let message = match runaway_depth(at) {
                    Some(depth) => format!(
                        "the recursion went {depth} calls deep, and used up the {limit} of memory allowed"
                    ),
                    None => format!("the program needs more than its limit of {limit} of memory"),
                };
                (message, help_about_memory(at))
            }
        };
        Problem::error(message).label(at.site.span, "it had got this far").help(help)
    }

    fn memory_refused(&self, at: &Whereabouts) -> Problem {
        let message = match runaway_depth(at) {
            Some(depth) => {
                format!("the recursion went {depth} calls deep, and this computer ran out of memory")
            }
            None => "the program needs more memory than this computer gives it".to_owned(),
        };
        let note = format!(
            "It held {} when the system refused more, short of its limit of {}. If it really needs so much, \
             close other programs, or use a larger computer.",
            size(self.memory_in_use().next_multiple_of(1 << 20)),
            size(self.memory_limit())
        );
        Problem::error(message)
            .label(at.site.span, "it had got this far")
            .note(note)
            .help(help_about_memory(at))
    }
}

/// An `else` would end this fault, and hide that all ways but the first are lost.
fn help_about_splits(cure: &str) -> String {
    format!(
        "A case takes only the first way in which its `++` fits. To fork over every way, and fail if there is none, \
         {cure}. If only the first is meant, add a case for this value."
    )
}

/// How many calls are unfinished, if they are so many that they are likely to be what fills the memory.
fn runaway_depth(at: &Whereabouts) -> Option<u64> {
    Some(at.calls.iter().map(|&(_, times)| times).sum()).filter(|&depth| depth >= SUSPICIOUS_DEPTH)
}

fn help_about_memory(at: &Whereabouts) -> &'static str {
    match runaway_depth(at) {
        Some(_) => {
            "It may never end. Check that it has a case that stops, and that each call comes closer to it."
        }
        None => {
            "Look for a value that is far too large, or for data or waiting threads that pile up without end."
        }
    }
}

fn size(bytes: u64) -> String {
    let unit = [(30, "GiB"), (20, "MiB"), (10, "KiB")]
        .into_iter()
        .find(|(shift, _)| bytes > 0 && bytes.is_multiple_of(1 << shift));
    unit.map_or_else(|| counted(bytes, "byte"), |(shift, name)| format!("{} {name}", bytes >> shift))
}
