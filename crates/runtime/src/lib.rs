//! What a built program needs besides its collector: start-up, settings, buffered output, logs, and
//! stopping with a source traceback.
//!
//! The program runs on one thread, and all compiled code keeps frame pointers. Everything but
//! [`run`] also works with no compiled program, as in unit tests. Nothing here knows the IR.

mod allocator;
mod collections;
pub mod embedded;
mod environment;
mod failure;
pub mod log;
mod one_thread;
mod stack;
mod start;
pub mod stdout;
mod traceback;

pub use allocator::Allocator;
pub use collections::observe_pauses;
pub use environment::{Stress, parse_size, parse_stress, stress, warn};
pub use failure::{explain_exception, stop, stop_at};
pub use one_thread::OneThread;
pub use start::{arguments, at_exit, exit, program, run};
pub use traceback::{FrameDescriber, SourceFrame, set_frame_describer, source_frames};
