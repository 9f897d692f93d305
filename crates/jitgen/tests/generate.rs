//! Modules in, as text; portals, jitcodes and diagnostics out.

use std::fmt::Write;

use expect_test::{Expect, expect};
use keelback_ir::Module;
use keelback_jitcode::{Callee, Code, Image, Instr};
use keelback_trace::Purity;

fn generate(text: &str) -> (Module, String) {
    let mut module = keelback_ir::parse(text).unwrap();
    let diagnostics = keelback_jitgen::generate(&mut module);
    keelback_ir::verify(&module).unwrap();
    let lines = diagnostics.iter().map(|it| format!("{:?}: {}\n", it.severity, it.message));
    (module, lines.collect())
}

/// The image, and the code of the first portal.
fn decode(text: &str) -> (Image, Code) {
    let (module, diagnostics) = generate(text);
    assert_eq!(diagnostics, "");
    let mut blob = &module.jit.as_ref().unwrap().blob[..];
    let image: Image = keelback_jitcode::decode(&mut blob);
    let start = image.codes[image.portals[0].as_ref().unwrap().code as usize];
    let code = keelback_jitcode::decode(&mut &blob[start as usize..]);
    (image, code)
}

fn check_diagnostics(text: &str, expected: Expect) {
    let (module, diagnostics) = generate(text);
    expected.assert_eq(&diagnostics);
    assert!(module.jit.is_none());
}

/// The exit is reached both from the loop's test, before the merge point, and from after it.
const SEARCH: &str = r#"
    driver search greens("step")
    fn @search(step: int, limit: int) -> int {
        jump test(0)
    test(i: int):
        more = int_lt i, limit
        branch more, body, done
    body:
        merge_point search step
        found = int_eq i, 77
        branch found, done, next
    next:
        j = int_add i, step
        jump test(j)
    done:
        return i
    }
"#;

#[test]
fn automatic_reds_are_what_is_live() {
    let (image, _) = decode(SEARCH);
    let portal = image.portals[0].as_ref().unwrap();
    assert_eq!((portal.greens, portal.reds().len()), (1, 2));
    assert!(portal.is_plain_loop && !portal.has_loop_headers);
}

#[test]
fn guards_resume_before_their_comparisons() {
    let (_, code) = decode(SEARCH);
    let mut text = format!("params {:?}, start {}\n", code.params, code.start);
    for (pc, instr) in code.instrs.iter().enumerate() {
        writeln!(text, "{pc}: {instr:?}").unwrap();
    }
    for (index, place) in code.places.iter().enumerate() {
        writeln!(text, "place {index}: pc {}, live {:?}", place.pc, place.live).unwrap();
    }
    expect![[r#"
        params [3, 4, 5], start 2
        0: Promote { value: r3, place: 0 }
        1: MergePoint { place: 1 }
        2: Scalar { op: IntEq, dst: 1, args: [r5, k0, r5] }
        3: Branch { condition: r1, then: 4, otherwise: 6, place: 2 }
        4: Move { dst: 3, src: r5 }
        5: Jump { target: 12 }
        6: Scalar { op: IntAdd, dst: 5, args: [r5, r3, r5] }
        7: Scalar { op: IntLt, dst: 1, args: [r5, r4, r5] }
        8: Branch { condition: r1, then: 11, otherwise: 9, place: 3 }
        9: Move { dst: 3, src: r5 }
        10: Jump { target: 12 }
        11: Jump { target: 0 }
        12: Return { value: Some(r3) }
        13: Raise { exception: r0, position: 0 }
        place 0: pc 0, live [3, 4, 5, 2]
        place 1: pc 2, live [3, 4, 5, 2]
        place 2: pc 2, live [3, 4, 5, 2]
        place 3: pc 7, live [5, 3, 4, 2]
    "#]]
    .assert_eq(&text);
}

#[test]
fn only_functions_without_open_loops_are_followed() {
    let looping = |name: &str, attributes: &str, field: &str| {
        format!(
            "fn @{name}(node: ref) {attributes} {{
                list = get_field Node.{field} node
                jump head(0)
            head(i: int):
                n = length list
                more = int_lt i, n
                j = int_add i, 1
                branch more, head(j), done
            done:
                return
            }}\n"
        )
    };
    let portal = r#"
        struct Node { fixed: ref immutable immutable_items, growing: ref }
        driver main greens("node") reds()
        fn @plain(node: ref) {
            return
        }
        fn @opaque(node: ref) dont_look_inside {
            return
        }
        fn @main(node: ref) {
            merge_point main node
            call @plain node
            call @opaque node
            call @open node
            call @unrolled node
            call @bounded node
            return
        }
    "#;
    let callees =
        [("open", "", "growing"), ("unrolled", "unroll_safe", "growing"), ("bounded", "", "fixed")];
    let text: String = callees.map(|it| looping(it.0, it.1, it.2)).concat();
    let (_, code) = decode(&(text + portal));
    let treatment = |instr: &Instr| match instr {
        Instr::Call { callee: Callee::Inline { .. }, .. } => Some("followed"),
        Instr::Call { callee: Callee::Bounded { .. }, .. } => Some("bounded"),
        Instr::Call { .. } => Some("called"),
        _ => None,
    };
    let treatments: Vec<_> = code.instrs.iter().filter_map(treatment).collect();
    assert_eq!(treatments, ["followed", "called", "called", "followed", "bounded"]);
}

#[test]
fn a_call_that_reads_raw_memory_is_never_shared() {
    let (image, _) = decode(
        r#"
        struct Node { count: i64 }
        driver main greens() reds("node", "address")
        fn @count(node: ref) -> int dont_look_inside {
            count = get_field Node.count node
            return count
        }
        fn @poll(address: int) -> int dont_look_inside {
            flag = raw_load i64 address, 0
            return flag
        }
        fn @main(node: ref, address: int) {
            merge_point main node, address
            count = call @count node
            flag = call @poll address
            return
        }
    "#,
    );
    let purity = |name| image.calls.iter().find(|call| call.name == name).unwrap().purity;
    assert_eq!([purity("count"), purity("poll")], [Purity::ReadOnly, Purity::Impure]);
}

#[test]
fn a_live_variable_needs_a_colour() {
    let text = SEARCH.replace(r#"greens("step")"#, r#"greens("step") reds("i")"#);
    check_diagnostics(
        &text.replace("search step", "search step, i"),
        expect![[r#"
        Error: a parameter of `search` is live at the merge point, but is neither red nor green
    "#]],
    );
}

#[test]
fn a_driver_has_one_merge_point() {
    let other = "fn @other(step: int) {\n merge_point search step\n return\n }";
    check_diagnostics(
        &format!("{SEARCH}{other}"),
        expect![[r#"
        Error: the driver `search` has two merge points
    "#]],
    );
}

#[test]
fn a_loop_header_needs_its_merge_point() {
    check_diagnostics(
        &SEARCH.replace("merge_point", "can_enter_jit"),
        expect![[r#"
        Error: the merge point of the driver `search` is never reached
    "#]],
    );
}

#[test]
fn a_program_without_a_merge_point_is_only_warned() {
    check_diagnostics(
        &SEARCH.replace("merge_point search step", ""),
        expect![[r#"
        Warning: the merge point of the driver `search` is never reached
        Warning: the program reaches no merge point, so it gets no JIT
    "#]],
    );
}
