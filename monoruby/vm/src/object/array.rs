//! Array storage. Nothing here checks for frozenness: builtins do that first.
//!
//! A long slice shares its payload with the array that it came from. Both are then marked `SHARED` and have no
//! capacity, and each copies its elements before its first write. The mark is in the frozen flag's byte, so compiled
//! code finds it with the check that it makes anyway.

use monoruby_heap::{CellKind, Heap};

use super::{SHARED, handle};
use crate::{Class, Header, Kind, Result, ShapeId, Value, Vm};

/// `items` points just past this cell's own fields while the elements fit there, so no access asks where they are.
/// `shift` moves `items` forward.
#[repr(C)]
pub struct ArrayCell {
    pub header: Header,
    pub items: *mut Value,
    /// Both counts are fixnums, so that compiled code compares an index with them as it is.
    pub length: Value,
    pub capacity: Value,
}

handle!(Array(ArrayCell), Array, as_array);

const HAS_FRONT_ROOM: u8 = 1;
/// Copying fewer elements than this costs little more than sharing them.
const MIN_SHARED: usize = 128;
const WORD: usize = size_of::<Value>();

impl ArrayCell {
    pub const MAX_INLINE: usize = 27;

    /// The size of a cell with room for `wanted` elements, and the room that it really has. An empty literal is
    /// usually filled next, so it gets some.
    pub const fn layout(wanted: usize) -> (usize, usize) {
        let wanted = if wanted == 0 { 3 } else { wanted };
        let size = Heap::cell_size(size_of::<ArrayCell>() + wanted * WORD);
        (size, (size - size_of::<ArrayCell>()) / WORD)
    }
}

impl Array {
    pub const MAX_LENGTH: usize = (Value::FIXNUM_MAX as usize) / 4;

    #[inline]
    pub fn new(vm: &mut Vm) -> Array {
        Array::inline(vm, ShapeId::ARRAY, 0)
    }

    pub fn with_class(vm: &mut Vm, class: Class) -> Array {
        let shape = vm.instance_shape(class, Kind::Array);
        Array::inline(vm, shape, 0)
    }

    #[inline]
    pub(crate) fn inline(vm: &mut Vm, shape: ShapeId, wanted: usize) -> Array {
        let (size, capacity) = ArrayCell::layout(wanted);
        let array = Array(vm.allocate_object(CellKind::Object, shape, size));
        let cell = array.cell();
        cell.items = array.0.as_ptr().wrapping_add(1).cast();
        cell.length = Value::fixnum(0);
        cell.capacity = Value::fixnum(capacity as i64);
        array
    }

    #[inline]
    pub fn with_capacity(vm: &mut Vm, capacity: usize) -> Result<Array> {
        Array::to_fill(vm, capacity, 0)
    }

    /// The caller writes the first `filled` elements before it allocates again.
    #[inline]
    fn to_fill(vm: &mut Vm, capacity: usize, filled: usize) -> Result<Array> {
        if capacity <= ArrayCell::MAX_INLINE {
            return Ok(Array::inline(vm, ShapeId::ARRAY, capacity));
        }
        let array = Array::inline(vm, ShapeId::ARRAY, 1);
        array.reallocate_to_fill(vm, 0, capacity, filled)?;
        Ok(array)
    }

    #[inline]
    pub fn from_slice(vm: &mut Vm, items: &[Value]) -> Result<Array> {
        let array = Array::to_fill(vm, items.len(), items.len())?;
        // SAFETY: there is room for them, and new storage needs no barrier.
        unsafe { array.cell().items.copy_from_nonoverlapping(items.as_ptr(), items.len()) };
        array.set_len(items.len());
        Ok(array)
    }

    /// The elements in a range of one array, and then those in a range of another.
    #[inline]
    pub fn joining(vm: &mut Vm, parts: [(Array, std::ops::Range<usize>); 2]) -> Result<Array> {
        let [first, second] = parts.map(|(array, range)| &array.unguarded_slice()[range]);
        let length = first.len() + second.len();
        let array = Array::to_fill(vm, length, length)?;
        // SAFETY: there is room for them, and new storage needs no barrier.
        unsafe {
            array.cell().items.copy_from_nonoverlapping(first.as_ptr(), first.len());
            array.cell().items.add(first.len()).copy_from_nonoverlapping(second.as_ptr(), second.len());
        }
        array.set_len(length);
        Ok(array)
    }

