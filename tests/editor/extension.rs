//! What the extension for VS Code repeats of the compiler.

use std::fs;

use astarte_lang::analysis::{Class, RESERVED_WORDS, words};
use serde_json::Value;

use crate::scratch::repository;

fn read(name: &str) -> Value {
    serde_json::from_slice(&fs::read(repository(&format!("src/vscode/{name}"))).unwrap()).unwrap()
}

#[test]
fn the_grammars_keywords_are_the_reserved_words() {
    let grammar = read("syntax/code.json");
    let patterns = ["keyword", "boolean"].map(|rule| grammar["repository"][rule]["match"].as_str().unwrap());
    let lists = patterns.map(|pattern| pattern.split(['(', ')']).find(|part| part.contains('|')).unwrap());
    let mut keywords: Vec<&str> = lists.iter().flat_map(|list| list.split('|')).collect();
    keywords.sort();
    assert_eq!(keywords, RESERVED_WORDS);
    assert!(words(&keywords.join(" ")).all(|(class, _)| matches!(class, Class::Keyword | Class::Boolean)));
}

#[test]
fn the_extension_has_the_commands_version() {
    assert_eq!(read("package.json")["version"], env!("CARGO_PKG_VERSION"));
}
