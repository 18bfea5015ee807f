//! `hash`, `eql?` and `==` as collections ask them, without a call where the answer is built in.

use std::hash::BuildHasher;

use crate::{Intrinsic, Result, ShapeId, Value, Vm, sym};

impl Vm {
    /// Narrow enough for a `hash` method to give as a fixnum.
    #[inline]
    fn hash_code(&self, contents: impl std::hash::Hash) -> u64 {
        self.hasher.hash_one(contents) >> 2
    }

    #[inline]
    pub fn hash_word(&self, word: u64) -> u64 {
        self.hash_code(word)
    }

    #[inline]
    pub fn hash_bytes(&self, bytes: &[u8]) -> u64 {
        self.hash_code(bytes)
    }

    /// What the key's `hash` gives, calling it only for classes whose answer is not built in.
    #[inline]
    pub fn hash_of(&mut self, key: Value) -> Result<u64> {
        if !key.is_heap() {
            return Ok(self.hash_word(key.bits()));
        }
        match key.as_string() {
            Some(string) if key.shape() == ShapeId::STRING => Ok(self.hash_bytes(string.as_bytes(self))),
            _ => self.hash_of_object(key),
        }
    }

    fn hash_of_object(&mut self, key: Value) -> Result<u64> {
        if let Some(number) = key.as_float() {
            // The two zeros are `eql?`.
            return Ok(self.hash_word(if number == 0.0 { Value::FLOAT_ZERO.bits() } else { number.to_bits() }));
        }
        if let Some(number) = key.as_wide() {
            return Ok(self.hash_code(number));
        }
        if let Some(number) = key.as_bignum(self) {
            return Ok(self.hash_code(number));
        }
        if let Some(string) = key.as_string()
            && self.method_of(key, sym!("hash")).is_some_and(|method| method.owner == self.classes.string)
        {
            return Ok(self.hash_bytes(string.as_bytes(self)));
        }
        let hash = self.send(key, sym!("hash"), &[])?;
        let hash = self.to_integer(hash)?;
        hash.as_fixnum().map_or_else(|| self.hash_of(hash), |code| Ok(code as u64))
    }

    /// `eql?`, with identity as a shortcut.
    #[inline]
    pub fn is_eql(&mut self, left: Value, right: Value) -> Result<bool> {
        if left == right || (!left.is_heap() && left != Value::FLOAT_ZERO) {
            return Ok(left == right);
        }
        match (left.as_string(), right.as_string()) {
            (Some(one), Some(other)) if left.shape() == ShapeId::STRING => Ok(one.equals(other)),
            _ => Ok(self.send(left, sym!("eql?"), &[right])?.is_truthy()),
        }
    }

    /// `==`, with identity as a shortcut.
    #[inline]
    pub fn is_equal(&mut self, left: Value, right: Value) -> Result<bool> {
        if left == right || (left.is_fixnum() && right.is_fixnum()) {
            return Ok(left == right);
        }
        self.is_equal_by_method(left, right)
    }

    fn is_equal_by_method(&mut self, left: Value, right: Value) -> Result<bool> {
        let method = self.method_of(left, sym!("=="));
        match (method, left.as_string().zip(right.as_string())) {
            (Some(method), _) if method.intrinsic() == Some(Intrinsic::Identical) => Ok(false),
            (Some(method), Some((one, other))) if method.owner == self.classes.string && method.is_builtin() => {
                Ok(one.equals(other))
            }
            _ => Ok(self.send(left, sym!("=="), &[right])?.is_truthy()),
        }
    }
}
