//! The searches of the examples, written again in Rust, counting as they go.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt::Debug;
use std::hash::Hash;

#[derive(Default)]
pub struct Tally {
    pub choices: u64,
    pub failures: u64,
    pub results: u64,
    pub calls: u64,
    /// How many of those failures were at a `{false}` that asked for more.
    pub asked_for_more: u64,
    /// The results that the page must list, in order.
    pub answers: Vec<String>,
    /// A part of the output.
    pub printed: String,
}

impl Tally {
    fn test(&mut self, passes: bool) -> bool {
        self.failures += u64::from(!passes);
        passes
    }

    /// A choice, and the test that follows it.
    fn choose(&mut self, passes: bool) -> bool {
        self.choices += 1;
        self.test(passes)
    }

    fn ask_for_more(&mut self) {
        self.failures += 1;
        self.asked_for_more += 1;
    }

    fn answer(&mut self, text: String) {
        self.results += 1;
        self.answers.push(text);
    }
}

/// As `$` writes numbers, lists and tuples.
fn written(value: impl Debug) -> String {
    format!("{value:?}").replace(' ', "")
}

fn without<T: Copy>(list: &[T], index: usize) -> Vec<T> {
    [&list[..index], &list[index + 1..]].concat()
}

pub fn queens(tally: &mut Tally, size: i32, placed: &[i32], are_collected: bool) {
    if placed.len() == size as usize {
        return if are_collected { tally.answer(written(placed)) } else { tally.ask_for_more() };
    }
    for column in 1..=size {
        let mut above = (1..).zip(placed.iter().rev());
        if tally.choose(!above.any(|(up, other)| [0, up].contains(&(other - column).abs()))) {
            queens(tally, size, &[placed, &[column]].concat(), are_collected);
        }
    }
}

pub fn change(tally: &mut Tally, amount: u32, coins: &[u32], paid: &[u32]) {
    if amount == 0 {
        tally.answer(written(paid));
    } else if tally.test(!coins.is_empty()) {
        if tally.choose(coins[0] <= amount) {
            change(tally, amount - coins[0], coins, &[paid, &coins[..1]].concat());
        }
        tally.choose(true);
        change(tally, amount, &coins[1..], paid);
    }
}

pub fn common(tally: &mut Tally, _: &str) {
    type Known<'text> = HashMap<[&'text str; 2], usize>;
    fn longest<'text>(tally: &mut Tally, known: &mut Known<'text>, [a, b]: [&'text str; 2]) -> usize {
        tally.calls += 1;
        let length = match known.get(&[a, b]) {
            Some(&length) => length,
            _ if a.is_empty() || b.is_empty() => 0,
            _ if a[..1] == b[..1] => 1 + longest(tally, known, [&a[1..], &b[1..]]),
            _ => longest(tally, known, [&a[1..], b]).max(longest(tally, known, [a, &b[1..]])),
        };
        *known.entry([a, b]).or_insert(length)
    }
    let texts = ["a search that forgets does it all again", "a function that remembers does it once"];
    tally.printed = format!("has {} letters", longest(tally, &mut Known::new(), texts));
}

pub fn crew(tally: &mut Tally, _: &str) {
    fn extend(tally: &mut Tally, rows: &[[u32; 4]], mut jobs: Vec<usize>, cost: u32, best: &mut u32) {
        let least: u32 = rows.iter().filter_map(|row| jobs.iter().map(|&job| row[job]).min()).sum();
        if !tally.test(cost + least < *best) {
            return;
        } else if rows.is_empty() {
            *best = cost;
            tally.ask_for_more();
        }
        jobs.sort_by_key(|&job| rows[0][job]);
        for (index, &job) in jobs.iter().enumerate() {
            tally.choose(true);
            extend(tally, &rows[1..], without(&jobs, index), cost + rows[0][job], best);
        }
    }
    let mut best = 9 + 4 + 1 + 4;
    extend(tally, &[[9, 2, 7, 8], [6, 4, 3, 7], [5, 8, 1, 8], [7, 6, 9, 4]], vec![0, 1, 2, 3], 0, &mut best);
    tally.printed = format!("cost {best}\n");
}

