//! Reads a module's declarations. Names are gathered first, so they may be used before they are
//! declared; only a base must come before its subtypes.

use std::fmt;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::names::Scope;
use super::parse_function::{parse_body, parse_header};
use super::tokens::{Key, Token, tokenize};
use super::*;

#[derive(Clone, PartialEq, Eq)]
pub struct ParseError {
    pub line: usize,
    pub message: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl fmt::Debug for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ParseError {}

type Tokens = (usize, Vec<Token>);

/// Reads the text format. It does not verify the module.
pub fn parse(text: &str) -> Result<Module, ParseError> {
    let items = split_items(text)?;
    let mut module = Module::default();
    let mut scope = declare_names(&items, &module)?;
    let mut fields = FxHashMap::default();
    for (head, _) in &items {
        parse_type(line_of(head, &scope), &mut module, &mut fields)?;
    }
    scope.fields = fields;
    for (head, _) in &items {
        parse_declaration(line_of(head, &scope), &mut module)?;
    }
    let functions = items.iter().filter_map(|(head, body)| Some((head, body.as_ref()?)));
    for (id, (head, body)) in module.functions.keys().zip(functions) {
        let body: Vec<Line> = body.iter().map(|tokens| line_of(tokens, &scope)).collect();
        module.functions[id] = parse_body(line_of(head, &scope), &body, &module)?;
    }
    Ok(module)
}

fn line_of<'a>((number, tokens): &'a Tokens, scope: &'a Scope) -> Line<'a> {
    Line { number: *number, tokens, scope }
}

/// A declaration's line and, for a function, the lines of its body.
type Item = (Tokens, Option<Vec<Tokens>>);

fn split_items(text: &str) -> Result<Vec<Item>, ParseError> {
    let mut items: Vec<Item> = Vec::new();
    let mut in_body = false;
    for (line, text) in (1..).zip(text.lines()) {
        let tokens = tokenize(text).map_err(|message| ParseError { line, message })?;
        match (items.last_mut(), &tokens[..]) {
            (_, []) => {}
            (_, [Token::Mark('}')]) if in_body => in_body = false,
            (Some((_, Some(body))), _) if in_body => body.push((line, tokens)),
            _ => {
                in_body = line_of(&(line, tokens.clone()), &Scope::default()).eat_word("fn");
                items.push(((line, tokens), in_body.then(Vec::new)));
            }
        }
    }
    Ok(items)
}

pub fn declare<K: Hash + Eq, T: EntityRef>(
    line: &Line,
    known: &mut FxHashMap<K, T>,
    key: K,
) -> Result<T, ParseError> {
    let id = T::new(known.len());
    match known.insert(key, id) {
        None => Ok(id),
        Some(_) => Err(line.error("this name is already taken".into())),
    }
}

fn declare_names(items: &[Item], module: &Module) -> Result<Scope, ParseError> {
    let (mut scope, empty) = (Scope::default(), Scope::default());
    scope.types.extend(module.types.iter().map(|(id, ty)| ((ty.name.clone(), 0), id)));
    scope.positions.insert((PosId::UNKNOWN.to_string(), 0), PosId::UNKNOWN);
    for (head, _) in items {
        let mut line = line_of(head, &empty);
        let keyword = line.word()?;
        _ = line.eat('@') || line.eat('$') || line.eat('#');
        let key = line.key()?;
        match keyword {
            "struct" | "array" => _ = declare(&line, &mut scope.types, key)?,
            "fn" => _ = declare(&line, &mut scope.functions, key)?,
            "object" => _ = declare(&line, &mut scope.objects, key)?,
            "table" => _ = declare(&line, &mut scope.tables, key)?,
            "driver" => _ = declare(&line, &mut scope.drivers, key)?,
            "position" => _ = declare(&line, &mut scope.positions, key)?,
            _ => {}
        }
    }
    Ok(scope)
}

fn parse_type(
    mut line: Line,
    module: &mut Module,
    fields: &mut FxHashMap<(TypeId, Key), FieldId>,
) -> Result<(), ParseError> {
    if line.eat_word("array") {
        let name = line.name()?;
        line.eat_word("of");
        module.add_array(name, line.read()?, line.eat_word("immutable"));
        return line.end();
    }
    if !line.eat_word("struct") {
        return Ok(());
    }
    let name = line.name()?;
    let base: Option<TypeId> = line.eat(':').then(|| line.read()).transpose()?;
    let count = module.types.len() as u32;
    if base.is_some_and(|base| base.as_u32() >= count || module.subtypes(base).end != count) {
        return line.expected("a struct to follow its base, in preorder");
    }
    let owner = module.add_struct(name, base);
    line.expect('{')?;
    line.list('}', |line| {
        let key = line.key()?;
        declare(line, fields, (owner, key.clone()))?;
        line.expect(':')?;
        let storage = line.read()?;
        let mutability = line.one_of(MUTABILITY).unwrap_or_default();
        let mut hints = FieldHints { mutability, ..FieldHints::default() };
        while line.flag(FIELD_HINTS, &mut hints) {}
        Ok(module.add_field(Field { name: key.0, owner, storage, hints }))
    })?;
    if let Shape::Struct { finalizer, .. } = &mut module.types[owner].shape {
        *finalizer = line.eat_word("finalizer").then(|| line.read()).transpose()?;
    }
    line.end()
}

fn parse_declaration(mut line: Line, module: &mut Module) -> Result<(), ParseError> {
    let whole = line;
    match line.word()? {
        "struct" | "array" => return Ok(()),
        "fn" => {
            module.functions.push(parse_header(whole)?.0);
            return Ok(());
        }
        "object" => _ = module.objects.push(parse_object(&mut line, &module.types)?),
        "table" => _ = module.tables.push(parse_table(&mut line)?),
        "driver" => _ = module.drivers.push(parse_driver(&mut line)?),
        "position" => {
            line.key()?;
            line.expect('=')?;
            module.positions.push(Position {
                file: line.name()?.into(),
                function: line.name()?.into(),
                line: line.read::<i64>()? as u32,
                column: line.read::<i64>()? as u32,
                inlined_at: line.eat_word("at").then(|| line.read()).transpose()?,
            });
        }
        "jit" => {
            module.jit = Some(JitImage {
                positions: 0,
                blob: line.bytes()?,
                exports: line.group("exports")?,
                stored_fields: line.group("fields")?,
                stored_arrays: line.group("arrays")?,
            });
        }
        "entry" => module.entry = Some(line.read()?),
        "callback" => module.c.callbacks.push(line.read()?),
        "stack_overflow" => module.stack_overflow = Some(line.read()?),
        other => return Err(line.error(format!("unknown declaration `{other}`"))),
    }
    line.end()
}

fn parse_object(line: &mut Line, types: &PrimaryMap<TypeId, Type>) -> Result<Object, ParseError> {
    line.read::<ObjectId>()?;
    line.expect('=')?;
    let ty = line.read()?;
    let contents = if line.eat('{') {
        Contents::Fields(line.list('}', |line| {
            let field = parse_field_of(line, ty, types)?;
            line.expect(':')?;
            Ok((field, line.read()?))
        })?)
    } else if line.eat('[') {
        Contents::Items(line.list(']', Line::read)?)
    } else {
        Contents::Bytes(line.bytes()?)
    };
    Ok(Object { ty, contents })
}

/// In an object, a field's owner may be left out.
fn parse_field_of(
    line: &mut Line,
    ty: TypeId,
    types: &PrimaryMap<TypeId, Type>,
) -> Result<FieldId, ParseError> {
    if let [_, Token::Mark('.'), ..] = line.tokens {
        return line.read();
    }
    let key = line.key()?;
    std::iter::successors(Some(ty), |&ty| types[ty].base())
        .find_map(|owner| line.scope.fields.get(&(owner, key.clone())).copied())
        .ok_or_else(|| line.error(format!("unknown field `{}`", key.0)))
}

fn parse_table(line: &mut Line) -> Result<Table, ParseError> {
    line.read::<TableId>()?;
    let first = if line.eat_word("from") { line.read()? } else { 0 };
    line.expect('=')?;
    line.expect('[')?;
    let entries = if line.tokens.contains(&Token::Mark('@')) {
        let entry = |line: &mut Line| (!line.eat_word("_")).then(|| line.read()).transpose();
        Entries::Functions(line.list(']', entry)?)
    } else {
        Entries::Constants(line.list(']', Line::read)?)
    };
    Ok(Table { first, entries })
}

fn parse_driver(line: &mut Line) -> Result<Driver, ParseError> {
    let mut driver = Driver { name: line.name()?, ..Driver::default() };
    let names = |line: &mut Line| line.expect('(').and_then(|()| line.list(')', Line::name));
    while !line.tokens.is_empty() {
        match line.word()? {
            "greens" => driver.greens = names(line)?,
            "reds" => driver.reds = Some(names(line)?),
            "virtualizable" => driver.virtualizable = Some(line.read::<i64>()? as usize),
            "recursive" => driver.is_recursive = true,
            "location" => driver.get_printable_location = Some(line.read()?),
            "unroll" => driver.should_unroll_one_iteration = Some(line.read()?),
            "never_inline" => driver.can_never_inline = Some(line.read()?),
            "confirm" => driver.confirm_enter_jit = Some(line.read()?),
            "string" => driver.string_greens.push(line.read::<i64>()? as usize),
            other => return Err(line.error(format!("a driver has no `{other}`"))),
        }
    }
    Ok(driver)
}
