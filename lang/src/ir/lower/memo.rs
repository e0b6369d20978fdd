//! `Define{memo}`: a function looks its arguments up, gathers its results if they are new, and forks over them.

use super::Lowering;
use super::builder::Destination;
use crate::ir::{Memo, Operand, Operation, Primitive, Role, Test, Transfer, Watch, Way};
use crate::names::BindingId;
use crate::source::Span;
use crate::value::Value;

impl Lowering<'_, '_> {
    /// The body of the remembered function `id`. `work` writes its cases. A local function is given its table.
    pub(super) fn remembered(
        &mut self,
        id: BindingId,
        widths: &[usize],
        arguments: &[Operand],
        local_table: Option<Operand>,
        work: impl FnOnce(&mut Self, Destination),
    ) {
        let name = &self.names.binding(id).name;
        let (span, global) = (name.span, local_table.is_none().then(|| self.global(id)));
        let function = self.program.data.memos.len() as u32;
        self.program.data.memos.push(Memo { name: name.text.to_string(), widths: widths.to_vec(), global });
        let table = local_table.unwrap_or_else(|| {
            let global = self.global(id);
            self.emit(Operation::LoadGlobal(global), [], span)
        });

        let key = self.tuple(arguments, span);
        let results = self.joined(|this, found| {
            let earlier =
                this.primitive(Primitive::Recall, [table, key, Value::index(function as usize).into()], span);
            let is_new = this.new_block();
            this.require(Test::Equal, [earlier, Value::ABSENT.into()], false, is_new, span);
            this.watch(Watch::Recalled { function, is_new: false }, [key, earlier], span);
            this.send(earlier, found, span);

            this.switch_to(is_new);
            let latest_first = this.gather(span, Watch::Gathered, |this| this.joined(work));
            let results = this.primitive(Primitive::Remember, [latest_first], span);
            this.watch(Watch::Recalled { function, is_new: true }, [key, results], span);
            this.send(results, found, span);
        });
        self.each_result(results, span);
    }

    /// Returns each member of `results`. To a trace, an only result is no fork.
    fn each_result(&mut self, results: Operand, span: Span) {
        let none = self.failing_block(Role::Remembered, span);
        self.require(Test::Equal, [results, Value::NIL.into()], false, none, span);
        let (several, later) = (self.new_block(), self.emit(Operation::Tail, [results], span));
        self.require(Test::Equal, [later, Value::NIL.into()], true, several, span);
        let only = self.emit(Operation::Head, [results], span);
        self.exit(Transfer::Return, [only], span);

        self.switch_to(several);
        let result =
            self.forking((Operation::EachMember, &[results]), Way::Value(Some(span)), span, |_, it| it);
        self.exit(Transfer::Return, [result], span);
    }
}
