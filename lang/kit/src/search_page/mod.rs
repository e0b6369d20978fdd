//! The data for the page of a search. `src/web/search/data.js` describes it, and the scripts beside that draw it.
//!
//! The program runs twice. The first run only counts, and gives the `shape` of the whole search. `pruning`
//! picks the nodes that fit on the page, and the second run records the `steps` in those.
//!
//! The first run makes no texts, and stays within a bounded space by merging what it will not keep into nodes that
//! have only totals. Its counts are the tracer's tally, which `--stats` gives too.

mod endings;
mod listing;
mod node;
mod pruning;
mod shape;
mod steps;

use std::io;

use serde::Serialize;

use astarte_lang::limits::MAX_TREE_BYTES;
use astarte_lang::search::{revisit, survey};
use astarte_lang::world::{Input, Streams};
use astarte_lang::{Program, Settings, Status};
use endings::Endings;
use listing::{Listing, Places};
use node::{Kind, Node};
use shape::Shape;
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
    outcome: String,
    nodes: Vec<Vec<u64>>,
    #[serde(flatten)]
    endings: Endings,
    #[serde(flatten)]
    steps: Steps,
    #[serde(flatten)]
    listing: Listing<'run>,
}

/// How far a page goes, besides the limits of its run.
#[derive(Clone, Copy)]
pub struct Extent {
    /// The run is stopped after about this many.
    pub most_choices: u64,
    /// Only this many have their steps.
    pub most_nodes: usize,
}

impl Extent {
    pub fn of_nodes(most_nodes: usize) -> Self {
        Self { most_choices: u64::MAX, most_nodes }
    }
}

/// Runs a program that has `Tracing::Steps`, and makes the data for the page of its search.
pub fn tree(
    traced: &Program,
    mut settings: Settings,
    streams: &mut impl Streams,
    title: &str,
    Extent { most_choices, most_nodes }: Extent,
) -> Tree {
    let (mut shape, mut streams) = (Shape::new(most_nodes), KeepingInput { streams, input: Vec::new() });
    let (status, tally, steps) =
        survey(traced, settings.clone(), &mut streams, most_choices, |it| shape.add(it));
    // Nothing in the program stopped these runs, so nothing would stop the second.
    if let Status::Paused | Status::NeedsInput | Status::MemoryRefused(_) = status {
        settings.limits.steps = Some(steps);
    }
    let nodes = shape.finish(matches!(status, Status::Finished | Status::Failed(_)));
    let mut places = Places::new(&tally);
    let endings = Endings::new(&tally, &nodes, &mut places);

    let mut recorder = steps::Recorder::new(traced, &nodes, &endings, &mut places);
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
    let outcome = match &status {
        _ if let Some(why) = status.why() => format!("The run stopped: {}.", why.message),
        Status::Finished if traced.has_execute() => "The run finished.".to_owned(),
        Status::Finished => "The program has no Execute, so there was nothing more to run.".to_owned(),
        Status::Paused => "The run was stopped there, and may have no end.".to_owned(),
        _ => "The run stopped for want of input.".to_owned(),
    };
    let outcome = cut.iter().fold(outcome, |outcome, cut| format!("{outcome} {cut}"));
    let index_of = |it| endings.index_of(it).expect("the nodes and the endings come from one run");
    let nodes = nodes.iter().map(|node| node.numbers(index_of)).collect();
    let data = Data { title, outcome, nodes, endings, steps, listing: places.listing(traced) };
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
