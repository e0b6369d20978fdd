//! Bytecode as text, for those who work on the compiler.

use std::fmt::{self, Display};

use super::{Bytecode, Instruction};

impl Display for Bytecode {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut routines = self.routines.iter().peekable();
        for (address, instruction) in self.instructions.iter().enumerate() {
            if let Some(routine) = routines.next_if(|routine| routine.start as usize == address) {
                writeln!(out, "\n{} ({} slots):", routine.name, routine.frame_size)?;
            }
            let mut text = format!("{instruction:?}");
            if let Instruction::Primitive { operands, .. }
            | Instruction::Make { fields: operands, .. }
            | Instruction::Switch { table: operands, .. }
            | Instruction::Call { arguments: operands, .. }
            | Instruction::TailCall { arguments: operands, .. }
            | Instruction::Fault { about: operands, .. } = *instruction
            {
                text = text.replace(&format!("{operands:?}"), &format!("{:?}", self.slots(operands)));
            }
            writeln!(out, "{address:6}  {text}")?;
        }
        Ok(())
    }
}
