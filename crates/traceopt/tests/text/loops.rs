//! Loop peeling.

use expect_test::expect;

use crate::check;

#[test]
fn invariant_work_leaves_the_loop() {
    check(
        "
            p: ref = input
            i: int = input
            guard_not_invalidated [p, i]
            guard_nonnull_type Leaf p [p, i]
            n = get_field Node.count p
            m = call double n
            c = int_lt i, m
            guard_true c [p, i]
            j = checked_add i, 1 [p, i]
            jump loop0 p, j [p, j]
        ",
        expect![[r#"
            v0: ref = input
            v1: int = input
            guard_not_invalidated [v0, v1]
            guard_nonnull_type Leaf v0 [v0, v1]
            v4 = get_field Node.count v0
            v5 = call double v4
            v6 = int_lt v1, v5
            guard_true v6 [v0, v1]
            v8 = int_add v1, 1
            label v0, v8, v5
            v10: ref = input
            v11: int = input
            v12: int = input
            guard_not_invalidated [v10, v11, v12]
            v14 = int_lt v11, v12
            guard_true v14 [v10, v11, v12]
            v16 = int_add v11, 1
            goto unit0 v10, v16, v12
        "#]],
    );
}

#[test]
fn a_float_stays_unboxed() {
    check(
        "
            box: ref = input
            guard_type Real box [box]
            x = get_field Real.value box
            y = float_add x, 1.5
            c = float_lt y, 100.0
            guard_true c [box]
            next = new Real
            set_field Real.value next, y
            jump loop0 next [next]
        ",
        expect![[r#"
            v0: ref = input
            guard_type Real v0 [v0]
            v2 = get_field Real.value v0
            v3 = float_add v2, 1.5
            v4 = float_lt v3, 100.0
            guard_true v4 [v0]
            label v3
            v7: float = input
            v8 = float_add v7, 1.5
            v9 = float_lt v8, 100.0
            guard_true v9 [v7]
            goto unit0 v8
        "#]],
    );
}

#[test]
fn a_stored_value_is_not_loaded_again() {
    check(
        "
            p: ref = input
            n = get_field Node.count p
            m = int_add n, 1
            set_field Node.count p, m
            jump loop0 p [p]
        ",
        expect![[r#"
            v0: ref = input
            v1 = get_field Node.count v0
            v2 = int_add v1, 1
            set_field Node.count v0, v2
            label v0, v2
            v5: ref = input
            v6: int = input
            v7 = int_add v6, 1
            set_field Node.count v5, v7
            goto unit0 v5, v7
        "#]],
    );
}

#[test]
fn what_a_call_writes_is_loaded_in_each_iteration() {
    check(
        "
            p: ref = input
            n = get_field Node.count p
            guard_true n [p]
            call bump
            jump loop0 p [p]
        ",
        expect![[r#"
            v0: ref = input
            v1 = get_field Node.count v0
            guard_true v1 [v0]
            call bump
            label v0
            v5: ref = input
            v6 = get_field Node.count v5
            guard_true v6 [v5]
            call bump
            goto unit0 v5
        "#]],
    );
}

#[test]
fn a_box_in_the_heap_is_stored_only_at_an_exit() {
    check(
        "
            frame: ref = input
            box = get_item Refs frame, 2
            guard_nonnull_type Box box [frame]
            n = get_field Box.value box
            m = checked_add n, 1 [frame]
            next = new Box
            set_field Box.value next, m
            set_item Refs frame, 2, next
            jump loop0 frame [frame]
        ",
        expect![[r#"
            v0: ref = input
            v1 = get_item Refs v0, 2
            guard_nonnull_type Box v1 [v0]
            v3 = get_field Box.value v1
            v4 = checked_add v3, 1 [v0]
            label v0, v4
            v6: ref = input
            v7: int = input
            v8 = checked_add v7, 1 [v6, v7]
            goto unit0 v6, v8
        "#]],
    );
}

#[test]
fn a_growing_chain_is_allocated_one_step_late() {
    check(
        "
            p: ref = input
            q = new Node
            set_field Node.next q, p
            jump loop0 q [q]
        ",
        expect![[r#"
            v0: ref = input
            label v0
            v2: ref = input
            v3 = new Node
            set_field Node.next v3, v2
            goto unit0 v3
        "#]],
    );
}

#[test]
fn arguments_may_change_places() {
    check(
        "
            a: int = input
            b: int = input
            c = int_lt a, 9
            guard_true c [a, b]
            jump loop0 b, a [b, a]
        ",
        expect![[r#"
            v0: int = input
            v1: int = input
            v2 = int_lt v0, 9
            guard_true v2 [v0, v1]
            label v1, v0
            v5: int = input
            v6: int = input
            v7 = int_lt v5, 9
            guard_true v7 [v5, v6]
            goto unit0 v6, v5
        "#]],
    );
}

#[test]
fn neighbouring_items_stay_in_registers() {
    check(
        "
            p: ref = input
            i: int = input
            a = get_item Ints p, i
            guard_true a [p, i]
            b = int_sub a, 1
            set_item Ints p, i, b
            j = int_add i, 1
            c = get_item Ints p, j
            d = int_add c, 1
            set_item Ints p, j, d
            k = int_sub j, 1
            jump loop0 p, k [p, k]
        ",
        expect![[r#"
            v0: ref = input
            v1: int = input
            v2 = get_item Ints v0, v1
            guard_true v2 [v0, v1]
            v4 = int_add v2, -1
            v5 = int_add v1, 1
            v6 = get_item Ints v0, v5
            v7 = int_add v6, 1
            set_item Ints v0, v1, v4
            set_item Ints v0, v5, v7
            label v0, v1, v4, v5, v7
            v11: ref = input
            v12: int = input
            v13: int = input
            v14: int = input
            v15: int = input
            guard_true v13 [v11, v12, v14]
            v17 = int_add v13, -1
            v18 = int_add v15, 1
            set_item Ints v11, v12, v17
            set_item Ints v11, v14, v18
            goto unit0 v11, v12, v17, v14, v18
        "#]],
    );
}

#[test]
fn a_loop_that_cannot_repeat_is_not_peeled() {
    check(
        "
            p: ref = input
            guard_value p, &1 [p]
            jump loop0 &2 [&2]
        ",
        expect![[r#"
            v0: ref = input
            guard_value v0, &0x1 [v0]
            jump loop0 &0x2
        "#]],
    );
}

#[test]
fn objects_that_differed_are_told_apart_once() {
    check(
        "
            frame: ref = input
            i: int = input
            guard_not_invalidated [frame, i]
            list = get_item Refs frame, 0
            item = get_item Refs frame, 1
            set_item Refs list, i, item
            j = int_add i, 1
            jump loop0 frame, j [frame, j]
        ",
        expect![[r#"
            v0: ref = input
            v1: int = input
            guard_not_invalidated [v0, v1]
            v3 = get_item Refs v0, 0
            v4 = get_item Refs v0, 1
            v5 = ref_eq v0, v3
            guard_false v5 [v0, v1]
            v7 = int_add v1, 1
            set_item Refs v3, v1, v4
            label v0, v7, v3, v4
            v10: ref = input
            v11: int = input
            v12: ref = input
            v13: ref = input
            guard_not_invalidated [v10, v11, v12, v13]
            v15 = int_add v11, 1
            set_item Refs v12, v11, v13
            goto unit0 v10, v15, v12, v13
        "#]],
    );
}

#[test]
fn a_stack_that_ends_as_it_began_is_not_written() {
    check(
        "
            stack: ref = input
            p: ref = input
            set_item Refs stack, 0, p
            guard_nonnull p [stack]
            q = get_field Node.next p
            set_item Refs stack, 0, null
            jump loop0 stack, q [stack, q]
        ",
        expect![[r#"
            v0: ref = input
            v1: ref = input
            guard_nonnull v1 [v0, v1]
            v3 = get_field Node.next v1
            set_item Refs v0, 0, null
            label v0, v3
            v6: ref = input
            v7: ref = input
            guard_nonnull v7 [v6, v7]
            v9 = get_field Node.next v7
            goto unit0 v6, v9
        "#]],
    );
}
