//! Shows a module's functions to people: as text, as Graphviz's dot, and as one HTML page that
//! needs nothing else. All three mark loops and cold blocks, quote the source, and say why each
//! allocation is still there.
//!
//! Names and source text are the user's, and are escaped wherever they are written.

mod dot;
mod html;
mod place;
mod text;
mod view;

use keelback_diagnostics::Sources;
use keelback_ir::text::Listing;
use keelback_ir::{FuncId, Module};
use view::View;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Dot,
    Html,
}

/// `read` gives the text of a source file, if it can be had.
pub fn render(
    module: &Module,
    functions: &[FuncId],
    format: Format,
    title: &str,
    read: impl Fn(&str) -> Option<String>,
) -> String {
    let positions = module.positions.values().filter(|position| position.line != 0);
    let sources = Sources::read(positions.map(|position| &*position.file), read);
    let listing = Listing::new(module);
    let views: Vec<View> = functions.iter().map(|&id| View::of(module, &listing, id)).collect();
    let mut out = String::new();
    match format {
        Format::Text => text::write(&mut out, &views, &sources),
        Format::Dot => dot::write(&mut out, &views, &sources),
        Format::Html => html::write(&mut out, &views, &sources, title),
    }
    .expect("writing to a string cannot fail");
    out
}
