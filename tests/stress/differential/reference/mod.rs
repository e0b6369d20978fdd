//! The meaning of the generated programs, written to be plainly right and not fast.

mod library;
mod threads;
mod value;
mod world;

use std::cell::RefCell;

use crate::differential::tree::{Expr, ListCases};
use crate::support::End;
use threads::{Step, Stop, Store, Then, Threads, all, first, gather, repeat};
use value::{Code, Value};
use world::World;

/// No continuation returns before its thread ends, so the stack grows with each evaluation.
const STACK_BYTES: usize = 1 << 28;

/// How the program that prints each result of `text` ends and what it prints, unless it does too much.
pub fn run(text: &Expr) -> Option<(End, String)> {
    let run = || {
        let world = World::default();
        let end = Scope { world: &world, values: Vec::new() }.eval(text, &Store::new(), &mut |line, _| {
            world.print(&line, "\n");
            Ok(())
        });
        match end {
            Ok(()) => Some((End::Finished, world.output.take())),
            Err(Stop::Fault) => Some((End::Faulted, world.output.take())),
            Err(Stop::TooMuchWork) => None,
            Err(Stop::Found) => unreachable!(),
        }
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run).unwrap().join().unwrap()
    })
}

struct Scope<'run, 'tree> {
    world: &'run World<'tree>,
    /// The value of each name.
    values: Vec<Value<'tree>>,
}

