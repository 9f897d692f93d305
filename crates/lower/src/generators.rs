//! A generator is a frame on the heap and a function that resumes it.
//!
//! The body is lowered like any other, with each `yield` as a jump. Then the values that live
//! across those jumps go through the frame, and the entry switches on where to go on.

use keelback_host::Value;
use keelback_infer::{Alphabet, InstanceId, Prim, Shape, Term, Type};
use keelback_ir::analysis::{Cfg, Liveness};
use keelback_ir::*;
use rustc_hash::FxHashMap;

use crate::Lowering;
use crate::builder::{Builder, Lowered};
use crate::layouts::{Slot, word_storage};
use crate::prebuilt::VOID;

/// The states other than the start, which is zero, and the yields, which count from one.
const FINISHED: i64 = -1;
const RUNNING: i64 = -2;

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
        let start = builder.new_block();
        builder.exit_to(Exit::Jump(Edge::to(start)), start);
        let args: Vec<_> = slots.iter().map(|&slot| builder.take(slot)).collect();
        builder.body(id, &args);
        builder.suspend_at_yields(frame, start);
        self.module.functions[frame.resume] = builder.finish();
    }
}

impl Builder<'_, '_, '_> {
    fn frame_object(&self) -> Operand {
        self.function.params()[0].into()
    }

    /// Reads a slot of the frame, which then keeps nothing alive.
    fn take(&mut self, slot: Slot) -> Operand {
        let value = self.get(self.frame_object(), slot);
        if self.function.kind_of(value) == Kind::Ref {
            self.set(self.frame_object(), slot, Operand::Null);
        }
        value
    }

    /// An exception that comes out of a generator finishes it.
    fn resume(&mut self, frame: Frame, object: Operand) -> Operand {
        let has_yielded = self.emit(Op::Call(frame.resume), &[object], Some(Kind::Int));
        let (exception, returned) = self.catch_call();
        self.set(object, frame.state, Operand::Int(FINISHED));
        self.leave_with::<()>(exception, false, true);
        self.block = returned;
        has_yielded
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
                Prim::Resume(_) => self.resume(frame, object),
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
        for block in self.function.blocks.keys() {
            if let Exit::Return(_) = self.function.blocks[block].exit {
                self.block = block;
                self.set(object, frame.state, Operand::Int(FINISHED));
            }
        }
        let mut cases = vec![(0, Edge::to(start))];
        for (state, block) in (1..).zip(std::mem::take(&mut self.yields)) {
            self.block = block;
            cases.push((state, Edge::to(self.suspend(frame, state))));
        }

        (self.block, self.pos) = (self.function.entry(), PosId::UNKNOWN);
        let (value, idle) = (self.get(object, frame.state), self.new_block());
        self.set(object, frame.state, Operand::Int(RUNNING));
        self.exit_to(Exit::Switch { value, cases, default: Edge::to(idle) }, idle);
        let is_finished = self.scalar(Scalar::IntEq, &[value, Operand::Int(FINISHED)]);
        let message = Value::Bytes(b"generator already executing"[..].into());
        let message = self.lowering.constant(&message, Type::of(Shape::Str(Alphabet::Bytes)));
        self.unless(is_finished, |this| this.exit(Exit::Trap(Failure::BadValue, message)));
        self.set(object, frame.state, Operand::Int(FINISHED));
        self.exit::<()>(Exit::Return(Some(Operand::Int(0))));
    }

    /// Makes the current block save what its jump passes, and return. Gives the block that goes on.
    fn suspend(&mut self, frame: Frame, state: i64) -> BlockId {
        let Exit::Jump(Edge { target, args }) = self.function.blocks[self.block].exit.clone()
        else {
            unreachable!("a yield jumps")
        };
        let mut slots = Vec::new();
        for value in args {
            let storage = word_storage(self.function.kind_of(value));
            let field = self.lowering.add_field(frame.ty, "saved", storage, FieldHints::default());
            self.set(self.frame_object(), Some(field), value);
            slots.push(Some(field));
        }
        self.set(self.frame_object(), frame.state, Operand::Int(state));
        let restore = self.new_block();
        self.exit_to(Exit::Return(Some(Operand::Int(1))), restore);
        let args = slots.into_iter().map(|slot| self.take(slot)).collect();
        self.exit::<()>(Exit::Jump(Edge { target, args }));
        restore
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
