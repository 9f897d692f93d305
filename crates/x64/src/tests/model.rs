//! What traces mean: an interpreter, on objects that never move.

use std::collections::HashMap;

use keelback_abi::jit::WATCHED;
use keelback_abi::object::{FLAGS_OFFSET, LENGTH_OFFSET, array_size};
use keelback_trace::*;

use super::machine::{leave_at_exit, run_without_code};
use super::world::{self, item, length, load, store, type_of};

/// The code that has been compiled.
#[derive(Default)]
pub struct Units {
    pub traces: PrimaryMap<UnitId, Trace>,
    pub params: PrimaryMap<LoopId, Vec<Kind>>,
    pub entries: HashMap<LoopId, UnitId>,
    pub bridges: HashMap<ExitId, UnitId>,
}

pub struct Model<'a> {
    pub program: &'a Program,
    pub units: &'a Units,
    objects: Vec<Vec<u64>>,
    /// Of the last call.
    exception: u64,
    /// The last exit taken that had no bridge, with its values.
    pub last_exit: Option<(ExitId, Vec<u64>)>,
}

pub fn label_of(trace: &Trace) -> Option<usize> {
    trace.insts.iter().position(|inst| inst.op == Op::Label)
}

pub fn read(trace: &Trace, values: &[u64], span: Span) -> Vec<u64> {
    let read = |&value: &Val| trace.constant(value).unwrap_or_else(|| values[value.index()]);
    trace.values(span).iter().map(read).collect()
}

