//! Expands the grammar into a program, tracking what is in scope and how much work the program will do.
//!
//! Invariant: a program ends soon. Each loop in the grammar states its trip count, and code calls only what was
//! finished before it, so the cost of a call is known where it is written. A form that would cost too much, or that
//! needs something not in scope, is dropped and another is drawn.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use fastrand::Rng;

use crate::grammar::{Form, RULES, Rule};
use crate::tree::Node;

/// The most forms that one call of a method may evaluate, callees included, before only leaves are drawn.
const COST_LIMIT: u32 = 2_000;
/// The same for the forms written in one method.
const SIZE_LIMIT: u32 = 250;
/// The most times that nested loops may run one statement.
const TRIP_LIMIT: u32 = 100;
/// The chance of drawing only leaves grows with an expression's depth, and is certain here.
const DEPTH_LIMIT: u32 = 5;

/// The programs for `seeds`, one after another, as one script.
pub fn script(seeds: Range<u64>) -> Node {
    Node::lines(seeds.map(|seed| Generator::new(seed).program(seed)).collect())
}

/// The source of the programs for `seeds`.
pub fn source(seeds: Range<u64>) -> String {
    script(seeds).render()
}

#[derive(Clone)]
struct Variable {
    name: Rc<str>,
    kind: &'static str,
    writable: bool,
}

impl Variable {
    fn is_local(&self) -> bool {
        !self.name.starts_with(['@', '$'])
    }
}

#[derive(Clone)]
struct Callable {
    name: Rc<str>,
    /// The rule that writes a call, given the name as label `M`.
    call_rule: &'static str,
    cost: u32,
}

/// What a closing `}` restores.
#[derive(Clone, Default)]
struct Scope {
    variables: Vec<Variable>,
    callables: Vec<Callable>,
    /// The jumps that are legal here.
    allowed: Vec<&'static str>,
    /// How often the code being written runs in one call of its method.
    trips: u32,
}

#[derive(Clone, Copy, Default)]
struct Spent {
    cost: u32,
    size: u32,
}

struct Generator {
    rng: Rng,
    /// This program's own weights. Favouring a few forms makes them meet far more often than fixed weights would.
    weights: BTreeMap<&'static str, Vec<u32>>,
    scope: Rc<Scope>,
    /// Enclosing scopes, each with the spending that a `{ later` set aside.
    outer: Vec<(Rc<Scope>, Option<Spent>)>,
    labels: Vec<(&'static str, Node)>,
    spent: Spent,
    /// The cost of the `{ later` scope that closed last.
    deferred_cost: u32,
    depth: u32,
    names: u32,
}

impl Generator {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut bias = |form: &Form| form.weight * [1, 1, 8, 8, 8, 8, 8, 32][rng.u8(..8) as usize];
        let weights = RULES.values().map(|rule| (rule.name, rule.forms.iter().map(&mut bias).collect())).collect();
        let scope = Rc::new(Scope { trips: 1, ..Scope::default() });
        let (outer, labels) = (Vec::new(), Vec::new());
        Self { rng, weights, scope, outer, labels, spent: Spent::default(), deferred_cost: 0, depth: 0, names: 0 }
    }

    fn program(mut self, seed: u64) -> Node {
        self.labels.push(("SEED", Node::Text(seed.to_string())));
        self.expand(rule("program")).expect("the `program` rule needs nothing in scope")
    }

    /// Draws forms of `rule` until one fits.
    fn expand(&mut self, rule: &'static Rule) -> Option<Node> {
        let is_recursive = rule.forms.iter().any(|form| form.is_leaf);
        let exhausted = self.spent.cost > COST_LIMIT || self.spent.size > SIZE_LIMIT;
        let leaves_only = is_recursive && (exhausted || self.rng.u32(..DEPTH_LIMIT) < self.depth);
        let mut candidates: Vec<_> = rule.forms.iter().zip(self.weights[rule.name].iter().copied()).collect();
        candidates.retain(|(form, _)| form.is_leaf || !leaves_only);
        while !candidates.is_empty() {
            let ticket = self.rng.u32(..candidates.iter().map(|(_, weight)| weight).sum::<u32>());
            let mut total = 0;
            let drawn = candidates.iter().position(|(_, weight)| {
                total += weight;
                ticket < total
            })?;
            let (form, _) = candidates.swap_remove(drawn);
            let depth = self.depth + u32::from(is_recursive && !form.is_leaf);
            if let Some(node) = self.at_depth(depth, |this| this.fill(rule, form)) {
                return Some(node);
            }
        }
        None
    }

