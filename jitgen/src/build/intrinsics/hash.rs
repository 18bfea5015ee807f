//! Hashes: small literals, whose pairs are known until the next call, lookups of a constant key, and iteration.

use monoruby_vm::{HashCell, HashImage, Intrinsic, ShapeId, Target, Value};

use crate::build::calls::CallInfo;
use crate::build::facts::Location;
use crate::build::paths::Condition;
use crate::build::{Builder, Flow};
use crate::ir::{Field, Kinds, Op, Reason, Type, Val};
use crate::machine::{BinaryOp, Comparison};

/// What a Hash that compiled code makes starts with.
#[derive(Clone)]
pub struct HashLiteral {
    pub pairs: Vec<(Value, Val)>,
    /// Whether a splat that ends in it passes it as keywords.
    pub as_keywords: bool,
}

/// Stands for all of a new Hash's pairs. No load reads it, and a path forgets it at the next call.
fn untouched(hash: Val) -> Location {
    Location { field: Field::EntryValue, base: hash, index: Some(hash) }
}

impl Builder<'_> {
    /// Declines unless the keys are few, distinct, and immediates or frozen Strings.
    pub(in crate::build) fn allocate_hash(&mut self, literal: HashLiteral) -> Flow<Val> {
        let keys: Vec<_> = literal.pairs.iter().map(|pair| pair.0).collect();
        let is_plain = |key: &Value| !key.is_heap() || (key.shape() == ShapeId::STRING && key.is_frozen());
        let is_simple = keys.len() <= HashCell::MAX_INLINE && keys.iter().all(is_plain);
        let image = is_simple.then(|| HashImage::new(self.vm, &keys, literal.as_keywords).ok().flatten());
        let HashImage { words, value_words } = self.or_decline(image.flatten())?;
        let mut words: Vec<_> = words.into_iter().map(|word| self.word(word as i64)).collect();
        for (at, &(key, value)) in value_words.into_iter().zip(&literal.pairs) {
            // As a value, the key is kept alive with the code.
            (words[at - (HashCell::VALUE - HashCell::KEY) / 8], words[at]) = (self.constant(key), value);
        }
        let inner = (!keys.is_empty()).then_some(((HashCell::ENTRIES / 8) as u8, size_of::<HashCell>() as u8));
        let hash = self.emit(Op::Allocate { size: 8 * words.len() as u32, inner }, &words, Type::OBJECT);
        self.set_shape(hash, ShapeId::HASH, true);
        self.path.facts.remember(untouched(hash), hash);
        self.hash_literals.insert(hash, literal);
        Ok(hash)
    }

    /// What the Hash holds, if it was made here and nothing can have changed it.
    pub(in crate::build) fn known_hash(&self, hash: Val) -> Option<HashLiteral> {
        self.path.facts.content(untouched(hash))?;
        self.hash_literals.get(&hash).cloned()
    }

    pub(in crate::build) fn is_empty_hash(&mut self, hash: Val) -> Condition {
        Condition::words(Comparison::Equal, self.load(Field::HashLive, hash), self.word(0))
    }

    pub(super) fn hash_intrinsic(&mut self, intrinsic: Intrinsic, info: &CallInfo) -> Flow<Val> {
        let hash = info.receiver;
        if let Some(answer) = self.known_hash(hash).and_then(|literal| self.ask_literal(&literal, intrinsic, info)) {
            return Ok(answer);
        }
        match (intrinsic, &info.args[..]) {
            (Intrinsic::HashSize, []) => {
                let count = self.load(Field::HashLive, hash);
                Ok(self.tag(count))
            }
            (Intrinsic::HashIsEmpty, []) => {
                let is_empty = self.is_empty_hash(hash);
                Ok(self.boolean(is_empty))
            }
            (Intrinsic::HashGet | Intrinsic::HashFetch, &[key]) => self.get_at_usual_position(key, info),
            (Intrinsic::HashLock | Intrinsic::HashUnlock, []) => {
                let (count, change) =
                    (self.load(Field::HashIterations, hash), if intrinsic == Intrinsic::HashLock { 1 } else { -1 });
                let count = self.binary_with(BinaryOp::Add, count, change, Type::WORD);
                self.store(Field::HashIterations, hash, count);
                Ok(self.fixnum(-1))
            }
            (Intrinsic::HashPositionAfter, &[position]) => {
                self.require_usual(Condition::is(position, Kinds::FIXNUM))?;
                let next = self.binary_with(BinaryOp::Add, position, 2, Type::FIXNUM);
                let is_inside = self.has_position(hash, next);
                self.if_else(is_inside, 0.9, |this| this.live_entry(hash, next).map(|_| next), |this| Ok(this.nil()))
            }
            (Intrinsic::HashKeyAt | Intrinsic::HashValueAt, &[position]) => {
                self.require_usual(Condition::is(position, Kinds::FIXNUM))?;
                let is_inside = self.has_position(hash, position);
                self.require_usual(is_inside)?;
                let entry = self.live_entry(hash, position)?;
                let value = self
                    .load(if intrinsic == Intrinsic::HashKeyAt { Field::EntryKey } else { Field::EntryValue }, entry);
                self.refine(value, Kinds::ANY);
                Ok(value)
            }
            _ => Err(self.decline()),
        }
    }

    fn ask_literal(&mut self, literal: &HashLiteral, intrinsic: Intrinsic, info: &CallInfo) -> Option<Val> {
        let key = info.args.first().and_then(|&key| self.known_symbol(key));
        let found = literal.pairs.iter().find(|pair| Some(pair.0) == key.map(Value::from)).map(|pair| pair.1);
        match (intrinsic, &info.args[..]) {
            (Intrinsic::HashSize, []) => Some(self.fixnum(literal.pairs.len() as i64)),
            (Intrinsic::HashIsEmpty, []) => Some(self.constant(literal.pairs.is_empty())),
            (Intrinsic::HashHasKey, [_]) => key.map(|_| self.constant(found.is_some())),
            (Intrinsic::HashGet, [_]) if key.is_some() => {
                found.or_else(|| self.has_builtin(ShapeId::HASH, monoruby_vm::sym!("default")).then(|| self.nil()))
            }
            (Intrinsic::HashFetch, [_]) => found,
            (Intrinsic::HashFetch, &[_, fallback]) if self.kinds(info.block) == Kinds::FALSE => {
                key.map(|_| found.unwrap_or(fallback))
            }
            _ => None,
        }
    }

    /// Hashes that serve as records have a given key in the same place each time.
    fn get_at_usual_position(&mut self, key: Val, info: &CallInfo) -> Flow<Val> {
        let usual = match info.site.targets()[..] {
            [(Target::Position(Some(position)), _), ..] if !info.forwarded => Some(position),
            _ => None,
        };
        let position = self.or_decline(usual)?;
        let position = self.fixnum(position as i64);
        let is_inside = self.has_position(info.receiver, position);
        let varies = info.site.targets().len() > 1 || self.lessons().saw_unusual_operands();
        self.require(is_inside, Reason::Unusual, varies)?;
        let entry = self.entry_address(info.receiver, position);
        let is_it = Condition::words(Comparison::Equal, self.load(Field::EntryKey, entry), key);
        self.require(is_it, Reason::Unusual, varies)?;
        Ok(self.load(Field::EntryValue, entry))
    }

    fn has_position(&mut self, hash: Val, position: Val) -> Condition {
        Condition::words(Comparison::Below, self.untag(position), self.load(Field::HashUsed, hash))
    }

    fn entry_address(&mut self, hash: Val, position: Val) -> Val {
        let (entries, position) = (self.load(Field::HashEntries, hash), self.untag(position));
        let offset = self.binary_with(BinaryOp::Mul, position, HashCell::ENTRY_SIZE as i64, Type::WORD);
        self.binary(BinaryOp::Add, entries, offset, Type::WORD)
    }

    /// Leaves a deleted entry to the builtin.
    fn live_entry(&mut self, hash: Val, position: Val) -> Flow<Val> {
        let entry = self.entry_address(hash, position);
        let is_deleted = Condition::is(self.load(Field::EntryKey, entry), Kinds::MISSING);
        self.require_usual(!is_deleted).map(|()| entry)
    }
}
