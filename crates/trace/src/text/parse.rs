//! Parses a trace.

use std::collections::HashMap;

use keelback_ir::ParseError;
use keelback_ir::text::meaning;
use keelback_ir::text::tokens::{Cursor, Token, each_line};

use super::{KINDS, STORAGES, read_one_of, read_op};
use crate::*;

/// What an operation names before its operands.
pub trait Named: Sized {
    fn named(name: &str, program: &Program) -> Option<Self>;

    fn read(line: &mut Cursor, program: &Program) -> Result<Self, ParseError> {
        let name = dotted_name(line)?;
        Self::named(&name, program).ok_or_else(|| undeclared(line, &name))
    }
}

pub fn dotted_name(line: &mut Cursor) -> Result<String, ParseError> {
    let mut name = line.word()?.to_owned();
    while line.eat('.') {
        name = name + "." + line.word()?;
    }
    Ok(name)
}

fn undeclared(line: &Cursor, name: &str) -> ParseError {
    line.error(format!("`{name}` is not declared"))
}

fn numbered<T: EntityRef>(name: &str, prefix: &str) -> Option<T> {
    let number: u32 = name.strip_prefix(prefix)?.parse().ok()?;
    (number != u32::MAX).then(|| T::new(number as usize))
}

impl Named for TypeId {
    fn named(name: &str, program: &Program) -> Option<TypeId> {
        program.types.keys().find(|&ty| program.types[ty].name == name)
    }
}

impl Named for FieldId {
    fn named(name: &str, program: &Program) -> Option<FieldId> {
        program.fields.keys().find(|&id| {
            let field = &program.fields[id];
            name.split_once('.') == Some((&program.types[field.owner].name, &field.name))
        })
    }
}

impl Named for CallId {
    fn named(name: &str, program: &Program) -> Option<CallId> {
        program.calls.keys().find(|&call| program.calls[call].name == name)
    }
}

impl Named for Location {
    fn named(name: &str, program: &Program) -> Option<Location> {
        match name {
            "raw" => Some(Location::RAW),
            _ if name.contains('.') => FieldId::named(name, program).map(Location::field),
            _ => TypeId::named(name, program).map(Location::items),
        }
    }
}

impl Named for Storage {
    fn named(name: &str, _: &Program) -> Option<Storage> {
        meaning(STORAGES, name)
    }
}

impl Named for LoopId {
    fn named(name: &str, _: &Program) -> Option<LoopId> {
        numbered(name, "loop")
    }
}

impl Named for UnitId {
    fn named(name: &str, _: &Program) -> Option<UnitId> {
        numbered(name, "unit")
    }
}

struct Parser<'a> {
    program: &'a Program,
    trace: Trace,
    names: HashMap<String, Val>,
    /// Equal frames of callers are shared, as the tracer shares them.
    callers: HashMap<(Option<SnapshotId>, u32, bool, Vec<Val>), SnapshotId>,
}

impl Trace {
    pub fn parse(program: &Program, text: &str) -> Result<Trace, ParseError> {
        let (names, callers) = Default::default();
        let mut parser = Parser { program, trace: Trace::default(), names, callers };
        each_line(text, |line| parser.inst(line))?;
        Ok(parser.trace)
    }
}

impl Parser<'_> {
    fn inst(&mut self, line: &mut Cursor) -> Result<(), ParseError> {
        let (mut name, mut kind, mut ahead) = (None, None, *line);
        let first = ahead.word()?;
        if ahead.eat(':') {
            kind = Some(read_one_of(&mut ahead, KINDS)?);
        }
        if ahead.eat('=') {
            (name, *line) = (Some(first), ahead);
        }
        let op = read_op(line, self.program)?;
        let args = self.operands(line)?;
        let snapshot = if line.eat('[') { Some(self.snapshot(line)?) } else { None };
        let result = op.result(self.program).or(kind);
        let value = self.trace.push(op, &args, result, snapshot);
        if let Some(name) = name {
            result.ok_or_else(|| line.error(format!("`{name}` needs a kind")))?;
            self.names.insert(name.into(), value);
        }
        Ok(())
    }

    fn snapshot(&mut self, line: &mut Cursor) -> Result<SnapshotId, ParseError> {
        let fatal = line.eat_word("fatal");
        let mut parent = None;
        loop {
            let place = if line.eat('@') { integer(line)? } else { 0 };
            let values = self.operands(line)?;
            let is_caller = line.eat('|');
            let key = (parent, place, fatal, values);
            let frame =
                self.callers.get(&key).copied().filter(|_| is_caller).unwrap_or_else(|| {
                    let values = self.trace.add_span(key.3.iter().copied());
                    self.trace.snapshots.push(Snapshot { parent, place, values, fatal })
                });
            if !is_caller {
                return line.expect(']').map(|()| frame);
            }
            self.callers.insert(key, frame);
            parent = Some(frame);
        }
    }

    fn operands(&mut self, line: &mut Cursor) -> Result<Vec<Val>, ParseError> {
        let mut operands = Vec::new();
        while !matches!(line.tokens, [] | [Token::Mark('[' | ']' | '|'), ..]) {
            operands.push(self.operand(line)?);
            line.eat(',');
        }
        Ok(operands)
    }

    fn operand(&mut self, line: &mut Cursor) -> Result<Val, ParseError> {
        if line.eat('&') {
            let address: i64 = integer(line)?;
            return Ok(self.trace.add_constant(Kind::Ref, address.cast_unsigned()));
        }
        let number = line.take(|token| match *token {
            Token::Int(value) => Some((Kind::Int, value.cast_unsigned())),
            Token::Float(bits) => Some((Kind::Float, bits)),
            _ => None,
        });
        if let Some((kind, bits)) = number {
            return Ok(self.trace.add_constant(kind, bits));
        }
        match line.word()? {
            "null" => Ok(self.trace.add_constant(Kind::Ref, 0)),
            name => self.names.get(name).copied().ok_or_else(|| undeclared(line, name)),
        }
    }
}

fn integer<T: TryFrom<i64>>(line: &mut Cursor) -> Result<T, ParseError> {
    let value = line.take(|token| match *token {
        Token::Int(value) => value.try_into().ok(),
        _ => None,
    });
    value.map_or_else(|| line.expected("an integer"), Ok)
}
