//! Lexical scopes: the classes and modules written around a piece of code, and the refinements active there.

use std::cell::RefCell;

use monoruby_bytecode::Position;

use crate::{Class, Method, MethodBody, MethodIdentity, Symbol, Vm};

pub struct LexicalScope {
    pub module: Class,
    /// `None` at the top level of a file.
    pub parent: Option<&'static LexicalScope>,
    /// In `instance_eval` of a string, the receiver's class. Its constants come right after those of `module`.
    receiver_class: Option<Class>,
    /// Each refinement, with the part of the source that it applies to.
    refinements: RefCell<Vec<(Class, Span)>>,
}

/// A part of a source text, both ends included.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: Position,
    pub end: Position,
}

impl Span {
    pub const EVERYWHERE: Span =
        Span { start: Position { line: i32::MIN, column: 0 }, end: Position { line: i32::MAX, column: u32::MAX } };
}

impl LexicalScope {
    pub fn has_refinements(&self) -> bool {
        !self.refinements.borrow().is_empty()
    }

    pub fn new(module: Class, parent: Option<&'static LexicalScope>) -> &'static LexicalScope {
        LexicalScope::with_receiver_class(module, None, parent)
    }

    pub(crate) fn with_receiver_class(
        module: Class,
        receiver_class: Option<Class>,
        parent: Option<&'static LexicalScope>,
    ) -> &'static LexicalScope {
        let refinements = parent.map(|parent| parent.refinements.clone()).unwrap_or_default();
        Box::leak(Box::new(LexicalScope { module, parent, receiver_class, refinements }))
    }

    /// A scope in the same modules, in all of which apply the refinements that this one has at `position`.
    pub fn branch_at(&self, position: Position) -> &'static LexicalScope {
        let refinements = self.refinements_at(position).into_iter().map(|it| (it, Span::EVERYWHERE)).collect();
        Box::leak(Box::new(LexicalScope { refinements: RefCell::new(refinements), ..*self }))
    }

    /// This scope and those around it, short of the top level.
    fn outwards(&'static self) -> impl Iterator<Item = &'static LexicalScope> {
        std::iter::successors(Some(self), |scope| scope.parent).filter(|it| it.parent.is_some())
    }

    /// `Module.nesting`
    pub fn nesting(&'static self) -> impl Iterator<Item = Class> {
        self.outwards().map(|scope| scope.module)
    }

    /// The modules whose own constants a bare name finds first.
    pub(crate) fn constant_holders(&'static self) -> impl Iterator<Item = Class> {
        self.outwards().flat_map(|scope| [scope.module].into_iter().chain(scope.receiver_class))
    }

    /// Oldest first.
    pub fn refinements_at(&self, position: Position) -> Vec<Class> {
        let refinements = self.refinements.borrow();
        refinements.iter().filter(|(_, span)| (span.start..=span.end).contains(&position)).map(|it| it.0).collect()
    }

    /// What `super` at `position` in a refinement's method finds first: one of a refinement that was active before it.
    pub(crate) fn earlier_refined_method(&self, from: MethodIdentity, position: Position) -> Option<&'static Method> {
        let target = from.owner.data().refined.get()?;
        let earlier = self.refinements_at(position).into_iter().take_while(|&it| it != from.owner);
        let methods = earlier.filter(|it| it.data().refined.get() == Some(target));
        methods.filter_map(|it| it.own_method(from.name)).filter(|it| !matches!(it.body, MethodBody::Undefined)).last()
    }

    /// The latest refinement of `module` that is active at `position` and has the method.
    fn refined_method(&self, module: Class, name: Symbol, position: Position) -> Option<&'static Method> {
        let active =
            self.refinements_at(position).into_iter().rev().filter(|it| it.data().refined.get() == Some(module));
        active.filter_map(|it| it.own_method(name)).find(|it| !matches!(it.body, MethodBody::Undefined))
    }
}

impl Vm {
    /// Makes `refinement` apply to the code of `scope` within `span`.
    pub fn activate_refinement(&mut self, scope: &LexicalScope, refinement: Class, span: Span) {
        scope.refinements.borrow_mut().push((refinement, span));
        for name in refinement.method_names() {
            self.method_changed(name);
        }
    }

    /// The method that a call written at `position` finds.
    pub fn find_method_in_scope(
        &mut self,
        scope: &LexicalScope,
        position: Position,
        class: Class,
        name: Symbol,
    ) -> Option<&'static Method> {
        if !scope.refinements.borrow().is_empty() {
            // A refinement of a class comes before the modules prepended to it.
            for class in class.lineage() {
                let chain = class.data().chain.borrow().clone();
                if let Some(method) = scope.refined_method(class, name, position) {
                    return Some(method);
                }
                for module in chain {
                    if let Some(method) = scope.refined_method(module, name, position) {
                        return Some(method);
                    }
                    if module.own_method(name).is_some() {
                        return self.find_method(class, name);
                    }
                }
            }
        }
        self.find_method(class, name)
    }
}
