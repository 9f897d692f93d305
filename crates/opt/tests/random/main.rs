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
    let (mut steps_before, mut steps_after) = (0, 0);
    for seed in keelback_testkit::seeds(60) {
        let text = generator::program(seed);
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
                assert!(
                    is_same,
                    "{text}\n{module}\nseed {seed}: {:?}, then {:?}",
                    before.end, after.end
                );
                assert!(after.allocations <= before.allocations, "seed {seed} allocates more");
                (steps_before, steps_after) =
                    (steps_before + before.steps, steps_after + after.steps);
            }
        }
    }
    assert!(steps_after < steps_before);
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
