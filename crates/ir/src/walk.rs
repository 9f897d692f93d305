//! Ways to visit the parts of modules, functions, blocks, types and objects.

use crate::*;

/// An instruction's block, and its index there.
pub type Site = (BlockId, usize);

impl Module {
    /// The functions that the JIT may call.
    pub fn exported_functions(&self) -> impl Iterator<Item = FuncId> {
        self.jit.iter().flat_map(|jit| &jit.exports).filter_map(|export| match export {
            Export::Function(function) => Some(*function),
            _ => None,
        })
    }

    /// Whether the program can tell which objects are alive: by finalizers, by weak references, or
    /// by listing references.
    pub fn sees_deaths(&self) -> bool {
        use Native::{gc_list_referents, gc_list_roots, weak_ref_new};
        let sees = |op| matches!(op, Op::Native(weak_ref_new | gc_list_roots | gc_list_referents));
        self.types.values().any(|ty| ty.finalizer().is_some())
            || self.functions.values().flat_map(Function::insts).any(|inst| sees(inst.op))
    }
}

impl Function {
    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.values().flat_map(|block| &block.insts)
    }

    pub fn insts_mut(&mut self) -> impl Iterator<Item = &mut Inst> {
        self.blocks.values_mut().flat_map(|block| &mut block.insts)
    }
}

impl Block {
    /// The index of the call whose exceptions its exit catches.
    pub fn caught_call(&self) -> Option<usize> {
        matches!(self.exit, Exit::Catch { .. }).then(|| self.insts.len() - 1)
    }

    /// Its parameters, its instructions' results and what its exit defines, in that order.
    pub fn definitions(&self) -> impl Iterator<Item = Value> {
        let results = self.insts.iter().filter_map(|inst| inst.result);
        self.params.iter().copied().chain(results).chain(self.exit.defines())
    }

    pub fn definitions_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let results = self.insts.iter_mut().filter_map(|inst| inst.result.as_mut());
        self.params.iter_mut().chain(results).chain(self.exit.defines_mut())
    }

    pub fn positions_mut(&mut self) -> impl Iterator<Item = &mut PosId> {
        self.insts.iter_mut().map(|inst| &mut inst.pos).chain([&mut self.exit_pos])
    }

    /// All that its instructions and its exit read.
    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.insts.iter().flat_map(|inst| &inst.args).chain(self.exit.operands())
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        self.insts.iter_mut().flat_map(|inst| &mut inst.args).chain(self.exit.operands_mut())
    }
}

impl Type {
    pub fn base(&self) -> Option<TypeId> {
        match self.shape {
            Shape::Struct { base, .. } => base,
            Shape::Array { .. } => None,
        }
    }

    pub fn finalizer(&self) -> Option<FuncId> {
        match self.shape {
            Shape::Struct { finalizer, .. } => finalizer,
            Shape::Array { .. } => None,
        }
    }
}

impl Object {
    /// `None` for a struct.
    pub fn length(&self) -> Option<usize> {
        match &self.contents {
            Contents::Fields(_) => None,
            Contents::Items(items) => Some(items.len()),
            Contents::Bytes(bytes) => Some(bytes.len()),
        }
    }
}
