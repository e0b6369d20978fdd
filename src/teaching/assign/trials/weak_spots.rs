//! Finds wrong programs that the tests would reward: the solution with one small change, and stubs that do no work.
//!
//! A change can only matter to the tests that reach the definition that it is in, so no others are run.

use std::collections::BTreeSet;
use std::path::Path;

use astarte_kit::judge::{Files, Verdict, Work, waivers};
use astarte_lang::analysis::{Mutation, mutations, words};
use astarte_lang::wording::{counted, quoted_code};

use crate::exercise::handout::regions_in_code;
use crate::exercise::{Exercise, total};
use crate::system::files::place_in;
use crate::system::terminal::{report_warning, say};
use crate::teaching::grade::inquiry::Brief;
use crate::teaching::grade::inquiry::solution::Solution;
use crate::teaching::grade::intake::listed;
use crate::teaching::grade::parallel::on_every_core;
use crate::teaching::grade::worker::Worker;

const MOST_SHOWN: usize = 5;
/// Changes are tried so many at a time, until enough have been found or the budget is spent.
const BATCH: usize = 32;
/// The changes may take this many times the steps that all the tests allow.
const BUDGET_FACTOR: u64 = 5;

/// What a stub gives, and how a warning says so. Those that do not fit a definition's type do not compile.
const STUBS: [(&str, &str); 7] = [
    ("<false>", "fails"),
    ("true", "gives true"),
    ("false", "gives false"),
    ("0", "gives 0"),
    ("1", "gives 1"),
    ("[]", "gives an empty list"),
    ("()", "does nothing"),
];
/// A stub is bound to pass a test whose answer is "there is none". It is warned of if it earns more than
/// this share of the points, or any for an expression test.
const FAIR_SHARE_FOR_A_STUB: f64 = 0.25;

/// `is_given_away` says for each test whether the handout passes it already.
pub fn find(exercise: &Exercise, handout: &[u8], is_given_away: &[bool]) -> Result<(), String> {
    let (master, brief) = (exercise.compile_document(&exercise.read_solution()?)?, Brief::of(exercise));
    let solution = Solution::new(&brief, &master);
    let reach = |test: usize| {
        (test, brief.tests[test].judged.iter().flat_map(|it| solution.reached_by(it)).collect())
    };
    let finder = Finder { exercise, reach: brief.cheapest_first().into_iter().map(reach).collect() };
    finder.changes(&solution, &master);
    finder.stubs(&solution, exercise.compile_document(handout)?.undefined(), is_given_away);
    Ok(())
}

struct Finder<'a> {
    exercise: &'a Exercise,
    /// Each test that is run, the cheapest first, with the solution's constructs that it reaches.
    reach: Vec<(usize, BTreeSet<usize>)>,
}

