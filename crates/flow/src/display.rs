//! The text form of a flow graph.

use std::fmt::{Display, Formatter, Result};

use keelback_host::Value;

use crate::{Arg, Graph, Op};

impl Display for Arg {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Arg::Var(var) => write!(out, "{var}"),
            Arg::Unbound => write!(out, "unbound"),
            Arg::Const(Value::None) => write!(out, "None"),
            Arg::Const(Value::Bool(value)) => write!(out, "{value}"),
            Arg::Const(Value::Int(value) | Value::Sized { value, .. }) => write!(out, "{value}"),
            Arg::Const(Value::Float(bits)) => write!(out, "{:?}", f64::from_bits(*bits)),
            Arg::Const(Value::Object(_)) => write!(out, "<object>"),
            Arg::Const(string) => write!(out, "{:?}", string.to_text().unwrap_or_default()),
        }
    }
}

fn list<T: Display>(items: &[T]) -> String {
    items.iter().map(T::to_string).collect::<Vec<_>>().join(", ")
}

impl Display for Graph {
    fn fmt(&self, out: &mut Formatter) -> Result {
        for (id, block) in &self.blocks {
            writeln!(out, "{id}({}):", list(&block.params))?;
            for node in block.nodes.iter().map(|&node| &self.nodes[node]) {
                let (result, args) = (node.result, list(&node.args));
                match &node.op {
                    Op::Jump(target, _) => write!(out, "  jump {target}({args})"),
                    Op::Branch { then, otherwise } => {
                        write!(out, "  branch {args}, {then}, {otherwise}")
                    }
                    Op::Return | Op::End | Op::Raise | Op::FailAssertion => {
                        write!(out, "  {:?} {args}", node.op)
                    }
                    Op::Call(_) => write!(out, "  {result} = Call {args}"),
                    Op::Binary { op, overflow, .. } => {
                        write!(out, "  {result} = {op:?} {overflow:?} {args}")
                    }
                    Op::Invalid(error) => write!(out, "  {result} = Invalid {}", error.code),
                    op => write!(out, "  {result} = {op:?} {args}"),
                }?;
                match &node.catch {
                    Some(catch) => writeln!(out, " catch {}", catch.pad),
                    None => writeln!(out),
                }?;
            }
        }
        Ok(())
    }
}
