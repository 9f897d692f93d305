//! Makes the compiled portals count and call the JIT, as [`protocol`] describes.

use keelback_abi::object::{ITEMS_OFFSET, LENGTH_OFFSET};
use keelback_ir::analysis::Cfg;
use keelback_ir::*;
use keelback_jitcode::protocol;

use crate::build::{Builder, find, int, split_block};
use crate::hints::loop_header_of;
use crate::portal::Portal;
use crate::ssa;

/// Each portal gains a first parameter: whether to count the call.
pub fn insert(module: &mut Module, portals: &[Portal]) {
    let ty = module.add_array("JIT counters".into(), Storage::U8, false);
    let contents = Contents::Bytes(vec![0; protocol::shared_size(module.drivers.len())]);
    let shared = Shared(module.objects.push(Object { ty, contents }));
    for portal in portals {
        instrument(module, portal, shared);
        let prologue = module.functions[portal.prologue].insts_mut();
        for call in prologue.filter(|inst| inst.op == Op::Call(portal.function)) {
            call.args.insert(0, int(1));
        }
    }
    let Some(entry) = module.entry else { return };
    let mut start = Function::new("start the JIT".into(), &[], Some(Kind::Int));
    let block = start.entry();
    let mut builder = Builder::at(&mut start, block, PosId::UNKNOWN);
    let object = shared.object(&mut builder);
    let address = builder.scalar(Scalar::IntAdd, &[object, int(ITEMS_OFFSET)]);
    let notice = [Operand::Int(protocol::START), address, int(module.drivers.len())];
    builder.inst(Op::Jit(JitOp::Notify), &notice, None);
    let status = builder.inst(Op::Call(entry), &[], Some(Kind::Int));
    builder.exit(Exit::Return(status));
    module.entry = Some(module.functions.push(start));
}

/// The prebuilt array whose items are the shared block.
#[derive(Clone, Copy)]
struct Shared(ObjectId);

impl Shared {
    fn object(self, builder: &mut Builder) -> Operand {
        builder.value(Op::Jit(JitOp::Address), &[Operand::Object(self.0)], Kind::Int)
    }

    fn load(self, builder: &mut Builder, offset: usize) -> Operand {
        let args = [self.object(builder), int(ITEMS_OFFSET + offset)];
        builder.value(Op::RawLoad(Storage::I64), &args, Kind::Int)
    }

    fn store(self, builder: &mut Builder, offset: usize, value: usize) {
        let args = [self.object(builder), int(ITEMS_OFFSET + offset), int(value)];
        builder.inst(Op::RawStore(Storage::I64), &args, None);
    }
}

fn instrument(module: &mut Module, portal: &Portal, shared: Shared) {
    let driver = portal.driver.index();
    let Driver { greens, string_greens, .. } = module.drivers[portal.driver].clone();
    let owners = portal.loop_header_owners(module);
    let helpers: Vec<_> = owners.iter().filter(|&&owner| owner != portal.function).collect();
    for &&helper in &helpers {
        let function = &mut module.functions[helper];
        for (before, _) in cut_out_loop_headers(function, portal.driver) {
            let mut builder = Builder::at(function, before, PosId::UNKNOWN);
            shared.store(&mut builder, protocol::loop_header_flag(driver), 1);
        }
    }

    let function = &mut module.functions[portal.function];
    let (entry, head) = (function.entry(), portal.head);
    function.blocks[head].insts.remove(0);
    let kinds: Vec<Kind> = function.params().iter().map(|&it| function.values[it]).collect();
    let counter = Counter { portal, greens: greens.len(), string_greens, kinds: &kinds, shared };

    let latch = function.add_block(&kinds);
    for edge in function.blocks.values_mut().skip(1).flat_map(|block| block.exit.edges_mut()) {
        if edge.target == head {
            edge.target = latch;
        }
    }
    let mut builder = Builder::at(function, latch, portal.pos);
    let variables = builder.params();
    let passed_header = builder.function.values.push(Kind::Int);
    if !owners.is_empty() {
        let mut flag = passed_header.into();
        if !helpers.is_empty() {
            let by_helper = shared.load(&mut builder, protocol::loop_header_flag(driver));
            shared.store(&mut builder, protocol::loop_header_flag(driver), 0);
            flag = builder.scalar(Scalar::IntOr, &[flag, by_helper]);
        }
        counter.skip_unless(&mut builder, flag, &variables);
    }
    counter.count(&mut builder, protocol::loop_step(driver), &variables);

    let mut builder = Builder::at(function, entry, portal.pos);
    let variables = builder.params();
    let counted = builder.function.values.push(Kind::Int);
    builder.function.blocks[entry].params.insert(0, counted);
    counter.skip_unless(&mut builder, counted.into(), &variables);
    counter.count(&mut builder, protocol::function_step(driver), &variables);

    let headers = cut_out_loop_headers(function, portal.driver);
    let flags = headers.into_iter().map(|(_, after)| (after, int(1))).chain([(head, int(0))]);
    let cfg = Cfg::of(function);
    ssa::repair(function, &cfg, passed_header, &flags.collect::<Vec<_>>());
    crate::build::clear_unreachable(function);
}

