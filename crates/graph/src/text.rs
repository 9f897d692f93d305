//! The IR's own text format, with comments.

use std::fmt::{Result, Write};

use keelback_diagnostics::Sources;

use crate::view::View;

pub fn write(out: &mut String, views: &[View], sources: &Sources) -> Result {
    for (index, view) in views.iter().enumerate() {
        writeln!(out, "{}{} {{", if index == 0 { "" } else { "\n" }, view.header)?;
        for (rank, block) in view.blocks.iter().enumerate() {
            match block.remarks().as_str() {
                _ if rank == 0 => {}
                "" => writeln!(out, "{}:", block.label)?,
                remarks => writeln!(out, "{}:  // {remarks}", block.label)?,
            }
            for row in &block.rows {
                writeln!(out, "    {}", row.plain(sources).replace(char::is_control, " "))?;
            }
        }
        writeln!(out, "}}")?;
    }
    Ok(())
}
