//! Passes virtual objects to other traces.
//!
//! A *variant* of a loop is another loop, whose parameters are the contents of some of the first's
//! arguments. It means: build those objects, and jump to the first. Once the variant is traced in
//! its own right, the objects start out virtual there, and may never be built at all.

mod passing;

use keelback_trace::{Constant, Kind, LoopId, Op, Trace, Val};
use rustc_hash::FxHashMap;

use crate::resume::{Form, Key};

#[derive(Default)]
pub struct Variants {
    signatures: FxHashMap<LoopId, Signature>,
    of_base: FxHashMap<LoopId, Vec<LoopId>>,
}

pub struct Signature {
    pub base: LoopId,
    params: Vec<Kind>,
    arguments: Vec<Part>,
    objects: Vec<Object>,
}

struct Object {
    form: Form,
    length: usize,
    /// What it holds that a new one does not.
    slots: Vec<(Key, Part)>,
}

#[derive(Clone, Copy)]
enum Part {
    Constant(Constant),
    Param(usize),
    Object(usize),
}

impl Variants {
    pub fn signature(&self, variant: LoopId) -> Option<&Signature> {
        self.signatures.get(&variant)
    }

    pub fn base(&self, target: LoopId) -> LoopId {
        self.signature(target).map_or(target, |signature| signature.base)
    }

    pub fn forget(&mut self, target: LoopId) {
        self.of_base.remove(&target);
        let base = self.signatures.remove(&target).map(|signature| signature.base);
        if let Some(variants) = base.and_then(|base| self.of_base.get_mut(&base)) {
            variants.retain(|&variant| variant != target);
        }
    }
}

impl Signature {
    /// Writes the variant's inputs to an empty trace.
    pub fn open(&self, out: &mut Trace) {
        for &kind in &self.params {
            out.push(Op::Input, &[], Some(kind), None);
        }
    }

    /// Ends a trace that has those inputs with what the variant means.
    pub fn expand(&self, out: &mut Trace) {
        let first = out.insts.len();
        let operand = |part, out: &mut Trace| match part {
            Part::Constant(constant) => out.add_constant(constant.kind, constant.bits),
            Part::Param(index) => Val::of_inst(index),
            Part::Object(index) => Val::of_inst(first + index),
        };
        for &Object { form, length, .. } in &self.objects {
            let length = out.add_constant(Kind::Int, length as u64);
            match form {
                Form::Array(ty) => out.push(Op::NewArray(ty), &[length], Some(Kind::Ref), None),
                Form::Struct(ty) => out.push(Op::New(ty), &[], Some(Kind::Ref), None),
                _ => unreachable!("no other form is passed"),
            };
        }
        for (index, Object { form, slots, .. }) in self.objects.iter().enumerate() {
            for &(key, part) in slots {
                let (object, value) = (Val::of_inst(first + index), operand(part, out));
                match (key, *form) {
                    (Key::Item(at), Form::Array(ty)) => {
                        let at = out.add_constant(Kind::Int, at.into());
                        out.push(Op::SetItem(ty), &[object, at, value], None, None)
                    }
                    (Key::Field(field), _) => {
                        out.push(Op::SetField(field), &[object, value], None, None)
                    }
                    _ => unreachable!("a slot's key fits its object"),
                };
            }
        }
        let arguments: Vec<Val> = self.arguments.iter().map(|&part| operand(part, out)).collect();
        out.push(Op::Jump(self.base), &arguments, None, None);
    }
}
