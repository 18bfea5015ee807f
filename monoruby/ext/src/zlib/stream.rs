//! One of zlib's compressors or decompressors, which moves bytes from one Ruby string to another.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use libz_sys as z;
use monoruby_vm::{Array, Native, NativeData, RString, Raised, Result, Symbol, Value, Vm, primitive, sym};

// zlib has these, and its bindings leave them out.
unsafe extern "C" {
    fn inflateSyncPoint(stream: z::z_streamp) -> c_int;
    fn zError(status: c_int) -> *const c_char;
}

/// The most output that one call of zlib gives.
const STEP: usize = 16 * 1024;
/// What zlib allocates at its default settings, which the collector should know of.
const DEFLATE_BYTES: usize = 256 * 1024;
const INFLATE_BYTES: usize = 40 * 1024;

/// Boxed, because zlib's state points back at it. Once it is ended, zlib refuses it with an error.
struct Stream {
    raw: Box<z::z_stream>,
    deflates: bool,
}

impl NativeData for Stream {}

impl Drop for Stream {
    fn drop(&mut self) {
        self.end();
    }
}

unsafe extern "C" fn allocate(_: *mut c_void, count: c_uint, size: c_uint) -> *mut c_void {
    // SAFETY: any size may be asked for, and zlib checks for null.
    unsafe { libc::malloc(count as usize * size as usize) }
}

unsafe extern "C" fn release(_: *mut c_void, address: *mut c_void) {
    // SAFETY: zlib frees only what `allocate` gave.
    unsafe { libc::free(address) }
}

impl Stream {
    /// `start` is one of zlib's initialisers.
    fn open(vm: &mut Vm, deflates: bool, start: impl FnOnce(z::z_streamp) -> c_int) -> Result<Native<Stream>> {
        let raw = Box::new(z::z_stream {
            next_in: null_mut(),
            avail_in: 0,
            total_in: 0,
            next_out: null_mut(),
            avail_out: 0,
            total_out: 0,
            msg: null_mut(),
            state: null_mut(),
            zalloc: allocate,
            zfree: release,
            opaque: null_mut(),
            data_type: 0,
            adler: 0,
            reserved: 0,
        });
        let mut stream = Stream { raw, deflates };
        let status = start(&mut *stream.raw);
        vm.heap.note_external(if deflates { DEFLATE_BYTES } else { INFLATE_BYTES });
        let stream = Native::new(vm, vm.classes.object, stream);
        check(vm, stream, status).map(|()| stream)
    }

    fn end(&mut self) {
        // SAFETY: both accept a stream that never started or has ended.
        unsafe { if self.deflates { z::deflateEnd(&mut *self.raw) } else { z::inflateEnd(&mut *self.raw) } };
    }
}

fn error(vm: &mut Vm, stream: Native<Stream>, status: c_int) -> Raised {
    let path = match status {
        z::Z_STREAM_END => "Zlib::StreamEnd",
        z::Z_NEED_DICT => "Zlib::NeedDict",
        z::Z_DATA_ERROR => "Zlib::DataError",
        z::Z_BUF_ERROR => "Zlib::BufError",
        z::Z_MEM_ERROR => "Zlib::MemError",
        z::Z_VERSION_ERROR => "Zlib::VersionError",
        _ => "Zlib::StreamError",
    };
    let detail = stream.get(vm).raw.msg;
    // SAFETY: both messages are static C strings, and the status is one of zlib's.
    let message = unsafe { CStr::from_ptr(if detail.is_null() { zError(status) } else { detail }) };
    vm.error(vm.class_named(path).unwrap_or(vm.classes.runtime_error), message.to_string_lossy())
}

fn check(vm: &mut Vm, stream: Native<Stream>, status: c_int) -> Result<()> {
    if status == z::Z_OK { Ok(()) } else { Err(error(vm, stream, status)) }
}

/// Calls zlib once, moving what it consumes off `input` and what it gives onto `output`.
/// Gives its status, and whether it had room to spare.
fn step(
    vm: &mut Vm,
    stream: Native<Stream>,
    (input, output): (RString, RString),
    room: usize,
    call: impl FnOnce(z::z_streamp) -> c_int,
) -> Result<(c_int, bool)> {
    let mut scratch = [MaybeUninit::<u8>::uninit(); STEP];
    let (start, offered) = (input.as_bytes(vm).as_ptr(), input.len().min(c_uint::MAX as usize));
    let raw = &mut *stream.get_mut(vm).raw;
    (raw.next_in, raw.avail_in) = (start.cast_mut(), offered as c_uint);
    (raw.next_out, raw.avail_out) = (scratch[..room].as_mut_ptr().cast(), room as c_uint);
    let status = call(raw);
    let (consumed, given) = (offered - raw.avail_in as usize, room - raw.avail_out as usize);
    (raw.avail_in, raw.avail_out) = (0, 0);
    input.keep_only(consumed..input.len());
    // SAFETY: zlib wrote this many bytes.
    output.push_bytes(vm, unsafe { scratch[..given].assume_init_ref() })?;
    Ok((status, given < room))
}

/// Numbers beyond a C `int` stay out of zlib's ranges, so it refuses them.
fn setting(number: i64) -> c_int {
    c_int::try_from(number).unwrap_or(c_int::MAX)
}

const STREAM_SIZE: c_int = size_of::<z::z_stream>() as c_int;

