//! Which patterns can match one value in several ways.
//!
//! A list pattern is a row of pieces. In `?front ++ [?x] ++ ?`, the first and last are *stretches*, which fit any
//! number of members. With one stretch, the length of the list settles where everything falls. With two it does not.

use crate::names::Names;
use crate::source::Span;
use crate::syntax::ast::{Front, Function, Pattern, PatternKind};

/// A list pattern with two stretches or more.
#[derive(Clone, Copy)]
pub struct Split {
    pub span: Span,
    /// Whether it only looks for something known, as `?key ++ "=" ++ ?value` does. The first way is then the usual
    /// one to want.
    pub is_at_separator: bool,
    /// Whether two stretches touch, as in `?front ++ ?back`.
    pub cuts_anywhere: bool,
    /// Whether it asks nothing of any member, so that its first way leaves the first stretch empty.
    pub is_blind: bool,
}

enum Piece<'ast> {
    Stretch,
    Member(&'ast Pattern),
    /// A string, or a list that has a name already.
    Known,
}

/// The first split in a pattern.
pub fn find(pattern: &Pattern, names: &Names) -> Option<Split> {
    let mut pieces = Vec::new();
    match &pattern.kind {
        PatternKind::Variant(_, parts) => return find(parts, names),
        PatternKind::Tuple(members) => return members.iter().find_map(|it| find(it, names)),
        PatternKind::List(_) | PatternKind::Sequence(..) => add_pieces(pattern, names, &mut pieces),
        _ => return None,
    }
    let stretches = Vec::from_iter((0..pieces.len()).filter(|&at| matches!(pieces[at], Piece::Stretch)));
    let [first, .., last] = stretches[..] else {
        return members(&pieces).find_map(|it| find(it, names));
    };
    let cuts_anywhere = stretches.windows(2).any(|pair| pair[0] + 1 == pair[1]);
    let binds = |it: &Pattern| it.binders().iter().any(|name| !names.is_repeat(name));
    let has_separator = stretches.len() == 2 && !cuts_anywhere && !members(&pieces[first..last]).any(binds);
    let is_blind =
        !pieces.iter().any(|it| matches!(it, Piece::Known)) && members(&pieces).all(Pattern::always_fits);
    Some(Split {
        span: pattern.span,
        is_at_separator: has_separator || !binds(pattern),
        cuts_anywhere,
        is_blind,
    })
}

/// Whether a case has a split of which more ways than the first may well be wanted.
pub fn has_ways_to_offer(function: &Function, names: &Names) -> bool {
    let mut patterns = function.clauses.iter().flat_map(|clause| &clause.parameters);
    patterns.any(|pattern| find(pattern, names).is_some_and(|split| !split.is_at_separator))
}

fn add_pieces<'ast>(list: &'ast Pattern, names: &Names, pieces: &mut Vec<Piece<'ast>>) {
    match &list.kind {
        PatternKind::Any => pieces.push(Piece::Stretch),
        PatternKind::Bind(name) if !names.is_repeat(name) => pieces.push(Piece::Stretch),
        PatternKind::List(members) => pieces.extend(members.iter().map(Piece::Member)),
        PatternKind::Sequence(fronts, rest) => {
            for front in fronts {
                match front {
                    Front::Member(member) => pieces.push(Piece::Member(member)),
                    Front::Segment(segment) => add_pieces(segment, names, pieces),
                }
            }
            add_pieces(rest, names, pieces);
        }
        _ => pieces.push(Piece::Known),
    }
}

fn members<'ast>(pieces: &[Piece<'ast>]) -> impl Iterator<Item = &'ast Pattern> {
    pieces.iter().filter_map(|it| if let Piece::Member(member) = it { Some(*member) } else { None })
}
