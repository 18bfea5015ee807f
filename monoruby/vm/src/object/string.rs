//! String storage: bytes, an encoding and a cached code range. Nothing here checks for frozenness.

use monoruby_heap::{CellKind, Heap};

use super::handle;
use crate::symbol::Probe;
use crate::{Class, CodeRange, Encoding, Header, Kind, Result, ShapeId, Symbol, Value, Vm};

/// `bytes` points just past this cell's own fields while they fit there. A capacity of 0 means that the bytes are
/// shared or static, and must be copied before a write. A pointer into a payload keeps all of it alive.
#[repr(C)]
pub struct StringCell {
    pub header: Header,
    pub bytes: *mut u8,
    pub length: usize,
    pub capacity: usize,
}

handle!(RString(StringCell), String, as_string);

const MAX_INLINE: usize = 87;
const MAX_KEPT_CAPACITY: usize = 64 << 10;

/// Where empty strings point. `memcmp` of no bytes at an unmapped address takes some processors over 100 ns.
static NO_BYTES: [u8; 32] = [0; 32];

/// A call of `memcpy` costs more than copying a few bytes does.
///
/// # Safety
/// `to` has room for the bytes, and does not overlap them.
#[inline(always)]
unsafe fn copy_bytes(bytes: &[u8], to: *mut u8) {
    let (from, length) = (bytes.as_ptr(), bytes.len());
    // SAFETY: each piece lies within the first `length` bytes of both.
    let copy = |at: usize, count: usize| unsafe { to.add(at).copy_from_nonoverlapping(from.add(at), count) };
    match length {
        17.. => copy(0, length),
        8.. => [0, length - 8].into_iter().for_each(|at| copy(at, 8)),
        4.. => [0, length - 4].into_iter().for_each(|at| copy(at, 4)),
        1.. => [0, length / 2, length - 1].into_iter().for_each(|at| copy(at, 1)),
        0 => {}
    }
}

/// Most strings that are compared are short, or differ at once.
#[inline(always)]
fn same_bytes(one: &[u8], other: &[u8]) -> bool {
    fn same_ends<const N: usize>(one: &[u8], other: &[u8]) -> bool {
        one.first_chunk::<N>() == other.first_chunk() && one.last_chunk::<N>() == other.last_chunk()
    }
    one.len() == other.len()
        && match one.len() {
            17.. => std::ptr::eq(one, other) || one == other,
            8.. => same_ends::<8>(one, other),
            4.. => same_ends::<4>(one, other),
            2.. => same_ends::<2>(one, other),
            _ => one.first() == other.first(),
        }
}

impl RString {
    /// A UTF-8 string of text that the runtime made, such as a message.
    pub fn new(vm: &mut Vm, text: &str) -> RString {
        RString::from_bytes(vm, text.as_bytes(), Encoding::UTF_8).unwrap_or_else(|_| crate::out_of_memory())
    }

    #[inline]
    pub fn from_bytes(vm: &mut Vm, bytes: &[u8], encoding: Encoding) -> Result<RString> {
        let string = RString::with_capacity(vm, bytes.len(), encoding)?;
        string.push_bytes(vm, bytes)?;
        Ok(string)
    }

    /// Copies nothing until it is changed.
    #[inline]
    pub fn from_static(vm: &mut Vm, bytes: &'static [u8], encoding: Encoding) -> RString {
        let string = RString::empty(vm, ShapeId::STRING, 0, encoding);
        string.share(bytes);
        string
    }

    #[inline]
    pub fn from_symbol(vm: &mut Vm, symbol: Symbol) -> RString {
        let name = RString::from_static(vm, symbol.bytes(), symbol.encoding());
        name.set_code_range(symbol.code_range());
        name
    }

    #[inline]
    pub fn with_capacity(vm: &mut Vm, capacity: usize, encoding: Encoding) -> Result<RString> {
        if capacity <= MAX_INLINE {
            return Ok(RString::empty(vm, ShapeId::STRING, capacity + 1, encoding));
        }
        let string = RString::empty(vm, ShapeId::STRING, 0, encoding);
        string.reallocate(vm, capacity)?;
        Ok(string)
    }

    pub fn with_class(vm: &mut Vm, class: Class) -> RString {
        let shape = vm.instance_shape(class, Kind::String);
        RString::empty(vm, shape, 0, Encoding::BINARY)
    }

