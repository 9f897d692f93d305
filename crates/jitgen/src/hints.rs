//! Finds the merge points, and the mistakes in a program's use of drivers.

use keelback_diagnostics::{Diagnostic, Location};
use keelback_ir::analysis::{Cfg, Liveness};
use keelback_ir::*;

#[derive(Clone, Debug)]
pub struct MergePoint {
    pub driver: DriverId,
    pub function: FuncId,
    pub block: BlockId,
    pub index: usize,
    pub pos: PosId,
    /// The greens, then the reds, which for `reds='auto'` are whatever else is live.
    pub variables: Vec<Operand>,
}

/// The driver for which an instruction says that a loop may start at the next merge point.
pub fn loop_header_of(inst: &Inst) -> Option<DriverId> {
    match (inst.op, inst.args.first()) {
        (Op::CanEnterJit(driver), _) => Some(driver),
        (Op::Hint(Hint::LoopHeader), Some(&Operand::Int(index))) => {
            Some(DriverId::new(index as usize))
        }
        _ => None,
    }
}

pub fn find_merge_points(module: &Module) -> (Vec<MergePoint>, Vec<Diagnostic>) {
    let mut checker = Checker { module, found: Vec::new(), diagnostics: Vec::new() };
    let mut headers = Vec::new();
    for (id, function) in &module.functions {
        for (block, contents) in &function.blocks {
            for (index, inst) in contents.insts.iter().enumerate() {
                headers.extend(loop_header_of(inst).map(|driver| (driver, inst.pos)));
                if let Op::MergePoint(driver) = inst.op {
                    let (pos, variables) = (inst.pos, inst.args.to_vec());
                    checker.add(MergePoint { driver, function: id, block, index, pos, variables });
                }
            }
        }
    }
    for (id, driver) in &module.drivers {
        if checker.found.iter().all(|site| site.driver != id) {
            let header = headers.iter().find(|header| header.0 == id);
            checker.lacks_merge_point(driver, header.map(|header| header.1));
        }
    }
    (checker.found, checker.diagnostics)
}

pub fn no_merge_point() -> Diagnostic {
    Diagnostic::warning("no-merge-point", "the program reaches no merge point, so it gets no JIT")
        .help("call `jit_merge_point` of a `JitDriver` at the head of the interpreter's loop")
}

struct Checker<'a> {
    module: &'a Module,
    found: Vec<MergePoint>,
    diagnostics: Vec<Diagnostic>,
}

impl Checker<'_> {
    fn add(&mut self, mut site: MergePoint) {
        let function = &self.module.functions[site.function];
        let cfg = Cfg::of(function);
        if !cfg.is_reachable(site.block) {
            return;
        }
        let clashes = |it: &&MergePoint| it.driver == site.driver || it.function == site.function;
        if let Some(earlier) = self.found.iter().find(clashes).cloned() {
            return self.second_merge_point(&site, &earlier);
        }
        let mut others = live_after(function, &cfg, site.block, site.index);
        others.retain(|&value| !site.variables.contains(&value.into()));
        if self.module.drivers[site.driver].reds.is_none() {
            site.variables.extend(others.into_iter().map(Operand::Var));
        } else {
            others.into_iter().for_each(|value| self.uncoloured(&site, &cfg, value));
        }
        self.found.push(site);
    }

    fn second_merge_point(&mut self, site: &MergePoint, earlier: &MergePoint) {
        let name = &self.module.drivers[site.driver].name;
        let (message, help) = if site.driver != earlier.driver {
            ("one function has two merge points".into(), "move one loop to a function of its own")
        } else if site.pos == earlier.pos && site.pos != PosId::UNKNOWN {
            let message = format!("the merge point of the driver `{name}` is compiled twice");
            (message, "keep it out of specialised functions, unrolled loops and `finally` blocks")
        } else {
            let message = format!("the driver `{name}` has two merge points");
            (message, "give each loop a `JitDriver` of its own")
        };
        let error = Diagnostic::error("two-merge-points", message).help(help);
        let other = (site.pos != earlier.pos).then_some((earlier.pos, "the other one is here"));
        self.report(error, site.pos, other);
    }

    fn uncoloured(&mut self, site: &MergePoint, cfg: &Cfg, value: Value) {
        let function = &self.module.functions[site.function];
        let later = cfg.order().iter().filter(|&&block| cfg.rank(block) >= cfg.rank(site.block));
        let used_at = later.copied().find_map(|id| {
            let block = &function.blocks[id];
            let skipped = if id == site.block { site.index } else { 0 };
            let user = block.insts[skipped..].iter().find(|it| it.args.contains(&value.into()));
            let by_exit = block.exit.operands().any(|operand| operand.var() == Some(value));
            user.map(|inst| inst.pos).or(by_exit.then_some(block.exit_pos))
        });
        let set_at = function.insts().find(|inst| inst.result == Some(value)).map(|inst| inst.pos);
        let what = match function.params().iter().position(|&param| param == value) {
            Some(_) => format!("a parameter of `{}`", function.name),
            None => "a variable".into(),
        };
        let message = format!("{what} is live at the merge point, but is neither red nor green");
        let error = Diagnostic::error("uncoloured-variable", message).help(
            "add it to the driver's reds and to the merge point, or declare `reds='auto'`; \
             a `for` loop has a hidden variable, so write it as `while`",
        );
        let labels = [(set_at, "it is set here"), (used_at, "it is used here")];
        self.report(error, site.pos, labels.into_iter().filter_map(|it| Some((it.0?, it.1))));
    }

    fn lacks_merge_point(&mut self, driver: &Driver, header: Option<PosId>) {
        let message = format!("the merge point of the driver `{}` is never reached", driver.name);
        let help = "call its `jit_merge_point` at the head of the interpreter's loop";
        let diagnostic = match header {
            Some(_) => Diagnostic::error("missing-merge-point", message),
            None => Diagnostic::warning("missing-merge-point", message),
        };
        self.report(diagnostic.help(help), header.unwrap_or(PosId::UNKNOWN), None);
    }

    fn report(
        &mut self,
        mut diagnostic: Diagnostic,
        pos: PosId,
        labels: impl IntoIterator<Item = (PosId, &'static str)>,
    ) {
        diagnostic.location = self.location(pos);
        for (pos, text) in labels {
            diagnostic.labels.extend(self.location(pos).map(|location| (location, text.into())));
        }
        self.diagnostics.push(diagnostic);
    }

    /// The innermost place in the program's own source.
    fn location(&self, pos: PosId) -> Option<Location> {
        let Position { file, line, column, inlined_at, .. } = self.module.positions[pos].clone();
        match line {
            0 => self.location(inlined_at?),
            _ => Some(Location { file, line, column, width: 0 }),
        }
    }
}

fn live_after(function: &Function, cfg: &Cfg, block: BlockId, index: usize) -> Vec<Value> {
    let mut live = Liveness::of(function, cfg).live_at_exit(function, block);
    let later = &function.blocks[block].insts[index + 1..];
    live.extend(later.iter().flat_map(|inst| &inst.args).filter_map(|operand| operand.var()));
    live.sort_unstable();
    live.dedup();
    live.retain(|&value| later.iter().all(|inst| inst.result != Some(value)));
    live
}
