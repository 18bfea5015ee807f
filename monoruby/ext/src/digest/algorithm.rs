//! The hash functions that Digest and OpenSSL offer, and what is built on each.

use digest::common::BlockSizeUser;
use digest::typenum::Unsigned;
use digest::{FixedOutput, KeyInit, OutputSizeUser, Update};
use hkdf::SimpleHkdf;
use hmac::{Hmac, SimpleHmac};

/// A hash or a message authentication code, part of the way through its input.
pub trait Hasher {
    fn update(&mut self, bytes: &[u8]);
    /// The result for the input so far. More may follow.
    fn result(&self) -> Vec<u8>;
    fn duplicate(&self) -> Box<dyn Hasher>;
}

impl<T: Update + FixedOutput + Clone + 'static> Hasher for T {
    fn update(&mut self, bytes: &[u8]) {
        Update::update(self, bytes);
    }

    fn result(&self) -> Vec<u8> {
        self.clone().finalize_fixed().to_vec()
    }

    fn duplicate(&self) -> Box<dyn Hasher> {
        Box::new(self.clone())
    }
}

type Pbkdf2 = fn(password: &[u8], salt: &[u8], rounds: u32, key: &mut [u8]);
/// Says whether the hash can give a key that long.
type Hkdf = fn(secret: &[u8], salt: &[u8], info: &[u8], key: &mut [u8]) -> bool;

pub struct Algorithm {
    /// OpenSSL's names for it, the usual one first.
    pub names: &'static [&'static str],
    pub block_length: usize,
    pub output_length: usize,
    pub hasher: fn() -> Box<dyn Hasher>,
    pub hmac: fn(key: &[u8]) -> Box<dyn Hasher>,
    pub pbkdf2: Pbkdf2,
    pub hkdf: Hkdf,
}

macro_rules! algorithms {
    ($($constant:ident: $hash:ty, $mac:ident, $($name:literal)+;)*) => {
        $(pub static $constant: Algorithm = Algorithm {
            names: &[$($name),+],
            block_length: <$hash as BlockSizeUser>::BlockSize::USIZE,
            output_length: <$hash as OutputSizeUser>::OutputSize::USIZE,
            hasher: || Box::new(<$hash>::default()),
            hmac: |key| Box::new($mac::<$hash>::new_from_slice(key).expect("HMAC takes any key")),
            pbkdf2: |password, salt, rounds, key| {
                pbkdf2::pbkdf2::<$mac<$hash>>(password, salt, rounds, key).expect("HMAC takes any key")
            },
            hkdf: |secret, salt, info, key| SimpleHkdf::<$hash>::new(Some(salt), secret).expand(info, key).is_ok(),
        };)*
        static ALL: &[&Algorithm] = &[$(&$constant),*];
    };
}

algorithms! {
    MD5: md5::Md5, Hmac, "MD5";
    RIPEMD160: ripemd::Ripemd160, Hmac, "RIPEMD160" "RIPEMD-160" "RMD160";
    SHA1: sha1::Sha1, Hmac, "SHA1" "SHA-1";
    SHA224: sha2::Sha224, Hmac, "SHA224" "SHA-224" "SHA2-224";
    SHA256: sha2::Sha256, Hmac, "SHA256" "SHA-256" "SHA2-256";
    SHA384: sha2::Sha384, Hmac, "SHA384" "SHA-384" "SHA2-384";
    SHA512: sha2::Sha512, Hmac, "SHA512" "SHA-512" "SHA2-512";
    SHA512_224: sha2::Sha512_224, Hmac, "SHA512-224" "SHA-512/224" "SHA2-512/224";
    SHA512_256: sha2::Sha512_256, Hmac, "SHA512-256" "SHA-512/256" "SHA2-512/256";
    SHA3_224: sha3::Sha3_224, SimpleHmac, "SHA3-224";
    SHA3_256: sha3::Sha3_256, SimpleHmac, "SHA3-256";
    SHA3_384: sha3::Sha3_384, SimpleHmac, "SHA3-384";
    SHA3_512: sha3::Sha3_512, SimpleHmac, "SHA3-512";
}

impl Algorithm {
    pub fn all() -> impl Iterator<Item = &'static Algorithm> {
        ALL.iter().copied()
    }

    pub fn named(name: &[u8]) -> Option<&'static Algorithm> {
        Algorithm::all().find(|it| it.names.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(name)))
    }
}
