//! The meaning of the generated programs, written to be plainly right and not fast.
//!
//! An expression calls its continuation once for each result; to fail is to return. Each thread has
//! its own copy of the nonshared boxes' contents, so nothing is ever undone.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use crate::tree::Expr;

/// What `Writeln[$(program)]. {false}` prints, unless that takes too long.
pub fn output(program: &Expr) -> Option<String> {
    let run = || {
        let world = World { boxes: RefCell::default(), output: RefCell::default(), fuel: Cell::new(5000) };
        let _ = world.eval(program, &[], &Store::new(), &mut |value, _| {
            *world.output.borrow_mut() += &(value.text() + "\n");
            Ok(())
        });
        (world.fuel.get() > 0).then(|| world.output.take())
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(1 << 28).spawn_scoped(scope, run).unwrap().join().unwrap()
    })
}

#[derive(Clone, Debug, PartialEq, PartialOrd)]
enum Value<'tree> {
    Integer(i64),
    Boolean(bool),
    List(Vec<Value<'tree>>),
    Pair(Vec<Value<'tree>>),
    Holder { index: usize, is_shared: bool },
    Function(Code<'tree>, Vec<Value<'tree>>),
}

/// A lambda's body. The programs never compare functions.
#[derive(Clone, Debug)]
struct Code<'tree>(&'tree Expr);

impl PartialEq for Code<'_> {
    fn eq(&self, _: &Self) -> bool {
        unreachable!()
    }
}

impl PartialOrd for Code<'_> {
    fn partial_cmp(&self, _: &Self) -> Option<std::cmp::Ordering> {
        unreachable!()
    }
}

/// What this thread has assigned to nonshared boxes.
type Store<'tree> = BTreeMap<usize, Value<'tree>>;
/// `Err` drops the waiting threads, up to whoever wanted only a first result.
type Threads = Result<(), Stop>;
type Then<'run, 'tree> = &'run mut dyn FnMut(Value<'tree>, &Store<'tree>) -> Threads;
type Step<'run, 'tree> = &'run dyn Fn(usize, Value<'tree>, &Store<'tree>, Then<'_, 'tree>) -> Threads;
struct Stop;

struct World<'tree> {
    /// The content of each shared box, and the first content of each nonshared one.
    boxes: RefCell<Vec<Value<'tree>>>,
    output: RefCell<String>,
    fuel: Cell<usize>,
}

