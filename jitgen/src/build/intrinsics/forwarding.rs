//! Builtins that pass a call on. Where the site has seen few targets, each is called as if it had been named.

use monoruby_vm::{Method, ShapeId, Symbol, Target, Visibility, sym};

use crate::build::calls::CallInfo;
use crate::build::control::SwitchArm;
use crate::build::paths::Condition;
use crate::build::{Builder, Flow};
use crate::ir::{Field, Reason, Val};
use crate::machine::Comparison;

/// A `Method#call` site gets a case for this many of its targets.
const MAX_METHOD_CASES: usize = 4;

/// A name that a `send` has been given, and how often with each number of arguments.
struct Sent {
    name: Symbol,
    counts: Vec<(usize, u32)>,
}

impl Builder<'_> {
    pub(super) fn send(&mut self, public: bool, sender: &'static Method, info: &CallInfo) -> Flow<Val> {
        let (&name, args) = self.or_decline(info.args.split_first())?;
        let types = info.types.iter().skip(1).copied().collect();
        let via = if public { Some(sender) } else { info.via };
        let inner = CallInfo { args: args.to_vec(), types, via, forwarded: true, ..info.clone() };
        self.switch_on_name(name, info, |this, sent| this.send_named(sent.name, public, &inner))
    }

    /// `send(*array)`
    pub(in crate::build) fn send_splat(&mut self, array: Val, info: &CallInfo) -> Flow<Val> {
        self.require_usual(self.has_shape(array, ShapeId::ARRAY))?;
        let (length, zero) = (self.load(Field::Length, array), self.fixnum(0));
        self.require_usual(Condition::words(Comparison::Below, zero, length))?;
        let name = self.element(array, zero);
        self.switch_on_name(name, info, |this, sent| {
            let count = this.or_decline(sent.counts.first())?.0 as i64;
            let is_usual = Condition::words(Comparison::Equal, length, this.fixnum(count + 1));
            this.require(is_usual, Reason::Unusual, sent.counts.len() > 1 || this.lessons().saw_unusual_operands())?;
            let args = this.elements(array, 1..count + 1);
            if let Some(&last) = args.last() {
                // Only an object can be a Hash of keywords, and telling which is one takes longer.
                let is_immediate = Condition::words(Comparison::AnyBits, last, this.word(7));
                match this.lessons().saw_unusual_operands() {
                    true => this.require_positional(last)?,
                    false => this.require_usual(is_immediate)?,
                }
            }
            this.send_named(sent.name, false, &CallInfo { args, forwarded: true, ..info.clone() })
        })
    }

    fn send_named(&mut self, name: Symbol, public: bool, info: &CallInfo) -> Flow<Val> {
        let method = self
            .known_shape(info.receiver)
            .filter(|_| !self.code().scope.has_refinements())
            .and_then(|shape| self.assume_method(shape, name));
        match method {
            Some(method) if !public || method.visibility == Visibility::Public => self.call_method(method, info),
            None if !self.code().scope.has_refinements() => self.call_missing(name, info),
            _ => Err(self.decline()),
        }
    }

    /// Builds `arm` for each name that the site has sent.
    fn switch_on_name(
        &mut self,
        name: Val,
        info: &CallInfo,
        mut arm: impl FnMut(&mut Self, &Sent) -> Flow<Val>,
    ) -> Flow<Val> {
        let mut sent: Vec<Sent> = Vec::new();
        for (target, times) in info.site.targets().into_iter().filter(|_| !info.forwarded) {
            let Target::Name(name, count) = target else { continue };
            match sent.iter_mut().find(|it| it.name == name) {
                Some(known) => known.counts.push((count, times)),
                None => sent.push(Sent { name, counts: vec![(count, times)] }),
            }
        }
        if let Some(constant) = self.known_symbol(name) {
            return arm(
                self,
                sent.iter().find(|it| it.name == constant).unwrap_or(&Sent { name: constant, counts: Vec::new() }),
            );
        }
        let weigh = |it: &Sent| SwitchArm {
            keys: vec![it.name.into()],
            weight: it.counts.iter().map(|count| count.1 as f32).sum(),
        };
        let open = sent.is_empty() || info.site.has_too_many_targets() || self.lessons().distrusts_feedback();
        let (paths, other) = self.switch(name, &sent.iter().map(weigh).collect::<Vec<_>>(), f32::from(open));
        let mut results = Vec::new();
        for (sent, path) in sent.iter().zip(paths) {
            let result = self.merge(path.into_iter().collect()).and_then(|()| arm(self, sent));
            self.collect(&mut results, result);
        }
        if self.merge(other.into_iter().collect()).is_ok() {
            if open {
                self.decline()
            } else {
                self.leave(Reason::Callee)
            };
        }
        self.join(results)
    }

    /// Other targets go to the builtin, since a table of Methods can hold any number.
    pub(super) fn call_bound_method(&mut self, caller: &'static Method, info: &CallInfo) -> Flow<Val> {
        let targets = if info.forwarded { Vec::new() } else { info.site.targets() };
        let mut remaining = targets.iter().map(|target| target.1 as f32).sum::<f32>() + 1.0;
        let (actual, receiver) =
            (self.load(Field::MethodEntry, info.receiver), self.load(Field::MethodReceiver, info.receiver));
        let inner = CallInfo { receiver, via: Some(caller), forwarded: true, ..info.clone() };
        let mut results = Vec::new();
        for (target, count) in targets.into_iter().take(MAX_METHOD_CASES) {
            let Target::Method(method, shape) = target else { continue };
            if method.name == sym!("method_missing") {
                continue;
            }
            let is_this = Condition::words(Comparison::Equal, actual, self.address(method));
            let (holds, rest) = self.fork(is_this, count as f32 / remaining);
            remaining = (remaining - count as f32).max(1.0);
            let result = holds.and_then(|()| {
                self.dispatch(receiver, &[(shape, 1000)], true, Reason::Receiver, |this, _| {
                    this.call_method(method, &inner)
                })
            });
            self.collect(&mut results, result);
            if self.merge(rest.into_iter().collect()).is_err() {
                return self.join(results);
            }
        }
        self.decline();
        self.join(results)
    }
}
