//! The sizes that cells come in.

/// Larger cells get whole blocks of their own.
pub const MAX_SMALL_SIZE: usize = 8192;

pub(crate) const MIN_CELL_SIZE: usize = 16;
pub(crate) const CLASS_COUNT: usize = 47;

#[rustfmt::skip]
const SIZES: &[u16; CLASS_COUNT] = &[
    16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120, 128,
    144, 160, 176, 192, 208, 224, 240, 256,
    288, 320, 352, 384, 416, 448, 480, 512,
    640, 768, 896, 1024,
    1280, 1536, 1816, 2048,
    // From here on, each is the largest size that fits some number of times in a block.
    2520, 2976, 3640, 4096,
    4680, 5456, 6552, 8192,
];

const CLASS_BY_WORDS: &[u8; MAX_SMALL_SIZE / 8 + 1] = &{
    let mut table = [0; MAX_SMALL_SIZE / 8 + 1];
    let (mut words, mut class) = (0, 0);
    while words < table.len() {
        if words * 8 > SIZES[class] as usize {
            class += 1;
        }
        table[words] = class as u8;
        words += 1;
    }
    table
};

#[inline]
pub(crate) const fn class_of(small_size: usize) -> usize {
    CLASS_BY_WORDS[small_size.div_ceil(8)] as usize
}

#[inline]
pub(crate) const fn size_of_class(class: usize) -> usize {
    SIZES[class] as usize
}

/// Rounds up to 4 KB. A size too absurd to round stays absurd.
#[inline]
pub(crate) const fn large(size: usize) -> usize {
    size.saturating_add(4095) & !4095
}
