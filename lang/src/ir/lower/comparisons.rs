//! Comparisons. Two tuples are compared member by member, with no call of the runtime.

use super::Lowering;
use super::builder::Destination;
use crate::ir::{BlockId, Operand, Operation, Test, Transfer};
use crate::source::Span;
use crate::syntax::ast::Comparison;
use crate::types::Operands;

/// Two values of one type, and what is known of it.
type Sides<'types> = ([Operand; 2], &'types Operands);

impl Lowering<'_, '_> {
    /// `at` is the operator's own span.
    pub(super) fn compare(
        &mut self,
        comparison: Comparison,
        [left, right]: [Operand; 2],
        [at, span]: [Span; 2],
        destination: Destination,
    ) {
        let of = self.typing.operands.get(&at).unwrap_or(&Operands::Other);
        let (yes, no) = self.truth_blocks(destination, span);
        match comparison {
            Comparison::Equal => self.branch_if_equal(([left, right], of), [yes, no], span),
            Comparison::NotEqual => self.branch_if_equal(([left, right], of), [no, yes], span),
            Comparison::Less => self.branch_if_less(([left, right], of), [yes, no], span),
            Comparison::GreaterEqual => self.branch_if_less(([left, right], of), [no, yes], span),
            Comparison::Greater => self.branch_if_less(([right, left], of), [yes, no], span),
            Comparison::LessEqual => self.branch_if_less(([right, left], of), [no, yes], span),
        }
    }

    fn branch_if_equal(&mut self, sides: Sides, [yes, no]: [BlockId; 2], span: Span) {
        for (pair, _) in self.parts(sides, span) {
            self.require(Test::Equal, pair, true, no, span);
        }
        self.jump(yes, span);
    }

    fn branch_if_less(&mut self, sides: Sides, [yes, no]: [BlockId; 2], span: Span) {
        let parts = self.parts(sides, span);
        for (index, &(pair, of)) in parts.iter().enumerate() {
            let (less, [left, right]) = match of {
                Operands::Real => (Test::RealLess, pair.map(|it| self.unwrap(it, span))),
                _ => (Test::Less, pair),
            };
            if index + 1 == parts.len() {
                return self.exit(Transfer::Branch { test: less, yes, no }, [left, right], span);
            }
            self.require(less, [left, right], false, yes, span);
            self.require(less, [right, left], false, no, span);
        }
    }

    /// What is to be compared, in order.
    fn parts<'types>(&mut self, (pair, of): Sides<'types>, span: Span) -> Vec<Sides<'types>> {
        let Operands::Tuple(members) = of else { return vec![(pair, of)] };
        let parts_of = |(index, member)| {
            let pair = pair.map(|whole| self.emit(Operation::Field(index), [whole], span));
            self.parts((pair, member), span)
        };
        (0..).zip(members).flat_map(parts_of).collect()
    }
}
