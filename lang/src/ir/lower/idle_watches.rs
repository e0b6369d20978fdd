//! Takes out the watches that can have nothing to tell, so that code which does not search is as fast when it is traced.
//!
//! Lowering cannot know that, since it writes a call before the function that is called. So it watches every call of
//! the library, in case that forks, and every guard and `Try`, in case something in it is watched. Most turn out to be
//! like `length xs` and `when n < 2`.

use std::ops::Range;

use crate::ir::{Callee, Function, FunctionId, Operation, Program, Statement, Transfer, Watch};
use crate::value::Kind;

/// Watches that stand around some code, and may be idle. The code is known by the variables that it sets.
pub struct Doubt {
    pub watches: Vec<Range<usize>>,
    pub variables: Range<u32>,
    pub needed_if: Need,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    LibraryForks,
    CodeIsWatched,
}

pub fn remove(program: &mut Program, doubts: &[(FunctionId, Doubt)]) {
    let mut is_kept = vec![true; program.data.watches.len()];
    let numbers = |doubt: &Doubt| doubt.watches.clone().into_iter().flatten();
    doubts.iter().flat_map(|(_, doubt)| numbers(doubt)).for_each(|number| is_kept[number] = false);
    for need in [Need::LibraryForks, Need::CodeIsWatched] {
        let is_cause = |number: usize| match &program.data.watches[number] {
            _ if need == Need::CodeIsWatched => is_kept[number],
            point => point.is_librarys && matches!(point.watch, Watch::Chose(_) | Watch::Member(_)),
        };
        // The user's own functions have their own watches for the library's forks.
        let passes_on = |function: &Function| function.is_librarys || need == Need::CodeIsWatched;
        let leading = variables_leading_to(&program.functions, is_cause, passes_on);
        for (function, doubt) in doubts.iter().filter(|(_, doubt)| doubt.needed_if == need) {
            let leading = &leading[function.index()];
            let first = leading.get(leading.partition_point(|&it| it < doubt.variables.start));
            if first.is_some_and(|it| doubt.variables.contains(it)) {
                numbers(doubt).for_each(|number| is_kept[number] = true);
            }
        }
    }
    for block in program.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        block.statements.retain(|it| watch_in(it).is_none_or(|number| is_kept[number]));
    }
}

/// For each function, in order, the results of the statements that are such a watch, or calls that may get to one.
fn variables_leading_to(
    functions: &[Function],
    is_cause: impl Fn(usize) -> bool,
    passes_on: impl Fn(&Function) -> bool,
) -> Vec<Vec<u32>> {
    // One more function stands for any closure, and calls the code of them all.
    let any_closure = functions.len();
    let number = |callee| if let Callee::Known(id) = callee { id.index() } else { any_closure };
    let (mut callers, mut waiting) = (vec![Vec::new(); any_closure + 1], Vec::new());
    for (id, function) in functions.iter().enumerate().filter(|(_, function)| passes_on(function)) {
        for statement in function.statements() {
            match statement.operation {
                Operation::Call(callee) => callers[number(callee)].push(id),
                Operation::Make(Kind::Closure, code) => callers[code as usize].push(any_closure),
                _ => waiting.extend(watch_in(statement).filter(|&it| is_cause(it)).map(|_| id)),
            }
        }
        for block in &function.blocks {
            if let Transfer::TailCall(callee) = block.exit.transfer {
                callers[number(callee)].push(id);
            }
        }
    }
    let mut gets_there = vec![false; callers.len()];
    while let Some(id) = waiting.pop() {
        gets_there[id] = true;
        waiting.append(&mut callers[id]);
    }

    let leads = |statement: &&Statement| match statement.operation {
        Operation::Call(callee) => gets_there[number(callee)],
        _ => watch_in(statement).is_some_and(&is_cause),
    };
    let in_function = |function: &Function| {
        let mut variables = Vec::from_iter(function.statements().filter(leads).map(|it| it.result.0));
        variables.sort_unstable();
        variables
    };
    functions.iter().map(in_function).collect()
}

fn watch_in(statement: &Statement) -> Option<usize> {
    if let Operation::Watch(number) = statement.operation { Some(number as usize) } else { None }
}
