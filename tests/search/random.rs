//! Random searches, which print, count and collect anywhere. Their pages must have the counts of a plain evaluator.

use std::collections::BTreeMap;

use astarte_lang::search::{How, Tracing, count};
use astarte_lang::{Engine, MemoryHost, Options, Settings};
use fastrand::Rng;

use crate::page::Page;

const SEARCHES: u64 = 150;
/// How deeply constructs nest.
const DEEPEST: u32 = 3;
/// A search that makes more choices than this is passed over.
const MOST_CHOICES: u64 = 3000;

/// A statement, with the number of its first line. All that it chooses goes into a nonshared sum, which tests look at.
struct Statement(usize, Kind);

enum Kind {
    Each(u64),
    /// The library's choice of one of the two orders of a pair.
    Permute,
    Stream(Body, Body),
    /// It fails if the sum and the shared count come to a multiple of this.
    Test(u64),
    False,
    Print,
    Count,
    If(u64, Body),
    Try(Body, Body),
    /// It adds the number of its results to the sum.
    Collect(Body),
    Unique(Body),
    Twice(Body),
    /// The library calls the body twice.
    Mapped(Body),
    /// The body is a case's guard, whose search is hidden. The case adds 1 to the sum.
    Guard(Body),
}

type Body = Vec<Statement>;

struct Writer {
    random: Rng,
    lines: Vec<String>,
}

impl Writer {
    fn line(&mut self, text: &str) {
        self.lines.push(text.to_owned());
    }

    fn body(&mut self, opening: &str, depth: u32) -> Body {
        self.line(opening);
        let length = self.random.usize(1..=if depth == DEEPEST { 10 } else { 3 });
        (0..length).map(|_| Statement(self.lines.len() + 1, self.statement(depth))).collect()
    }

    fn statement(&mut self, depth: u32) -> Kind {
        let (number, inner) = (self.random.u64(2..=4), depth.saturating_sub(1));
        let (kind, last_line) = match self.random.u32(..if depth == 0 { 14 } else { 23 }) {
            0..=2 => (Kind::Each(number), format!("Add each(1 _upto_ {number}).")),
            3 => (Kind::Each(2), "Add each [1, 2].".into()),
            4 if number == 2 => (Kind::Each(0), "Add each [].".into()),
            4 => (Kind::Permute, "Add head(permutation [1, 2]).".into()),
            5..=7 => (Kind::Test(number), format!("{{(!sum + !count) _mod_ {number} =/= 0}}")),
            8 if depth < DEEPEST => (Kind::False, "If true then {false} %If".into()),
            8..=11 => (Kind::Print, "Write[$(!sum), \" \"].".into()),
            12..=13 => (Kind::Count, "Increment count.".into()),
            14 => (Kind::Stream(self.body("Stream", inner), self.body("then", inner)), "%Stream".into()),
            15 => (
                Kind::If(number, self.body(&format!("If !sum _mod_ {number} == 0 then"), inner)),
                "%If".into(),
            ),
            16 | 17 => (Kind::Try(self.body("Try", inner), self.body("else", 0)), "%Try".into()),
            18 => (Kind::Collect(self.body("Add length [:", inner)), "0 :].".into()),
            19 => (Kind::Unique(self.body("Unique", inner)), "%Unique".into()),
            20 => (Kind::Twice(self.body("For ? from [1, 2] do", inner)), "%For".into()),
            21 => (Kind::Mapped(self.body("Ignore map (? => (", inner)), "0)) [1, 2].".into()),
            _ => (
                Kind::Guard(self.body("Add Choose matching 1 case ?n => n when (", inner)),
                "true) else => 0 %Choose.".into(),
            ),
        };
        self.line(&last_line);
        kind
    }
}

fn search(seed: u64) -> (String, Body) {
    let mut writer = Writer { random: Rng::with_seed(seed), lines: Vec::new() };
    writer.line("Import \"collect/choice\". Var{nonshared} sum := 0. Var{shared} count := 0.");
    writer.line("Define Add ?n. = Assign sum := !sum + n. %Define");
    let body = writer.body("Execute", DEEPEST);
    writer.line("%Execute");
    (writer.lines.join("\n"), body)
}

const LINE_OF_EXECUTE: usize = 3;

