//! The safe face of Oniguruma. It sees only patterns from `translate`, and only text that is valid in their encoding.
//!
//! Where it still differs from Ruby: `(?~x)` stops before `x` starts and not just before it ends, a backward search sees
//! `\G` only at the place that it is trying, and an empty last round of a loop may leave other captures.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_int, c_ulong, c_void};
use std::ptr::{null_mut, slice_from_raw_parts};
use std::sync::LazyLock;

use monoruby_vm::Encoding;
use onig_sys as sys;

use super::groups::Groups;

/// Oniguruma keeps offsets in an `int`.
pub(super) const MAX_TEXT: usize = c_int::MAX as usize;
/// Parsing and compiling recurse in C, where nothing checks the stack.
const MAX_NESTING: u32 = 1000;

/// How Oniguruma reads characters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Charset(sys::OnigEncoding);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Flags {
    pub ignore_case: bool,
    pub multiline: bool,
}

/// Each name with its groups, in order of first appearance.
pub(super) type Names = Vec<(Vec<u8>, Vec<usize>)>;

impl Charset {
    pub fn bytes() -> Charset {
        Charset(&raw mut sys::OnigEncodingASCII)
    }

    pub fn utf8() -> Charset {
        Charset(&raw mut sys::OnigEncodingUTF8)
    }

    pub fn is_single_byte(self) -> bool {
        // SAFETY: it points to one of Oniguruma's static tables.
        unsafe { (*self.0).max_enc_len == 1 }
    }

    pub fn of(encoding: Encoding) -> Option<Charset> {
        Some(Charset(match encoding.name() {
            "UTF-8" | "UTF8-MAC" => &raw mut sys::OnigEncodingUTF8,
            "UTF-16BE" => &raw mut sys::OnigEncodingUTF16_BE,
            "UTF-16LE" => &raw mut sys::OnigEncodingUTF16_LE,
            "UTF-32BE" => &raw mut sys::OnigEncodingUTF32_BE,
            "UTF-32LE" => &raw mut sys::OnigEncodingUTF32_LE,
            "EUC-JP" | "eucJP-ms" | "CP51932" | "EUC-JIS-2004" => &raw mut sys::OnigEncodingEUC_JP,
            "Shift_JIS" | "Windows-31J" | "MacJapanese" => &raw mut sys::OnigEncodingSJIS,
            "EUC-KR" | "GB2312" | "GB12345" => &raw mut sys::OnigEncodingEUC_KR,
            "EUC-TW" => &raw mut sys::OnigEncodingEUC_TW,
            "Big5" | "CP950" => &raw mut sys::OnigEncodingBIG5,
            "GB18030" => &raw mut sys::OnigEncodingGB18030,
            "KOI8-R" => &raw mut sys::OnigEncodingKOI8_R,
            "Windows-1251" => &raw mut sys::OnigEncodingCP1251,
            "ISO-8859-1" | "Windows-1252" => &raw mut sys::OnigEncodingISO_8859_1,
            "ISO-8859-2" => &raw mut sys::OnigEncodingISO_8859_2,
            "ISO-8859-3" => &raw mut sys::OnigEncodingISO_8859_3,
            "ISO-8859-4" => &raw mut sys::OnigEncodingISO_8859_4,
            "ISO-8859-5" => &raw mut sys::OnigEncodingISO_8859_5,
            "ISO-8859-6" => &raw mut sys::OnigEncodingISO_8859_6,
            "ISO-8859-7" => &raw mut sys::OnigEncodingISO_8859_7,
            "ISO-8859-8" => &raw mut sys::OnigEncodingISO_8859_8,
            "ISO-8859-9" => &raw mut sys::OnigEncodingISO_8859_9,
            "ISO-8859-10" => &raw mut sys::OnigEncodingISO_8859_10,
            "ISO-8859-11" => &raw mut sys::OnigEncodingISO_8859_11,
            "ISO-8859-13" => &raw mut sys::OnigEncodingISO_8859_13,
            "ISO-8859-14" => &raw mut sys::OnigEncodingISO_8859_14,
            "ISO-8859-15" => &raw mut sys::OnigEncodingISO_8859_15,
            "ISO-8859-16" => &raw mut sys::OnigEncodingISO_8859_16,
            _ => return encoding.is_single_byte().then(Charset::bytes),
        }))
    }
}