impl<'tree> World<'tree> {
    fn eval(
        &self,
        expr: &'tree Expr,
        scope: &[Value<'tree>],
        store: &Store<'tree>,
        then: Then<'_, 'tree>,
    ) -> Threads {
        self.fuel.set(self.fuel.get().checked_sub(1).ok_or(Stop)?);
        let with = |values: &[Value<'tree>]| [scope, values].concat();
        let eval = |expr, store: &Store<'tree>, then: Then<'_, 'tree>| self.eval(expr, scope, store, then);
        let both =
            |left, right, then: &mut dyn FnMut(Value<'tree>, Value<'tree>, &Store<'tree>) -> Threads| {
                eval(left, store, &mut |left, store| {
                    eval(right, store, &mut |right, store| then(left.clone(), right, store))
                })
            };
        match expr {
            Expr::Integer(integer) => then(Value::Integer(*integer), store),
            Expr::Boolean(truth) => then(Value::Boolean(*truth), store),
            Expr::Name(name) => then(scope[*name].clone(), store),
            Expr::Binary(operator @ ("and" | "or"), left, right) => eval(left, store, &mut |left, store| {
                if left.is_true() == (*operator == "or") {
                    then(left, store)
                } else {
                    eval(right, store, then)
                }
            }),
            Expr::Binary(operator, left, right) => {
                both(left, right, &mut |left, right, store| then(binary(operator, left, right), store))
            }
            Expr::Pair(left, right) => {
                both(left, right, &mut |left, right, store| then(Value::Pair(vec![left, right]), store))
            }
            Expr::Range(first, last) => both(first, last, &mut |first, last, store| {
                then(
                    Value::List(
                        (first.integer().rem_euclid(4)..=last.integer().rem_euclid(4))
                            .map(Value::Integer)
                            .collect(),
                    ),
                    store,
                )
            }),
            Expr::Not(truth) => {
                eval(truth, store, &mut |truth, store| then(Value::Boolean(!truth.is_true()), store))
            }
            Expr::Length(list) => {
                eval(list, store, &mut |list, store| then(Value::Integer(list.members().len() as i64), store))
            }
            Expr::List(members) => gather(
                members.len(),
                store,
                &|index, _, store, then| eval(&members[index], store, then),
                then,
            ),
            Expr::If(condition, yes, no) => eval(condition, store, &mut |truth, store| {
                eval(if truth.is_true() { yes } else { no }, store, then)
            }),
            Expr::Let(_, value, body) => {
                eval(value, store, &mut |value, store| self.eval(body, &with(&[value]), store, then))
            }
            Expr::LetPair(_, pair, body) => {
                eval(pair, store, &mut |pair, store| self.eval(body, &with(pair.members()), store, then))
            }
            Expr::Cases { list, splits, all, guard, body, otherwise, .. } => {
                eval(list, store, &mut |list, store| {
                    let members = list.members();
                    let ways = |then: Then<'_, 'tree>| {
                        (0..members.len()).take(if *splits { usize::MAX } else { 1 }).try_for_each(|at| {
                            let bound = vec![members[at].clone(), Value::List(members[at + 1..].to_vec())];
                            self.eval(guard, &with(&bound), store, &mut |truth, store| {
                                if truth.is_true() { then(Value::Pair(bound.clone()), store) } else { Ok(()) }
                            })
                        })
                    };
                    if *all {
                        ways(&mut |bound, store| self.eval(body, &with(bound.members()), store, then))?;
                    } else if let Some((bound, store)) = first(ways) {
                        return self.eval(body, &with(bound.members()), &store, then);
                    }
                    eval(otherwise, store, then)
                })
            }
            Expr::Lambda(_, body) => then(Value::Function(Code(body), scope.to_vec()), store),
            Expr::Apply(function, argument) => both(function, argument, &mut |function, argument, store| {
                self.apply(&function, argument, store, then)
            }),
            Expr::Map(function, list) => both(function, list, &mut |function, list, store| {
                gather(
                    list.members().len(),
                    store,
                    &|index, _, store, then| {
                        self.apply(&function, list.members()[index].clone(), store, then)
                    },
                    then,
                )
            }),
            Expr::Iterate { times, start, step, .. } => eval(start, store, &mut |start, store| {
                repeat(
                    0..*times as usize,
                    start,
                    store,
                    &|_, value, store, then| self.eval(step, &with(&[value]), store, then),
                    then,
                )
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
                    self.eval(after, &with(&[value]), store, then)
                })?;
                if got_through { Ok(()) } else { eval(otherwise, store, then) }
            }
            Expr::Unique(body) => {
                first(|then| eval(body, store, then)).map_or(Ok(()), |(value, store)| then(value, &store))
            }
            Expr::Collect(body) => {
                let mut results = Vec::new();
                eval(body, store, &mut |value, _| {
                    results.push(value);
                    Ok(())
                })?;
                then(Value::List(results), store)
            }
            Expr::NewBox { is_shared, content } => eval(content, store, &mut |content, store| {
                self.boxes.borrow_mut().push(content);
                let index = self.boxes.borrow().len() - 1;
                then(Value::Holder { index, is_shared: *is_shared }, store)
            }),
            Expr::Content(holder) => eval(holder, store, &mut |holder, store| {
                let Value::Holder { index, .. } = holder else { unreachable!() };
                let content =
                    store.get(&index).cloned().unwrap_or_else(|| self.boxes.borrow()[index].clone());
                then(content, store)
            }),
            Expr::Assign(holder, content, value) => both(holder, content, &mut |holder, content, store| {
                let mut store = store.clone();
                match holder {
                    Value::Holder { index, is_shared: true } => self.boxes.borrow_mut()[index] = content,
                    Value::Holder { index, is_shared: false } => drop(store.insert(index, content)),
                    _ => unreachable!(),
                }
                eval(value, &store, then)
            }),
            Expr::Print(shown, value) => eval(shown, store, &mut |shown, store| {
                *self.output.borrow_mut() += &(shown.text() + " ");
                eval(value, store, then)
            }),
            Expr::For(_, list, body, value) => eval(list, store, &mut |list, store| {
                let round: Step = &|index, _, store, then| {
                    self.eval(body, &with(&list.members()[index..=index]), store, then)
                };
                gather(list.members().len(), store, round, &mut |_, store| eval(value, store, then))
            }),
            Expr::While(condition, body, value) => {
                let round: Step = &|_, goes_on, store, then| match goes_on.is_true() {
                    false => then(goes_on, store),
                    true => eval(condition, store, &mut |truth, store| match truth.is_true() {
                        false => then(truth, store),
                        true => eval(body, store, &mut |_, store| then(Value::Boolean(true), store)),
                    }),
                };
                repeat(0..2, Value::Boolean(true), store, round, &mut |_, store| eval(value, store, then))
            }
        }
    }

    fn apply(
        &self,
        function: &Value<'tree>,
        argument: Value<'tree>,
        store: &Store<'tree>,
        then: Then<'_, 'tree>,
    ) -> Threads {
        let Value::Function(Code(body), scope) = function else { unreachable!() };
        self.eval(body, &[scope, &[argument][..]].concat(), store, then)
    }
}

fn first<'tree>(threads: impl FnOnce(Then<'_, 'tree>) -> Threads) -> Option<(Value<'tree>, Store<'tree>)> {
    let mut found = None;
    let _ = threads(&mut |value, store| {
        found = Some((value, store.clone()));
        Err(Stop)
    });
    found
}

