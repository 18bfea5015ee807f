//! String literals, and the String methods that take only a few loads.

use monoruby_vm::{CodeRange, Intrinsic, RString, ShapeId, StringCell, Value};

use crate::build::calls::CallInfo;
use crate::build::facts::Location;
use crate::build::paths::Condition;
use crate::build::{Builder, Flow};
use crate::ir::{Field, Op, Type, Val};
use crate::machine::{BinaryOp, Comparison};
use crate::runtime;

impl Builder<'_> {
    /// A new String that shares the literal's bytes.
    pub(in crate::build) fn copy_literal(&mut self, literal: Value) -> Val {
        let string = match literal.as_string().and_then(RString::words_of_literal_copy) {
            Some(words) => {
                let words = words.map(|word| self.word(word as i64));
                let size = size_of::<StringCell>() as u32;
                let string = self.emit(Op::Allocate { size, inner: None }, &words, Type::OBJECT);
                self.remember(Field::StringLength, string, words[Field::StringLength.offset() as usize / 8]);
                self.models_of_strings.insert(string, literal);
                string
            }
            None => {
                let literal = self.constant(literal);
                self.call_leaf(runtime::copy_string(), &[literal], Type::OBJECT)
            }
        };
        self.set_shape(string, ShapeId::STRING, true);
        string
    }

    pub(super) fn string_intrinsic(&mut self, intrinsic: Intrinsic, info: &CallInfo) -> Flow<Val> {
        let this = info.receiver;
        match (intrinsic, &info.args[..]) {
            (Intrinsic::StringToS, []) if self.known_shape(this) == Some(ShapeId::STRING) => Ok(this),
            (Intrinsic::StringByteSize, []) => {
                let length = self.byte_length(this);
                Ok(self.tag(length))
            }
            (Intrinsic::StringIsEmpty, []) => {
                let is_empty = Condition::words(Comparison::Equal, self.byte_length(this), self.word(0));
                Ok(self.boolean(is_empty))
            }
            (Intrinsic::StringLength, []) => {
                let is_ascii = self.is_known_ascii(this);
                self.require_usual(is_ascii)?;
                let length = self.byte_length(this);
                Ok(self.tag(length))
            }
            (Intrinsic::StringEqual, &[other]) => {
                self.require_usual(self.has_shape(other, ShapeId::STRING))?;
                self.strings_equal(this, other)
            }
            (Intrinsic::StringGetByte, [_]) => {
                let index = self.byte_index(info)?;
                let bytes = self.load(Field::StringBytes, this);
                let byte = self.load_indexed(Field::Byte, bytes, index);
                Ok(self.tag(byte))
            }
            (Intrinsic::StringSetByte, [_, _]) => self.set_byte(info),
            _ => Err(self.decline()),
        }
    }

    fn byte_length(&mut self, string: Val) -> Val {
        match self.graph.known_value(string).filter(|it| it.is_frozen()).and_then(Value::as_string) {
            Some(frozen) => self.word(frozen.len() as i64),
            None => self.load(Field::StringLength, string),
        }
    }

    fn is_known_ascii(&mut self, string: Val) -> Condition {
        Condition::words(Comparison::Equal, self.load(Field::CodeRange, string), self.word(CodeRange::Ascii as i64))
    }

    /// The first argument, as a word that is within the receiver.
    fn byte_index(&mut self, info: &CallInfo) -> Flow<Val> {
        let index = self.fixnum_argument(info, 0)?;
        let (index, length) = (self.untag(index), self.byte_length(info.receiver));
        self.require_usual(Condition::words(Comparison::Below, index, length)).map(|()| index)
    }

    /// The literal itself for a copy that nothing can have changed, so that a copy that is only compared is not made.
    fn original(&mut self, string: Val) -> Val {
        // Only a call can change the copy, and a call makes this path forget the constant length.
        let length = self.path.facts.content(Location { field: Field::StringLength, base: string, index: None });
        match self.models_of_strings.get(&string) {
            Some(&literal) if length.is_some_and(|it| self.graph.bits(it).is_some()) => self.constant(literal),
            _ => string,
        }
    }

    fn strings_equal(&mut self, one: Val, other: Val) -> Flow<Val> {
        let (one, other) = (self.original(one), self.original(other));
        let same_length = Condition::words(Comparison::Equal, self.byte_length(one), self.byte_length(other));
        let compare = |this: &mut Self| Ok(this.call_leaf(runtime::strings_equal(), &[one, other], Type::BOOLEAN));
        self.if_else(same_length, 0.5, compare, |this| Ok(this.constant(false)))
    }

    fn set_byte(&mut self, info: &CallInfo) -> Flow<Val> {
        let (this, zero) = (info.receiver, self.word(0));
        let (index, value) = (self.byte_index(info)?, self.fixnum_argument(info, 1)?);
        self.require_writable(this)?;
        let has_no_flags = Condition::words(Comparison::Equal, self.load(Field::Flags, this), zero);
        self.require_usual(has_no_flags)?;
        let shares_bytes = Condition::words(Comparison::Equal, self.load(Field::StringCapacity, this), zero);
        self.require_usual(!shares_bytes)?;

        let (bytes, byte) = (self.load(Field::StringBytes, this), self.untag(value));
        let byte = self.binary_with(BinaryOp::And, byte, 0xff, Type::WORD);
        self.store_indexed(Field::Byte, bytes, index, byte);
        // Only ASCII stays known, and only if this byte is ASCII too.
        let (range, is_ascii) = (self.load(Field::CodeRange, this), self.word(CodeRange::Ascii as i64));
        let high_bit = self.binary_with(BinaryOp::And, byte, 0x80, Type::WORD);
        let both = self.binary(BinaryOp::Or, range, high_bit, Type::WORD);
        let unknown = self.word(CodeRange::Unknown as i64);
        let stays = Condition::words(Comparison::Equal, both, is_ascii);
        let range = self.select(stays, is_ascii, unknown);
        self.store(Field::CodeRange, this, range);
        Ok(value)
    }
}
