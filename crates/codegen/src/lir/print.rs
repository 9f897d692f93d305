//! The text of the low-level form, which is for reading only.

use std::fmt::{Display, Formatter, Result};

use super::*;

pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Display for Function {
    fn fmt(&self, out: &mut Formatter) -> Result {
        writeln!(out, "fn {}", self.symbol)?;
        let blocks = |cold| self.order.iter().filter(move |&&id| self.blocks[id].cold == cold);
        for &id in blocks(false).chain(blocks(true)) {
            let Block { params, insts, exit, cold, .. } = &self.blocks[id];
            let params = if params.is_empty() { "".into() } else { format!("({})", list(params)) };
            writeln!(out, "{id}{params}:{}", if *cold { " cold" } else { "" })?;
            let mut insts = insts.iter().filter(|inst| !matches!(inst, Inst::Source(_)));
            insts.try_for_each(|inst| writeln!(out, "    {inst}"))?;
            writeln!(out, "    {}", exit.to_string().trim_end())?;
        }
        Ok(())
    }
}

impl Display for Inst {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Inst::Scalar(result, op, args) => {
                write!(out, "{result} = {} {}", op.name(), list(args))
            }
            Inst::Load(result, place) => write!(out, "{result} = {place}"),
            Inst::Store(place, value) => write!(out, "{place} = {value}"),
            Inst::Call(call) => {
                let equals = if call.results.is_empty() { "" } else { " = " };
                let (results, args) = (list(&call.results), list(&call.args));
                write!(out, "{results}{equals}call {}({args})", call.target)
            }
            Inst::FramePointer(result) => write!(out, "{result} = frame_pointer"),
            Inst::Source(pos) => write!(out, "source {pos}"),
        }
    }
}

impl Display for Exit {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Exit::Jump(target, args) if args.is_empty() => write!(out, "jump {target}"),
            Exit::Jump(target, args) => write!(out, "jump {target}({})", list(args)),
            Exit::Branch(condition, then, otherwise) => {
                write!(out, "branch {condition}, {then}, {otherwise}")
            }
            Exit::Switch { value, cases, default } => {
                let cases = list(cases.iter().map(|(key, target)| format!("{key}: {target}")));
                write!(out, "switch {value}, {cases}, default: {default}")
            }
            Exit::Checked { op, result, args, fits, overflows } => {
                let (name, args) = (op.wrapping().name(), list(args));
                write!(out, "{result} = checked {name} {args}, {fits}, {overflows}")
            }
            Exit::Return(values) => write!(out, "return {}", list(values)),
            Exit::Unreachable => write!(out, "unreachable"),
        }
    }
}

impl Display for Place {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{}[{}", format!("{:?}", self.storage).to_lowercase(), self.base)?;
        if let Some(index) = self.index {
            write!(out, "+{index}*{}", self.storage.size())?;
        }
        if self.offset != 0 {
            write!(out, "{:+}", self.offset)?;
        }
        write!(out, "]")
    }
}

impl Display for Operand {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match *self {
            Operand::Var(value) => write!(out, "{value}"),
            Operand::Int(value) => write!(out, "{value}"),
            Operand::Float(bits) => write!(out, "{:?}", f64::from_bits(bits)),
            Operand::Frame => write!(out, "frame"),
            Operand::Symbol(Symbol::State) => write!(out, "state"),
            Operand::Symbol(Symbol::Data(offset)) => write!(out, "data+{offset}"),
            Operand::Symbol(Symbol::Function(id)) => write!(out, "{id}"),
            Operand::Symbol(Symbol::C(id)) => write!(out, "{id}"),
            Operand::Symbol(Symbol::Runtime(name)) => write!(out, "{name}"),
        }
    }
}
