//! The link itself.

use std::fs;

use keelback_link::{Error, link};

use crate::{build, compile};

const PROGRAM: &str = "fn @main() -> int {\ncall @print 1\nreturn 0\n}";

#[test]
fn two_builds_are_identical() {
    for (first, second) in build(PROGRAM).iter().zip(build(PROGRAM)) {
        assert!(fs::read(&first.path).unwrap() == fs::read(&second.path).unwrap());
    }
}

#[test]
fn a_failed_link_leaves_the_previous_output_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("-é 'a' $b");
    link(&compile(PROGRAM, &Default::default()), &output, &Default::default()).unwrap();
    let before = fs::read(&output).unwrap();
    assert!(matches!(link(&[], &output, &Default::default()), Err(Error::Failed(_))));
    assert!(fs::read(&output).unwrap() == before);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
