//! Prepares a program for the JIT, before inlining erases the boundaries that its hints mark.
//!
//! 1. [`hints`] finds each driver's merge point and refuses hints that cannot work.
//! 2. [`portal`] splits the function there. The rest of it, from the merge point on, becomes the
//!    *portal*: a function of the greens and reds.
//! 3. [`notices`] makes the program tell the JIT of changes to quasi-immutable fields and settings.
//! 4. [`image`] writes a jitcode for each function that traces may look inside, and the tables.
//! 5. [`counting`] makes the compiled portals count, and call the JIT when they are hot.
//!
//! The module stays well formed, and means the same with a JIT that never compiles anything.
//! Nothing here knows how traces are recorded or compiled.

mod assemble;
mod build;
mod counting;
mod hints;
mod image;
mod notices;
mod policy;
mod portal;
mod registers;
mod ssa;
mod tables;

use keelback_diagnostics::{Diagnostic, Severity};
use keelback_ir::Module;

/// Gives the program a JIT, unless it misuses a driver or has no merge point.
pub fn generate(module: &mut Module) -> Vec<Diagnostic> {
    let (merge_points, mut diagnostics) = hints::find_merge_points(module);
    if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
        return diagnostics;
    }
    if merge_points.is_empty() {
        diagnostics.push(hints::no_merge_point());
        return diagnostics;
    }
    let portals: Vec<_> = merge_points.iter().map(|site| portal::split(module, site)).collect();
    notices::insert(module);
    let image = image::write(module, &portals);
    counting::insert(module, &portals);
    module.jit = Some(image);
    diagnostics
}
