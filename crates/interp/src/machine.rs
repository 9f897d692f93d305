//! Frames and control flow.

use keelback_gc::Ref;
use keelback_ir::analysis::{CallGraph, Cfg, Liveness};
use keelback_ir::*;

use crate::heap::{self, DYING, Heap, ROOTS, undefined};
use crate::{End, Options, Outcome};

struct Frame<'a> {
    function: &'a Function,
    block: BlockId,
    /// The instruction that runs next. In a caller, it is the one after the call.
    next: usize,
    /// Where its values start, among the roots for references and among the words for the rest.
    base: usize,
}

pub struct Machine<'a> {
    pub module: &'a Module,
    pub options: &'a Options,
    pub heap: Heap<'a>,
    pub output: Vec<u8>,
    pub allocations: u64,
    calls: CallGraph,
    frames: Vec<Frame<'a>>,
    words: Vec<u64>,
    steps: u64,
}

/// A result, or an exception.
type Completion = Result<u64, u64>;

impl<'a> Machine<'a> {
    pub fn new(module: &'a Module, options: &'a Options) -> Machine<'a> {
        Machine {
            module,
            options,
            heap: Heap::new(module, options.collect_every),
            output: Vec::new(),
            allocations: 0,
            calls: CallGraph::of(module),
            frames: Vec::new(),
            words: vec![0; module.objects.len()],
            steps: 0,
        }
    }

    pub fn run(mut self) -> Outcome {
        let (Ok(end) | Err(end)) = self.run_entry();
        Outcome { end, output: self.output, allocations: self.allocations, steps: self.steps }
    }

    fn run_entry(&mut self) -> Result<End, End> {
        let Some(entry) = self.module.entry else { return undefined("the module has no entry") };
        self.heap.populate()?;
        match self.call(entry, &[])? {
            Ok(status) => Ok(End::Exited(status.cast_signed())),
            Err(exception) => self.uncaught(exception),
        }
    }

    fn uncaught(&self, exception: u64) -> Result<End, End> {
        let ty = self.heap.type_of(heap::object(exception))?;
        Ok(End::Uncaught(self.module.types[ty].name.clone()))
    }

    /// Runs a function to its end, on top of any that are running.
    fn call(&mut self, callee: FuncId, args: &[u64]) -> Result<Completion, End> {
        let depth = self.frames.len();
        let mut completion = self.enter(callee, args)?;
        loop {
            completion = match completion {
                Some(completion) if self.frames.len() == depth => return Ok(completion),
                Some(completion) => self.resume(completion),
                None => self.step()?,
            };
        }
    }

    fn frame(&self) -> &Frame<'a> {
        &self.frames[self.frames.len() - 1]
    }

    pub fn get(&self, operand: Operand) -> u64 {
        let Operand::Var(value) = operand else { return heap::constant(operand) };
        let slot = self.frame().base + value.index();
        match self.frame().function.values[value] {
            Kind::Ref => ROOTS.with_borrow(|roots| heap::word(roots[slot])),
            _ => self.words[slot],
        }
    }

    fn set(&mut self, value: Value, word: u64) {
        let slot = self.frame().base + value.index();
        match self.frame().function.values[value] {
            Kind::Ref => ROOTS.with_borrow_mut(|roots| roots[slot] = heap::object(word)),
            _ => self.words[slot] = word,
        }
    }

    fn resize(&mut self, slots: usize) {
        self.words.resize(slots, 0);
        ROOTS.with_borrow_mut(|roots| roots.resize(slots, Ref::NULL));
    }

    fn enter(&mut self, callee: FuncId, args: &[u64]) -> Result<Option<Completion>, End> {
        let function = &self.module.functions[callee];
        if self.frames.len() >= self.options.max_depth && self.calls.is_recursive(callee) {
            let exception =
                self.module.stack_overflow.filter(|_| function.attributes.overflow_raises);
            let exception = exception.ok_or(End::Trapped(Failure::StackOverflow))?;
            return Ok(Some(Err(heap::constant(Operand::Object(exception)))));
        }
        let base = self.words.len();
        self.resize(base + function.values.len());
        self.frames.push(Frame { function, block: function.entry(), next: 0, base });
        function.params().iter().zip(args).for_each(|(&param, &arg)| self.set(param, arg));
        Ok(None)
    }

    fn leave(&mut self, completion: Completion) -> Option<Completion> {
        let base = self.frames.pop()?.base;
        self.resize(base);
        Some(completion)
    }

    /// Goes on after a call. Gives the caller's own completion if the exception leaves it too.
    fn resume(&mut self, completion: Completion) -> Option<Completion> {
        let &Frame { function, block, next, .. } = self.frame();
        let block = &function.blocks[block];
        if let Some(result) = block.insts[next - 1].result {
            self.set(result, completion.unwrap_or(0));
        }
        match &block.exit {
            Exit::Catch { exception, returned, raised } if next == block.insts.len() => {
                self.set(*exception, completion.err().unwrap_or(0));
                self.follow(if completion.is_ok() { returned } else { raised });
                None
            }
            _ if completion.is_err() => self.leave(completion),
            _ => None,
        }
    }

    fn follow(&mut self, edge: &Edge) {
        let args: Vec<u64> = edge.args.iter().map(|&arg| self.get(arg)).collect();
        let params = &self.frame().function.blocks[edge.target].params;
        params.iter().zip(args).for_each(|(&param, arg)| self.set(param, arg));
        let top = self.frames.len() - 1;
        (self.frames[top].block, self.frames[top].next) = (edge.target, 0);
    }

    fn step(&mut self) -> Result<Option<Completion>, End> {
        if self.steps == self.options.fuel {
            return Err(End::OutOfFuel);
        }
        self.steps += 1;
        let &Frame { function, block, next, .. } = self.frame();
        let block = &function.blocks[block];
        let Some(inst) = block.insts.get(next) else { return self.exit(&block.exit) };
        let top = self.frames.len() - 1;
        self.frames[top].next += 1;
        let args: Vec<u64> = inst.args.iter().map(|&arg| self.get(arg)).collect();
        match inst.op {
            Op::Call(callee) => self.enter(callee, &args),
            Op::Dispatch(table) => {
                match self.module.tables[table].function(args[0].cast_signed()) {
                    Some(callee) => self.enter(callee, &args[1..]),
                    None => undefined("a key that has no function"),
                }
            }
            op => {
                let word = self.perform(op, &args)?;
                inst.result.into_iter().for_each(|result| self.set(result, word));
                Ok(None)
            }
        }
    }

    fn exit(&mut self, exit: &Exit) -> Result<Option<Completion>, End> {
        let edge = match exit {
            Exit::Jump(edge) => edge,
            Exit::Branch { condition, then, otherwise } => match self.get(*condition) {
                0 => otherwise,
                1 => then,
                _ => return undefined("a condition that is neither 0 nor 1"),
            },
            Exit::Switch { value, cases, default } => {
                let value = self.get(*value).cast_signed();
                cases.iter().find(|(case, _)| *case == value).map_or(default, |(_, edge)| edge)
            }
            Exit::Checked { op, result, args, fits, overflows } => {
                let [a, b] = args.map(|arg| self.get(arg));
                self.set(*result, op.wrapping().eval([a, b, 0]).unwrap_or_default());
                if op.eval(a.cast_signed(), b.cast_signed()).is_some() { fits } else { overflows }
            }
            Exit::Catch { .. } => return undefined("a catch that follows no call"),
            Exit::Return(value) => return Ok(self.leave(Ok(value.map_or(0, |it| self.get(it))))),
            Exit::Raise(exception) => {
                self.heap.type_of(heap::object(self.get(*exception)))?;
                return Ok(self.leave(Err(self.get(*exception))));
            }
            Exit::Trap(Failure::Uncaught, exception) => {
                return Err(self.uncaught(self.get(*exception))?);
            }
            Exit::Trap(failure, _) => return Err(End::Trapped(*failure)),
        };
        self.follow(edge);
        Ok(None)
    }

    /// A full collection, in which, as in compiled code, only live values are roots.
    pub fn collect(&mut self) -> Result<(), End> {
        for &Frame { function, block, next, base } in &self.frames {
            let mut live = EntitySet::new();
            live.extend(Liveness::of(function, &Cfg::of(function)).live_at_exit(function, block));
            let rest = &function.blocks[block].insts[next..];
            live.extend(rest.iter().flat_map(|inst| &inst.args).filter_map(|arg| arg.var()));
            for dead in function.values.keys().filter(|&value| !live.contains(value)) {
                ROOTS.with_borrow_mut(|roots| roots[base + dead.index()] = Ref::NULL);
            }
        }
        keelback_gc::collect();
        while let Some(object) = DYING.with_borrow_mut(|dying| dying.pop_front()) {
            let finalizer = self.module.types[self.heap.type_of(object)?].finalizer();
            if finalizer
                .map(|it| self.call(it, &[heap::word(object)]))
                .transpose()?
                .is_some_and(|it| it.is_err())
            {
                return undefined("a finalizer raised");
            }
        }
        Ok(())
    }
}
