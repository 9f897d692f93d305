//! Emits the instructions of one function.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use keelback_flow::{self as flow, Catch};
use keelback_infer::{InstanceId, Type};
use keelback_ir::*;

use crate::Lowering;
use crate::exposure::{self, Handlers};
use crate::layouts::Slot;
use crate::prebuilt::VOID;

/// A value, or `None` if control never gets past computing it.
pub type Lowered<T = Operand> = Option<T>;

pub struct Builder<'l, 'p, 'h> {
    pub lowering: &'l mut Lowering<'p, 'h>,
    pub function: Function,
    pub block: BlockId,
    pub pos: PosId,
    /// The handlers that can be on the stack outside this function.
    pub outer_handlers: Handlers,
    /// The handler of the node being lowered.
    pub catch: Option<Catch>,

    /// `None` in a function that only wraps a term.
    pub instance: Option<InstanceId>,
    pub node: Option<&'p flow::Node>,
    pub vars: SecondaryMap<flow::Var, Operand>,
    /// For each tracked variable, whether it has been assigned.
    pub is_assigned: SecondaryMap<flow::Var, Operand>,
    pub blocks: SecondaryMap<flow::BlockId, Option<BlockId>>,
    pub pending: Vec<flow::BlockId>,
    /// What each `Form::Param` is, and the type that it is represented in.
    pub params: Rc<[(Operand, Type)]>,
    pub constructed: Operand,
    /// In a generator, each block that ends in a `yield`.
    pub yields: Vec<BlockId>,
}

impl<'l, 'p, 'h> Builder<'l, 'p, 'h> {
    pub fn new(
        lowering: &'l mut Lowering<'p, 'h>,
        function: Function,
        outer_handlers: Handlers,
    ) -> Self {
        Builder {
            lowering,
            block: function.entry(),
            function,
            pos: PosId::UNKNOWN,
            outer_handlers,
            catch: None,
            instance: None,
            node: None,
            vars: SecondaryMap::with_default(VOID),
            is_assigned: SecondaryMap::with_default(Operand::Int(1)),
            blocks: SecondaryMap::new(),
            pending: Vec::new(),
            params: Rc::default(),
            constructed: VOID,
            yields: Vec::new(),
        }
    }

    pub fn finish(mut self) -> Function {
        self.function.attributes.overflow_raises = self.raises(Failure::StackOverflow);
        self.function
    }

    pub fn emit(&mut self, op: Op, args: &[Operand], result: Option<Kind>) -> Operand {
        let result = result.map(|kind| self.function.values.push(kind));
        let inst = Inst { op, args: args.into(), result, pos: self.pos };
        self.function.blocks[self.block].insts.push(inst);
        result.map_or(VOID, Operand::Var)
    }

    pub fn effect(&mut self, op: Op, args: &[Operand]) -> Operand {
        self.emit(op, args, None)
    }

    pub fn scalar(&mut self, scalar: Scalar, args: &[Operand]) -> Operand {
        self.emit(Op::Scalar(scalar), args, Some(scalar.result()))
    }

    pub fn allocate(&mut self, ty: TypeId) -> Operand {
        self.emit(Op::New(ty), &[], Some(Kind::Ref))
    }

    pub fn get(&mut self, object: Operand, slot: Slot) -> Operand {
        let Some(field) = slot else { return VOID };
        let kind = self.lowering.module.fields[field].storage.kind();
        self.emit(Op::GetField(field), &[object], Some(kind))
    }

    pub fn set(&mut self, object: Operand, slot: Slot, value: Operand) -> Operand {
        slot.map_or(VOID, |field| self.effect(Op::SetField(field), &[object, value]))
    }

    /// Ends the block.
    pub fn exit<T>(&mut self, exit: Exit) -> Lowered<T> {
        let block = &mut self.function.blocks[self.block];
        (block.exit, block.exit_pos) = (exit, self.pos);
        None
    }

    pub fn new_block(&mut self) -> BlockId {
        self.function.add_block(&[])
    }

    /// Ends the block, and goes on in `next`.
    pub fn exit_to(&mut self, exit: Exit, next: BlockId) {
        self.exit::<()>(exit);
        self.block = next;
    }

    /// Goes on where the condition is true, and returns the block where it is false.
    pub fn branch(&mut self, condition: Operand) -> BlockId {
        let (yes, no) = (self.new_block(), self.new_block());
        self.exit_to(Exit::Branch { condition, then: Edge::to(yes), otherwise: Edge::to(no) }, yes);
        no
    }

