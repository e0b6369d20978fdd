//! The waiver: a program whose every output is right may name its parts as it likes.

use super::Test;

/// Takes each of an exercise's tests, with whether it was passed, and says for each whether it earns its points
/// without having been passed. A test that a person marks is `None`.
pub fn waivers(results: &[(Option<&Test>, bool)]) -> Vec<bool> {
    let mut of_output = results.iter().filter(|(test, _)| test.is_some_and(Test::is_of_output)).peekable();
    let works = of_output.peek().is_some() && of_output.all(|&(_, is_passed)| is_passed);
    results
        .iter()
        .map(|(test, is_passed)| works && !is_passed && test.is_some_and(Test::can_be_waived))
        .collect()
}
