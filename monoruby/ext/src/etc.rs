//! The C library's side of `startup/deferred/etc.rb`.

use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::{io, mem, ptr};

use monoruby_core::libc_numbers;
use monoruby_core::system::errno::os_error;
use monoruby_core::system::os::{Int, c_string, os_string, ruby_string, ruby_strings};
use monoruby_vm::{Array, FromValue, RString, Result, Value, Vm, library, primitive};

library!("etc", define);

fn define(vm: &mut Vm) -> Result<()> {
    let module = vm.define_module("Etc");
    let constants = libc_numbers! {
        _CS_GNU_LIBC_VERSION _CS_GNU_LIBPTHREAD_VERSION _CS_PATH _CS_POSIX_V6_ILP32_OFF32_CFLAGS
        _CS_POSIX_V6_ILP32_OFF32_LDFLAGS _CS_POSIX_V6_ILP32_OFF32_LIBS _CS_POSIX_V6_ILP32_OFFBIG_CFLAGS
        _CS_POSIX_V6_ILP32_OFFBIG_LDFLAGS _CS_POSIX_V6_ILP32_OFFBIG_LIBS _CS_POSIX_V6_LP64_OFF64_CFLAGS
        _CS_POSIX_V6_LP64_OFF64_LDFLAGS _CS_POSIX_V6_LP64_OFF64_LIBS _CS_POSIX_V6_LPBIG_OFFBIG_CFLAGS
        _CS_POSIX_V6_LPBIG_OFFBIG_LDFLAGS _CS_POSIX_V6_LPBIG_OFFBIG_LIBS _CS_POSIX_V6_WIDTH_RESTRICTED_ENVS
        _CS_POSIX_V7_ILP32_OFF32_CFLAGS _CS_POSIX_V7_ILP32_OFF32_LDFLAGS _CS_POSIX_V7_ILP32_OFF32_LIBS
        _CS_POSIX_V7_ILP32_OFFBIG_CFLAGS _CS_POSIX_V7_ILP32_OFFBIG_LDFLAGS _CS_POSIX_V7_ILP32_OFFBIG_LIBS
        _CS_POSIX_V7_LP64_OFF64_CFLAGS _CS_POSIX_V7_LP64_OFF64_LDFLAGS _CS_POSIX_V7_LP64_OFF64_LIBS
        _CS_POSIX_V7_LPBIG_OFFBIG_CFLAGS _CS_POSIX_V7_LPBIG_OFFBIG_LDFLAGS _CS_POSIX_V7_LPBIG_OFFBIG_LIBS
        _CS_POSIX_V7_WIDTH_RESTRICTED_ENVS _CS_V6_ENV _CS_V7_ENV
        _PC_2_SYMLINKS _PC_ALLOC_SIZE_MIN _PC_ASYNC_IO _PC_CHOWN_RESTRICTED _PC_FILESIZEBITS _PC_LINK_MAX _PC_MAX_CANON
        _PC_MAX_INPUT _PC_NAME_MAX _PC_NO_TRUNC _PC_PATH_MAX _PC_PIPE_BUF _PC_PRIO_IO _PC_REC_INCR_XFER_SIZE
        _PC_REC_MAX_XFER_SIZE _PC_REC_MIN_XFER_SIZE _PC_REC_XFER_ALIGN _PC_SYMLINK_MAX _PC_SYNC_IO _PC_VDISABLE
        _SC_2_CHAR_TERM _SC_2_C_BIND _SC_2_C_DEV _SC_2_FORT_DEV _SC_2_FORT_RUN _SC_2_LOCALEDEF _SC_2_PBS
        _SC_2_PBS_ACCOUNTING _SC_2_PBS_CHECKPOINT _SC_2_PBS_LOCATE _SC_2_PBS_MESSAGE _SC_2_PBS_TRACK _SC_2_SW_DEV
        _SC_2_UPE _SC_2_VERSION _SC_ADVISORY_INFO _SC_AIO_LISTIO_MAX _SC_AIO_MAX _SC_AIO_PRIO_DELTA_MAX _SC_ARG_MAX
        _SC_ASYNCHRONOUS_IO _SC_ATEXIT_MAX _SC_AVPHYS_PAGES _SC_BARRIERS _SC_BC_BASE_MAX _SC_BC_DIM_MAX
        _SC_BC_SCALE_MAX _SC_BC_STRING_MAX _SC_CHILD_MAX _SC_CLK_TCK _SC_CLOCK_SELECTION _SC_COLL_WEIGHTS_MAX
        _SC_CPUTIME _SC_DELAYTIMER_MAX _SC_EXPR_NEST_MAX _SC_FSYNC _SC_GETGR_R_SIZE_MAX _SC_GETPW_R_SIZE_MAX
        _SC_HOST_NAME_MAX _SC_IOV_MAX _SC_IPV6 _SC_JOB_CONTROL _SC_LINE_MAX _SC_LOGIN_NAME_MAX _SC_MAPPED_FILES
        _SC_MEMLOCK _SC_MEMLOCK_RANGE _SC_MEMORY_PROTECTION _SC_MESSAGE_PASSING _SC_MONOTONIC_CLOCK _SC_MQ_OPEN_MAX
        _SC_MQ_PRIO_MAX _SC_NGROUPS_MAX _SC_NPROCESSORS_CONF _SC_NPROCESSORS_ONLN _SC_OPEN_MAX _SC_PAGESIZE
        _SC_PAGE_SIZE _SC_PHYS_PAGES _SC_PRIORITIZED_IO _SC_PRIORITY_SCHEDULING _SC_RAW_SOCKETS _SC_READER_WRITER_LOCKS
        _SC_REALTIME_SIGNALS _SC_REGEXP _SC_RE_DUP_MAX _SC_RTSIG_MAX _SC_SAVED_IDS _SC_SEMAPHORES _SC_SEM_NSEMS_MAX
        _SC_SEM_VALUE_MAX _SC_SHARED_MEMORY_OBJECTS _SC_SHELL _SC_SIGQUEUE_MAX _SC_SPAWN _SC_SPIN_LOCKS
        _SC_SPORADIC_SERVER _SC_SS_REPL_MAX _SC_STREAM_MAX _SC_SYMLOOP_MAX _SC_SYNCHRONIZED_IO _SC_THREADS
        _SC_THREAD_ATTR_STACKADDR _SC_THREAD_ATTR_STACKSIZE _SC_THREAD_CPUTIME _SC_THREAD_DESTRUCTOR_ITERATIONS
        _SC_THREAD_KEYS_MAX _SC_THREAD_PRIORITY_SCHEDULING _SC_THREAD_PRIO_INHERIT _SC_THREAD_PRIO_PROTECT
        _SC_THREAD_PROCESS_SHARED _SC_THREAD_ROBUST_PRIO_INHERIT _SC_THREAD_ROBUST_PRIO_PROTECT
        _SC_THREAD_SAFE_FUNCTIONS _SC_THREAD_SPORADIC_SERVER _SC_THREAD_STACK_MIN _SC_THREAD_THREADS_MAX _SC_TIMEOUTS
        _SC_TIMERS _SC_TIMER_MAX _SC_TRACE _SC_TRACE_EVENT_FILTER _SC_TRACE_EVENT_NAME_MAX _SC_TRACE_INHERIT
        _SC_TRACE_LOG _SC_TRACE_NAME_MAX _SC_TRACE_SYS_MAX _SC_TRACE_USER_EVENT_MAX _SC_TTY_NAME_MAX
        _SC_TYPED_MEMORY_OBJECTS _SC_TZNAME_MAX _SC_V6_ILP32_OFF32 _SC_V6_ILP32_OFFBIG _SC_V6_LP64_OFF64
        _SC_V6_LPBIG_OFFBIG _SC_V7_ILP32_OFF32 _SC_V7_ILP32_OFFBIG _SC_V7_LP64_OFF64 _SC_V7_LPBIG_OFFBIG _SC_VERSION
        _SC_XOPEN_CRYPT _SC_XOPEN_ENH_I18N _SC_XOPEN_REALTIME _SC_XOPEN_REALTIME_THREADS _SC_XOPEN_SHM
        _SC_XOPEN_STREAMS _SC_XOPEN_UNIX _SC_XOPEN_VERSION
    };
    for &(name, number) in constants {
        vm.define_constant(module, &name[1..], Value::fixnum(number.into()));
    }
    Ok(())
}

