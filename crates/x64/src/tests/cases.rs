//! What random traces do not reach: stress, invalidation, limits and the life of a unit.

use crate::Options;
use keelback_trace::*;

use super::machine::{INSTEAD, Machine, OVERFLOWED, TAKEN, Taken, run, with_backend};
use super::world::PROGRAM;

fn loop0() -> LoopId {
    LoopId::from_u32(0)
}

fn loop1() -> LoopId {
    LoopId::from_u32(1)
}

fn unit0() -> UnitId {
    UnitId::from_u32(0)
}

fn parse(text: &str) -> Trace {
    PROGRAM.with(|program| Trace::parse(program, text)).unwrap()
}

/// Compiles the text as `loop0`. It and `loop1` take one integer.
fn machine(options: Options, text: &str) -> Machine {
    let machine = Machine::new(options);
    machine.declare(vec![Kind::Int]);
    machine.declare(vec![Kind::Int]);
    machine.compile(parse(text), Origin::Entry(loop0())).unwrap();
    machine
}

fn exit(snapshot: usize) -> ExitId {
    ExitId { unit: unit0(), snapshot: SnapshotId::new(snapshot) }
}

fn taken(snapshot: usize, values: &[u64], caller: Caller, spurious: bool) -> Taken {
    Taken { exit: exit(snapshot), values: values.into(), caller, spurious }
}

const COUNT_DOWN: &str = "
    n: int = input
    label n
    i: int = input
    guard_true 1 [fatal @0]
    more = int_lt 0, i
    guard_true more [@0 i, more]
    j = int_sub i, 1
    goto unit0 j
";

#[test]
fn stress_fails_every_nth_guard_that_is_not_fatal_and_ignores_bridges() {
    let machine = machine(Options { deopt_every: Some(4), ..Options::default() }, COUNT_DOWN);
    let bridge = parse("i: int = input\n more: int = input\n return 7");
    machine.compile(bridge, Origin::Bridge(exit(1))).unwrap();
    let _heap = machine.heap(None);
    run(loop0(), &[10]);
    run(loop0(), &[3]);
    assert_eq!(run(loop0(), &[2]).result, 7);
    let expected = [taken(1, &[7, 1], Caller::Jit, true), taken(1, &[0, 0], Caller::Jit, true)];
    assert_eq!(TAKEN.take(), expected);
}

#[test]
fn entries_and_turns_are_counted() {
    let machine = machine(Options { count: true, ..Options::default() }, COUNT_DOWN);
    let _heap = machine.heap(None);
    run(loop0(), &[10]);
    run(loop0(), &[0]);
    assert_eq!(with_backend(|backend| backend.counts(unit0())), Some([2, 12]));
}

#[test]
fn a_running_frame_sees_invalidation_and_its_guard_takes_a_bridge() {
    let text = "
        n: int = input
        r: int = call_loop loop1 n
        error = caught
        guard_not_invalidated [@0 n]
        return r
    ";
    let machine = machine(Options::default(), text);
    let _heap = machine.heap(None);
    run(loop0(), &[5]);
    assert_eq!(TAKEN.take(), []);
    INSTEAD.set(Some(|_| {
        let mut running = Vec::new();
        with_backend(|backend| backend.walk_units(&mut |unit| running.push(unit)));
        running.into_iter().for_each(|unit| with_backend(|backend| backend.invalidate(unit)));
        Outcome { result: 0, exception: 0 }
    }));
    run(loop0(), &[5]);
    assert_eq!(TAKEN.take(), [taken(0, &[5], Caller::Jit, false)]);
    machine.compile(parse("n: int = input\n return n"), Origin::Bridge(exit(0))).unwrap();
    assert_eq!(run(loop0(), &[6]).result, 6);
}

const SUM: &str = "
    n: int = input
    guard_true n [@0 n]
    node = new Node
    set_field Node.a node, n
    m = int_sub n, 1
    rest: int = call_loop loop0 m
    error = caught
    mine = get_field Node.a node
    sum = int_add rest, mine
    return sum
";

#[test]
fn recursion_keeps_its_roots_and_checks_the_stack() {
    let machine = machine(Options::default(), SUM);
    let _heap = machine.heap(Some(50));
    run(loop0(), &[1]);
    assert_eq!(TAKEN.take(), [taken(0, &[0], Caller::Trace, false)]);
    machine.compile(parse("n: int = input\n return 0"), Origin::Bridge(exit(0))).unwrap();
    assert_eq!(run(loop0(), &[1000]).result, 500_500);

    let endless = "n: int = input\n r: int = call_loop loop1 n\n error = caught\n return r";
    machine.compile(parse(endless), Origin::Entry(loop1())).unwrap();
    let limit = &raw const machine as usize - (64 << 10);
    unsafe { (*keelback_gc::state()).stack_limit = limit };
    let outcome = run(loop1(), &[0]);
    unsafe { (*keelback_gc::state()).stack_limit = 0 };
    assert_eq!(outcome.result, OVERFLOWED);
}