pub fn tour(tally: &mut Tally, _: &str) {
    type Place = (u32, u32);
    fn distance(a: Place, b: Place) -> u32 {
        a.0.abs_diff(b.0) + a.1.abs_diff(b.1)
    }
    fn extend(tally: &mut Tally, here: Place, driven: u32, mut left: Vec<Place>, best: &mut u32) {
        let detours = left.iter().map(|&it| distance(here, it) + distance(it, (0, 0)));
        let least = driven + detours.fold(distance(here, (0, 0)), u32::max);
        if !tally.test(least < *best) {
            return;
        } else if left.is_empty() {
            *best = least;
            tally.ask_for_more();
        }
        left.sort_by_key(|&it| distance(here, it));
        for (index, &next) in left.iter().enumerate() {
            tally.choose(true);
            extend(tally, next, driven + distance(here, next), without(&left, index), best);
        }
    }
    let round = [(0, 0), (2, 9), (5, 3), (12, 1), (1, 4), (11, 10), (7, 7), (8, 2), (6, 12), (13, 6), (0, 0)];
    let mut best = round.windows(2).map(|it| distance(it[0], it[1])).sum();
    extend(tally, (0, 0), 0, round[1..10].to_vec(), &mut best);
    tally.printed = format!("{best} blocks");
}

pub fn timetable(tally: &mut Tally, _: &str) {
    const CLASHES: [[u32; 2]; 12] =
        [[1, 2], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 3], [8, 3], [8, 4], [8, 5], [8, 6], [8, 7]];
    fn place(tally: &mut Tally, exams: &[u32], slots: u32, chosen: &[(u32, u32)]) -> bool {
        let Some(&exam) = exams.first() else { return true };
        let is_rival = |other| CLASHES.contains(&[exam, other]) || CLASHES.contains(&[other, exam]);
        (1..=slots).any(|slot| {
            tally.choose(!chosen.iter().any(|&(other, taken)| taken == slot && is_rival(other)))
                && place(tally, &exams[1..], slots, &[chosen, &[(exam, slot)]].concat())
        })
    }
    let mut exams = Vec::from_iter(1..=8);
    exams.sort_by_key(|exam| CLASHES.iter().filter(|it| !it.contains(exam)).count());
    let slots = (1..).find(|&slots| tally.choose(true) && place(tally, &exams, slots, &[])).unwrap();
    (tally.results, tally.printed) = (1, format!("{slots} slots"));
}

pub fn sudoku(tally: &mut Tally, input: &str) {
    fn fill(tally: &mut Tally, grid: &mut [u32]) {
        let see = |a: usize, b: usize| {
            a / 9 == b / 9 || a % 9 == b % 9 || (a / 27, a % 9 / 3) == (b / 27, b % 9 / 3)
        };
        let candidates = |cell| {
            Vec::from_iter((1..=9).filter(|&it| !(0..81).any(|other| grid[other] == it && see(cell, other))))
        };
        let blanks = (0..81).filter(|&cell| grid[cell] == 0).map(|cell| (cell, candidates(cell)));
        let Some((cell, digits)) = blanks.min_by_key(|(_, digits)| digits.len()) else {
            return tally.answer(written(Vec::from_iter(grid.chunks(9))));
        };
        tally.test(!digits.is_empty());
        for digit in digits {
            tally.choose(true);
            grid[cell] = digit;
            fill(tally, grid);
        }
        grid[cell] = 0;
    }
    // The list of positions is made by a search too.
    (tally.choices, tally.results) = (9 + 81, 81);
    let clues = input.chars().filter(|it| !it.is_whitespace()).map(|it| it.to_digit(10).unwrap_or(0));
    fill(tally, &mut Vec::from_iter(clues));
}

pub fn alphametic(tally: &mut Tally, input: &str) {
    /// The last word is the total.
    fn add_up(tally: &mut Tally, words: &[&str], digits: &[(char, u32)], column: usize, carry: u32) {
        let digit = |letter| digits.iter().find(|it| it.0 == letter).map(|it| it.1);
        let letters = Vec::from_iter(words.iter().filter_map(|word| word.chars().rev().nth(column)));
        if column == words[words.len() - 1].len() {
            let numbers =
                words.iter().map(|word| word.chars().fold(0, |number, it| 10 * number + digit(it).unwrap()));
            if tally.test(letters.is_empty() && carry == 0)
                && tally.test(words.iter().all(|word| word.chars().next().and_then(digit) > Some(0)))
            {
                let mut terms = Vec::from_iter(numbers);
                let total = terms.pop().unwrap();
                tally.answer(written((terms, total)));
            }
        } else if let Some(&letter) = letters.iter().find(|&&it| digit(it).is_none()) {
            for new in 0..10 {
                if tally.choose(digits.iter().all(|it| it.1 != new)) {
                    add_up(tally, words, &[digits, &[(letter, new)]].concat(), column, carry);
                }
            }
        } else {
            let mut terms = Vec::from_iter(letters.into_iter().filter_map(digit));
            let (total, sum) = (terms.pop().unwrap(), carry + terms.iter().sum::<u32>());
            if tally.test(total == sum % 10) {
                add_up(tally, words, digits, column + 1, sum / 10);
            }
        }
    }
    for puzzle in input.lines() {
        let words = Vec::from_iter(puzzle.split(' ').step_by(2));
        // A pattern tries each word as the last.
        (1..=words.len()).for_each(|split| _ = tally.choose(split == words.len()));
        add_up(tally, &words, &[], 0, 0);
    }
    tally.results += 1;
}

