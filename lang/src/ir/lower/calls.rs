//! Calls. One that names its function and gives all its arguments is direct; others use closures.

use super::Lowering;
use super::builder::Destination;
use super::functions::Known;
use crate::builtin::Builtin;
use crate::ir::{
    Callee, ClosureSource, Complaint, FunctionId, Operand, Operation, Primitive, Tracing, Transfer, Watch,
};
use crate::names::BindingKind;
use crate::source::Span;
use crate::syntax::ast::{Definition, DefinitionKind, Expr, Infix, Name, Prefix};
use crate::value::{Kind, Value};

/// Something that can be called without a closure. Operators come with their own spans.
pub enum Callable<'ast> {
    Function(Known),
    Primitive(Primitive, &'static [usize]),
    Each,
    Guessed,
    /// `abs`, with the span of its name.
    Abs(Span),
    /// Its number, and how many parts it has.
    Variant(u32, [usize; 1]),
    /// A named part, or a size of a matrix, by its place among the fields.
    Part(u32),
    Infix(&'ast Infix, Span),
    Prefix(Prefix, Span),
}

impl Callable<'_> {
    /// How many operands each curried argument makes.
    fn widths(&self) -> &[usize] {
        match self {
            Callable::Function(known) => &known.widths,
            Callable::Primitive(_, widths) => widths,
            Callable::Variant(_, parts) => parts,
            Callable::Infix(..) | Callable::Guessed => &[2],
            Callable::Each | Callable::Abs(_) | Callable::Part(_) | Callable::Prefix(..) => &[1],
        }
    }
}

