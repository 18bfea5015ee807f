//! Makes a Prism::Node for each node of a parsed tree.

use monoruby_vm::{Array, Encoding, Native, RString, Result, Symbol, Value, Vm, primitive, sym};
use num_bigint::{BigInt, Sign};
use ruby_prism_sys::{self as sys, pm_location_t, pm_node_t, pm_node_type};

use super::parser::Parsed;

pub struct Builder<'a> {
    vm: &'a mut Vm,
    parsed: Native<Parsed>,
    /// The Prism module.
    namespace: Value,
    source: Value,
    encoding: Encoding,
    freezes: bool,
}

impl Builder<'_> {
    fn finished(&self, object: Value) -> Value {
        if self.freezes { object.freeze() } else { object }
    }

    fn instance(&mut self, class: Symbol, arguments: &[Value]) -> Result<Value> {
        let class = self.vm.get_scoped_constant(self.namespace, class)?;
        let object = self.vm.send(class, sym!("new"), arguments)?;
        Ok(self.finished(object))
    }

    pub fn node(&mut self, class: Symbol, base: &pm_node_t, fields: &[Value]) -> Result<Value> {
        const MOST_ARGUMENTS: usize = 16;
        let (id, flags) = (Value::fixnum(base.node_id.into()), Value::fixnum(base.flags.into()));
        let common = [self.source, id, self.location(base.location)?, flags];
        let (mut arguments, count) = ([Value::NIL; MOST_ARGUMENTS], common.len() + fields.len());
        arguments[..common.len()].copy_from_slice(&common);
        arguments[common.len()..count].copy_from_slice(fields);
        self.instance(class, &arguments[..count])
    }

    /// A node unpacks its locations when they are first read, unless it is frozen.
    fn location(&mut self, location: pm_location_t) -> Result<Value> {
        let (start, length) = (i64::from(location.start), i64::from(location.length));
        if !self.freezes {
            return Ok(self.vm.integer(start << 32 | length));
        }
        self.instance(sym!("Location"), &[self.source, Value::fixnum(start), Value::fixnum(length)])
    }

    /// # Safety
    /// As for [`Field::to_ruby`], for each item.
    unsafe fn list<Item: Field>(&mut self, items: *const Item, count: usize) -> Result<Value> {
        let list = Array::with_capacity(self.vm, count)?;
        for index in 0..count {
            // SAFETY: the caller's promise.
            let item = unsafe { (*items.add(index)).to_ruby(self)? };
            list.push(self.vm, item)?;
        }
        Ok(self.finished(list.value()))
    }

    /// # Safety
    /// `start` is valid for `length` bytes, unless that is 0.
    unsafe fn string(&mut self, start: *const u8, length: usize) -> Result<RString> {
        // SAFETY: the caller's promise.
        let bytes = if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, length) } };
        RString::from_bytes(self.vm, bytes, self.encoding)
    }
}

pub trait Field {
    /// # Safety
    /// The field belongs to the builder's tree.
    unsafe fn to_ruby(&self, builder: &mut Builder) -> Result<Value>;
}

/// A location that is nil when it is empty.
pub struct Optional(pub pm_location_t);

/// A `u32` that is a number. A bare one is the index of a name.
pub struct Count(pub u32);

/// Every kind of node starts with the common header.
impl<Node> Field for *mut Node {
    unsafe fn to_ruby(&self, builder: &mut Builder) -> Result<Value> {
        let node = self.cast::<pm_node_t>();
        // SAFETY: the caller's promise, and the tag says which struct the node is.
        unsafe {
            let Some(base) = node.as_ref() else { return Ok(Value::NIL) };
            builder.vm.check_stack()?;
            if base.type_ != pm_node_type::PM_ERROR_RECOVERY_NODE as u16 {
                let unknown = "this syntax is newer than the installed Prism's classes";
                return super::nodes::build(builder, node).ok_or_else(|| builder.vm.not_implemented_error(unknown))?;
            }
            match (*node.cast::<sys::pm_error_recovery_node_t>()).unexpected.to_ruby(builder)? {
                Value::NIL => builder.node(sym!("MissingNode"), base, &[]),
                unexpected => Ok(unexpected),
            }
        }
    }
}

macro_rules! fields {
    ($($type:ty: |$builder:pat_param, $it:ident| $body:expr,)*) => {$(
        impl Field for $type {
            unsafe fn to_ruby(&self, $builder: &mut Builder) -> Result<Value> {
                let $it = self;
                $body
            }
        }
    )*};
}

fields! {
    pm_location_t: |builder, it| builder.location(*it),
    Optional: |builder, it| if it.0.length == 0 { Ok(Value::NIL) } else { builder.location(it.0) },
    Count: |_, it| Ok(Value::fixnum(it.0.into())),
    u8: |_, it| Ok(Value::fixnum((*it).into())),
    f64: |builder, it| Ok(builder.vm.float(*it)),
    // SAFETY: the list is in the tree.
    sys::pm_node_list: |builder, it| unsafe { builder.list(it.nodes, it.size) },
    // SAFETY: the list is in the tree.
    sys::pm_constant_id_list_t: |builder, it| unsafe { builder.list(it.ids, it.size) },
    sys::pm_string_t: |builder, it| {
        // SAFETY: the string is in the tree.
        Ok(unsafe { builder.string(sys::pm_string_source(it), sys::pm_string_length(it)) }?.value().freeze())
    },
    sys::pm_constant_id_t: |builder, it| {
        if *it == 0 {
            return Ok(Value::NIL);
        }
        // SAFETY: the parser has a name for each index in its tree.
        let name = unsafe {
            let name = sys::pm_parser_constant(builder.parsed.get(builder.vm).parser, *it);
            builder.string(sys::pm_constant_start(name), sys::pm_constant_length(name))?
        };
        Ok(name.to_symbol().into())
    },
    sys::pm_integer_t: |builder, it| {
        // SAFETY: an integer with digits of its own has this many.
        let digits = if it.values.is_null() { &[it.value] } else { unsafe { std::slice::from_raw_parts(it.values, it.length) } };
        Ok(builder.vm.big_integer(BigInt::from_slice(if it.negative { Sign::Minus } else { Sign::Plus }, digits)))
    },
}

#[primitive]
fn prism_tree(vm: &mut Vm, parsed: Native<Parsed>, namespace: Value, source: Value, freezes: bool) -> Result<Value> {
    let (root, encoding) = (parsed.get(vm).root, parsed.get(vm).encoding());
    // SAFETY: the builder keeps the tree alive.
    unsafe { root.cast_mut().to_ruby(&mut Builder { vm, parsed, namespace, source, encoding, freezes }) }
}
