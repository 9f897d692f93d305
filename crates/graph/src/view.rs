//! What every format shows of a function.

use std::collections::HashMap;

use keelback_diagnostics::Sources;
use keelback_ir::analysis::{Cfg, Dominators, Loops, cold_blocks};
use keelback_ir::text::Listing;
use keelback_ir::*;

use crate::place::Place;

pub struct View {
    pub id: FuncId,
    pub name: String,
    pub header: String,
    /// The reachable ones, in reverse postorder.
    pub blocks: Vec<BlockView>,
}

pub struct BlockView {
    pub id: BlockId,
    pub label: String,
    /// How many loops lie around it.
    pub depth: u32,
    pub is_loop_head: bool,
    pub is_cold: bool,
    pub rows: Vec<Row>,
    pub edges: Vec<EdgeView>,
}

pub enum Row {
    /// The source of the rows that follow.
    Source(Place),
    Code {
        text: String,
        callee: Option<FuncId>,
    },
    /// Why the row before it allocates.
    Reason {
        text: String,
        place: Option<Place>,
    },
}

pub struct EdgeView {
    /// An index into the function's blocks.
    pub target: usize,
    pub label: String,
}

impl View {
    /// Its first line of the user's source. A function of the library's has none.
    pub fn start(&self) -> Option<&Place> {
        self.blocks.iter().flat_map(|block| &block.rows).find_map(|row| match row {
            Row::Source(place) => Some(place),
            _ => None,
        })
    }

    pub fn of(module: &Module, listing: &Listing, id: FuncId) -> View {
        let function = &module.functions[id];
        let cfg = Cfg::of(function);
        let loops = Loops::of(&cfg, &Dominators::of(&cfg));
        let cold = cold_blocks(function, cfg.order().iter().copied());
        let mut reasons: HashMap<_, _> =
            keelback_opt::allocation_reasons(module, function).into_iter().collect();
        let view = |&id: &BlockId| {
            let block = &function.blocks[id];
            let (mut rows, mut latest) = (Vec::new(), None);
            let mut cite = |rows: &mut Vec<Row>, pos| {
                if let Some(place) = Place::of(module, pos).filter(|it| latest.as_ref() != Some(it))
                {
                    rows.push(Row::Source(latest.insert(place).clone()));
                }
            };
            for inst in &block.insts {
                cite(&mut rows, inst.pos);
                let callee = if let Op::Call(callee) = inst.op { Some(callee) } else { None };
                rows.push(Row::Code { text: listing.inst(function, inst), callee });
                if let Some(reason) = inst.result.and_then(|object| reasons.remove(&object)) {
                    let text = format!("allocated because {}", reason.text);
                    rows.push(Row::Reason { text, place: Place::of(module, reason.pos) });
                }
            }
            if !matches!(block.exit, Exit::Jump(_)) {
                cite(&mut rows, block.exit_pos);
            }
            rows.push(Row::Code { text: listing.exit(&block.exit), callee: None });
            let edges = block.exit.edges().into_iter().enumerate();
            let edges = edges.map(|(at, it)| EdgeView {
                target: cfg.rank(it.target),
                label: label(&block.exit, at),
            });
            BlockView {
                id,
                label: listing.label(function, id),
                depth: loops.depth(id),
                is_loop_head: loops.around(id).next().is_some_and(|it| loops.all[it].header == id),
                is_cold: cold.contains(id),
                rows,
                edges: edges.collect(),
            }
        };
        let blocks = cfg.order().iter().map(view).collect();
        View { id, name: function.name.clone(), header: listing.header(id), blocks }
    }
}

impl BlockView {
    /// Such as "loop head, depth 2"; empty for a plain block.
    pub fn remarks(&self) -> String {
        let looping = match (self.is_loop_head, self.depth) {
            (_, 0) => None,
            (true, depth) => Some(format!("loop head, depth {depth}")),
            (false, depth) => Some(format!("in loop, depth {depth}")),
        };
        let remarks: Vec<_> =
            looping.into_iter().chain(self.is_cold.then(|| "cold".into())).collect();
        remarks.join(", ")
    }
}

impl Row {
    /// As plain text, with all but code in comments.
    pub fn plain(&self, sources: &Sources) -> String {
        match self {
            Row::Source(place) => format!("// {place}  {}", place.quote(sources)).trim_end().into(),
            Row::Code { text, .. } => text.clone(),
            Row::Reason { text, place: Some(place) } => format!("//   ^ {text} ({place})"),
            Row::Reason { text, place: None } => format!("//   ^ {text}"),
        }
    }
}

fn label(exit: &Exit, edge: usize) -> String {
    match exit {
        Exit::Branch { .. } => ["true", "false"][edge].into(),
        Exit::Switch { cases, .. } => {
            cases.get(edge).map_or("default".into(), |case| case.0.to_string())
        }
        Exit::Checked { .. } => ["fits", "overflows"][edge].into(),
        Exit::Catch { .. } => ["returns", "raises"][edge].into(),
        _ => String::new(),
    }
}
