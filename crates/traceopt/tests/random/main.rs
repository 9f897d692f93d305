//! Runs random programs twice: interpreted, and under a toy JIT that optimises their loops and
//! bridges and leaves guards for no reason now and then. Both runs must print and leave the same.
//!
//! `KEELBACK_TEST_SEEDS=A..B` chooses the programs. One that fails is shrunk, and its traces
//! printed.

mod machine;
mod statements;
mod world;

use std::collections::HashMap;

use keelback_trace::*;
use keelback_traceopt::{Optimizer, Passes, Request};

use machine::{Machine, REGISTERS};
use statements::{COUNTER_BRANCH, KINDS_OF_STATEMENT, Random, Statement};
use world::World;

const ITERATIONS: i64 = 70;
const LOOP: fn() -> LoopId = || LoopId::new(0);

struct Run<'p> {
    machine: Machine<'p>,
    /// The kind and the seed of each statement.
    statements: Vec<(usize, u64)>,
    random: Random,
    optimizer: Optimizer,
    passes: Passes,
    units: PrimaryMap<UnitId, Trace>,
    entries: HashMap<LoopId, UnitId>,
    bridges: HashMap<ExitId, UnitId>,
    joins: usize,
    verbose: bool,
}

impl<'p> Run<'p> {
    fn new(program: &'p Program, seed: u64) -> Run<'p> {
        let mut random = Random(seed);
        let mut world = World::new(program);
        for ty in [1, 1, 2, 3, 4, 5, 5, 6, 7].map(TypeId::new) {
            let object = match program.types[ty].shape {
                Shape::Struct { .. } => world.execute(Op::New(ty), &[]),
                Shape::Array { immutable, .. } => {
                    world.execute(Op::NewArray(ty), &[if immutable { 1 } else { 4 }])
                }
            };
            world.globals.extend(object);
        }
        // Few kinds of statement make for many that interact.
        let kinds: Vec<_> =
            (0..3 + random.below(12)).map(|_| random.below(KINDS_OF_STATEMENT)).collect();
        let kinds = [kinds, vec![COUNTER_BRANCH; random.below(3)]].concat();
        let mut statements: Vec<_> =
            (0..2 + random.below(24)).map(|_| (random.pick(&kinds), random.word())).collect();
        for _ in 0..random.below(8) {
            let repeated = random.pick(&statements);
            statements.insert(random.below(statements.len()), repeated);
        }
        let favourites =
            [random.pick(&world.globals), random.pick(&world.globals), world.globals[0]];
        let mut arguments = REGISTERS.map(|kind| match kind {
            Kind::Ref => random.pick(&favourites),
            _ => random.below(5) as u64,
        });
        arguments[0] = 0;
        let mut machine = Machine::new(world);
        machine.restart(&arguments);
        let names = ["intbounds", "rewrite", "virtualize", "string", "pure", "heap", "unroll"];
        let rarity = random.pick(&[3, 1000, 1000]);
        let names: Vec<_> = names.into_iter().filter(|_| random.below(rarity) != 0).collect();
        let passes = Passes::parse(&names.join(":")).unwrap();
        let (optimizer, units, entries, bridges) = Default::default();
        Run {
            machine,
            statements,
            random,
            optimizer,
            passes,
            units,
            entries,
            bridges,
            joins: 0,
            verbose: false,
        }
    }

    /// Interprets, and records, up to the head of the loop. Gives false if the program ends.
    fn interpret(&mut self) -> bool {
        let machine = &mut self.machine;
        if machine.has_stopped {
            return false;
        }
        if machine.place == 0 {
            let (counter, limit) = (machine.registers[0], machine.int(ITERATIONS));
            if machine.compare(Scalar::IntLt, counter, limit).is_none() {
                return false;
            }
            machine.place = 1;
        }
        while let Some(&(kind, seed)) = self.statements.get(machine.place - 1) {
            let skipped = Statement { machine, random: Random(seed) }.run(kind);
            if machine.has_stopped {
                return false;
            }
            machine.place += 1 + skipped;
        }
        let (counter, one) = (machine.registers[0], machine.int(1));
        (machine.registers[0], machine.place) =
            (machine.scalar(Scalar::IntAdd, &[counter, one]), 0);
        machine.record(Op::Jump(LOOP()), &machine.registers.clone());
        machine.observed.push(0);
        true
    }

    fn compile(&mut self, origin: Origin) {
        let Machine { world, trace, observed, .. } = &mut self.machine;
        let (program, unit) = (world.program, self.units.next_key());
        trace.verify(program).unwrap();
        if self.verbose {
            println!("{unit} from {origin:?}, recorded:\n{}", trace.display(program));
        }
        let request = Request { trace, observed, unit, origin, passes: self.passes };
        let optimized = self.optimizer.optimize(program, world, request).expect("it ran").trace;
        if self.verbose {
            println!("{unit}, optimised:\n{}", optimized.display(program));
        }
        optimized.verify(program).unwrap();
        self.units.push(optimized);
        match origin {
            Origin::Entry(target) => self.entries.insert(target, unit),
            Origin::Bridge(exit) => self.bridges.insert(exit, unit),
        };
    }

    /// The arguments of a variant's loop, from those of the variant.
    fn expand(&mut self, variant: LoopId, args: &[u64]) -> Vec<u64> {
        let mut trace = Trace::default();
        self.optimizer.expand_variant(variant, &mut trace, |_| {});
        self.machine.world.expand(&trace, args)
    }

    /// Runs compiled code until it leaves. Gives what to trace from there, if anything.
    fn execute(&mut self) -> Option<Origin> {
        let (mut unit, mut next, mut inputs) = (UnitId::new(0), 0, self.machine.words());
        let patience = self.random.pick(&[10, 100, 1000]);
        let mut results = Vec::new();
        loop {
            let trace = &self.units[unit];
            let inst = trace.insts[next];
            results.resize(results.len().max(trace.insts.len()), 0);
            let read = |span| -> Vec<u64> {
                let bits = |&it: &Val| trace.constant(it).unwrap_or_else(|| results[it.index()]);
                trace.values(span).iter().map(bits).collect()
            };
            let args = read(inst.args);
            next += 1;
            assert!(inst.op == Op::Input || inputs.is_empty(), "too many values were passed");
            match inst.op {
                Op::Input => results[next - 1] = inputs.remove(0),
                Op::Label => inputs = args,
                Op::Jump(target) => match self.entries.get(&target) {
                    Some(&entry) => (unit, next, inputs) = (entry, 0, args),
                    None => {
                        let args = self.expand(target, &args);
                        self.machine.restart(&args);
                        return Some(Origin::Entry(target));
                    }
                },
                Op::CallLoop(target) if target.index() > 1 => {
                    let args = self.expand(target, &args);
                    self.machine.world.execute(inst.op, &args);
                }
                Op::Goto(target) => {
                    self.joins += usize::from(target != unit);
                    let label = self.units[target].insts.iter().position(|it| it.op == Op::Label);
                    (unit, next, inputs) = (target, label.unwrap() + 1, args);
                }
                op => {
                    let can_resume = inst.snapshot.is_some_and(|it| !trace.snapshots[it].fatal);
                    let spurious = can_resume && self.random.below(patience) == 0;
                    if let Some(result) =
                        self.machine.world.execute(op, &args).filter(|_| !spurious)
                    {
                        results[next - 1] = result;
                        continue;
                    }
                    let exit = ExitId { unit, snapshot: inst.snapshot.unwrap() };
                    inputs = read(trace.snapshots[exit.snapshot].values);
                    if let Some(at) = self.optimizer.promoted(exit) {
                        assert_eq!(inputs[at], args[0]);
                    }
                    if let Some(&bridge) = self.bridges.get(&exit).filter(|_| !spurious) {
                        (unit, next) = (bridge, 0);
                        continue;
                    }
                    if self.verbose {
                        println!("left at {exit:?} with {inputs:?}");
                    }
                    let mut replay = Trace::default();
                    let innermost = self.optimizer.replay(exit, &mut replay);
                    self.machine.resume(replay, innermost, &inputs);
                    return (!spurious).then_some(Origin::Bridge(exit));
                }
            }
        }
    }

    /// What the program printed, and then the state that it left.
    fn finish(&mut self, threshold: u64) -> Vec<Vec<u64>> {
        loop {
            let words = self.machine.words();
            self.machine.restart(&words);
            let origin = match self.units.is_empty() {
                true => (words[0] >= threshold).then_some(Origin::Entry(LOOP())),
                false => self.execute(),
            };
            if !self.interpret() {
                let state: Vec<_> = REGISTERS.into_iter().zip(self.machine.words()).collect();
                let mut output = std::mem::take(&mut self.machine.world.output);
                output.push(match self.machine.has_stopped {
                    true => vec![self.machine.place as u64],
                    false => self.machine.world.dump(&state),
                });
                return output;
            }
            origin.into_iter().for_each(|origin| self.compile(origin));
        }
    }
}

/// How many traces were optimised and how many joins ran, unless the two runs disagree.
fn compare(
    program: &Program,
    seed: u64,
    statements: &[(usize, u64)],
    verbose: bool,
) -> Option<[usize; 2]> {
    let start = || Run { statements: statements.to_vec(), verbose, ..Run::new(program, seed) };
    let outcome = std::panic::catch_unwind(|| {
        let mut run = start();
        let agree = run.finish(seed % 4) == start().finish(u64::MAX);
        agree.then_some([run.units.len(), run.joins])
    });
    outcome.ok().flatten()
}

fn shrink_and_show(program: &Program, seed: u64, mut statements: Vec<(usize, u64)>) -> ! {
    for at in (0..statements.len()).rev() {
        let removed = statements.remove(at);
        if compare(program, seed, &statements, false).is_some() {
            statements.insert(at, removed);
        }
    }
    compare(program, seed, &statements, true);
    panic!("KEELBACK_TEST_SEEDS={seed}..{} fails with {} statements", seed + 1, statements.len());
}

#[test]
fn optimised_programs_do_what_interpreted_ones_do() {
    let seeds = keelback_testkit::seeds(500);
    let program = Program::parse(world::PROGRAM).unwrap();
    let (mut traces, mut joins) = (0, 0);
    for seed in seeds.clone() {
        let statements = Run::new(&program, seed).statements;
        let counts = compare(&program, seed, &statements, false);
        let counts = counts.unwrap_or_else(|| shrink_and_show(&program, seed, statements));
        (traces, joins) = (traces + counts[0], joins + counts[1]);
    }
    println!("{traces} traces were optimised, and bridges joined a peeled loop {joins} times");
    assert!(joins > 0 || seeds.count() < 100, "no bridge joined a peeled loop");
}