/// Passes a value through `step` once for each of `rounds`.
fn repeat<'tree>(
    mut rounds: std::ops::Range<usize>,
    value: Value<'tree>,
    store: &Store<'tree>,
    step: Step<'_, 'tree>,
    then: Then<'_, 'tree>,
) -> Threads {
    match rounds.next() {
        None => then(value, store),
        Some(round) => {
            step(round, value, store, &mut |value, store| repeat(rounds.clone(), value, store, step, then))
        }
    }
}

/// The list of what `step` gives for each index.
fn gather<'tree>(
    count: usize,
    store: &Store<'tree>,
    step: Step<'_, 'tree>,
    then: Then<'_, 'tree>,
) -> Threads {
    let append: Step = &|index, list, store, then| {
        step(index, list.clone(), store, &mut |member, store| {
            then(Value::List([list.members(), &[member]].concat()), store)
        })
    };
    repeat(0..count, Value::List(Vec::new()), store, append, then)
}

fn binary<'tree>(operator: &str, left: Value<'tree>, right: Value<'tree>) -> Value<'tree> {
    match operator {
        "+" => Value::Integer((left.integer() + right.integer()).rem_euclid(100)),
        "-" => Value::Integer((left.integer() - right.integer()).rem_euclid(100)),
        "*" => Value::Integer((left.integer() * right.integer()).rem_euclid(100)),
        "<" => Value::Boolean(left < right),
        "==" => Value::Boolean(left == right),
        "::" => Value::List([&[left], right.members()].concat()),
        _ => Value::List([left.members(), right.members()].concat()),
    }
}

impl Value<'_> {
    fn is_true(&self) -> bool {
        matches!(self, Value::Boolean(true))
    }

    fn integer(&self) -> i64 {
        if let Value::Integer(integer) = self { *integer } else { unreachable!() }
    }

    fn members(&self) -> &[Self] {
        if let Value::List(members) | Value::Pair(members) = self { members } else { unreachable!() }
    }

    fn text(&self) -> String {
        let members = || self.members().iter().map(Value::text).collect::<Vec<_>>().join(",");
        match self {
            Value::Integer(integer) => integer.to_string(),
            Value::Boolean(truth) => truth.to_string(),
            Value::List(_) => format!("[{}]", members()),
            _ => format!("({})", members()),
        }
    }
}
