//! Sets of bytes, and finding the next byte of one.

/// Stands for the end of the text, where a byte would be.
pub const END: usize = 256;

/// The byte at an offset, or [`END`].
#[inline(always)]
pub fn peek(text: &[u8], at: usize) -> usize {
    text.get(at).map_or(END, |&byte| byte.into())
}

#[inline(always)]
pub fn continues_utf8_char(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// A set of bytes and [`END`].
#[derive(Clone, Copy, Default, PartialEq)]
pub struct ByteSet([u64; 5]);

impl ByteSet {
    pub fn of(members: impl IntoIterator<Item = usize>) -> ByteSet {
        let mut set = ByteSet::default();
        members.into_iter().for_each(|member| set.0[member / 64] |= 1 << (member % 64));
        set
    }

    #[inline(always)]
    pub fn contains(&self, member: usize) -> bool {
        self.0[member / 64] >> (member % 64) & 1 != 0
    }

    pub fn union(self, other: ByteSet) -> ByteSet {
        ByteSet(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }

    pub fn intersection(self, other: ByteSet) -> ByteSet {
        ByteSet(std::array::from_fn(|at| self.0[at] & other.0[at]))
    }

    pub fn is_empty(self) -> bool {
        self == ByteSet::default()
    }
}

pub enum Finder {
    Nothing,
    One(u8),
    Two(u8, u8),
    Three(u8, u8, u8),
    Table(Box<[bool; 256]>),
}

impl Finder {
    pub fn new(wanted: ByteSet) -> Finder {
        let mut bytes = (0..=u8::MAX).filter(|&byte| wanted.contains(byte.into()));
        match [(); 4].map(|()| bytes.next()) {
            [None, ..] => Finder::Nothing,
            [Some(a), None, ..] => Finder::One(a),
            [Some(a), Some(b), None, _] => Finder::Two(a, b),
            [Some(a), Some(b), Some(c), None] => Finder::Three(a, b, c),
            _ => Finder::Table(Box::new(std::array::from_fn(|byte| wanted.contains(byte)))),
        }
    }

    /// The offset of the first wanted byte from `from`, or else the length of the text.
    #[inline(always)]
    pub fn find(&self, text: &[u8], from: usize) -> usize {
        let rest = &text[from..];
        let found = match *self {
            Finder::Table(ref table) => find_in_table(table, rest),
            Finder::One(a) => memchr::memchr(a, rest),
            Finder::Two(a, b) => memchr::memchr2(a, b, rest),
            Finder::Three(a, b, c) => memchr::memchr3(a, b, c, rest),
            Finder::Nothing => None,
        };
        from + found.unwrap_or(rest.len())
    }
}

/// Most runs are short. A long one is passed with one branch for every eight bytes.
#[inline(always)]
fn find_in_table(table: &[bool; 256], text: &[u8]) -> Option<usize> {
    const SHORT: usize = 16;
    let is_wanted = |byte: &u8| table[usize::from(*byte)];
    let (near, far) = text.split_at(text.len().min(SHORT));
    near.iter().position(is_wanted).or_else(|| {
        let is_clear = |chunk: &&[u8; 8]| !chunk.iter().fold(false, |any, byte| any | is_wanted(byte));
        let clear = 8 * far.as_chunks().0.iter().take_while(is_clear).count();
        Some(SHORT + clear + far[clear..].iter().position(is_wanted)?)
    })
}
