//! Makes a copy of an exercise that grades without the solution.

use std::path::PathBuf;

use astarte_kit::judge::Kind;
use toml::Spanned;

use super::manifest::{self, Audience, FILE_NAME, Limits, Manifest};
use super::{Exercise, Test};

impl Exercise {
    /// The files of the copy, with `handout` as its document. The exercise must have been calibrated.
    ///
    /// Inputs and outputs go inside `exercise.toml`. Were they files, a test that is hidden later
    /// would leave its own behind in the students' folder.
    pub fn export(&self, audience: Audience, handout: &[u8]) -> Result<Vec<(PathBuf, Vec<u8>)>, String> {
        let tests = self.tests.iter().filter(|test| audience == Audience::Gradescope || !test.hidden);
        let tests: Vec<_> = tests.map(|test| Spanned::new(0..0, self.settled(test))).collect();
        let has_expressions = tests.iter().any(|test| test.get_ref().expression.is_some());
        let needs_solution =
            self.slip_cost().is_some() || self.tests.iter().any(|test| !test.borrowed().is_empty());
        let manifest = Manifest {
            generated_for: Some(audience),
            show_solution: false,
            // A student who can run the tests is to mend a slip, not to pay for it.
            slip_cost: self.manifest.slip_cost.filter(|_| audience == Audience::Gradescope),
            solution_code: self
                .code
                .solution
                .clone()
                .filter(|_| audience == Audience::Gradescope && needs_solution),
            setup: self.manifest.setup.clone().filter(|_| has_expressions),
            hidden_setup: self.manifest.hidden_setup.clone().filter(|_| audience == Audience::Gradescope),
            limits: Limits::default(),
            tests,
            ..self.manifest.clone()
        };
        let body =
            toml::to_string(&manifest).map_err(|error| format!("cannot write {FILE_NAME}: {error}"))?;
        let text = format!(
            "# Written by `astarte assign`. To run these tests, in this folder:\n#     astarte grade . \
             {}\n\n{body}",
            self.document().escape_debug()
        );
        let mut files =
            vec![(FILE_NAME.into(), text.into_bytes()), (self.document().into(), handout.to_vec())];
        files.extend(self.supplied_files().map(|(path, bytes)| (path.to_owned(), bytes.to_vec())));
        Ok(files)
    }

    /// A test's entry, with nothing left to look up or to measure.
    fn settled(&self, test: &Test) -> manifest::Test {
        let Some(judged) = &test.judged else { return test.entry.clone() };
        let limits = judged.limits;
        let mut entry = manifest::Test {
            input_file: None,
            expected_file: None,
            limits: Limits {
                steps: limits.steps,
                memory_mib: Some(limits.memory >> 20),
                output_bytes: limits.output,
                seconds: test.entry.limits.or(self.manifest.limits).seconds,
            },
            ..test.entry.clone()
        };
        match &judged.kind {
            Kind::Output(output) => {
                entry.input = Some(output.input.clone());
                entry.expected = (test.entry.expected.is_some() || test.entry.expected_file.is_some())
                    .then(|| output.expected.clone());
            }
            Kind::Expression(expression) => entry.library_names = expression.library_names.clone(),
        }
        entry
    }
}
