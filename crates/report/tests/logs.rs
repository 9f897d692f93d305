//! A small log, read whole, cut short and damaged. `|` stands for a tab.

use expect_test::expect;
use keelback_report::{json, page, read, summary};

const LOG: &str = "\
[10] {jit-log-opt-loop
# not a record
[20] jit-log-opt-loop}
[f4240] {jit-profile
source|1|no/such/vm.py|10|run
source|2|no/such/vm.py|4|__init__
entry|0|main \u{1b}[2J<script>|80
guest|line 1
op|v0: ref = input|0|-|0|
op|v1 = get_field Node.child &0x10|1|once|2|Node.child
op|v2 = get_field Global.value &0x20|1|mutable|2|Global.value
op|v3 = get_field Counter.total &0x30|1|mutable|2|Counter.total
op|guard_nonnull v1 [v0]|1|-|0|
op|v5 = call walk v1, 2|1|loop|1|
op|jump loop0 v0|1|-|0|
stored|Counter.total
traced|100000|200000
bridge|1|0|0|main|20
op|v0 = new Box|1|escapes|1|
op|return v0|1|-|0|
abort|trace too long|main|6001|1
pause|500000
counts|0|100000|0
failures|0|0|40
counts|1|9960|0
[4c4b40] jit-profile}
";

fn log() -> String {
    LOG.replace('|', "\t")
}

#[test]
fn the_summary_ranks_advice_by_what_ran() {
    expect![[r#"
        run time                        5.0 ms
        tracing                         0.1 ms
        compiling                       0.2 ms
        collecting                      0.5 ms
        loops                                1
        bridges                              1
        abandoned traces                     1
        exits to interpreter                40

        Abandoned: trace too long ×1.

        Loops, by their share of the compiled operations that ran
         100.0%  loop 0: main �[2J<script> (bridges: 1)

        Advice, the costliest first
         1. calls of `walk` stayed opaque, because it has a loop (times: 90,000)
            no/such/vm.py:10
            help: if the guest's code and not its data decides how often the loop turns, decorate the function with `@jit.unroll_safe`
         2. `Node.child` is loaded again and again, but never written after `__init__` (times: 100,000)
            no/such/vm.py:4
            help: add "child" to `_immutable_fields_` in `Node`
         3. the trace of main was abandoned here after 6,001 operations: trace too long (times: 1)
            no/such/vm.py:10
            help: look for an `unroll_safe` loop that turns many times, or raise `trace_limit`
         4. `Global.value` is loaded from a constant object, and no trace writes it (times: 100,000)
            no/such/vm.py:4
            help: if it rarely changes, add "value?" to `_immutable_fields_` in `Global`
         5. a new `Box` escapes here: the trace returns or raises it (times: 9,960)
            no/such/vm.py:10
            help: calls that recur or loop get traces of their own, and objects that cross them may have to be allocated
    "#]].assert_eq(&summary(&read(log().as_bytes()).unwrap()).to_string());
}

#[test]
fn a_log_may_end_anywhere() {
    let log = log();
    let start = log.find("source").unwrap();
    for end in start..log.len() {
        page(&read(&log.as_bytes()[..end]).unwrap(), "log").to_string();
    }
    let early = read(log.split("pause").next().unwrap().as_bytes()).unwrap();
    assert!(summary(&early).to_string().contains("ends before the program did"));
}

#[test]
fn damage_gives_an_error_or_a_report() {
    let log = log();
    for at in (0..log.len()).filter(|&at| log.is_char_boundary(at)) {
        for damage in ["", "\t", "\n", "0", " v9", "18446744073709551615", "ffffffffffffffff"] {
            let mut damaged = log.clone();
            damaged.replace_range(at..=at, damage);
            if let Ok(profile) = read(damaged.as_bytes()) {
                assert!(!page(&profile, "log").to_string().contains("<script"));
                assert!(json(&profile, &[]).starts_with('{'));
                assert!(!summary(&profile).to_string().contains('\u{1b}'));
            }
        }
    }
}
