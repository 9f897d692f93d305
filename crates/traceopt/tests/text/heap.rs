//! Cached loads and delayed stores.

use expect_test::expect;

use crate::{Jit, check};

#[test]
fn a_call_forgets_only_what_it_writes() {
    check(
        "
            p: ref = input
            a = get_field Node.count p
            b = get_field Node.flag p
            call bump
            c = get_field Node.count p
            d = get_field Node.flag p
            jump loop1 a, b, c, d
        ",
        expect![[r#"
            v0: ref = input
            v1 = get_field Node.count v0
            v2 = get_field Node.flag v0
            call bump
            v4 = get_field Node.count v0
            jump loop1 v1, v2, v4, v2
        "#]],
    );
}

#[test]
fn a_store_is_forwarded_truncated_and_overwritten() {
    check(
        "
            p: ref = input
            x: int = input
            set_field Node.flag p, 1
            set_field Node.flag p, x
            a = get_field Node.flag p
            return a
        ",
        expect![[r#"
            v0: ref = input
            v1: int = input
            v2 = int_and v1, 255
            set_field Node.flag v0, v1
            return v2
        "#]],
    );
}

#[test]
fn a_store_that_may_alias_comes_first() {
    check(
        "
            p: ref = input
            q: ref = input
            a = get_field Node.count q
            set_field Node.count p, 1
            b = get_field Node.count q
            set_field Node.count p, 2
            jump loop1 a, b
        ",
        expect![[r#"
            v0: ref = input
            v1: ref = input
            v2 = get_field Node.count v1
            set_field Node.count v0, 1
            v4 = get_field Node.count v1
            set_field Node.count v0, 2
            jump loop1 v2, v4
        "#]],
    );
}

#[test]
fn offsets_from_one_index_do_not_alias() {
    check(
        "
            p: ref = input
            i: int = input
            k: int = input
            j = int_add i, 1
            a = get_item Ints p, i
            set_item Ints p, j, 5
            b = get_item Ints p, i
            set_item Ints p, k, 6
            c = get_item Ints p, i
            jump loop1 a, b, c
        ",
        expect![[r#"
            v0: ref = input
            v1: int = input
            v2: int = input
            v3 = int_add v1, 1
            v4 = get_item Ints v0, v1
            set_item Ints v0, v3, 5
            set_item Ints v0, v2, 6
            v7 = get_item Ints v0, v1
            jump loop1 v4, v4, v7
        "#]],
    );
}

#[test]
fn a_read_only_call_lasts_until_what_it_reads_is_written() {
    check(
        "
            p: ref = input
            a = call probe p
            set_field Node.flag p, 1
            b = call probe p
            set_field Node.count p, 1
            c = call probe p
            jump loop1 a, b, c
        ",
        expect![[r#"
            v0: ref = input
            v1 = call probe v0
            set_field Node.count v0, 1
            set_field Node.flag v0, 1
            v4 = call probe v0
            jump loop1 v1, v1, v4
        "#]],
    );
}

#[test]
fn a_store_of_a_virtual_waits_across_guards() {
    let mut jit = Jit::new();
    let optimised = jit.entry(
        "
            p: ref = input
            x: int = input
            box = new Box
            set_field Box.value box, x
            set_field Node.next p, box
            set_field Node.count p, x
            guard_true x []
            set_field Node.next p, null
            return
        ",
    );
    expect![[r#"
        v0: ref = input
        v1: int = input
        set_field Node.count v0, v1
        guard_true v1 [v0, v1]
        set_field Node.next v0, null
        return
    "#]]
    .assert_eq(&optimised);
    expect![[r#"
        v0: ref = input
        v1: int = input
        v2 = new Box
        set_field Box.value v2, v1
        set_field Node.next v0, v2
        guard_not_invalidated []
    "#]]
    .assert_eq(&jit.replay("guard_true"));
}

#[test]
fn objects_with_different_promoted_fields_do_not_alias() {
    check(
        "
            p: ref = input
            q: ref = input
            a = get_field Node.next p
            guard_value a, &1 []
            b = get_field Node.next q
            guard_value b, &2 []
            n = get_field Node.count p
            set_field Node.count q, 0
            m = get_field Node.count p
            jump loop1 n, m
        ",
        expect![[r#"
            v0: ref = input
            v1: ref = input
            v2 = get_field Node.next v0
            guard_value v2, &0x1 [v2]
            v4 = get_field Node.next v1
            guard_value v4, &0x2 [v4]
            v6 = get_field Node.count v0
            set_field Node.count v1, 0
            jump loop1 v6, v6
        "#]],
    );
}
