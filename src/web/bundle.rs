//! Joins JavaScript modules into one script, since a page that is read from disk cannot import a file.
//!
//! Each module becomes a function that is called once and returns its exports:
//!
//! ```text
//! import { make } from "../dom.js";         modules["book/a.js"] = (() => {
//! export function show() { ... }       =>   const { make } = modules["dom.js"];
//!                                           function show() { ... }
//!                                           return { show };
//!                                           })();
//! ```
//!
//! So an import has that form and is on one line, an export is a declaration of one name, and imports never go
//! round in a circle. Indentation and whole lines of comment are dropped, so no string may span lines.

use std::collections::HashSet;
use std::path::Path;

use astarte_lang::tidy;
use regex::regex;

use crate::system::files::with_slashes;

/// One script that runs each of `entries`, which are paths in `src/web`, after all that it imports.
pub fn script(entries: &[&str]) -> String {
    let (mut modules, mut seen) = (String::new(), HashSet::new());
    entries.iter().for_each(|entry| add(entry, &mut modules, &mut seen));
    format!("(() => {{\n\"use strict\";\nconst modules = {{}};\n{modules}}})();\n")
}

fn add(path: &str, modules: &mut String, seen: &mut HashSet<String>) {
    if !seen.insert(path.to_owned()) {
        return;
    }
    let (mut body, mut exports) = (String::new(), Vec::new());
    let import_line = regex!(r#"^import (\{.*\}) from "(.*)";$"#);
    let export_line = regex!(r"^export ((?:async function|function|class|const) (\w+).*)");
    for line in super::file(path).lines().map(str::trim).filter(|line| !is_only_comment(line)) {
        if let Some(import) = import_line.captures(line) {
            let imported = with_slashes(&tidy(&Path::new(path).with_file_name(&import[2])));
            add(&imported, modules, seen);
            body += &format!("const {} = modules[{imported:?}];", &import[1]);
        } else if let Some(export) = export_line.captures(line) {
            exports.push(export[2].to_owned());
            body += &export[1];
        } else {
            body += line;
        }
        body.push('\n');
    }
    *modules +=
        &format!("modules[{path:?}] = (() => {{\n{body}return {{ {} }};\n}})();\n", exports.join(", "));
}

/// Whether a line is empty, or has only a comment or part of one. A type in a comment may stand before code.
fn is_only_comment(line: &str) -> bool {
    let has_code_after = line.find("*/").is_some_and(|end| end + "*/".len() < line.len());
    line.is_empty()
        || line.starts_with("//")
        || (line.starts_with("/**") || line.starts_with('*')) && !has_code_after
}
