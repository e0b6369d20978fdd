//! Names inside definitions: bodies, expressions, patterns and types.

use rustc_hash::{FxHashMap, FxHashSet};

use super::package::{Inheritance, PackageScope};
use super::scope::Nested;
use super::{BindingId, BindingKind, Names};
use crate::Problem;
use crate::source::Span;
use crate::syntax::ast::*;

pub struct Resolver<'run, 'ast> {
    pub(super) package: PackageScope<'ast>,
    pub(super) names: &'run mut Names<'ast>,
    pub(super) problems: &'run mut Vec<Problem>,
    pub(super) locals: Nested<'ast, BindingId>,
    assumptions: Nested<'ast, &'ast TypeExpr>,
    /// The first binding of the innermost body. Bindings are numbered in order, so all later ones are that
    /// body's too.
    first_of_body: BindingId,
    /// The functions, lambdas and loops around the current place, outermost first.
    enclosures: Vec<Enclosure>,
    /// The named definitions around the current place, outermost first.
    definitions: Vec<BindingId>,
    /// The latest binding of each local name in this declaration, in scope or not.
    pub(super) past_locals: FxHashMap<&'ast str, Span>,
    /// For each body around the current place, its items from the current one on.
    pub(super) items_left: Vec<&'ast [Item]>,
    /// Unknown names that have had their message.
    pub(super) reported: FxHashSet<&'ast str>,
    /// The index in `problems` of the latest error about a name that lacks its `?`.
    pub latest_missing_binder: Option<usize>,
}

/// Code that becomes a function of its own, and so must be given the outer names that it uses.
struct Enclosure {
    /// The first binding that is made inside. Any local binding with a lower number has to be captured.
    first_inner: BindingId,
    captures: Vec<BindingId>,
    captured: FxHashSet<BindingId>,
}

impl<'run, 'ast> Resolver<'run, 'ast> {
    pub fn new(
        Inheritance { scope: package, assumptions }: Inheritance<'ast>,
        names: &'run mut Names<'ast>,
        problems: &'run mut Vec<Problem>,
    ) -> Self {
        Self {
            package,
            names,
            problems,
            locals: Nested::new(),
            assumptions,
            first_of_body: BindingId(0),
            enclosures: Vec::new(),
            definitions: Vec::new(),
            past_locals: FxHashMap::default(),
            items_left: Vec::new(),
            reported: FxHashSet::default(),
            latest_missing_binder: None,
        }
    }