impl<'ast> Lowering<'_, 'ast> {
    pub(super) fn name(&mut self, name: &Name) -> Operand {
        if let Some(callable) = self.callable(name) {
            return self.closure(&callable, name.span);
        }
        let id = self.binding(name);
        let binding = self.names.binding(id);
        match binding.kind {
            BindingKind::Matched | BindingKind::Local(_) => self.builder.values[&id],
            BindingKind::TopLevel(_) => {
                let global = self.global(id);
                self.emit(Operation::LoadGlobal(global), [], name.span)
            }
            BindingKind::Variant { number, .. } => Value::variant(number).into(),
            BindingKind::Builtin(Builtin::Constant(value)) => value.into(),
            BindingKind::Builtin(Builtin::IsTraced) => Value::boolean(self.traces(Tracing::Steps)).into(),
            BindingKind::Builtin(Builtin::Primitive(primitive, [])) => {
                self.primitive(primitive, [], name.span)
            }
            _ => self.joined(|this, _| {
                let complaint =
                    Complaint::Undefined { name: name.text.to_string(), expected: binding.name.span };
                this.fault(complaint, [], name.span);
            }),
        }
    }

    pub(super) fn call(
        &mut self,
        name: &Name,
        arguments: &'ast [Expr],
        span: Span,
        destination: Destination,
    ) {
        let Some(callable) = self.callable(name).filter(|it| it.widths().len() <= arguments.len()) else {
            let function = self.name(name);
            return self.apply(function, arguments, span, destination);
        };
        if let (Callable::Each, [members]) = (&callable, arguments)
            && let Some(range) = self.range(members)
        {
            let member = self.each_in_range(range, span);
            return self.send(member, destination, span);
        }
        let (own, rest) = arguments.split_at(callable.widths().len());
        let mut operands: Vec<Operand> =
            own.iter().zip(callable.widths()).flat_map(|(it, &width)| self.spread(it, width)).collect();
        operands.extend(self.captures_of(&callable));
        if rest.is_empty() {
            return self.invoke(&callable, operands, span, destination);
        }
        let function = self.joined(|this, join| this.invoke(&callable, operands, span, join));
        self.apply(function, rest, span, destination);
    }

    /// `a _name_ b`.
    pub(super) fn call_with_pair(
        &mut self,
        name: &Name,
        pair: [Operand; 2],
        span: Span,
        destination: Destination,
    ) {
        if let Some(callable) = self.callable(name).filter(|it| it.widths() == [2]) {
            let operands = [&pair[..], &self.captures_of(&callable)].concat();
            return self.invoke(&callable, operands, span, destination);
        }
        let operands = vec![self.name(name), self.tuple(&pair, span)];
        self.call_to(Callee::ANY_CLOSURE, operands, span, destination);
    }

    pub(super) fn invoke(
        &mut self,
        callable: &Callable,
        operands: Vec<Operand>,
        span: Span,
        destination: Destination,
    ) {
        let value = match *callable {
            // The frame that calls the library stays, so that a fault there has a place in the user's
            // code. Space stays bounded: the library never calls back in tail position.
            Callable::Function(ref known) if known.is_library && !self.is_in_library => {
                self.call_library(known, operands, span)
            }
            Callable::Function(ref known) => {
                return self.call_to(Callee::Known(known.code), operands, span, destination);
            }
            Callable::Infix(&Infix::Compare(comparison), at) => {
                return self.compare(comparison, [operands[0], operands[1]], [at, span], destination);
            }
            Callable::Infix(operator, at) => self.infix(operator, at, [operands[0], operands[1]], span),
            Callable::Prefix(operator, at) => self.prefix(operator, at, operands[0], span),
            Callable::Primitive(primitive @ (Primitive::Write | Primitive::Writeln), _) => {
                self.primitive(primitive, operands, span);
                self.watch(Watch::Printed, [], span);
                Value::UNIT.into()
            }
            Callable::Primitive(primitive, _) if primitive.assigns() => {
                self.primitive(primitive, operands.clone(), span);
                self.watch(Watch::TableChanged, operands, span);
                Value::UNIT.into()
            }
            Callable::Primitive(Primitive::SharedTable, _) => {
                let table = self.primitive(Primitive::SharedTable, operands, span);
                self.watch_made(table, span)
            }
            Callable::Primitive(primitive @ (Primitive::Sqrt | Primitive::Floor), _) => {
                self.on_reals(primitive, &operands, span)
            }
            Callable::Primitive(primitive, _) => {
                self.wrapped(Operation::Primitive(primitive), operands, span)
            }
            Callable::Abs(at) => self.operator(Primitive::Abs, at, operands, span),
            Callable::Each => {
                self.forking((Operation::EachMember, &operands), self.way_of(span), span, |_, it| it)
            }
            Callable::Guessed => self.watch(Watch::Guessed, operands, span),
            Callable::Variant(number, _) => self.emit(Operation::Make(Kind::Variant, number), operands, span),
            Callable::Part(index) => self.emit(Operation::Field(index), operands, span),
        };
        self.send(value, destination, span);
    }

    /// The callable as a value. Faults inside built-in and library code are shown at `span`.
    pub(super) fn closure(&mut self, callable: &Callable, span: Span) -> Operand {
        let captures = self.captures_of(callable);
        let code = match callable {
            Callable::Function(known) if !known.is_library => {
                self.wrappers.get(&known.code).copied().unwrap_or_else(|| {
                    let code = self.wrapper(callable, captures.len(), 0, span);
                    *self.wrappers.entry(known.code).or_insert(code)
                })
            }
            _ => self.wrapper(callable, captures.len(), 0, span),
        };
        self.emit(Operation::Make(Kind::Closure, code.0), captures, span)
    }

    /// The code of a closure that holds the callable's captures and its first `taken` arguments.
    fn wrapper(&mut self, callable: &Callable, capture_count: usize, taken: usize, span: Span) -> FunctionId {
        let code = self.new_function("closure");
        let source = match callable {
            // All its uses share one closure's code.
            Callable::Function(known) if !known.is_library => known.place,
            _ => span,
        };
        self.program.data.closures.push((ClosureSource::Applied(source, taken), code));
        if self.is_too_large() {
            return code;
        }
        self.write_function(code, |this| {
            let (closure, argument) = (this.parameter_of(0), this.parameter_of(0));
            let mut held = this.fields(closure, capture_count + taken, span);
            held.push(argument);
            if taken + 1 < callable.widths().len() {
                let next = this.wrapper(callable, capture_count, taken + 1, span);
                let closure = this.emit(Operation::Make(Kind::Closure, next.0), held, span);
                return this.send(closure, Destination::Return, span);
            }
            let (captures, arguments) = held.split_at(capture_count);
            let mut operands: Vec<Operand> = arguments
                .iter()
                .zip(callable.widths())
                .flat_map(|(&it, &width)| this.members(it, width, span))
                .collect();
            operands.extend(captures);
            this.invoke(callable, operands, span, Destination::Return);
        });
        code
    }

    fn callable(&mut self, name: &Name) -> Option<Callable<'ast>> {
        let id = self.binding(name);
        let binding = self.names.binding(id);
        match binding.kind {
            BindingKind::TopLevel(Definition { kind: DefinitionKind::Function(function), .. }) => {
                Some(Callable::Function(self.top_level(id, function)))
            }
            BindingKind::Local(_) if binding.is_local_function() => {
                Some(Callable::Function(self.known[&id].clone()))
            }
            BindingKind::Variant { number, parts, .. } if !parts.is_empty() => {
                Some(Callable::Variant(number, [parts.len()]))
            }
            BindingKind::Part { index, .. } => Some(Callable::Part(index)),
            BindingKind::Builtin(Builtin::Primitive(Primitive::Abs, _)) => Some(Callable::Abs(name.span)),
            BindingKind::Builtin(Builtin::Field(index)) => Some(Callable::Part(index)),
            BindingKind::Builtin(Builtin::Each) => Some(Callable::Each),
            BindingKind::Builtin(Builtin::Guessed) => Some(Callable::Guessed),
            BindingKind::Builtin(Builtin::Primitive(primitive, widths @ [_, ..])) => {
                Some(Callable::Primitive(primitive, widths))
            }
            _ => None,
        }
    }

    fn captures_of(&self, callable: &Callable) -> Vec<Operand> {
        if let Callable::Function(known) = callable {
            self.captured_values(&known.captures)
        } else {
            Vec::new()
        }
    }

    /// Calls a closure with one argument after another.
    pub(super) fn apply(
        &mut self,
        mut function: Operand,
        arguments: &'ast [Expr],
        span: Span,
        destination: Destination,
    ) {
        let Some((last, earlier)) = arguments.split_last() else { return };
        for argument in earlier {
            let argument = self.value(argument);
            function = self.emit(Operation::Call(Callee::ANY_CLOSURE), [function, argument], span);
        }
        let operands = vec![function, self.value(last)];
        self.call_to(Callee::ANY_CLOSURE, operands, span, destination);
    }

    fn call_to(&mut self, callee: Callee, operands: Vec<Operand>, span: Span, destination: Destination) {
        if destination == Destination::Return {
            return self.exit(Transfer::TailCall(callee), operands, span);
        }
        let result = self.emit(Operation::Call(callee), operands, span);
        self.send(result, destination, span);
    }
}
