//! Random programs must do the same after optimisation as before, with any one pass disabled too.
//! `KEELBACK_TEST_SEEDS=FIRST..END` tries other seeds.

mod generator;

use keelback_interp::{End, Outcome};
use keelback_ir::{Module, parse, verify};
use keelback_opt::{Options, Pass};

fn run(module: &Module, arguments: usize) -> Outcome {
    let arguments = vec![Vec::new(); arguments];
    keelback_interp::run(
        module,
        &keelback_interp::Options { arguments, fuel: 200_000, ..Default::default() },
    )
}

#[test]
fn optimizing_keeps_behaviour() {
    keelback_testkit::for_each_seed(60, |seed| {
        let text = generator::program(seed);
        keelback_testkit::show_case(&text);
        let original = parse(&text).unwrap();
        verify(&original).unwrap();
        let mut module = original.clone();
        let disabled = Pass::ALL.get(seed as usize % (2 * Pass::ALL.len())).copied();
        keelback_opt::optimize(
            &mut module,
            &Options { disabled: disabled.into_iter().collect(), ..Options::default() },
        );
        for arguments in 0..3 {
            let (before, after) = (run(&original, arguments), run(&module, arguments));
            assert!(!matches!(before.end, End::Undefined(_)), "seed {seed}: {:?}", before.end);
            if before.end != End::OutOfFuel {
                let is_same = (&before.end, &before.output) == (&after.end, &after.output);
                assert!(is_same, "{module}\n{:?}, then {:?}", before.end, after.end);
                assert!(after.allocations <= before.allocations, "{module}\nallocates more");
            }
        }
    });
}

#[test]
fn optimizing_saves_steps() {
    let original = parse(&generator::program(1)).unwrap();
    let mut module = original.clone();
    keelback_opt::optimize(&mut module, &Options::default());
    assert!(run(&module, 1).steps < run(&original, 1).steps);
}

#[test]
fn the_result_does_not_depend_on_the_threads() {
    let optimized = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut module = parse(&generator::program(7)).unwrap();
        pool.install(|| keelback_opt::optimize(&mut module, &Options::default()));
        format!("{module:#}")
    };
    assert_eq!(optimized(1), optimized(4));
}
