//! The members of a Struct or Data class. Its instances are plain objects, with a hidden field for each.

use crate::{Class, FieldShortcut, NativeData, Symbol, Vm, sym};

#[derive(Clone, Copy)]
pub struct Member {
    pub name: Symbol,
    pub field: Symbol,
    pub index: u32,
}

/// Kept in the field `%layout` of the class that `Struct.new` or `Data.define` made.
#[derive(Clone, Copy)]
pub struct RecordLayout {
    pub members: &'static [Member],
    pub keyword_init: Option<bool>,
    pub shortcut: &'static FieldShortcut,
}

impl NativeData for RecordLayout {}

impl Vm {
    #[inline]
    pub fn record_layout(&mut self, class: Class) -> Option<RecordLayout> {
        let layout =
            class.lineage().find_map(|class| self.ivar(class.value(), sym!("%layout"))?.as_native::<RecordLayout>());
        layout.map(|layout| *layout.get(self))
    }
}