#[derive(Clone, Copy, Default)]
struct Thread {
    sum: u64,
    choices: usize,
    has_printed: bool,
    /// Whether it is inside a guard.
    is_hidden: bool,
}

/// Why a thread has come back.
#[derive(Clone, Copy)]
struct Back {
    thread: Thread,
    /// Where it failed, unless its end has been counted.
    line: Option<usize>,
    /// No waiting thread is to run until it is back at this construct. 0 is the `Execute`.
    drops_to: Option<u64>,
}

type Then<'run> = &'run dyn Fn(&mut Evaluator, Thread) -> Back;

#[derive(Default)]
struct Evaluator {
    endings: BTreeMap<(usize, How), u64>,
    choices: u64,
    hidden_choices: u64,
    count: u64,
    output: String,
    constructs: u64,
    /// For each construct that has been entered, by its number, how many threads have got through it.
    through: BTreeMap<u64, u64>,
}

impl Evaluator {
    /// With `runs_all`, a thread that gets to the end is followed by the others.
    fn run(body: &Body, runs_all: bool) -> Self {
        let mut this = Self::default();
        let back = this.body(body, Thread::default(), &|this, thread| {
            let how = if thread.choices > 0 { How::Finished } else { How::FinishedWithNoChoice };
            Back { drops_to: (!runs_all).then_some(0), ..this.end(thread, LINE_OF_EXECUTE, how) }
        });
        this.count_failure(back);
        this
    }

    fn is_too_long(&self) -> bool {
        self.choices + self.hidden_choices > MOST_CHOICES
    }

    fn end(&mut self, thread: Thread, line: usize, how: How) -> Back {
        *self.endings.entry((line, how)).or_default() += u64::from(!thread.is_hidden);
        Back { thread, line: None, drops_to: None }
    }

    fn count_failure(&mut self, back: Back) -> Back {
        let how = if back.thread.has_printed { How::FailedAfterPrinting } else { How::Failed };
        back.line.map(|line| self.end(back.thread, line, how));
        Back { line: None, ..back }
    }

    fn body(&mut self, body: &[Statement], thread: Thread, then: Then) -> Back {
        let Some((first, rest)) = body.split_first() else { return then(self, thread) };
        self.statement(first, thread, &|this, thread| this.body(rest, thread, then))
    }

    /// A failure that comes back to a fork has taken back its choice, and so has ended a thread.
    fn fork(
        &mut self,
        ways: u64,
        line: usize,
        thread: Thread,
        way: impl Fn(&mut Self, Thread, u64) -> Back,
    ) -> Back {
        let mut back = Back { thread, line: Some(line), drops_to: None };
        for number in 1..=ways {
            if back.drops_to.is_none() && !self.is_too_long() {
                let chosen = Thread { choices: thread.choices + 1, has_printed: false, ..thread };
                let chosen = if thread.is_hidden {
                    Thread { has_printed: back.thread.has_printed, ..thread }
                } else {
                    chosen
                };
                *if thread.is_hidden { &mut self.hidden_choices } else { &mut self.choices } += 1;
                back = way(self, chosen, number);
                back = if thread.is_hidden { back } else { self.count_failure(back) };
            }
        }
        back
    }

    fn new_construct(&mut self) -> u64 {
        self.constructs += 1;
        self.through.insert(self.constructs, 0);
        self.constructs
    }

