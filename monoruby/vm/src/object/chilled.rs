//! Strings that a later Ruby will freeze. They can be changed, but the first change is a deprecation.
//! Locked and interned Strings use the same flags.

use crate::{RString, Result, Value, Vm, sym};

/// Where a chilled String came from. These bits of `Header::flags` mean nothing else in any kind of object, so that
/// [`Vm::check_frozen`] need not look at the kind.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Chill {
    Literal = 0x80,
    SymbolName = 0x40,
}

pub(crate) const CHILLED: u8 = Chill::Literal as u8 | Chill::SymbolName as u8;
/// No String has both origins, so both bits mean that an `IO::Buffer` is using its bytes.
const LOCKED: u8 = CHILLED;
const INTERNED: u8 = 0x20;

impl RString {
    #[inline]
    pub fn chill(self, origin: Chill) -> RString {
        self.cell().header.flags |= origin as u8;
        self
    }

    #[inline]
    pub fn is_chilled(self) -> bool {
        !matches!(self.cell().header.flags & CHILLED, 0 | LOCKED)
    }

    #[inline]
    pub fn is_locked(self) -> bool {
        self.cell().header.flags & CHILLED == LOCKED
    }

    /// While it is locked, [`Vm::check_frozen`] refuses it.
    pub fn set_locked(self, is_locked: bool) {
        let flags = &mut self.cell().header.flags;
        *flags = *flags & !CHILLED | if is_locked { LOCKED } else { 0 };
    }

    #[inline]
    pub fn chill_like(self, original: RString) -> RString {
        if !original.is_locked() {
            self.cell().header.flags |= original.cell().header.flags & CHILLED;
        }
        self
    }

    /// Freezes a String that unrelated code will share. It can no longer get a singleton class.
    pub fn mark_interned(self) -> RString {
        self.cell().header.flags |= INTERNED;
        self.value().freeze();
        self
    }

    pub fn is_interned(self) -> bool {
        self.cell().header.flags & INTERNED != 0
    }
}

impl Vm {
    /// Makes a chilled String an ordinary one.
    #[inline]
    pub(crate) fn thaw(&mut self, string: RString) -> Result<()> {
        if !string.is_chilled() {
            return Ok(());
        }
        let flags = string.cell().header.flags;
        string.cell().header.flags = flags & !CHILLED;
        if self.warn_deprecated { self.warn_of_thaw(string, flags) } else { Ok(()) }
    }

    #[cold]
    fn warn_of_thaw(&mut self, string: RString, flags: u8) -> Result<()> {
        if flags & Chill::SymbolName as u8 != 0 {
            let name = string.to_string_lossy();
            return self.warn_of_deprecation(format!("string returned by :{name}.to_s will be frozen in the future"));
        }
        let detail = match self.place_of_creation(string.value()) {
            Some(place) => format!("\n{place}: info: the string was created here"),
            None => " (run with --debug-frozen-string-literal for more information)".to_owned(),
        };
        self.warn_of_deprecation(format!("literal string will be frozen in the future{detail}"))
    }

    /// The `path:line` of a literal that was compiled under `--debug-frozen-string-literal`.
    pub(crate) fn place_of_creation(&mut self, value: Value) -> Option<String> {
        Some(self.ivar(value, sym!("%created_at"))?.as_string()?.to_string_lossy())
    }
}