/// The states of a shortest path. `moves` makes its choices, and gives the states that pass its tests.
fn shortest<S: Copy + Eq + Hash>(
    tally: &mut Tally,
    start: S,
    is_goal: impl Fn(S) -> bool,
    moves: impl Fn(&mut Tally, S) -> Vec<S>,
) -> Vec<S> {
    let (mut seen, mut waiting) = (HashSet::from([start]), VecDeque::from([vec![start]]));
    while !waiting.iter().any(|path| is_goal(path[path.len() - 1])) {
        let path = waiting.pop_front().unwrap();
        for next in moves(tally, path[path.len() - 1]) {
            if tally.test(seen.insert(next)) {
                tally.results += 1;
                waiting.push_back([&path[..], &[next]].concat());
            }
        }
    }
    waiting.into_iter().find(|path| is_goal(path[path.len() - 1])).unwrap()
}

pub fn jugs(tally: &mut Tally, _: &str) {
    let moves = |(a, b): (u32, u32)| {
        let (to_b, to_a) = (a.min(5 - b), b.min(3 - a));
        let pourings = [(true, (a - to_b, b + to_b)), (true, (a + to_a, b - to_a))];
        [(a < 3, (3, b)), (b < 5, (a, 5)), (a > 0, (0, b)), (b > 0, (a, 0))].into_iter().chain(pourings)
    };
    let allowed =
        |tally: &mut Tally, state| moves(state).filter(|it| tally.choose(it.0)).map(|it| it.1).collect();
    // Each move of the path is found again, for its name.
    for pair in shortest(tally, (0, 0), |(_, b)| b == 4, allowed).windows(2) {
        assert!(moves(pair[0]).any(|it| tally.choose(it == (true, pair[1]))));
        tally.printed = format!("{:3}{:3}\n", pair[1].0, pair[1].1);
    }
    tally.results += 1;
}

pub fn river(tally: &mut Tally, _: &str) {
    let is_safe = |m: i32, c: i32| c >= 0 && (m == 0 || m >= c);
    let path = shortest(
        tally,
        (3, 3, -1),
        |it| it == (0, 0, 1),
        |tally, (m, c, way)| {
            tally.choices += 3;
            let crews = (0..=2).flat_map(|rowing| (0..=2 - rowing).map(move |others| (rowing, others)));
            let states = crews.map(|(rowing, others)| (m + way * rowing, c + way * others, -way));
            states
                .filter(|it| {
                    tally.choose((it.0, it.1) != (m, c) && is_safe(it.0, it.1) && is_safe(3 - it.0, 3 - it.1))
                })
                .collect()
        },
    );
    tally.printed = path
        .iter()
        .map(|(m, c, way)| format!("{m} {c} {}\n", if *way < 0 { "left" } else { "right" }))
        .collect();
}

pub fn magic(tally: &mut Tally, _: &str) {
    /// Strikes out candidates until nothing changes. False if a cell has none left.
    fn settle(cells: &mut [Vec<i32>]) -> bool {
        let rows_and_columns =
            (0..4).flat_map(|it| [[0, 1, 2, 3].map(|j| 4 * it + j), [0, 4, 8, 12].map(|i| i + it)]);
        let lines = Vec::from_iter(rows_and_columns.chain([[0, 5, 10, 15], [3, 6, 9, 12]]));
        while cells.iter().all(|it| !it.is_empty()) {
            let before = cells.to_vec();
            for (cell, candidates) in cells.iter_mut().enumerate() {
                candidates.retain(|&value| {
                    let can_add_up = |line: &[usize; 4]| {
                        let others = line.iter().filter(|&&it| it != cell).map(|&it| &before[it]);
                        let (least, most) =
                            others.fold((value, value), |sum, it| (sum.0 + it[0], sum.1 + it[it.len() - 1]));
                        (least..=most).contains(&34)
                    };
                    (0..16).all(|other| other == cell || before[other] != [value])
                        && lines.iter().filter(|line| line.contains(&cell)).all(can_add_up)
                });
            }
            if before == cells {
                return true;
            }
        }
        false
    }
    fn label(tally: &mut Tally, cells: &[Vec<i32>]) {
        let Some(cell) = (0..16).filter(|&it| cells[it].len() > 1).min_by_key(|&it| cells[it].len()) else {
            return tally.answer(written(Vec::from_iter(cells.concat().chunks(4))));
        };
        guess(tally, cells, cell);
    }
    /// The cell is its least candidate, or one of the others.
    fn guess(tally: &mut Tally, cells: &[Vec<i32>], cell: usize) {
        for way in [&cells[cell][..1], &cells[cell][1..]] {
            let mut guessed = cells.to_vec();
            guessed[cell] = way.to_vec();
            match tally.choose(settle(&mut guessed)) {
                true if guessed[cell].len() > 1 => guess(tally, &guessed, cell),
                true => label(tally, &guessed),
                false => {}
            }
        }
    }
    let mut cells = vec![Vec::from_iter(1..=16); 16];
    (cells[0], cells[13], cells[14]) = (vec![16], vec![15], vec![14]);
    assert!(settle(&mut cells));
    label(tally, &cells);
}