    fn at_depth<T>(&mut self, depth: u32, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.depth, depth);
        let written = write(self);
        self.depth = outer;
        written
    }

    /// Fills the holes of one form, or leaves everything as it was.
    fn fill(&mut self, rule: &'static Rule, form: &'static Form) -> Option<Node> {
        let (scope, open_scopes, labels, spent) = (self.scope.clone(), self.outer.len(), self.labels.len(), self.spent);
        self.spent = Spent { cost: spent.cost + scope.trips, size: spent.size + 1 };
        let pieces = form.template.split('`').enumerate();
        let parts = pieces.map(|(index, piece)| if index % 2 == 0 { Some(text(piece)) } else { self.hole(piece) });
        let parts: Option<Vec<Node>> = parts.collect();
        self.labels.truncate(labels);
        if parts.is_none() {
            self.outer.truncate(open_scopes);
            (self.scope, self.spent) = (scope, spent);
        }
        assert_eq!(self.outer.len(), open_scopes, "unbalanced scopes in: {}", form.template);
        Some(Node::Form { rule, parts: parts? })
    }

    fn hole(&mut self, hole: &'static str) -> Option<Node> {
        if let Some((label, inner)) = hole.split_once('=').filter(|(label, _)| is_label(label)) {
            let node = self.hole(inner)?;
            self.labels.push((label, node.clone()));
            return Some(node);
        }
        let words: Vec<&'static str> = hole.split(' ').collect();
        match words[..] {
            ["name", prefix] => {
                self.names += 1;
                Some(Node::Text(format!("{prefix}{}", self.names)))
            }
            ["one", ref choices @ ..] => self.pick(choices).copied().map(text),
            ["get", kind] => self.variable(|variable| variable.kind == kind),
            ["set", kind] => self.variable(|variable| variable.kind == kind && variable.writable),
            ["local", kind] => self.variable(|it| it.kind == kind && it.writable && it.is_local()),
            ["locals"] => {
                let locals = self.scope.variables.iter().filter(|variable| variable.is_local());
                Some(Node::List { separator: ", ", items: locals.map(|variable| text(&variable.name)).collect() })
            }
            ["list", counts, name] => {
                let count = self.number(counts);
                let items = self.at_depth(0, |this| (0..count).filter_map(|_| this.expand(rule(name))).collect());
                Some(Node::lines(items))
            }
            ["all", name] => {
                let items = rule(name).forms.iter().map(|form| self.fill(rule(name), form));
                items.collect::<Option<_>>().map(Node::lines)
            }
            ["call"] => self.call(),
            [label] if is_label(label) => Some(self.label(label).clone()),
            [range] if range.contains("..") => Some(Node::Text(self.number(range).to_string())),
            [name] if RULES.contains_key(name) => self.expand(rule(name)),
            _ => self.directive(&words).then(|| text("")),
        }
    }

    /// Carries out a hole that writes nothing, and says whether its form may go on.
    fn directive(&mut self, words: &[&'static str]) -> bool {
        match *words {
            ["{"] => self.outer.push((self.scope.clone(), None)),
            ["{", "later"] => {
                self.outer.push((self.scope.clone(), Some(std::mem::take(&mut self.spent))));
                let scope = Rc::make_mut(&mut self.scope);
                (scope.trips, scope.allowed) = (1, Vec::new());
            }
            ["{", trips] => {
                self.outer.push((self.scope.clone(), None));
                Rc::make_mut(&mut self.scope).trips *= trips.parse::<u32>().expect("`{` takes a trip count");
                return self.scope.trips <= TRIP_LIMIT;
            }
            ["}"] => {
                let (scope, set_aside) = self.outer.pop().expect("`}` closes a scope");
                self.scope = scope;
                if let Some(spent) = set_aside {
                    self.deferred_cost = self.spent.cost;
                    self.spent = spent;
                }
            }
            [how @ ("let" | "fix"), kind, ref names @ ..] => {
                for name in names {
                    let variable = Variable { name: self.name(name), kind, writable: how == "let" };
                    Rc::make_mut(&mut self.scope).variables.push(variable);
                }
            }
            ["callable", name, call_rule] => {
                let callable = Callable { name: self.name(name), call_rule, cost: self.deferred_cost };
                Rc::make_mut(&mut self.scope).callables.push(callable);
            }
            ["allow", ref jumps @ ..] => Rc::make_mut(&mut self.scope).allowed.extend(jumps),
            ["deny", ref jumps @ ..] => Rc::make_mut(&mut self.scope).allowed.retain(|jump| !jumps.contains(jump)),
            ["need", jump] => return self.scope.allowed.contains(&jump),
            _ => panic!("unknown hole in the grammar: `{}`", words.join(" ")),
        }
        true
    }

    fn call(&mut self) -> Option<Node> {
        let scope = self.scope.clone();
        let affordable = |callable: &&Callable| self.spent.cost + callable.cost * scope.trips <= COST_LIMIT;
        let callables: Vec<_> = scope.callables.iter().filter(affordable).collect();
        let callable = self.pick(&callables)?;
        self.spent.cost += callable.cost * scope.trips;
        self.labels.push(("M", text(&callable.name)));
        let call = self.expand(rule(callable.call_rule));
        self.labels.pop();
        call
    }

    /// Prefers the variables declared last, so that loop counters and block parameters get used.
    fn variable(&mut self, suits: impl Fn(&Variable) -> bool) -> Option<Node> {
        let scope = self.scope.clone();
        let suitable: Vec<_> = scope.variables.iter().filter(|variable| suits(variable)).collect();
        let skipped = if self.rng.u8(..3) == 0 { suitable.len().saturating_sub(2) } else { 0 };
        self.pick(&suitable[skipped..]).map(|variable| text(&variable.name))
    }

    fn pick<'a, T>(&mut self, choices: &'a [T]) -> Option<&'a T> {
        self.rng.choice(choices)
    }

    fn number(&mut self, range: &str) -> i64 {
        let bounds: Option<(i64, i64)> =
            range.split_once("..").and_then(|(low, high)| low.parse().ok().zip(high.parse().ok()));
        let (low, high) = bounds.unwrap_or_else(|| panic!("not a range: {range}"));
        self.rng.i64(low..=high)
    }

    fn label(&self, label: &str) -> &Node {
        let found = self.labels.iter().rfind(|(name, _)| *name == label);
        &found.unwrap_or_else(|| panic!("label {label} is not bound")).1
    }

    fn name(&self, word: &str) -> Rc<str> {
        if is_label(word) { self.label(word).render().trim_end().into() } else { word.into() }
    }
}

fn rule(name: &str) -> &'static Rule {
    RULES.get(name).unwrap_or_else(|| panic!("the grammar has no rule {name}"))
}

fn is_label(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_uppercase())
}

fn text(text: &str) -> Node {
    Node::Text(text.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seed_alone_decides_the_program() {
        assert_eq!(source(5..7), source(5..6) + &source(6..7));
        assert_ne!(source(5..6).replace("Program5", ""), source(6..7).replace("Program6", ""));
    }

    #[test]
    fn every_rule_is_reached() {
        fn cross_off(node: &Node, unseen: &mut Vec<&str>) {
            if let Node::Form { rule, .. } = node {
                unseen.retain(|name| *name != rule.name);
            }
            node.children().iter().for_each(|child| cross_off(child, unseen));
        }
        let mut unseen = RULES.keys().copied().collect();
        cross_off(&script(0..200), &mut unseen);
        assert_eq!(unseen, [""; 0]);
    }
}
