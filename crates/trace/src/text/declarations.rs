//! Parses the types and calls that a text trace refers to.

use keelback_abi::object::{HEADER_SIZE, MIN_OBJECT_SIZE, WORD};
use keelback_ir::ParseError;
use keelback_ir::text::tokens::{Cursor, each_line};

use super::parse::{Named, dotted_name};
use super::{KINDS, STORAGES, read_one_of};
use crate::*;

impl Program {
    pub fn parse(text: &str) -> Result<Program, ParseError> {
        let mut program = Program::default();
        program.add_type("nothing", Shape::Struct { size: MIN_OBJECT_SIZE as u32 });
        each_line(text, |line| match line.word()? {
            "struct" => program.read_struct(line),
            "array" => program.read_array(line),
            "call" => program.read_call(line),
            other => Err(line.error(format!("`{other}` declares nothing"))),
        })?;
        Ok(program)
    }

    fn add_type(&mut self, name: &str, shape: Shape) -> TypeId {
        self.types.push(TypeInfo { name: name.into(), end: self.types.len() as u32 + 1, shape })
    }

    fn read_struct(&mut self, line: &mut Cursor) -> Result<(), ParseError> {
        let (name, owner) = (line.word()?, self.types.next_key());
        let mut used = HEADER_SIZE as u32;
        if line.eat(':') {
            let base = TypeId::read(line, self)?;
            match self.types[base] {
                TypeInfo { shape: Shape::Struct { size }, end, .. } if end == owner.as_u32() => {
                    used = size;
                }
                _ => return Err(line.error("a struct must follow its base".into())),
            }
            for ty in self.types.keys() {
                self.types[ty].end += u32::from(self.is_subtype(base, ty));
            }
        }
        line.expect('{')?;
        while !line.eat('}') {
            let name = line.word()?.into();
            line.expect(':')?;
            let storage = read_one_of(line, STORAGES)?;
            let offset = used.next_multiple_of(storage.size() as u32);
            used = offset + storage.size() as u32;
            let immutable = line.eat_word("immutable");
            self.fields.push(FieldInfo { name, owner, offset, storage, immutable });
            line.eat(',');
        }
        let size = used.next_multiple_of(WORD as u32).max(MIN_OBJECT_SIZE as u32);
        self.add_type(name, Shape::Struct { size });
        Ok(())
    }

    fn read_array(&mut self, line: &mut Cursor) -> Result<(), ParseError> {
        let name = line.word()?;
        if !line.eat_word("of") {
            return line.expected("`of`");
        }
        let item = read_one_of(line, STORAGES)?;
        self.add_type(name, Shape::Array { item, immutable: line.eat_word("immutable") });
        Ok(())
    }

    fn read_call(&mut self, line: &mut Cursor) -> Result<(), ParseError> {
        let name = dotted_name(line)?;
        line.expect('(')?;
        let params = line.list(')', |line| read_one_of(line, KINDS))?;
        let result = if line.eat('>') { Some(read_one_of(line, KINDS)?) } else { None };
        let (mut effects, mut role) = (Effects::default(), String::new());
        while let Some(word) = line.take_word(Some) {
            match word {
                "elidable" => effects.purity = Purity::Elidable,
                "read_only" => effects.purity = Purity::ReadOnly,
                "loop_invariant" => effects.purity = Purity::LoopInvariant,
                "raises" => effects.can_raise = true,
                "collects" => effects.can_collect = true,
                "invalidates" => effects.can_invalidate = true,
                "runs_portals" => effects.runs_portals = true,
                "reads" => effects.reads = self.read_locations(line)?,
                "writes" => effects.writes = self.read_locations(line)?,
                "role" => {
                    line.expect('(')?;
                    role = line.list(')', dotted_name)?.concat();
                }
                _ => return Err(line.error(format!("`{word}` is no effect"))),
            }
        }
        self.calls.push(CallInfo { name, role, address: 0, params, result, effects });
        Ok(())
    }

    fn read_locations(&self, line: &mut Cursor) -> Result<Locations, ParseError> {
        line.expect('(')?;
        line.list(')', |line| Location::read(line, self)).map(Locations::from_iter)
    }
}
