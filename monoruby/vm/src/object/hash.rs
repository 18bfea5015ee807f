//! Hash storage: entries in insertion order, searched linearly while few and through an index after that.
//!
//! `hash` and `eql?` may be Ruby code that changes the table, so a search starts again if the entries have moved.
//! Nothing here checks for frozenness.

mod layout;

use std::ptr;

use monoruby_heap::CellKind;

pub use self::layout::HashImage;
use super::handle;
use crate::{Class, Header, Kind, Result, ShapeId, Value, Vm};

#[repr(C)]
pub struct HashCell {
    header: Header,
    entries: *mut Entry,
    /// Open addressing over `1 << bucket_bits` buckets, each an entry's position plus one. Null while searches are linear.
    index: *mut u32,
    /// The default value, or the default Proc if the flag says so.
    default: Value,
    live: u32,
    /// Entries before this one are all deleted.
    first: u32,
    used: u32,
    /// At most half the number of buckets.
    capacity: u32,
    iterations: u32,
    bucket_bits: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Entry {
    hash: u64,
    /// Undefined once deleted.
    key: Value,
    value: Value,
}

handle!(Hash(HashCell), Hash, as_hash);

const MAX_LINEAR: u32 = 8;
const BY_IDENTITY: u8 = 1;
const DEFAULT_PROC: u8 = 2;
const RUBY2_KEYWORDS: u8 = 4;

impl Hash {
    #[inline]
    pub fn new(vm: &mut Vm) -> Hash {
        Hash::with_shape(vm, ShapeId::HASH)
    }

    pub fn with_class(vm: &mut Vm, class: Class) -> Hash {
        let shape = vm.instance_shape(class, Kind::Hash);
        Hash::with_shape(vm, shape)
    }

    #[inline]
    fn with_shape(vm: &mut Vm, shape: ShapeId) -> Hash {
        let hash = Hash(vm.allocate_object(CellKind::Object, shape, size_of::<HashCell>()));
        hash.cell().default = Value::NIL;
        hash
    }

    /// A few pairs lie in the hash's own cell.
    #[inline]
    pub fn with_capacity(vm: &mut Vm, capacity: usize) -> Result<Hash> {
        if !(1..=MAX_LINEAR as usize).contains(&capacity) {
            let hash = Hash::new(vm);
            return hash.reserve(vm, capacity).map(|()| hash);
        }
        let size = size_of::<HashCell>() + capacity * size_of::<Entry>();
        let hash = Hash(vm.allocate_object(CellKind::Object, ShapeId::HASH, size));
        let cell = hash.cell();
        (cell.default, cell.capacity) = (Value::NIL, capacity as u32);
        cell.entries = hash.0.as_ptr().wrapping_add(1).cast();
        Ok(hash)
    }

    /// A plain Hash with the same pairs and way of comparing, and no default.
    pub fn copy(self, vm: &mut Vm) -> Result<Hash> {
        let copy = if self.len() <= MAX_LINEAR as usize { Hash::with_capacity(vm, self.len())? } else { Hash::new(vm) };
        copy.replace_pairs(vm, self)?;
        Ok(copy)
    }

    /// A plain Hash with no pairs and the same way of comparing.
    pub fn empty_copy(self, vm: &mut Vm) -> Hash {
        let copy = Hash::new(vm);
        copy.set_flag(BY_IDENTITY, self.compares_by_identity());
        copy
    }

    /// Takes on the pairs of `other` and its way of comparing, without hashing them again.
    pub fn replace_pairs(self, vm: &mut Vm, other: Hash) -> Result<()> {
        self.set_flag(BY_IDENTITY, other.compares_by_identity());
        if self.cell().used == 0 && self.cell().capacity as usize >= other.len() {
            self.append_all(other.entries());
            vm.heap.write_barrier_range(self.cell().entries as usize, size_of_val(self.entries()));
            return Ok(());
        }
        // A copy often gets a few more keys.
        let room = other.len() + (other.len() / 16).max(4);
        self.rebuild(vm, other, room.min(other.len().next_power_of_two()).min(other.len() * 4))
    }

