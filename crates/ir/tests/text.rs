//! The text format and the verifier.

use keelback_ir::{parse, verify};

#[test]
fn printing_inverts_parsing() {
    let text = r#"struct Node { next: ref, "a b": i64 immutable virtualizable } finalizer @"<del>"
struct Node'1: Node {}
array "list[float]" of f64 immutable
object $obj0 = Node'1 { Node.next: $obj0 }
object $obj1 = bytes "a\"\n\xff"
object $obj2 = "list[float]" [-0.0, 1e100, 1e-7, 0f7ff0000000000000]
table #table0 from -1 = [_, @"<del>"]
driver main greens("pc") reds("frame") virtualizable 0 recursive location @a.main
position pos1 = "a.py" "main" 3 4 at pos0
entry @a.main
callback @back
jit "\x00" exports(3, @a.main, $obj0, gc_collect) fields(Node.next) arrays(bytes)

fn @"<del>"(v0: ref) inline_never elidable role "x" {
    v1 = jit_run v0 -> ref
    raise v1 ; pos1
}

fn @back(v0: int) {
    v1 = call_c 3 v0, 0.5 -> float
    call_c_reentrant 0
    return
}

fn @a.main() -> int {
    v0 = new Node ; pos1
    copy_items bytes bytes $obj1, 0, $obj1, 1, 2
    dispatch #table0 0, v0
    v1 = catch b1, b3(-9223372036854775808)
b1:
    v2 = hint we_are_jitted
    v3 = checked_mul v2, 2, b2, b3(v3)
b2:
    switch v3, -1: b3(1), 7: b1, default: b4
b3(v4: int):
    return v4
b4:
    trap assertion $obj1
}
"#;
    let module = parse(text).unwrap();
    verify(&module).unwrap();
    assert_eq!(format!("{module:#}"), text);
}

fn fault(body: &str) -> String {
    match parse(&format!("fn @f(x: int) -> int {{\n{body}\n}}")) {
        Ok(module) => verify(&module).unwrap_err().to_string(),
        Err(error) => error.to_string(),
    }
}

#[test]
fn faults_are_named() {
    for (body, message) in [
        ("return y", "line 2: unknown value `y`"),
        ("y = int_pow x, 2", "line 2: unknown operation `int_pow`"),
        ("y = int_add x, 2", "line 2: expected an exit after this line"),
        (
            "call_c 0 null\nreturn x",
            "in `f`, b0: instruction 0, `call_c`: C cannot hold a reference",
        ),
        ("return 1.5", "in `f`, b0: exit: expected [Int], found [Float]"),
        ("jump b(1)\nb:\nreturn x", "in `f`, b0: exit: to b1: expected [], found [Int]"),
        ("e = catch b, b\nb:\nreturn x", "in `f`, b0: exit: a catch must follow a call"),
        ("switch x, 1: b, 1: b, default: b\nb:\nreturn x", "in `f`, b0: exit: a case is repeated"),
        (
            "branch x, a, b\na:\ny = int_add x, 1\njump b\nb:\nreturn y",
            "in `f`, b2: exit: no definition of v1 dominates this use",
        ),
    ] {
        assert_eq!(fault(body), message);
    }
}