/// # Safety
/// The pointer is null, or a C string that outlives the result.
unsafe fn text<'a>(pointer: *const c_char) -> &'a OsStr {
    // SAFETY: as the caller promises.
    OsStr::from_bytes(if pointer.is_null() { b"" } else { unsafe { CStr::from_ptr(pointer) }.to_bytes() })
}

/// Finds an entry by name or by number, or takes the next one if the key is nil.
fn look_up<T>(
    vm: &mut Vm,
    key: Value,
    by_name: unsafe extern "C" fn(*const c_char) -> *mut T,
    by_number: unsafe extern "C" fn(u32) -> *mut T,
    next: unsafe extern "C" fn() -> *mut T,
) -> Result<*mut T> {
    if let Some(name) = key.as_string() {
        let name = c_string(os_string(name, vm)).map_err(|_| vm.argument_error("string contains null byte"))?;
        // SAFETY: the name is a C string.
        return Ok(unsafe { by_name(name.as_ptr()) });
    }
    if key.is_nil() {
        // SAFETY: only this thread uses the cursor.
        return Ok(unsafe { next() });
    }
    // SAFETY: any number may be looked up.
    Ok(u32::try_from(i64::from_value(vm, key)?).map_or(ptr::null_mut(), |number| unsafe { by_number(number) }))
}

