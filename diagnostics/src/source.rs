//! Source text in rows that fit on a screen. Generated code can be thousands of statements on one line, so a long
//! line is cut into a row for each statement.

use std::borrow::Cow;

use monoruby_vm::bytecode::{Position, Source};

const WIDTH: usize = 160;

pub struct Row {
    pub start: Position,
    bytes: &'static [u8],
}

impl Row {
    pub fn text(&self) -> Cow<'static, str> {
        String::from_utf8_lossy(self.bytes)
    }
}

/// Never empty.
pub struct Rows(pub Vec<Row>);

impl Rows {
    pub fn of(source: &'static Source) -> Rows {
        let mut rows = Vec::new();
        for (text, line) in source.text.split(|&byte| byte == b'\n').zip(source.first_line..) {
            let mut column = 0;
            loop {
                let rest = &text[column..];
                let length = if text.len() > WIDTH { first_row_length(rest) } else { rest.len() };
                rows.push(Row { start: Position { line, column: column as u32 }, bytes: &rest[..length] });
                column += length;
                if column == text.len() {
                    break;
                }
            }
        }
        Rows(rows)
    }

    /// The index of the row that holds a position.
    pub fn find(&self, position: Position) -> usize {
        self.0.partition_point(|row| row.start <= position).saturating_sub(1)
    }
}

/// Up to the first semicolon, or as much as fits without cutting a character in two.
fn first_row_length(text: &[u8]) -> usize {
    let is_continuation = |byte: u8| byte & 0xc0 == 0x80;
    let ends_row = |&end: &usize| text[end - 1] == b';' || end >= WIDTH && !is_continuation(text[end]);
    (1..text.len()).find(ends_row).unwrap_or(text.len())
}

/// The rows of each source that has been asked for.
#[derive(Default)]
pub struct Sources(pub indexmap::IndexMap<*const Source, (&'static Source, Rows)>);

impl Sources {
    /// The index of the place's source, and that of its row.
    pub fn locate(&mut self, place: crate::place::Place) -> (usize, usize) {
        let source = place.code.source;
        let entry = self.0.entry(source);
        (entry.index(), entry.or_insert_with(|| (source, Rows::of(source))).1.find(place.position))
    }

    pub fn row(&self, (source, row): (usize, usize)) -> &Row {
        &self.0[source].1.0[row]
    }
}
