//! How programs stop early.

use std::process::Command;

use crate::{Backend, Outcome, build, check_prints, outcome};

tests![
    a_failed_check_shows_inlined_frames_after_the_output,
    a_trap_can_have_its_own_message,
    an_uncaught_exception_shows_its_path,
    a_stack_overflow_stops_the_program,
    a_stack_overflow_can_be_caught,
    deep_recursion_is_fine,
    an_exhausted_heap_stops_the_program,
    the_runtime_itself_can_run_out_of_memory,
    output_that_cannot_be_written_is_an_error,
    debuggers_see_lines_and_inlined_frames,
];

const POSITIONS: &str = r#"
position pos1 = "a.py" "main" 10 0
position pos2 = "a.py" "outer" 20 0
position pos3 = "prelude.py" "getitem" 0 0 at pos2
position pos4 = "a.py" "inner" 30 0 at pos3
"#;

#[track_caller]
fn check_stops(backend: Backend, text: &str, stdout: &str, stderr: &str) {
    let expected = Outcome { stdout: stdout.into(), stderr: stderr.into(), status: Some(1) };
    let executable = build(backend, &format!("{POSITIONS}{text}"));
    assert_eq!(executable.run(&[]), expected);
}

const THREE_FRAMES: &str = r#"Traceback (most recent call last):
  File "a.py", line 10, in main
  File "a.py", line 20, in outer
  File "a.py", line 30, in inner
"#;

fn a_failed_check_shows_inlined_frames_after_the_output(backend: Backend) {
    let text = "
    fn @outer(ok: int) {
        check zero_division 1 ; pos1
        check index ok ; pos4
        return
    }
    fn @main() -> int {
        call @print 5
        call @outer 0 ; pos1
        return 0
    }";
    check_stops(backend, text, "5\n", &format!("{THREE_FRAMES}IndexError: index out of range\n"));
}

fn a_trap_can_have_its_own_message(backend: Backend) {
    let text = r#"
    object $message = bytes "no way"
    fn @main() -> int {
        trap assertion $message
    }"#;
    check_stops(backend, text, "", "AssertionError: no way\n");
}

fn an_uncaught_exception_shows_its_path(backend: Backend) {
    let text = "
    struct KeyError {}
    fn @outer() {
        error = new KeyError
        raise error ; pos4
    }
    fn @main() -> int {
        call @outer ; pos1
        return 0
    }";
    check_stops(backend, text, "", &format!("{THREE_FRAMES}KeyError\n"));
}

/// Each frame keeps many roots.
fn endless_recursion(attribute: &str) -> String {
    let each = |line: fn(usize) -> String| (0..40).map(line).collect::<String>();
    let loads = each(|n| format!("r{n} = get_field Cell.next cell\n"));
    let uses = each(|n| format!("keep_alive r{n}\n"));
    format!(
        "struct Cell {{ next: ref }}
        object $cell = Cell {{}}
        stack_overflow $cell
        fn @outer(cell: ref) {attribute} {{
            {loads}fresh = new Cell
            call @outer fresh ; pos2
            {uses}return
        }}"
    )
}

fn a_stack_overflow_stops_the_program(backend: Backend) {
    let main = "\nfn @main() -> int {\ncall @outer $cell ; pos1\nreturn 0\n}";
    let executable = build(backend, &format!("{POSITIONS}{}{main}", endless_recursion("")));
    let Outcome { stderr, status, .. } = executable.run(&[]);
    assert_eq!((status, stderr.lines().count()), (Some(1), 7), "{stderr}");
    assert!(stderr.ends_with("times]\nRecursionError: maximum recursion depth exceeded\n"));
}

fn a_stack_overflow_can_be_caught(backend: Backend) {
    let main = "
    fn @main() -> int {
        call @outer $cell
        error = catch done(0), done(42)
    done(status: int):
        return status
    }";
    let executable =
        build(backend, &format!("{POSITIONS}{}{main}", endless_recursion("overflow_raises")));
    assert_eq!(executable.run(&[]).status, Some(42));
}

fn deep_recursion_is_fine(backend: Backend) {
    let text = "
    fn @depth(n: int) -> int {
        is_zero = int_eq n, 0
        branch is_zero, done(0), deeper
    deeper:
        m = int_sub n, 1
        below = call @depth m
        here = int_add below, 1
        jump done(here)
    done(depth: int):
        return depth
    }
    fn @main() -> int {
        depth = call @depth 500000
        call @print depth
        return 0
    }";
    check_prints(backend, text, [500_000]);
}

fn an_exhausted_heap_stops_the_program(backend: Backend) {
    let text = "
    struct Node { next: ref }
    fn @main() -> int {
        jump grow(null)
    grow(list: ref):
        node = new Node ; pos1
        set_field Node.next node, list
        jump grow(node)
    }";
    let stderr = "Traceback (most recent call last):\n  File \"a.py\", line 10, in main\n\
                  MemoryError: out of memory\n";
    let expected = Outcome { stdout: String::new(), stderr: stderr.into(), status: Some(1) };
    let executable = build(backend, &format!("{POSITIONS}{text}"));
    assert_eq!(executable.run(&[("PYPY_GC_MAX", "8MB")]), expected);
    let mut limited = Command::new("sh");
    limited.args(["-c", "ulimit -v 60000 && exec \"$0\""]).arg(&executable.path);
    assert_eq!(outcome(&mut limited), expected);
}

fn output_that_cannot_be_written_is_an_error(backend: Backend) {
    let executable = build(backend, "fn @main() -> int {\ncall @print 1\nreturn 0\n}");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let Outcome { stderr, status, .. } = outcome(Command::new(&executable.path).stdout(writer));
    assert_eq!(status, Some(120));
    assert!(stderr.contains("Broken pipe"), "{stderr}");
}

/// The collector's table of identities is what grows most here.
fn the_runtime_itself_can_run_out_of_memory(backend: Backend) {
    let text = "
    struct Node { next: ref }
    fn @main() -> int {
        jump grow(null)
    grow(list: ref):
        node = new Node
        set_field Node.next node, list
        identity = native unique_id node
        jump grow(node)
    }";
    let executable = build(backend, text);
    for limit in ["70000", "100000"] {
        let mut limited = Command::new("sh");
        limited.args(["-c", "ulimit -v $1 && exec \"$0\""]).arg(&executable.path).arg(limit);
        let Outcome { stderr, status, .. } = outcome(limited.env("PYPY_GC_NURSERY", "32MB"));
        assert_eq!((status, stderr.as_str()), (Some(1), "MemoryError: out of memory\n"));
    }
}

fn debuggers_see_lines_and_inlined_frames(backend: Backend) {
    let text = "
    position pos5 = \"b.py\" \"inner\" 40 0 at pos1
    fn @main() -> int {
        call @print 1 ; pos1
        call @print 2 ; pos5
        return 0
    }";
    let executable = build(backend, &format!("{POSITIONS}{text}"));
    let mut objdump = Command::new("objdump");
    objdump.args(["--line-numbers", "--inlines", "--disassemble=py.main.0"]).arg(&executable.path);
    let listing = outcome(&mut objdump).stdout;
    let has_line =
        |parts: &[&str]| listing.lines().any(|it| parts.iter().all(|part| it.contains(part)));
    assert!(has_line(&["b.py:40"]) && has_line(&["inlined by", "a.py:10 (main)"]), "{listing}");
}
