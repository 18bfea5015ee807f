//! The character set that `LC_ALL`, `LC_CTYPE` or `LANG` selects. It is looked up on first use.

use std::ffi::CStr;
use std::sync::LazyLock;

use monoruby_vm::Encoding;

static CHARMAP: LazyLock<String> = LazyLock::new(|| {
    // SAFETY: the name is a C string, and the answer is copied before the locale that owns it is freed.
    unsafe {
        let locale = libc::newlocale(libc::LC_CTYPE_MASK, c"".as_ptr(), std::ptr::null_mut());
        // A locale that is not installed is null, which asks about the current one: "C".
        let previous = libc::uselocale(locale);
        let name = CStr::from_ptr(libc::nl_langinfo(libc::CODESET)).to_string_lossy().into_owned();
        if !locale.is_null() {
            libc::uselocale(previous);
            libc::freelocale(locale);
        }
        name
    }
});

pub(super) fn charmap() -> &'static str {
    &CHARMAP
}

pub(super) fn encoding() -> Encoding {
    static ENCODING: LazyLock<Encoding> = LazyLock::new(|| Encoding::find(charmap()).unwrap_or(Encoding::US_ASCII));
    *ENCODING
}
