//! The fixed limits of the compiler and the machine. The book's page on limits lists them.

/// How deeply brackets, constructs and prefix operators may nest. Every phase may recurse this far.
pub const MAX_NESTING: usize = 256;

/// The stack that the compiler makes sure of, for [`MAX_NESTING`] levels in an unoptimised build.
pub const COMPILER_STACK_BYTES: usize = 96 << 20;

/// The most digits in a literal: reading them takes quadratic time.
pub const MAX_LITERAL_DIGITS: usize = 100_000;

/// The most parts in one type, written out.
pub const MAX_TYPE_PARTS: usize = 250_000;

/// How deeply a type may nest.
pub const MAX_TYPE_DEPTH: usize = 1000;

/// How many parts of types the checker may visit in all, beyond a share for each expression.
pub const MAX_TYPE_WORK: usize = 20_000_000;

/// How many statements and operands a program may become, beyond [`MAX_PARTS_PER_BYTE`] for its code.
pub const MAX_PARTS_OF_CODE: usize = 1_000_000;

/// Usual code needs about one.
pub const MAX_PARTS_PER_BYTE: usize = 8;

/// The most errors, and the most warnings, that one compilation reports.
pub const MAX_ERRORS: usize = 50;

/// How much code may be checked again, in all, to find out which advice about a program's errors works.
pub const MAX_MENDING_BYTES: usize = 2 << 20;

/// The memory that a run may use unless it is told otherwise.
pub const DEFAULT_MEMORY_BYTES: u64 = 2 << 30;

/// The most memory that any run may use: frames hold stack positions in 32 bits.
pub const MAX_MEMORY_BYTES: u64 = 24 << 30;

/// The most boxes that a trace or a search tree follows at one time.
pub const MAX_TRACED_BOXES: usize = 2000;

/// How many steps of a failed run are played again to explain the failure.
pub const MAX_EXPLANATION_STEPS: u64 = 2_000_000;

/// How many nodes of a search tree have their steps on its page, unless it is told otherwise.
pub const DEFAULT_TREE_NODES: usize = 20_000;

/// Where the steps on a search tree's page are cut whatever its number of nodes, so that it opens at once.
pub const MAX_TREE_BYTES: usize = 16 << 20;

/// How many steps such a page keeps between one choice and the next, so that a long loop does not fill it.
pub const MAX_TREE_STEPS_IN_A_ROW: u64 = 2000;

/// How many of the names in scope it shows at a step, the newest, and how much of each value.
pub const MAX_TREE_NAMES: usize = 12;
pub const MAX_TREE_VALUE_BYTES: usize = 1000;

/// The steps that the run for a search tree may take, and the choices that it may make, unless it is given a limit.
/// A choice takes as long to draw as some fifty steps take to run.
pub const MAX_TREE_STEPS: u64 = 1_000_000_000;
pub const MAX_TREE_CHOICES: u64 = 25_000_000;
