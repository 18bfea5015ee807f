//! Interned names. The table belongs to the process, so that [`sym!`](crate::sym) can cache a symbol where it is used.

use std::fmt;
use std::sync::{LazyLock, Mutex, PoisonError};

use hashbrown::HashMap;

use crate::{CodeRange, Encoding};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);

type Spelling = (&'static [u8], Encoding);

static SPELLINGS: boxcar::Vec<(Spelling, CodeRange)> = boxcar::Vec::new();
static SYMBOLS: LazyLock<Mutex<HashMap<Spelling, Symbol>>> = LazyLock::new(|| Mutex::new(HashMap::with_capacity(3000)));

/// The symbol for a string literal, interned once.
#[macro_export]
macro_rules! sym {
    ($name:expr) => {{
        static SYMBOL: ::std::sync::OnceLock<$crate::Symbol> = ::std::sync::OnceLock::new();
        *SYMBOL.get_or_init(|| $crate::Symbol::new($name))
    }};
}

/// Looks up a spelling whose bytes are not static.
#[derive(Hash)]
pub(crate) struct Probe<'a>(pub &'a [u8], pub Encoding);

impl hashbrown::Equivalent<Spelling> for Probe<'_> {
    fn equivalent(&self, spelling: &Spelling) -> bool {
        // An empty slice may dangle, which makes `memcmp` slow.
        self.1 == spelling.1 && if self.0.is_empty() { spelling.0.is_empty() } else { self.0 == spelling.0 }
    }
}

impl Symbol {
    pub fn new(name: &str) -> Symbol {
        Symbol::from_bytes(name.as_bytes(), Encoding::UTF_8)
    }

    /// An ASCII name is the same symbol in every ASCII-compatible encoding.
    pub fn from_bytes(name: &[u8], encoding: Encoding) -> Symbol {
        let encoding = if name.is_ascii() && encoding.is_ascii_compatible() { Encoding::US_ASCII } else { encoding };
        let mut symbols = SYMBOLS.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&symbol) = symbols.get(&Probe(name, encoding)) {
            return symbol;
        }
        let mut copy = Vec::new();
        copy.try_reserve_exact(name.len()).unwrap_or_else(|_| crate::out_of_memory());
        copy.extend_from_slice(name);
        let spelling: Spelling = (copy.leak(), encoding);
        let symbol = Symbol(SPELLINGS.push((spelling, encoding.scan(name))) as u32);
        symbols.insert(spelling, symbol);
        symbol
    }

    pub fn all() -> impl Iterator<Item = Symbol> {
        (0..SPELLINGS.count() as u32).map(Symbol)
    }

    #[inline]
    pub(crate) fn from_index(index: u32) -> Symbol {
        Symbol(index)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn bytes(self) -> &'static [u8] {
        SPELLINGS[self.index()].0.0
    }

    #[inline]
    pub fn encoding(self) -> Encoding {
        SPELLINGS[self.index()].0.1
    }

    #[inline]
    pub fn code_range(self) -> CodeRange {
        SPELLINGS[self.index()].1
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&String::from_utf8_lossy(self.bytes()))
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
