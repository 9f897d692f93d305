//! Grows a tree of random loops and bridges, and runs it beside the model after each addition.

use crate::Options;
use fastrand::Rng;
use keelback_testkit::{for_each_seed, parts, show_case};
use keelback_trace::*;

use super::generator::{Draft, Generator, Sort, Targets, random_bits};
use super::machine::{self, Machine, UNITS};
use super::model::Model;
use super::world::{self, LOG, PROGRAM, Prebuilt};

const LOOPS: usize = 3;
const ROUNDS: usize = 12;

#[test]
fn random_traces_agree_with_the_model() {
    for_each_seed(40, |seed| Case::new(seed).run());
}

struct Case {
    rng: Rng,
    machine: Machine,
    prebuilt: Prebuilt,
    targets: Targets,
    /// Of each instruction of each unit.
    sorts: PrimaryMap<UnitId, Vec<Option<Sort>>>,
}

impl Case {
    fn new(seed: u64) -> Case {
        let mut rng = Rng::with_seed(seed);
        // Stress changes the code, though it never strikes.
        let deopt_every = (rng.u8(..8) == 0).then_some(u32::MAX);
        let machine = Machine::new(Options { deopt_every, count: rng.bool() });
        let mut targets = Targets::default();
        for _ in 0..LOOPS {
            let count = rng.choice([1, 5, 24]).unwrap();
            let sorts = [Sort::Int, Sort::Int, Sort::Float, Sort::Node, Sort::NodeOrNull];
            let reds = (0..count).map(|_| rng.choice(sorts).unwrap());
            let sorts: Vec<Sort> = [Sort::Int].into_iter().chain(reds).collect();
            machine.declare(sorts.iter().map(|sort| sort.kind()).collect());
            targets.loops.push(sorts);
        }
        Case {
            prebuilt: Prebuilt::new(rng.bool()),
            rng,
            machine,
            targets,
            sorts: PrimaryMap::new(),
        }
    }

    fn run(&mut self) {
        let arguments: Vec<_> =
            self.targets.loops.keys().map(|target| self.arguments(target)).collect();
        let round = |case: &mut Case| {
            let target = LoopId::new(case.rng.usize(..LOOPS - 1));
            let args = &arguments[target.index()];
            case.grow(target, args);
            case.compare(target, args);
            let other = case.arguments(target);
            case.compare(target, &other);
        };
        parts(self, |case| &mut case.rng, ROUNDS, round);
    }

    fn arguments(&mut self, target: LoopId) -> Vec<u64> {
        let reds = self.targets.loops[target][1..].iter();
        [9].into_iter()
            .chain(reds.map(|&sort| random_bits(&mut self.rng, sort, &self.prebuilt)))
            .collect()
    }

    fn reset(&self) {
        Prebuilt::new(true).reset();
        self.prebuilt.reset();
        LOG.take();
    }

    /// Compiles the loop, or a bridge from the exit that it takes.
    fn grow(&mut self, target: LoopId, args: &[u64]) {
        self.reset();
        let (origin, draft) = UNITS.with_borrow(|units| {
            let mut model = Model::new(PROGRAM.with(|program| *program), units);
            model.run(target, args);
            let (origin, sorts, values) = match model.last_exit.take() {
                Some((exit, values)) => {
                    let trace = &units.traces[exit.unit];
                    let live = trace.values(trace.snapshots[exit.snapshot].values).iter();
                    let sorts = live.map(|value| self.sorts[exit.unit][value.index()].unwrap());
                    (Origin::Bridge(exit), sorts.collect(), values)
                }
                None => (Origin::Entry(target), self.targets.loops[target].clone(), args.to_vec()),
            };
            let Case { rng, prebuilt, targets, .. } = self;
            let mut generator =
                Generator { rng, model: &mut model, prebuilt, targets, draft: Draft::default() };
            generator.trace(units.traces.next_key(), &sorts, &values);
            (origin, generator.draft)
        });
        let program = PROGRAM.with(|program| *program);
        show_case(format_args!("{origin:?}:\n{}", draft.trace.display(program)));
        self.sorts.push(draft.sorts);
        self.machine.compile(draft.trace, origin).unwrap();
    }

    /// The log of a run, and what it left behind.
    fn observe(&self, outcome: Outcome) -> Vec<u64> {
        let nodes = [outcome.exception, self.prebuilt.node(0), self.prebuilt.node(1)];
        world::log(nodes.map(|node| (Kind::Ref, node)));
        world::log([(Kind::Int, outcome.result)]);
        LOG.take()
    }

    fn compare(&mut self, target: LoopId, args: &[u64]) {
        let program = PROGRAM.with(|program| *program);
        self.reset();
        let expected = UNITS.with_borrow(|units| {
            let mut model = Model::new(program, units);
            self.observe(model.run(target, args))
        });
        self.reset();
        let _heap = self.machine.heap(self.rng.choice([None, Some(1), Some(3)]).unwrap());
        assert_eq!(self.observe(machine::run(target, args)), expected, "{target} on {args:x?}");
    }
}
