//! The solution's code in parts: which parts a test can reach, and a student's program with some of them grafted on.
//!
//! A graft is made in the text. Say that the solution's `attacked?` calls its own helper `clash?`, and the student has
//! a `clash?` too. The student's `attacked?` is cut out, the student's `clash?` becomes `own_clash?` everywhere, and
//! the solution's two definitions are put in. Names that the handout or a test uses are *shared*: they are never
//! renamed, and borrowed code that calls one gets the student's.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use astarte_kit::judge::{Kind, Test, Work};
use astarte_lang::analysis::{Class, Construct, Outline, Purpose, words};

use super::attempt::Brief;

/// With no master at hand, it has the handout's code, which holds no task.
pub struct Solution {
    pub code: String,
    pub work: Work,
    pub outline: Outline,
    pub shared_names: HashSet<String>,
    /// For each test, how many ways the solution takes at forks.
    pub ways: Vec<OnceCell<Option<u64>>>,
    /// For each test, what the solution prints.
    pub outputs: Vec<OnceCell<String>>,
    /// The indexes of the constructs that define or expect each name.
    by_name: HashMap<String, Vec<usize>>,
}

impl Solution {
    /// `beside` is any program that has the given files.
    pub fn new(brief: &Brief, beside: &Work) -> Self {
        let code = brief.code.solution.as_ref().unwrap_or(&brief.code.handout).clone();
        let work = beside.with_code(&code);
        let (outline, mut by_name) = (work.outline(), HashMap::<_, Vec<_>>::new());
        for (index, construct) in outline.constructs.iter().enumerate() {
            construct.names.iter().for_each(|name| by_name.entry(name.clone()).or_default().push(index));
        }
        let given =
            beside.with_code(&brief.code.handout).outline().constructs.into_iter().flat_map(|it| it.names);
        let tested = brief.automatic().flat_map(|(_, test)| names_in_test(test));
        let borrowed = brief.tests.iter().flat_map(|test| test.borrowed.clone());
        let shared_names = given.chain(tested.map(String::from)).chain(borrowed);
        let shared_names = shared_names.filter(|name| by_name.contains_key(name)).collect();
        let (ways, outputs) =
            (vec![OnceCell::new(); brief.tests.len()], vec![OnceCell::new(); brief.tests.len()]);
        Self { code, work, outline, shared_names, ways, outputs, by_name }
    }

    /// The constructs whose code may run in a test.
    pub fn reached_by(&self, test: &Test) -> BTreeSet<usize> {
        let named = names_in_test(test).flat_map(|name| self.by_name.get(name)).flatten().copied();
        let executes = self.with_purpose(Purpose::Execute).filter(|_| test.is_of_output());
        self.closure(named.chain(executes).collect(), |_| true)
    }

    pub fn definitions_of(&self, names: &[String]) -> Vec<usize> {
        self.with_purpose(Purpose::Define)
            .filter(|&index| self.outline.constructs[index].names.iter().any(|name| names.contains(name)))
            .collect()
    }

    /// These constructs, with the solution's own helpers that they need.
    pub fn with_helpers(&self, constructs: &[usize]) -> BTreeSet<usize> {
        self.closure(constructs.to_vec(), |name| !self.shared_names.contains(name))
    }

    /// A student's `code` with these constructs of the solution in place of the student's own.
    pub fn grafted(&self, constructs: &[usize], code: &str, outline: &Outline) -> String {
        let lent =
            Vec::from_iter(self.with_helpers(constructs).into_iter().map(|it| &self.outline.constructs[it]));
        let imports = self.with_purpose(Purpose::Import).map(|index| &self.outline.constructs[index]);
        let graft = String::from_iter(
            imports.chain(lent.clone()).flat_map(|it| ["\n", &self.code[it.range.clone()], "\n"]),
        );
        let is_shared = |name: &str| self.shared_names.contains(name);
        let lends =
            |name: &str| is_shared(name) && lent.iter().any(|it| it.names.iter().any(|lent| lent == name));
        let is_replaced = |own: &Construct| match own.purpose {
            Purpose::Define => !own.names.is_empty() && own.names.iter().all(|name| lends(name)),
            Purpose::Execute => lent.iter().any(|it| it.purpose == Purpose::Execute),
            _ => false,
        };

        let in_graft: HashSet<&str> = names_in(&graft).map(|(_, name)| name).collect();
        let own_names = outline.constructs.iter().flat_map(|it| &it.names).map(String::as_str);
        let clashes: HashSet<&str> =
            own_names.filter(|name| in_graft.contains(name) && !is_shared(name)).collect();
        let place =
            outline.constructs.iter().rposition(is_replaced).or(outline.constructs.len().checked_sub(1));
        let (mut result, mut copied) = (String::new(), 0);
        for (index, own) in outline.constructs.iter().enumerate() {
            result += &code[copied..own.range.start];
            copied = own.range.end;
            if !is_replaced(own) {
                // In `Define a = 1; b = 2.` only one of the two may have to give way.
                let gives_way = |name: &str| {
                    own.purpose == Purpose::Define && lends(name) && own.names.iter().any(|it| it == name)
                };
                result += &with_names_changed(&code[own.range.clone()], |name| {
                    clashes.contains(name) || gives_way(name)
                });
            }
            if place == Some(index) {
                result += &graft;
            }
        }
        result + &code[copied..] + if place.is_none() { &graft } else { "" }
    }

    fn with_purpose(&self, purpose: Purpose) -> impl Iterator<Item = usize> {
        (0..self.outline.constructs.len())
            .filter(move |&index| self.outline.constructs[index].purpose == purpose)
    }

    /// These constructs, and those that they lead to through the names that `is_followed`.
    fn closure(&self, mut waiting: Vec<usize>, is_followed: impl Fn(&str) -> bool) -> BTreeSet<usize> {
        let mut reached = BTreeSet::new();
        while let Some(index) = waiting.pop() {
            if reached.insert(index) {
                let names = names_in(&self.code[self.outline.constructs[index].range.clone()]);
                let followed = names.filter(|(_, name)| is_followed(name));
                waiting.extend(followed.flat_map(|(_, name)| self.by_name.get(name)).flatten());
            }
        }
        reached
    }
}

/// Each name in `code` with its bytes, without the signs that it has in `?x`, `_f_` or a procedure's closer.
pub fn names_in(code: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    words(code).filter_map(|(class, word)| {
        let text = &code[word.clone()];
        let name = text.trim_start_matches(['?', '_', '%']);
        let (start, name) = (word.end - name.len(), name.trim_end_matches('_'));
        (class == Class::Name || class == Class::Keyword && text.starts_with('%'))
            .then_some((start..start + name.len(), name))
    })
}

pub fn names_in_test(test: &Test) -> impl Iterator<Item = &str> {
    let expression = if let Kind::Expression(it) = &test.kind { Some(it) } else { None };
    expression
        .into_iter()
        .flat_map(|it| [&it.setup, &it.expression])
        .flat_map(|code| names_in(code).map(|it| it.1))
}

fn with_names_changed(code: &str, is_changed: impl Fn(&str) -> bool) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for (place, name) in names_in(code).filter(|(_, name)| is_changed(name)) {
        result.extend([
            &code[copied..place.start],
            if name.starts_with(char::is_uppercase) { "Own_" } else { "own_" },
        ]);
        copied = place.start;
    }
    result + &code[copied..]
}
