//! The link itself.

use std::fs;

use keelback_link::{Error, link};

use crate::{Backend, build, compile};

tests![two_builds_are_identical, a_failed_link_leaves_the_previous_output_and_nothing_else];

const PROGRAM: &str = "fn @main() -> int {\ncall @print 1\nreturn 0\n}";

fn two_builds_are_identical(backend: Backend) {
    let [first, second] = [(); 2].map(|()| fs::read(&build(backend, PROGRAM).path).unwrap());
    assert!(first == second);
}

fn a_failed_link_leaves_the_previous_output_and_nothing_else(backend: Backend) {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("-é 'a' $b");
    link(&compile(backend, PROGRAM), &output, &Default::default()).unwrap();
    let before = fs::read(&output).unwrap();
    assert!(matches!(link(&[], &output, &Default::default()), Err(Error::Failed(_))));
    assert!(fs::read(&output).unwrap() == before);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