    #[inline]
    pub fn len(self) -> usize {
        self.cell().live as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    fn flag(self, flag: u8) -> bool {
        self.cell().header.flags & flag != 0
    }

    fn set_flag(self, flag: u8, on: bool) {
        let flags = &mut self.cell().header.flags;
        *flags = if on { *flags | flag } else { *flags & !flag };
    }

    #[inline]
    pub fn compares_by_identity(self) -> bool {
        self.flag(BY_IDENTITY)
    }

    pub fn compare_by_identity(self, vm: &mut Vm) -> Result<()> {
        self.set_flag(BY_IDENTITY, true);
        self.rehash(vm)
    }

    /// Whether a splat that ends in this hash passes it as keywords.
    #[inline]
    pub fn is_ruby2_keywords(self) -> bool {
        self.flag(RUBY2_KEYWORDS)
    }

    pub fn mark_ruby2_keywords(self) {
        self.set_flag(RUBY2_KEYWORDS, true);
    }

    #[inline]
    pub fn default_value(self) -> Value {
        if self.flag(DEFAULT_PROC) { Value::NIL } else { self.cell().default }
    }

    #[inline]
    pub fn default_proc(self) -> Option<crate::Proc> {
        self.cell().default.as_proc().filter(|_| self.flag(DEFAULT_PROC))
    }

    pub fn set_default(self, vm: &mut Vm, default: Value, is_proc: bool) {
        self.set_flag(DEFAULT_PROC, is_proc);
        // SAFETY: the field is part of this cell.
        unsafe { vm.store(&raw mut self.cell().default, default) };
    }

    /// While any iteration is open, adding a key raises, so positions stay valid.
    pub fn begin_iteration(self) {
        self.cell().iterations += 1;
    }

    pub fn end_iteration(self) {
        self.cell().iterations = self.cell().iterations.saturating_sub(1);
    }

    pub fn is_iterating(self) -> bool {
        self.cell().iterations > 0
    }

    #[inline]
    fn entries<'a>(self) -> &'a mut [Entry] {
        let cell = self.cell();
        if cell.entries.is_null() {
            return &mut [];
        }
        // SAFETY: the first `used` entries are initialised.
        unsafe { std::slice::from_raw_parts_mut(cell.entries, cell.used as usize) }
    }

    /// The first pair at or after `position`, with its position.
    #[inline]
    pub fn pair_from(self, position: usize) -> Option<(usize, Value, Value)> {
        let mut at = position.max(self.cell().first as usize);
        loop {
            let entry = self.entries().get(at)?;
            if entry.key != Value::UNDEFINED {
                return Some((at, entry.key, entry.value));
            }
            at += 1;
        }
    }

    /// Changes the value at a position from [`Hash::pair_from`], unless that pair is gone.
    #[inline]
    pub fn set_value_at(self, vm: &mut Vm, position: usize, value: Value) {
        if let Some(entry) = self.entries().get_mut(position).filter(|entry| entry.key != Value::UNDEFINED) {
            // SAFETY: the entry is in the payload.
            unsafe { vm.store(&raw mut entry.value, value) };
        }
    }

    /// The hash may change meanwhile.
    pub fn iter(self) -> impl Iterator<Item = (Value, Value)> {
        let mut position = 0;
        std::iter::from_fn(move || {
            let (at, key, value) = self.pair_from(position)?;
            position = at + 1;
            Some((key, value))
        })
    }

    /// An Array of what `pick` gives for each key and value.
    #[inline]
    pub fn to_array(self, vm: &mut Vm, pick: impl Fn(Value, Value) -> Value) -> Result<crate::Array> {
        let mut live = self.entries().iter().filter(|entry| entry.key != Value::UNDEFINED);
        crate::Array::from_fn(vm, self.len(), |_| live.next().map(|entry| pick(entry.key, entry.value)).into())
    }

    /// Whether the key equals no other than itself here.
    #[inline]
    fn is_unique(self, key: Value) -> bool {
        (!key.is_heap() && key != Value::FLOAT_ZERO) || self.compares_by_identity()
    }

    /// Where the search for a hash code starts. The multiplication spreads codes that a program's own `hash` varies
    /// only in a few bits.
    #[inline]
    fn first_bucket(self, hash: u64) -> usize {
        (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - self.cell().bucket_bits)) as usize
    }

    /// The first answer that `test` gives for an entry that may have this hash code. If it changes the table, it must
    /// give one.
    #[inline(always)]
    fn probe<T>(self, hash: u64, mut test: impl FnMut(usize, Entry) -> Option<T>) -> Option<T> {
        let HashCell { index, bucket_bits, .. } = *self.cell();
        if index.is_null() {
            return (0..).map_while(|at| Some((at, *self.entries().get(at)?))).find_map(|(at, entry)| test(at, entry));
        }
        let mut bucket = self.first_bucket(hash);
        loop {
            // SAFETY: the bucket is in the index. An empty one gives a position past the end.
            let at = (unsafe { *index.add(bucket) } as usize).wrapping_sub(1);
            if let Some(answer) = test(at, *self.entries().get(at)?) {
                return Some(answer);
            }
            bucket = (bucket + 1) & ((1 << bucket_bits) - 1);
        }
    }

