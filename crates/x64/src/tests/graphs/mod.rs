//! Whole flow graphs, compiled with the back end, agree with the reference interpreter.

mod image;
#[path = "../../../../opt/tests/random/generator.rs"]
mod programs;
mod translator;

use std::cell::{Cell, RefCell};

use fastrand::Rng;
use keelback_interp::End;
use keelback_ir::Module;
use keelback_trace::{Callbacks, Outcome};

use super::machine::{Machine, UNITS, run};
use crate::Options;
use image::Image;

thread_local! {
    static OUTPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    /// The failure that stopped the program, as an index of `Failure::ALL`.
    static FAILURE: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Unwinds a program that has stopped. No handler catches it.
static STOP: [u64; 2] = [(keelback_abi::heap::flags::PREBUILT as u64) << 32, 0];

/// Every guard has a bridge but those that stop the program, whose place is the failure.
const CALLBACKS: Callbacks = Callbacks {
    exit: |exit, _, _, _| {
        let snapshot = UNITS.with_borrow(|units| units.traces[exit.unit].snapshots[exit.snapshot]);
        assert!(snapshot.fatal);
        FAILURE.set(FAILURE.get().or(Some(snapshot.place as usize)));
        Outcome { result: 0, exception: STOP.as_ptr() as u64 }
    },
    interpret: |_, _, _| unreachable!("every loop has code"),
    stack_overflow: |_, _| unreachable!("no limit is set"),
};

fn run_compiled(
    module: &Module,
    rng: &mut Rng,
    reference: &keelback_interp::Options,
) -> (End, Vec<u8>) {
    let image = Image::of(module, reference.arguments.len());
    let machine = Machine::with(CALLBACKS, Options::default(), image.program.clone());
    let entry = translator::translate(module, &image, &machine, rng);
    let _heap = machine.heap_of(image.types(module), rng.choice([None, Some(1), Some(7)]).unwrap());
    let Outcome { result, exception } = run(entry, &[]);
    let end = match (FAILURE.take(), exception) {
        (Some(failure), _) => End::Trapped(keelback_ir::Failure::ALL[failure]),
        (None, 0) => End::Exited(result as i64),
        (None, _) => End::Uncaught(module.types[super::world::type_of(exception)].name.clone()),
    };
    (end, OUTPUT.take())
}

#[test]
fn random_graphs_agree_with_the_reference_interpreter() {
    keelback_testkit::for_each_seed(8, |seed| {
        let mut rng = Rng::with_seed(seed);
        let mut module = keelback_ir::parse(&programs::program(seed)).unwrap();
        if rng.bool() {
            keelback_opt::optimize(&mut module, &keelback_opt::Options::default());
        }
        keelback_testkit::show_case(&module);
        let arguments = vec![Vec::new(); rng.usize(..3)];
        let options = keelback_interp::Options { arguments, fuel: 200_000, ..Default::default() };
        let expected = {
            let _turn = Machine::take_turn();
            keelback_interp::run(&module, &options)
        };
        if expected.end != End::OutOfFuel {
            assert_eq!(run_compiled(&module, &mut rng, &options), (expected.end, expected.output));
        }
    });
}
