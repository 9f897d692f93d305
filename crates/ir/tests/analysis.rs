//! The analyses of flow graphs and of calls.

use keelback_ir::analysis::*;
use keelback_ir::*;

#[test]
fn nested_loops() {
    let module = parse(
        "fn @f(n: int) -> int {
            jump outer(0)
        outer(i: int):
            jump inner
        inner:
            branch i, inner, latch
        latch:
            branch n, outer(1), done
        done:
            return i
        }",
    )
    .unwrap();
    let function = &module.functions[FuncId::new(0)];
    let [entry, outer, inner, latch, done] = [0, 1, 2, 3, 4].map(BlockId::new);
    let cfg = Cfg::of(function);
    let dominators = Dominators::of(&cfg);
    assert_eq!(dominators.parent(done), Some(latch));
    assert!(dominators.dominates(outer, done) && !dominators.dominates(latch, inner));
    let loops = Loops::of(&cfg, &dominators);
    assert_eq!([entry, outer, inner, latch, done].map(|it| loops.depth(it)), [0, 1, 2, 1, 0]);
    let liveness = Liveness::of(function, &cfg);
    let [n, i] = [0, 1].map(Value::new);
    assert_eq!(liveness.live_in(outer), [n]);
    assert_eq!(liveness.live_in(inner), [n, i]);
    assert_eq!(liveness.live_in(done), [i]);
}

#[test]
fn a_cycle_with_two_entries_is_no_loop() {
    let module = parse("fn @f(c: int) {\nbranch c, a, b\na:\njump b\nb:\njump a\n}").unwrap();
    let cfg = Cfg::of(&module.functions[FuncId::new(0)]);
    assert!(Loops::of(&cfg, &Dominators::of(&cfg)).all.is_empty());
}

#[test]
fn effects_follow_calls_and_stop_at_handlers() {
    let module = parse(
        "struct Box { old: i64, fresh: i64 }
        table #methods = [@deep]
        fn @deep(box: ref) overflow_raises {
            set_field Box.old box, 1
            dispatch #methods 0, box
            return
        }
        fn @guard(box: ref) {
            new = new Box
            set_field Box.fresh new, 1
            call @deep box
            error = catch done, done
        done:
            return
        }",
    )
    .unwrap();
    let [deep, guard] = [0, 1].map(FuncId::new);
    let calls = CallGraph::of(&module);
    assert_eq!(calls.components().collect::<Vec<_>>(), [[deep], [guard]]);
    assert!(calls.is_recursive(deep) && !calls.is_recursive(guard));
    let effects = Effects::of(&module, &calls);
    let (deep, guard) = (effects.function(deep), effects.function(guard));
    assert!(deep.can_raise && !deep.can_collect && !guard.can_raise && guard.can_collect);
    assert_eq!(guard.writes.iter().collect::<Vec<_>>(), [Location::Field(FieldId::new(0))]);
}

#[test]
fn what_a_constructor_stores_shows_only_to_callers_that_had_the_object() {
    let module = parse(
        "struct Box { own: i64, other: i64 }
        fn @base(self: ref, other: ref) {
            set_field Box.own self, 1
            set_field Box.other other, 1
            return
        }
        fn @init(self: ref, other: ref) {
            call @base self, other
            return
        }
        fn @make(other: ref) {
            new = new Box
            call @init new, other
            return
        }
        fn @swap(first: ref, old: ref) {
            call @init old, first
            return
        }
        fn @make_swapped(old: ref) {
            new = new Box
            call @swap new, old
            return
        }",
    )
    .unwrap();
    let effects = Effects::of(&module, &CallGraph::of(&module));
    let writes = |function, field| {
        effects
            .function(FuncId::new(function))
            .writes
            .contains(Location::Field(FieldId::new(field)))
    };
    assert_eq!([0, 1, 2, 3, 4].map(|it| writes(it, 0)), [true, true, false, true, true]);
    assert!((0..5).all(|it| writes(it, 1)));
}

#[test]
fn a_reentrant_call_of_c_does_what_the_callbacks_do() {
    let module = parse(
        "struct Box { count: i64 }
        object $box = Box {}
        callback @back
        fn @back(words: int) {
            set_field Box.count $box, 1
            fresh = new Box
            return
        }
        fn @leaf() {
            call_c 0
            return
        }
        fn @sort() {
            call_c_reentrant 1
            return
        }",
    )
    .unwrap();
    let effects = Effects::of(&module, &CallGraph::of(&module));
    let [leaf, sort] = [1, 2].map(|index| effects.function(FuncId::new(index)));
    assert!(!leaf.can_collect && sort.can_collect && !sort.can_raise && sort.is_pinned);
    assert_eq!(leaf.writes.iter().collect::<Vec<_>>(), [Location::Raw]);
    assert!(sort.writes.contains(Location::Raw));
    assert!(sort.writes.contains(Location::Field(FieldId::new(0))));
}
