//! Tests the tests: grades the handout, stubs, and the answers whose marks the instructor has listed.

use std::path::Path;

use astarte_kit::judge::{Files, Kind};
use astarte_lang::Sources;
use astarte_lang::analysis::words;
use astarte_lang::wording::counted;

use crate::exercise::{Exercise, total};
use crate::system::terminal::{report_warning, say};
use crate::teaching::grade::grader::Grader;
use crate::teaching::grade::intake::listed;
use crate::teaching::grade::scorecard::{Scorecard, Standing, TestResult};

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

pub fn run(exercise: &Exercise, handout: &[u8]) -> Result<(), String> {
    let mut trials = Trials { exercise, grader: Grader::new(exercise) };
    let given_away = trials.handout(handout)?;
    trials.stubs(handout, &given_away)?;
    trials.known_answers()?;
    warn_of_waivers(exercise);
    Ok(())
}

struct Trials<'a> {
    exercise: &'a Exercise,
    grader: Grader<'a>,
}

impl<'a> Trials<'a> {
    /// A handout must compile, and must leave something to do.
    fn handout(&mut self, handout: &[u8]) -> Result<Scorecard<'a>, String> {
        let scorecard = self.scorecard(self.exercise.document().as_ref(), handout);
        if scorecard.does_not_compile() {
            return Err(format!(
                "the handout does not compile. Its lines are numbered as they are after the cuts:\n{}\
                 `Expect` a definition that is cut out, or leave a `%% STARTER:` line in its place.",
                scorecard.message
            ));
        }
        let score = scorecard
            .score()
            .ok_or_else(|| format!("the handout could not be graded\n{}", losses(&scorecard)))?;
        if scorecard.lose_nothing() && scorecard.results.iter().any(|it| !it.test.is_manual()) {
            return Err("the handout earns full marks. Put what students must write between the comments \
                        `%% BEGIN SOLUTION` and `%% END SOLUTION`"
                .into());
        }
        let automatic = total(self.exercise.tests.iter().filter(|it| !it.is_manual()).map(|it| it.points));
        let has_manual = self.exercise.tests.iter().any(|it| it.is_manual());
        let by_hand = if has_manual { " The other points are yours to give." } else { "" };
        say(format!(
            "The solution earns {automatic} / {}, and the handout {score}.{by_hand}",
            self.exercise.max_score()
        ));
        for result in scorecard.results.iter().filter(|result| earns_something(result)) {
            report_warning(format!("the handout already passes the test {:?}", result.test.name));
        }
        Ok(scorecard)
    }

    /// Fills the handout's holes with definitions that do no work: all failing, or one giving a constant.
    fn stubs(&mut self, handout: &[u8], given_away: &Scorecard) -> Result<(), String> {
        let undefined = self.exercise.compile_document(handout)?.undefined().to_vec();
        let (_, document) = Sources::default().add_document(self.exercise.document(), handout);
        let Some(code) = document.ok().and_then(|document| document.tangle().ok()) else { return Ok(()) };
        let mut told = Vec::new();
        for (index, (name, _)) in undefined.iter().enumerate() {
            for (value, behaviour) in STUBS {
                let definitions = undefined.iter().enumerate().map(|(other, (name, parameters))| {
                    definition(name, *parameters, if other == index { value } else { STUBS[0].0 })
                });
                let stub = with_definitions(code.text(), &definitions.collect::<String>());
                let scorecard = self.scorecard("a stub.ast".as_ref(), stub.as_bytes());
                let pairs = scorecard.results.iter().zip(&given_away.results);
                let won = pairs.filter(|(stub, handout)| earns_something(stub) && !earns_something(handout));
                let won: Vec<&TestResult> = won.map(|(stub, _)| stub).collect();
                let names: Vec<String> = won.iter().map(|it| format!("{:?}", it.test.name)).collect();
                if !scorecard.does_not_compile() && !won.is_empty() && !told.contains(&names) {
                    tell_of_stub(
                        &format!("a stub in which `{name}` {behaviour}"),
                        &won,
                        &names,
                        self.exercise,
                    );
                    told.push(names);
                }
            }
        }
        Ok(())
    }

    fn known_answers(&mut self) -> Result<(), String> {
        let answers = self.exercise.known_answers()?;
        for answer in &answers {
            let scorecard = self.scorecard(&answer.file_name, &answer.document);
            if scorecard.score() != Some(answer.score) {
                let earned = scorecard.score().map_or("no score".into(), |score| score.to_string());
                return Err(format!(
                    "the answer {:?} must earn {}, and earns {earned}\n{}",
                    answer.name,
                    answer.score,
                    losses(&scorecard)
                ));
            }
        }
        if !answers.is_empty() {
            say(format!("The listed marks hold for {}.", counted(answers.len(), "known answer")));
        }
        Ok(())
    }

    fn scorecard(&mut self, name: &Path, document: &[u8]) -> Scorecard<'a> {
        Scorecard::new(
            self.exercise,
            &self.grader.judge(Files::from([(name.to_owned(), document.into())]), name),
        )
    }
}

