//! Classes and modules. They live as long as the VM.

mod bootstrap;
mod constants;
mod hierarchy;
mod methods;
mod record;
mod variables;

use std::cell::{Cell, RefCell};

use indexmap::IndexMap;

pub use bootstrap::CoreClasses;
pub use constants::Constant;
pub(crate) use methods::NameTable;
pub use methods::{Method, MethodBody, Visibility};
pub use record::*;

use crate::object::{NativeCell, handle};
use crate::{Array, Hash, Kind, NativeData, RString, Range, Result, ShapeId, Symbol, Tracer, Value, Vm};

handle!(
    /// A class or a module.
    Class(NativeCell), Class, as_class
);

pub type Table<T> = RefCell<IndexMap<Symbol, T, foldhash::fast::RandomState>>;

/// No borrow of a table is held while Ruby code runs or memory is allocated.
#[derive(Default)]
pub struct ClassData {
    pub is_module: bool,
    pub name: Cell<Option<&'static str>>,
    /// The bytes and encoding of a name that is not UTF-8. `name` then has it only roughly, for messages.
    pub foreign_name: Cell<Option<Symbol>>,
    /// What `Module#name` last gave. Whoever changes the name clears it.
    pub name_string: Cell<Option<RString>>,
    /// False while the name starts with that of an anonymous module.
    pub has_permanent_name: Cell<bool>,
    /// The object that a singleton class belongs to.
    pub attached: Cell<Option<Value>>,
    pub superclass: Cell<Option<Class>>,
    /// Prepended modules, the class itself, then included modules. The superclass's chain follows it in a lookup.
    pub chain: RefCell<Vec<Class>>,
    pub subclasses: RefCell<Vec<Class>>,
    /// Whether it is the superclass of any class, singleton classes included.
    has_heirs: Cell<bool>,
    /// The classes and modules that have this module in their chain.
    pub includers: RefCell<Vec<Class>>,
    /// For a refinement, the class that it refines.
    pub refined: Cell<Option<Class>>,
    pub methods: Table<&'static Method>,
    pub constants: Table<Constant>,
    /// Each class variable is the one element of an Array, so that compiled code can hold on to it.
    pub variables: Table<crate::Array>,
    pub allocator: Cell<Allocator>,
    /// How many fields builtins in Rust give each instance.
    pub hidden_fields: Cell<u8>,
    instance_shape: Cell<Option<ShapeId>>,
    memberships: std::cell::OnceCell<Box<crate::ShapeTable<crate::Membership>>>,
}

/// How `allocate` makes an instance. Subclasses inherit it.
#[derive(Clone, Copy, Default)]
pub enum Allocator {
    #[default]
    Object,
    Custom(fn(&mut Vm, Class) -> Result<Value>),
    Undefined,
}

impl Allocator {
    const ARRAY: Allocator = Allocator::Custom(|vm, class| Ok(Array::with_class(vm, class).value()));
    const STRING: Allocator = Allocator::Custom(|vm, class| Ok(RString::with_class(vm, class).value()));
    const HASH: Allocator = Allocator::Custom(|vm, class| Ok(Hash::with_class(vm, class).value()));
    const RANGE: Allocator = Allocator::Custom(|vm, class| Ok(Range::with_class(vm, class).value()));
}

const MAX_INLINE_FIELDS: usize = 250;

impl NativeData for ClassData {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.attached.get());
        self.constants.borrow().values().for_each(|constant| tracer.mark(constant.value));
        self.variables.borrow().values().for_each(|&value| tracer.mark(value));
    }
}

