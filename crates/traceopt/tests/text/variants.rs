//! Virtual objects that are passed to other traces.

use expect_test::expect;
use keelback_trace::{EntityRef, LoopId, Origin, Trace};

use crate::Jit;

/// Its variants start at `loop10`.
fn caller() -> (Jit, String) {
    let mut jit = Jit::new();
    jit.heap.variant = Some(9);
    let optimised = jit.entry(
        "
            x: int = input
            box = new Box
            set_field Box.value box, x
            shared = new Node
            frame = new_array Refs 4
            set_item Refs frame, 0, box
            set_item Refs frame, 1, shared
            set_item Refs frame, 2, &1
            call_loop loop1 frame
            error = caught
            guard_null error [shared]
            return
        ",
    );
    (jit, optimised)
}

#[test]
fn a_call_allocates_only_what_the_caller_keeps() {
    let (jit, optimised) = caller();
    expect![[r#"
        v0: int = input
        v1 = new Node
        call_loop loop10 v1, v0
        v3 = caught
        guard_null v3 [v1]
        return
    "#]]
    .assert_eq(&optimised);
    let mut meaning = Trace::default();
    jit.optimizer.expand_variant(LoopId::new(10), &mut meaning, |_| {});
    expect![[r#"
        v0: ref = input
        v1: int = input
        v2 = new_array Refs 4
        v3 = new Box
        set_item Refs v2, 0, v3
        set_item Refs v2, 1, v0
        set_item Refs v2, 2, &0x1
        set_field Box.value v3, v1
        jump loop1 v2
    "#]]
    .assert_eq(&meaning.display(&jit.program).to_string());
}

#[test]
fn a_variant_keeps_its_frame_virtual_round_a_loop() {
    let optimised = caller().0.compile(
        Origin::Entry(LoopId::new(10)),
        "
            frame: ref = input
            box = get_item Refs frame, 0
            guard_nonnull_type Box box [frame]
            n = get_field Box.value box
            m = checked_add n, 1 [frame]
            next = new Box
            set_field Box.value next, m
            set_item Refs frame, 0, next
            jump loop1 frame [frame]
        ",
    );
    expect![[r#"
        v0: ref = input
        v1: int = input
        v2 = checked_add v1, 1 [v0, v1]
        label v0, v2
        v4: ref = input
        v5: int = input
        v6 = checked_add v5, 1 [v4, v5]
        goto unit1 v4, v6
    "#]]
    .assert_eq(&optimised);
}

#[test]
fn a_variant_whose_objects_escape_joins_its_loop() {
    let turn = "
        frame: ref = input
        call escape frame
        jump loop1 frame [frame]
    ";
    let (mut jit, _) = caller();
    jit.compile(Origin::Entry(LoopId::new(1)), turn);
    expect![[r#"
        v0: ref = input
        v1: int = input
        v2 = new_array Refs 4
        v3 = new Box
        set_item Refs v2, 0, v3
        set_item Refs v2, 1, v0
        set_item Refs v2, 2, &0x1
        set_field Box.value v3, v1
        call escape v2
        goto unit1 v2
    "#]]
    .assert_eq(&jit.compile(Origin::Entry(LoopId::new(10)), turn));
}
