//! The source positions that inlining makes. Each function gathers its own, so that threads share
//! nothing and the numbers do not depend on their timing.

use keelback_ir::*;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct NewPositions {
    /// Numbered as if they followed the module's.
    added: Vec<Position>,
    known: FxHashMap<(PosId, PosId), PosId>,
}

impl NewPositions {
    /// A position of the module, once its function is inlined at `call`.
    pub fn inlined(&mut self, module: &Module, pos: PosId, call: PosId) -> PosId {
        if let Some(&known) = self.known.get(&(pos, call)) {
            return known;
        }
        let position = &module.positions[pos];
        let outer = position.inlined_at.map_or(call, |outer| self.inlined(module, outer, call));
        if position.line == 0 {
            return outer;
        }
        let id = PosId::new(module.positions.len() + self.added.len());
        let inlined_at = (outer != PosId::UNKNOWN).then_some(outer);
        self.added.push(Position { inlined_at, ..position.clone() });
        self.known.insert((pos, call), id);
        id
    }

    /// Adds them to a module that had `base` positions when they were made.
    pub fn commit(self, module: &mut Module, base: usize, function: &mut Function) {
        if self.added.is_empty() {
            return;
        }
        let shift = module.positions.len() - base;
        let moved =
            |pos: PosId| if pos.index() < base { pos } else { PosId::new(pos.index() + shift) };
        for position in self.added {
            module
                .positions
                .push(Position { inlined_at: position.inlined_at.map(moved), ..position });
        }
        function
            .blocks
            .values_mut()
            .flat_map(Block::positions_mut)
            .for_each(|pos| *pos = moved(*pos));
    }
}
