//! The remembered set: one byte for each 512 bytes of heap, set by every store of a pointer.
//!
//! The barrier asks nothing about the cell or the value, so in compiled code it is a shift and a store.

use std::io;

use crate::block::BLOCK_SIZE;
use crate::mapping::Mapping;

pub const CARD_SHIFT: u32 = 9;
pub(crate) const CARD_SIZE: usize = 1 << CARD_SHIFT;
const _: () = assert!(BLOCK_SIZE / CARD_SIZE == 64, "a block's cards make one 64-bit mask");

type BlockCards = [u64; 8];

pub(crate) struct CardTable {
    first_card: usize,
    card_count: usize,
    mapping: Mapping,
}

impl CardTable {
    pub fn covering(base: usize, bytes: usize) -> io::Result<CardTable> {
        let card_count = bytes >> CARD_SHIFT;
        Ok(CardTable { first_card: base >> CARD_SHIFT, card_count, mapping: Mapping::sparse(card_count)? })
    }

    pub fn bias(&self) -> usize {
        self.mapping.start().wrapping_sub(self.first_card)
    }

    /// An address outside the heap has no card, and needs none.
    #[inline]
    pub fn dirty(&self, address: usize) {
        let card = (address >> CARD_SHIFT).wrapping_sub(self.first_card);
        if card < self.card_count {
            // SAFETY: the card is in the table, to which no reference exists.
            unsafe { *((self.mapping.start() + card) as *mut u8) = 1 };
        }
    }

    #[inline]
    pub fn dirty_range(&self, start: usize, bytes: usize) {
        if bytes > 0 {
            for card in start >> CARD_SHIFT..((start + bytes - 1) >> CARD_SHIFT) + 1 {
                self.dirty(card << CARD_SHIFT);
            }
        }
    }

    /// A bit for each dirty card of a block.
    #[inline]
    pub fn dirty_mask(&self, block: usize) -> u64 {
        // SAFETY: the table is readable, and aligned to a page.
        let groups = unsafe { *self.cards_of(block) };
        if groups.iter().fold(0, |any, group| any | group) == 0 {
            return 0;
        }
        // Each byte is 0 or 1, and the product gathers all eight in its top byte.
        groups
            .iter()
            .rev()
            .fold(0, |mask, &group| mask << 8 | u64::from_le(group).wrapping_mul(0x0102_0408_1020_4080) >> 56)
    }

    /// Cleans a block's cards, and returns which were dirty. Clean pages of the table stay unwritten.
    #[inline]
    pub fn take_dirty_mask(&self, block: usize) -> u64 {
        let mask = self.dirty_mask(block);
        if mask != 0 {
            // SAFETY: the table is writable, and no reference to it exists.
            unsafe { *self.cards_of(block) = BlockCards::default() };
        }
        mask
    }

    #[inline]
    fn cards_of(&self, block: usize) -> *mut BlockCards {
        assert!(block < self.card_count / size_of::<BlockCards>());
        (self.mapping.start() as *mut BlockCards).wrapping_add(block)
    }
}