#[primitive]
fn etc_user(vm: &mut Vm, key: Value) -> Result<Option<Array>> {
    let entry = look_up(vm, key, libc::getpwnam, libc::getpwuid, libc::getpwent)?;
    // SAFETY: the entry and its strings last until the next lookup.
    let Some(user) = (unsafe { entry.as_ref() }) else { return Ok(None) };
    let texts = [user.pw_name, user.pw_passwd, user.pw_gecos, user.pw_dir, user.pw_shell];
    // SAFETY: as above.
    let fields = ruby_strings(vm, texts.map(|it| unsafe { text(it) }))?;
    fields.splice(vm, 2, 0, &[user.pw_uid, user.pw_gid].map(|id| Value::fixnum(id.into())))?;
    Ok(Some(fields))
}

#[primitive]
fn etc_group(vm: &mut Vm, key: Value) -> Result<Option<Array>> {
    let entry = look_up(vm, key, libc::getgrnam, libc::getgrgid, libc::getgrent)?;
    // SAFETY: the entry and its strings last until the next lookup, and a null pointer ends the members.
    unsafe {
        let Some(group) = entry.as_ref() else { return Ok(None) };
        let members = (0..).map(|index| group.gr_mem.add(index).read_unaligned()).take_while(|it| !it.is_null());
        let members = ruby_strings(vm, members.map(|it| text(it)))?;
        let fields = ruby_strings(vm, [text(group.gr_name), text(group.gr_passwd)])?;
        fields.extend_from_slice(vm, &[Value::fixnum(group.gr_gid.into()), members.value()])?;
        Ok(Some(fields))
    }
}

/// Rewinds or closes the database of users or of groups.
#[primitive]
fn etc_restart(_vm: &Vm, users: bool, close: bool) {
    // SAFETY: only this thread uses the cursors.
    unsafe {
        match (users, close) {
            (true, false) => libc::setpwent(),
            (true, true) => libc::endpwent(),
            (false, false) => libc::setgrent(),
            (false, true) => libc::endgrent(),
        }
    }
}

#[primitive]
fn etc_login(vm: &mut Vm) -> Result<Option<RString>> {
    // SAFETY: the result is null or a C string, which is copied at once.
    let name = unsafe { text(libc::getlogin()) };
    (!name.is_empty()).then(|| ruby_string(vm, name)).transpose()
}

#[primitive]
fn etc_uname(vm: &mut Vm) -> Result<Array> {
    // SAFETY: zeros are empty C strings, and `uname` replaces them with others.
    unsafe {
        let mut names: libc::utsname = mem::zeroed();
        libc::uname(&mut names);
        let fields = [&names.sysname, &names.nodename, &names.release, &names.version, &names.machine];
        ruby_strings(vm, fields.map(|it| text(it.as_ptr())))
    }
}

#[primitive]
fn etc_processors(_vm: &Vm) -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Runs a query for which `absent` means an error if it sets `errno`, and otherwise that there is no value.
fn query<T: PartialEq>(vm: &mut Vm, name: &str, absent: T, call: impl FnOnce() -> T) -> Result<Option<T>> {
    // SAFETY: the location is this thread's `errno`.
    unsafe { *libc::__errno_location() = 0 };
    let (answer, error) = (call(), io::Error::last_os_error());
    match error.raw_os_error() {
        _ if answer != absent => Ok(Some(answer)),
        Some(0) => Ok(None),
        _ => Err(os_error(vm, &error, "", name)),
    }
}

/// A limit of the system, or of an open file.
#[primitive]
fn etc_limit(vm: &mut Vm, name: Int, descriptor: Value) -> Result<Option<i64>> {
    match descriptor.as_fixnum() {
        // SAFETY: the call checks both numbers.
        Some(file) => query(vm, "fpathconf", -1, || unsafe { libc::fpathconf(file as i32, name.0) }),
        // SAFETY: the call checks the number.
        None => query(vm, "sysconf", -1, || unsafe { libc::sysconf(name.0) }),
    }
}

#[primitive]
fn etc_text(vm: &mut Vm, name: Int) -> Result<Option<RString>> {
    // SAFETY: with no room, the call only measures.
    let size = query(vm, "confstr", 0, || unsafe { libc::confstr(name.0, ptr::null_mut(), 0) })?;
    let Some(size) = size else { return Ok(None) };
    let mut bytes = vec![0u8; size];
    // SAFETY: the buffer has `size` bytes.
    unsafe { libc::confstr(name.0, bytes.as_mut_ptr().cast(), size) };
    ruby_string(vm, OsStr::from_bytes(&bytes[..size - 1])).map(Some)
}
