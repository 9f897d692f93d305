//! Parses a trace.

use std::collections::HashMap;

use keelback_ir::ParseError;

use super::words::{Words, each_line};
use super::{KINDS, STORAGES, meaning, read_op};
use crate::*;

/// What an operation names before its operands.
pub trait Named: Sized {
    fn named(name: &str, program: &Program) -> Result<Self, String>;
}

fn known<T>(found: Option<T>, name: &str) -> Result<T, String> {
    found.ok_or_else(|| format!("`{name}` is not declared"))
}

fn numbered<T: EntityRef>(name: &str, prefix: &str) -> Result<T, String> {
    known(name.strip_prefix(prefix).and_then(|number| number.parse().ok()).map(T::new), name)
}

impl Named for TypeId {
    fn named(name: &str, program: &Program) -> Result<TypeId, String> {
        known(program.types.keys().find(|&ty| program.types[ty].name == name), name)
    }
}

impl Named for FieldId {
    fn named(name: &str, program: &Program) -> Result<FieldId, String> {
        let found = program.fields.iter().find(|(_, field)| {
            name.split_once('.') == Some((&program.types[field.owner].name, &field.name))
        });
        known(found.map(|(id, _)| id), name)
    }
}

impl Named for CallId {
    fn named(name: &str, program: &Program) -> Result<CallId, String> {
        known(program.calls.keys().find(|&call| program.calls[call].name == name), name)
    }
}

impl Named for Storage {
    fn named(name: &str, _: &Program) -> Result<Storage, String> {
        meaning(STORAGES, name)
    }
}

impl Named for LoopId {
    fn named(name: &str, _: &Program) -> Result<LoopId, String> {
        numbered(name, "loop")
    }
}

impl Named for UnitId {
    fn named(name: &str, _: &Program) -> Result<UnitId, String> {
        numbered(name, "unit")
    }
}

struct Parser<'a> {
    program: &'a Program,
    trace: Trace,
    names: HashMap<&'a str, Val>,
    /// Equal frames of callers are shared, as the tracer shares them.
    callers: HashMap<(Option<SnapshotId>, u32, bool, Vec<Val>), SnapshotId>,
}

impl Trace {
    pub fn parse(program: &Program, text: &str) -> Result<Trace, ParseError> {
        let (names, callers) = Default::default();
        let mut parser = Parser { program, trace: Trace::default(), names, callers };
        each_line(text, |words| parser.inst(words))?;
        Ok(parser.trace)
    }
}

impl<'a> Parser<'a> {
    fn inst(&mut self, words: &mut Words<'a>) -> Result<(), String> {
        let (mut name, mut kind, mut ahead) = (None, None, *words);
        let first = ahead.next()?;
        if ahead.eat(":") {
            kind = Some(meaning(KINDS, ahead.next()?)?);
        }
        if ahead.eat("=") {
            (name, *words) = (Some(first), ahead);
        }
        let op = read_op(words, self.program)?;
        let args = self.operands(words)?;
        let snapshot = if words.eat("[") { self.snapshot(words)? } else { None };
        let result = op.result(self.program).or(kind);
        let value = self.trace.push(op, &args, result, snapshot);
        if let Some(name) = name {
            result.ok_or_else(|| format!("`{name}` needs a kind"))?;
            self.names.insert(name, value);
        }
        Ok(())
    }

    fn snapshot(&mut self, words: &mut Words<'a>) -> Result<Option<SnapshotId>, String> {
        let fatal = words.eat("fatal");
        let mut parent = None;
        loop {
            let place = if words.eat("@") {
                numbered::<SnapshotId>(words.next()?, "")?.as_u32()
            } else {
                0
            };
            let values = self.operands(words)?;
            let is_caller = words.eat("|");
            let key = (parent, place, fatal, values);
            let frame =
                self.callers.get(&key).copied().filter(|_| is_caller).unwrap_or_else(|| {
                    let values = self.trace.add_span(key.3.iter().copied());
                    self.trace.snapshots.push(Snapshot { parent, place, values, fatal })
                });
            if !is_caller {
                return words.expect("]").map(|()| Some(frame));
            }
            self.callers.insert(key, frame);
            parent = Some(frame);
        }
    }

    fn operands(&mut self, words: &mut Words<'a>) -> Result<Vec<Val>, String> {
        let mut operands = Vec::new();
        while !matches!(words.peek(), None | Some("[" | "]" | "|")) {
            let is_object = words.eat("&");
            let word = words.next()?;
            let hex = |prefix| u64::from_str_radix(word.strip_prefix(prefix)?, 16).ok();
            let integer = hex("0x").or(word.parse().ok().map(i64::cast_unsigned));
            let float = hex("0f").or(word.parse().ok().map(f64::to_bits));
            operands.push(match (self.names.get(word), integer, float) {
                (Some(&value), ..) => value,
                _ if word == "null" => self.trace.add_constant(Kind::Ref, 0),
                (_, Some(bits), _) if is_object => self.trace.add_constant(Kind::Ref, bits),
                (_, Some(bits), _) => self.trace.add_constant(Kind::Int, bits),
                (.., Some(bits)) => self.trace.add_constant(Kind::Float, bits),
                _ => return known(None, word),
            });
        }
        Ok(operands)
    }
}
