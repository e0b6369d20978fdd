//! The syntax tree.
//!
//! Bodies and chains of operators are flat, so the tree's depth follows the nesting of brackets and
//! constructs alone. Later phases keep what they learn in tables keyed by span.

use std::rc::Rc;

use num_bigint::BigInt;

use crate::source::Span;

#[derive(Debug, Default)]
pub struct Package {
    pub declarations: Vec<Declaration>,
    /// How many of the declarations stand in the `export` part, if there is one.
    pub exported: Option<usize>,
    /// The point just before the first declaration.
    pub start: Span,
    /// The code of each top-level construct, and how many of the declarations it holds: `Let a = 1; b = 2.` has two.
    pub constructs: Vec<(Span, usize)>,
}

impl Package {
    /// Whether a declaration could not be read.
    pub fn has_gap(&self) -> bool {
        self.declarations.iter().any(|it| matches!(it, Declaration::Broken(_)))
    }
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Rc<str>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Declaration {
    Definition(Definition),
    Assume(Assume),
    Example(Expr),
    Import(Name),
    Expect(Expect),
    Type(TypeDeclaration),
    Execute { keyword: Span, body: Expr },
    Broken(Broken),
}

/// Code that could not be parsed. The names that it may define count as defined, so that their uses are not
/// reported as further errors.
#[derive(Debug)]
pub struct Broken {
    pub names: Vec<Name>,
    pub may_import: bool,
}

#[derive(Debug)]
pub struct Definition {
    pub name: Name,
    pub kind: DefinitionKind,
}

#[derive(Debug)]
pub enum DefinitionKind {
    Value(Expr),
    Var(Var),
    Function(Function),
}

#[derive(Debug)]
pub struct Var {
    pub sharing: Sharing,
    /// The sizes in `Var b(n, m) all := 0.`: none for one box, one for a list, and two for a list of lists.
    pub sizes: Vec<Expr>,
    pub initial: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    Shared,
    Nonshared,
}

/// The cases of a function, a procedure or a `Choose matching`. Only a `Choose` may have none.
#[derive(Debug)]
pub struct Function {
    pub all: bool,
    /// Whether it is defined by `Define{memo}`.
    pub is_remembered: bool,
    pub clauses: Vec<Clause>,
}

#[derive(Debug)]
pub struct Clause {
    /// From the name, if there is one, to the last pattern.
    pub head: Span,
    pub parameters: Vec<Pattern>,
    pub guard: Option<Expr>,
    pub body: Expr,
}

#[derive(Debug)]
pub struct Assume {
    pub names: Vec<Name>,
    pub assumed: TypeExpr,
}

#[derive(Debug)]
pub struct Expect {
    pub name: Name,
    pub expected: TypeExpr,
    pub description: Option<String>,
}

#[derive(Debug)]
pub struct TypeDeclaration {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub kind: TypeDeclarationKind,
}

#[derive(Debug)]
pub enum TypeDeclarationKind {
    Abbrev(TypeExpr),
    Species(Vec<Variant>),
}

#[derive(Debug)]
pub struct Variant {
    pub name: Name,
    pub parts: Vec<Part>,
}

#[derive(Debug)]
pub struct Part {
    pub name: Option<Name>,
    pub written: TypeExpr,
}

#[derive(Debug)]
pub struct TypeExpr {
    pub kind: TypeExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum TypeExprKind {
    Named(Name, Vec<TypeExpr>),
    Variable(Name),
    List(Box<TypeExpr>),
    Box(Box<TypeExpr>),
    Tuple(Vec<TypeExpr>),
    Function(Box<TypeExpr>, Box<TypeExpr>),
}

/// One step of a body. `a | s` is stored as `s`, then `a`.
#[derive(Debug)]
pub enum Item {
    Definition(Definition),
    Assume(Assume),
    Match(Pattern, Expr),
    Extract(Extract),
    Expr(Expr),
    Broken(Broken),
}

#[derive(Debug)]
pub struct Extract {
    pub items: Vec<ExtractItem>,
    pub source: Expr,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExtractItem {
    Text(String),
    /// `$(?x)` or `$(?)`.
    Value(Pattern),
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Literal(Literal),
    Name(Name),
    /// `(+)`, with the operator's span.
    InfixValue(Infix, Span),
    /// `(!)`, with the operator's span.
    PrefixValue(Prefix, Span),
    List(Vec<Expr>),
    /// With no members, `()`.
    Tuple(Vec<Expr>),
    /// `s{name := value, ...}`. Of two values for one part, the later counts.
    Copy(Box<Expr>, Vec<(Name, Expr)>),
    Lambda(Box<Function>),
    /// A function and its arguments, one after another.
    Apply(Box<Expr>, Vec<Expr>),
    /// A procedure and its argument.
    Call(Name, Box<Expr>),
    /// The operator, its span and its operand.
    Prefix(Prefix, Span, Box<Expr>),
    /// Operands joined by operators of one precedence.
    Chain(Box<Expr>, Vec<Link>),
    Body(Vec<Item>),
    NewBox(Sharing, Box<Expr>),
    Assign(Box<Expr>, Box<Expr>),
    /// `{condition}`.
    Test(Box<Expr>),
    /// `<false>`, or a literal `{false}`.
    Fail,
    Collect(Box<Expr>),
    Unique(Box<Expr>),
    Stream(Vec<Expr>),
    If(Box<If>),
    Try(Box<Try>),
    Choose(Choose),
    ChooseMatching(Box<Expr>, Function),
    For(Box<For>),
    While(Box<While>),
    Broken,
}

#[derive(Debug)]
pub struct If {
    pub condition: Expr,
    pub then: Expr,
    pub otherwise: Option<Expr>,
}

#[derive(Debug)]
pub struct Try {
    /// These are items rather than one expression, because the code after `then` can use the names that they
    /// bind.
    pub attempt: Vec<Item>,
    pub then: Option<Expr>,
    pub otherwise: Option<Expr>,
}

#[derive(Debug)]
pub struct Choose {
    pub all: bool,
    /// Conditions and bodies. `else` has the condition `true`.
    pub cases: Vec<(Expr, Expr)>,
}

#[derive(Debug)]
pub struct For {
    pub keyword: Span,
    pub pattern: Pattern,
    pub members: Expr,
    pub body: Expr,
}

#[derive(Debug)]
pub struct While {
    pub keyword: Span,
    pub condition: Expr,
    pub body: Expr,
}

#[derive(Debug)]
pub struct Link {
    pub operator: Infix,
    pub span: Span,
    pub operand: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Integer(BigInt),
    Real(f64),
    Boolean(bool),
    Char(char),
    Text(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    Content,
    Text,
    Negate,
    Not,
}

#[derive(Clone, Debug)]
pub enum Infix {
    Index,
    Power,
    Multiply,
    Divide,
    Add,
    Subtract,
    Distance,
    Pad,
    /// `_f_`.
    Named(Name),
    Cons,
    Join,
    Compare(Comparison),
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

#[derive(Debug)]
pub struct Pattern {
    pub kind: PatternKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum PatternKind {
    Any,
    Bind(Name),
    Literal(Literal),
    /// A variant with no parts, or a value to compare with.
    Name(Name),
    Variant(Name, Box<Pattern>),
    List(Vec<Pattern>),
    Tuple(Vec<Pattern>),
    /// A list, as the patterns for its front followed by the pattern for the rest, as in `?a :: ?b :: ?rest`.
    Sequence(Vec<Front>, Box<Pattern>),
}

#[derive(Debug)]
pub enum Front {
    /// `p ::`
    Member(Pattern),
    /// `p ++`
    Segment(Pattern),
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        Self { kind, span }
    }

