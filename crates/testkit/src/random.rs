//! Seeds for random tests, and shrinking that outlives a crash.
//!
//! A generator makes its case of *parts*, each from a seed of its own, so that any can be left out.
//! The test runs in a child process. If that fails, it runs again with fewer and fewer parts.

use std::collections::HashSet;
use std::env;
use std::ops::Range;
use std::process::{Command, Output};
use std::sync::LazyLock;

use fastrand::Rng;

const SEEDS: &str = "KEELBACK_TEST_SEEDS";
/// The parts to keep, or `all`.
const PARTS: &str = "KEELBACK_TEST_PARTS";
/// Makes the child list its parts.
const LIST_PARTS: &str = "KEELBACK_TEST_LIST_PARTS";

static KEPT: LazyLock<Option<HashSet<u32>>> = LazyLock::new(|| {
    let text = env::var(PARTS).ok().filter(|text| text != "all")?;
    Some(text.split_terminator(',').map(|part| part.parse().expect("a part")).collect())
});
static IS_LISTING: LazyLock<bool> = LazyLock::new(|| env::var_os(LIST_PARTS).is_some());

/// The first so many seeds for a random test, or those of `KEELBACK_TEST_SEEDS=FIRST..END`.
pub fn seeds(count: u64) -> Range<u64> {
    let Ok(text) = env::var(SEEDS) else { return 0..count };
    let bounds = text.split_once("..").map(|(first, end)| (first.parse(), end.parse()));
    let Some((Ok(first), Ok(end))) = bounds else { panic!("`{text}` is not FIRST..END") };
    first..end
}

/// Has the generator make so many parts, but for those that shrinking has left out.
pub fn parts<G>(
    generator: &mut G,
    rng: fn(&mut G) -> &mut Rng,
    count: usize,
    make: impl Fn(&mut G),
) {
    for _ in 0..count {
        let part = rng(generator).u32(..);
        if KEPT.as_ref().is_none_or(|kept| kept.contains(&part)) {
            if *IS_LISTING {
                println!("part {part}");
            }
            let outer = std::mem::replace(rng(generator), Rng::with_seed(part.into()));
            make(generator);
            *rng(generator) = outer;
        }
    }
}

/// Prints what a shrunk case is made of, before it runs.
pub fn show_case(text: impl std::fmt::Display) {
    if KEPT.is_some() {
        println!("{text}");
    }
}

/// Runs the body of the calling `#[test]` for each of its [`seeds`], and shrinks one that fails.
pub fn for_each_seed(count: u64, mut test: impl FnMut(u64)) {
    if env::var_os(PARTS).is_some() {
        for seed in seeds(count) {
            println!("\nseed {seed}");
            test(seed);
        }
        return;
    }
    let all = run_child(&seeds(count), &[(PARTS, "all")]);
    let tried = numbers_after("seed ", &all);
    let last = *tried.last().expect("the test ran");
    if !all.status.success() {
        shrink(last..last + 1)
    }
    println!("{} seeds pass", tried.len());
}

fn shrink(seed: Range<u64>) -> ! {
    let listed = |parts: &[u64]| parts.iter().map(|part| format!("{part},")).collect::<String>();
    let mut failure = run_child(&seed, &[(PARTS, "all"), (LIST_PARTS, "")]);
    assert!(!failure.status.success(), "{SEEDS}={seed:?} fails only after the seeds before it");
    let mut kept = numbers_after("part ", &failure);
    let mut length = kept.len();
    while length > 0 {
        let mut end = kept.len();
        while end > 0 {
            let start = end.saturating_sub(length);
            let fewer = [&kept[..start], &kept[end..]].concat();
            let outcome = run_child(&seed, &[(PARTS, &listed(&fewer))]);
            if !outcome.status.success() {
                (kept, failure) = (fewer, outcome);
            }
            end = start;
        }
        length /= 2;
    }
    let [printed, said] = [&failure.stdout, &failure.stderr].map(|it| String::from_utf8_lossy(it));
    let (status, count) = (failure.status, kept.len());
    panic!(
        "{printed}{said}\n{status} with {count} parts: {SEEDS}={seed:?} {PARTS}={}",
        listed(&kept)
    )
}

fn run_child(seeds: &Range<u64>, variables: &[(&str, &str)]) -> Output {
    let mut command = Command::new(env::current_exe().expect("the test has a path"));
    command.args([
        "--exact",
        "--nocapture",
        std::thread::current().name().expect("a test's thread"),
    ]);
    command.env(SEEDS, format!("{seeds:?}")).envs(variables.iter().copied());
    command.output().expect("the test starts")
}

fn numbers_after(word: &str, output: &Output) -> Vec<u64> {
    let printed = String::from_utf8_lossy(&output.stdout);
    printed.lines().filter_map(|line| line.strip_prefix(word)?.parse().ok()).collect()
}
