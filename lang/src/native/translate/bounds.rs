//! The least and the most that a small Integer's word can be. Arithmetic within them needs no check for overflow.

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bounds {
    pub least: i64,
    pub most: i64,
}

/// The bounds of a result, and whether it surely fits a word. If not, they hold once it has been checked.
pub type Reach = (Bounds, bool);

impl Bounds {
    /// A word is its Integer doubled, so it is even.
    pub const ANY: Bounds = Bounds { least: i64::MIN, most: i64::MAX - 1 };
    /// A Natural of 32 bits, such as a length or an index.
    pub const COUNT: Bounds = Bounds { least: 0, most: u32::MAX as i64 * 2 };

    pub fn exactly(word: i64) -> Self {
        Self { least: word, most: word }
    }

    pub fn either(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    pub fn both(self, other: Self) -> Self {
        Self { least: self.least.max(other.least), most: self.most.min(other.most) }
    }

    /// What is known of the two, once the first is known to be less than the second, or not to be.
    pub fn compared(self, other: Self, is_less: bool) -> [Self; 2] {
        let below = |low: Self, high: Self, gap: i64| {
            let most = low.most.min(high.most.saturating_sub(gap));
            [Self { most, ..low }, Self { least: high.least.max(low.least.saturating_add(gap)), ..high }]
        };
        let [other_if_not, self_if_not] = below(other, self, 0);
        if is_less { below(self, other, 2) } else { [self_if_not, other_if_not] }
    }

    pub fn sum(self, other: Self) -> Reach {
        self.combined(other, |a, b| a + b)
    }

    pub fn difference(self, other: Self) -> Reach {
        self.combined(other, |a, b| a - b)
    }

    pub fn product(self, other: Self) -> Reach {
        self.combined(other, |a, b| a * (b >> 1))
    }

    /// Each of these operations has its extremes where its operands have theirs.
    fn combined(self, other: Self, operation: fn(i128, i128) -> i128) -> Reach {
        let corners =
            [self.least, self.most].map(|a| [other.least, other.most].map(|b| operation(a.into(), b.into())));
        let corners = corners.as_flattened().iter().copied();
        let ends = corners.fold([i128::MAX, i128::MIN], |[least, most], it| [least.min(it), most.max(it)]);
        let [least, most] = ends.map(|end| end.clamp(Self::ANY.least.into(), Self::ANY.most.into()) as i64);
        (Self { least, most }, ends == [least.into(), most.into()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORDS: [i64; 9] = [i64::MIN, i64::MIN + 2, -4, -2, 0, 2, 4, i64::MAX - 3, i64::MAX - 1];

    fn has(bounds: Bounds, word: i128) -> bool {
        (bounds.least.into()..=bounds.most.into()).contains(&word)
    }

    #[test]
    fn what_happens_is_within_the_bounds() {
        let around = |word| WORDS.map(|other| (word, Bounds::exactly(word).either(Bounds::exactly(other))));
        let all = WORDS.map(around).concat();
        for (&(a, one), &(b, other)) in all.iter().flat_map(|it| std::iter::repeat(it).zip(&all)) {
            let (a, b) = (i128::from(a), i128::from(b));
            let [first, second] = one.compared(other, a < b);
            assert!(has(first, a) && has(second, b), "{a} and {b}");
            let results =
                [(a + b, one.sum(other)), (a - b, one.difference(other)), (a * b / 2, one.product(other))];
            for (result, (bounds, fits)) in results {
                assert!(
                    has(bounds, result) || !fits && !has(Bounds::ANY, result),
                    "{result} from {a} and {b}"
                );
            }
        }
    }
}
