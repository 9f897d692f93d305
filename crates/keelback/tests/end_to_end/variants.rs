//! Sources as other editors and systems save them build as clean ones do.

use std::path::Path;

use crate::sandbox::{Outcome, Sandbox};

crate::tests![
    encodings_and_line_ends,
    awkward_paths,
    columns_count_characters,
    modules_named_like_pythons
];

const CLEAN: &str = "# coding: utf-8
def main(argv):
    text = u'''é
'''
    if argv:
        print('%d %d' % (ord(text[0]), len(text)))
    return 0
";

fn latin_1(source: &str) -> Vec<u8> {
    source.replace("utf-8", "latin-1").chars().map(|character| character as u8).collect()
}

fn encodings_and_line_ends(python: &Path) {
    let variants = [
        CLEAN.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{}", CLEAN.replace("coding", "")).into_bytes(),
        CLEAN.replace("    ", "\t").trim_end().into(),
        latin_1(CLEAN),
    ];
    for source in variants {
        let sandbox = Sandbox::with(python, source);
        let mut command = sandbox.keelback_command(&["run", "-O0", "program.py"]);
        Outcome::of(command.env("LC_ALL", "C")).exits(0).prints("233 2\n");
    }
}

fn awkward_paths(python: &Path) {
    let sandbox = Sandbox::new(python);
    let target = "a folder's \"é\" $HOME/1 prögram.v2.py";
    sandbox.write(target, CLEAN);
    for locale in ["C", "C.UTF-8"] {
        let mut command = sandbox.keelback_command(&["build", "-O0", "--output=-é x", target]);
        Outcome::of(command.env("LC_ALL", locale)).exits(0);
        sandbox.run("-é x").exits(0).prints("233 2\n");
    }
    sandbox.write(target, "def main(argv):\n    return len(len(argv))");
    sandbox.keelback(&["check", target]).exits(1).says(&format!("{target}:2"));
}

fn modules_named_like_pythons(python: &Path) {
    let source = "
import string
from rpython.rlib.rfloat import isnan
from rpython.rlib.rstring import StringBuilder
import json
def main(argv):
    print('%d %d' % (string.MINE + json.MINE * 3, int(isnan(len(argv) * 1.5))))
    return 0
if __name__ == '__main__': main([])
";
    let sandbox = Sandbox::with(python, source);
    for name in ["operator", "string", "re", "json", "struct", "functools", "collections"] {
        sandbox.write(&format!("{name}.py"), "MINE = 2");
    }
    sandbox.keelback(&["run", "-O0", "program.py"]).exits(0).prints("8 0\n");
    sandbox.keelback(&["python", "program.py"]).exits(0).prints("8 0\n");
}

fn columns_count_characters(python: &Path) {
    let source = "# coding: utf-8\r\ndef main(argv):\r\n    x = u'éé'; return len(len(argv))\r\n";
    for source in [source.into(), latin_1(source)] {
        let outcome = Sandbox::with(python, source).keelback(&["check", "program.py"]);
        outcome.exits(1).says("program.py:3:23").says("x = u'éé'; return");
    }
}
