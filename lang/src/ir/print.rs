//! The intermediate form as text, for those who work on the compiler:
//!
//! ```text
//! f3 twice:
//!   b0(v0):
//!     v1 = Add v0, v0
//!     return v1
//! ```

use std::fmt::{self, Display, Formatter};

use super::{Callee, Function, Operand, Operation, Program, Transfer};

impl Display for Program {
    /// Leaves out the functions that no entry leads to any more.
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.reachable().into_iter().try_for_each(|id| writeln!(out, "f{id} {}", self.functions[id]))
    }
}

impl Display for Function {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "{}:", self.name)?;
        for (id, block) in self.blocks.iter().enumerate() {
            let parameters: Vec<Operand> = block.parameters.iter().map(|&it| it.into()).collect();
            writeln!(out, "  b{id}({}):", listed(&parameters).trim_start())?;
            for statement in &block.statements {
                let result = Operand::from(statement.result);
                writeln!(out, "    {result} = {}{}", statement.operation, listed(&statement.operands))?;
            }
            let operands = listed(&block.exit.operands);
            match block.exit.transfer {
                Transfer::Jump(to) => writeln!(out, "    jump b{to}({})", operands.trim_start()),
                Transfer::Branch { test, yes, no } => {
                    writeln!(out, "    if {test:?}{operands} then b{yes} else b{no}")
                }
                Transfer::Choice { first, alternative } => {
                    writeln!(out, "    choose{operands} b{first} or b{alternative}")
                }
                Transfer::Return => writeln!(out, "    return{operands}"),
                Transfer::TailCall(callee) => writeln!(out, "    tail {}{operands}", Operation::Call(callee)),
                Transfer::Fail => writeln!(out, "    fail"),
                Transfer::Fault(complaint) => writeln!(out, "    fault {complaint}{operands}"),
                Transfer::Halt => writeln!(out, "    halt"),
            }?;
        }
        Ok(())
    }
}

impl Display for Operation {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Operation::Primitive(primitive) => write!(out, "{primitive:?}"),
            Operation::Call(Callee::Known(id)) => write!(out, "Call(f{})", id.0),
            Operation::Call(Callee::Closure(_)) => write!(out, "Call(Closure)"),
            Operation::NewBox { is_shared: true, .. } => write!(out, "SharedBox"),
            Operation::NewBox { is_shared: false, .. } => write!(out, "NonsharedBox"),
            other => write!(out, "{other:?}"),
        }
    }
}

impl Display for Operand {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match *self {
            Operand::Variable(variable) => write!(out, "v{}", variable.0),
            Operand::Constant(value) if let Some(integer) = value.as_small() => write!(out, "{integer}"),
            Operand::Constant(value) if value.is_pointer() => write!(out, "@{}", value.address()),
            Operand::Constant(value) => write!(out, "{:?}", value.view()),
        }
    }
}

/// " v1, v2", or nothing.
fn listed(operands: &[Operand]) -> String {
    operands.iter().map(|operand| format!(" {operand}")).collect::<Vec<_>>().join(",")
}
