//! The table of passes.

mod algebra;
mod bounds_checks;
mod bulk;
pub mod dead_fields;
pub mod dead_params;
pub mod devirtualize;
mod diffuse_constants;
pub mod erase_hints;
mod fold_constants;
pub mod hold_references;
mod identical_vars;
pub mod inline;
mod join_blocks;
mod join_mallocs;
mod loops;
mod memory;
mod merge_checks;
pub mod negative_indices;
mod predict_mallocs;
mod promote_fields;
mod prune_edges;
mod remove_mallocs;
mod rotate_loops;
mod selects;
mod share_values;
mod switches;
mod tail_calls;
mod thread_jumps;
pub mod unbox_calls;

use keelback_ir::Function;

use crate::context::Context;

macro_rules! passes {
    ($($variant:ident $name:literal $run:expr;)*) => {
        /// In the order in which they first matter.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Pass { $($variant),* }

        /// The names that `--disable-pass` and `--after` take.
        pub const PASSES: &[&str] = &[$($name),*];

        impl Pass {
            pub const ALL: &[Pass] = &[$(Pass::$variant),*];

            /// Takes a compact function, and returns whether it changed it.
            pub(crate) fn run_on_function(self, function: &mut Function, cx: &mut Context) -> bool {
                match self { $(Pass::$variant => $run(function, cx)),* }
            }
        }
    };
}

passes! {
    PruneEdges       "prune-edges"       prune_edges::run;
    JoinBlocks       "join-blocks"       join_blocks::run;
    IdenticalVars    "identical-vars"    identical_vars::run;
    DiffuseConstants "diffuse-constants" diffuse_constants::run;
    FoldConstants    "fold-constants"    fold_constants::run;
    Switches         "switches"          switches::run;
    NegativeIndices  "negative-indices"  negative_indices::run;
    TailCalls        "tail-calls"        tail_calls::run;
    Inline           "inline"            inline::run;
    ShareValues      "share-values"      share_values::run;
    ThreadJumps      "thread-jumps"      thread_jumps::run;
    RemoveMallocs    "remove-mallocs"    remove_mallocs::run;
    JoinMallocs      "join-mallocs"      join_mallocs::run;
    PredictMallocs   "predict-mallocs"   predict_mallocs::run;
    Loops            "loops"             loops::run;
    PromoteFields    "promote-fields"    promote_fields::run;
    BoundsChecks     "bounds-checks"     bounds_checks::run;
    Devirtualize     "devirtualize"      devirtualize::run;
    DeadFields       "dead-fields"       runs_elsewhere;
    UnboxCalls       "unbox-calls"       runs_elsewhere;
    DeadParams       "dead-params"       runs_elsewhere;
    MergeChecks      "merge-checks"      merge_checks::run;
    Selects          "selects"           selects::run;
    RotateLoops      "rotate-loops"      rotate_loops::run;
    WriteBarriers    "write-barriers"    runs_elsewhere;
}

/// For the passes on whole modules, and for the one that belongs to code generation.
fn runs_elsewhere(_: &mut Function, _: &mut Context) -> bool {
    false
}

impl Pass {
    pub fn name(self) -> &'static str {
        PASSES[self as usize]
    }

    pub fn named(name: &str) -> Option<Pass> {
        Pass::ALL.iter().copied().find(|pass| pass.name() == name)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PassSet(u32);

impl PassSet {
    pub fn contains(self, pass: Pass) -> bool {
        self.0 >> pass as u32 & 1 != 0
    }
}

impl FromIterator<Pass> for PassSet {
    fn from_iter<I: IntoIterator<Item = Pass>>(passes: I) -> PassSet {
        PassSet(passes.into_iter().fold(0, |set, pass| set | 1 << pass as u32))
    }
}
