//! A register machine that records what it does, as the tracer would.

use keelback_trace::*;

use crate::world::World;

/// The first register counts iterations. The first `OUTER` are in a frame of their own.
pub const REGISTERS: [Kind; 10] = {
    use Kind::*;
    [Int, Ref, Int, Int, Int, Int, Float, Ref, Ref, Ref]
};
const OUTER: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub struct Value {
    pub name: Val,
    pub bits: u64,
}

pub struct Machine<'p> {
    pub world: World<'p>,
    pub trace: Trace,
    pub observed: Vec<u64>,
    pub registers: Vec<Value>,
    pub place: usize,
    /// A fatal check has failed.
    pub has_stopped: bool,
    outer: Option<(Vec<Val>, SnapshotId)>,
}

impl<'p> Machine<'p> {
    pub fn new(world: World<'p>) -> Machine<'p> {
        let (trace, observed, registers) = Default::default();
        Machine { world, trace, observed, registers, place: 0, has_stopped: false, outer: None }
    }

    /// Starts a new trace at the head of the loop.
    pub fn restart(&mut self, arguments: &[u64]) {
        self.trace.clear();
        (self.observed, self.place, self.outer) = (arguments.to_vec(), 0, None);
        let inputs = REGISTERS.iter().zip(arguments).map(|(&kind, &bits)| Value {
            name: self.trace.push(Op::Input, &[], Some(kind), None),
            bits,
        });
        self.registers = inputs.collect();
    }

    /// Runs the replay of an exit, and starts a new trace with it.
    pub fn resume(&mut self, replay: Trace, innermost: SnapshotId, inputs: &[u64]) {
        assert_eq!(replay.input_count(), inputs.len());
        let mut results = inputs.to_vec();
        let bits =
            |it: Val, results: &[u64]| replay.constant(it).unwrap_or_else(|| results[it.index()]);
        for inst in &replay.insts[inputs.len()..] {
            let args: Vec<_> =
                replay.values(inst.args).iter().map(|&it| bits(it, &results)).collect();
            results.push(self.world.execute(inst.op, &args).unwrap());
        }
        let frames: Vec<_> = replay.frames(innermost).collect();
        let names = frames.iter().rev().flat_map(|frame| replay.values(frame.values));
        self.registers = names.map(|&name| Value { name, bits: bits(name, &results) }).collect();
        (self.place, self.has_stopped) = (frames[0].place as usize, frames[0].fatal);
        (self.trace, self.observed, self.outer) = (replay, results, None);
    }

    pub fn words(&self) -> Vec<u64> {
        self.registers.iter().map(|register| register.bits).collect()
    }

    pub fn constant(&mut self, kind: Kind, bits: u64) -> Value {
        Value { name: self.trace.add_constant(kind, bits), bits }
    }

    pub fn int(&mut self, value: i64) -> Value {
        self.constant(Kind::Int, value as u64)
    }

    /// A guard must hold. It resumes at the start of the statement.
    pub fn run(&mut self, op: Op, args: &[Value]) -> Value {
        let words: Vec<_> = args.iter().map(|arg| arg.bits).collect();
        let bits = self.world.execute(op, &words).expect("a recorded guard holds");
        self.observed.push(bits);
        Value { name: self.record(op, args), bits }
    }

    pub fn record(&mut self, op: Op, args: &[Value]) -> Val {
        let snapshot = (op.is_guard() || matches!(op, Op::Jump(_))).then(|| self.snapshot());
        let names: Vec<_> = args.iter().map(|arg| arg.name).collect();
        self.trace.push(op, &names, op.result(self.world.program), snapshot)
    }

    pub fn scalar(&mut self, scalar: Scalar, args: &[Value]) -> Value {
        self.run(Op::Scalar(scalar), args)
    }

    /// Branches on a condition, and is `None` where it is false.
    pub fn require(&mut self, condition: Value) -> Option<()> {
        self.run(
            Op::Guard(if condition.bits != 0 { Test::True } else { Test::False }),
            &[condition],
        );
        (condition.bits != 0).then_some(())
    }

    /// Stops the program unless a condition holds.
    pub fn check(&mut self, condition: Value) {
        self.has_stopped = condition.bits == 0;
        let (place, values) = (self.place as u32, Span::default());
        let snapshot =
            self.trace.snapshots.push(Snapshot { parent: None, place, values, fatal: true });
        self.trace.push(Op::Guard(Test::True), &[condition.name], None, Some(snapshot));
        self.observed.push(0);
    }

    pub fn compare(&mut self, scalar: Scalar, a: Value, b: Value) -> Option<()> {
        let condition = self.scalar(scalar, &[a, b]);
        self.require(condition)
    }

    fn snapshot(&mut self) -> SnapshotId {
        let names: Vec<_> = self.registers.iter().map(|register| register.name).collect();
        let (outer, inner) = names.split_at(OUTER);
        if self.outer.as_ref().is_none_or(|(known, _)| known != outer) {
            self.outer = Some((outer.to_vec(), self.frame(None, outer)));
        }
        self.frame(self.outer.as_ref().map(|outer| outer.1), inner)
    }

    fn frame(&mut self, parent: Option<SnapshotId>, names: &[Val]) -> SnapshotId {
        let values = self.trace.add_span(names.iter().copied());
        self.trace.snapshots.push(Snapshot {
            parent,
            place: self.place as u32,
            values,
            fatal: false,
        })
    }
}
