//! Replaces values by other operands, all at once.

use keelback_ir::{Function, Operand, SecondaryMap, Value};

#[derive(Default)]
pub struct Aliases {
    targets: SecondaryMap<Value, Option<Operand>>,
    any: bool,
}

impl Aliases {
    pub fn set(&mut self, value: Value, target: Operand) {
        self.targets[value] = Some(self.resolve(target));
        self.any = true;
    }

    pub fn has(&self, value: Value) -> bool {
        self.targets[value].is_some()
    }

    pub fn resolve(&mut self, start: Operand) -> Operand {
        let mut end = start;
        while let Some(next) = end.var().and_then(|value| self.targets[value]) {
            end = next;
        }
        // Shortening the path keeps long chains linear.
        let mut link = start;
        while let Some(value) = link.var().filter(|_| link != end) {
            link = self.targets[value].replace(end).unwrap_or(end);
        }
        end
    }

    pub fn update<'a>(&mut self, operands: impl IntoIterator<Item = &'a mut Operand>) {
        if self.any {
            operands.into_iter().for_each(|operand| *operand = self.resolve(*operand));
        }
    }

    /// Returns whether there are any.
    pub fn apply(&mut self, function: &mut Function) -> bool {
        if self.any {
            function.blocks.values_mut().for_each(|block| self.update(block.operands_mut()));
        }
        self.any
    }
}
