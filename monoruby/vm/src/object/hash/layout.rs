//! What compiled code knows of a Hash's storage.

use std::mem::offset_of;

use super::{Entry, Hash, HashCell, MAX_LINEAR, RUBY2_KEYWORDS};
use crate::{Header, Kind, Result, Value, Vm};

const WORD: usize = size_of::<Value>();

/// The words of a cell that holds a new Hash and its entries, with nil for each value.
pub struct HashImage {
    pub words: Vec<u64>,
    /// Which word holds the value for each key.
    pub value_words: Vec<usize>,
}

impl HashCell {
    pub const MAX_INLINE: usize = MAX_LINEAR as usize;

    pub const ENTRIES: usize = offset_of!(HashCell, entries);
    /// These three counts have 32 bits.
    pub const LIVE: usize = offset_of!(HashCell, live);
    pub const USED: usize = offset_of!(HashCell, used);
    pub const ITERATIONS: usize = offset_of!(HashCell, iterations);

    pub const ENTRY_SIZE: usize = size_of::<Entry>();
    pub const KEY: usize = offset_of!(Entry, key);
    pub const VALUE: usize = offset_of!(Entry, value);

    /// The bits of a header's first word that say whether it is that of a Hash which a splat passes as keywords, and
    /// their values if it is.
    pub const KEYWORDS_HEADER: (u64, u64) = {
        let flag = (RUBY2_KEYWORDS as u64) << (8 * offset_of!(Header, flags));
        (flag | 0xff, flag | Kind::Hash as u64)
    };
}

impl HashImage {
    /// For at most [`HashCell::MAX_INLINE`] keys whose `hash` is built in. `None` if two are equal. The word at
    /// [`HashCell::ENTRIES`] is left for the cell's maker, who points it past the cell's own fields.
    pub fn new(vm: &mut Vm, keys: &[Value], as_keywords: bool) -> Result<Option<HashImage>> {
        let model = Hash::new(vm);
        model.set_flag(RUBY2_KEYWORDS, as_keywords);
        keys.iter().try_for_each(|&key| model.insert(vm, key, Value::NIL).map(drop))?;
        let entries = model.entries();
        (model.cell().entries, model.cell().capacity, model.cell().used) =
            (std::ptr::null_mut(), model.cell().live, model.cell().live);
        // SAFETY: both are live, and are whole words of which a fresh cell leaves none uninitialised.
        let words = unsafe {
            let own = std::slice::from_raw_parts(model.0.as_ptr().cast::<u64>(), size_of::<HashCell>() / WORD);
            [own, std::slice::from_raw_parts(entries.as_ptr().cast(), size_of_val(entries) / WORD)].concat()
        };
        model.clear();
        let value_word = |at| (size_of::<HashCell>() + at * HashCell::ENTRY_SIZE + HashCell::VALUE) / WORD;
        Ok((entries.len() == keys.len())
            .then(|| HashImage { words, value_words: (0..keys.len()).map(value_word).collect() }))
    }
}
