//! What callers need to know of a function to decide whether to inline it.

use keelback_ir::*;

use crate::context::Context;
use crate::edit::has_cycle;
use crate::escape::Escapes;
use crate::{Pass, heat};

#[derive(Clone, Default)]
pub struct Profile {
    /// Roughly its machine instructions.
    pub size: u32,
    /// The part of the size that lies in cold blocks.
    pub cold_size: u32,
    pub returns: bool,
    pub has_loop: bool,
    /// Inlining it would leave a call to it, to be inlined again.
    pub calls_itself: bool,
    /// How many calls it has outside its cold blocks.
    pub calls: u32,
    pub escapes: Escapes,
}

impl Profile {
    /// All but what depends on its callees, of which it assumes the worst.
    pub fn outline(id: FuncId, function: &Function) -> Profile {
        let mut profile = Profile {
            has_loop: has_cycle(function),
            calls_itself: function.insts().any(|inst| inst.op == Op::Call(id)),
            ..Profile::default()
        };
        for (block, cold) in function.blocks.values().zip(heat::cold_blocks(function)) {
            let size = block_size(block);
            profile.size += size;
            profile.cold_size += if cold { size } else { 0 };
            profile.returns |= matches!(block.exit, Exit::Return(_));
            profile.calls +=
                block.insts.iter().filter(|inst| !cold && inst.op.is_call()).count() as u32;
        }
        profile
    }

    pub fn of(function: &Function, cx: &Context) -> Profile {
        let mut profile = Profile::outline(cx.id, function);
        if cx.enabled.contains(Pass::PredictMallocs) && !profile.calls_itself {
            profile.escapes = Escapes::of(function, cx, profile.size);
        }
        profile
    }
}

pub fn inst_size(inst: &Inst) -> u32 {
    match inst.op.effect() {
        Effect::Calls | Effect::Anything | Effect::External { .. } | Effect::Copies { .. } => {
            3 + inst.args.len() as u32
        }
        Effect::Allocates | Effect::PureAllocates => 5,
        Effect::Marks => 0,
        _ => 1,
    }
}

pub fn block_size(block: &Block) -> u32 {
    let exit = match &block.exit {
        Exit::Jump(_) | Exit::Return(_) => 0,
        Exit::Switch { cases, .. } => 2 + cases.len() as u32,
        Exit::Checked { .. } => 2,
        _ => 1,
    };
    exit + block.insts.iter().map(inst_size).sum::<u32>()
}