    fn statement(&mut self, &Statement(line, ref kind): &Statement, thread: Thread, then: Then) -> Back {
        let failed = Back { thread, line: Some(line), drops_to: None };
        let plus = |thread: Thread, more| Thread { sum: thread.sum + more, ..thread };
        // A thread that has made no choice since goes on itself, and has printed what it has printed.
        let after = |back: Back| {
            let is_same = back.thread.choices == thread.choices;
            Thread { has_printed: thread.has_printed || is_same && back.thread.has_printed, ..thread }
        };
        let dropping = |back: Back, id| Back { drops_to: back.drops_to.or(Some(id)), ..back };
        let arrived = |back: Back, id| Back { drops_to: back.drops_to.filter(|&it| it != id), ..back };
        match kind {
            Kind::Each(ways) => {
                self.fork(*ways, line, thread, |this, it, number| then(this, plus(it, number)))
            }
            Kind::Permute => self.fork(2, line, thread, |this, it, number| then(this, plus(it, number))),
            Kind::Stream(one, other) => self.fork(2, line, thread, |this, it, number| {
                this.body(if number == 1 { one } else { other }, it, then)
            }),
            Kind::Test(divisor) if (thread.sum + self.count).is_multiple_of(*divisor) => failed,
            Kind::False => failed,
            Kind::If(divisor, body) if thread.sum.is_multiple_of(*divisor) => self.body(body, thread, then),
            Kind::Test(_) | Kind::If(..) => then(self, thread),
            Kind::Print => {
                self.output += &format!("{} ", thread.sum);
                then(self, Thread { has_printed: true, ..thread })
            }
            Kind::Count => {
                self.count += 1;
                then(self, thread)
            }
            Kind::Twice(body) | Kind::Mapped(body) => {
                self.body(body, thread, &|this, it| this.body(body, it, then))
            }
            Kind::Try(attempt, otherwise) => {
                let id = self.new_construct();
                let back = self.body(attempt, thread, &|this, it| {
                    this.through.insert(id, 1);
                    then(this, it)
                });
                if self.through[&id] > 0 { back } else { self.body(otherwise, after(back), then) }
            }
            Kind::Collect(body) => {
                let id = self.new_construct();
                let back = self.body(body, thread, &|this, it| {
                    *this.through.entry(id).or_default() += 1;
                    this.end(it, line, How::Collected)
                });
                let results = self.through[&id];
                then(self, plus(after(back), results))
            }
            Kind::Unique(body) => {
                let id = self.new_construct();
                arrived(self.body(body, thread, &|this, it| dropping(then(this, it), id)), id)
            }
            Kind::Guard(body) => {
                let id = self.new_construct();
                let back = self.body(body, Thread { is_hidden: true, ..thread }, &|this, it| {
                    this.through.insert(id, 1);
                    dropping(then(this, plus(Thread { is_hidden: thread.is_hidden, ..it }, 1)), id)
                });
                if self.through[&id] > 0 { arrived(back, id) } else { then(self, after(back)) }
            }
        }
    }
}

#[test]
fn the_page_and_the_statistics_count_what_a_plain_evaluator_does() {
    let (mut hows, mut largest) = (BTreeMap::<How, u64>::new(), 0);
    for seed in 0..SEARCHES {
        let ((code, body), runs_all) = (search(seed), seed % 3 > 0);
        let mut wanted = Evaluator::run(&body, runs_all);
        wanted.endings.retain(|_, threads| *threads > 0);
        if wanted.is_too_long() {
            continue;
        }
        wanted.endings.keys().for_each(|&(_, how)| *hows.entry(how).or_default() += 1);
        largest = largest.max(wanted.choices);

        let (mut host, mut settings) = (MemoryHost::default(), Settings::default());
        host.add_file("p.ast", &*code);
        settings.all_threads = runs_all;
        settings.engine = if seed % 2 == 0 { Engine::EagerNative } else { Engine::Interpreter };
        let mut compiled = |tracing| {
            let compilation = astarte_lang::compile(&mut host, "p.ast".as_ref(), &Options::traced(tracing));
            compilation.program.unwrap_or_else(|| panic!("{code}\n{:?}", compilation.diagnostics))
        };
        let (for_counts, for_page) = (compiled(Tracing::Threads), compiled(Tracing::Steps));

        let (_, tally) = count(&for_counts, settings.clone(), &[]);
        let mut endings = BTreeMap::new();
        for it in tally.endings() {
            *endings.entry((for_counts.line_of(it.span).1, it.ending.how())).or_default() += it.threads;
        }
        assert_eq!(
            (tally.total(|it| it.choices), &endings),
            (wanted.choices, &wanted.endings),
            "seed {seed}\n{code}"
        );
        for most_nodes in [0, 30, usize::MAX] {
            let page = Page::of_program(&for_page, settings.clone(), "", most_nodes);
            let found = (page.choices(), page.endings_by_line(), &page.output);
            assert_eq!(
                found,
                (wanted.choices, wanted.endings.clone(), &wanted.output),
                "seed {seed}\n{code}"
            );
            page.assert_consistent(most_nodes == usize::MAX);
        }
    }
    // The searches must be varied, and some long enough to be pruned while they run.
    assert!(
        hows.len() == 5 && hows.values().all(|&searches| searches >= 5) && largest > 1000,
        "{hows:?} {largest}"
    );
}