impl<'tree> Scope<'_, 'tree> {
    fn with(&self, bound: &[Value<'tree>]) -> Self {
        Self { world: self.world, values: [&self.values, bound].concat() }
    }

    fn eval(&self, expr: &'tree Expr, store: &Store<'tree>, then: Then<'_, 'tree>) -> Threads {
        let world = self.world;
        world.count_evaluation()?;
        let eval = |expr, store: &Store<'tree>, then: Then<'_, 'tree>| self.eval(expr, store, then);
        let both =
            |left, right, then: &mut dyn FnMut(Value<'tree>, Value<'tree>, &Store<'tree>) -> Threads| {
                eval(left, store, &mut |left, store| {
                    eval(right, store, &mut |right, store| then(left.clone(), right, store))
                })
            };
        match expr {
            Expr::Integer(integer) => then(Value::Integer(integer.clone()), store),
            Expr::Real(digits) => then(Value::Real(digits.parse().unwrap()), store),
            Expr::Boolean(truth) => then(Value::Boolean(*truth), store),
            Expr::Char(character) => then(Value::Char(*character), store),
            Expr::String(text) => then(Value::string(text), store),
            Expr::Name(name) => then(self.values[*name].clone(), store),
            Expr::Call(name, operands) | Expr::Curried(name, operands) => {
                self.call(name, operands, store, then)
            }
            Expr::Show(its_type, value) => {
                eval(value, store, &mut |value, store| then(Value::string(&value.text(its_type)), store))
            }
            Expr::List(members) => self.list(members, store, then),
            Expr::Pair(left, right) => {
                both(left, right, &mut |left, right, store| then(Value::Pair(vec![left, right]), store))
            }
            Expr::Variant(variant, parts) => self.list(parts, store, &mut |parts, store| {
                then(Value::Variant(variant.number, parts.members().to_vec()), store)
            }),
            Expr::If(condition, yes, no) => eval(condition, store, &mut |truth, store| {
                eval(if truth.is_true() { yes } else { no }, store, then)
            }),
            Expr::Let(_, value, body) => {
                eval(value, store, &mut |value, store| self.with(&[value]).eval(body, store, then))
            }
            Expr::LetPair(_, pair, body) => {
                eval(pair, store, &mut |pair, store| self.with(pair.members()).eval(body, store, then))
            }
            Expr::ListCases(cases) => eval(&cases.list, store, &mut |list, store| {
                self.list_cases(cases, list.members(), store, then)
            }),
            Expr::VariantCases { subject, cases, otherwise, .. } => {
                eval(subject, store, &mut |subject, store| {
                    let Value::Variant(number, parts) = subject else { unreachable!() };
                    match cases.iter().find(|(variant, _)| variant.number == number) {
                        Some((_, body)) => self.with(&parts).eval(body, store, then),
                        None => eval(otherwise.as_ref().ok_or(Stop::Fault)?, store, then),
                    }
                })
            }
            Expr::Lambda(_, body) => then(Value::Function(Code(body), self.values.clone()), store),
            Expr::Apply(function, argument) => both(function, argument, &mut |function, argument, store| {
                self.apply(&function, argument, store, then)
            }),
            Expr::Map(function, list) => both(function, list, &mut |function, list, store| {
                let round: Step = &|index, _, store, then| {
                    self.apply(&function, list.members()[index].clone(), store, then)
                };
                gather(list.members().len(), store, round, then)
            }),
            Expr::Filter(function, list) => both(function, list, &mut |function, list, store| {
                let round: Step = &|index, _, store, then| {
                    self.apply(&function, list.members()[index].clone(), store, then)
                };
                gather(list.members().len(), store, round, &mut |truths, store| {
                    let passing =
                        list.members().iter().zip(truths.members()).filter(|(_, truth)| truth.is_true());
                    then(Value::List(passing.map(|(member, _)| member.clone()).collect()), store)
                })
            }),
            Expr::Copy(record, item) => both(record, item, &mut |record, item, store| {
                then(Value::Variant(0, vec![record.members()[0].clone(), item]), store)
            }),
            Expr::Recurse { base, step, list, .. } => eval(list, store, &mut |list, store| {
                let members = list.members();
                let round: Step = &|index, later, store, then| {
                    self.with(&[members[members.len() - 1 - index].clone(), later]).eval(step, store, then)
                };
                eval(base, store, &mut |base, store| repeat(0..members.len(), base, store, round, then))
            }),
            Expr::Memo(_, body, arguments) => self.remembered_calls(body, arguments, store, then),
            Expr::Iterate { times, start, step, .. } => eval(start, store, &mut |start, store| {
                let round: Step = &|_, value, store, then| self.with(&[value]).eval(step, store, then);
                repeat(0..*times, start, store, round, then)
            }),
            Expr::Each(list) => eval(list, store, &mut |list, store| {
                list.members().iter().try_for_each(|it| then(it.clone(), store))
            }),
            Expr::Stream(one, other) => eval(one, store, then).and_then(|()| eval(other, store, then)),
            Expr::Test(condition, value) => eval(condition, store, &mut |truth, store| {
                if truth.is_true() { eval(value, store, then) } else { Ok(()) }
            }),
            Expr::Try { attempt, then: after, otherwise, .. } => {
                let mut got_through = false;
                eval(attempt, store, &mut |value, store| {
                    got_through = true;
                    self.with(&[value]).eval(after, store, then)
                })?;
                if got_through { Ok(()) } else { eval(otherwise, store, then) }
            }
            Expr::Unique(body) => {
                first(|then| eval(body, store, then))?.map_or(Ok(()), |(value, store)| then(value, &store))
            }
            Expr::Collect(body) => then(all(|then| eval(body, store, then))?, store),
            Expr::NewBox { is_shared, content } => {
                eval(content, store, &mut |content, store| then(world.new_box(*is_shared, content), store))
            }
            Expr::Boxes { is_shared, sizes, content } => eval(content, store, &mut |content, store| {
                let row = |length| {
                    Value::List((0..length).map(|_| world.new_box(*is_shared, content.clone())).collect())
                };
                match sizes[..] {
                    [rows, columns] => then(Value::List((0..rows).map(|_| row(columns)).collect()), store),
                    _ => then(row(sizes[0]), store),
                }
            }),
            Expr::NewTable { is_shared } => then(world.new_box(*is_shared, Value::List(Vec::new())), store),
            Expr::Change(_, operands, value) => self.list(operands, store, &mut |operands, store| {
                let [table, key, new @ ..] = operands.members() else { unreachable!() };
                let pairs = library::changed(&world.content(table, store), key, new.first());
                eval(value, &world.assign(table, pairs, store), then)
            }),
            Expr::Content(holder) => {
                eval(holder, store, &mut |holder, store| then(world.content(&holder, store), store))
            }
            Expr::Assign(holder, content, value) => both(holder, content, &mut |holder, content, store| {
                eval(value, &world.assign(&holder, content, store), then)
            }),
            Expr::Print(text, value) => eval(text, store, &mut |text, store| {
                world.print(&text, " ");
                eval(value, store, then)
            }),
            Expr::For(_, list, body, value) => eval(list, store, &mut |list, store| {
                let round: Step = &|index, _, store, then| {
                    self.with(&list.members()[index..=index]).eval(body, store, then)
                };
                gather(list.members().len(), store, round, &mut |_, store| eval(value, store, then))
            }),
            Expr::While(condition, body, value) => {
                self.two_rounds(condition, body, store, &mut |_, store| eval(value, store, then))
            }
        }
    }

    fn list(&self, members: &'tree [Expr], store: &Store<'tree>, then: Then<'_, 'tree>) -> Threads {
        gather(members.len(), store, &|index, _, store, then| self.eval(&members[index], store, then), then)
    }

    fn call(
        &self,
        name: &str,
        operands: &'tree [Expr],
        store: &Store<'tree>,
        then: Then<'_, 'tree>,
    ) -> Threads {
        match (name, operands) {
            ("and" | "or", [left, right]) => self.eval(left, store, &mut |left, store| {
                let is_decided = left.is_true() == (name == "or");
                if is_decided { then(left, store) } else { self.eval(right, store, then) }
            }),
            _ => self.list(operands, store, &mut |operands, store| {
                let mut operands = operands.members().to_vec();
                if let "_get_" | "_has?_" | "entries" = name {
                    operands[0] = self.world.content(&operands[0], store);
                }
                library::call(name, &operands)?.map_or(Ok(()), |result| then(result, store))
            }),
        }
    }

    fn remembered_calls(
        &self,
        body: &'tree Expr,
        arguments: &'tree [Expr],
        store: &Store<'tree>,
        then: Then<'_, 'tree>,
    ) -> Threads {
        let remembered = RefCell::new(Vec::<[Value; 2]>::new());
        let round: Step = &|index, _, store, then| {
            self.eval(&arguments[index], store, &mut |argument, store| {
                let earlier = remembered.borrow().iter().find(|[key, _]| *key == argument).cloned();
                let [_, results] = match earlier {
                    Some(earlier) => earlier,
                    None => {
                        let results =
                            all(|then| self.with(std::slice::from_ref(&argument)).eval(body, store, then))?;
                        remembered.borrow_mut().push([argument.clone(), results.clone()]);
                        [argument, results]
                    }
                };
                results.members().iter().try_for_each(|result| then(result.clone(), store))
            })
        };
        repeat(0..arguments.len(), Value::Boolean(false), store, round, then)
    }

    fn apply(
        &self,
        function: &Value<'tree>,
        argument: Value<'tree>,
        store: &Store<'tree>,
        then: Then<'_, 'tree>,
    ) -> Threads {
        let Value::Function(Code(body), captured) = function else { unreachable!() };
        Scope { world: self.world, values: captured.clone() }.with(&[argument]).eval(body, store, then)
    }

    fn list_cases(
        &self,
        cases: &'tree ListCases,
        members: &[Value<'tree>],
        store: &Store<'tree>,
        then: Then<'_, 'tree>,
    ) -> Threads {
        let ways = |then: Then<'_, 'tree>| {
            (0..members.len()).take(if cases.splits { usize::MAX } else { 1 }).try_for_each(|at| {
                let bound = vec![members[at].clone(), Value::List(members[at + 1..].to_vec())];
                self.with(&bound).eval(&cases.guard, store, &mut |truth, store| {
                    if truth.is_true() { then(Value::Pair(bound.clone()), store) } else { Ok(()) }
                })
            })
        };
        if cases.all {
            ways(&mut |bound, store| self.with(bound.members()).eval(&cases.body, store, then))?;
        } else if let Some((bound, store)) = first(ways)? {
            return self.with(bound.members()).eval(&cases.body, &store, then);
        }
        self.eval(&cases.otherwise, store, then)
    }

    /// The loop of [`Expr::While`]. The value that it passes along says whether it goes on.
    fn two_rounds(
        &self,
        condition: &'tree Expr,
        body: &'tree Expr,
        store: &Store<'tree>,
        then: Then<'_, 'tree>,
    ) -> Threads {
        let round: Step = &|_, goes_on, store, then| match goes_on.is_true() {
            false => then(goes_on, store),
            true => self.eval(condition, store, &mut |truth, store| match truth.is_true() {
                false => then(truth, store),
                true => self.eval(body, store, &mut |_, store| then(Value::Boolean(true), store)),
            }),
        };
        repeat(0..2, Value::Boolean(true), store, round, then)
    }
}
