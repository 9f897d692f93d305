//! Programs that bring C. Those that need only the system's libraries are in `tests/cases/c`.

use std::fs;
use std::path::Path;

use crate::sandbox::{Outcome, Sandbox};

crate::tests![
    the_cases_run_untranslated,
    files_and_libraries_are_built_reproducibly,
    mistakes_are_explained,
];

const IMPORTS: &str = "
from rpython.rtyper.lltypesystem import lltype, rffi
from rpython.translator.tool.cbuild import ExternalCompilationInfo as Info
";

fn the_cases_run_untranslated(python: &Path) {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/c");
    for case in fs::read_dir(cases).unwrap().map(|entry| entry.unwrap().path()) {
        let source = fs::read_to_string(&case).unwrap();
        if case.extension().is_some_and(|it| it == "py") && !source.contains("# dialect:") {
            let sandbox = Sandbox::with(python, source + "main(['program'])\n");
            let expected = fs::read_to_string(case.with_extension("out")).unwrap();
            sandbox.keelback(&["python", "program.py"]).exits(0).prints(&expected);
        }
    }
}

fn files_and_libraries_are_built_reproducibly(python: &Path) {
    let source = "
info = Info(includes=['sum.h'], include_dirs=['c code'], separate_module_files=['c code/sum.c'],
            compile_extra=['-DBIAS=100'], libraries=['half'], library_dirs=['c code'])
total = rffi.llexternal('total', [rffi.LONGP], rffi.LONG, compilation_info=info)
numbers = lltype.malloc(rffi.LONGP.TO, 2, flavor='raw', immortal=True)
numbers[0], numbers[1] = 6, 8
def main(argv):
    return total(numbers)
";
    let sandbox = Sandbox::with(python, format!("{IMPORTS}{source}"));
    sandbox.write("c code/sum.h", "long total(long *);");
    sandbox.write(
        "c code/sum.c",
        "long half(long); long total(long *n) { return BIAS + half(n[0] + n[1]); }",
    );
    sandbox.write("half.c", "long half(long n) { return n / 2; }");
    Outcome::of(sandbox.command("cc").args(["-c", "half.c"])).exits(0);
    Outcome::of(sandbox.command("ar").args(["rc", "c code/libhalf.a", "half.o"])).exits(0);
    for name in ["first", "second"] {
        sandbox.keelback(&["build", "-o", name, "program.py"]).exits(0);
    }
    sandbox.run("first").exits(107);
    assert!(sandbox.read("first") == sandbox.read("second"));
}

fn mistakes_are_explained(python: &Path) {
    let labs = "f = rffi.llexternal('labs', [rffi.LONG], rffi.LONG)";
    let point = "P = lltype.Struct('point', ('x', rffi.INT))";
    let foreign = "p = rffi.llexternal('malloc', [rffi.SIZE_T], rffi.INTP)(4)";
    let header =
        "f = rffi.llexternal('f', [], rffi.INT, compilation_info=Info(includes=['gone.h']))";
    for (setup, result, said) in [
        (labs, "f(1, 2)", "`labs` takes 1 argument"),
        ("f = rffi.llexternal('puts', [rffi.CCHARP], rffi.INT)", "f(3)", "use `rffi.cast`"),
        ("f = rffi.llexternal('no_such_function', [], rffi.INT)", "f()", "no_such_function"),
        (header, "f()", "gone.h"),
        (point, "lltype.malloc(P, flavor='raw').y", "Ptr(point) has no field `y`"),
        (point, "lltype.malloc(P).x", "flavor='raw'"),
        (point, "len([lltype.nullptr(P), rffi.str2charp('')])", "both `Ptr("),
        (foreign, "p[0]", "get it at run time"),
    ] {
        let source = format!("{IMPORTS}{setup}\ndef main(argv):\n    return {result}\n");
        let sandbox = Sandbox::with(python, source);
        sandbox.keelback(&["build", "-O0", "program.py"]).exits(1).says(said);
        assert_eq!(sandbox.files(), ["program.py"]);
    }
}
