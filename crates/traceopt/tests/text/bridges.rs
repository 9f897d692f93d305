//! What a bridge knows, and how it joins a peeled loop.

use expect_test::expect;
use keelback_trace::{EntityRef, LoopId};

use crate::Jit;

#[test]
fn a_bridge_repeats_no_guard_load_or_call() {
    let mut jit = Jit::new();
    jit.entry(
        "
            p: ref = input
            list: ref = input
            i: int = input
            guard_nonnull_type Leaf p []
            n = get_field Node.count p
            item = get_item Ints list, i
            first = get_item Ints list, 0
            world = call context
            call escape world
            c = int_lt i, 10
            guard_true c [p, list, i, n, item, first]
            return
        ",
    );
    let bridge = jit.bridge(
        "guard_true",
        "p, list, i",
        "
            c = int_lt i, 10
            guard_false c []
            d = int_lt i, 0
            guard_false d []
            guard_nonnull_type Leaf p []
            n = get_field Node.count p
            item = get_item Ints list, i
            first = get_item Ints list, 0
            world = call context
            jump loop1 n, item, first, world
        ",
    );
    expect![[r#"
        v0: ref = input
        v1: ref = input
        v2: int = input
        v3: int = input
        v4: int = input
        v5: int = input
        v6: ref = input
        jump loop1 v3, v4, v5, v6
    "#]]
    .assert_eq(&bridge);
}

#[test]
fn a_value_that_is_loaded_again_keeps_its_facts_down_a_chain_of_bridges() {
    let mut jit = Jit::new();
    jit.entry(
        "
            p: ref = input
            x: int = input
            y: int = input
            q = get_field Node.next p
            guard_nonnull_type Leaf q []
            guard_true x [p, y]
            return
        ",
    );
    let bridge = jit.bridge(
        "guard_true",
        "p, y",
        "
            guard_true y [p]
            return
        ",
    );
    expect![[r#"
        v0: ref = input
        v1: int = input
        guard_true v1 [v0]
        return
    "#]]
    .assert_eq(&bridge);
    let bridge = jit.bridge(
        "guard_true",
        "p",
        "
            q = get_field Node.next p
            guard_nonnull_type Leaf q []
            return q
        ",
    );
    expect![[r#"
        v0: ref = input
        v1 = get_field Node.next v0
        return v1
    "#]]
    .assert_eq(&bridge);
}

#[test]
fn a_bridge_does_not_know_what_a_call_changed() {
    let mut jit = Jit::new();
    jit.entry(
        "
            p: ref = input
            n = get_field Node.count p
            call bump
            guard_true n [p, n]
            return
        ",
    );
    let bridge = jit.bridge(
        "guard_true",
        "p",
        "
            m = get_field Node.count p
            return m
        ",
    );
    expect![[r#"
        v0: ref = input
        v1: int = input
        v2 = get_field Node.count v0
        return v2
    "#]]
    .assert_eq(&bridge);
}

#[test]
fn a_bridge_joins_the_peeled_loop_with_its_invariants() {
    let mut jit = Jit::new();
    let optimised = jit.entry(
        "
            p: ref = input
            box: ref = input
            guard_nonnull_type Leaf p [p, box]
            n = get_field Node.count p
            i = get_field Box.value box
            c = int_lt i, n
            guard_true c [p, box]
            odd = int_and i, 1
            guard_false odd [p, box]
            j = int_add i, 3
            next = new Box
            set_field Box.value next, j
            jump loop0 p, next [p, next]
        ",
    );
    expect![[r#"
        v0: ref = input
        v1: ref = input
        guard_nonnull_type Leaf v0 [v0, v1]
        v3 = get_field Node.count v0
        v4 = get_field Box.value v1
        v5 = int_lt v4, v3
        guard_true v5 [v0, v1]
        v7 = int_and v4, 1
        guard_false v7 [v0, v1]
        v9 = int_add v4, 3
        label v0, v9, v3
        v11: ref = input
        v12: int = input
        v13: int = input
        v14 = int_lt v12, v13
        guard_true v14 [v11, v12, v13]
        v16 = int_and v12, 1
        guard_false v16 [v11, v12, v13]
        v18 = int_add v12, 3
        goto unit0 v11, v18, v13
    "#]]
    .assert_eq(&optimised);
    let bridge = jit.bridge(
        "guard_false",
        "p, box",
        "
            i = get_field Box.value box
            j = int_add i, 5
            next = new Box
            set_field Box.value next, j
            jump loop0 p, next [p, next]
        ",
    );
    expect![[r#"
        v0: ref = input
        v1: int = input
        v2: int = input
        v3 = int_add v1, 5
        goto unit0 v0, v3, v2
    "#]]
    .assert_eq(&bridge);
}

#[test]
fn a_bridge_guards_what_it_cannot_know_and_retreats_if_that_fails() {
    let mut jit = Jit::new();
    jit.entry(
        "
            p: ref = input
            box: ref = input
            guard_nonnull_type Leaf p [p, box]
            n = get_field Node.count p
            i = get_field Box.value box
            c = int_lt i, n
            guard_true c [p, box]
            odd = int_and i, 1
            guard_false odd [p, box]
            j = int_add i, 3
            next = new Box
            set_field Box.value next, j
            jump loop0 p, next [p, next]
        ",
    );
    let bridge = jit.bridge(
        "guard_false",
        "p, box",
        "
            i = get_field Box.value box
            j = int_add i, 5
            next = new Box
            set_field Box.value next, j
            q = get_field Node.next p
            guard_nonnull q [p, box]
            jump loop0 q, next [q, next]
        ",
    );
    expect![[r#"
        v0: ref = input
        v1: int = input
        v2: int = input
        v3 = int_add v1, 5
        v4 = get_field Node.next v0
        guard_nonnull v4 [v0, v1]
        guard_type Leaf v4 [v4, v3]
        v7 = get_field Node.count v4
        goto unit0 v4, v3, v7
    "#]]
    .assert_eq(&bridge);
    let bridge = jit.bridge(
        "guard_type",
        "q, box",
        "
            call effect
            return
        ",
    );
    expect![[r#"
        v0: ref = input
        v1: int = input
        v2 = new Box
        set_field Box.value v2, v1
        jump loop0 v0, v2
    "#]]
    .assert_eq(&bridge);
}

#[test]
fn a_bridge_with_another_shape_jumps_to_the_start() {
    let mut jit = Jit::new();
    jit.entry(
        "
            p: ref = input
            box: ref = input
            guard_nonnull_type Leaf p [p, box]
            n = get_field Node.count p
            i = get_field Box.value box
            c = int_lt i, n
            guard_true c [p, box]
            odd = int_and i, 1
            guard_false odd [p, box]
            j = int_add i, 3
            next = new Box
            set_field Box.value next, j
            jump loop0 p, next [p, next]
        ",
    );
    let bridge = jit.bridge(
        "guard_false",
        "p, box",
        "
            jump loop0 p, &1 [p, &1]
        ",
    );
    expect![[r#"
        v0: ref = input
        v1: int = input
        v2: int = input
        jump loop0 v0, &0x1
    "#]]
    .assert_eq(&bridge);
}

#[test]
fn no_bridge_joins_a_retired_loop() {
    let mut jit = Jit::new();
    jit.entry(
        "
            p: ref = input
            box: ref = input
            guard_nonnull_type Leaf p [p, box]
            n = get_field Node.count p
            i = get_field Box.value box
            c = int_lt i, n
            guard_true c [p, box]
            odd = int_and i, 1
            guard_false odd [p, box]
            j = int_add i, 3
            next = new Box
            set_field Box.value next, j
            jump loop0 p, next [p, next]
        ",
    );
    jit.optimizer.retire(LoopId::new(0));
    let bridge = jit.bridge(
        "guard_false",
        "p, box",
        "
            i = get_field Box.value box
            j = int_add i, 5
            next = new Box
            set_field Box.value next, j
            jump loop0 p, next [p, next]
        ",
    );
    expect![[r#"
        v0: ref = input
        v1: int = input
        v2: int = input
        v3 = int_add v1, 5
        v4 = new Box
        set_field Box.value v4, v3
        jump loop0 v0, v4
    "#]]
    .assert_eq(&bridge);
}

#[test]
fn a_contract_does_not_use_what_the_peeled_iteration_learns() {
    let mut jit = Jit::new();
    jit.entry(
        "
            p: ref = input
            flag: int = input
            guard_true flag [p, flag]
            other = ref_ne p, &1
            jump loop0 p, other [p, other]
        ",
    );
    // The flag must equal the comparison at the label, though the loop goes on to find it true.
    let bridge =
        jit.bridge("guard_true", "p, flag", "q = get_field Node.next p\njump loop0 q, 0 [q, 0]");
    expect![[r#"
        v0: ref = input
        v1: int = input
        v2 = get_field Node.next v0
        v3 = ref_eq v2, &0x1
        guard_true v3 [v2]
        goto unit0 v2, 0
    "#]]
    .assert_eq(&bridge);
}