    /// The key's hash code, and its position if it is here.
    #[inline(always)]
    fn find(self, vm: &mut Vm, key: Value) -> Result<(u64, Option<usize>)> {
        if self.is_unique(key) {
            let hash = vm.hash_word(key.bits());
            return Ok((hash, self.probe(hash, |at, entry| (entry.key == key).then_some(at))));
        }
        self.find_by_contents(vm, key)
    }

    fn find_by_contents(self, vm: &mut Vm, key: Value) -> Result<(u64, Option<usize>)> {
        let hash = vm.hash_of(key)?;
        if let Some(string) = key.as_string().filter(|_| key.shape() == ShapeId::STRING) {
            let is_same = |other: Value| other == key || other.as_string().is_some_and(|other| string.equals(other));
            return Ok((hash, self.probe(hash, |at, entry| (entry.hash == hash && is_same(entry.key)).then_some(at))));
        }
        loop {
            let entries = self.cell().entries;
            let outcome = self.probe(hash, |at, entry| {
                if entry.hash != hash || entry.key == Value::UNDEFINED {
                    return None;
                }
                let equal = vm.is_eql(key, entry.key);
                let has_moved = self.cell().entries != entries || self.entries()[at].key != entry.key;
                equal.map(|equal| (equal || has_moved).then(|| (!has_moved).then_some(at))).transpose()
            });
            match outcome.transpose()? {
                Some(None) => {}
                found => return Ok((hash, found.flatten())),
            }
        }
    }

    #[inline]
    pub fn position(self, vm: &mut Vm, key: Value) -> Result<Option<usize>> {
        if self.is_empty() { Ok(None) } else { Ok(self.find(vm, key)?.1) }
    }

    /// Ignores the default.
    #[inline]
    pub fn get(self, vm: &mut Vm, key: Value) -> Result<Option<Value>> {
        Ok(self.position(vm, key)?.map(|at| self.entries()[at].value))
    }

    /// Returns the value that the key had. A new String key is copied and frozen.
    #[inline]
    pub fn insert(self, vm: &mut Vm, key: Value, value: Value) -> Result<Option<Value>> {
        match self.find(vm, key)? {
            (_, Some(at)) => {
                let old = self.entries()[at].value;
                self.set_value_at(vm, at, value);
                Ok(Some(old))
            }
            (hash, None) => {
                let key = self.stable_key(vm, key);
                self.add(vm, Entry { hash, key, value }).map(|()| None)
            }
        }
    }

    /// The key's position if it is here. Otherwise it is added with `value`, as [`Hash::insert`] adds it.
    #[inline]
    pub fn position_or_insert(self, vm: &mut Vm, key: Value, value: Value) -> Result<Option<usize>> {
        let (hash, position) = self.find(vm, key)?;
        if position.is_none() {
            let key = self.stable_key(vm, key);
            self.add(vm, Entry { hash, key, value })?;
        }
        Ok(position)
    }

    /// Says whether the key is new. A String is not copied, so this is for tables that one builtin uses and drops.
    #[inline]
    pub fn note(self, vm: &mut Vm, key: Value) -> Result<bool> {
        match self.find(vm, key)? {
            (hash, None) => self.add(vm, Entry { hash, key, value: Value::TRUE }).map(|()| true),
            _ => Ok(false),
        }
    }

    #[inline]
    fn stable_key(self, vm: &mut Vm, key: Value) -> Value {
        match key.as_string().filter(|_| !key.is_frozen() && !self.compares_by_identity()) {
            Some(string) if vm.real_class_of(key) == vm.classes.string => string.frozen_copy(vm).value(),
            _ => key,
        }
    }

    #[inline]
    fn add(self, vm: &mut Vm, entry: Entry) -> Result<()> {
        if self.is_iterating() {
            return Err(vm.runtime_error("can't add a new key into hash during iteration"));
        }
        if self.cell().used == self.cell().capacity {
            self.grow(vm)?;
        }
        let entry = self.append(entry);
        vm.heap.write_barrier_range(entry as usize, size_of::<Entry>());
        Ok(())
    }

    /// Each growth costs a new index, so a small table takes large steps.
    #[cold]
    fn grow(self, vm: &mut Vm) -> Result<()> {
        let length = self.len();
        let room = if (8..512).contains(&length) { length * 3 } else { (length + length / 2 + 1).max(4) };
        self.rebuild(vm, self, room.next_power_of_two())
    }

    /// There must be room.
    #[inline]
    fn append(self, entry: Entry) -> *mut Entry {
        let cell = self.cell();
        let slot = cell.entries.wrapping_add(cell.used as usize);
        cell.used += 1;
        cell.live += 1;
        // SAFETY: `used` was below the capacity, and the index is at most half full.
        unsafe {
            slot.write(entry);
            if !cell.index.is_null() {
                let mask = (1 << cell.bucket_bits) - 1;
                let mut bucket = self.first_bucket(entry.hash);
                // Taking a deleted entry's bucket keeps the chain short for a key that comes and goes.
                let is_deleted = |number: u32| (*cell.entries.add(number as usize - 1)).key == Value::UNDEFINED;
                let has_deleted = cell.used != cell.live;
                while *cell.index.add(bucket) != 0 && !(has_deleted && is_deleted(*cell.index.add(bucket))) {
                    bucket = (bucket + 1) & mask;
                }
                *cell.index.add(bucket) = cell.used;
            }
        }
        slot
    }

