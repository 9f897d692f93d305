//! Whole modules, run by the reference interpreter.

use keelback_interp::{End, Options, Outcome};
use keelback_ir::{Failure, parse, verify};

fn run(text: &str) -> Outcome {
    let module = parse(&format!("entry @main\n{text}")).unwrap();
    verify(&module).unwrap();
    keelback_interp::run(
        &module,
        &Options { max_depth: 50, collect_every: Some(3), ..Options::default() },
    )
}

#[test]
fn a_list_survives_collections_and_natives_print_it() {
    let outcome = run("
        struct Node { next: ref, value: i8 }
        fn @main() -> int {
            jump build(null, 126)
        build(rest: ref, n: int):
            node = new Node
            set_field Node.next node, rest
            set_field Node.value node, n
            next = int_add n, 1
            more = int_lt next, 130
            branch more, build(node, next), print(node)
        print(at: ref):
            value = get_field Node.value at
            digits = native int_to_bytes value
            status = native stdout_write digits
            after = get_field Node.next at
            goes_on = ref_ne after, null
            branch goes_on, print(after), done
        done:
            return 7
        }");
    assert_eq!((outcome.end, outcome.allocations), (End::Exited(7), 4));
    assert_eq!(outcome.output, b"-127-128127126");
}

#[test]
fn a_stack_overflow_raises_only_where_it_is_marked() {
    let program = |attribute| {
        run(&format!(
            "struct Overflow {{}}
            object $overflow = Overflow {{}}
            stack_overflow $overflow
            fn @deep() {attribute} {{
                call @deep
                return
            }}
            fn @main() -> int {{
                call @deep
                return 0
            }}"
        ))
    };
    assert_eq!(program("overflow_raises").end, End::Uncaught("Overflow".into()));
    assert_eq!(program("").end, End::Trapped(Failure::StackOverflow));
}

#[test]
fn a_dead_object_is_finalized() {
    let outcome = run(r#"
        struct File {} finalizer @close
        object $closed = bytes "closed"
        fn @close(file: ref) {
            status = native stdout_write $closed
            return
        }
        fn @main() -> int {
            dead = new File
            live = new File
            native gc_collect
            keep_alive live
            return 0
        }"#);
    assert_eq!(outcome.output, b"closed");
}

#[test]
fn a_missing_check_is_reported() {
    let outcome =
        run("fn @main() -> int {\na = new_array bytes 2\nx = get_item bytes a, 2\nreturn x\n}");
    assert_eq!(outcome.end, End::Undefined("an index out of range".into()));
}
