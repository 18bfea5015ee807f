//! Lexical scopes: the classes and modules written around a piece of code, and the refinements active there.

use std::cell::RefCell;

use monoruby_bytecode::Position;

use crate::{Class, Method, MethodBody, Symbol, Vm};

pub struct LexicalScope {
    pub module: Class,
    /// `None` at the top level of a file.
    pub parent: Option<&'static LexicalScope>,
    /// Each refinement, with where in the source it starts to apply.
    refinements: RefCell<Vec<(Class, Position)>>,
}

impl LexicalScope {
    pub fn new(module: Class, parent: Option<&'static LexicalScope>) -> &'static LexicalScope {
        // Those around it were activated before it opened, wherever that was written.
        let inherited =
            parent.iter().flat_map(|it| it.refinements()).map(|it| (it, Position { line: i32::MIN, column: 0 }));
        Box::leak(Box::new(LexicalScope { module, parent, refinements: RefCell::new(inherited.collect()) }))
    }

    /// `Module.nesting`
    pub fn nesting(&'static self) -> impl Iterator<Item = Class> {
        std::iter::successors(Some(self), |scope| scope.parent).filter(|it| it.parent.is_some()).map(|it| it.module)
    }

    /// Oldest first.
    pub fn refinements(&self) -> Vec<Class> {
        self.refinements.borrow().iter().map(|active| active.0).collect()
    }

    /// The latest refinement of `module` that is active at `position` and has the method.
    fn refined_method(&self, module: Class, name: Symbol, position: Position) -> Option<&'static Method> {
        let refinements = self.refinements.borrow();
        let active = refinements
            .iter()
            .rev()
            .filter(|(it, start)| *start <= position && it.data().refined.get() == Some(module));
        active
            .filter_map(|(refinement, _)| refinement.own_method(name))
            .find(|it| !matches!(it.body, MethodBody::Undefined))
    }
}

impl Vm {
    /// Makes `refinement` apply to the code of `scope` from `start` on.
    pub fn activate_refinement(&mut self, scope: &LexicalScope, refinement: Class, start: Position) {
        scope.refinements.borrow_mut().push((refinement, start));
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