impl Finder<'_> {
    fn changes(&self, solution: &Solution, master: &Work) {
        let regions = regions_in_code(&solution.code);
        let region_of = |at: usize| regions.iter().position(|region| region.contains(&at));
        let mut by_region: Vec<Vec<Mutation>> = vec![Vec::new(); regions.len()];
        for change in mutations(&solution.code) {
            region_of(change.0.start).into_iter().for_each(|region| by_region[region].push(change.clone()));
        }
        // The tasks take turns, so that the first cannot use the whole budget.
        let rounds = 0..by_region.iter().map(Vec::len).max().unwrap_or(0);
        let changes =
            Vec::from_iter(rounds.flat_map(|round| by_region.iter().filter_map(move |all| all.get(round))));

        let limits = self.exercise.tests.iter().filter_map(|test| test.judged.as_ref()?.limits.steps);
        let mut budget = limits.fold(0, u64::saturating_add).saturating_mul(BUDGET_FACTOR);
        let (mut survivors, mut tried) = (Vec::new(), 0);
        for batch in changes.chunks(BATCH) {
            if survivors.len() >= MOST_SHOWN || budget == 0 {
                break;
            }
            let jobs = batch.iter().map(|(place, text)| {
                let holder =
                    solution.outline.constructs.iter().position(|it| it.range.contains(&place.start));
                let code =
                    [&solution.code[..place.start], " ", text, " ", &solution.code[place.end..]].concat();
                (code, self.tests_that_reach(holder.as_slice()))
            });
            let start = || Worker::new(self.exercise);
            let results =
                on_every_core("Changing the solution", jobs.collect(), start, |worker, (code, tests)| {
                    self.earns_everything(worker, &code, &tests)
                });
            for (&change, (survives, steps)) in batch.iter().zip(results) {
                survivors.extend(survives.then_some(change));
                (budget, tried) = (budget.saturating_sub(steps), tried + 1);
            }
        }
        self.tell_of_changes(&survivors[..survivors.len().min(MOST_SHOWN)], tried, solution, master);
    }

    /// Also gives the steps that finding out took.
    fn earns_everything(&self, worker: &mut Worker, code: &str, tests: &[usize]) -> (bool, u64) {
        // If it passes every test of the output, a test that can be waived earns its points whatever it finds.
        let has_waiver = self.exercise.tests.iter().any(|test| test.is_of_output());
        let mut tests =
            tests.iter().filter(|&&test| !(has_waiver && self.exercise.tests[test].can_be_waived()));
        let mut steps = 0;
        let survives = compiles(worker, code)
            && tests.all(|&test| {
                let outcome = worker.judge(test);
                steps += outcome.steps;
                outcome.verdict == Verdict::Passed
            });
        (survives, steps)
    }

    fn tell_of_changes(&self, survivors: &[&Mutation], tried: usize, solution: &Solution, master: &Work) {
        let Some((text, code)) = master.tangled().and_then(|it| Some((it.text(), it.code()?))) else {
            return;
        };
        if survivors.is_empty() {
            let said = (tried > 0).then(|| {
                format!(
                    "The tests catch the {} to the solution that were tried.",
                    counted(tried, "small change")
                )
            });
            return said.into_iter().for_each(say);
        }
        say(
            "The solution still earns everything after any one of these changes. If one makes it wrong, add a test for that:",
        );
        let mut survivors = survivors.to_vec();
        survivors.sort_by_key(|(place, _)| place.start);
        for (place, new) in survivors {
            let at = code.range_in_document(place.clone()).start;
            let old = quoted_code(&solution.code[place.clone()]);
            let change = if new.is_empty() {
                format!("without {old}")
            } else {
                format!("{} in place of {old}", quoted_code(new))
            };
            say(format!(
                "  {}: {change}",
                place_in(&self.exercise.folder.join(self.exercise.document()), text, at)
            ));
        }
    }

    /// Fills the handout's holes with definitions that do no work: all failing, or one giving a constant.
    fn stubs(&self, solution: &Solution, undefined: &[(String, usize)], is_given_away: &[bool]) {
        let stubs = Vec::from_iter((0..undefined.len()).flat_map(|index| STUBS.map(|stub| (index, stub))));
        let job = |&(index, (value, _)): &(usize, (&str, &str))| {
            let value_of = |other| if other == index { value } else { STUBS[0].0 };
            let definitions = undefined
                .iter()
                .enumerate()
                .map(|(other, (name, count))| definition(name, *count, value_of(other)));
            let tests = self.tests_that_reach(&solution.definitions_of(&[undefined[index].0.clone()]));
            (with_definitions(&self.exercise.code.handout, &definitions.collect::<String>()), tests)
        };
        let start = || Worker::new(self.exercise);
        let passes = on_every_core(
            "Trying stubs",
            stubs.iter().map(job).collect(),
            start,
            |worker, (code, mut tests)| {
                let compiles = compiles(worker, &code);
                tests.retain(|&test| compiles && worker.judge(test).verdict == Verdict::Passed);
                tests
            },
        );
        let mut told = BTreeSet::new();
        for ((index, (_, behaviour)), passed) in stubs.into_iter().zip(passes) {
            let tests = self.exercise.tests.iter().enumerate();
            let is_passed = |test| passed.contains(&test) || is_given_away[test];
            let is_waived =
                waivers(&Vec::from_iter(tests.map(|(test, it)| (it.judged.as_ref(), is_passed(test)))));
            let won = Vec::from_iter((0..is_waived.len()).filter(|&test| {
                (is_passed(test) || is_waived[test])
                    && !is_given_away[test]
                    && self.exercise.tests[test].points > 0.0
            }));
            if !won.is_empty() && told.insert(won.clone()) {
                let stub = format!("a stub in which `{}` {behaviour}", undefined[index].0);
                self.tell_of_stub(&stub, &won, won.iter().any(|&test| is_waived[test]));
            }
        }
    }

    fn tell_of_stub(&self, stub: &str, won: &[usize], has_waiver: bool) {
        let (won, max_score) =
            (won.iter().map(|&test| &self.exercise.tests[test]), self.exercise.max_score());
        let points = total(won.clone().map(|test| test.points));
        let names = Vec::from_iter(won.clone().map(|test| format!("{:?}", test.name)));
        let finding = format!("{stub} earns {points} of {max_score}, by {}", listed(&names));
        if has_waiver {
            report_warning(format!(
                "{finding}. It passes every test of the output, so others are waived. Add one that it fails"
            ));
        } else if points > FAIR_SHARE_FOR_A_STUB * max_score || won.clone().any(|test| !test.is_of_output()) {
            report_warning(format!("{finding}. Let each test ask for more than one such answer"));
        } else {
            say(format!("Note that {finding}."));
        }
    }

    fn tests_that_reach(&self, constructs: &[usize]) -> Vec<usize> {
        let reaching =
            self.reach.iter().filter(|(_, reached)| constructs.iter().any(|it| reached.contains(it)));
        reaching.map(|(test, _)| *test).collect()
    }
}

fn compiles(worker: &mut Worker, code: &str) -> bool {
    let name = Path::new("a trial.ast");
    let files = Files::from([(name.to_owned(), code.as_bytes().into())]);
    worker.compile(files, name, true).is_ok_and(|compiled| compiled.first_error.is_none())
}

fn definition(name: &str, parameters: usize, value: &str) -> String {
    let stop = if name.starts_with(char::is_uppercase) && parameters > 0 { "." } else { "" };
    format!("Define {name}{}{stop} = {value} %Define\n", " (?)".repeat(parameters))
}

/// Adds definitions at the end of a program, and inside its `Package` if it has one.
fn with_definitions(code: &str, definitions: &str) -> String {
    let closer = words(code).map(|(_, word)| word).filter(|word| &code[word.clone()] == "%Package").last();
    let (before, after) = code.split_at(closer.map_or(code.len(), |word| word.start));
    format!("{before}\n{definitions}{after}")
}
