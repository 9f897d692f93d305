//! Removes a block parameter that always holds one other value, or what another parameter of its
//! block holds.

use keelback_ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::context::Context;
use crate::edit::{Aliases, incoming, retain_params};

type Incoming<'a> = [SmallVec<[&'a [Operand]; 2]>];

pub fn run(function: &mut Function, _: &mut Context) -> bool {
    let has_params = |&id: &BlockId| !function.blocks[id].params.is_empty();
    let blocks: Vec<BlockId> = function.blocks.keys().skip(1).filter(has_params).collect();
    if blocks.is_empty() {
        return false;
    }
    let incoming = incoming(function);
    let mut aliases = Aliases::default();
    while find_copies(function, &blocks, &incoming, &mut aliases) {}
    find_twins(function, &blocks, &incoming, &mut aliases);
    drop(incoming);
    retain_params(function, |param| !aliases.has(param));
    aliases.apply(function)
}

/// Finds parameters that get one variable on every edge, or else themselves.
fn find_copies(
    function: &Function,
    blocks: &[BlockId],
    incoming: &Incoming,
    aliases: &mut Aliases,
) -> bool {
    let mut found = false;
    for &id in blocks {
        for (index, &param) in function.blocks[id].params.iter().enumerate() {
            if let Some(only @ Operand::Var(_)) =
                only_argument(param, index, &incoming[id.index()], aliases)
            {
                aliases.set(param, only);
                found = true;
            }
        }
    }
    found
}

/// What every edge gives a parameter that has no alias yet, leaving aside the parameter itself.
pub fn only_argument(
    param: Value,
    index: usize,
    edges: &[&[Operand]],
    aliases: &mut Aliases,
) -> Option<Operand> {
    if aliases.has(param) {
        return None;
    }
    let mut others =
        edges.iter().map(|args| aliases.resolve(args[index])).filter(|&it| it != param.into());
    let first = others.next()?;
    others.all(|other| other == first).then_some(first)
}

/// Starts by supposing that all of a block's parameters are equal, and tells them apart only when
/// their arguments differ. That way it sees round loops.
fn find_twins(function: &Function, blocks: &[BlockId], incoming: &Incoming, aliases: &mut Aliases) {
    let mut leaders: SecondaryMap<Value, Option<Value>> = SecondaryMap::new();
    let mut groups = Vec::new();
    for &id in blocks {
        let params = function.blocks[id].params.iter().copied().enumerate();
        let params: Vec<_> = params.filter(|&(_, param)| !aliases.has(param)).collect();
        if let [(_, first), _, ..] = params[..] {
            params.iter().for_each(|&(_, param)| leaders[param] = Some(first));
            groups.push((id, params));
        }
    }
    let mut split = true;
    let mut seen = FxHashMap::default();
    while std::mem::take(&mut split) {
        for (id, params) in &groups {
            let mut leader = |operand| {
                let operand = aliases.resolve(operand);
                operand.var().and_then(|value| leaders[value]).map_or(operand, Operand::Var)
            };
            seen.clear();
            let mut next = |&(index, param): &(usize, Value)| {
                let args = incoming[id.index()].iter().map(|args| args[index]);
                let key: SmallVec<[_; 4]> = args.chain([param.into()]).map(&mut leader).collect();
                (param, Some(*seen.entry((function.values[param], key)).or_insert(param)))
            };
            for (param, leader) in params.iter().map(&mut next).collect::<Vec<_>>() {
                split |= std::mem::replace(&mut leaders[param], leader) != leader;
            }
        }
    }
    for &(_, param) in groups.iter().flat_map(|(_, params)| params) {
        if let Some(leader) = leaders[param].filter(|&leader| leader != param) {
            aliases.set(param, leader.into());
        }
    }
}
