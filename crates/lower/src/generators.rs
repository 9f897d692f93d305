//! A generator is a frame on the heap and a function that resumes it.
//!
//! The body is lowered like any other, with each `yield` as a jump. Then the values that live
//! across those jumps go through the frame, and the entry switches on where to go on.

use keelback_infer::{InstanceId, Prim, Shape, Term, Type};
use keelback_ir::analysis::{Cfg, Liveness};
use keelback_ir::*;
use rustc_hash::FxHashMap;

use crate::Lowering;
use crate::builder::{Builder, Lowered};
use crate::layouts::{Slot, word_storage};
use crate::prebuilt::VOID;

/// The state while the body runs, and so once it has returned or raised. Zero is the start.
const FINISHED: i64 = -1;

#[derive(Clone, Copy)]
pub struct Frame {
    ty: TypeId,
    state: Slot,
    yielded: Slot,
    /// Takes the frame, and returns whether it has yielded.
    resume: FuncId,
}

impl Lowering<'_, '_> {
    fn frame(&mut self, id: InstanceId) -> Frame {
        if let Some(&frame) = self.layouts.frames.get(&id) {
            return frame;
        }
        let (instance, hints) = (&self.program.instances[id], FieldHints::default());
        let ty = self.module.add_struct("generator".into(), None);
        let resume =
            Function::new(instance.function().name.to_string(), &[Kind::Ref], Some(Kind::Int));
        let frame = Frame {
            ty,
            state: Some(self.add_field(ty, "state", Storage::I64, hints)),
            yielded: self.add_slot(
                ty,
                "yielded",
                self.program.types.held_by(instance.result),
                hints,
            ),
            resume: self.module.functions.push(resume),
        };
        *self.layouts.frames.entry(id).or_insert(frame)
    }

    pub fn define_generator(&mut self, id: InstanceId) {
        let (frame, types, create) = (self.frame(id), self.param_types(id), self.functions[&id]);
        let slots: Vec<_> = types
            .iter()
            .map(|&ty| self.add_slot(frame.ty, "argument", ty, FieldHints::default()))
            .collect();
        let (function, handlers) =
            (self.module.functions[create].clone(), self.exposure.around(id));
        let attributes = function.attributes.clone();

        let mut builder = Builder::new(self, function, handlers.clone());
        let object = builder.allocate(frame.ty);
        for (&slot, arg) in slots.iter().zip(builder.incoming(&types)) {
            builder.set(object, slot, arg);
        }
        builder.exit::<()>(Exit::Return(Some(object)));
        self.module.functions[create] = builder.finish();

        let function = Function { attributes, ..self.module.functions[frame.resume].clone() };
        let mut builder = Builder::new(self, function, handlers);
        let (object, start) = (builder.frame_object(), builder.new_block());
        builder.exit_to(Exit::Jump(Edge::to(start)), start);
        let args: Vec<_> = slots.iter().map(|&slot| builder.get(object, slot)).collect();
        builder.body(id, &args);
        builder.suspend_at_yields(frame, start);
        self.module.functions[frame.resume] = builder.finish();
    }
}

impl Builder<'_, '_, '_> {
    fn frame_object(&self) -> Operand {
        self.function.params()[0].into()
    }

    pub fn generator_prim(&mut self, prim: &Prim, operand: &Term, ty: Type) -> Lowered {
        if let (Prim::Yield, Some(id)) = (prim, self.instance) {
            let (frame, next) = (self.lowering.frame(id), self.new_block());
            let value =
                self.value_as(operand, self.lowering.program.types.held_by(self.source().result))?;
            self.set(self.frame_object(), frame.yielded, value);
            self.yields.push(self.block);
            self.exit_to(Exit::Jump(Edge::to(next)), next);
            return Some(VOID);
        }
        let Shape::Generator(bodies) = operand.ty.shape else { unreachable!("it is a generator") };
        let (program, object) = (self.lowering.program, self.value(operand)?);
        let (bodies, mut ends) = (program.types.bodies(bodies), Vec::new());
        for (position, &body) in bodies.iter().enumerate() {
            let frame = self.lowering.frame(body);
            let is_other = (position + 1 < bodies.len()).then(|| {
                let is_this = self.emit(Op::IsInstance(frame.ty), &[object], Some(Kind::Int));
                self.branch(is_this)
            });
            let value = match prim {
                Prim::Resume(_) => self.call(Op::Call(frame.resume), &[object], Some(Kind::Int)),
                _ => {
                    let yielded = self.get(object, frame.yielded);
                    self.convert(yielded, program.types.held_by(program.instances[body].result), ty)
                }
            };
            ends.push((self.block, value));
            self.block = is_other.unwrap_or(self.block);
        }
        self.merge(self.lowering.kind(ty), ends)
    }

    fn suspend_at_yields(&mut self, frame: Frame, start: BlockId) {
        pass_live_values_as_params(&mut self.function);
        let object = self.frame_object();
        let mut cases = vec![(0, Edge::to(start))];
        for (state, block) in (1..).zip(std::mem::take(&mut self.yields)) {
            let Exit::Jump(edge) = self.function.blocks[block].exit.clone() else {
                unreachable!("a yield jumps")
            };
            self.block = block;
            let mut slots = Vec::new();
            for &value in &edge.args {
                let storage = word_storage(self.function.kind_of(value));
                slots.push(Some(self.lowering.add_field(
                    frame.ty,
                    "saved",
                    storage,
                    FieldHints::default(),
                )));
                self.set(object, slots[slots.len() - 1], value);
            }
            self.set(object, frame.state, Operand::Int(state));
            let restore = self.new_block();
            self.exit_to(Exit::Return(Some(Operand::Int(1))), restore);
            let args = slots.into_iter().map(|slot| self.get(object, slot)).collect();
            self.exit::<()>(Exit::Jump(Edge { target: edge.target, args }));
            cases.push((state, Edge::to(restore)));
        }
        self.block = self.function.entry();
        let (value, finished) = (self.get(object, frame.state), self.new_block());
        self.set(object, frame.state, Operand::Int(FINISHED));
        self.exit_to(Exit::Switch { value, cases, default: Edge::to(finished) }, finished);
        self.exit::<()>(Exit::Return(Some(Operand::Int(0))));
    }
}

/// Makes every block take all that it needs as parameters, but for the function's own.
fn pass_live_values_as_params(function: &mut Function) {
    let liveness = Liveness::of(function, &Cfg::of(function));
    let frame = function.params()[0];
    let needs =
        |block| liveness.live_in(block).iter().copied().filter(move |&value| value != frame);
    for (id, block) in function.blocks.iter_mut() {
        let mut renamed = FxHashMap::default();
        for value in needs(id) {
            let param = function.values.push(function.values[value]);
            renamed.insert(value, param);
            block.params.push(param);
        }
        for edge in block.exit.edges_mut() {
            edge.args.extend(needs(edge.target).map(Operand::Var));
        }
        for operand in block.operands_mut() {
            if let Some(&new) = operand.var().and_then(|value| renamed.get(&value)) {
                *operand = new.into();
            }
        }
    }
}
