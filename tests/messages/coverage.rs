//! The warnings about cases, against brute force: every value of a small type is tried on random cases.

use fastrand::Rng;

use crate::said_of;
use crate::support::{self, Mode};

const TYPES: &str = "Species Colour = red | green | blue.
Species Thing = none | one(Colour) | two(Boolean, Colour).
Define every() =
  Let colour() = each [red, green, blue].
  (Stream none then one(colour()) then two(each [false, true], colour()) %Stream, each [false, true])
%Define
";

fn any_or(random: &mut Rng, choices: &[&str]) -> String {
    if random.u8(..3) == 0 { "?" } else { choices[random.usize(..choices.len())] }.into()
}

fn random_pattern(random: &mut Rng) -> String {
    let colour = any_or(random, &["red", "green", "blue"]);
    let [inner, outer] = [(); 2].map(|()| any_or(random, &["false", "true"]));
    let thing = any_or(random, &["none", &format!("one({colour})"), &format!("two({inner}, {colour})")]);
    format!("({thing}, {outer})")
}

/// For each value that fits `pattern`, the number of the case that the machine takes, or 0 if it takes none.
fn cases_taken(cases: &str, pattern: &str) -> Vec<usize> {
    let code = format!(
        "{TYPES}Define f ?v = Choose matching v {cases} else => 0 %Choose.
         Execute For ?n from [: Let v = every(). Match {pattern} = v. f v :] do Writeln[$n]. %For %Execute"
    );
    let (_, output) = support::run_code(&code, Mode::USUAL, astarte_lang::Limits::default());
    output.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn they_agree_with_trying_every_value() {
    let (mut random, mut partial, mut unreachable) = (Rng::with_seed(1), 0, 0);
    const ROUNDS: usize = 120;
    for _ in 0..ROUNDS {
        let count = random.usize(1..9);
        let cases =
            String::from_iter((1..=count).map(|n| format!("\ncase {} => {n}", random_pattern(&mut random))));
        let code = format!("{TYPES}Define f ?v = Choose matching v {cases} %Choose.");
        let (missing, others): (Vec<_>, Vec<_>) =
            said_of(&code).into_iter().partition(|it| it.message.contains("has no case for"));
        let taken = cases_taken(&cases, "?");
        assert_eq!(taken.len(), 20);

        assert_eq!(missing.len(), usize::from(taken.contains(&0)), "{cases}");
        let named = missing.iter().flat_map(|it| it.message.split('`').skip(3).step_by(2));
        for pattern in named {
            let taken = cases_taken(&cases, pattern);
            assert!(
                !taken.is_empty() && taken.iter().all(|&it| it == 0),
                "{pattern} is not missed by {cases}"
            );
        }
        let number_of = |start: usize| code[..start].matches("\ncase").count();
        let warned = Vec::from_iter(others.iter().map(|it| number_of(it.labels[0].place.range.start)));
        assert_eq!(warned, Vec::from_iter((1..=count).filter(|it| !taken.contains(it))), "{cases}");
        partial += missing.len();
        unreachable += usize::from(!warned.is_empty());
    }
    assert!(
        [partial, unreachable].iter().all(|count| (20..ROUNDS - 20).contains(count)),
        "{partial} {unreachable}"
    );
}
