//! IR in, low-level form out.

use expect_test::{Expect, expect};
use keelback_codegen::{Backend, Options, low_level_text};

const SUPPORT: &str = "
struct Node { next: ref, value: i64 }
array Refs of ref
object $prebuilt = Node {}
entry @collects
fn @collects() -> int {
    native gc_collect
    return 0
}
fn @raises() {
    raise $prebuilt
}
";

/// The text of the function `@f`, which must come first.
fn lower(text: &str, options: &Options) -> String {
    let module = keelback_ir::parse(&format!("{text}\n{SUPPORT}")).unwrap();
    keelback_ir::verify(&module).unwrap();
    let text = low_level_text(&module, options).unwrap();
    text[..text.find("fn py.collects").unwrap()].into()
}

fn check(text: &str, expected: Expect) {
    expected.assert_eq(&lower(text, &Options::default()));
}

fn count_barriers(body: &str, elide_write_barriers: bool) -> usize {
    let text = format!("fn @f(old: ref, x: ref, flag: int) {{\n{body}\nreturn\n}}");
    let options = Options { elide_write_barriers, ..Options::default() };
    lower(&text, &options).matches("_barrier(").count()
}

#[test]
fn a_root_is_saved_once_and_loaded_when_it_is_used() {
    let text = "
    fn @f(kept: ref, dead: ref) -> ref {
        a = call @collects
        b = call @collects
        return kept
    }";
    check(
        text,
        expect![[r#"
            fn py.f.0
            b0(v0, v1):
                i64[frame+16] = v0
                v2 = i64[state+24]
                i64[frame] = v2
                i64[state+24] = frame
                i64[frame+8] = 1
                v3, v4 = call fn1()
                v5, v6 = call fn1()
                v7 = i64[frame+16]
                v8 = i64[frame]
                i64[state+24] = v8
                return v7
        "#]],
    );
}

#[test]
fn a_path_without_calls_never_touches_the_shadow_stack() {
    let text = "
    fn @f(node: ref, flag: int) -> ref {
        branch flag, slow, done
    slow:
        a = call @collects
        jump done
    done:
        return node
    }";
    check(
        text,
        expect![[r#"
            fn py.f.0
            b0(v0, v1):
                branch v1, b1, b2
            b1:
                i64[frame+16] = v0
                v2 = i64[state+24]
                i64[frame] = v2
                i64[state+24] = frame
                i64[frame+8] = 1
                v3, v4 = call fn1()
                v6 = i64[frame+16]
                v7 = i64[frame]
                i64[state+24] = v7
                jump b3(v6)
            b2:
                jump b3(v0)
            b3(v5):
                return v5
        "#]],
    );
}

#[test]
fn a_loop_saves_its_roots_beforehand() {
    let text = "
    fn @f(node: ref) -> ref {
        jump again
    again:
        more = call @collects
        branch more, again, done
    done:
        return node
    }";
    check(
        text,
        expect![[r#"
            fn py.f.0
            b0(v0):
                i64[frame+16] = v0
                v1 = i64[state+24]
                i64[frame] = v1
                i64[state+24] = frame
                jump b1
            b1:
                i64[frame+8] = 1
                v2, v3 = call fn1()
                branch v2, b2, b3
            b2:
                jump b1
            b3:
                v4 = i64[frame+16]
                v5 = i64[frame]
                i64[state+24] = v5
                return v4
        "#]],
    );
}

#[test]
fn allocations_share_a_test_and_save_roots_only_when_it_fails() {
    let text = "
    fn @f(tail: ref) -> ref {
        a = new Node
        set_field Node.next a, tail
        b = new Node
        set_field Node.next b, a
        return b
    }";
    check(
        text,
        expect![[r#"
            fn py.f.0
            b0(v0):
                v1 = i64[state]
                v2 = int_add v1, 48
                v3 = i64[state+8]
                v4 = uint_le v2, v3
                branch v4, b2, b1
            b2:
                jump b3(v1, v2, v0)
            b3(v8, v9, v10):
                i64[state] = v9
                u32[v8] = 5
                v13 = int_add v8, 24
                ref[v8+8] = v10
                u32[v13] = 5
                ref[v13+8] = v8
                return v13
            b1: cold
                i64[frame+16] = v0
                v5 = i64[state+24]
                i64[frame] = v5
                i64[state+24] = frame
                i64[frame+8] = 1
                call kb_reserve(48)
                v6 = i64[state]
                v7 = int_add v6, 48
                v11 = i64[frame+16]
                v12 = i64[frame]
                i64[state+24] = v12
                jump b3(v6, v7, v11)
        "#]],
    );
}

#[test]
fn only_a_call_that_can_raise_is_tested() {
    let text = "
    fn @f() -> int {
        a = call @collects
        call @raises
        return a
    }";
    check(
        text,
        expect![[r#"
            fn py.f.0
            b0:
                v0, v1 = call fn1()
                v2 = call fn2()
                branch v2, b2, b3
            b3:
                return v0, 0
            b2: cold
                jump b1(v2, 0)
            b1(v3, v4): cold
                v5 = u32[state+44]
                v6 = int_and v5, 63
                u32[state+v6*4+48] = v4
                v7 = int_add v5, 1
                u32[state+44] = v7
                return 0, v3
        "#]],
    );
}

#[test]
fn the_stack_is_checked_before_the_first_recursive_call() {
    let text = "
    fn @f(n: int) {
        branch n, deeper, done
    deeper:
        call @f 0
        call @f 0
        jump done
    done:
        return
    }";
    check(
        text,
        expect![[r#"
            fn py.f.0
            b0(v0):
                branch v0, b1, b2
            b1:
                v1 = frame_pointer
                v2 = i64[state+32]
                v3 = uint_lt v1, v2
                branch v3, b3, b4
            b4:
                call fn0(0)
                call fn0(0)
                jump b5
            b2:
                jump b5
            b5:
                return
            b3: cold
                call kb_fail(11)
                unreachable
        "#]],
    );
}

#[test]
fn barriers_that_are_left_out() {
    for body in [
        "a = new Node\nset_field Node.next a, x\nset_field Node.next old, a",
        "set_field Node.next old, x\nset_field Node.next old, old",
        "a = new Node\nb = new Node\nset_field Node.next a, b\nset_field Node.next old, a",
        "a = new_array Refs flag\nset_item Refs a, 0, x\nset_field Node.next old, a",
        "a = new Node\nbranch flag, next(a), other\nother:\nb = new Node\njump next(b)
         next(c: ref):\nset_field Node.next c, x\nset_field Node.next old, c",
    ] {
        assert_eq!([true, false].map(|elide| count_barriers(body, elide)), [1, 2], "{body}");
    }
    let constants = "set_field Node.next old, null\nset_field Node.next old, $prebuilt";
    assert_eq!(count_barriers(constants, true), 0);
}

#[test]
fn barriers_that_must_stay() {
    for (body, count) in [
        ("a = new Node\nn = call @collects\nset_field Node.next a, x", 1),
        ("set_item Refs old, 0, x\nset_item Refs old, 500, x", 2),
        (
            "a = new Node\nbranch flag, next(a), next(old)\nnext(c: ref):\nset_field Node.next c, x",
            1,
        ),
        (
            "a = new Node\njump again\nagain:\nset_field Node.next a, x\nn = call @collects
             branch n, again, done\ndone:",
            1,
        ),
    ] {
        assert_eq!(count_barriers(body, true), count, "{body}");
    }
}

const COUNTS_ROUND_A_CALL: &str = "
fn @f(limit: int) -> int {
    jump head(0)
head(count: int):
    next = int_add count, 1
    is_odd = int_and count, 1
    branch is_odd, calls, latch
calls:
    a = call @collects
    jump latch
latch:
    more = int_lt next, limit
    branch more, head(next), done
done:
    return next
}";

#[test]
fn for_cranelift_the_variables_of_a_loop_wait_out_a_call_in_the_frame() {
    check(
        COUNTS_ROUND_A_CALL,
        expect![[r#"
        fn py.f.0
        b0(v0):
            i64[frame+16] = v0
            jump b1(0, v0)
        b1(v1, v2):
            v3 = int_add v1, 1
            v4 = int_and v1, 1
            branch v4, b2, b3
        b2:
            i64[frame+24] = v3
            v5, v6 = call fn1()
            v8 = i64[frame+24]
            jump b4(v8)
        b3:
            jump b4(v3)
        b4(v7):
            v9 = i64[frame+16]
            v10 = int_lt v7, v9
            branch v10, b5, b6
        b5:
            jump b1(v7, v9)
        b6:
            return v7
    "#]],
    );
}

#[test]
fn llvm_is_left_to_keep_them_in_registers() {
    let options = Options { backend: Backend::Llvm, ..Options::default() };
    assert!(!lower(COUNTS_ROUND_A_CALL, &options).contains("frame"));
}

#[test]
fn a_short_copy_of_a_known_size_reads_both_ends_before_it_writes() {
    let text = "
    array Letters of u8
    fn @f(letters: ref) {
        copy_items Letters Letters letters, 0, letters, 1, 3
        return
    }";
    check(
        text,
        expect![[r#"
        fn py.f.0
        b0(v0):
            v1 = int_add v0, 16
            v2 = int_add v0, 17
            v3 = u16[v1]
            v4 = u16[v1+1]
            u16[v2] = v3
            u16[v2+1] = v4
            return
    "#]],
    );
}