    pub fn declarations(mut self, declarations: &'ast [Declaration]) -> Inheritance<'ast> {
        for declaration in declarations {
            self.past_locals = FxHashMap::default();
            match declaration {
                Declaration::Definition(definition) => {
                    let id = self.names.at[&definition.name.span];
                    self.names.binding_mut(id).assumed = self.assumptions.get(&definition.name.text);
                    self.definitions.push(id);
                    self.definition_body(definition);
                    self.definitions.pop();
                }
                Declaration::Assume(assume) => self.assume(assume),
                Declaration::Example(body) | Declaration::Execute { body, .. } => self.expr(body),
                Declaration::Expect(expect) => self.type_expr(&expect.expected),
                Declaration::Type(declaration) => match &declaration.kind {
                    TypeDeclarationKind::Abbrev(meaning) => self.type_expr(meaning),
                    TypeDeclarationKind::Species(variants) => {
                        variants
                            .iter()
                            .flat_map(|variant| &variant.parts)
                            .for_each(|part| self.type_expr(&part.written));
                    }
                },
                Declaration::Import(_) | Declaration::Broken(_) => {}
            }
        }
        Inheritance { scope: self.package, assumptions: self.assumptions }
    }

    fn definition_body(&mut self, definition: &'ast Definition) {
        match &definition.kind {
            DefinitionKind::Value(value) => self.expr(value),
            DefinitionKind::Var(var) => var.sizes.iter().chain([&var.initial]).for_each(|it| self.expr(it)),
            DefinitionKind::Function(function) => self.function(function, true),
        }
    }

    fn assume(&mut self, assume: &'ast Assume) {
        self.type_expr(&assume.assumed);
        assume.names.iter().for_each(|name| self.assumptions.insert(&name.text, &assume.assumed));
    }

    /// The names that `inside` binds can be used to the end of `extent`.
    fn scoped(&mut self, extent: Span, inside: impl FnOnce(&mut Self)) {
        let (locals, assumptions) = (self.locals.height(), self.assumptions.height());
        let outer = self.first_of_body;
        self.first_of_body = self.next_binding();
        inside(self);
        self.first_of_body = outer;
        self.names.scopes.extend(self.locals.since(locals).map(|id| (id, extent)));
        self.locals.forget_since(locals);
        self.assumptions.forget_since(assumptions);
    }

    fn enclosed(&mut self, key: Span, inside: impl FnOnce(&mut Self)) {
        let first_inner = self.next_binding();
        self.enclosures.push(Enclosure { first_inner, captures: Vec::new(), captured: FxHashSet::default() });
        inside(self);
        let captures = self.enclosures.pop().map(|enclosure| enclosure.captures);
        self.names.captures.insert(key, captures.unwrap_or_default());
    }

    fn next_binding(&self) -> BindingId {
        BindingId(self.names.bindings.len() as u32)
    }

    fn items(&mut self, items: &'ast [Item]) {
        for (index, item) in items.iter().enumerate() {
            self.items_left.push(&items[index..]);
            self.item(item);
            self.items_left.pop();
        }
    }

    fn item(&mut self, item: &'ast Item) {
        match item {
            Item::Definition(definition) if let Some(clause) = self.meant_as_match(definition) => {
                self.let_for_match(definition, clause)
            }
            Item::Definition(definition @ Definition { name, kind: DefinitionKind::Function(_) }) => {
                let id = self.bind(name, BindingKind::Local(definition));
                self.definitions.push(id);
                self.enclosed(name.span, |this| this.definition_body(definition));
                self.definitions.pop();
            }
            Item::Definition(definition) => {
                self.definition_body(definition);
                self.bind(&definition.name, BindingKind::Local(definition));
            }
            Item::Assume(assume) => self.assume(assume),
            Item::Match(pattern, value) => {
                self.expr(value);
                self.pattern(pattern, self.next_binding());
            }
            Item::Extract(extract) => {
                self.expr(&extract.source);
                extract.targets().for_each(|target| self.pattern(target, self.next_binding()));
            }
            Item::Expr(expr) => self.expr(expr),
            Item::Broken(broken) => broken.names.iter().for_each(|name| self.bind_broken(name, name.span)),
        }
    }

    fn bind_broken(&mut self, name: &'ast Name, span: Span) {
        let id = self.names.declare(&Name { span, ..name.clone() }, BindingKind::Broken);
        self.locals.insert(&name.text, id);
    }

    /// `Let int ?x = value.` reads as a function named `int`. If `int` is a variant, and `value` has no use for a new
    /// `x`, it was meant as a pattern.
    fn meant_as_match(&self, definition: &'ast Definition) -> Option<&'ast Clause> {
        let DefinitionKind::Function(Function { clauses, .. }) = &definition.kind else { return None };
        let existing = self.names.binding(self.package.values.get(&definition.name.text)?.meaning);
        let (BindingKind::Variant { parts: [_, ..], .. }, [clause]) = (existing.kind, &clauses[..]) else {
            return None;
        };
        let ([parts], None, false) = (&clause.parameters[..], &clause.guard, self.package.is_probe) else {
            return None;
        };
        let new = FxHashSet::from_iter(
            parts.binders().into_iter().filter(|it| !self.is_known(it)).map(|it| &it.text),
        );
        let mut uses_new = false;
        clause.body.each_within(&mut |it| {
            uses_new |= matches!(&it.kind, ExprKind::Name(name) if new.contains(&name.text))
        });
        (!uses_new).then_some(clause)
    }

    fn let_for_match(&mut self, definition: &'ast Definition, clause: &'ast Clause) {
        let (name, head, title) = (&definition.name, clause.head, "Put the pattern in parentheses");
        self.problems.push(
            Problem::error(format!("a `Let` would define a function named `{}`", name.text))
                .label(name.span, "this is a variant")
                .help("To take a value apart, write `Match` in place of `Let`, or put the pattern in parentheses.")
                .fix(title, head.at_start(), "(")
                .fix(title, Span { start: head.end, ..head }, ")"),
        );
        // The function gets no name, so that the variant and the pattern's names mean what they were meant to.
        self.names.declare(name, BindingKind::Local(definition));
        self.enclosed(name.span, |this| this.definition_body(definition));
        clause.parameters[0].binders().into_iter().for_each(|it| self.bind_broken(it, it.span.at_start()));
    }

    fn function(&mut self, function: &'ast Function, has_parameters: bool) {
        for clause in &function.clauses {
            self.scoped(clause.guard.as_ref().unwrap_or(&clause.body).span, |this| {
                let first = this.next_binding();
                for parameter in &clause.parameters {
                    this.pattern(parameter, first);
                    if has_parameters {
                        this.warn_of_bare_parameters(parameter, function.clauses.len() == 1);
                    }
                }
                if let Some(guard) = &clause.guard {
                    let matched = first.0 as usize..this.names.bindings.len();
                    this.expr(guard);
                    this.names.bindings[matched].iter_mut().for_each(|it| it.is_only_for_body = !it.is_used);
                }
                this.expr(&clause.body);
            });
        }
    }

    fn exprs(&mut self, exprs: impl IntoIterator<Item = &'ast Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn expr(&mut self, expr: &'ast Expr) {
        use ExprKind::*;
        match &expr.kind {
            Literal(_) | InfixValue(..) | PrefixValue(..) | Fail | Broken => {}
            Name(name) => self.use_value(name),
            List(members) | Tuple(members) | Stream(members) => self.exprs(members),
            Copy(original, replacements) => {
                self.expr(original);
                for (part, value) in replacements {
                    self.use_part(part);
                    self.expr(value);
                }
            }
            Lambda(function) => self.enclosed(function.clauses[0].head, |this| this.function(function, true)),
            Apply(function, arguments) => self.exprs([&**function].into_iter().chain(arguments)),
            Call(procedure, argument) => {
                self.use_value(procedure);
                self.expr(argument);
            }
            Prefix(_, _, inner) | NewBox(_, inner) | Test(inner) | Collect(inner) | Unique(inner) => {
                self.expr(inner)
            }
            Chain(first, links) => {
                self.expr(first);
                for link in links {
                    if let Infix::Named(name) = &link.operator {
                        self.use_value(name);
                    }
                    self.expr(&link.operand);
                }
            }
            Body(items) => self.scoped(expr.span, |this| this.items(items)),
            Assign(target, value) => self.exprs([&**target, value]),
            If(it) => self.exprs([&it.condition, &it.then].into_iter().chain(&it.otherwise)),
            Try(it) => {
                self.scoped(it.then.as_ref().map_or(expr.span, |then| then.span), |this| {
                    this.items(&it.attempt);
                    this.exprs(&it.then);
                });
                self.exprs(&it.otherwise);
            }
            Choose(it) => self.exprs(it.cases.iter().flat_map(|(condition, body)| [condition, body])),
            ChooseMatching(subject, cases) => {
                self.expr(subject);
                self.function(cases, false);
            }
            For(it) => {
                self.expr(&it.members);
                self.enclosed(it.keyword, |this| {
                    this.scoped(it.body.span, |this| {
                        this.pattern(&it.pattern, this.next_binding());
                        this.expr(&it.body);
                    });
                });
            }
            While(it) => self.enclosed(it.keyword, |this| this.exprs([&it.condition, &it.body])),
        }
    }

    /// Resolves a pattern. The bindings numbered `first` or higher were made earlier in the same pattern.
    fn pattern(&mut self, pattern: &'ast Pattern, first: BindingId) {
        match &pattern.kind {
            PatternKind::Any | PatternKind::Literal(_) => {}
            PatternKind::Bind(name) => match self.locals.get(&name.text) {
                Some(earlier) if earlier >= first => self.record_use(name, earlier),
                _ => drop(self.bind(name, BindingKind::Matched)),
            },
            PatternKind::Name(name) if self.is_known(name) => self.use_value(name),
            PatternKind::Name(name) => {
                self.report_unbound_in_pattern(name);
                self.bind(name, BindingKind::Matched);
            }
            PatternKind::Variant(name, parts) => {
                self.use_value(name);
                self.pattern(parts, first);
            }
            PatternKind::List(members) | PatternKind::Tuple(members) => {
                members.iter().for_each(|member| self.pattern(member, first));
            }
            PatternKind::Sequence(fronts, rest) => {
                fronts.iter().map(Front::pattern).chain([&**rest]).for_each(|part| self.pattern(part, first));
            }
        }
    }

    fn type_expr(&mut self, written: &'ast TypeExpr) {
        match &written.kind {
            TypeExprKind::Named(name, arguments) => {
                self.use_type(name);
                arguments.iter().for_each(|argument| self.type_expr(argument));
            }
            TypeExprKind::Variable(_) => {}
            TypeExprKind::List(inner) | TypeExprKind::Box(inner) => self.type_expr(inner),
            TypeExprKind::Tuple(members) => members.iter().for_each(|member| self.type_expr(member)),
            TypeExprKind::Function(parameter, result) => {
                self.type_expr(parameter);
                self.type_expr(result);
            }
        }
    }

    fn bind(&mut self, name: &'ast Name, kind: BindingKind<'ast>) -> BindingId {
        self.refuse_variant_as_name(name);
        let id = self.names.declare(name, kind);
        let binding = self.names.binding_mut(id);
        binding.assumed = self.assumptions.get(&name.text);
        binding.hides =
            self.locals.get(&name.text).or_else(|| Some(self.package.values.get(&name.text)?.meaning));
        binding.hides_outer = binding.hides.is_some_and(|old| old < self.first_of_body);
        self.locals.insert(&name.text, id);
        self.past_locals.insert(&name.text, name.span);
        id
    }

    fn is_known(&self, name: &Name) -> bool {
        self.locals.get(&name.text).is_some() || self.package.values.get(&name.text).is_some()
    }

    fn use_value(&mut self, name: &'ast Name) {
        if let Some(id) = self.locals.get(&name.text) {
            self.record_use(name, id);
        } else if let Some(entry) = self.package.values.get(&name.text) {
            if !self.is_ambiguous(name, entry) {
                self.record_use(name, entry.meaning);
            }
        } else {
            self.report_unknown_value(name);
        }
    }

    /// Resolves the name of a part, as in `s{pc := 1}`. A local name that is spelt the same does not hide it.
    fn use_part(&mut self, name: &'ast Name) {
        match self.package.values.get(&name.text).filter(|entry| self.names.binding(entry.meaning).is_part())
        {
            Some(entry) if self.is_ambiguous(name, entry) => {}
            Some(entry) => self.record_use(name, entry.meaning),
            None => self.report_unknown_part(name),
        }
    }

    fn use_type(&mut self, name: &'ast Name) {
        match self.package.types.get(&name.text) {
            Some(entry) if self.is_ambiguous(name, entry) => {}
            Some(entry) => drop(self.names.type_at.insert(name.span, entry.meaning)),
            None => self.report_unknown_type(name),
        }
    }

    fn record_use(&mut self, name: &Name, id: BindingId) {
        self.names.at.insert(name.span, id);
        let binding = self.names.binding_mut(id);
        binding.is_used |= !self.definitions.contains(&id);
        if binding.is_local() {
            for enclosure in self.enclosures.iter_mut().rev() {
                if id >= enclosure.first_inner || !enclosure.captured.insert(id) {
                    break;
                }
                enclosure.captures.push(id);
            }
        } else if let (BindingKind::TopLevel(_), Some(&user)) = (binding.kind, self.definitions.first()) {
            self.names.binding_mut(user).uses.push(id);
        }
    }
}
