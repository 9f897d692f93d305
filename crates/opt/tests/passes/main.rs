//! Each `.ir` file here is a test. Its first line names the passes, as in `// run: inline
//! join-blocks`, or says `simplify` or `optimize`. The `.out` file beside it holds the functions
//! that come out; `UPDATE_EXPECT=1` rewrites it.

use std::fs;
use std::path::Path;

use keelback_ir::{parse, verify};
use keelback_opt::{Options, Pass};
use libtest_mimic::{Arguments, Trial};

fn check(path: &Path) {
    let text = fs::read_to_string(path).unwrap();
    let mut module = parse(&text).unwrap();
    verify(&module).unwrap();
    match text.lines().next().unwrap().strip_prefix("// run: ").unwrap() {
        "simplify" => keelback_opt::simplify(&mut module),
        "optimize" => keelback_opt::optimize(&mut module, &Options::default()),
        names => {
            let passes: Vec<_> = names.split(' ').map(|name| Pass::named(name).unwrap()).collect();
            keelback_opt::run_passes(&mut module, &passes);
        }
    }
    verify(&module).unwrap();
    let functions = module.display_all(module.functions.keys().collect());
    expect_test::expect_file![path.with_extension("out")].assert_eq(&format!("{functions:#}"));
}

fn main() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let trials = paths.filter(|path| path.extension().is_some_and(|it| it == "ir")).map(|path| {
        Trial::test(path.file_stem().unwrap().to_string_lossy().into_owned(), move || {
            check(&path);
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}
