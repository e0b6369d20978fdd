//! Changes a program by words and lines. Changed bytes alone hardly ever leave one that compiles.

use std::ops::Range;

use astarte_lang::analysis::{Class, RESERVED_WORDS, words};
use fastrand::Rng;

/// Numbers at the edges of a small Integer, a character and a word.
const NUMBERS: &str = "0 1 2 (-1) 255 55296 1114112 2147483648 4294967296 1152921504606846975 \
    2305843009213693952 4611686018427387903 4611686018427387904 (-4611686018427387904) \
    9223372036854775808 100000000000000000000000 0.0 1.0e308";

const SIGNS: &str = "( ) [ ] { } [: :] <: :> <:% %:> <false> ? . , ; : | = := => -> # ! $ :: ++ == Red %If";

/// Each keeps the type of the word that stands for its `#`.
const WRAPPERS: [&str; 12] = [
    "(each [#, #])",
    "(Stream # then # then # %Stream)",
    "(Unique # %Unique)",
    "(Try # else # %Try)",
    "(Try <false> else # %Try)",
    "(head [: # :])",
    "(If each [true, false] then # else # %If)",
    "((?it => it) #)",
    "((? => #) ())",
    "(Let kept = #. {each [false, true]} kept)",
    "(Var{shared} held := #. @held)",
    "(Var held := #. Assign held := each [#, @held]. @held)",
];

/// As `libfuzzer_sys::fuzz_mutator` asks.
pub fn mutate_code(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let code = str::from_utf8(&data[..size]).ok().filter(|_| random.u8(..8) > 0);
    match code.and_then(|code| mutated(code, &mut random)).filter(|it| it.len() <= max_size) {
        Some(code) => {
            data[..code.len()].copy_from_slice(code.as_bytes());
            code.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

fn mutated(code: &str, random: &mut Rng) -> Option<String> {
    let words: Vec<(Class, Range<usize>)> = words(code).filter(|it| it.0 != Class::Comment).collect();
    let (class, word) = random.choice(&words)?.clone();
    let (_, other) = random.choice(&words)?;
    let line_of = |at: usize| {
        let start = code[..at].rfind('\n').map_or(0, |end| end + 1);
        start..code[at..].find('\n').map_or(code.len(), |end| at + end + 1)
    };
    let is_atom = matches!(class, Class::Name | Class::Number | Class::Boolean | Class::Text);
    let (replaced, new) = match random.u8(..13) {
        0 => (line_of(word.start), String::new()),
        1 | 2 => {
            let start = line_of(word.start).start;
            (start..start, code[line_of(other.start)].to_owned())
        }
        3..=5 if is_atom => (word.clone(), random.choice(WRAPPERS)?.replace('#', &code[word])),
        6..=8 if class == Class::Number => {
            (word, random.choice(Vec::from_iter(NUMBERS.split_whitespace()))?.to_owned())
        }
        9 => (word, random.choice(Vec::from_iter(SIGNS.split(' ').chain(RESERVED_WORDS)))?.to_owned()),
        10 => (word.start..word.start, format!("{} ", &code[other.clone()])),
        _ => {
            let alike: Vec<_> = words.iter().filter(|it| it.0 == class).collect();
            (word, code[random.choice(alike)?.1.clone()].to_owned())
        }
    };
    Some([&code[..replaced.start], &new, &code[replaced.end..]].concat())
}