    /// Makes room for `count` pairs in all.
    pub fn reserve(self, vm: &mut Vm, count: usize) -> Result<()> {
        if count > self.cell().capacity as usize && !self.is_iterating() {
            self.rebuild(vm, self, count)
        } else {
            Ok(())
        }
    }

    /// Gives this hash new storage for `capacity` pairs, filled from `source`.
    fn rebuild(self, vm: &mut Vm, source: Hash, capacity: usize) -> Result<()> {
        if capacity == 0 {
            self.clear();
            return Ok(());
        }
        if capacity > 1 << 30 {
            return Err(vm.no_memory_error());
        }
        let buckets = capacity.next_power_of_two() * 2;
        let old = source.entries();
        let HashCell { index: old_index, bucket_bits: old_bits, live, .. } = *source.cell();
        let has_index = capacity > MAX_LINEAR as usize;
        let is_alike = has_index && !old_index.is_null() && 1 << old_bits == buckets && old.len() == live as usize;
        let mut index = ptr::null_mut::<u32>();
        if has_index {
            let size = buckets * size_of::<u32>();
            index = vm.try_allocate_to_fill(CellKind::Bytes, size, if is_alike { size } else { 0 })?.cast().as_ptr();
        }
        if is_alike {
            // SAFETY: the indexes have the same size.
            unsafe { index.copy_from_nonoverlapping(old_index, buckets) };
        }
        let (size, filled) = (capacity * size_of::<Entry>() + 1, live as usize * size_of::<Entry>());
        let entries = vm.try_allocate_to_fill(CellKind::Words, size, filled)?.cast::<Entry>().as_ptr();
        self.clear();
        let cell = self.cell();
        (cell.entries, cell.index) = (entries, index);
        (cell.capacity, cell.bucket_bits) = (capacity as u32, buckets.ilog2());
        if is_alike {
            // SAFETY: there is room for the entries.
            unsafe { entries.copy_from_nonoverlapping(old.as_ptr(), old.len()) };
            (cell.used, cell.live) = (live, live);
        }
        // The entries were allocated last, so they are young and need no barrier.
        self.append_all(if is_alike { &[] } else { old });
        vm.heap.write_barrier_range(self.0.as_ptr() as usize, size_of::<HashCell>());
        Ok(())
    }

    /// Appends those of `entries` that are not deleted. There must be room.
    fn append_all(self, entries: &[Entry]) {
        entries.iter().filter(|entry| entry.key != Value::UNDEFINED).for_each(|&entry| _ = self.append(entry));
    }

    pub fn remove(self, vm: &mut Vm, key: Value) -> Result<Option<Value>> {
        let removed = self.position(vm, key)?.and_then(|at| self.remove_at(at));
        self.shrink_if_sparse(vm).map(|()| removed)
    }

    /// Keeps a walk's time, and the memory, in proportion to the pairs that are left.
    #[inline]
    pub fn shrink_if_sparse(self, vm: &mut Vm) -> Result<()> {
        if self.cell().used as usize > self.len() * 8 + 64 && !self.is_iterating() {
            return self.rebuild(vm, self, self.len() * 2);
        }
        Ok(())
    }

    /// Removes the pair at a position from [`Hash::pair_from`], and returns its value.
    pub fn remove_at(self, position: usize) -> Option<Value> {
        let entry = self.entries().get_mut(position).filter(|entry| entry.key != Value::UNDEFINED)?;
        entry.key = Value::UNDEFINED;
        let value = std::mem::take(&mut entry.value);
        self.cell().live -= 1;
        if position == self.cell().first as usize {
            self.cell().first = self.pair_from(0).map_or(self.cell().used, |pair| pair.0 as u32);
        }
        Some(value)
    }

    pub fn clear(self) {
        let cell = self.cell();
        (cell.entries, cell.index) = (ptr::null_mut(), ptr::null_mut());
        (cell.live, cell.first, cell.used, cell.capacity) = (0, 0, 0, 0);
    }

    /// Hashes every key again.
    pub fn rehash(self, vm: &mut Vm) -> Result<()> {
        let fresh = self.empty_copy(vm);
        for (key, value) in self.iter() {
            fresh.insert(vm, key, value)?;
        }
        self.replace_pairs(vm, fresh)
    }
}
