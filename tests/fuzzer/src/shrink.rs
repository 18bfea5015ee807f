//! Makes a failing program smaller, one step on its tree at a time, for as long as it still fails.
//!
//! No step edits a form's own text, which is where loops count their trips, so a shrunk program still ends.

use crate::tree::Node;

/// The smallest tree found whose source `still_fails`.
pub fn shrink(root: Node, still_fails: impl FnMut(&str) -> bool) -> Node {
    let mut shrinker = Shrinker { length: root.render().len(), root, still_fails };
    loop {
        let before = shrinker.length;
        // Dropping statements removes the most for each run, so it goes over the whole tree first.
        shrinker.visit(&mut Vec::new(), Shrinker::drop_items);
        shrinker.visit(&mut Vec::new(), Shrinker::simplify);
        if shrinker.length == before {
            return shrinker.root;
        }
    }
}

struct Shrinker<F> {
    root: Node,
    length: usize,
    still_fails: F,
}

impl<F: FnMut(&str) -> bool> Shrinker<F> {
    /// Goes from last to first, because a definition can go only once its uses have.
    fn visit(&mut self, path: &mut Vec<usize>, step: fn(&mut Self, &[usize])) {
        step(self, path);
        for index in (0..self.at(path).children().len()).rev() {
            path.push(index);
            self.visit(path, step);
            path.pop();
        }
    }

    /// Leaves out ever shorter runs of a list's items.
    fn drop_items(&mut self, path: &[usize]) {
        let &mut Node::List { separator, ref items } = self.at(path) else { return };
        let mut run = items.len();
        while run > 0 {
            for start in (0..self.at(path).children().len()).step_by(run).rev() {
                let mut items = self.at(path).children().to_vec();
                items.drain(start..items.len().min(start + run));
                self.attempt(path, Node::List { separator, items });
            }
            run /= 2;
        }
    }

    /// Replaces a form with its rule's simplest text, or with something of that rule from inside it.
    fn simplify(&mut self, path: &[usize]) {
        while let &mut Node::Form { rule, ref parts } = self.at(path) {
            let mut candidates: Vec<_> = rule.simplest.iter().map(|text| Node::Text((*text).to_owned())).collect();
            collect_nearest(parts, rule.name, &mut candidates);
            if !candidates.into_iter().any(|candidate| self.attempt(path, candidate)) {
                return;
            }
        }
    }

    fn attempt(&mut self, path: &[usize], candidate: Node) -> bool {
        let original = std::mem::replace(self.at(path), candidate);
        let source = self.root.render();
        let better = source.len() < self.length && (self.still_fails)(&source);
        if better {
            self.length = source.len();
        } else {
            *self.at(path) = original;
        }
        better
    }

    fn at(&mut self, path: &[usize]) -> &mut Node {
        path.iter().fold(&mut self.root, |node, &index| &mut node.children_mut()[index])
    }
}

/// Collects the outermost forms of a rule, and lists of them, such as the body of a loop.
fn collect_nearest(nodes: &[Node], name: &str, found: &mut Vec<Node>) {
    let is_of_rule = |node: &Node| matches!(node, Node::Form { rule, .. } if rule.name == name);
    for node in nodes {
        if is_of_rule(node) || matches!(node, Node::List { items, .. } if items.iter().any(is_of_rule)) {
            found.push(node.clone());
        } else {
            collect_nearest(node.children(), name, found);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::script;

    #[test]
    fn only_the_cause_and_what_encloses_it_remain() {
        let programs = script(0..10);
        assert!(programs.render().matches(".rotate!").count() > 1);
        let shrunk = shrink(programs, |source| source.contains(".rotate!")).render();
        assert_eq!(shrunk.matches(".rotate!").count(), 1, "{shrunk}");
        assert!(shrunk.lines().count() < 15, "{shrunk}");
    }
}