    /// One byte of any room is spare, to keep an end pointer inside the cell.
    #[inline(always)]
    fn empty(vm: &mut Vm, shape: ShapeId, room: usize, encoding: Encoding) -> RString {
        let size = Heap::cell_size(size_of::<StringCell>() + room);
        let string = RString(vm.allocate_object(CellKind::Object, shape, size));
        let cell = string.cell();
        cell.header.encoding = encoding;
        cell.bytes = if room == 0 { NO_BYTES.as_ptr().cast_mut() } else { string.0.as_ptr().wrapping_add(1).cast() };
        cell.capacity = (size - size_of::<StringCell>()).saturating_sub(1);
        string
    }

    #[inline]
    fn share(self, bytes: &[u8]) {
        let cell = self.cell();
        let start = if bytes.is_empty() { NO_BYTES.as_ptr() } else { bytes.as_ptr() };
        (cell.bytes, cell.length, cell.capacity) = (start.cast_mut(), bytes.len(), 0);
    }

    /// A new String of these bytes. A long one shares them, and a part of an ASCII string is known to be ASCII.
    #[inline]
    pub fn substring(self, vm: &mut Vm, range: std::ops::Range<usize>) -> RString {
        let bytes = &self.unguarded_bytes()[range.clone()];
        let whole = bytes.len() == self.len();
        let part = if bytes.len() > MAX_INLINE {
            self.long_part(vm, bytes)
        } else {
            let part = RString::empty(vm, ShapeId::STRING, bytes.len() + 1, self.encoding());
            // SAFETY: the new cell has room for them.
            unsafe { copy_bytes(bytes, part.cell().bytes) };
            part.cell().length = bytes.len();
            part
        };
        part.set_code_range(match self.known_code_range() {
            CodeRange::Valid if !whole && bytes.len() > MAX_INLINE => self.range_of_valid_part(range),
            known if whole || known == CodeRange::Ascii => known,
            _ => CodeRange::Unknown,
        });
        part
    }

    /// Whole characters of valid UTF-8 are valid, which spares a loop that eats a string from validating each rest.
    /// This string must be valid.
    #[inline]
    pub fn range_of_valid_part(self, range: std::ops::Range<usize>) -> CodeRange {
        let bytes = self.unguarded_bytes();
        let is_boundary = |at: usize| bytes.get(at).is_none_or(|byte| byte & 0xc0 != 0x80);
        if self.encoding() != Encoding::UTF_8 || !is_boundary(range.start) || !is_boundary(range.end) {
            return CodeRange::Unknown;
        }
        if bytes[range].is_ascii() { CodeRange::Ascii } else { CodeRange::Valid }
    }

    /// Sharing makes this string's next write copy all of it, so a small part of a writable string is copied instead.
    fn long_part(self, vm: &mut Vm, bytes: &[u8]) -> RString {
        if self.cell().capacity != 0
            && bytes.len() < self.len() / 2
            && let Ok(copy) = RString::from_bytes(vm, bytes, self.encoding())
        {
            return copy;
        }
        let part = RString::empty(vm, ShapeId::STRING, 0, self.encoding());
        self.cell().capacity = 0;
        part.share(bytes);
        part
    }

    /// A copy that is about to be changed, with room for `extra` more bytes.
    #[inline]
    pub fn writable_copy(self, vm: &mut Vm, extra: usize) -> Result<RString> {
        let copy = RString::with_capacity(vm, self.len().saturating_add(extra), self.encoding())?;
        copy.push_part(vm, self, 0..self.len())?;
        copy.set_code_range(self.known_code_range());
        Ok(copy)
    }

    /// An unfrozen plain String with the same contents.
    #[inline]
    pub fn copy(self, vm: &mut Vm) -> RString {
        if self.cell().capacity != 0 {
            return self.substring(vm, 0..self.len());
        }
        let copy = RString::empty(vm, ShapeId::STRING, 0, self.encoding());
        copy.share(self.unguarded_bytes());
        copy.set_code_range(self.known_code_range());
        copy
    }

