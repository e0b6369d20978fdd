//! Tests the tests: grades the handout, programs that should not pass, and the answers whose scores the instructor has listed.

mod weak_spots;

use std::path::Path;

use astarte_kit::judge::{Files, Kind};
use astarte_lang::wording::counted;

use crate::exercise::{Exercise, total};
use crate::system::terminal::{report_warning, say};
use crate::teaching::grade::grader::Grader;
use crate::teaching::grade::scorecard::{Judgement, Scorecard, TestResult};

pub fn run(exercise: &Exercise, handout: &[u8]) -> Result<(), String> {
    let mut trials = Trials { exercise, grader: Grader::new(exercise) };
    let given_away = trials.handout(handout)?;
    weak_spots::find(exercise, handout, &Vec::from_iter(given_away.results.iter().map(earns_something)))?;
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
        let scorecard = self.scorecard(Grader::judge, self.exercise.document().as_ref(), handout);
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

    fn known_answers(&mut self) -> Result<(), String> {
        let answers = self.exercise.known_answers()?;
        for answer in &answers {
            let scorecard = self.scorecard(Grader::examine, &answer.file_name, &answer.document);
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

    fn scorecard(
        &mut self,
        grade: fn(&mut Grader<'a>, Files, &Path) -> Judgement,
        name: &Path,
        document: &[u8],
    ) -> Scorecard<'a> {
        Scorecard::new(
            self.exercise,
            &grade(&mut self.grader, Files::from([(name.to_owned(), document.into())]), name),
        )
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