    /// Goes on where these blocks meet, with the value that each brings.
    pub fn merge(&mut self, kind: Option<Kind>, ends: Vec<(BlockId, Operand)>) -> Lowered {
        ends.first()?;
        let target = self.function.add_block(kind.as_slice());
        for (block, value) in ends {
            self.block = block;
            self.exit_to(
                Exit::Jump(Edge { target, args: kind.map(|_| value).into_iter().collect() }),
                target,
            );
        }
        Some(self.function.blocks[target].params.first().map_or(VOID, |&param| param.into()))
    }

    pub fn choose(
        &mut self,
        condition: Operand,
        kind: Option<Kind>,
        then: impl FnOnce(&mut Self) -> Lowered,
        otherwise: impl FnOnce(&mut Self) -> Lowered,
    ) -> Lowered {
        let no = self.branch(condition);
        let first = then(self).map(|value| (self.block, value));
        self.block = no;
        let second = otherwise(self).map(|value| (self.block, value));
        self.merge(kind, first.into_iter().chain(second).collect())
    }

    /// Emits a `Call` or a `Dispatch`.
    pub fn call(&mut self, op: Op, args: &[Operand], result: Option<Kind>) -> Operand {
        let result = self.emit(op, args, result);
        if let Some(catch) = &self.catch {
            let (target, next) = (self.flow_block(catch.pad), self.new_block());
            let exception = self.function.values.push(Kind::Ref);
            let raised = Edge { target, args: vec![exception.into()] };
            self.exit_to(Exit::Catch { exception, returned: Edge::to(next), raised }, next);
        }
        result
    }

    /// Goes on where the call just emitted has raised. Gives the exception, and the block where it
    /// has returned.
    pub fn catch_call(&mut self) -> (Operand, BlockId) {
        let exception = self.function.values.push(Kind::Ref);
        let [returned, raised] = [self.new_block(), self.new_block()];
        let exit =
            Exit::Catch { exception, returned: Edge::to(returned), raised: Edge::to(raised) };
        self.exit_to(exit, raised);
        (exception.into(), returned)
    }

    pub fn throw<T>(&mut self, exception: Operand) -> Lowered<T> {
        self.leave_with(exception, true, true)
    }

    pub fn leave_with<T>(
        &mut self,
        exception: Operand,
        is_new: bool,
        can_be_caught: bool,
    ) -> Lowered<T> {
        let block = self.block;
        // A new exception needs some position, even in code that tracebacks leave out.
        let pos = match self.pos {
            _ if !is_new => PosId::UNKNOWN,
            PosId::UNKNOWN => {
                self.lowering.position(self.lowering.module.positions[self.pos].clone())
            }
            pos => pos,
        };
        let exit = match &self.catch {
            Some(catch) => {
                let target = self.flow_block(catch.pad);
                if is_new {
                    self.effect(Op::Hint(Hint::Raised), &[]);
                }
                Exit::Jump(Edge { target, args: vec![exception] })
            }
            None if can_be_caught => Exit::Raise(exception),
            None => self.uncaught(exception),
        };
        self.exit::<()>(exit);
        self.function.blocks[block].exit_pos = pos;
        None
    }

    /// The exit for an exception that nothing catches.
    pub fn uncaught(&mut self, exception: Operand) -> Exit {
        if let Some(explain) = self.lowering.program.explain {
            self.effect(Op::Call(self.lowering.functions[&explain]), &[exception]);
        }
        Exit::Trap(Failure::Uncaught, exception)
    }

    /// The handlers that can be on the stack here.
    pub fn handlers(&self) -> impl Iterator<Item = &flow::Catches> {
        self.catch.iter().flat_map(|catch| catch.handlers.iter()).chain(self.outer_handlers.iter())
    }

    fn raises(&self, failure: Failure) -> bool {
        self.handlers().any(|handler| exposure::sees(self.lowering.program, handler, failure))
    }

    /// Raises the exception of a failed check, or stops the program if no handler can see it.
    pub fn fail<T>(&mut self, failure: Failure, message: Operand) -> Lowered<T> {
        if !self.raises(failure) {
            return self.exit(Exit::Trap(failure, message));
        }
        let message = self.python_message(failure);
        let exception = self.lowering.exception(failure, message);
        self.throw(exception)
    }

    pub fn check(&mut self, condition: Operand, failure: Failure) -> Lowered {
        match condition {
            Operand::Int(0) => return self.fail(failure, Operand::Null),
            Operand::Int(_) => {}
            _ if self.raises(failure) => {
                self.unless(condition, |this| this.fail(failure, Operand::Null))
            }
            _ => drop(self.effect(Op::Check(failure), &[condition])),
        }
        Some(VOID)
    }

    /// Goes on where the condition is true; `leave` ends the other path.
    pub fn unless(&mut self, condition: Operand, leave: impl FnOnce(&mut Self) -> Lowered<()>) {
        let no = self.branch(condition);
        let yes = std::mem::replace(&mut self.block, no);
        leave(self);
        self.block = yes;
    }
}
