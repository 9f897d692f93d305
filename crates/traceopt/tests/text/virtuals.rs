//! Objects that are allocated only if they escape.

use expect_test::expect;

use crate::{Jit, check};

#[test]
fn a_cycle_is_allocated_where_it_escapes() {
    check(
        "
            x: int = input
            a = new Node
            b = new Leaf
            set_field Node.next a, b
            set_field Node.next b, a
            set_field Node.count b, x
            set_field Node.count a, 0
            same = ref_eq a, b
            guard_false same [a]
            call effect
            call escape a
            c = get_field Node.count b
            return c
        ",
        expect![[r#"
            v0: int = input
            call effect
            v2 = new Node
            v3 = new Leaf
            set_field Node.next v2, v3
            set_field Node.next v3, v2
            set_field Node.count v3, v0
            call escape v2
            return v0
        "#]],
    );
}

#[test]
fn an_exit_sees_virtuals_as_they_were() {
    let mut jit = Jit::new();
    let optimised = jit.entry(
        "
            x: int = input
            y: int = input
            a = new Node
            list = new_array Refs 2
            set_item Refs list, 1, a
            set_field Node.next a, list
            set_field Node.count a, x
            guard_true x [@1 a | @2 list]
            set_field Node.count a, y
            set_field Node.flag a, 1
            guard_true y [@1 a | @3]
            return a
        ",
    );
    expect![[r#"
        v0: int = input
        v1: int = input
        guard_true v0 [v0]
        guard_true v1 [v1]
        v4 = new Node
        v5 = new_array Refs 2
        set_field Node.next v4, v5
        set_field Node.count v4, v1
        set_field Node.flag v4, 1
        set_item Refs v5, 1, v4
        return v4
    "#]]
    .assert_eq(&optimised);
    expect![[r#"
        v0: int = input
        v1 = new_array Refs 2
        v2 = new Node
        set_item Refs v1, 1, v2
        set_field Node.next v2, v1
        set_field Node.count v2, v0
        guard_not_invalidated [@1 v2 | @2 v1]
    "#]]
    .assert_eq(&jit.replay("guard_true v0"));
    expect![[r#"
        v0: int = input
        v1 = new Node
        v2 = new_array Refs 2
        set_field Node.next v1, v2
        set_field Node.count v1, v0
        set_field Node.flag v1, 1
        set_item Refs v2, 1, v1
        guard_not_invalidated [@1 v1 | @3]
    "#]]
    .assert_eq(&jit.replay("guard_true v1"));
}

#[test]
fn bulk_operations_leave_arrays_virtual() {
    check(
        "
            p: ref = input
            x: int = input
            a = new_array Ints 3
            fill_items Ints a, 0, 3, x
            copy_items Ints Ints p, x, a, 1, 1
            b = new_array Ints 4
            copy_items Ints Ints a, 0, b, 1, 3
            c = get_item Ints b, 2
            d = get_item Ints b, 3
            n = length b
            jump loop1 c, d, n
        ",
        expect![[r#"
            v0: ref = input
            v1: int = input
            v2 = get_item Ints v0, v1
            jump loop1 v2, v1, 4
        "#]],
    );
}

#[test]
fn a_variable_index_forces_an_array() {
    check(
        "
            i: int = input
            a = new_array Ints 2
            set_item Ints a, 1, 9
            b = get_item Ints a, i
            n = length a
            jump loop1 b, n
        ",
        expect![[r#"
            v0: int = input
            v1 = new_array Ints 2
            set_item Ints v1, 1, 9
            v3 = get_item Ints v1, v0
            jump loop1 v3, 2
        "#]],
    );
}

#[test]
fn keeping_a_virtual_alive_keeps_what_it_holds() {
    check(
        "
            p: ref = input
            a = new Node
            set_field Node.next a, p
            keep_alive a
            return
        ",
        expect![[r#"
            v0: ref = input
            keep_alive v0
            return
        "#]],
    );
}

#[test]
fn a_slice_is_read_through() {
    let mut jit = Jit::new();
    let optimised = jit.entry(
        "
            s: ref = input
            at: int = input
            n: int = input
            t = new_array Bytes n
            copy_items Bytes Bytes s, at, t, 0, n
            c = get_item Bytes t, 2
            guard_true c [t]
            m = length t
            return m
        ",
    );
    expect![[r#"
        v0: ref = input
        v1: int = input
        v2: int = input
        v3 = int_add v1, 2
        v4 = get_item Bytes v0, v3
        guard_true v4 [v2, v0, v1]
        return v2
    "#]]
    .assert_eq(&optimised);
    expect![[r#"
        v0: int = input
        v1: ref = input
        v2: int = input
        v3 = new_array Bytes v0
        copy_items Bytes Bytes v1, v2, v3, 0, v0
        guard_not_invalidated [v3]
    "#]]
    .assert_eq(&jit.replay("guard_true"));
}

#[test]
fn a_string_is_finished_before_it_becomes_a_piece() {
    check(
        "
            at: int = input
            n: int = input
            s = new_array Bytes 2
            set_item Bytes s, at, 33
            t = new_array Bytes n
            copy_items Bytes Bytes s, 0, t, 0, n
            call escape t
            return n
        ",
        expect![[r#"
            v0: int = input
            v1: int = input
            v2 = new_array Bytes 2
            set_item Bytes v2, v0, 33
            v4 = new_array Bytes v1
            copy_items Bytes Bytes v2, 0, v4, 0, v1
            call escape v4
            return v1
        "#]],
    );
}

#[test]
fn a_chain_of_concatenations_is_made_once() {
    check(
        "
            s: ref = input
            n = length s
            twice = int_add n, n
            t = new_array Bytes twice
            copy_items Bytes Bytes s, 0, t, 0, n
            copy_items Bytes Bytes s, 0, t, n, n
            m = length t
            total = int_add m, 1
            u = new_array Bytes total
            copy_items Bytes Bytes t, 0, u, 0, m
            set_item Bytes u, m, 33
            return u
        ",
        expect![[r#"
            v0: ref = input
            v1 = length v0
            v2 = int_add v1, v1
            v3 = int_add v2, 1
            v4 = new_array Bytes v3
            copy_items Bytes Bytes v0, 0, v4, 0, v1
            copy_items Bytes Bytes v0, 0, v4, v1, v1
            set_item Bytes v4, v2, 33
            return v4
        "#]],
    );
}

#[test]
fn short_strings_are_compared_by_character() {
    check(
        "
            c: int = input
            s = new_array Bytes 1
            set_item Bytes s, 0, c
            t = new_array Bytes 1
            set_item Bytes t, 0, 97
            same = call str_eq s, t
            other = call str_eq s, &7
            jump loop1 same, other
        ",
        expect![[r#"
            v0: int = input
            v1 = int_and v0, 255
            v2 = int_eq v1, 97
            jump loop1 v2, 0
        "#]],
    );
}

#[test]
fn a_raw_buffer_is_virtual() {
    let mut jit = Jit::new();
    let optimised = jit.entry(
        "
            x: int = input
            b = call malloc 16, 0
            guard_true b []
            raw_store i64 b, 8, x
            guard_true x [b]
            y = raw_load i64 b, 8
            call free b
            return y
        ",
    );
    expect![[r#"
        v0: int = input
        guard_true v0 [v0]
        return v0
    "#]]
    .assert_eq(&optimised);
    expect![[r#"
        v0: int = input
        v1 = call malloc 16, 0
        raw_store i64 v1, 8, v0
        guard_not_invalidated [v1]
    "#]]
    .assert_eq(&jit.replay("guard_true"));
}

#[test]
fn an_overlapping_access_forces_a_raw_buffer() {
    check(
        "
            x: int = input
            b = call malloc 8, 1
            raw_store i64 b, 0, x
            y = raw_load u8 b, 1
            call free b
            return y
        ",
        expect![[r#"
            v0: int = input
            v1 = call malloc 8, 1
            raw_store i64 v1, 0, v0
            v3 = raw_load u8 v1, 1
            call free v1
            return v3
        "#]],
    );
}

#[test]
fn a_guard_may_hold_very_many_values() {
    let links = (1..20_000).map(|n| {
        format!("x{n} = int_xor x0, {n}\np{n} = new Node\nset_field Node.count p{n}, x{n}\n")
            + &format!("set_field Node.next p{n}, p{}\n", n - 1)
    });
    let links: String = links.collect();
    let mut jit = Jit::new();
    jit.entry(&format!(
        "x0: int = input\np0: ref = input\n{links}guard_true x0 [p19999]\nreturn p19999"
    ));
    assert_eq!(jit.replay("guard_true").matches("input").count(), 20_000);
}

#[test]
fn a_string_is_guessed_to_stay_one_character_long() {
    check(
        "
            s: ref = input
            guard_nonnull s [s]
            a = call str_eq s, &107
            guard_false a [s]
            b = call str_eq &207, s
            return b
        ",
        expect![[r#"
            v0: ref = input
            guard_nonnull v0 [v0]
            v2 = length v0
            v3 = int_eq v2, 1
            guard_true v3 [v0]
            v5 = get_item Bytes v0, 0
            v6 = int_eq v5, 7
            guard_false v6 [v0]
            return 0
        "#]],
    );
}
