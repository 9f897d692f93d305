//! Lets a pass define some values more than once, and then restores SSA form.

use keelback_ir::analysis::Cfg;
use keelback_ir::*;
use rustc_hash::FxHashMap;

use super::{Aliases, inst};

/// The IR has no copy. Until [`Variables::restore`], a keep-alive with a result stands for one.
pub fn assign(variable: Value, value: Operand) -> Inst {
    inst(Op::KeepAlive, &[value], Some(variable), PosId::UNKNOWN)
}

#[derive(Default)]
pub struct Variables(EntitySet<Value>);

impl Variables {
    pub fn add(&mut self, value: Value) {
        self.0.insert(value);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn fresh(&mut self, function: &mut Function, kind: Kind) -> Value {
        let value = function.values.push(kind);
        self.add(value);
        value
    }

    /// Gives each use the definition that reaches it, or zero if none does. It adds a parameter
    /// wherever a live variable's paths join; `identical-vars` drops those that are not needed.
    pub fn restore(self, function: &mut Function) {
        if self.0.is_empty() {
            return;
        }
        let cfg = Cfg::of(function);
        let mut renamer = Renamer {
            variables: self.0,
            values: &mut function.values,
            latest: FxHashMap::default(),
            wanted: Vec::new(),
        };
        for &id in cfg.order() {
            renamer.block(id, &mut function.blocks[id]);
        }
        let mut aliases = Aliases::default();
        while let Some((id, variable, value)) = renamer.wanted.pop() {
            match cfg.predecessors(id) {
                [] => aliases.set(value, Operand::zero(renamer.values[value])),
                &[source] => aliases.set(value, renamer.read(source, variable)),
                sources => {
                    function.blocks[id].params.push(value);
                    for same in sources.chunk_by(BlockId::eq) {
                        let arg = renamer.read(same[0], variable);
                        let edges = function.blocks[same[0]].exit.edges_mut().into_iter();
                        edges.filter(|it| it.target == id).for_each(|edge| edge.args.push(arg));
                    }
                }
            }
        }
        aliases.apply(function);
    }
}

struct Renamer<'a> {
    variables: EntitySet<Value>,
    values: &'a mut PrimaryMap<Value, Kind>,
    /// What a variable holds in a block, as far as that block has been renamed.
    latest: FxHashMap<(BlockId, Value), Operand>,
    /// Values that stand for a variable at the start of a block, and have no definition yet.
    wanted: Vec<(BlockId, Value, Value)>,
}

impl Renamer<'_> {
    fn block(&mut self, id: BlockId, block: &mut Block) {
        block.params.iter_mut().for_each(|param| self.define(id, param));
        block.insts.retain_mut(|inst| {
            self.operands(id, &mut inst.args);
            if let (Op::KeepAlive, Some(variable)) = (inst.op, inst.result) {
                self.latest.insert((id, variable), inst.args[0]);
                return false;
            }
            inst.result.iter_mut().for_each(|result| self.define(id, result));
            true
        });
        self.operands(id, block.exit.own_operands_mut());
        block.exit.defines_mut().into_iter().for_each(|value| self.define(id, value));
        block.exit.edges_mut().into_iter().for_each(|edge| self.operands(id, &mut edge.args));
    }

    fn define(&mut self, block: BlockId, value: &mut Value) {
        if self.variables.contains(*value) {
            let fresh = self.values.push(self.values[*value]);
            self.latest.insert((block, std::mem::replace(value, fresh)), fresh.into());
        }
    }

    fn operands(&mut self, block: BlockId, operands: &mut [Operand]) {
        for operand in operands {
            if let Some(variable) = operand.var().filter(|&it| self.variables.contains(it)) {
                *operand = self.read(block, variable);
            }
        }
    }

    fn read(&mut self, block: BlockId, variable: Value) -> Operand {
        *self.latest.entry((block, variable)).or_insert_with(|| {
            let value = self.values.push(self.values[variable]);
            self.wanted.push((block, variable, value));
            value.into()
        })
    }
}
