//! The intermediate form: functions of basic blocks, in which each variable is set once.
//!
//! It has no patterns, loops or nested functions, and knows nothing of frames or registers. A loop
//! is a function that calls itself last, until the optimiser shows that it leaves no thread waiting.
//!
//! It carries no types either, since values describe themselves. The one exception is a *bare* Real, which is its
//! 64 bits alone. Lowering unwraps the operands of each operation on Reals and wraps its result, and the optimiser
//! drops the pairs that cancel. Most Reals fit a word even when they are wrapped, so those in lists and boxes are
//! not allocated.

pub mod effects;
pub mod graph;
mod lower;
mod optimise;
mod print;
mod sites;
mod verify;
mod watch;

pub use lower::lower;
pub use optimise::optimise;
pub use sites::{Complaint, Role, Site, SiteId, Sites};
pub use watch::{Return, Tracing, Watch, WatchPoint, Way};

pub use crate::builtin::Primitive;
use crate::source::Span;
use crate::value::{Heap, Kind, Readable, Value};

#[derive(Default)]
pub struct Program {
    pub functions: Vec<Function>,
    pub entries: Vec<Entry<FunctionId>>,
    pub data: Data,
}

/// What the machine needs besides code.
#[derive(Debug, Default)]
pub struct Data {
    /// What constant operands point into.
    pub constants: Heap,
    pub sites: Sites,
    pub complaints: Vec<Complaint>,
    /// Each top-level value's name and where it is defined.
    pub globals: Vec<(String, Span)>,
    pub variants: Vec<Look>,
    pub memos: Vec<Memo>,
    pub closures: Vec<(ClosureSource, FunctionId)>,
    /// What each `Extract` looks for.
    pub extractions: Vec<Vec<Wanted>>,
    pub watches: Vec<WatchPoint>,
    pub tracing: Tracing,
}

/// How `$` shows a variant. A program cannot write the library's variants, so it is not shown them.
#[derive(Debug)]
pub enum Look {
    /// By this name, with its parts.
    Written(String),
    /// By a noun for its species, and by its part named `shown` if it has one. What that part is says how:
    ///
    /// | The part | Who shows it | As in |
    /// | --- | --- | --- |
    /// | a table | `$` writes its keys after the noun | `set[1,2]` |
    /// | a box | the tracer follows it in place of the whole | an unknown |
    /// | a String | the tracer gives it as it stands, for the content of such a box | `1..4,7` |
    ///
    /// With no table, `$` writes just the noun, in angle brackets.
    Library { noun: String, shown: Option<usize> },
}

/// What the code of a closure was made for, which is the same in every compilation of that source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClosureSource {
    /// What stands there, after so many of its arguments.
    Applied(Span, usize),
    /// The check that a function's next argument is a Natural, after so many.
    Checked(Span, usize),
}

/// A remembered function.
#[derive(Debug)]
pub struct Memo {
    pub name: String,
    /// How many operands each curried argument makes. A key of its table is the tuple of them all.
    pub widths: Vec<usize>,
    /// The global that holds its table, if it stands at the top level.
    pub global: Option<u32>,
}

#[derive(Clone, Debug)]
pub enum Wanted {
    Text(String),
    Value(Readable),
}

/// Code that the machine starts, which ends with [`Transfer::Halt`].
#[derive(Clone, Copy, Debug)]
pub struct Entry<Code> {
    pub purpose: Purpose,
    pub span: Span,
    pub code: Code,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Value,
    Execute,
    Example,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(pub u32);

pub type BlockId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Variable(Variable),
    Constant(Value),
}