    /// The cell that [`Vm::copy_string_literal`] makes from this literal, if it is always the same.
    pub fn words_of_literal_copy(self) -> Option<[u64; 5]> {
        let range = self.code_range();
        let StringCell { header, bytes, length, capacity } = &*self.cell();
        let traits = [0, header.flags & super::chilled::CHILLED, header.encoding.0, range as u8];
        let first = u64::from(ShapeId::STRING.bits()) | u64::from(u32::from_le_bytes(traits)) << 32;
        (*capacity == 0).then_some([first, 0, *bytes as u64, *length as u64, 0])
    }

    /// This string if it is frozen, and otherwise a frozen copy.
    #[inline]
    pub fn frozen_copy(self, vm: &mut Vm) -> RString {
        let copy = if self.value().is_frozen() { self } else { self.copy(vm) };
        copy.value().freeze();
        copy
    }

    /// Takes on the contents and encoding of `other`, sharing its bytes.
    pub fn replace(self, vm: &mut Vm, other: RString) {
        other.cell().capacity = 0;
        self.share(other.unguarded_bytes());
        self.cell().header.encoding = other.encoding();
        self.set_code_range(other.known_code_range());
        vm.heap.write_barrier(&raw const self.cell().bytes as usize);
    }

    #[inline]
    pub fn len(self) -> usize {
        self.cell().length
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub(crate) fn unguarded_bytes<'a>(self) -> &'a [u8] {
        // SAFETY: the first `length` bytes are initialised.
        unsafe { std::slice::from_raw_parts(self.cell().bytes, self.len()) }
    }

    #[inline]
    pub fn as_bytes(self, _vm: &Vm) -> &[u8] {
        self.unguarded_bytes()
    }

    /// Forgets the code range.
    #[inline]
    pub fn as_bytes_mut(self, vm: &mut Vm) -> Result<&mut [u8]> {
        self.reserve(vm, 0)?;
        self.set_code_range(CodeRange::Unknown);
        // SAFETY: the bytes are now this string's own, and the borrow of the VM makes this the only view.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.cell().bytes, self.len()) })
    }

    pub fn to_string_lossy(self) -> String {
        String::from_utf8_lossy(self.unguarded_bytes()).into_owned()
    }

    pub fn to_symbol(self) -> Symbol {
        Symbol::from_bytes(self.unguarded_bytes(), self.encoding())
    }

    #[inline]
    pub fn encoding(self) -> Encoding {
        self.cell().header.encoding
    }

    /// Forgets the code range.
    #[inline]
    pub fn set_encoding(self, encoding: Encoding) {
        self.cell().header.encoding = encoding;
        self.set_code_range(CodeRange::Unknown);
    }

    #[inline]
    pub fn known_code_range(self) -> CodeRange {
        self.cell().header.code_range
    }

    #[inline]
    pub fn set_code_range(self, range: CodeRange) {
        self.cell().header.code_range = range;
    }

    /// Scans the bytes if the range is not known.
    #[inline]
    pub fn code_range(self) -> CodeRange {
        if self.known_code_range() == CodeRange::Unknown {
            self.set_code_range(self.encoding().scan(self.unguarded_bytes()));
        }
        self.known_code_range()
    }

    #[inline]
    pub fn is_ascii(self) -> bool {
        self.code_range() == CodeRange::Ascii
    }

    /// `==`: the same bytes, in encodings that read them alike.
    #[inline]
    pub fn equals(self, other: RString) -> bool {
        same_bytes(self.unguarded_bytes(), other.unguarded_bytes())
            && (self.encoding() == other.encoding() || self.is_empty() || (self.is_ascii() && other.is_ascii()))
    }

    /// Makes the bytes this string's own, with room for `extra` more.
    #[inline]
    pub fn reserve(self, vm: &mut Vm, extra: usize) -> Result<()> {
        let wanted = self.len().saturating_add(extra);
        if wanted <= self.cell().capacity {
            return Ok(());
        }
        self.reallocate(vm, if extra == 0 { wanted } else { wanted.max(self.len() * 2).max(31) })
    }

    #[cold]
    fn reallocate(self, vm: &mut Vm, capacity: usize) -> Result<()> {
        if capacity > Value::FIXNUM_MAX as usize {
            return Err(vm.argument_error("string size too big"));
        }
        let size = Heap::cell_size(capacity + 1);
        let payload = vm.try_allocate_to_fill(CellKind::Bytes, size, self.len())?.as_ptr();
        let cell = self.cell();
        // SAFETY: the payload is at least as long as the string.
        unsafe { payload.copy_from_nonoverlapping(cell.bytes, cell.length) };
        (cell.bytes, cell.capacity) = (payload, size - 1);
        vm.heap.write_barrier(&raw const cell.bytes as usize);
        Ok(())
    }

    /// Appends without regard to encodings, and forgets the code range.
    #[inline]
    pub fn push_bytes(self, vm: &mut Vm, bytes: &[u8]) -> Result<()> {
        self.reserve(vm, bytes.len())?;
        let cell = self.cell();
        // SAFETY: there is room. If `bytes` were this string's, they lie before the end or in its old payload.
        unsafe { copy_bytes(bytes, cell.bytes.add(cell.length)) };
        cell.length += bytes.len();
        self.set_code_range(CodeRange::Unknown);
        Ok(())
    }

    /// As [`RString::push_bytes`], with part of `other`, which may be this string.
    #[inline]
    pub fn push_part(self, vm: &mut Vm, other: RString, range: std::ops::Range<usize>) -> Result<()> {
        self.push_bytes(vm, &other.unguarded_bytes()[range])
    }

    /// Drops the bytes on both sides of `range`, and moves none.
    #[inline]
    pub fn keep_only(self, range: std::ops::Range<usize>) {
        let length = self.unguarded_bytes()[range.clone()].len();
        self.set_code_range(match self.known_code_range() {
            CodeRange::Ascii => CodeRange::Ascii,
            CodeRange::Valid if range.start > 0 => self.range_of_valid_part(range.clone()),
            _ => CodeRange::Unknown,
        });
        let cell = self.cell();
        cell.bytes = cell.bytes.wrapping_add(range.start);
        (cell.length, cell.capacity) = (length, cell.capacity.saturating_sub(range.start));
    }

    /// Puts all of `other`, which may be this string, in place of `range`. Forgets the code range.
    pub fn splice(self, vm: &mut Vm, range: std::ops::Range<usize>, other: RString) -> Result<()> {
        let other = if other == self { other.copy(vm) } else { other };
        let (length, end) = (self.len(), range.start + other.len());
        if range.start == 0 && other.len() <= range.end {
            self.keep_only(range.end - other.len()..length);
        } else if end != range.end {
            let new_length = length - range.end + end;
            self.resize(vm, length.max(new_length))?;
            self.as_bytes_mut(vm)?.copy_within(range.end..length, end);
            self.resize(vm, new_length)?;
        }
        if !other.is_empty() {
            self.as_bytes_mut(vm)?[range.start..end].copy_from_slice(other.unguarded_bytes());
        }
        self.set_code_range(CodeRange::Unknown);
        Ok(())
    }

    /// Appends a byte `count` times, and forgets the code range.
    #[inline]
    pub fn push_repeated(self, vm: &mut Vm, byte: u8, count: usize) -> Result<()> {
        self.reserve(vm, count)?;
        // SAFETY: there is room for `count` more.
        unsafe { self.cell().bytes.add(self.len()).write_bytes(byte, count) };
        self.cell().length += count;
        self.set_code_range(CodeRange::Unknown);
        Ok(())
    }

    /// Empties it. Room of a modest size stays, for a buffer that is filled again.
    pub fn clear(self) {
        if !(1..=MAX_KEPT_CAPACITY).contains(&self.cell().capacity) {
            self.share(b"");
        }
        self.cell().length = 0;
        self.set_code_range(CodeRange::Unknown);
    }

    /// Truncates, or pads with zeros. Forgets the code range.
    pub fn resize(self, vm: &mut Vm, length: usize) -> Result<()> {
        if let Some(extra @ 1..) = length.checked_sub(self.len()) {
            self.push_repeated(vm, 0, extra)?;
        }
        self.cell().length = length;
        self.set_code_range(CodeRange::Unknown);
        Ok(())
    }
}

impl Vm {
    /// The frozen String that literals with these contents share, if any has been loaded.
    pub fn existing_string_literal(&self, like: RString) -> Option<RString> {
        self.string_literals.get(&Probe(like.as_bytes(self), like.encoding())).copied()
    }
}
