//! Hash storage: entries in insertion order, searched linearly while few and through an index after that.
//!
//! `hash` and `eql?` may be Ruby code that changes the table, so a search starts again if the entries have moved.
//! Nothing here checks for frozenness.

use std::hash::BuildHasher;
use std::ptr;

use monoruby_heap::CellKind;

use super::handle;
use crate::{Class, Header, Kind, Result, ShapeId, Value, Vm, sym};

#[repr(C)]
pub struct HashCell {
    header: Header,
    entries: *mut Entry,
    /// Open addressing over `2 * capacity` buckets, each an entry's position plus one. Null while searches are linear.
    index: *mut u32,
    /// The default value, or the default Proc if the flag says so.
    default: Value,
    live: u32,
    /// Entries before this one are all deleted.
    first: u32,
    used: u32,
    /// Zero or a power of two.
    capacity: u32,
    iterations: u32,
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

impl Vm {
    /// Narrow enough for a `hash` method to give as a fixnum.
    #[inline]
    fn hash_code(&self, contents: impl std::hash::Hash) -> u64 {
        self.hasher.hash_one(contents) >> 2
    }

    #[inline]
    pub fn hash_word(&self, word: u64) -> u64 {
        self.hash_code(word)
    }

    #[inline]
    pub fn hash_bytes(&self, bytes: &[u8]) -> u64 {
        self.hash_code(bytes)
    }

    /// What the key's `hash` gives, calling it only for classes whose answer is not built in.
    #[inline]
    pub fn hash_of(&mut self, key: Value) -> Result<u64> {
        if !key.is_heap() {
            return Ok(self.hash_word(key.bits()));
        }
        match key.as_string() {
            Some(string) if key.shape() == ShapeId::STRING => Ok(self.hash_bytes(string.as_bytes(self))),
            _ => self.hash_of_object(key),
        }
    }

    fn hash_of_object(&mut self, key: Value) -> Result<u64> {
        if let Some(number) = key.as_float() {
            // The two zeros are `eql?`.
            return Ok(self.hash_word(if number == 0.0 { Value::FLOAT_ZERO.bits() } else { number.to_bits() }));
        }
        if let Some(number) = key.as_bignum(self) {
            return Ok(self.hash_code(number));
        }
        if let Some(string) = key.as_string()
            && self.method_of(key, sym!("hash")).is_some_and(|method| method.owner == self.classes.string)
        {
            return Ok(self.hash_bytes(string.as_bytes(self)));
        }
        let hash = self.send(key, sym!("hash"), &[])?;
        let hash = self.to_integer(hash)?;
        hash.as_fixnum().map_or_else(|| self.hash_of(hash), |code| Ok(code as u64))
    }

    /// `eql?`, with identity as a shortcut.
    #[inline]
    pub fn is_eql(&mut self, left: Value, right: Value) -> Result<bool> {
        if left == right || (!left.is_heap() && left != Value::FLOAT_ZERO) {
            return Ok(left == right);
        }
        match (left.as_string(), right.as_string()) {
            (Some(one), Some(other)) if left.shape() == ShapeId::STRING => Ok(one.equals(other)),
            _ => Ok(self.send(left, sym!("eql?"), &[right])?.is_truthy()),
        }
    }

    /// `==`, with identity as a shortcut.
    #[inline]
    pub fn is_equal(&mut self, left: Value, right: Value) -> Result<bool> {
        if left == right || (left.is_fixnum() && right.is_fixnum()) {
            return Ok(left == right);
        }
        Ok(self.send(left, sym!("=="), &[right])?.is_truthy())
    }
}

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

    /// A plain Hash with the same pairs and way of comparing, and no default.
    pub fn copy(self, vm: &mut Vm) -> Result<Hash> {
        let copy = Hash::new(vm);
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
        self.rebuild(vm, other, other.len())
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
        let entries = self.entries().iter().enumerate().skip(position.max(self.cell().first as usize));
        entries.map(|(at, entry)| (at, entry.key, entry.value)).find(|pair| pair.1 != Value::UNDEFINED)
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

    #[inline]
    fn hash_key(self, vm: &mut Vm, key: Value) -> Result<u64> {
        let code = if self.compares_by_identity() { key.bits() } else { vm.hash_of(key)? };
        // A program's own `hash` may vary only in its high bits.
        Ok(vm.hash_word(code))
    }

    #[inline]
    fn find(self, vm: &mut Vm, key: Value, hash: u64) -> Result<Option<usize>> {
        'restart: loop {
            let HashCell { entries, index, capacity, .. } = *self.cell();
            let mask = (capacity as usize * 2).wrapping_sub(1);
            let mut probe = if index.is_null() { 0 } else { hash as usize };
            loop {
                let mut at = probe;
                if !index.is_null() {
                    // SAFETY: the index has `mask + 1` buckets. An empty one gives a position past the end.
                    at = (unsafe { *index.add(probe & mask) } as usize).wrapping_sub(1);
                }
                let Some(&entry) = self.entries().get(at) else { return Ok(None) };
                if entry.key == key && entry.hash == hash {
                    return Ok(Some(at));
                }
                if entry.hash == hash && entry.key != Value::UNDEFINED && !self.compares_by_identity() {
                    let equal = vm.is_eql(key, entry.key)?;
                    if self.cell().entries != entries || self.entries()[at].key != entry.key {
                        continue 'restart;
                    }
                    if equal {
                        return Ok(Some(at));
                    }
                }
                probe = probe.wrapping_add(1);
            }
        }
    }