impl<'a> Model<'a> {
    pub fn new(program: &'a Program, units: &'a Units) -> Model<'a> {
        Model { program, units, objects: Vec::new(), exception: 0, last_exit: None }
    }

    pub fn run(&mut self, target: LoopId, args: &[u64]) -> Outcome {
        let units = self.units;
        let Some(&(mut unit)) = units.entries.get(&target) else {
            return run_without_code(&units.params[target], args);
        };
        let (mut at, mut inputs) = (0, args.to_vec());
        'enter: loop {
            let trace = &units.traces[unit];
            let mut values = vec![0; trace.insts.len()];
            values[at..at + inputs.len()].copy_from_slice(&inputs);
            for index in at + inputs.len().. {
                let inst = trace.insts[index];
                inputs = read(trace, &values, inst.args);
                match inst.op {
                    Op::Label => at = index + 1,
                    Op::Goto(to) => (unit, at) = (to, label_of(&units.traces[to]).unwrap() + 1),
                    Op::Jump(target) => return self.run(target, &inputs),
                    Op::Return => return Outcome { result: inputs[0], exception: 0 },
                    Op::Raise => return Outcome { result: 0, exception: inputs[0] },
                    op => {
                        if let Some(result) = self.execute(op, &inputs) {
                            values[index] = result;
                            continue;
                        }
                        let exit = ExitId { unit, snapshot: inst.snapshot.unwrap() };
                        inputs = read(trace, &values, trace.snapshots[exit.snapshot].values);
                        let Some(&bridge) = units.bridges.get(&exit) else {
                            self.last_exit = Some((exit, inputs.clone()));
                            return leave_at_exit(trace, exit, &inputs);
                        };
                        (unit, at) = (bridge, 0);
                    }
                }
                continue 'enter;
            }
        }
    }

    fn allocate(&mut self, ty: TypeId, length: u64) -> u64 {
        let size = match self.program.types[ty].shape {
            Shape::Struct { size } => size as usize,
            Shape::Array { item, .. } => array_size(item.size(), length as usize).unwrap(),
        };
        self.objects.push(vec![0; size / 8]);
        let object = self.objects.last_mut().unwrap().as_mut_ptr() as u64;
        store(object, Storage::U32, ty.index() as u64);
        store(object + LENGTH_OFFSET as u64, Storage::I64, length);
        object
    }

    /// The result, or zero if there is none; `None` if it is a guard that fails.
    pub fn execute(&mut self, op: Op, args: &[u64]) -> Option<u64> {
        let program = self.program;
        let [a, b, c, d, e] = std::array::from_fn(|index| args.get(index).copied().unwrap_or(0));
        let field =
            |field| (a + u64::from(program.fields[field].offset), program.fields[field].storage);
        let items = |ty| program.item_storage(ty);
        let mut result = 0;
        match op {
            Op::Scalar(op) => result = op.eval([a, b, c]).unwrap(),
            Op::New(ty) | Op::NewArray(ty) => result = self.allocate(ty, a),
            Op::GetField(id) => result = load(field(id).0, field(id).1),
            Op::SetField(id) => store(field(id).0, field(id).1, b),
            Op::Length => result = length(a),
            Op::GetItem(ty) => result = load(item(a, b, items(ty)), items(ty)),
            Op::SetItem(ty) => store(item(a, b, items(ty)), items(ty), c),
            Op::CopyItems { target, .. } => {
                let (from, to) = (item(a, b, items(target)), item(c, d, items(target)));
                unsafe {
                    (from as *const u8).copy_to(to as *mut u8, e as usize * items(target).size())
                };
            }
            Op::FillItems(ty) => {
                (b..b + c).for_each(|at| store(item(a, at, items(ty)), items(ty), d))
            }
            Op::TypeOf => result = type_of(a).index() as u64,
            Op::IsInstance(ty) => result = program.is_subtype(type_of(a), ty).into(),
            Op::IsWatched => {
                result = (load(a + FLAGS_OFFSET as u64, Storage::U32) as u32 & WATCHED != 0).into();
            }
            Op::Lookup => result = load(a + 8 * b, Storage::I64),
            Op::RawLoad(storage) => result = load(a + b, storage),
            Op::RawStore(storage) => store(a + b, storage, c),
            Op::KeepAlive => {}
            Op::Call(call) => result = self.call(call, args),
            Op::CallIf(call) if a != 0 => _ = self.call(call, &args[1..]),
            Op::CallIfZero(call) if a == 0 => result = self.call(call, &args[1..]),
            Op::CallIf(_) | Op::CallIfZero(_) => (result, self.exception) = (a, 0),
            Op::CallLoop(target) => {
                Outcome { result, exception: self.exception } = self.run(target, args)
            }
            Op::Caught => result = self.exception,
            Op::Checked(op) => result = op.eval(a as i64, b as i64)? as u64,
            Op::Guard(test) => return holds(test, a, b).then_some(0),
            _ => unreachable!("{op:?} is not generated"),
        }
        Some(result)
    }

    fn call(&mut self, call: CallId, w: &[u64]) -> u64 {
        let x = |index: usize| f64::from_bits(w[index]);
        let (result, exception) = match self.program.calls[call].name.as_str() {
            "observe" => (world::observe(w[0], w[1], x(2)), 0),
            "collect" => {
                let outcome = world::collect(w[0], w[1]);
                (outcome.result, outcome.exception)
            }
            "halve" => {
                let outcome = world::halve(x(0), w[1]);
                (outcome.0.to_bits(), outcome.1)
            }
            "note" => (0, world::note(w[0])),
            #[rustfmt::skip]
            _ => (world::many(
                w[0], x(1), w[2], w[3], x(4), x(5), w[6], w[7], w[8], w[9],
                x(10), x(11), x(12), x(13), x(14), x(15), w[16],
            ), 0),
        };
        self.exception = exception;
        result
    }
}

pub fn holds(test: Test, a: u64, b: u64) -> bool {
    match test {
        Test::True | Test::NonNull => a != 0,
        Test::False | Test::Null => a == 0,
        Test::Value => a == b,
        Test::Type(ty) | Test::NonNullType(ty) => a != 0 && type_of(a) == ty,
        Test::Overflows(op) => op.eval(a as i64, b as i64).is_none(),
        Test::NotInvalidated => true,
    }
}
