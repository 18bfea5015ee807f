//! AES-GCM and ChaCha20-Poly1305, a piece at a time.
//!
//! RustCrypto's AEAD crates want the whole message at once, and OpenSSL's `update` answers for each piece. So this
//! joins their parts: both constructions hash the padded header, the padded ciphertext, and then the two lengths.

use aes::cipher::consts::U16;
use aes::cipher::{BlockCipherEncrypt, KeyInit, KeyIvInit, StreamCipher};
use ghash::GHash;
use ghash::universal_hash::UniversalHash;
use poly1305::Poly1305;

use super::cipher::Engine;

const BLOCK: usize = 16;

struct Authenticated<Stream, Hash> {
    stream: Stream,
    hash: Hash,
    encrypts: bool,
    /// What does not yet fill one of the hash's blocks.
    partial: Vec<u8>,
    header_length: u64,
    text_length: u64,
    encode_length: fn(u64) -> [u8; 8],
    /// What the hash is XORed with to make the tag.
    mask: [u8; BLOCK],
}

impl<Stream: StreamCipher, Hash: UniversalHash<BlockSize = U16> + Clone> Authenticated<Stream, Hash> {
    fn new(stream: Stream, hash: Hash, encrypts: bool, encode_length: fn(u64) -> [u8; 8], mask: [u8; BLOCK]) -> Self {
        let partial = Vec::new();
        Authenticated { stream, hash, encrypts, partial, header_length: 0, text_length: 0, encode_length, mask }
    }

    fn absorb(&mut self, bytes: &[u8]) {
        let (filling, rest) = bytes.split_at(bytes.len().min((BLOCK - self.partial.len()) % BLOCK));
        self.partial.extend_from_slice(filling);
        if self.partial.len() == BLOCK {
            self.end_block();
        }
        let (blocks, tail) = rest.as_chunks::<BLOCK>();
        self.hash.update_padded(blocks.as_flattened());
        self.partial.extend_from_slice(tail);
    }

    fn end_block(&mut self) {
        self.hash.update_padded(&self.partial);
        self.partial.clear();
    }
}

impl<Stream: StreamCipher, Hash: UniversalHash<BlockSize = U16> + Clone> Engine for Authenticated<Stream, Hash> {
    fn apply(&mut self, bytes: &mut [u8]) -> bool {
        if self.text_length == 0 && !bytes.is_empty() {
            self.end_block();
        }
        self.text_length += bytes.len() as u64;
        if !self.encrypts {
            self.absorb(bytes);
        }
        let applied = self.stream.try_apply_keystream(bytes).is_ok();
        if self.encrypts {
            self.absorb(bytes);
        }
        applied
    }

    fn authenticate(&mut self, header: &[u8]) -> bool {
        if self.text_length == 0 {
            self.header_length += header.len() as u64;
            self.absorb(header);
        }
        self.text_length == 0
    }

    fn tag(&self) -> Option<[u8; BLOCK]> {
        let mut hash = self.hash.clone();
        hash.update_padded(&self.partial);
        hash.update_padded([self.header_length, self.text_length].map(self.encode_length).as_flattened());
        let sum = hash.finalize();
        Some(std::array::from_fn(|index| sum[index] ^ self.mask[index]))
    }
}

pub fn gcm<Aes>(key: &[u8], nonce: &[u8], encrypts: bool) -> Option<Box<dyn Engine>>
where
    Aes: BlockCipherEncrypt<BlockSize = U16> + KeyInit + 'static,
{
    let in_bits = |length: u64| (length * 8).to_be_bytes();
    let mut hash_key = Default::default();
    Aes::new_from_slice(key).ok()?.encrypt_block(&mut hash_key);
    let hash = GHash::new(&hash_key);
    let counter = if nonce.len() == 12 {
        [nonce, &1u32.to_be_bytes()].concat()
    } else {
        let mut hash = hash.clone();
        hash.update_padded(nonce);
        hash.update_padded([0, nonce.len() as u64].map(in_bits).as_flattened());
        hash.finalize().to_vec()
    };
    let (mut stream, mut mask) = (ctr::Ctr32BE::<Aes>::new_from_slices(key, &counter).ok()?, [0; BLOCK]);
    stream.apply_keystream(&mut mask);
    Some(Box::new(Authenticated::new(stream, hash, encrypts, in_bits, mask)))
}

pub fn chacha20_poly1305(key: &[u8], nonce: &[u8], encrypts: bool) -> Option<Box<dyn Engine>> {
    let (mut stream, mut first_block) = (chacha20::ChaCha20::new_from_slices(key, nonce).ok()?, [0; 64]);
    stream.apply_keystream(&mut first_block);
    let hash = Poly1305::new_from_slice(&first_block[..32]).ok()?;
    Some(Box::new(Authenticated::new(stream, hash, encrypts, u64::to_le_bytes, [0; BLOCK])))
}
