//! Folding, facts and shared results.

use expect_test::expect;
use keelback_traceopt::Passes;

use crate::{Jit, check};

#[test]
fn constants_fold() {
    check(
        "
            a = int_add 2, 3
            b = get_field Box.value &1
            c = call double b
            d = checked_mul a, c []
            guard_true d []
            return d
        ",
        expect![[r#"
            return 70
        "#]],
    );
}

#[test]
fn a_guard_that_must_fail_is_a_contradiction() {
    check(
        "
            x: int = input
            a = int_and x, 7
            c = int_lt 7, a
            guard_true c []
            return
        ",
        expect!["contradiction"],
    );
}

#[test]
fn bounds_drop_guards_and_overflow_checks() {
    check(
        "
            x: int = input
            a = uint_lt x, 100
            guard_true a [a, x]
            b = int_lt x, 0
            guard_false b [x]
            y = checked_add x, 1 [x]
            z = int_mod y, 128
            w = int_floordiv z, 3
            return w
        ",
        expect![[r#"
            v0: int = input
            v1 = uint_lt v0, 100
            guard_true v1 [v0]
            v3 = int_add v0, 1
            v4 = uint_div v3, 3
            return v4
        "#]],
    );
}

#[test]
fn a_wrapping_sum_says_nothing_of_its_operand() {
    check(
        "
            x: int = input
            y = int_add x, 10
            a = int_lt y, 15
            guard_true a []
            b = int_lt x, 6
            guard_true b []
            return
        ",
        expect![[r#"
            v0: int = input
            v1 = int_add v0, 10
            v2 = int_lt v1, 15
            guard_true v2 []
            v4 = int_lt v0, 6
            guard_true v4 []
            return
        "#]],
    );
}

#[test]
fn known_bits_decide_tests() {
    check(
        "
            x: int = input
            y = int_shl x, 1
            z = int_or y, 1
            t = int_and z, 1
            guard_true t []
            u = int_and y, -2
            return u
        ",
        expect![[r#"
            v0: int = input
            v1 = int_shl v0, 1
            return v1
        "#]],
    );
}

#[test]
fn offsets_combine_and_cancel() {
    check(
        "
            x: int = input
            a = int_add 1, x
            b = int_sub a, 3
            c = int_add b, 2
            d = int_sub a, b
            e = int_mul c, d
            return e
        ",
        expect![[r#"
            v0: int = input
            v1 = int_mul v0, 3
            return v1
        "#]],
    );
}

#[test]
fn one_comparison_decides_another() {
    check(
        "
            x: int = input
            y: int = input
            a = int_lt x, y
            guard_true a []
            b = int_le y, x
            guard_false b []
            c = int_eq y, x
            guard_false c []
            d = int_le x, y
            return d
        ",
        expect![[r#"
            v0: int = input
            v1: int = input
            v2 = int_lt v0, v1
            guard_true v2 []
            return 1
        "#]],
    );
}

#[test]
fn floats_keep_their_corner_cases() {
    check(
        "
            x: float = input
            a = float_add x, 0.0
            b = float_div a, 4.0
            c = float_div b, 3.0
            d = float_mul c, 1.0
            e = float_eq d, d
            return e
        ",
        expect![[r#"
            v0: float = input
            v1 = float_add v0, 0.0
            v2 = float_mul v1, 0.25
            v3 = float_div v2, 3.0
            v4 = float_eq v3, v3
            return v4
        "#]],
    );
}

#[test]
fn a_null_check_is_strengthened_in_place() {
    check(
        "
            p: ref = input
            a = ref_ne p, null
            guard_true a [a, p]
            b = is_instance Leaf p
            guard_true b [b]
            guard_nonnull p []
            c = is_instance Node p
            return c
        ",
        expect![[r#"
            v0: ref = input
            guard_nonnull_type Leaf v0 [v0]
            return 1
        "#]],
    );
}

#[test]
fn a_fatal_guard_with_no_exit_to_borrow_is_not_strengthened() {
    check(
        "
            p: ref = input
            guard_nonnull p [fatal @1]
            guard_type Leaf p [p]
            guard_value p, &4 [p]
            return p
        ",
        expect![[r#"
            v0: ref = input
            guard_nonnull v0 [fatal]
            guard_value v0, &0x4 [v0]
            return &0x4
        "#]],
    );
}

#[test]
fn elidable_calls_are_shared_and_others_are_not() {
    check(
        "
            x: int = input
            a = call double x
            call effect
            call effect
            b = call double x
            unused = call double a
            c = int_add a, b
            return c
        ",
        expect![[r#"
            v0: int = input
            v1 = call double v0
            call effect
            call effect
            v4 = int_add v1, v1
            return v4
        "#]],
    );
}

#[test]
fn a_raising_call_is_shared_once_it_has_returned() {
    check(
        "
            x: int = input
            a = call parse x
            e = caught
            guard_null e [e]
            b = call parse x
            f = caught
            guard_null f [f]
            return b
        ",
        expect![[r#"
            v0: int = input
            v1 = call parse v0
            v2 = caught
            guard_null v2 [v2]
            return v1
        "#]],
    );
}

#[test]
fn known_conditions_decide_calls() {
    check(
        "
            x: int = input
            call_if effect 0
            call_if effect 1
            y = int_or x, 1
            a = call_if_zero double y, x
            b = call_if_zero double 0, a
            return b
        ",
        expect![[r#"
            v0: int = input
            call effect
            v2 = int_or v0, 1
            v3 = call double v2
            return v3
        "#]],
    );
}

#[test]
fn validity_is_checked_again_only_after_a_call_that_can_invalidate() {
    check(
        "
            guard_not_invalidated []
            call effect
            guard_not_invalidated []
            call change
            guard_not_invalidated []
            return
        ",
        expect![[r#"
            guard_not_invalidated []
            call effect
            call change
            guard_not_invalidated []
            return
        "#]],
    );
}

#[test]
fn passes_can_be_switched_off() {
    let mut jit = Jit::new();
    assert_eq!(Passes::parse("heap:nonsense"), None);
    jit.passes = Passes::parse("rewrite:heap").unwrap();
    let optimised = jit.entry(
        "
            x: int = input
            a = int_add x, 1
            b = int_add x, 1
            c = int_mul a, b
            d = int_add c, 0
            box = new Box
            set_field Box.value box, d
            e = get_field Box.value box
            return e
        ",
    );
    expect![[r#"
        v0: int = input
        v1 = int_add v0, 1
        v2 = int_add v0, 1
        v3 = int_mul v1, v2
        v4 = new Box
        set_field Box.value v4, v3
        return v3
    "#]]
    .assert_eq(&optimised);
}

#[test]
fn a_promoted_value_is_among_those_of_its_exit() {
    let mut jit = Jit::new();
    let optimised = jit.entry(
        "
            x: int = input
            y: int = input
            guard_value y, 5 [x]
            z = int_add y, 1
            return z
        ",
    );
    expect![[r#"
        v0: int = input
        v1: int = input
        guard_value v1, 5 [v0, v1]
        return 6
    "#]]
    .assert_eq(&optimised);
    assert_eq!(jit.optimizer.promoted(jit.exit("guard_value")), Some(1));
}

#[test]
fn an_exit_computes_its_condition_again() {
    let mut jit = Jit::new();
    jit.entry(
        "
            x: int = input
            c = int_lt x, 5
            guard_true c [@1 7 | @2 c]
            return
        ",
    );
    expect![[r#"
        v0: int = input
        v1 = int_lt v0, 5
        guard_not_invalidated [@1 7 | @2 v1]
    "#]]
    .assert_eq(&jit.replay("guard_true"));
}

#[test]
fn an_exact_type_replaces_the_tests_before_it() {
    check(
        "
            p: ref = input
            guard_nonnull p [@1 p]
            a = is_instance Box p
            guard_false a [@2 a, p]
            b = is_instance Node p
            guard_true b [fatal]
            guard_type Leaf p [@3 p]
            return
        ",
        expect![[r#"
            v0: ref = input
            guard_nonnull_type Leaf v0 [v0]
            return
        "#]],
    );
}

#[test]
fn one_guard_covers_the_constant_indices_of_an_array() {
    check(
        "
            p: ref = input
            guard_nonnull p [p]
            n = length p
            a = int_ne n, 0
            guard_true a [fatal]
            b = uint_lt 4, n
            guard_true b [fatal]
            c = int_le n, 2
            guard_false c [fatal]
            return
        ",
        expect![[r#"
            v0: ref = input
            guard_nonnull v0 [v0]
            v2 = length v0
            v3 = int_le 5, v2
            guard_true v3 [v0]
            return
        "#]],
    );
}

#[test]
fn an_integer_is_tested_for_zero_once() {
    check(
        "
            x: int = input
            guard_true x []
            guard_true x []
            a = int_eq x, 0
            return a
        ",
        expect![[r#"
            v0: int = input
            guard_true v0 []
            return 0
        "#]],
    );
}

#[test]
fn one_guard_covers_a_run_of_neighbouring_indices() {
    check(
        "
            p: ref = input
            i: int = input
            n = length p
            a = uint_lt i, n
            guard_true a [i]
            j = int_add i, 1
            b = int_le n, j
            guard_false b [j]
            k = int_add j, 1
            c = int_le n, k
            guard_false c [k]
            d = uint_lt j, n
            guard_true d [j]
            return k
        ",
        expect![[r#"
            v0: ref = input
            v1: int = input
            v2 = length v0
            v3 = uint_lt v1, v2
            guard_true v3 [v1]
            v5 = int_add v1, 1
            v6 = int_add v1, 3
            v7 = int_le v6, v2
            guard_true v7 [v5]
            v9 = int_add v1, 2
            return v9
        "#]],
    );
}

#[test]
fn a_promoted_comparison_is_not_kept_for_its_exit() {
    check(
        "
            x: int = input
            a = int_lt x, 100
            guard_value a, 1 [a]
            return a
        ",
        expect![[r#"
            v0: int = input
            v1 = int_lt v0, 100
            guard_true v1 [v0]
            return 1
        "#]],
    );
}