    /// An array whose element at each index is what `element` gives for it.
    #[inline]
    pub fn from_fn(vm: &mut Vm, length: usize, mut element: impl FnMut(usize) -> Value) -> Result<Array> {
        let array = Array::to_fill(vm, length, length)?;
        let items = array.cell().items;
        for index in 0..length {
            // SAFETY: there is room, and the storage stays new because `element` cannot allocate.
            unsafe { items.add(index).write(element(index)) };
        }
        array.set_len(length);
        Ok(array)
    }

    /// A plain Array with the same elements.
    #[inline]
    pub fn copy(self, vm: &mut Vm) -> Result<Array> {
        Array::from_slice(vm, self.unguarded_slice())
    }

    pub fn reversed(self, vm: &mut Vm) -> Result<Array> {
        let items = self.unguarded_slice();
        Array::from_fn(vm, items.len(), |index| items[items.len() - 1 - index])
    }

    pub fn without_nils(self, vm: &mut Vm) -> Result<Array> {
        let array = Array::with_capacity(vm, self.len())?;
        let (items, mut kept) = (array.cell().items, 0);
        for &item in self.unguarded_slice() {
            // SAFETY: there is room for every element, and new storage needs no barrier.
            unsafe { items.add(kept).write(item) };
            kept += usize::from(!item.is_nil());
        }
        array.set_len(kept);
        Ok(array)
    }

    /// An array of a few values, such as a pair.
    #[inline]
    pub fn of<const N: usize>(vm: &mut Vm, items: [Value; N]) -> Array {
        const { assert!(N <= ArrayCell::MAX_INLINE) };
        Array::of_few(vm, items.into_iter())
    }

    /// Takes at most [`ArrayCell::MAX_INLINE`] items.
    #[inline]
    pub(crate) fn of_few(vm: &mut Vm, items: impl ExactSizeIterator<Item = Value>) -> Array {
        let length = items.len().min(ArrayCell::MAX_INLINE);
        let array = Array::inline(vm, ShapeId::ARRAY, length);
        // SAFETY: there is room for them, and a new cell needs no barrier.
        (0..length).zip(items).for_each(|(at, item)| unsafe { array.cell().items.add(at).write(item) });
        array.set_len(length);
        array
    }

    /// A new Array of the elements in `range`, clamped to the length. Many are shared, not copied.
    #[inline]
    pub fn copy_range(self, vm: &mut Vm, range: std::ops::Range<usize>) -> Result<Array> {
        let end = range.end.min(self.len());
        let items = &self.unguarded_slice()[range.start.min(end)..end];
        // Sharing makes this array's next write copy all of it, so a small part is copied instead.
        if items.len() < MIN_SHARED || (items.len() < self.len() / 2 && !self.is_shared()) {
            return Array::from_slice(vm, items);
        }
        let part = Array::inline(vm, ShapeId::ARRAY, 1);
        part.share(vm, self, items);
        Ok(part)
    }

    /// Takes on the elements of `other`. Many are shared, not copied.
    pub fn replace(self, vm: &mut Vm, other: Array) -> Result<()> {
        if other.len() >= MIN_SHARED {
            self.share(vm, other, other.unguarded_slice());
        } else if other != self {
            self.truncate(0);
            self.concat(vm, other)?;
        }
        Ok(())
    }

    /// `items` are elements of `owner`.
    fn share(self, vm: &Vm, owner: Array, items: &[Value]) {
        for array in [self, owner] {
            let cell = array.cell();
            cell.header.frozen |= SHARED;
            (cell.header.flags, cell.capacity) = (0, Value::fixnum(0));
        }
        self.cell().items = items.as_ptr().cast_mut();
        self.set_len(items.len());
        vm.heap.write_barrier(&raw const self.cell().items as usize);
    }

    #[inline]
    fn is_shared(self) -> bool {
        self.cell().header.frozen & SHARED != 0
    }

    /// Makes the elements this array's own.
    #[inline]
    fn unshare(self, vm: &mut Vm) -> Result<()> {
        if self.is_shared() { self.reallocate(vm, 0, self.len()) } else { Ok(()) }
    }

