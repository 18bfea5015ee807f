//! The table under ObjectSpace::WeakMap and WeakKeyMap, whose methods are in `startup/`.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use monoruby_vm::{Allocator, Array, Class, Native, NativeData, Result, Tracer, Value, Vm, primitive};

#[derive(Default)]
struct Table {
    /// Pairs by the hash of their key.
    buckets: RefCell<HashMap<u64, Vec<(Value, Value)>>>,
    size: Cell<usize>,
}

struct WeakMap {
    table: Rc<Table>,
    /// A WeakKeyMap compares keys with `eql?` and keeps its values alive. A WeakMap does neither.
    is_key_map: bool,
}

impl NativeData for WeakMap {
    fn trace(&self, tracer: &mut Tracer) {
        if self.is_key_map {
            self.table.buckets.borrow().values().flatten().for_each(|pair| tracer.mark(pair.1));
        }
    }
}

#[derive(Default)]
struct AllMaps(Vec<Weak<Table>>);

impl NativeData for AllMaps {}

pub(super) fn define(vm: &mut Vm) {
    let map = vm.define_class("ObjectSpace::WeakMap", vm.classes.object);
    map.data().allocator.set(Allocator::Custom(|vm, class| Ok(allocate(vm, class, false))));
    let key_map = vm.define_class("ObjectSpace::WeakKeyMap", vm.classes.object);
    key_map.data().allocator.set(Allocator::Custom(|vm, class| Ok(allocate(vm, class, true))));
    vm.add_weak_sweeper(|vm, is_live| {
        let maps = &mut vm.state::<AllMaps>().0;
        maps.retain(|map| map.strong_count() > 0);
        for table in maps.iter().filter_map(Weak::upgrade) {
            table.size.set(0);
            table.buckets.borrow_mut().retain(|_, pairs| {
                pairs.retain(|&(key, value)| is_live(key) && is_live(value));
                table.size.update(|size| size + pairs.len());
                !pairs.is_empty()
            });
        }
    });
}

fn allocate(vm: &mut Vm, class: Class, is_key_map: bool) -> Value {
    let table = Rc::default();
    vm.state::<AllMaps>().0.push(Rc::downgrade(&table));
    Native::new(vm, class, WeakMap { table, is_key_map }).value()
}

/// The key's hash, and the pair that has it.
fn find(vm: &mut Vm, map: Native<WeakMap>, key: Value) -> Result<(u64, Option<(Value, Value)>)> {
    let by_value = map.get(vm).is_key_map;
    let hash = if by_value { vm.hash_of(key)? } else { key.bits() };
    for at in 0.. {
        let Some(pair) = map.get(vm).table.buckets.borrow().get(&hash).and_then(|pairs| pairs.get(at).copied()) else {
            break;
        };
        if !by_value || vm.is_eql(key, pair.0)? {
            return Ok((hash, Some(pair)));
        }
    }
    Ok((hash, None))
}

/// `[key, value]`, or nil.
#[primitive]
fn weak_map_pair(vm: &mut Vm, map: Native<WeakMap>, key: Value) -> Result<Option<Array>> {
    Ok(find(vm, map, key)?.1.map(|pair| Array::of(vm, pair.into())))
}

/// Removes the pair for `key`, and with a `value` puts another in its place. Returns the old pair.
#[primitive]
fn weak_map_replace(vm: &mut Vm, map: Native<WeakMap>, key: Value, value: Option<Value>) -> Result<Option<Array>> {
    let (hash, old) = find(vm, map, key)?;
    let key = old.map_or(key, |pair| pair.0);
    let table = &map.get_mut(vm).table;
    let mut buckets = table.buckets.borrow_mut();
    let pairs = buckets.entry(hash).or_default();
    let others = table.size.get() - pairs.len();
    pairs.retain(|pair| pair.0 != key);
    pairs.extend(value.map(|value| (key, value)));
    table.size.set(others + pairs.len());
    drop(buckets);
    Ok(old.map(|pair| Array::of(vm, pair.into())))
}

/// Keys and values, alternating.
#[primitive]
fn weak_map_contents(vm: &mut Vm, map: Native<WeakMap>) -> Result<Array> {
    let contents: Vec<_> =
        map.get(vm).table.buckets.borrow().values().flatten().flat_map(|pair| [pair.0, pair.1]).collect();
    vm.without_collection(|vm| Array::from_slice(vm, &contents))
}

#[primitive]
fn weak_map_clear(vm: &Vm, map: Native<WeakMap>) -> Native<WeakMap> {
    map.get(vm).table.buckets.borrow_mut().clear();
    map.get(vm).table.size.set(0);
    map
}

#[primitive]
fn weak_map_size(vm: &Vm, map: Native<WeakMap>) -> usize {
    map.get(vm).table.size.get()
}
