//! The run-time checks that `Natural` asks for.

use super::Lowering;
use super::builder::Destination;
use super::cases::Subject;
use crate::ir::{Callee, ClosureSource, Complaint, Operand, Operation, Test, Transfer};
use crate::names::BindingId;
use crate::source::Span;
use crate::types::Naturals;
use crate::value::{Kind, Value};

impl Lowering<'_, '_> {
    /// Checks the value that `id` is being bound to against its `Assume`.
    pub(super) fn check_assumption(&mut self, id: BindingId, value: Operand) {
        let binding = self.names.binding(id);
        if let (Some(naturals), Some(assumed)) = (self.typing.assumed_naturals.get(&id), binding.assumed) {
            let complaint = Complaint::Negative {
                name: binding.name.text.to_string(),
                is_parameter: false,
                stated: assumed.span,
            };
            self.check_naturals(naturals, &[value], &complaint, binding.name.span);
        }
    }

    /// Checks the arguments of `function` against its `Expect`.
    pub(super) fn check_parameters(&mut self, function: BindingId, arguments: &[Subject], span: Span) {
        for (index, argument) in arguments.iter().enumerate() {
            self.check_parameter(function, index, argument.operands(), span);
        }
    }

    /// Whether the `Expect` of `function` calls for checks after its first `taken` arguments.
    pub(super) fn has_later_checks(&self, function: BindingId, taken: usize) -> bool {
        self.typing.expected_naturals.get(&function).is_some_and(|parameters| parameters.len() > taken)
    }

    /// `rest`, which is `function` after `taken` arguments, made to check those that are still to come.
    pub(super) fn checking_later_parameters(
        &mut self,
        function: BindingId,
        taken: usize,
        rest: Operand,
    ) -> Operand {
        if !self.has_later_checks(function, taken) || self.is_too_large() {
            return rest;
        }
        let name = &self.names.binding(function).name;
        let code = self.new_function(&name.text);
        self.program.data.closures.push((ClosureSource::Checked(name.span, taken), code));
        self.write_function(code, |this| {
            let (closure, argument) = (this.parameter_of(0), this.parameter_of(0));
            this.check_parameter(function, taken, &[argument], name.span);
            let rest = this.emit(Operation::Field(0), [closure], name.span);
            if !this.has_later_checks(function, taken + 1) {
                return this.exit(Transfer::TailCall(Callee::ANY_CLOSURE), [rest, argument], name.span);
            }
            let result = this.emit(Operation::Call(Callee::ANY_CLOSURE), [rest, argument], name.span);
            let result = this.checking_later_parameters(function, taken + 1, result);
            this.send(result, Destination::Return, name.span);
        });
        self.emit(Operation::Make(Kind::Closure, code.0), [rest], name.span)
    }

    fn check_parameter(&mut self, function: BindingId, index: usize, argument: &[Operand], span: Span) {
        let binding = self.names.binding(function);
        let naturals =
            self.typing.expected_naturals.get(&function).and_then(|parameters| parameters.get(index));
        if let (Some(naturals), Some(expect)) = (naturals, binding.expected) {
            let complaint = Complaint::Negative {
                name: binding.name.text.to_string(),
                is_parameter: true,
                stated: expect.expected.span,
            };
            self.check_naturals(naturals, argument, &complaint, span);
        }
    }

    /// `value` is one operand, or the members of a tuple.
    fn check_naturals(&mut self, naturals: &Naturals, value: &[Operand], complaint: &Complaint, span: Span) {
        match naturals {
            Naturals::None => {}
            _ if self.is_too_large() => {}
            Naturals::Whole => {
                let fine = self.new_block();
                self.require(Test::Less, [value[0], Value::ZERO.into()], true, fine, span);
                self.fault(complaint.clone(), value, span);
                self.switch_to(fine);
            }
            Naturals::Members(parts) => {
                let members =
                    if let [whole] = value { self.fields(*whole, parts.len(), span) } else { value.to_vec() };
                parts
                    .iter()
                    .zip(members)
                    .for_each(|(part, member)| self.check_naturals(part, &[member], complaint, span));
            }
        }
    }
}
