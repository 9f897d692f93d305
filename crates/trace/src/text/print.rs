//! Prints a trace.

use std::fmt::{self, Display, Formatter};

use super::{KINDS, STORAGES, spelling, write_op};
use crate::*;

pub struct Printer<'a, 'f> {
    out: &'a mut Formatter<'f>,
    program: &'a Program,
    trace: &'a Trace,
}

/// What an operation names before its operands.
pub trait Print {
    fn print(self, printer: &mut Printer) -> fmt::Result;
}

impl Print for TypeId {
    fn print(self, printer: &mut Printer) -> fmt::Result {
        write!(printer.out, " {}", printer.program.types[self].name)
    }
}

impl Print for FieldId {
    fn print(self, printer: &mut Printer) -> fmt::Result {
        let field = &printer.program.fields[self];
        write!(printer.out, " {}.{}", printer.program.types[field.owner].name, field.name)
    }
}

impl Print for CallId {
    fn print(self, printer: &mut Printer) -> fmt::Result {
        write!(printer.out, " {}", printer.program.calls[self].name)
    }
}

impl Print for Storage {
    fn print(self, printer: &mut Printer) -> fmt::Result {
        write!(printer.out, " {}", spelling(STORAGES, self))
    }
}

impl Print for LoopId {
    fn print(self, printer: &mut Printer) -> fmt::Result {
        write!(printer.out, " {self}")
    }
}

impl Print for UnitId {
    fn print(self, printer: &mut Printer) -> fmt::Result {
        write!(printer.out, " {self}")
    }
}

impl Trace {
    /// Every instruction, each on a line.
    pub fn display(&self, program: &Program) -> impl Display {
        fmt::from_fn(move |out| {
            (0..self.insts.len())
                .try_for_each(|index| writeln!(out, "{}", self.display_inst(program, index)))
        })
    }

    pub fn display_inst(&self, program: &Program, index: usize) -> impl Display {
        fmt::from_fn(move |out| Printer { out, program, trace: self }.inst(index))
    }
}

impl Printer<'_, '_> {
    pub fn word(&mut self, word: &str) -> fmt::Result {
        self.out.write_str(word)
    }

    fn inst(&mut self, index: usize) -> fmt::Result {
        let inst = self.trace.insts[index];
        match (inst.result, inst.op.result(self.program)) {
            (None, _) => {}
            (Some(kind), None) => write!(self.out, "v{index}: {} = ", spelling(KINDS, kind))?,
            (Some(_), Some(_)) => write!(self.out, "v{index} = ")?,
        }
        write_op(inst.op, self)?;
        self.operands(" ", inst.args)?;
        inst.snapshot.map_or(Ok(()), |snapshot| self.snapshot(snapshot))
    }

    fn snapshot(&mut self, innermost: SnapshotId) -> fmt::Result {
        let frames: Vec<_> = self.trace.frames(innermost).collect();
        let mut gap = if frames[0].fatal { " " } else { "" };
        self.word(if frames[0].fatal { " [fatal" } else { " [" })?;
        for frame in frames.iter().rev() {
            // An optimised trace has no places.
            if frames.len() > 1 || frame.place != 0 {
                write!(self.out, "{gap}@{}", frame.place)?;
                gap = " ";
            }
            self.operands(gap, frame.values)?;
            gap = " | ";
        }
        self.word("]")
    }

    fn operands(&mut self, mut gap: &str, span: Span) -> fmt::Result {
        for &value in self.trace.values(span) {
            self.word(gap)?;
            gap = ", ";
            let Some(bits) = self.trace.constant(value) else {
                write!(self.out, "{value:?}")?;
                continue;
            };
            match (self.trace.kind(value), f64::from_bits(bits)) {
                (Kind::Int, _) => write!(self.out, "{}", bits.cast_signed()),
                (Kind::Float, float) if float.is_finite() => write!(self.out, "{float:?}"),
                (Kind::Float, _) => write!(self.out, "0f{bits:x}"),
                (Kind::Ref, _) if bits == 0 => self.word("null"),
                (Kind::Ref, _) => write!(self.out, "&{bits:#x}"),
            }?;
        }
        Ok(())
    }
}
