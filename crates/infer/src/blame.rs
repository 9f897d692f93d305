//! Moves an error from where a wrong value is used to where it was made, when that is where a
//! person would change the program.

use indexmap::IndexMap;
use keelback_diagnostics::{Diagnostic, Location};
use keelback_flow::Op;
use keelback_host::Name;

use crate::engine::Engine;
use crate::instances::{Origin, Site};
use crate::*;

/// What may be the real mistake behind an error.
#[derive(PartialEq, Eq, Hash)]
pub enum Suspect {
    /// This method is named here, but not called.
    Uncalled(Location, Name),
    /// This attribute gets a value of this type here.
    Stored(Location, Name, String),
}

impl Engine<'_> {
    /// The operands of the program's own node, each with its type. A callee is left out.
    fn operands_at(&self, site: Site) -> Vec<(Type, Origin)> {
        let Some(origin) = self.program_origin(self.origin_of(site)) else { return Vec::new() };
        let instance = &self.instances[origin.site.instance];
        let node = &instance.graph().nodes[origin.site.node];
        let operand = |(position, arg): (usize, &keelback_flow::Arg)| {
            Some((instance.types[arg.var()?], Origin { carried: Some(position), ..origin }))
        };
        let skipped = usize::from(matches!(node.op, Op::Call(_)));
        node.args.iter().enumerate().skip(skipped).filter_map(operand).collect()
    }

    /// Looks at where the operand that the error is about came from, and notes that in the error.
    pub fn suspect(&self, site: Site, error: &mut Diagnostic) -> Option<Suspect> {
        matches!(error.code, "operand" | "rejected" | "annotation" | "unpack").then_some(())?;
        let operands = self.operands_at(site);
        if error.help.is_none() && operands.iter().any(|&(ty, _)| self.is_mixed(ty)) {
            error.help = Some(
                "where a value may have several types, test it with `isinstance` first".into(),
            );
        }
        for &(ty, origin) in &operands {
            if let Shape::Method(method) = ty.shape
                && let (Some(source), _) = self.trace(ty, origin)
            {
                return Some(Suspect::Uncalled(source, self.types.method(method).1));
            }
        }
        let wanted = error.message.split_once(", not ").map_or(&*error.message, |(_, found)| found);
        let (ty, origin) =
            operands.into_iter().find(|(ty, _)| wanted.contains(&self.describe(*ty)))?;
        if let (Some(source), _) = self.trace(ty, origin)
            && !error.location.as_ref().is_some_and(|at| at.shares_line_with(&source))
        {
            error.labels.push((source, format!("{} comes from here", self.describe(ty))));
        }
        let (name, store) = self.attribute_store(ty, origin)?;
        Some(Suspect::Stored(self.program_location(store)?, name, self.describe(ty)))
    }
}

/// Makes one error of all those that have a suspect in common. An attribute is at fault only if
/// more than one use says so.
pub fn blame(found: Vec<(Diagnostic, Option<Suspect>)>) -> Vec<Diagnostic> {
    let (mut errors, mut groups) = (Vec::new(), IndexMap::<_, Vec<Diagnostic>>::new());
    for (error, suspect) in found {
        match suspect {
            Some(suspect) => groups.entry(suspect).or_default().push(error),
            None => errors.push(error),
        }
    }
    for (suspect, mut uses) in groups {
        uses.sort_by(|a, b| a.location.cmp(&b.location));
        uses.dedup_by(|a, b| a.location == b.location);
        let (place, message, help) = match suspect {
            Suspect::Uncalled(place, name) => (
                place,
                format!("the method `{name}` is used as a value"),
                format!("call it: `{name}(...)`"),
            ),
            Suspect::Stored(place, name, ty) if uses.len() > 1 => (
                place,
                format!("`{name}` is assigned {ty}, which {} of its uses refuse", uses.len()),
                "assign what they need".into(),
            ),
            Suspect::Stored(..) => {
                errors.append(&mut uses);
                continue;
            }
        };
        let mut error = Diagnostic::error(uses[0].code, message).at(place).help(help);
        let label = |used: Diagnostic| Some((used.location?, used.message));
        error.labels.extend(uses.into_iter().filter_map(label).take(3));
        errors.push(error);
    }
    errors
}
