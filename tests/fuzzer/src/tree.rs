//! A generated program as a tree, which keeps enough structure for the shrinker.

use crate::grammar::Rule;

#[derive(Clone, Debug)]
pub enum Node {
    Text(String),
    /// One form of a rule. Any other node of that rule may stand in its place.
    Form {
        rule: &'static Rule,
        parts: Vec<Node>,
    },
    /// Items that may each be left out.
    List {
        separator: &'static str,
        items: Vec<Node>,
    },
}

impl Node {
    pub fn lines(items: Vec<Node>) -> Self {
        Self::List { separator: "\n", items }
    }

    pub fn children(&self) -> &[Node] {
        match self {
            Self::Text(_) => &[],
            Self::Form { parts: children, .. } | Self::List { items: children, .. } => children,
        }
    }

    pub fn children_mut(&mut self) -> &mut [Node] {
        match self {
            Self::Text(_) => &mut [],
            Self::Form { parts: children, .. } | Self::List { items: children, .. } => children,
        }
    }

    /// The Ruby source, without the blank lines that directives and empty lists leave.
    pub fn render(&self) -> String {
        let mut source = String::new();
        self.write(&mut source, "\n");
        source.lines().map(str::trim_end).filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
    }

    /// `newline` ends a line and indents the next as deeply as the line on which the parent began.
    fn write(&self, source: &mut String, newline: &str) {
        if let Self::Text(text) = self {
            return source.push_str(&text.replace('\n', newline));
        }
        let line = source.rsplit('\n').next().unwrap_or_default();
        let newline = format!("\n{}", &line[..line.len() - line.trim_start().len()]);
        for (index, child) in self.children().iter().enumerate() {
            if let (Self::List { separator, .. }, 1..) = (self, index) {
                source.push_str(&separator.replace('\n', &newline));
            }
            child.write(source, &newline);
        }
    }
}