pub fn parser(tally: &mut Tally, input: &str) {
    /// `goals` are what is still to be read, in order: phrases, or the words of which one must come next.
    fn parse(tally: &mut Tally, goals: &[&str], words: &[&str]) {
        const ARTICLE: &str = "a the her";
        const NOUN: &str = "man duck saw hill park telescope";
        const PRONOUN: &str = "I she her";
        const VERB: &str = "saw duck slept";
        let ways: &[&[&str]] = match goals.first() {
            None => return tally.results += u64::from(tally.test(words.is_empty())),
            Some(&"NOUNS") => &[&[PRONOUN], &[ARTICLE, NOUN, "MORE"]],
            Some(&"VERBS") => &[&[VERB, "MORE"], &[VERB, "NOUNS", "MORE"], &[VERB, PRONOUN, VERB, "MORE"]],
            Some(&"MORE") => &[&[], &["with on in", "NOUNS", "MORE"]],
            Some(kind) if tally.test(kind.split(' ').any(|it| Some(&it) == words.first())) => {
                return parse(tally, &goals[1..], &words[1..]);
            }
            Some(_) => &[],
        };
        for way in ways {
            tally.choose(true);
            parse(tally, &[way, &goals[1..]].concat(), words);
        }
    }
    input.lines().for_each(|line| parse(tally, &["NOUNS", "VERBS"], &Vec::from_iter(line.split(' '))));
}

pub fn regex(tally: &mut Tally, input: &str) {
    /// What is left after the first match. `goals` has `-` and `.` for themselves, `d` for a digit, `*` for
    /// more digits, `s` for an optional sign and `f` for an optional fraction.
    fn after<'text>(tally: &mut Tally, goals: &str, text: &'text str) -> Option<&'text str> {
        let Some((goal, later)) = goals.split_at_checked(1) else { return Some(text) };
        let way = match goal {
            "s" => "-",
            "f" => ".d*",
            "*" => "d*",
            _ => {
                let fits =
                    text.starts_with(
                        |it: char| if goal == "d" { it.is_ascii_digit() } else { goal.starts_with(it) },
                    );
                return tally.test(fits).then(|| after(tally, later, &text[1..])).flatten();
            }
        };
        [way, ""].into_iter().find_map(|way| {
            tally.choose(true);
            after(tally, &format!("{way}{later}"), text)
        })
    }
    for mut text in input.lines() {
        let mut found = Vec::new();
        while !text.is_empty() {
            let rest = after(tally, "sd*f", text);
            found.extend(rest.map(|rest| &text[..text.len() - rest.len()]));
            text = rest.unwrap_or(&text[1..]);
        }
        tally.printed += &(written(found) + "\n");
    }
    tally.results += 1;
}

pub fn tictactoe(tally: &mut Tally, _: &str) {
    const LINES: [[usize; 3]; 8] =
        [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];
    fn is_won(tally: &mut Tally, board: [i8; 9]) -> bool {
        LINES.iter().any(|line| tally.choose(line.iter().map(|&cell| board[cell]).sum::<i8>().abs() == 3))
    }
    fn solve(tally: &mut Tally, solved: &mut HashSet<([i8; 9], i8)>, board: [i8; 9], player: i8) {
        if !solved.insert((board, player)) {
            return;
        }
        let is_won = is_won(tally, board);
        // The free cells of a board that is won are counted, for its score.
        for cell in (0..9).filter(|_| is_won || board.contains(&0)) {
            if tally.choose(board[cell] == 0) {
                tally.results += 1;
                let mut next = board;
                next[cell] = player;
                if !is_won {
                    solve(tally, solved, next, -player);
                }
            }
        }
    }
    let mut solved = HashSet::new();
    [1, -1].into_iter().for_each(|beginner| solve(tally, &mut solved, [0; 9], beginner));
    // Drawing the empty board asks twice how it stands.
    assert!(!is_won(tally, [0; 9]) && !is_won(tally, [0; 9]));
    tally.printed = "Your move.".into();
}
