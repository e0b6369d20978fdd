//! The data for the page of a search. `src/web/search/data.js` describes it, and the scripts beside that draw it.
//!
//! The program runs twice. The first run only counts, and gives the `shape` of the whole search. `pruning`
//! picks the nodes that fit on the page, and the second run records the `steps` in those.
//!
//! The first run makes no texts, and stays within a bounded space by merging what it will not keep into nodes that
//! have only totals. It also decides whether each thread was a result or a dead end.

mod listing;
mod pruning;
mod shape;
mod steps;

use std::io;

use serde::Serialize;

use astarte_lang::limits::{MAX_TREE_BYTES, MAX_TREE_STEPS};
use astarte_lang::search::{revisit, survey};
use astarte_lang::world::{Input, Streams};
use astarte_lang::{Program, Settings, Status};
use listing::{Listing, Places};
use shape::{Kind, Node, Shape};
use steps::Steps;

/// A page's data, and how the run that it shows ended.
pub struct Tree {
    /// JSON with no `<` in it, so that it cannot end the element that holds it.
    pub data: String,
    /// What the page says of the steps that it leaves out, if it does.
    pub cut: Option<String>,
    pub status: Status,
}

#[derive(Serialize)]
struct Data<'run> {
    title: &'run str,
    ending: String,
    nodes: Vec<[u64; 11]>,
    #[serde(flatten)]
    steps: Steps,
    #[serde(flatten)]
    listing: Listing<'run>,
}

/// Runs a traced program, and makes the data for the page of its search, with the steps of at most `most_nodes`.
pub fn tree(
    traced: &Program,
    mut settings: Settings,
    streams: &mut impl Streams,
    title: &str,
    most_nodes: usize,
) -> Tree {
    settings.limits.steps.get_or_insert(MAX_TREE_STEPS);
    let (mut shape, mut places) = (Shape::new(most_nodes), Places::default());
    let mut streams = KeepingInput { streams, input: Vec::new() };
    let status = survey(traced, settings.clone(), &mut streams, |event| {
        places.count(&event, shape.is_result(&event));
        shape.add(&event);
    });
    let nodes = shape.finish(matches!(status, Status::Finished | Status::Failed(_)));

    let mut recorder = steps::Recorder::new(traced, &nodes, &mut places);
    let times = nodes.iter().filter_map(Node::time_of_its_step).collect();
    revisit(traced, settings, &streams.input, times, |event| recorder.add(event));
    let (steps, is_full) = recorder.finish();

    let cut = if is_full {
        Some(format!(
            "The steps are cut at {} MiB; the counts and the picture cover the whole run.",
            MAX_TREE_BYTES >> 20
        ))
    } else {
        let is_pruned = nodes.iter().any(|it| it.kind == Kind::Rest);
        is_pruned.then(|| {
            format!(
                "Only {most_nodes} nodes have their steps; the counts and the picture cover the whole run."
            )
        })
    };
    let ending = match &status {
        _ if let Some(why) = status.why() => format!("The run stopped: {}.", why.message),
        Status::Finished => "The run finished.".to_owned(),
        _ => "The run stopped for want of input.".to_owned(),
    };
    let ending = cut.iter().fold(ending, |ending, cut| format!("{ending} {cut}"));
    let nodes = nodes.iter().map(Node::numbers).collect();
    let data = Data { title, ending, nodes, steps, listing: places.listing(traced) };
    let json = serde_json::to_string(&data).expect("the data is only numbers, texts and lists");
    Tree { data: json.replace('<', "\\u003c"), cut, status }
}

/// Keeps what the first run reads, for the second.
struct KeepingInput<'run, S> {
    streams: &'run mut S,
    input: Vec<u8>,
}

impl<S: Streams> Streams for KeepingInput<'_, S> {
    fn write_output(&mut self, text: &str) -> io::Result<()> {
        self.streams.write_output(text)
    }

    fn read_input(&mut self) -> Input {
        let input = self.streams.read_input();
        if let Input::Bytes(bytes) = &input {
            self.input.extend(bytes);
        }
        input
    }
}