    #[inline]
    pub fn len(self) -> usize {
        (self.cell().length.bits() >> 1) as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn capacity(self) -> usize {
        (self.cell().capacity.bits() >> 1) as usize
    }

    #[inline]
    fn set_len(self, length: usize) {
        self.cell().length = Value::fixnum(length as i64);
    }

    /// Survives allocation, as a payload is traced by itself, but goes stale if the array changes.
    #[inline]
    pub(crate) fn unguarded_slice<'a>(self) -> &'a [Value] {
        // SAFETY: the first `len` elements are initialised.
        unsafe { std::slice::from_raw_parts(self.cell().items, self.len()) }
    }

    #[inline]
    pub fn as_slice(self, _vm: &Vm) -> &[Value] {
        self.unguarded_slice()
    }

    /// For rearranging or overwriting many elements: the write barrier is taken for all of `range`.
    #[inline]
    pub fn slice_mut(self, vm: &mut Vm, range: std::ops::Range<usize>) -> Result<&mut [Value]> {
        self.unshare(vm)?;
        // SAFETY: the first `len` elements are initialised, and the borrow of the VM makes this the only view.
        let items = unsafe { &mut std::slice::from_raw_parts_mut(self.cell().items, self.len())[range] };
        vm.heap.write_barrier_range(items.as_ptr() as usize, size_of_val(items));
        Ok(items)
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<Value> {
        self.unguarded_slice().get(index).copied()
    }

    /// `array[index]`: counts a negative index from the end, and gives nil outside the array.
    #[inline]
    pub fn at(self, index: i64) -> Value {
        let index = if index < 0 { index + self.len() as i64 } else { index };
        self.get(index as usize).unwrap_or_default()
    }

    /// Reads the length anew for each element, so the array may change meanwhile.
    pub fn iter(self) -> impl Iterator<Item = Value> {
        (0..).map_while(move |index| self.get(index))
    }

    /// Pads with nil if `index` is past the end.
    #[inline]
    pub fn set(self, vm: &mut Vm, index: usize, value: Value) -> Result<()> {
        if index >= self.len() {
            self.resize(vm, index.saturating_add(1), Value::NIL)?;
        }
        self.unshare(vm)?;
        // SAFETY: the index is below the length.
        unsafe { vm.store(self.cell().items.add(index), value) };
        Ok(())
    }

    #[inline]
    pub fn push(self, vm: &mut Vm, value: Value) -> Result<()> {
        self.reserve(vm, 1)?;
        let length = self.len();
        // SAFETY: there is room for one more.
        unsafe { vm.store(self.cell().items.add(length), value) };
        self.set_len(length + 1);
        Ok(())
    }

    #[inline]
    pub fn pop(self) -> Option<Value> {
        let last = self.unguarded_slice().last().copied()?;
        self.truncate(self.len() - 1);
        Some(last)
    }

    #[inline]
    pub fn truncate(self, length: usize) {
        self.set_len(length.min(self.len()));
    }

    /// Also lets go of the elements, since the collector scans a payload past the length.
    pub fn clear(self) {
        if !self.is_shared() {
            // SAFETY: these slots are this array's own, and zero is no reference.
            unsafe { self.cell().items.write_bytes(0, self.len()) };
        }
        self.set_len(0);
    }

    /// Drops up to `count` elements from the front in constant time.
    #[inline]
    pub fn drop_front(self, count: usize) {
        if count >= self.len() {
            return self.set_len(0);
        }
        self.set_len(self.len() - count);
        if self.is_shared() {
            self.cell().items = self.cell().items.wrapping_add(count);
        } else {
            self.move_start(count as isize);
        }
    }

    fn move_start(self, by: isize) {
        let room = self.front_room().wrapping_add_signed(by);
        let capacity = self.capacity() as i64 - by as i64;
        let cell = self.cell();
        cell.items = cell.items.wrapping_offset(by);
        cell.capacity = Value::fixnum(capacity);
        self.set_front_room(room);
    }

    #[inline]
    pub fn reserve(self, vm: &mut Vm, extra: usize) -> Result<()> {
        if self.len().saturating_add(extra) <= self.capacity() { Ok(()) } else { self.grow(vm, extra) }
    }

    #[cold]
    fn grow(self, vm: &mut Vm, extra: usize) -> Result<()> {
        let length = self.len();
        let growth = if length < 1 << 16 { length.max(4) } else { length / 2 };
        self.reallocate(vm, 0, length.saturating_add(extra.max(growth)))
    }

    /// Moves the elements to a payload with room for `front` before them and `capacity` from their start.
    fn reallocate(self, vm: &mut Vm, front: usize, capacity: usize) -> Result<()> {
        self.reallocate_to_fill(vm, front, capacity, if front == 0 { self.len() } else { 0 })
    }

    fn reallocate_to_fill(self, vm: &mut Vm, front: usize, capacity: usize, filled: usize) -> Result<()> {
        if capacity > Array::MAX_LENGTH {
            return Err(vm.argument_error("array size too big"));
        }
        // A spare word keeps an end pointer inside the payload.
        let size = Heap::cell_size((front + capacity + 1) * WORD);
        let payload = vm.try_allocate_to_fill(CellKind::Words, size, filled * WORD)?.cast::<Value>().as_ptr();
        let cell = self.cell();
        // SAFETY: the payload has room for the elements after `front`.
        unsafe {
            payload.add(front).copy_from_nonoverlapping(cell.items, self.len());
            cell.items = payload.add(front);
        }
        cell.capacity = Value::fixnum((size / WORD - 1 - front) as i64);
        cell.header.frozen &= !SHARED;
        self.set_front_room(front);
        vm.heap.write_barrier(&raw const cell.items as usize);
        Ok(())
    }

    /// Truncates, or pads with `filler`.
    pub fn resize(self, vm: &mut Vm, length: usize, filler: Value) -> Result<()> {
        let old = self.len();
        if length <= old {
            self.set_len(length);
            return Ok(());
        }
        self.reserve(vm, length - old)?;
        self.set_len(length);
        self.slice_mut(vm, old..length)?.fill(filler);
        Ok(())
    }

    #[inline]
    pub fn extend_from_slice(self, vm: &mut Vm, items: &[Value]) -> Result<()> {
        self.reserve(vm, items.len())?;
        let old = self.len();
        self.set_len(old + items.len());
        self.slice_mut(vm, old..old + items.len())?.copy_from_slice(items);
        Ok(())
    }

    /// Appends the elements of `other`, which may be this array.
    pub fn concat(self, vm: &mut Vm, other: Array) -> Result<()> {
        self.extend_from_slice(vm, other.unguarded_slice())
    }

    /// As [`Array::concat`], with part of `other`.
    pub fn push_part(self, vm: &mut Vm, other: Array, range: std::ops::Range<usize>) -> Result<()> {
        self.extend_from_slice(vm, &other.unguarded_slice()[range])
    }

    /// Replaces `count` elements at `start` with `items`. Both are clamped to the length. Takes amortised constant
    /// time for each item at either end.
    pub fn splice(self, vm: &mut Vm, start: usize, count: usize, items: &[Value]) -> Result<()> {
        let old = self.len();
        let start = start.min(old);
        let end = start + count.min(old - start);
        let length = old - (end - start) + items.len();
        if end == old && items.is_empty() {
            self.set_len(length);
        } else if length < old && start < old - end {
            // The elements before the gap are the fewer, so they are the ones to move.
            if start > 0 {
                self.slice_mut(vm, 0..end)?.copy_within(..start, old - length);
            }
            self.drop_front(old - length);
        } else if start == 0 && length > old && old > 16 {
            self.extend_front(vm, length - old)?;
        } else if length != old {
            self.reserve(vm, length.saturating_sub(old))?;
            self.set_len(length.max(old));
            self.slice_mut(vm, start..length.max(old))?.copy_within(end - start..old - start, items.len());
            self.set_len(length);
        }
        if !items.is_empty() {
            self.slice_mut(vm, start..start + items.len())?.copy_from_slice(items);
        }
        Ok(())
    }

    /// As [`Array::splice`], with the elements of `other`, which may be this array.
    pub fn splice_array(self, vm: &mut Vm, start: usize, count: usize, other: Array) -> Result<()> {
        let other = if other == self { other.copy(vm)? } else { other };
        self.splice(vm, start, count, other.unguarded_slice())
    }

    fn extend_front(self, vm: &mut Vm, count: usize) -> Result<()> {
        if self.front_room() < count {
            self.reallocate(vm, count + self.len(), self.capacity().clamp(self.len(), self.len() * 2))?;
        }
        self.move_start(-(count as isize));
        self.set_len(self.len() + count);
        Ok(())
    }

    /// Free words before the first element. If there are any, the nearest holds their number.
    fn front_room(self) -> usize {
        if self.cell().header.flags & HAS_FRONT_ROOM == 0 {
            return 0;
        }
        // SAFETY: the flag says that this word is in the payload.
        (unsafe { *self.cell().items.sub(1) }.bits() >> 1) as usize
    }

    fn set_front_room(self, room: usize) {
        self.cell().header.flags = if room == 0 { 0 } else { HAS_FRONT_ROOM };
        if room > 0 {
            // SAFETY: there is at least one free word before the first element.
            unsafe { *self.cell().items.sub(1) = Value::fixnum(room as i64) };
        }
    }
}