fn tell_of_stub(stub: &str, won: &[&TestResult], names: &[String], exercise: &Exercise) {
    let (points, max_score) = (total(won.iter().map(|it| it.test.points)), exercise.max_score());
    let finding = format!("{stub} earns {points} of {max_score}, by {}", listed(names));
    if won.iter().any(|it| it.standing == Standing::Waived) {
        report_warning(format!(
            "{finding}. It passes every test of the output, so others are waived. Add one that it fails"
        ));
    } else if points > FAIR_SHARE_FOR_A_STUB * max_score || won.iter().any(|it| !it.test.is_of_output()) {
        report_warning(format!("{finding}. Let each test ask for more than one such answer"));
    } else {
        say(format!("Note that {finding}."));
    }
}

fn earns_something(result: &TestResult) -> bool {
    result.score() > Some(0.0)
}

/// A line for each test, and why the program does not compile if it does not.
fn losses(scorecard: &Scorecard) -> String {
    let lines = scorecard.results.iter().map(|it| format!("  {:<14}{}\n", it.words(), it.test.name));
    lines.collect::<String>() + if scorecard.does_not_compile() { &scorecard.message } else { "" }
}

fn definition(name: &str, parameters: usize, value: &str) -> String {
    let is_procedure = name.starts_with(char::is_uppercase) && parameters > 0;
    format!(
        "Define {name}{}{} = {value} %Define\n",
        " (?)".repeat(parameters),
        if is_procedure { "." } else { "" }
    )
}

/// Adds definitions at the end of a program, and inside its `Package` if it has one.
fn with_definitions(code: &str, definitions: &str) -> String {
    let closer = words(code).filter(|(_, word)| &code[word.clone()] == "%Package").last();
    let (before, after) = code.split_at(closer.map_or(code.len(), |(_, word)| word.start));
    format!("{before}\n{definitions}{after}")
}

/// The waiver is only as good as the tests of the output are hard to pass without doing the work.
fn warn_of_waivers(exercise: &Exercise) {
    let at_stake = total(exercise.tests.iter().filter(|it| it.can_be_waived()).map(|it| it.points));
    let outputs = exercise.tests.iter().filter_map(|test| match &test.judged.as_ref()?.kind {
        Kind::Output(output) => Some((test.hidden, output.expected.trim())),
        Kind::Expression(_) => None,
    });
    let outputs: Vec<(bool, &str)> = outputs.collect();
    if at_stake == 0.0 || outputs.is_empty() {
        return;
    }
    let is_public_answer = |answer: &str| !answer.is_empty() && outputs.contains(&(false, answer));
    if outputs.iter().all(|&(is_hidden, answer)| !is_hidden || is_public_answer(answer)) {
        report_warning(format!(
            "a program that only prints the public tests' answers passes every test of the output, and then \
             expression tests worth {at_stake} are waived. Hide a test of output too, with another answer"
        ));
    }
}