    #[inline]
    pub fn position(self, vm: &mut Vm, key: Value) -> Result<Option<usize>> {
        if self.is_empty() {
            return Ok(None);
        }
        let hash = self.hash_key(vm, key)?;
        self.find(vm, key, hash)
    }

    /// Ignores the default.
    #[inline]
    pub fn get(self, vm: &mut Vm, key: Value) -> Result<Option<Value>> {
        Ok(self.position(vm, key)?.map(|at| self.entries()[at].value))
    }

    /// Returns the value that the key had. A new String key is copied and frozen.
    pub fn insert(self, vm: &mut Vm, key: Value, value: Value) -> Result<Option<Value>> {
        let hash = self.hash_key(vm, key)?;
        if let Some(at) = self.find(vm, key, hash)? {
            let old = self.entries()[at].value;
            self.set_value_at(vm, at, value);
            return Ok(Some(old));
        }
        if self.is_iterating() {
            return Err(vm.runtime_error("can't add a new key into hash during iteration"));
        }
        let key = match key.as_string() {
            Some(string)
                if !key.is_frozen() && !self.compares_by_identity() && vm.real_class_of(key) == vm.classes.string =>
            {
                string.frozen_copy(vm).value()
            }
            _ => key,
        };
        if self.cell().used == self.cell().capacity {
            self.rebuild(vm, self, (self.len() + self.len() / 2 + 1).max(4))?;
        }
        let entry = self.append(Entry { hash, key, value });
        vm.heap.write_barrier_range(entry as usize, size_of::<Entry>());
        Ok(None)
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
                let mask = cell.capacity as usize * 2 - 1;
                let mut bucket = entry.hash as usize & mask;
                while *cell.index.add(bucket) != 0 {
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

    /// Gives this hash new storage for `room` pairs, filled from `source`.
    fn rebuild(self, vm: &mut Vm, source: Hash, room: usize) -> Result<()> {
        if room == 0 {
            self.clear();
            return Ok(());
        }
        if room > 1 << 30 {
            return Err(vm.no_memory_error());
        }
        let capacity = room.next_power_of_two();
        let entries = vm.try_allocate(CellKind::Words, capacity * size_of::<Entry>() + 1)?.cast().as_ptr();
        let index = match capacity as u32 {
            ..=MAX_LINEAR => ptr::null_mut(),
            _ => vm.try_allocate(CellKind::Bytes, capacity * 2 * size_of::<u32>())?.cast().as_ptr(),
        };
        let old = source.entries();
        self.clear();
        let cell = self.cell();
        (cell.entries, cell.index, cell.capacity) = (entries, index, capacity as u32);
        for &entry in old.iter().filter(|entry| entry.key != Value::UNDEFINED) {
            self.append(entry);
        }
        // Allocating the index may have made the entries old.
        vm.heap.write_barrier_range(entries as usize, self.len() * size_of::<Entry>());
        vm.heap.write_barrier_range(self.0.as_ptr() as usize, size_of::<HashCell>());
        Ok(())
    }

    pub fn remove(self, vm: &mut Vm, key: Value) -> Result<Option<Value>> {
        Ok(self.position(vm, key)?.and_then(|at| self.remove_at(at)))
    }

    /// Removes the pair at a position from [`Hash::pair_from`], and returns its value.
    pub fn remove_at(self, position: usize) -> Option<Value> {
        let entry = self.entries().get_mut(position).filter(|entry| entry.key != Value::UNDEFINED)?;
        entry.key = Value::UNDEFINED;
        let value = std::mem::take(&mut entry.value);
        self.cell().live -= 1;
        self.cell().first = self.pair_from(0).map_or(self.cell().used, |pair| pair.0 as u32);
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
