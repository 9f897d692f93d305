//! One typing of a use of a large family of classes, for all the nodes that make the same use.
//!
//! When each of N classes calls the method that they all override, typing every call for every
//! class would take N² steps. So the first node to ask, the *leader*, does the work and watches what
//! that reads. The others copy its term, whose tables are shared. When what it read has changed,
//! the term still serves until the leader's turn comes, so that one new term sees many changes.

use keelback_flow::Passing;
use keelback_host::{Handle, Name};
use rustc_hash::FxHashMap;

use crate::dispatch::params;
use crate::engine::{Engine, Stop, Typed, watch};
use crate::instances::Site;
use crate::*;

/// For fewer classes, the work costs less than sharing it.
const LARGE_FAMILY: usize = 6;

/// What is done with an instance.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Use {
    Read(Name),
    /// A method, and the keyword of each argument.
    Call(Name, Vec<Option<Name>>),
    /// A function that is copied for each class of it, and how further arguments are passed.
    Visit(Handle, Vec<Passing>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Question {
    usage: Use,
    operands: Vec<Type>,
    in_library: bool,
}

struct Answer {
    /// Its operands are parameters.
    term: Term,
    followers: Vec<Site>,
}

#[derive(Default)]
struct Leader {
    answered: Vec<Question>,
    is_stale: bool,
}

#[derive(Default)]
pub struct Sharing {
    answers: FxHashMap<Question, Answer>,
    leaders: FxHashMap<Site, Leader>,
    /// While a leader works: whether its term would still be right for another node.
    is_public: Option<bool>,
}

impl Sharing {
    /// Notes that another node with the same operands might get another term.
    pub fn keep_private(&mut self) {
        self.is_public = self.is_public.and(Some(false));
    }

    /// Notes that something which this node has read has changed.
    pub fn outdate(&mut self, site: Site) {
        self.leaders.entry(site).and_modify(|leader| leader.is_stale = true);
    }

    /// Drops the answers that a node has given if they are out of date, and says who copied them.
    pub fn withdraw_stale(&mut self, site: Site) -> Vec<Site> {
        let Some(leader) = self.leaders.get_mut(&site).filter(|leader| leader.is_stale) else {
            return Vec::new();
        };
        let questions = std::mem::take(leader).answered;
        let answers = questions.iter().filter_map(|question| self.answers.remove(question));
        answers.flat_map(|answer| answer.followers).collect()
    }
}

impl Term {
    /// Whether it can be evaluated any number of times.
    fn is_operand(&self) -> bool {
        match &self.form {
            Form::Constant | Form::Var(_) | Form::Param(_) => true,
            Form::Prim(Prim::Convert | Prim::Reinterpret, args) => args[0].is_operand(),
            _ => false,
        }
    }

    /// A copy with these in place of its parameters.
    fn given(&self, operands: &[Term]) -> Term {
        let all = |terms: &[Term]| terms.iter().map(|term| term.given(operands)).collect();
        let form = match &self.form {
            Form::Param(index) => operands[*index].form.clone(),
            Form::Prim(prim, args) => Form::Prim(prim.clone(), all(args)),
            Form::Call(callee, args) => Form::Call(*callee, all(args)),
            Form::Dispatch(args, targets) => Form::Dispatch(all(args), targets.clone()),
            Form::Constant | Form::Var(_) | Form::Constructed => self.form.clone(),
        };
        Term { ty: self.ty, form }
    }
}

impl Engine<'_> {
    /// Types a use of the instance `operands[0]` by `rule`, unless another node has just done so.
    pub fn shared(
        &mut self,
        usage: Use,
        mut operands: Vec<Term>,
        rule: impl FnOnce(&mut Self, Vec<Term>) -> Typed,
    ) -> Typed {
        let can_share = self.sharing.is_public.is_none()
            && self.is_of_large_family(operands[0].ty)
            && operands[0].unchecked().is_operand()
            && operands[1..].iter().all(Term::is_operand);
        let Some(site) = self.site.filter(|_| can_share) else { return rule(self, operands) };
        let checks = operands[0].clone();
        operands[0] = checks.unchecked();
        let complete = |term: &Term| checks.then(term.given(&operands));
        let types = operands.iter().map(|operand| operand.ty).collect();
        let question = Question { usage, operands: types, in_library: self.in_library() };
        if let Some(answer) = self.sharing.answers.get_mut(&question) {
            watch(&mut answer.followers, Some(site));
            return Ok(complete(&answer.term));
        }
        self.sharing.leaders.entry(site).or_default();
        self.sharing.is_public = Some(true);
        let typed = rule(self, params(&operands));
        let is_public = self.sharing.is_public.take() == Some(true);
        let term = match typed {
            Err(Stop::Diverges(term)) => return Err(Stop::Diverges(complete(&term))),
            typed => typed?,
        };
        let completed = complete(&term);
        if is_public {
            self.sharing.leaders.entry(site).or_default().answered.push(question.clone());
            self.sharing.answers.insert(question, Answer { term, followers: Vec::new() });
        }
        Ok(completed)
    }

    fn is_of_large_family(&self, ty: Type) -> bool {
        let (Shape::Instance(class), None) = (ty.shape, ty.constant) else { return false };
        let trees = self.classes.trees(class).into_iter();
        trees.map(|tree| self.classes[tree].population.len()).sum::<usize>() >= LARGE_FAMILY
    }
}
