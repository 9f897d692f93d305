//! Splits a function at its merge point.

use keelback_ir::analysis::Cfg;
use keelback_ir::*;

use crate::build::{Builder, clear_unreachable, operands, split_block};
use crate::hints::{MergePoint, loop_header_of};
use crate::ssa;

/// A function of a driver's variables whose entry only jumps to `head`.
#[derive(Clone, Debug)]
pub struct Portal {
    pub driver: DriverId,
    pub function: FuncId,
    /// Its parameters are the variables, and its first instruction is the merge point. No other
    /// value is live there.
    pub head: BlockId,
    pub pos: PosId,
    /// What is left of the function that had the merge point. It alone calls the portal.
    pub prologue: FuncId,
}

pub fn split(module: &mut Module, site: &MergePoint) -> Portal {
    let id = module.functions.next_key();
    let function = &mut module.functions[site.function];
    let kinds: Vec<Kind> = site.variables.iter().map(|&it| function.kind_of(it)).collect();
    let head = split_block(function, site.block, site.index, &kinds);
    let params = operands(&function.blocks[head].params);
    function.blocks[head].insts[0].args = params[..].into();
    Builder::at(function, site.block, site.pos).jump(head, site.variables.clone());
    let mut portal = function.clone();

    let mut prologue = Builder::at(function, site.block, site.pos);
    let result = prologue.inst(Op::Call(id), &site.variables, portal.result);
    prologue.exit(Exit::Return(result));
    clear_unreachable(function);
    for block in function.blocks.values_mut() {
        block.insts.retain(|inst| loop_header_of(inst) != Some(site.driver));
    }

    let entry = portal.entry();
    let entry_params = kinds.iter().map(|&kind| portal.values.push(kind)).collect();
    portal.blocks[entry].params = entry_params;
    portal.blocks[entry].insts.clear();
    let mut builder = Builder::at(&mut portal, entry, site.pos);
    builder.jump(head, builder.params());
    clear_unreachable(&mut portal);
    let cfg = Cfg::of(&portal);
    // Where one value is passed twice, the earlier parameter, which may be green, takes its uses.
    for (index, (variable, &param)) in site.variables.iter().zip(&params).enumerate() {
        if let Some(value) = variable.var().filter(|_| !site.variables[..index].contains(variable))
        {
            ssa::repair(&mut portal, &cfg, value, &[(head, param)]);
        }
    }
    let overflow_raises = portal.attributes.overflow_raises;
    portal.attributes = Attributes { overflow_raises, ..Attributes::default() };
    module.functions.push(portal);
    Portal { driver: site.driver, function: id, head, pos: site.pos, prologue: site.function }
}

impl Portal {
    /// Whether it goes back to its merge point, and always with the greens that it had.
    pub fn is_plain_loop(&self, module: &Module) -> bool {
        let function = &module.functions[self.function];
        let greens = module.drivers[self.driver].greens.len();
        let params = operands(&function.blocks[self.head].params[..greens]);
        let edges = function.blocks.values().skip(1).flat_map(|block| block.exit.edges());
        let mut back = edges.filter(|edge| edge.target == self.head).peekable();
        let keeps = |(arg, param): (&Operand, &Operand)| arg == param || arg.var().is_none();
        back.peek().is_some() && back.all(|edge| edge.args.iter().zip(&params).all(keeps))
    }

    /// The functions that have a `can_enter_jit` of this portal's driver.
    pub fn loop_header_owners(&self, module: &Module) -> Vec<FuncId> {
        let has = |it: &Function| it.insts().any(|inst| loop_header_of(inst) == Some(self.driver));
        module.functions.keys().filter(|&id| has(&module.functions[id])).collect()
    }
}
