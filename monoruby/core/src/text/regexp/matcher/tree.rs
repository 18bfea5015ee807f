//! A pattern as a tree, and what can be told from it of the text that it matches.

use std::rc::Rc;

use super::bytes::{ByteSet, continues_utf8_char};
use super::class::Class;

#[derive(Clone)]
pub enum Anchor {
    LineStart,
    LineEnd,
    TextStart,
    TextEnd,
    /// `\Z`
    LastLineEnd,
    /// `\G`
    SearchStart,
    WordBoundary {
        word: Rc<Class>,
        negated: bool,
    },
}

pub enum Node {
    /// Whole characters, and at least one.
    Literal(Vec<u8>),
    Class(Rc<Class>),
    Anchor(Anchor),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Repeat(Repeat),
    Capture(usize, Box<Node>),
    Atomic(Box<Node>),
    /// A look-ahead. One that starts by going [`Node::Back`] is a look-behind.
    Look {
        body: Box<Node>,
        negated: bool,
    },
    /// By this many characters.
    Back(usize),
    Reference {
        group: usize,
        ignore_case: bool,
    },
    /// `\K`
    Keep,
}

pub const UNBOUNDED: usize = usize::MAX;

pub struct Repeat {
    pub body: Box<Node>,
    pub min: usize,
    pub max: usize,
    pub greedy: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Bytes,
    Utf8Characters,
}

impl Node {
    fn children(&self) -> &[Node] {
        match self {
            Node::Sequence(nodes) | Node::Choice(nodes) => nodes,
            Node::Repeat(Repeat { body, .. })
            | Node::Capture(_, body)
            | Node::Atomic(body)
            | Node::Look { body, .. } => std::slice::from_ref(body),
            _ => &[],
        }
    }

    /// Whether this node or one inside it passes the test.
    pub fn any(&self, test: fn(&Node) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.any(test))
    }

    pub fn has_captures(&self) -> bool {
        self.any(|node| matches!(node, Node::Capture(..) | Node::Keep))
    }

    pub fn has_references(&self) -> bool {
        self.any(|node| matches!(node, Node::Reference { .. }))
    }

    pub fn may_be_empty(&self) -> bool {
        self.lengths(Unit::Bytes).0 == 0
    }

    /// The least and the most that it consumes.
    pub fn lengths(&self, unit: Unit) -> (usize, usize) {
        let parts = self.children().iter().map(|child| child.lengths(unit));
        match self {
            Node::Literal(bytes) => {
                let length = bytes.iter().filter(|&&byte| unit == Unit::Bytes || !continues_utf8_char(byte)).count();
                (length, length)
            }
            Node::Class(class) => (1, if unit == Unit::Bytes && class.has_wide_members() { 4 } else { 1 }),
            Node::Anchor(_) | Node::Look { .. } | Node::Back(_) | Node::Keep => (0, 0),
            Node::Reference { .. } => (0, UNBOUNDED),
            Node::Choice(_) => parts.fold((UNBOUNDED, 0), |all, one| (all.0.min(one.0), all.1.max(one.1))),
            Node::Repeat(Repeat { body, min, max, .. }) => {
                let (least, most) = body.lengths(unit);
                (least.saturating_mul(*min), most.saturating_mul(*max))
            }
            Node::Sequence(_) | Node::Capture(..) | Node::Atomic(_) => {
                parts.fold((0, 0), |all, one| (all.0.saturating_add(one.0), all.1.saturating_add(one.1)))
            }
        }
    }

    /// Every byte that it may consume.
    pub fn bytes(&self) -> ByteSet {
        match self {
            Node::Literal(bytes) => ByteSet::of(bytes.iter().map(|&byte| byte.into())),
            Node::Class(class) if class.has_wide_members() => class.first_bytes.union(ByteSet::of(0x80..0xc0)),
            Node::Class(class) => class.first_bytes,
            Node::Reference { .. } => ByteSet::of(0..256),
            Node::Look { .. } => ByteSet::default(),
            _ => self.children().iter().fold(ByteSet::default(), |all, child| all.union(child.bytes())),
        }
    }
}