thread_local! {
    static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

unsafe extern "C" fn note_warning(message: *const c_char) {
    // SAFETY: Oniguruma passes a C string.
    let message = unsafe { CStr::from_ptr(message) }.to_string_lossy();
    let problem = message.split(": /").next().unwrap_or_default();
    let problem = match problem.split(' ').collect::<Vec<_>>()[..] {
        ["nested", "repeat", "operator", first, "and", second, .., replacement] => format!(
            "nested repeat operator '{first}' and '{second}' was replaced with {replacement} in regular expression"
        ),
        _ => problem.into(),
    };
    WARNINGS.with_borrow_mut(|warnings| warnings.push(problem));
}

/// Ruby's syntax, with the `(?W)` family of options that `translate` needs. Making it sets the library up.
static SYNTAX: LazyLock<sys::OnigSyntaxType> = LazyLock::new(|| {
    // SAFETY: this runs once, before any other call into the library.
    let mut syntax = unsafe {
        sys::onig_initialize(&mut Charset::bytes().0, 1);
        sys::onig_set_retry_limit_in_match(0);
        sys::onig_set_parse_depth_limit(MAX_NESTING);
        sys::onig_set_warn_func(Some(note_warning));
        sys::onig_set_verb_warn_func(Some(note_warning));
        sys::OnigSyntaxRuby
    };
    syntax.op2 |= sys::ONIG_SYN_OP2_OPTION_ONIGURUMA;
    syntax.op &= !sys::ONIG_SYN_OP_ESC_O_BRACE_OCTAL;
    syntax
});

pub(super) enum Failure {
    /// The search backtracked more often than it was allowed to.
    OverBudget,
    Error(String),
}

/// Where a match may start.
#[derive(Clone, Copy)]
pub(super) enum Start {
    /// Here or later. `\G` is here.
    From(usize),
    /// Here, which is also `\G`.
    At(usize),
    /// Here, and `\G` is elsewhere.
    Candidate(usize),
}

impl Start {
    #[inline]
    pub fn offset(self) -> usize {
        let (Start::From(offset) | Start::At(offset) | Start::Candidate(offset)) = self;
        offset
    }
}

pub(super) struct Compiled {
    regex: sys::OnigRegex,
    /// Scratch space for one search at a time.
    region: *mut sys::OnigRegion,
    pub warnings: Vec<String>,
}

impl Compiled {
    pub fn new(pattern: &[u8], charset: Charset, flags: Flags) -> Result<Compiled, String> {
        let options = if flags.ignore_case { sys::ONIG_OPTION_IGNORECASE } else { 0 }
            | if flags.multiline { sys::ONIG_OPTION_MULTILINE } else { 0 };
        let mut regex = null_mut();
        let mut detail = sys::OnigErrorInfo { enc: null_mut(), par: null_mut(), par_end: null_mut() };
        let (bounds, syntax) = (pattern.as_ptr_range(), (&raw const *SYNTAX).cast_mut());
        // SAFETY: the pattern is whole characters, and the syntax is static and only read.
        let status =
            unsafe { sys::onig_new(&mut regex, bounds.start, bounds.end, options, charset.0, syntax, &mut detail) };
        let warnings = WARNINGS.take();
        if status != 0 {
            return Err(describe(status, &mut detail));
        }
        // SAFETY: no precondition.
        Ok(Compiled { regex, region: unsafe { sys::onig_region_new() }, warnings })
    }

    pub fn names(&self) -> Names {
        unsafe extern "C" fn collect(
            start: *const u8,
            end: *const u8,
            count: c_int,
            numbers: *mut c_int,
            _: sys::OnigRegex,
            names: *mut c_void,
        ) -> c_int {
            // SAFETY: Oniguruma passes a name's bounds, its `count` numbers, and the pointer given below.
            unsafe {
                let name = &*slice_from_raw_parts(start, end.offset_from_unsigned(start));
                let numbers = &*slice_from_raw_parts(numbers, count as usize);
                (*names.cast::<Names>()).push((name.into(), numbers.iter().map(|&it| it as usize).collect()));
            }
            0
        }
        let mut names = Names::new();
        // SAFETY: `collect` gets the type that it expects.
        unsafe { sys::onig_foreach_name(self.regex, Some(collect), (&raw mut names).cast()) };
        names.sort_by(|one, other| one.1.cmp(&other.1));
        names
    }

    /// Where the successful attempt started, which `\K` makes differ from the start of group 0.
    /// `budget` limits backtracking, and 0 is no limit.
    pub fn run(&self, text: &[u8], start: Start, budget: u64, groups: &mut Groups) -> Result<Option<usize>, Failure> {
        let offset = start.offset();
        let (whole, at) = (text.as_ptr_range(), text[offset..].as_ptr());
        // SAFETY: the pointers lie in `text`. The limit is global, but only one thread runs Ruby at a time.
        let status = unsafe {
            sys::onig_set_retry_limit_in_search(budget as c_ulong);
            match start {
                Start::From(_) => sys::onig_search(self.regex, whole.start, whole.end, at, whole.end, self.region, 0),
                Start::At(_) => sys::onig_match(self.regex, whole.start, whole.end, at, self.region, 0),
                Start::Candidate(_) => {
                    let options = sys::ONIG_OPTION_NOT_BEGIN_POSITION;
                    sys::onig_match(self.regex, whole.start, whole.end, at, self.region, options)
                }
            }
        };
        match status {
            0.. => {
                self.read_groups(groups);
                Ok(Some(if matches!(start, Start::From(_)) { status as usize } else { offset }))
            }
            sys::ONIG_MISMATCH => Ok(None),
            sys::ONIGERR_RETRY_LIMIT_IN_SEARCH_OVER => Err(Failure::OverBudget),
            _ => Err(Failure::Error(describe(status, null_mut()))),
        }
    }

    fn read_groups(&self, groups: &mut Groups) {
        // SAFETY: a successful match has filled in this many starts and ends.
        let (starts, ends) = unsafe {
            let sys::OnigRegion { beg, end, num_regs, .. } = *self.region;
            (&*slice_from_raw_parts(beg, num_regs as usize), &*slice_from_raw_parts(end, num_regs as usize))
        };
        let span = |(&start, &end): (&c_int, &c_int)| (start >= 0).then(|| start.min(end) as usize..end as usize);
        groups.assign(starts.iter().zip(ends).map(span));
    }
}

impl Drop for Compiled {
    fn drop(&mut self) {
        // SAFETY: both are owned, and not used again.
        unsafe {
            sys::onig_region_free(self.region, 1);
            sys::onig_free(self.regex);
        }
    }
}

fn describe(status: c_int, detail: *mut sys::OnigErrorInfo) -> String {
    let mut message = [0; 4 * sys::ONIG_MAX_ERROR_MESSAGE_LEN as usize];
    // SAFETY: the buffer holds any message, and only errors of compilation read the detail.
    let length = unsafe { sys::onig_error_code_to_str(message.as_mut_ptr(), status, detail) };
    String::from_utf8_lossy(&message[..length as usize]).into_owned()
}
