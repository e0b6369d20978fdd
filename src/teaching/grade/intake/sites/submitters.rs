//! Reads the file in which a Gradescope export says whose each folder is.

use std::collections::{BTreeMap, HashMap};

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::{Yaml, YamlLoader};

use super::Student;

pub const FILE_NAME: &str = "submission_metadata.yml";

const MAX_DEPTH: usize = 64;
/// How many times its own size the file may grow to when its aliases are filled in.
const MAX_GROWTH: usize = 16;

/// The members of each submission's group, by folder.
pub fn by_folder(metadata: &str) -> Result<BTreeMap<String, Vec<Student>>, String> {
    check_size(metadata)?;
    let documents = YamlLoader::load_from_str(metadata).map_err(|error| error.to_string())?;
    let folders = documents.first().and_then(Yaml::as_hash).ok_or("it is not a table of submissions")?;
    let student = |submitter: &Yaml| Student {
        name: scalar(&submitter[":name"]).unwrap_or_default(),
        id: scalar(&submitter[":sid"]),
        email: scalar(&submitter[":email"]),
    };
    let group = |details: &Yaml| details[":submitters"].as_vec().into_iter().flatten().map(student).collect();
    Ok(folders.iter().filter_map(|(folder, details)| Some((scalar(folder)?, group(details)))).collect())
}

/// The loader recurses as deep as the file nests, and copies all that an alias stands for.
fn check_size(yaml: &str) -> Result<(), String> {
    let mut parser = Parser::new_from_str(yaml);
    let (mut size, mut depth_reached) = (0, 0);
    // For each open collection: its anchor, and `size` and `depth_reached` at its start.
    let mut open = Vec::new();
    // The size and height of each anchored value. One with no anchor has the number 0.
    let mut anchored = HashMap::new();
    loop {
        match parser.next_token().map_err(|error| error.to_string())?.0 {
            Event::StreamEnd => return Ok(()),
            Event::Scalar(text, _, anchor, _) => {
                anchored.insert(anchor, (1 + text.len(), 0));
                size += 1 + text.len();
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push((anchor, size, depth_reached));
                (size, depth_reached) = (size + 1, open.len());
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let (anchor, size_before, depth_before) = open.pop().unwrap_or_default();
                anchored.insert(anchor, (size - size_before, depth_reached - open.len()));
                depth_reached = depth_reached.max(depth_before);
            }
            Event::Alias(anchor) => {
                let (copied, height) = anchored.get(&anchor).copied().unwrap_or_default();
                (size, depth_reached) = (size + copied, depth_reached.max(open.len() + height));
            }
            _ => {}
        }
        if depth_reached > MAX_DEPTH {
            return Err(format!("it nests more than {MAX_DEPTH} deep"));
        } else if size > MAX_GROWTH * yaml.len() {
            return Err(format!("its aliases make it more than {MAX_GROWTH} times as large"));
        }
    }
}

fn scalar(value: &Yaml) -> Option<String> {
    match value {
        Yaml::String(text) | Yaml::Real(text) if !text.is_empty() => Some(text.clone()),
        Yaml::Integer(number) => Some(number.to_string()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::by_folder;

    #[test]
    fn an_alias_is_followed() {
        let groups = by_folder("a:\n  :submitters: &1\n  - :name: One\nb:\n  :submitters: *1\n").unwrap();
        assert_eq!(groups["b"][0].name, "One");
    }

    #[test]
    fn neither_nesting_nor_aliases_can_exhaust_the_machine() {
        let lines = |value: fn(usize) -> String| {
            (0..200).fold("k: &0 x\n".to_owned(), |yaml, n| format!("{yaml}k{n}: &{} {}\n", n + 1, value(n)))
        };
        assert!(by_folder(&lines(|n| format!("[*{n}, *{n}]"))).unwrap_err().contains("times as large"));
        assert!(by_folder(&lines(|n| format!("[*{n}]"))).unwrap_err().contains("deep"));
        assert!(by_folder(&"- ".repeat(100_000)).unwrap_err().contains("deep"));
    }
}