    pub fn unit(span: Span) -> Self {
        Self::new(ExprKind::Tuple(Vec::new()), span)
    }

    /// The expression that gives this one's value: a body's last item, or else itself.
    pub fn result(&self) -> &Expr {
        match &self.kind {
            ExprKind::Body(items) if let Some(Item::Expr(last)) = items.last() => last.result(),
            _ => self,
        }
    }
}

impl Extract {
    /// The patterns that receive what is read.
    pub fn targets(&self) -> impl Iterator<Item = &Pattern> {
        self.items.iter().filter_map(|it| if let ExtractItem::Value(it) = it { Some(it) } else { None })
    }
}

impl Pattern {
    /// Whether it has only `?`s and names for what it matches, perhaps in tuples.
    pub fn always_fits(&self) -> bool {
        match &self.kind {
            PatternKind::Any | PatternKind::Bind(_) => true,
            PatternKind::Tuple(members) => members.iter().all(Self::always_fits),
            _ => false,
        }
    }

    /// Each `?name` in it.
    pub fn binders(&self) -> Vec<&Name> {
        match &self.kind {
            PatternKind::Any | PatternKind::Literal(_) | PatternKind::Name(_) => Vec::new(),
            PatternKind::Bind(name) => vec![name],
            PatternKind::Variant(_, parts) => parts.binders(),
            PatternKind::List(members) | PatternKind::Tuple(members) => {
                members.iter().flat_map(Self::binders).collect()
            }
            PatternKind::Sequence(fronts, rest) => {
                fronts.iter().map(Front::pattern).chain([&**rest]).flat_map(Self::binders).collect()
            }
        }
    }
}

impl Front {
    pub fn pattern(&self) -> &Pattern {
        let (Front::Member(pattern) | Front::Segment(pattern)) = self;
        pattern
    }
}

impl Prefix {
    pub fn spelling(self) -> &'static str {
        match self {
            Prefix::Content => "!",
            Prefix::Text => "$",
            Prefix::Negate => "-",
            Prefix::Not => "not",
        }
    }
}

impl Infix {
    pub fn groups_right(&self) -> bool {
        matches!(self, Infix::Power | Infix::Cons | Infix::Join | Infix::And | Infix::Or)
    }

    pub fn spelling(&self) -> &str {
        match self {
            Infix::Index => "#",
            Infix::Power => "^",
            Infix::Multiply => "*",
            Infix::Divide => "/",
            Infix::Add => "+",
            Infix::Subtract => "-",
            Infix::Distance => "--",
            Infix::Pad => "$$",
            Infix::Named(name) => &name.text,
            Infix::Cons => "::",
            Infix::Join => "++",
            Infix::Compare(comparison) => comparison.spelling(),
            Infix::And => "and",
            Infix::Or => "or",
        }
    }
}

impl Comparison {
    pub fn spelling(self) -> &'static str {
        match self {
            Comparison::Equal => "==",
            Comparison::NotEqual => "=/=",
            Comparison::Less => "<",
            Comparison::LessEqual => "<=",
            Comparison::Greater => ">",
            Comparison::GreaterEqual => ">=",
        }
    }
}