#[test]
fn frames_are_found_on_both_sides_of_rust() {
    let machine = machine(Options::default(), &SUM.replace("loop0", "loop1"));
    let _heap = machine.heap(Some(1));
    fn again(args: &[u64]) -> Outcome {
        if args[0] == 0 {
            return Outcome { result: 0, exception: 0 };
        }
        INSTEAD.set(Some(again));
        run(loop0(), args)
    }
    assert_eq!(again(&[20]).result, 210);
}

#[test]
fn an_unlinked_loop_is_interpreted_and_its_memory_is_used_again() {
    let machine = machine(Options::default(), "n: int = input\n return n");
    let _heap = machine.heap(None);
    let jump = "n: int = input\n jump loop0 n";
    machine.compile(parse(jump), Origin::Entry(loop1())).unwrap();
    assert_eq!(run(loop1(), &[3]).result, 3);
    with_backend(|backend| {
        backend.unlink(loop0());
        backend.free(unit0());
    });
    INSTEAD.set(Some(|args| Outcome { result: args[0] + 1, exception: 0 }));
    assert_eq!(run(loop1(), &[3]).result, 4);
    machine.compile(parse("n: int = input\n return 9"), Origin::Entry(loop0())).unwrap();
    assert_eq!(run(loop1(), &[3]).result, 9);
}

fn guard_of_many_values(count: u64) -> Trace {
    let sums: String = (0..count).map(|index| format!("v{index} = int_add n, {index}\n")).collect();
    let names: Vec<String> = (0..count).map(|index| format!("v{index}")).collect();
    parse(&format!("n: int = input\n{sums}guard_false n [@0 {}]\nreturn 0", names.join(", ")))
}

#[test]
fn a_guard_has_thousands_of_values_and_a_frame_has_a_limit() {
    let machine = Machine::new(Options::default());
    let _heap = machine.heap(None);
    let origin = Origin::Entry(machine.declare(vec![Kind::Int]));
    assert_eq!(machine.compile(guard_of_many_values(20_000), origin), Err(TooLarge));
    machine.compile(guard_of_many_values(5000), origin).unwrap();
    run(loop0(), &[1]);
    assert!(TAKEN.take()[0].values.iter().copied().eq(1..=5000));
}

#[test]
fn division_by_constants_is_exact() {
    let edges = |bit: u32| [-1, 0, 1].map(|offset| (1i64 << bit).wrapping_add(offset));
    let numbers: Vec<i64> =
        [1, 2, 3, 31, 32, 62, 63].into_iter().flat_map(edges).chain([10, 1000, 641]).collect();
    let machine = machine(Options::default(), "n: int = input\n return n");
    for op in Scalar::ALL.iter().filter(|op| op.divides()) {
        for divisor in numbers.iter().flat_map(|&number| [number, number.wrapping_neg()]) {
            let text = format!("n: int = input\n q = {} n, {divisor}\n return q", op.name());
            machine.compile(parse(&text), Origin::Entry(loop0())).unwrap();
            let last_multiple = i64::MAX / divisor * divisor;
            for number in
                numbers.iter().copied().chain([last_multiple, last_multiple.wrapping_sub(1)])
            {
                for dividend in [number as u64, number.wrapping_neg() as u64] {
                    let expected = op.eval([dividend, divisor as u64, 0]);
                    assert_eq!(
                        Some(run(loop0(), &[dividend]).result),
                        expected,
                        "{text} on {dividend}"
                    );
                }
            }
        }
    }
}

#[test]
fn an_overflow_gives_its_exit_and_its_bridge_the_operand_back() {
    for (op, start) in [("add", i64::MAX as u64), ("sub", i64::MIN as u64)] {
        let text = format!("n: int = input\n m = checked_{op} n, 3 [@0 n]\n return m");
        let machine = machine(Options::default(), &text);
        let _heap = machine.heap(None);
        run(loop0(), &[start]);
        assert_eq!(TAKEN.take(), [taken(0, &[start], Caller::Jit, false)]);
        machine.compile(parse("n: int = input\n return n"), Origin::Bridge(exit(0))).unwrap();
        assert_eq!(run(loop0(), &[start]).result, start);
    }
}

#[test]
fn a_loop_with_too_many_arguments_is_refused() {
    const COUNT: usize = 10_000;
    let machine = Machine::new(Options::default());
    let (wide, narrow) = (machine.declare(vec![Kind::Int; COUNT]), machine.declare(Vec::new()));
    let inputs: String = (0..COUNT).map(|index| format!("v{index}: int = input\n")).collect();
    assert_eq!(machine.compile(parse(&(inputs + "return")), Origin::Entry(wide)), Err(TooLarge));
    let jump = format!("jump loop0 {}", ["0"; COUNT].join(", "));
    assert_eq!(machine.compile(parse(&jump), Origin::Entry(narrow)), Err(TooLarge));
}