/// Block 0 starts it, has its parameters, and is never jumped to.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// For a listing.
    pub name: String,
    /// Whether its code is the library's, whose calls of itself no message lists.
    pub is_librarys: bool,
    pub blocks: Vec<Block>,
    pub variable_count: u32,
    /// Anything, unless the optimiser has found out better.
    pub effects: effects::Effects,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// Only a block that is reached by jumps alone has any.
    pub parameters: Vec<Variable>,
    pub statements: Vec<Statement>,
    pub exit: Exit,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub result: Variable,
    pub operation: Operation,
    pub operands: Vec<Operand>,
    pub site: SiteId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Cons,
    Head,
    Tail,
    /// An object with this kind and tag, whose fields are the operands.
    Make(Kind, u32),
    Field(u32),
    /// A box that holds the operand.
    NewBox {
        is_shared: bool,
        is_librarys: bool,
    },
    /// What a box holds.
    Content,
    Assign,
    /// Gives a tail to a cell that nothing else has yet.
    SetTail,
    /// The tail that a cell was last given.
    LatestTail,
    LoadGlobal(u32),
    StoreGlobal(u32),
    Primitive(Primitive),
    /// An operation on *bare* Reals, which are their 64 bits and no [`Value`]. As a plain
    /// [`Operation::Primitive`], an arithmetic operator takes Integers.
    OnReals(Primitive),
    /// The bare Real with these bits.
    Real(u64),
    /// From a bare Real to a value.
    Wrap,
    Unwrap,
    Call(Callee),
    /// Forks over a list's members.
    EachMember,
    /// Forks over a list and each of its tails, perhaps but for the empty one.
    EachSuffix {
        skips_empty: bool,
    },
    /// Forks over the Integers from one operand up to the other.
    EachInRange,
    /// How many choice points there are: the height of their stack.
    Height,
    /// Drops the choice points above a height.
    Cut,
    /// Drops only the lowest choice point above a height.
    Disarm,
    /// One of [`Data::watches`].
    Watch(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Known(FunctionId),
    /// The first operand is a closure, which has these effects at most. Its function takes it and one argument.
    Closure(effects::Effects),
}

impl Callee {
    pub const ANY_CLOSURE: Callee = Callee::Closure(effects::Effects::ANY);
}

#[derive(Clone, Debug, Default)]
pub struct Exit {
    pub transfer: Transfer,
    pub operands: Vec<Operand>,
    pub site: SiteId,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Transfer {
    Jump(BlockId),
    Branch {
        test: Test,
        yes: BlockId,
        no: BlockId,
    },
    /// Goes to `first`, and on failure to `alternative`, which has no other way in. The operand, if
    /// there is one, is the height by which the choice point is later dropped.
    Choice {
        first: BlockId,
        alternative: BlockId,
    },
    Return,
    TailCall(Callee),
    #[default]
    Fail,
    /// Stops with one of [`Data::complaints`], about the operands.
    Fault(u32),
    Halt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Equal,
    Less,
    /// [`Test::Less`], of two bare Reals.
    RealLess,
    /// Whether the operand is this variant, which has parts.
    IsVariant(u32),
}

impl Program {
    /// The indices of the functions that the entries lead to, callees first. Entries are taken as they are run: values
    /// before the others.
    pub fn reachable(&self) -> Vec<usize> {
        let of =
            |is_value| self.entries.iter().filter(move |entry| (entry.purpose == Purpose::Value) == is_value);
        let roots = of(true).chain(of(false)).map(|entry| entry.code.index());
        graph::postorder(self.functions.len(), roots, |id| {
            self.functions[id].references().map(FunctionId::index)
        })
    }
}

impl Function {
    pub fn new_variable(&mut self) -> Variable {
        self.variable_count += 1;
        Variable(self.variable_count - 1)
    }

    pub fn new_block(&mut self, block: Block) -> BlockId {
        self.blocks.push(block);
        self.blocks.len() - 1
    }

    /// Statements and exits, with a long list of operands counting as several.
    pub fn size(&self) -> usize {
        let of = |operands: &[Operand]| 1 + operands.len() / 16;
        let exits = self.blocks.iter().map(|block| of(&block.exit.operands));
        self.statements().map(|statement| of(&statement.operands)).chain(exits).sum()
    }

    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.blocks.iter().flat_map(|block| &block.statements)
    }

