//! Reads one function. Blocks and values are numbered in the order of their definitions.

use rustc_hash::FxHashMap;

use super::names::find;
use super::parse::declare;
use super::tokens::{Key, Token};
use super::*;

/// A function with no body yet, and the names of its parameters.
pub fn parse_header(mut line: Line) -> Result<(Function, Vec<Key>), ParseError> {
    line.word()?;
    line.expect('@')?;
    let name = line.name()?;
    let (names, kinds) = parse_params(&mut line)?;
    let result = line.eat('>').then(|| line.read()).transpose()?;
    let mut function = Function::new(name, &kinds, result);
    let attributes = &mut function.attributes;
    while !line.eat('{') {
        if let Some(inline) = line.one_of(INLINE) {
            attributes.inline = inline;
        } else if line.eat_word("role") {
            attributes.role = Some(line.name()?);
        } else if !line.flag(ATTRIBUTES, attributes) {
            return line.expected("an attribute or `{`");
        }
    }
    line.end()?;
    Ok((function, names))
}

fn parse_params(line: &mut Line) -> Result<(Vec<Key>, Vec<Kind>), ParseError> {
    if !line.eat('(') {
        return Ok(Default::default());
    }
    let params = line.list(')', |line| {
        let name = line.key()?;
        line.expect(':')?;
        Ok((name, line.read::<Kind>()?))
    })?;
    Ok(params.into_iter().unzip())
}

fn is_label(line: &Line) -> bool {
    line.tokens.last() == Some(&Token::Mark(':'))
}

pub fn parse_body(head: Line, body: &[Line], module: &Module) -> Result<Function, ParseError> {
    let (function, params) = parse_header(head)?;
    let (values, blocks) = Default::default();
    let mut parser = Parser { module, function, values, blocks };
    for param in params {
        declare(&head, &mut parser.values, param)?;
    }
    parser.blocks.insert(Key::default(), parser.function.entry());
    body.iter().try_for_each(|&line| parser.declare(line))?;

    let mut open = Some(parser.function.entry());
    for mut line in body.iter().copied() {
        open = match (open, is_label(&line)) {
            (Some(block), false) => parser.statement(line, block)?,
            (None, true) => Some(find(&mut line, "block", &parser.blocks)?),
            (Some(_), true) => return line.expected("an exit before this label"),
            (None, false) => return line.expected("a label"),
        };
    }
    match open {
        Some(_) => body.last().unwrap_or(&head).expected("an exit after this line"),
        None => Ok(parser.function),
    }
}

struct Parser<'a> {
    module: &'a Module,
    function: Function,
    values: FxHashMap<Key, Value>,
    blocks: FxHashMap<Key, BlockId>,
}

impl Parser<'_> {
    fn declare(&mut self, mut line: Line) -> Result<(), ParseError> {
        let name = line.key()?;
        if is_label(&line) {
            declare(&line, &mut self.blocks, name)?;
            let (names, kinds) = parse_params(&mut line)?;
            self.function.add_block(&kinds);
            for name in names {
                declare(&line, &mut self.values, name)?;
            }
        } else if line.eat('=') {
            declare(&line, &mut self.values, name)?;
            // The kind is settled when the operation is read.
            self.function.values.push(Kind::Int);
        }
        Ok(())
    }

    /// Returns the block if it is still open.
    fn statement(&mut self, mut line: Line, block: BlockId) -> Result<Option<BlockId>, ParseError> {
        let mut result = None;
        if let [_, Token::Mark('='), ..] = line.tokens {
            result = Some(find(&mut line, "value", &self.values)?);
            line.expect('=')?;
        }
        let mut pos = PosId::UNKNOWN;
        if let [before @ .., Token::Mark(';'), last] = line.tokens {
            pos = Line { tokens: std::slice::from_ref(last), ..line }.read()?;
            line.tokens = before;
        }
        let name = line.word()?;
        if let Some(exit) = self.exit(name, result, &mut line)? {
            line.end()?;
            self.function.blocks[block].exit = exit;
            self.function.blocks[block].exit_pos = pos;
            return Ok(None);
        }
        let op = Op::read(name, &mut line)?;
        let mut args = Operands::new();
        while !matches!(line.tokens, [] | [Token::Mark('>'), _]) {
            args.push(self.operand(&mut line)?);
        }
        let free = line.eat('>').then(|| line.read()).transpose()?;
        match (result, op.signature(self.module, free).result) {
            (Some(result), Some(kind)) => self.function.values[result] = kind,
            (None, None) => {}
            (Some(_), None) => return Err(line.error(format!("this `{name}` has no result"))),
            (None, Some(_)) => return line.expected("a name for the result"),
        }
        self.function.blocks[block].insts.push(Inst { op, args, result, pos });
        Ok(Some(block))
    }

    fn exit(
        &mut self,
        name: &str,
        result: Option<Value>,
        line: &mut Line,
    ) -> Result<Option<Exit>, ParseError> {
        Ok(Some(match (name, result, meaning(CHECKED, name)) {
            ("jump", None, _) => Exit::Jump(self.edge(line)?),
            ("branch", None, _) => Exit::Branch {
                condition: self.operand(line)?,
                then: self.edge(line)?,
                otherwise: self.edge(line)?,
            },
            ("switch", None, _) => {
                let value = self.operand(line)?;
                let mut cases = Vec::new();
                while !line.eat_word("default") {
                    let case = line.read()?;
                    line.expect(':')?;
                    cases.push((case, self.edge(line)?));
                }
                line.expect(':')?;
                Exit::Switch { value, cases, default: self.edge(line)? }
            }
            (_, Some(result), Some(op)) => Exit::Checked {
                op,
                result,
                args: [self.operand(line)?, self.operand(line)?],
                fits: self.edge(line)?,
                overflows: self.edge(line)?,
            },
            ("catch", Some(exception), _) => {
                self.function.values[exception] = Kind::Ref;
                Exit::Catch { exception, returned: self.edge(line)?, raised: self.edge(line)? }
            }
            ("return", None, _) => Exit::Return(self.last_operand(line)?),
            ("raise", None, _) => Exit::Raise(self.operand(line)?),
            ("trap", None, _) => {
                Exit::Trap(line.read()?, self.last_operand(line)?.unwrap_or(Operand::Null))
            }
            _ => return Ok(None),
        }))
    }

    /// Also takes the comma after it.
    fn operand(&self, line: &mut Line) -> Result<Operand, ParseError> {
        let operand = match line.tokens {
            [Token::Name { text, .. }, ..] if text != b"null" => {
                find(line, "value", &self.values)?.into()
            }
            _ => line.read()?,
        };
        line.eat(',');
        Ok(operand)
    }

    fn last_operand(&self, line: &mut Line) -> Result<Option<Operand>, ParseError> {
        (!line.tokens.is_empty()).then(|| self.operand(line)).transpose()
    }

    fn edge(&self, line: &mut Line) -> Result<Edge, ParseError> {
        let mut edge = Edge::to(find(line, "block", &self.blocks)?);
        if line.eat('(') {
            while !line.eat(')') {
                edge.args.push(self.operand(line)?);
            }
        }
        line.eat(',');
        Ok(edge)
    }
}
