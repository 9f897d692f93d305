//! What `isinstance(x.name, C)` tells about a later `x.name`.
//!
//! A fact is a slot that holds the narrowed value. It is forgotten wherever the attribute could
//! plainly change, and a read that uses it tests it again, so that a wrong one stops the program.

use keelback_host::Name;

use crate::builder::{Builder, Slot};
use crate::{Arg, Op, Test};

impl Builder<'_, '_> {
    /// Notes the narrowed value, if it was read from an attribute of a variable.
    pub fn note_attribute(&mut self, narrowed: &Arg) {
        let mut node = self.definition(narrowed);
        while let Some(read) = node.map(|node| &self.graph.nodes[node]) {
            match (&read.op, &read.args[..]) {
                (Op::Narrow { .. }, [value, _]) => node = self.definition(value),
                (Op::GetAttr(name), [object]) if self.world.tries_harder => {
                    let (object, name) = (object.clone(), name.clone());
                    let slot = self.fact_slot(&object, &name).unwrap_or_else(|| self.hidden_slot());
                    self.attribute_facts.push((object, name, slot));
                    return self.bind(slot, narrowed.clone());
                }
                _ => return,
            }
        }
    }

    fn fact_slot(&self, object: &Arg, name: &Name) -> Option<Slot> {
        let mut facts = self.attribute_facts.iter();
        facts.find(|fact| (&fact.0, &fact.1) == (object, name)).map(|fact| fact.2)
    }

    pub fn forget_attributes(&mut self) {
        for index in 0..self.attribute_facts.len() {
            self.bind(self.attribute_facts[index].2, Arg::Unbound);
        }
    }

    /// Reads an attribute, and narrows it by the tests that it has passed.
    pub fn read_attribute(&mut self, object: Arg, name: &Name) -> Arg {
        let mut known = self.fact_slot(&object, name).map(|slot| self.read(slot));
        let mut value = self.emit(Op::GetAttr(name.clone()), vec![object]);
        while let Some(node) = known.and_then(|known| self.definition(&known)) {
            let node = &self.graph.nodes[node];
            let (&Op::Narrow { test, holds }, [earlier, class]) = (&node.op, &node.args[..]) else {
                break;
            };
            let class = class.clone();
            known = Some(earlier.clone());
            if test == Test::IsInstance {
                let found = self.call_builtin("isinstance", vec![value.clone(), class.clone()]);
                self.call_prelude("objects", "still_holds", vec![found, Arg::bool(holds)]);
                value = self.narrow(&value, test, &class, holds);
            }
        }
        value
    }
}