impl Class {
    #[inline]
    pub fn data(self) -> &'static ClassData {
        // SAFETY: an object of this kind owns a ClassData, and is never collected.
        unsafe { &*self.cell().data.cast::<ClassData>() }
    }

    #[inline]
    pub fn is_module(self) -> bool {
        self.data().is_module
    }

    #[inline]
    pub fn is_singleton(self) -> bool {
        self.data().attached.get().is_some()
    }

    pub fn name(self) -> Option<&'static str> {
        self.data().name.get()
    }

    #[inline]
    pub fn superclass(self) -> Option<Class> {
        self.data().superclass.get()
    }

    /// This class and its superclasses.
    #[inline]
    pub fn lineage(self) -> impl Iterator<Item = Class> {
        std::iter::successors(Some(self), |class| class.superclass())
    }

    /// Remembers which shapes are those of its instances.
    #[inline]
    pub fn memberships(self) -> &'static crate::ShapeTable<crate::Membership> {
        self.data().memberships.get_or_init(Box::default)
    }

    /// The shape of a new instance, if one has been made.
    pub fn known_instance_shape(self) -> Option<ShapeId> {
        self.data().instance_shape.get()
    }
}

impl Vm {
    /// The class that answers the value's calls, which may be a singleton class.
    #[inline]
    pub fn class_of(&self, value: Value) -> Class {
        self.shapes[value.shape()].class
    }

    /// What `class` returns.
    #[inline]
    pub fn real_class_of(&self, value: Value) -> Class {
        let class = self.class_of(value);
        class.lineage().find(|class| !class.is_singleton()).unwrap_or(class)
    }

    #[inline]
    pub fn is_a(&self, value: Value, module: Class) -> bool {
        let (shape, entry) = (value.shape(), module.memberships().entry(value.shape()));
        entry.get().of(shape).unwrap_or_else(|| {
            let is_inside = self.shapes[shape].class.inherits(module);
            entry.set(crate::Membership::new(shape, is_inside));
            is_inside
        })
    }

    /// What the builtin `to_s` says.
    pub fn describe_class(&self, class: Class) -> String {
        match (class.data().attached.get(), class.name()) {
            (Some(owner), _) => {
                let owner = owner.as_class().map_or_else(|| self.default_to_s(owner), |it| self.describe_class(it));
                format!("#<Class:{owner}>")
            }
            (None, Some(name)) => name.to_owned(),
            (None, None) => self.default_to_s(class.value()),
        }
    }

    pub fn allocate_instance(&mut self, class: Class) -> Result<Value> {
        match class.data().allocator.get() {
            _ if class.is_singleton() => Err(self.type_error("can't create instance of singleton class")),
            Allocator::Object => Ok(self.new_object(class)),
            Allocator::Custom(allocate) => allocate(self, class),
            Allocator::Undefined => {
                Err(self.type_error(format!("allocator undefined for {}", self.describe_class(class))))
            }
        }
    }

    /// The shape of an instance with no fields yet.
    #[inline]
    pub fn instance_shape(&mut self, class: Class, kind: Kind) -> ShapeId {
        match class.known_instance_shape() {
            Some(shape) if shape.kind() == kind => shape,
            _ => {
                let inline_capacity = if kind == Kind::Object { self.expected_field_count(class) } else { 0 };
                let shape = self.shapes.add_root(class, kind, inline_capacity as u32);
                class.data().instance_shape.set(Some(shape));
                shape
            }
        }
    }

    /// Counts the instance variables that the class's methods assign, so that they all fit in the object's cell.
    fn expected_field_count(&self, class: Class) -> usize {
        let mut names = hashbrown::HashSet::<&[u8]>::new();
        let object = self.classes.object;
        for module in class.ancestors().into_iter().take_while(|&module| module != object) {
            for method in module.data().methods.borrow().values() {
                match method.body {
                    MethodBody::Reader(name) | MethodBody::Writer(name) => drop(names.insert(name.bytes())),
                    MethodBody::Bytecode(code) if !code.source.builtin || method.name.bytes() == b"initialize" => {
                        names.extend(code.assigned_fields());
                    }
                    _ => {}
                }
            }
        }
        let hidden = class.lineage().map(|class| usize::from(class.data().hidden_fields.get())).sum::<usize>();
        if names.is_empty() && hidden == 0 { 2 } else { (names.len() + hidden).min(MAX_INLINE_FIELDS) }
    }
}