    /// For each variable of an arranged function, whether it is a bare Real.
    pub fn bare_variables(&self) -> Vec<bool> {
        let mut is_bare = vec![false; self.variable_count as usize];
        for Block { statements, exit, .. } in &self.blocks {
            statements.iter().for_each(|it| is_bare[it.result.index()] = it.operation.gives_bare());
            if let Transfer::Jump(target) = exit.transfer {
                for (operand, parameter) in exit.operands.iter().zip(&self.blocks[target].parameters) {
                    is_bare[parameter.index()] = operand.variable().is_some_and(|it| is_bare[it.index()]);
                }
            }
        }
        is_bare
    }

    /// The functions that this one calls or makes closures of, once for each time.
    pub fn references(&self) -> impl Iterator<Item = FunctionId> {
        let in_statements = self.statements().filter_map(|statement| match statement.operation {
            Operation::Call(Callee::Known(id)) => Some(id),
            Operation::Make(Kind::Closure, id) => Some(FunctionId(id)),
            _ => None,
        });
        in_statements.chain(self.blocks.iter().filter_map(|block| match block.exit.transfer {
            Transfer::TailCall(Callee::Known(id)) => Some(id),
            _ => None,
        }))
    }
}

impl Block {
    /// The variables that it sets.
    pub fn definitions_mut(&mut self) -> impl Iterator<Item = &mut Variable> {
        self.parameters.iter_mut().chain(self.statements.iter_mut().map(|statement| &mut statement.result))
    }

    pub fn rename(&mut self, renamed: impl Fn(Variable) -> Variable) {
        self.definitions_mut().for_each(|variable| *variable = renamed(*variable));
        for operand in self.operands_mut() {
            *operand = operand.variable().map_or(*operand, |it| renamed(it).into());
        }
    }

    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.statements.iter().flat_map(|statement| &statement.operands).chain(&self.exit.operands)
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        self.statements
            .iter_mut()
            .flat_map(|statement| &mut statement.operands)
            .chain(&mut self.exit.operands)
    }
}

impl Exit {
    pub fn jump(target: BlockId, operands: Vec<Operand>, site: SiteId) -> Self {
        Self { transfer: Transfer::Jump(target), operands, site }
    }
}

impl Transfer {
    pub fn successors(mut self) -> impl DoubleEndedIterator<Item = BlockId> {
        self.targets().map(|target| target.copied()).into_iter().flatten()
    }

    pub fn successors_mut(&mut self) -> impl Iterator<Item = &mut BlockId> {
        self.targets().into_iter().flatten()
    }

    fn targets(&mut self) -> [Option<&mut BlockId>; 2] {
        match self {
            Transfer::Jump(target) => [Some(target), None],
            Transfer::Branch { yes: one, no: other, .. }
            | Transfer::Choice { first: one, alternative: other } => [Some(one), Some(other)],
            _ => [None, None],
        }
    }
}

impl Operation {
    /// Whether nothing is lost by leaving it out when its result is not used.
    pub fn is_removable(self) -> bool {
        use Operation::*;
        matches!(
            self,
            Cons | Head
                | Tail
                | Make(..)
                | Field(_)
                | NewBox { .. }
                | Content
                | Height
                | Primitive(self::Primitive::Before)
                | Real(_)
                | Wrap
                | Unwrap
        )
    }

    /// Whether its result is a bare Real.
    pub fn gives_bare(self) -> bool {
        match self {
            Operation::OnReals(primitive) => primitive != Primitive::Floor,
            Operation::Primitive(primitive) => matches!(primitive, Primitive::Divide | Primitive::Real),
            other => matches!(other, Operation::Real(_) | Operation::Unwrap),
        }
    }
}

impl Operand {
    pub fn variable(self) -> Option<Variable> {
        if let Operand::Variable(variable) = self { Some(variable) } else { None }
    }

    pub fn constant(self) -> Option<Value> {
        if let Operand::Constant(value) = self { Some(value) } else { None }
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Operand::Constant(value)
    }
}

impl From<Variable> for Operand {
    fn from(variable: Variable) -> Self {
        Operand::Variable(variable)
    }
}

impl Variable {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl FunctionId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}
