//! A source of bytes. No length in the data is trusted: memory grows only with what has really been read.

use monoruby_vm::{Encoding, FromValue, RString, Raised, Result, Value, Vm, sym};

/// The most that a stream is asked for at once.
const CHUNK: usize = 1 << 16;

pub struct Input {
    buffer: RString,
    position: usize,
    /// Where more comes from. It is read no further than the value's end, since another may follow it.
    stream: Option<Value>,
    /// How many items have been announced and not yet begun. Each has at least one byte, so it is safe to read ahead.
    pending: usize,
}

#[cold]
fn too_short(vm: &mut Vm) -> Raised {
    vm.argument_error("marshal data too short")
}

impl Input {
    /// A hook may change `data` meanwhile.
    pub fn of_string(vm: &mut Vm, data: RString) -> Input {
        Input { buffer: data.copy(vm), position: 0, stream: None, pending: 0 }
    }

    pub fn of_stream(vm: &mut Vm, stream: Value) -> Input {
        let buffer = RString::from_static(vm, b"", Encoding::BINARY);
        Input { buffer, position: 0, stream: Some(stream), pending: 0 }
    }

    #[inline]
    fn buffered(&self) -> usize {
        self.buffer.len() - self.position
    }

    /// Moves past `count` bytes, and says where in the buffer they are.
    #[inline]
    fn advance(&mut self, vm: &mut Vm, count: usize) -> Result<std::ops::Range<usize>> {
        if self.buffered() < count {
            self.refill(vm, count)?;
        }
        self.position += count;
        Ok(self.position - count..self.position)
    }

    #[cold]
    fn refill(&mut self, vm: &mut Vm, count: usize) -> Result<()> {
        let stream = self.stream.ok_or_else(|| too_short(vm))?;
        self.buffer.keep_only(std::mem::take(&mut self.position)..self.buffer.len());
        while self.buffered() < count {
            let wanted = (count - self.buffered() + self.pending).min(CHUNK);
            let chunk = vm.send(stream, sym!("read"), &[Value::fixnum(wanted as i64)])?;
            let chunk = chunk.non_nil().map(|chunk| RString::from_value(vm, chunk)).transpose()?;
            let chunk = chunk.filter(|chunk| chunk.len() >= wanted.min(count - self.buffered()));
            let chunk = chunk.ok_or_else(|| too_short(vm))?;
            self.buffer.push_part(vm, chunk, 0..chunk.len())?;
        }
        Ok(())
    }

    #[inline]
    pub fn byte(&mut self, vm: &mut Vm) -> Result<u8> {
        if let Some(&byte) = self.buffer.as_bytes(vm).get(self.position) {
            self.position += 1;
            return Ok(byte);
        }
        self.unbuffered_byte(vm)
    }

    #[cold]
    fn unbuffered_byte(&mut self, vm: &mut Vm) -> Result<u8> {
        let Some(stream) = self.stream.filter(|_| self.pending == 0) else { return Ok(self.bytes(vm, 1)?[0]) };
        match vm.send(stream, sym!("getbyte"), &[])?.non_nil() {
            Some(byte) => Ok(i64::from_value(vm, byte)? as u8),
            None => {
                let class = vm.class_named("EOFError").unwrap_or(vm.classes.io_error);
                Err(vm.error(class, "end of file reached"))
            }
        }
    }

    #[inline]
    pub fn bytes<'vm>(&mut self, vm: &'vm mut Vm, count: usize) -> Result<&'vm [u8]> {
        let range = self.advance(vm, count)?;
        Ok(&self.buffer.as_bytes(vm)[range])
    }

    #[inline]
    pub fn long(&mut self, vm: &mut Vm) -> Result<i64> {
        let first = i64::from(self.byte(vm)? as i8);
        if first == 0 || first.abs() > 4 {
            return Ok(first - first.signum() * 5);
        }
        // The bytes that are left out are copies of the sign.
        let bytes = self.bytes(vm, first.unsigned_abs() as usize)?;
        Ok(bytes.iter().rev().fold(first >> 63, |number, &byte| number << 8 | i64::from(byte)))
    }

    #[inline]
    pub fn count(&mut self, vm: &mut Vm) -> Result<usize> {
        usize::try_from(self.long(vm)?).map_err(|_| vm.argument_error("negative size in marshal data"))
    }

    /// A count, and then that many bytes as a binary String.
    pub fn string(&mut self, vm: &mut Vm) -> Result<RString> {
        let count = self.count(vm)?;
        let range = self.advance(vm, count)?;
        let string = RString::with_capacity(vm, count, Encoding::BINARY)?;
        string.push_part(vm, self.buffer, range).map(|()| string)
    }

    /// Notes that this many items follow, and says how many of them it is safe to make room for.
    pub fn announce(&mut self, count: usize) -> usize {
        let room = self.buffered().saturating_sub(self.pending);
        self.pending += count;
        count.min(room)
    }

    #[inline]
    pub fn begin_item(&mut self) {
        self.pending -= 1;
    }
}
