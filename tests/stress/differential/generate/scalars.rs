//! Numbers and characters. Literals are few, so that they are often equal, and lie where mistakes are likely.

use num_bigint::BigInt;

use super::Generator;
use crate::differential::tree::Expr;
use crate::differential::types::{Type, list_of, table_of};

/// The machine keeps an Integer in a word if it is from -2^62 to 2^62 - 1.
const SMALL_BITS: u32 = 62;

/// Powers of two around which Integers gather. Products of those near 2^31 just leave a word, Reals
/// skip Integers from 2^53, and a big number gains a digit at 2^64 and 2^128.
const EDGE_EXPONENTS: [u32; 9] = [SMALL_BITS, SMALL_BITS, SMALL_BITS, 61, 31, 53, 63, 64, 128];

/// Halves, both zeros, each side of where printing takes an exponent, 2^62, and the extremes.
const REALS: [&str; 16] = [
    "1.0",
    "0.0",
    "-0.0",
    "0.5",
    "-1.0",
    "2.5",
    "-2.5",
    "0.1",
    "3.0",
    "0.0001",
    "9.0e-5",
    "1.0e15",
    "1.0e16",
    "4611686018427387904.0",
    "5.0e-324",
    "-1.7e308",
];

/// Some need an escape, and some need several bytes.
const CHARACTERS: [char; 10] = ['a', 'b', 'Z', ' ', '\n', '\'', '"', '\\', 'é', '𝄞'];

impl Generator<'_> {
    pub(super) fn integer_literal(&mut self) -> Expr {
        let middle = if self.one_in(3) { self.edge() } else { BigInt::ZERO };
        Expr::Integer(middle + self.pick(&[0, 1, 2, 3, 5, -1, -2]))
    }

    pub(super) fn real_literal(&mut self) -> Expr {
        Expr::Real(self.pick(&REALS))
    }

    pub(super) fn character(&mut self) -> char {
        self.pick(&CHARACTERS)
    }

    pub(super) fn integer(&mut self, depth: usize) -> Expr {
        let integer = &Type::Integer;
        match self.below(20) {
            0..5 => self.call(&["+", "-", "*", "--"], &[integer, integer], depth),
            5..8 => self.division(&["_div_", "_mod_"], integer, depth),
            8 => self.call(&["-", "abs"], &[integer], depth),
            9 => Expr::Call("^", vec![self.expr(integer, depth), self.remainder(4, depth)]),
            10 => self.call(&["floor", "ceiling", "round"], &[&Type::Real], depth),
            11 => self.call(&["rank"], &[&Type::Char], depth),
            12 | 13 => {
                let boundary = BigInt::from(self.pick(&[1, -1])) << SMALL_BITS;
                self.near(&boundary, depth)
            }
            14 => {
                let list = list_of(&self.any_type());
                self.call(&["length"], &[&list], depth)
            }
            15 => self.call(&["bitAnd", "bitOr", "bitXor"], &[integer, integer], depth),
            16 => Expr::Call(
                self.pick(&["shiftLeft", "shiftRight"]),
                vec![self.expr(integer, depth), self.remainder(70, depth)],
            ),
            17 => {
                let divisor = BigInt::from(self.pick(&[1, 2, 3, 7, 64, 1_000_000_007, (1_i64 << 61) + 1]));
                Expr::Call(
                    self.pick(&["_div_", "_mod_"]),
                    vec![self.expr(integer, depth), Expr::Integer(divisor)],
                )
            }
            18 => self.call(&["amount"], &[&Type::Record(Type::Real.into())], depth),
            _ => {
                let table = table_of(&self.ordered_type(0), &self.any_type());
                self.call(&["tableSize"], &[&table], depth)
            }
        }
    }

    pub(super) fn real(&mut self, depth: usize) -> Expr {
        let real = &Type::Real;
        match self.below(9) {
            0..4 => self.call(&["+", "-", "*", "--"], &[real, real], depth),
            4 => self.division(&["/"], real, depth),
            5 => self.division(&["/"], &Type::Integer, depth),
            6 => self.call(&["real"], &[&Type::Integer], depth),
            7 => self.call(&["-", "abs"], &[real], depth),
            _ if self.one_in(8) => self.call(&["sqrt"], &[real], depth),
            _ => Expr::Call("sqrt", vec![self.call(&["abs"], &[real], depth)]),
        }
    }

    /// Now and then the code is any Integer, which may be no character's.
    pub(super) fn coded_character(&mut self, depth: usize) -> Expr {
        let code =
            if self.one_in(16) { self.expr(&Type::Integer, depth) } else { self.remainder(1000, depth) };
        Expr::Call("char", vec![code])
    }

    /// A range of at most four members, which may lie across an edge.
    pub(super) fn range(&mut self, depth: usize) -> Expr {
        let middle = if self.one_in(2) { self.edge() } else { BigInt::ZERO };
        let mut end = |offset: i8| {
            if self.one_in(3) { self.near(&middle, depth) } else { Expr::Integer(&middle + offset) }
        };
        let (low, high) = (end(-2), end(1));
        if self.one_in(4) {
            Expr::Call("_downto_", vec![high, low])
        } else {
            Expr::Call("_upto_", vec![low, high])
        }
    }

    fn edge(&mut self) -> BigInt {
        BigInt::from(self.pick(&[1, -1])) << self.pick(&EDGE_EXPONENTS)
    }

    /// A sum or a difference that comes out from `middle - 2` to `middle + 1`.
    fn near(&mut self, middle: &BigInt, depth: usize) -> Expr {
        let (operator, offset) = self.pick(&[("+", -2), ("-", 1)]);
        Expr::Call(operator, vec![Expr::Integer(middle + offset), self.remainder(4, depth)])
    }

    pub(super) fn remainder(&mut self, modulus: u32, depth: usize) -> Expr {
        Expr::Call("_mod_", vec![self.expr(&Type::Integer, depth), Expr::Integer(modulus.into())])
    }

    /// A divisor of zero is mostly replaced, or few programs would get far.
    fn division(&mut self, operators: &[&'static str], number: &Type, depth: usize) -> Expr {
        if self.one_in(4) {
            return self.call(operators, &[number, number], depth);
        }
        let (zero, substitute) = match number {
            Type::Real => (Expr::Real("0.0"), Expr::Real("-3.0")),
            _ => (Expr::Integer(0.into()), Expr::Integer((-3).into())),
        };
        let name = self.scope.len();
        let is_zero = Expr::Call("==", vec![Expr::Name(name), zero]);
        let nonzero = Expr::If(is_zero.into(), substitute.into(), Expr::Name(name).into());
        let (operator, dividend) = (self.pick(operators), self.expr(number, depth));
        Expr::Call(operator, vec![dividend, Expr::Let(name, self.part(number, depth), nonzero.into())])
    }
}
