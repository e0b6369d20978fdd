//! A construct that is written as a similar one would be gets one error.
//!
//! Each paragraph of `lookalikes.txt` has one such slip. One that is indented stands in a body. The snapshot shows
//! what each fix makes of it, so that a reader can judge whether the meaning is kept.

use crate::{after_fix, said_of};

pub const DECLARATIONS: &str = "Species V = int(Integer) | other.\nDefine Show ?v. = Writeln[$v]. %Define\n";
pub const STATEMENTS: &str = "  Let n = 3; xs = [1, 2, 3].\n  Var a := 0; b := 0.\n";

pub fn slips() -> impl Iterator<Item = &'static str> {
    include_str!("lookalikes.txt").trim_end().split("\n\n")
}

/// What stands before and after a slip to make it a program.
pub fn frame(slip: &str) -> (String, &'static str) {
    match slip.starts_with(' ') {
        true => (format!("{DECLARATIONS}Execute\n{STATEMENTS}"), "\n%Execute\n"),
        false => (String::new(), "\n"),
    }
}

#[test]
fn each_gets_one_error_whose_fix_leaves_none() {
    let mut told = String::new();
    for slip in slips() {
        let (before, after) = frame(slip);
        let code = format!("{before}{slip}{after}");
        let [error] = &said_of(&code)[..] else { panic!("{slip}\n{:#?}", said_of(&code)) };
        let help = error.help.as_ref().unwrap_or_else(|| panic!("no help for {slip}"));
        told += &format!("{slip}\n    => {}\n       help: {help}\n", error.message);
        if let Some(fixed) = after_fix(&code, error) {
            assert_eq!(said_of(&fixed).iter().find(|it| it.is_error()), None, "{fixed}");
            let lines = Vec::from_iter(fixed[before.len()..fixed.len() - after.len()].lines().map(str::trim));
            told += &format!("       fixed: {}\n", lines.join(" "));
        }
        told += "\n";
    }
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!("lookalikes", told);
    });
}
