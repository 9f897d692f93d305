//! Parses the types and calls that a text trace refers to.

use keelback_abi::object::{HEADER_SIZE, MIN_OBJECT_SIZE, WORD};
use keelback_ir::ParseError;

use super::parse::Named;
use super::words::{Words, each_line};
use super::{KINDS, STORAGES, meaning};
use crate::*;

impl Program {
    pub fn parse(text: &str) -> Result<Program, ParseError> {
        let mut program = Program::default();
        program.add_type("nothing", Shape::Struct { size: MIN_OBJECT_SIZE as u32 });
        each_line(text, |words| match words.next()? {
            "struct" => program.read_struct(words),
            "array" => program.read_array(words),
            "call" => program.read_call(words),
            other => Err(format!("`{other}` declares nothing")),
        })?;
        Ok(program)
    }

    fn add_type(&mut self, name: &str, shape: Shape) -> TypeId {
        self.types.push(TypeInfo { name: name.into(), end: self.types.len() as u32 + 1, shape })
    }

    fn read_struct(&mut self, words: &mut Words) -> Result<(), String> {
        let (name, owner) = (words.next()?, self.types.next_key());
        let mut used = HEADER_SIZE as u32;
        if words.eat(":") {
            let base = TypeId::named(words.next()?, self)?;
            match self.types[base] {
                TypeInfo { shape: Shape::Struct { size }, end, .. } if end == owner.as_u32() => {
                    used = size;
                }
                _ => return Err("a struct must follow its base".into()),
            }
            for ty in self.types.keys() {
                self.types[ty].end += u32::from(self.is_subtype(base, ty));
            }
        }
        words.expect("{")?;
        while !words.eat("}") {
            let name = words.next()?.into();
            words.expect(":")?;
            let storage = meaning(STORAGES, words.next()?)?;
            let offset = used.next_multiple_of(storage.size() as u32);
            used = offset + storage.size() as u32;
            let immutable = words.eat("immutable");
            self.fields.push(FieldInfo { name, owner, offset, storage, immutable });
        }
        let size = used.next_multiple_of(WORD as u32).max(MIN_OBJECT_SIZE as u32);
        self.add_type(name, Shape::Struct { size });
        Ok(())
    }

    fn read_array(&mut self, words: &mut Words) -> Result<(), String> {
        let name = words.next()?;
        words.expect("of")?;
        let item = meaning(STORAGES, words.next()?)?;
        self.add_type(name, Shape::Array { item, immutable: words.eat("immutable") });
        Ok(())
    }

    fn read_call(&mut self, words: &mut Words) -> Result<(), String> {
        let name = words.next()?.into();
        let params = words.list(|word| meaning(KINDS, word))?;
        let result = if words.eat("->") { Some(meaning(KINDS, words.next()?)?) } else { None };
        let (mut effects, mut role) = (Effects::default(), String::new());
        while let Ok(word) = words.next() {
            match word {
                "elidable" => effects.purity = Purity::Elidable,
                "read_only" => effects.purity = Purity::ReadOnly,
                "loop_invariant" => effects.purity = Purity::LoopInvariant,
                "raises" => effects.can_raise = true,
                "collects" => effects.can_collect = true,
                "invalidates" => effects.can_invalidate = true,
                "runs_portals" => effects.runs_portals = true,
                "reads" => effects.reads = self.read_locations(words)?,
                "writes" => effects.writes = self.read_locations(words)?,
                "role" => role = words.list(Ok)?.concat(),
                _ => return Err(format!("`{word}` is no effect")),
            }
        }
        self.calls.push(CallInfo { name, role, address: 0, params, result, effects });
        Ok(())
    }

    fn read_locations(&self, words: &mut Words) -> Result<Locations, String> {
        let locations = words.list(|word| match word {
            "raw" => Ok(Location::RAW),
            _ if word.contains('.') => FieldId::named(word, self).map(Location::field),
            _ => TypeId::named(word, self).map(Location::items),
        });
        locations.map(Locations::from_iter)
    }
}
