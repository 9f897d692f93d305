//! Lists the files of `python/` for a release build to embed.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../python").canonicalize()?;
    let package = if env::var("PROFILE").as_deref() == Ok("release") {
        println!("cargo::rerun-if-changed={}", root.display());
        embedded(&root)?
    } else {
        format!("Package::Checkout({root:?})")
    };
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap()).join("package.rs"), package)
}

fn embedded(root: &Path) -> io::Result<String> {
    let mut paths = Vec::new();
    collect(root, &mut paths)?;
    paths.sort();
    let mut hasher = DefaultHasher::new();
    let mut files = String::new();
    for path in &paths {
        let name = path.strip_prefix(root).unwrap();
        (name, fs::read(path)?).hash(&mut hasher);
        write!(files, "({name:?}, include_bytes!({path:?})),").unwrap();
    }
    Ok(format!("Package::Embedded {{ hash: {}, files: &[{files}] }}", hasher.finish()))
}

fn collect(folder: &Path, paths: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            collect(&path, paths)?;
        } else if path.extension().is_some_and(|extension| extension == "py") {
            paths.push(path);
        }
    }
    Ok(())
}