/// Removes each `can_enter_jit` of the driver, and gives the blocks that end and start there.
fn cut_out_loop_headers(function: &mut Function, driver: DriverId) -> Vec<(BlockId, BlockId)> {
    let mut cuts = Vec::new();
    while let Some((block, index)) = find(function, |inst| loop_header_of(inst) == Some(driver)) {
        function.blocks[block].insts.remove(index);
        cuts.push((block, split_block(function, block, index, &[])));
    }
    cuts
}

struct Counter<'a> {
    portal: &'a Portal,
    greens: usize,
    string_greens: Vec<usize>,
    kinds: &'a [Kind],
    shared: Shared,
}

impl Counter<'_> {
    fn go_on(&self, variables: &[Operand]) -> Edge {
        Edge { target: self.portal.head, args: variables.to_vec() }
    }

    fn skip_unless(&self, builder: &mut Builder, flag: Operand, variables: &[Operand]) {
        let skips = builder.scalar(Scalar::IntEq, &[flag, int(0)]);
        builder.leave_if(skips, self.go_on(variables));
    }

    fn count(&self, builder: &mut Builder, step_offset: usize, variables: &[Operand]) {
        let hash = self.hash(builder, &variables[..self.greens]);
        let shift = int(64 - protocol::COUNTER_BITS as usize);
        let index = builder.scalar(Scalar::UintShr, &[hash, shift]);
        let offset = builder.scalar(Scalar::IntShl, &[index, int(2)]);
        let object = self.shared.object(builder);
        let counter = [builder.scalar(Scalar::IntAdd, &[object, offset]), int(ITEMS_OFFSET)];
        let count = builder.value(Op::RawLoad(Storage::I32), &counter, Kind::Int);
        let step = self.shared.load(builder, step_offset);
        let count = builder.scalar(Scalar::IntAdd, &[count, step]);
        builder.inst(Op::RawStore(Storage::I32), &[counter[0], counter[1], count], None);
        let cold = builder.scalar(Scalar::IntLt, &[count, Operand::Int(protocol::HOT.into())]);
        builder.leave_if(cold, self.go_on(variables));
        self.run(builder, step_offset, variables);
    }

    fn hash(&self, builder: &mut Builder, greens: &[Operand]) -> Operand {
        let mut hash = Operand::Int(protocol::hash_seed(self.portal.driver.index()) as i64);
        for (index, (&green, kind)) in greens.iter().zip(self.kinds).enumerate() {
            let bits = match kind {
                Kind::Int => green,
                Kind::Float => builder.scalar(Scalar::FloatToBits, &[green]),
                Kind::Ref if self.string_greens.contains(&index) => sample_string(builder, green),
                Kind::Ref => builder.value(Op::Jit(JitOp::Address), &[green], Kind::Int),
            };
            let mixed = builder.scalar(Scalar::IntXor, &[hash, bits]);
            let multiplier = Operand::Int(protocol::HASH_MULTIPLIER as i64);
            hash = builder.scalar(Scalar::IntMul, &[mixed, multiplier]);
        }
        hash
    }

    fn run(&self, builder: &mut Builder, step_offset: usize, variables: &[Operand]) {
        let words = [&[int(self.portal.driver.index()), int(step_offset)], variables].concat();
        let result = builder.inst(Op::Jit(JitOp::Run), &words, builder.function.result);
        let finish = builder.function.add_block(&[]);
        builder.function.blocks[finish].exit = Exit::Return(result);
        let continuation = self.shared.load(builder, protocol::CONTINUATION);
        let finished = builder.scalar(Scalar::IntEq, &[continuation, int(0)]);
        builder.leave_if(finished, Edge::to(finish));
        let reload = |(index, &kind): (usize, &Kind)| {
            let storage = match kind {
                Kind::Int => Storage::I64,
                Kind::Float => Storage::F64,
                Kind::Ref => Storage::Ref,
            };
            builder.value(Op::RawLoad(storage), &[continuation, int(8 * index)], kind)
        };
        let variables = self.kinds.iter().enumerate().map(reload).collect();
        builder.jump(self.portal.head, variables);
    }
}

/// The sample by which [`protocol::hash`] takes a string.
fn sample_string(builder: &mut Builder, string: Operand) -> Operand {
    let done = builder.function.add_block(&[Kind::Int]);
    let is_null = builder.scalar(Scalar::RefEq, &[string, Operand::Null]);
    builder.leave_if(is_null, Edge { target: done, args: vec![int(0)] });
    let length = builder.value(Op::Length, &[string], Kind::Int);
    let half = builder.scalar(Scalar::UintShr, &[length, int(1)]);
    let address = builder.value(Op::Jit(JitOp::Address), &[string], Kind::Int);
    let middle = builder.scalar(Scalar::IntAdd, &[address, half]);
    let word = builder.value(Op::RawLoad(Storage::I64), &[middle, int(LENGTH_OFFSET)], Kind::Int);
    let sample = builder.scalar(Scalar::IntAdd, &[word, length]);
    builder.jump(done, vec![sample]);
    builder.block = done;
    builder.params()[0]
}