#[primitive]
fn zlib_deflater(vm: &mut Vm, level: i64, window: i64, memory: i64, strategy: i64) -> Result<Native<Stream>> {
    let [level, window, memory, strategy] = [level, window, memory, strategy].map(setting);
    // SAFETY: the stream is new, and zlib checks the settings.
    Stream::open(vm, true, |raw| unsafe {
        z::deflateInit2_(raw, level, z::Z_DEFLATED, window, memory, strategy, z::zlibVersion(), STREAM_SIZE)
    })
}

#[primitive]
fn zlib_inflater(vm: &mut Vm, window: i64) -> Result<Native<Stream>> {
    // SAFETY: the stream is new, and zlib checks the setting.
    Stream::open(vm, false, |raw| unsafe { z::inflateInit2_(raw, setting(window), z::zlibVersion(), STREAM_SIZE) })
}

#[primitive]
fn zlib_copy(vm: &mut Vm, original: Native<Stream>) -> Result<Native<Stream>> {
    let original = original.get_mut(vm);
    let (deflates, source) = (original.deflates, &raw mut *original.raw);
    // SAFETY: the copy is new, and nothing can free the source before this runs.
    Stream::open(vm, deflates, |raw| unsafe {
        if deflates { z::deflateCopy(raw, source) } else { z::inflateCopy(raw, source) }
    })
}

/// Works until the input is used up (nil), the stream ends (`:end`), it needs a dictionary (`:dictionary`), or the
/// output has `limit` bytes (`:full`).
#[primitive]
fn zlib_run(
    vm: &mut Vm,
    stream: Native<Stream>,
    input: RString,
    output: RString,
    flush: i64,
    limit: i64,
) -> Result<Option<Symbol>> {
    let (flush, work) = (setting(flush), if stream.get(vm).deflates { z::deflate } else { z::inflate });
    while let room @ 1.. = (limit as usize).saturating_sub(output.len()).min(STEP) {
        // SAFETY: `step` has set the stream's buffers.
        let (status, had_room) = step(vm, stream, (input, output), room, |raw| unsafe { work(raw, flush) })?;
        match status {
            z::Z_STREAM_END => return Ok(Some(sym!("end"))),
            z::Z_NEED_DICT => return Ok(Some(sym!("dictionary"))),
            z::Z_OK | z::Z_BUF_ERROR if !had_room => vm.poll()?,
            z::Z_OK if !input.is_empty() => {}
            z::Z_OK | z::Z_BUF_ERROR if flush != z::Z_FINISH => return Ok(None),
            z::Z_OK => return Err(error(vm, stream, z::Z_BUF_ERROR)),
            _ => return Err(error(vm, stream, status)),
        }
    }
    Ok(Some(sym!("full")))
}

/// Changes a compressor's settings. What it holds goes to `output` first, under the old ones.
#[primitive]
fn zlib_configure(vm: &mut Vm, stream: Native<Stream>, output: RString, level: i64, strategy: i64) -> Result<()> {
    let nothing = RString::new(vm, "");
    // SAFETY: `step` has set the stream's buffers.
    let call = |raw| unsafe { z::deflateParams(raw, setting(level), setting(strategy)) };
    loop {
        match step(vm, stream, (nothing, output), STEP, call)? {
            (z::Z_BUF_ERROR, false) => {}
            (status, _) => return check(vm, stream, status),
        }
    }
}

/// Skips input up to the next full flush, and says whether there was one.
#[primitive]
fn zlib_synchronize(vm: &mut Vm, stream: Native<Stream>, input: RString) -> Result<bool> {
    let nothing = RString::new(vm, "");
    // SAFETY: `step` has set the stream's buffers.
    match step(vm, stream, (input, nothing), 0, |raw| unsafe { z::inflateSync(raw) })?.0 {
        z::Z_DATA_ERROR | z::Z_BUF_ERROR => Ok(false),
        status => check(vm, stream, status).map(|()| true),
    }
}

#[primitive]
fn zlib_is_at_sync_point(vm: &mut Vm, stream: Native<Stream>) -> bool {
    // SAFETY: zlib checks that the stream is an open decompressor.
    unsafe { inflateSyncPoint(&mut *stream.get_mut(vm).raw) > 0 }
}

#[primitive]
fn zlib_set_dictionary(vm: &mut Vm, stream: Native<Stream>, dictionary: RString) -> Result<()> {
    let length = c_uint::try_from(dictionary.len()).map_err(|_| vm.range_error("dictionary is too long"))?;
    let start = dictionary.as_bytes(vm).as_ptr();
    let Stream { raw, deflates } = stream.get_mut(vm);
    let set = if *deflates { z::deflateSetDictionary } else { z::inflateSetDictionary };
    // SAFETY: the dictionary is valid for its length, and zlib copies it.
    let status = unsafe { set(&mut **raw, start, length) };
    check(vm, stream, status)
}

#[primitive]
fn zlib_reset(vm: &mut Vm, stream: Native<Stream>) -> Result<()> {
    let Stream { raw, deflates } = stream.get_mut(vm);
    // SAFETY: zlib checks that the stream is open.
    let status = unsafe { if *deflates { z::deflateReset(&mut **raw) } else { z::inflateReset(&mut **raw) } };
    check(vm, stream, status)
}

#[primitive]
fn zlib_end(vm: &mut Vm, stream: Native<Stream>) {
    stream.get_mut(vm).end();
}

/// Bytes in, bytes out, the checksum, and the guess at the kind of data.
#[primitive]
fn zlib_totals(vm: &mut Vm, stream: Native<Stream>) -> Array {
    let raw = &stream.get(vm).raw;
    let totals = [raw.total_in as i64, raw.total_out as i64, raw.adler as i64, raw.data_type.into()];
    Array::of(vm, totals.map(Value::fixnum))
}
