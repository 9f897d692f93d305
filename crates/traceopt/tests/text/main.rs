//! The optimiser, text in and text out. `UPDATE_EXPECT=1` rewrites the expectations.

mod bridges;
mod heap;
mod loops;
mod values;
mod variants;
mod virtuals;

use expect_test::Expect;
use keelback_trace::*;
use keelback_traceopt::{Optimizer, Passes, Request};

const PROGRAM: &str = "
    struct Box { value: i64 immutable }
    struct Real { value: f64 immutable }
    struct Node { next: ref, count: i64, flag: u8 }
    struct Leaf: Node { }
    array Refs of ref
    array Ints of i64
    array Bytes of u8 immutable
    call effect()
    call escape(ref) reads(Node.next, Node.count, Refs)
    call bump() writes(Node.count)
    call change() invalidates
    call double(int) -> int elidable
    call parse(int) -> int elidable raises
    call probe(ref) -> int read_only reads(Node.count)
    call context() -> ref loop_invariant
    call str_eq(ref, ref) -> int elidable role(str_eq)
    call malloc(int, int) -> int role(raw_malloc)
    call free(int) role(raw_free)
";

/// A constant object's address ends in its type id. Each of its words is 7, but past address 100
/// its length is 1. Every call doubles.
#[derive(Default)]
struct Constants {
    /// The last variant, if any are wanted.
    variant: Option<usize>,
}

impl Heap for Constants {
    fn load(&self, object: u64, offset: usize, _: Storage) -> u64 {
        match (offset, object) {
            (0, _) => object % 100,
            (8, 100..) => 1,
            _ => 7,
        }
    }

    fn call(&mut self, _: CallId, args: &[u64]) -> Option<u64> {
        Some(2 * args[0])
    }

    fn add_variant(&mut self, _: LoopId, _: &[Kind]) -> Option<LoopId> {
        self.variant = Some(self.variant? + 1);
        self.variant.map(LoopId::new)
    }
}

struct Jit {
    program: Program,
    optimizer: Optimizer,
    heap: Constants,
    passes: Passes,
    units: PrimaryMap<UnitId, Trace>,
}

impl Jit {
    fn new() -> Jit {
        let (optimizer, heap, units) = Default::default();
        Jit {
            program: Program::parse(PROGRAM).unwrap(),
            optimizer,
            heap,
            passes: Passes::ALL,
            units,
        }
    }

    fn compile(&mut self, origin: Origin, text: &str) -> String {
        let trace = &Trace::parse(&self.program, text).unwrap();
        trace.verify(&self.program).unwrap();
        // No two values were equal while the trace was recorded.
        let observed = &(1000..).take(trace.insts.len()).collect::<Vec<u64>>();
        let request =
            Request { trace, observed, unit: self.units.next_key(), origin, passes: self.passes };
        let Ok(optimized) = self.optimizer.optimize(&self.program, &mut self.heap, request) else {
            return "contradiction".into();
        };
        optimized.trace.verify(&self.program).unwrap();
        let unit = self.units.push(optimized.trace);
        self.units[unit].display(&self.program).to_string()
    }

    fn entry(&mut self, text: &str) -> String {
        self.compile(Origin::Entry(LoopId::new(0)), text)
    }

    /// The last guard of the last unit whose text starts so.
    fn exit(&self, start: &str) -> ExitId {
        let (unit, trace) = self.units.last().unwrap();
        let text = |&index: &usize| trace.display_inst(&self.program, index).to_string();
        let index = (0..trace.insts.len()).rfind(|index| text(index).starts_with(start)).unwrap();
        ExitId { unit, snapshot: trace.insts[index].snapshot.unwrap() }
    }

    /// The replay of an exit, with its snapshot on a guard at the end.
    fn replay(&self, guard: &str) -> String {
        let mut trace = Trace::default();
        let snapshot = self.optimizer.replay(self.exit(guard), &mut trace);
        trace.push(Op::Guard(Test::NotInvalidated), &[], None, Some(snapshot));
        trace.display(&self.program).to_string()
    }

    /// Compiles a bridge whose text follows the replay of its exit. It names the values of the
    /// guard's frames, in order, as `names` does.
    fn bridge(&mut self, guard: &str, names: &str, text: &str) -> String {
        let replay = self.replay(guard);
        let (start, last) = replay.trim_end().rsplit_once('\n').unwrap_or(("", &replay));
        let held = last.split(['[', ']', ',', ' ', '|']).skip(1).filter(|it| !it.is_empty());
        let renamed: Vec<_> = names.split(", ").zip(held).collect();
        let rename = |word: &str| {
            let name = word.trim_end_matches([',', ' ', '[', ']', '\n']);
            let found = renamed.iter().find(|pair| pair.0 == name);
            found.map_or(word.into(), |pair| word.replacen(name, pair.1, 1))
        };
        let text: String = text.split_inclusive([',', ' ', '[', ']', '\n']).map(rename).collect();
        self.compile(Origin::Bridge(self.exit(guard)), &format!("{start}\n{text}"))
    }
}

fn check(recorded: &str, optimised: Expect) {
    optimised.assert_eq(&Jit::new().entry(recorded));
}
