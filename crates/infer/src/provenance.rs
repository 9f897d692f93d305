//! Where a type came from, and which name was probably meant. Only diagnostics ask.

use keelback_diagnostics::Location;
use keelback_flow::{Arg, Op, Var};
use keelback_host::{Name, Object};

use crate::engine::Engine;
use crate::instances::{Origin, Site};
use crate::*;

/// How far back a type is followed.
const HOPS: usize = 50;

impl Engine<'_> {
    /// The place in the program that made a value of this type, and the last call or assignment
    /// that passed it on to `origin`, if that is on another line.
    pub fn trace(&self, ty: Type, origin: Origin) -> (Option<Location>, Option<Location>) {
        let mut places = self.hops(ty, origin).filter_map(|origin| self.program_location(origin));
        let last_hop = places.next();
        let source = places.last().or(last_hop.clone());
        let hop =
            last_hop.filter(|hop| !source.as_ref().is_some_and(|at| at.shares_line_with(hop)));
        (source, hop)
    }

    /// The attribute that the value was last read from, and the assignment that gave it its type.
    pub fn attribute_store(&self, ty: Type, origin: Origin) -> Option<(Name, Origin)> {
        self.hops(ty, origin).skip(1).find_map(|hop| {
            let instance = &self.instances[hop.site.instance];
            match &instance.graph().nodes[hop.site.node].op {
                Op::SetAttr(name) => Some((name.clone(), hop)),
                _ => None,
            }
        })
    }

    /// The places that a value has come through, from the last backwards.
    fn hops(&self, ty: Type, origin: Origin) -> impl Iterator<Item = Origin> {
        std::iter::successors(Some(origin), move |&origin| self.previous(ty, origin)).take(HOPS)
    }

    fn previous(&self, ty: Type, origin: Origin) -> Option<Origin> {
        let instance = &self.instances[origin.site.instance];
        let is_alike = |var: &Var| {
            std::mem::discriminant(&instance.types[*var].shape) == std::mem::discriminant(&ty.shape)
        };
        let node = &instance.graph().nodes[origin.site.node];
        let var = match (origin.carried, &instance.outcomes[origin.site.node]) {
            (Some(position), _) => node.args.get(position)?.var()?,
            (None, Outcome::Typed(term)) if let Some(cell) = self.cell_read_by(term) => {
                return self.types.cell(cell).origin;
            }
            (None, Outcome::Typed(Term { form: Form::Call(callee, _), .. }))
                if matches!(&*self.instances[*callee].function().name, "promote" | "hint") =>
            {
                node.args.get(1)?.var()?
            }
            _ if matches!(node.op, Op::Narrow { .. }) => node.args[0].var()?,
            _ => return None,
        };
        is_alike(&var).then_some(())?;
        instance.origins[var].or_else(|| {
            let (node, _) = instance.graph().nodes.iter().find(|(_, node)| node.result == var)?;
            Some(self.origin_of(Site { node, ..origin.site }))
        })
    }

    fn cell_read_by(&self, term: &Term) -> Option<CellId> {
        match &term.form {
            Form::Call(callee, _) if !self.instances[*callee].function().is_library => {
                Some(self.instances[*callee].result)
            }
            Form::Prim(Prim::GetAttribute { class, name, .. }, _) => {
                Some(self.classes[self.classes.attribute(*class, name)?].cell)
            }
            Form::Prim(Prim::Sequence, parts) => self.cell_read_by(parts.last()?),
            _ => None,
        }
    }

    /// The current node, as the origin of its last operand of this type.
    pub fn origin_of_operand(&self, ty: Type) -> Option<Origin> {
        let site = self.site?;
        let instance = &self.instances[site.instance];
        let has_type = |arg: &Arg| arg.var().is_some_and(|var| instance.types[var] == ty);
        let position = instance.graph().nodes[site.node].args.iter().rposition(has_type);
        Some(Origin { carried: position.or(Some(usize::MAX)), ..self.origin_of(site) })
    }

    /// The attribute of an instance whose name is nearest to one that it lacks.
    pub fn similar_attribute(&mut self, class: ClassId, name: &str) -> Option<String> {
        let mut names = Vec::new();
        for class in self.classes.trees(class).into_iter().flat_map(|x| self.classes.lineage(x)) {
            names.extend(self.classes[class].initialised.iter().flatten().cloned());
            if let Some(Object::Class(info)) =
                self.classes[class].handle.map(|x| self.world.describe(x)).as_deref()
            {
                names.extend(info.members.iter().map(|member| member.name.clone()));
            }
        }
        keelback_diagnostics::did_you_mean(name, names.iter().map(|name| &**name))
    }
}
