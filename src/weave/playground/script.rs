//! Joins the modules into one script, since a page that is read from disk cannot import a file.
//!
//! Each module becomes a function that returns its exports. So an import must be `import { a, b } from
//! "./name.js";`, and an export must be a declaration.

use regex::Regex;

macro_rules! modules {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("modules/", $name, ".js")))),*] };
}

/// Each comes after those that it imports.
const MODULES: &[(&str, &str)] = &modules![
    "dom",
    "worker",
    "engine",
    "storage",
    "editor",
    "drawing",
    "transcript",
    "console",
    "marks",
    "jobs",
    "station",
    "questions",
    "files",
    "program",
    "main"
];

pub fn script() -> String {
    let pattern = |source| Regex::new(source).expect("the pattern is valid");
    let import = pattern(r#"(?m)^import (\{[^}]*\}) from "\./(\w+)\.js";"#);
    let export = pattern(r"(?m)^export ((?:async function|function|class|const) (\w+))");
    let mut script = String::from("(() => {\n\"use strict\";\nconst modules = {};\n");
    for (name, source) in MODULES {
        let exports =
            Vec::from_iter(export.captures_iter(source).map(|found| found[2].to_owned())).join(", ");
        let body = import.replace_all(source, "const $1 = modules.$2;");
        let body = export.replace_all(&body, "$1");
        script += &format!("\nmodules.{name} = (() => {{\n{body}return {{ {exports} }};\n}})();\n");
    }
    script + "})();\n"
}
