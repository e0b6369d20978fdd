//! Turns an `exercise.toml` of format 1 into one of format 2, so that nothing past the loader knows of format 1.
//!
//! Format 1 had no key `waive`: it waived every expression test.

use super::manifest::{Manifest, Mistake};

pub fn upgraded(mut manifest: Manifest) -> Result<Manifest, Mistake> {
    if manifest.format != 1 {
        return Ok(manifest);
    }
    for test in &mut manifest.tests {
        // Whoever writes it for one test believes that the others are not waived.
        if test.get_ref().waive.is_some() {
            let message =
                "`waive` needs `format = 2`, in which a test is waived only if it says `waive = true`";
            return Err(Mistake { offset: Some(test.span().start), message: message.into() });
        }
        let test = test.get_mut();
        test.waive = test.expression.is_some().then_some(true);
    }
    Ok(Manifest { format: 2, ..manifest })
}

#[cfg(test)]
mod tests {
    use super::Manifest;

    #[test]
    fn each_expression_test_is_waived_and_nothing_else_changes() {
        let read = |format, waive| {
            let text = format!(
                "format = {format}\ntitle = 'T'\ndocument = 'a.ast'\n\
                 [[test]]\nname = 'part'\npoints = 1\nexpression = 'f 1 == 2'\n{waive}\n\
                 [[test]]\nname = 'whole'\npoints = 2\nexpected = '2'"
            );
            Manifest::parse(&text).map(|it| toml::to_string(&it).unwrap()).map_err(|it| it.message).unwrap()
        };
        assert_eq!(read(1, ""), read(2, "waive = true"));
        assert_ne!(read(1, ""), read(2, ""));
    }
}
