//! The search tree of a page's program.

use serde_json::{Value, json};

use super::program::Program;
use crate::search_page::{self, Extent};
use astarte_lang::limits::DEFAULT_TREE_NODES;
use astarte_lang::search::Tracing;
use astarte_lang::world::Buffers;
use astarte_lang::{Limits, Options, Settings, Status};

/// The whole run is one request, which the page cannot stop.
const MOST_STEPS: u64 = 100_000_000;
const EXTENT: Extent = Extent { most_choices: 3_000_000, most_nodes: DEFAULT_TREE_NODES };

/// The data for the tree's page; or, if the program asks for more input than it has been given, its output so far.
pub fn tree(
    program: &Program,
    arguments: Vec<String>,
    mut console: Buffers,
    limits: Limits,
) -> Result<Value, String> {
    let traced =
        program.assemble().compile(&Options::traced(Tracing::Steps)).program.ok_or("it does not compile")?;
    let limits = Limits { steps: Some(limits.steps.unwrap_or(MOST_STEPS).min(MOST_STEPS)), ..limits };
    let settings = Settings::new(limits, arguments);
    let tree = search_page::tree(&traced, settings, &mut console, "this program", EXTENT);
    Ok(match tree.status {
        Status::NeedsInput => json!({ "output": console.output }),
        _ => json!({ "data": tree.data }),
    })
}
