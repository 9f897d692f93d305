//! The chain of passes. Each takes an operation and gives its result: a value that is already
//! there, or whatever the rest of the chain makes of the operation or of a simpler one.

mod algebra;
mod aliasing;
mod bounds;
mod calls;
mod fold;
mod guards;
mod heap;
mod merging;
mod pure;
mod ranges;
mod raw;
mod strings;
mod virtuals;

pub use heap::HeapCache;
pub use pure::MemoIndex;
pub use ranges::Orders;

use keelback_trace::Op;

use crate::Outcome;
use crate::context::{Context, Ins};
use crate::resume::Form;

/// In the order of the chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pass {
    /// Always runs, as the rest of the chain and the back end count on it.
    Fold,
    String,
    Virtualize,
    IntBounds,
    Rewrite,
    Pure,
    Heap,
    Unroll,
}

const NAMES: &[(&str, Pass)] = &[
    ("intbounds", Pass::IntBounds),
    ("rewrite", Pass::Rewrite),
    ("virtualize", Pass::Virtualize),
    ("string", Pass::String),
    ("pure", Pass::Pure),
    // Operands are always forced where they escape.
    ("earlyforce", Pass::Fold),
    ("heap", Pass::Heap),
    ("unroll", Pass::Unroll),
];

/// The passes that `enable_opts` has switched on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passes(u8);

impl Passes {
    pub const ALL: Passes = Passes(u8::MAX);

    /// `all`, or names with colons between them.
    pub fn parse(text: &str) -> Option<Passes> {
        if text == "all" {
            return Some(Passes::ALL);
        }
        let mut names = text.split(':').filter(|name| !name.is_empty());
        names.try_fold(Passes(1 << Pass::Fold as u8), |passes, name| {
            let &(_, pass) = NAMES.iter().find(|row| row.0 == name)?;
            Some(Passes(passes.0 | 1 << pass as u8))
        })
    }

    #[inline]
    pub(crate) fn has(self, pass: Pass) -> bool {
        self.0 >> pass as u8 & 1 != 0
    }
}

impl Context<'_> {
    pub fn feed(&mut self, ins: Ins) -> Outcome {
        // Half of a typical trace fills objects that are never made.
        if matches!(ins.op, Op::SetField(_) | Op::SetItem(_))
            && matches!(self.form(ins.args[0]), Some(Form::Struct(_) | Form::Array(_)))
        {
            return self.after(Pass::String, ins);
        }
        self.fold(ins)
    }

    /// Hands an operation to the first pass after this one that is switched on.
    #[inline(always)]
    fn after(&mut self, done: Pass, ins: Ins) -> Outcome {
        let next = |pass| done < pass && self.passes.has(pass);
        if next(Pass::String) {
            self.strings(ins)
        } else if next(Pass::Virtualize) {
            self.virtualize(ins)
        } else if next(Pass::IntBounds) {
            self.bounds(ins)
        } else if next(Pass::Rewrite) {
            self.rewrite(ins)
        } else if next(Pass::Pure) {
            self.share(ins)
        } else if next(Pass::Heap) {
            self.cache_heap(ins)
        } else {
            Ok(self.keep(ins))
        }
    }
}
