//! A call's arguments.

use crate::{Block, Hash, Result, Symbol, Value, Vm};

#[derive(Clone, Copy)]
pub struct Args<'a> {
    values: &'a [Value],
    block: Option<Block>,
    /// Whether the last value is a Hash of keywords. It is not empty, and the callee may keep it.
    keywords: bool,
}

/// The keywords that a builtin was called with.
#[derive(Clone, Copy, Default)]
pub struct Keywords(pub Option<Hash>);

impl<'a> Args<'a> {
    #[inline]
    pub fn new(values: &'a [Value]) -> Args<'a> {
        Args { values, block: None, keywords: false }
    }

    /// The number of values, and below it whether the last is a Hash of keywords.
    #[inline]
    pub const fn raw_count(values: usize, keywords: bool) -> usize {
        values << 1 | keywords as usize
    }

    /// # Safety
    /// `count` is the [`Args::raw_count`] of values that start at `values` and outlive the result.
    #[inline(always)]
    pub unsafe fn from_raw_parts(block: Option<Block>, count: usize, values: *const Value) -> Args<'a> {
        // SAFETY: as the caller promises.
        Args { values: unsafe { std::slice::from_raw_parts(values, count >> 1) }, block, keywords: count & 1 == 1 }
    }

    #[inline]
    pub fn with_block(self, block: Option<Block>) -> Args<'a> {
        Args { block, ..self }
    }

    /// Passes the last value as keywords, if `keywords` holds and it is a Hash.
    #[inline]
    pub fn with_keywords(self, keywords: bool) -> Args<'a> {
        match self.values.split_last().filter(|_| keywords).and_then(|(last, rest)| Some((last.as_hash()?, rest))) {
            Some((hash, rest)) if hash.is_empty() => Args { values: rest, keywords: false, ..self },
            hash => Args { keywords: hash.is_some(), ..self },
        }
    }

    /// Keywords count as a last Hash.
    #[inline]
    pub fn values(&self) -> &'a [Value] {
        self.values
    }

    #[inline]
    pub fn block(&self) -> Option<Block> {
        self.block
    }

    #[inline]
    pub fn has_keywords(&self) -> bool {
        self.keywords
    }

    #[inline]
    pub fn split_keywords(&self) -> (&'a [Value], Keywords) {
        match self.values.split_last() {
            Some((last, positional)) if self.keywords => (positional, Keywords(last.as_hash())),
            _ => (self.values, Keywords(None)),
        }
    }

    #[inline]
    pub fn without_first(&self) -> Args<'a> {
        let values = self.values.get(1..).unwrap_or_default();
        Args { values, keywords: self.keywords && !values.is_empty(), ..*self }
    }
}

impl Keywords {
    pub fn get(self, vm: &mut Vm, name: Symbol) -> Result<Option<Value>> {
        self.0.map_or(Ok(None), |hash| hash.get(vm, name.into()))
    }

    /// The values of these keywords. Any other raises ArgumentError.
    pub fn take<const N: usize>(self, vm: &mut Vm, names: [Symbol; N]) -> Result<[Option<Value>; N]> {
        let mut values = [None; N];
        let mut unknown = Vec::new();
        for (key, value) in self.0.into_iter().flat_map(Hash::iter) {
            match names.iter().position(|&name| key == name.into()) {
                Some(at) => values[at] = Some(value),
                None => unknown.push(vm.inspect(key)?),
            }
        }
        if unknown.is_empty() { Ok(values) } else { Err(vm.argument_error(keyword_message("unknown", &unknown))) }
    }
}

pub fn keyword_message(problem: &str, keywords: &[String]) -> String {
    format!("{problem} keyword{}: {}", if keywords.len() == 1 { "" } else { "s" }, keywords.join(", "))
}
