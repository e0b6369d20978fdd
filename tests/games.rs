//! Tic-tac-toe and the page of queens, judged by their output alone.

use std::collections::{BTreeMap, BTreeSet};

use astarte_lang::driver::drive;
use astarte_lang::world::Buffers;
use astarte_lang::{Machine, MemoryHost, Options, Settings, Status, Task, compile};
use scraper::{Html, Selector};

const LINES: [[usize; 3]; 8] =
    [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];

/// A program that waits for input. A clone goes on by itself, so every line can be tried.
#[derive(Clone)]
struct Session {
    machine: Machine,
    output: String,
}

fn machine(document: &str) -> Machine {
    let mut host = MemoryHost::default();
    host.add_file("a.md", document);
    let program = compile(&mut host, "a.md".as_ref(), &Options::default()).program.unwrap();
    Machine::new(&program, Task::Execute, Settings::default())
}

impl Session {
    fn new() -> Self {
        Self::run(machine(include_str!("../examples/tictactoe/tictactoe.ast.md")), "")
    }

    fn after(&self, line: &str) -> Self {
        Self::run(self.machine.clone(), &format!("{line}\n"))
    }

    fn run(mut machine: Machine, input: &str) -> Self {
        let mut terminal = Buffers { awaits_more: true, ..Buffers::reading(input) };
        let status = drive(&mut machine, &mut terminal, u64::MAX, |_, _| true);
        assert!(matches!(status, Status::NeedsInput), "{status:?}");
        Self { machine, output: terminal.output }
    }

    /// A free cell holds its digit.
    fn board(&self) -> Vec<char> {
        let rows = self.output.lines().filter(|line| line.contains('|'));
        rows.flat_map(str::chars).filter(char::is_ascii_alphanumeric).collect()
    }
}

fn has_won(board: &[char], player: char) -> bool {
    LINES.iter().any(|line| line.iter().all(|&cell| board[cell] == player))
}

fn free_cells(board: &[char]) -> Vec<usize> {
    (0..9).filter(|&cell| board[cell].is_ascii_digit()).collect()
}

fn with(board: &[char], cell: usize, player: char) -> Vec<char> {
    let mut board = board.to_vec();
    board[cell] = player;
    board
}

/// Plays on in every way, and keeps the last game of each ending.
fn play_all(session: Session, endings: &mut BTreeMap<&str, Session>) {
    let board = session.board();
    assert!(!has_won(&board, 'X'), "{}", session.output);
    if has_won(&board, 'O') || free_cells(&board).is_empty() {
        let ending = if has_won(&board, 'O') { "I win." } else { "It is a tie." };
        assert!(session.output.contains(ending), "{}", session.output);
        endings.insert(ending, session);
        return;
    }
    for cell in free_cells(&board) {
        let moved = with(&board, cell, 'X');
        let next = session.after(&(cell + 1).to_string());
        let replies: Vec<_> = free_cells(&moved).into_iter().map(|cell| with(&moved, cell, 'O')).collect();
        assert!(replies.contains(&next.board()) || replies.is_empty() && next.board() == moved);
        assert_eq!(has_won(&next.board(), 'O'), replies.iter().any(|board| has_won(board, 'O')));
        play_all(next, endings);
    }
}

#[test]
fn the_computer_loses_no_game_and_the_players_take_turns_to_start() {
    let mut start = Session::new();
    for free_at_first in [9, 8, 9] {
        assert_eq!(free_cells(&start.board()).len(), free_at_first);
        let mut endings = BTreeMap::new();
        play_all(start, &mut endings);
        assert_eq!(endings["I win."].after("").output, endings["It is a tie."].after("5").output);
        start = endings["I win."].after("");
    }
}

#[test]
fn a_bad_move_changes_nothing() {
    let game = Session::new().after("1");
    for line in ["1", "5", "0", "10", "-1", "", "two", "2 3", "99999999999999999999999"] {
        let refused = game.after(line);
        assert_eq!(refused.board(), game.board(), "{line}");
        assert!(refused.output.contains(if ["1", "5"].contains(&line) { "is taken" } else { "from 1 to 9" }));
        assert_eq!(refused.after(" 2 ").output, game.after("2").output);
    }
}

#[test]
fn the_page_has_a_table_for_each_solution() {
    let program = machine(include_str!("../examples/boards/boards.ast.md"));
    let run = |input: &str| {
        let mut host = MemoryHost::default();
        host.set_input(input);
        (program.clone().run(&mut host, u64::MAX), Html::parse_document(host.output()))
    };
    let [table, td] = ["table", "td"].map(|name| Selector::parse(name).unwrap());
    for (input, size, count) in [
        ("<BoardSize>8</BoardSize>", 8, 92),
        ("<?xml version=\"1.0\"?>\n<BoardSize>\n  6\n</BoardSize>\n", 6, 4),
        ("<BoardSize>3</BoardSize>", 3, 0),
    ] {
        let (status, page) = run(input);
        assert!(matches!(status, Status::Finished));
        let boards = page.select(&table).map(|board| {
            let queens = board.select(&td).zip(0..).filter(|(cell, _)| cell.inner_html() == "Q");
            queens.map(|(_, index)| (index / size, index % size)).collect::<Vec<(i32, i32)>>()
        });
        let boards: BTreeSet<_> = boards.collect();
        assert_eq!((boards.len(), page.select(&table).count()), (count, count));
        for queens in boards {
            for (across, down) in [(1, 0), (0, 1), (1, 1), (1, -1)] {
                let lines: BTreeSet<_> = queens.iter().map(|(i, j)| across * i + down * j).collect();
                assert_eq!((lines.len(), queens.len()), (size as usize, size as usize));
            }
        }
    }
    for input in ["", "8", "<BoardSize>-1</BoardSize>", "<BoardSize>8", "<?xml"] {
        assert!(
            matches!(run(input).0, Status::Faulted(why) if why.message.contains("must be like")),
            "{input}"
        );
    }
}
