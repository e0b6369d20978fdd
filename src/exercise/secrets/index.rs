//! Says how much of each of many passages a text holds, in one pass over that text.
//!
//! A passage is cut into pieces, such as its lines. White space is taken out of the pieces and the text alike, so
//! that a copy is found however it is indented or wrapped.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::regex;

/// A shorter piece, such as `%Define`, could be anyone's.
const SHORTEST_PIECE: usize = 8;
/// A longer line is cut up.
const LONGEST_PIECE: usize = 128;
/// Only so many pieces of a passage are looked for, spread evenly over it.
const MOST_PIECES: usize = 200;

const ENTITIES: [(&str, &str); 6] =
    [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&nbsp;", " "), ("&amp;", "&")];

#[derive(Default)]
pub struct Index {
    /// Each piece, with the passages that have it.
    pieces: Vec<(Vec<u8>, Vec<usize>)>,
    /// How many bytes of each passage are looked for.
    sizes: Vec<usize>,
    searcher: Option<AhoCorasick>,
}

/// How many bytes of one passage a text holds.
#[derive(Clone, Copy, Default)]
pub struct Share {
    pub found: usize,
    size: usize,
}

impl Share {
    pub fn is_at_least(self, percent: usize) -> bool {
        self.found > 0 && self.found * 100 >= self.size * percent
    }
}

impl Index {
    /// A passage is a list of lines. What stands in one of the `public` texts tells nothing, and is left out.
    pub fn new<'a>(passages: impl IntoIterator<Item = &'a Vec<String>>, public: &[String]) -> Self {
        let (mut passages_of, mut count) = (HashMap::<Vec<u8>, Vec<usize>>::new(), 0);
        for lines in passages {
            let lines = Vec::from_iter(lines.iter().map(|line| squeezed(line)));
            let pieces = lines.iter().flat_map(|line| line.as_bytes().chunks(LONGEST_PIECE));
            let pieces = BTreeSet::from_iter(pieces.filter(|piece| piece.len() >= SHORTEST_PIECE));
            for piece in pieces.iter().step_by(pieces.len().div_ceil(MOST_PIECES).max(1)) {
                passages_of.entry(piece.to_vec()).or_default().push(count);
            }
            count += 1;
        }
        let mut pieces = Vec::from_iter(passages_of);
        let searcher = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .build(pieces.iter().map(|it| &it.0));
        let mut index = Self { searcher: searcher.ok().filter(|_| !pieces.is_empty()), ..Self::default() };
        public.iter().flat_map(|text| index.pieces_in(text)).for_each(|piece| pieces[piece].1.clear());
        index.sizes = vec![0; count];
        for (piece, passages) in &pieces {
            passages.iter().for_each(|&passage| index.sizes[passage] += piece.len());
        }
        Self { pieces, ..index }
    }

    /// By the passage's place in the list. One of which `text` has nothing is not there.
    pub fn shares_in(&self, text: &str) -> BTreeMap<usize, Share> {
        let mut shares = BTreeMap::new();
        for (piece, passages) in self.pieces_in(text).into_iter().map(|piece| &self.pieces[piece]) {
            for &passage in passages {
                shares.entry(passage).or_insert(Share { found: 0, size: self.sizes[passage] }).found +=
                    piece.len();
            }
        }
        shares
    }

    /// The text is searched as it is, and as a browser would show it.
    fn pieces_in(&self, text: &str) -> BTreeSet<usize> {
        let Some(searcher) = &self.searcher else { return BTreeSet::new() };
        let shown = Some(without_markup(text)).filter(|shown| shown != text);
        let mut pieces = BTreeSet::new();
        for form in shown.as_deref().into_iter().chain([text]) {
            pieces.extend(searcher.find_overlapping_iter(&squeezed(form)).map(|it| it.pattern().as_usize()));
        }
        pieces
    }
}

pub fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

pub fn without_markup(text: &str) -> String {
    let decoded = |text: String, (entity, sign): &(&str, &str)| text.replace(entity, sign);
    ENTITIES.iter().fold(regex!("</?[A-Za-z][^<>]*>").replace_all(text, "").into_owned(), decoded)
}
