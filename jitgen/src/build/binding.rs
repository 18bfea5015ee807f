//! Matching arguments to parameters while compiling. What cannot be matched here is declined, for the VM to match.

use monoruby_vm::bytecode::KeywordRest;
use monoruby_vm::{ArrayCell, Code, Hash, Kind, ShapeId, Site, Target, Value};

use super::calls::CallInfo;
use super::facts::Location;
use super::paths::Condition;
use super::{Builder, Flow};
use crate::ir::{Check, Field, Kinds, Reason, Type, Val};
use crate::lessons::Lessons;
use crate::machine::{BinaryOp, Comparison};

const MAX_SPLAT: usize = 8;

impl Builder<'_> {
    /// `self` and the value of each parameter. Methods and lambdas are `strict`.
    pub(super) fn bind(&mut self, code: &'static Code, strict: bool, receiver: Val, info: &CallInfo) -> Flow<Vec<Val>> {
        let parameters = &code.function().parameters;
        let (required, optional, post) =
            (usize::from(parameters.required), usize::from(parameters.optional), usize::from(parameters.post));
        let keywords = self.bind_keywords(code, info);
        let keywords = self.or_decline(keywords)?;
        let args = match info.args[..] {
            [] | [_, _, ..] if parameters.gather.is_some() => return Err(self.decline()),
            [only] if !strict && parameters.spreads_array() && info.keywords.is_empty() => self.spread(code, only)?,
            _ => info.args.clone(),
        };
        let spare = args.len().saturating_sub(required + post);
        let rest = if parameters.rest { spare.saturating_sub(optional) } else { 0 };
        if (strict && (args.len() < required + post || spare > optional + rest)) || rest > ArrayCell::MAX_INLINE {
            return Err(self.decline());
        }
        let (nil, missing) = (self.nil(), self.constant(Value::UNDEFINED));
        let mut given = args.into_iter().chain(std::iter::repeat(nil));
        let mut values = vec![receiver];
        values.extend(given.by_ref().take(required + spare.min(optional)));
        values.resize(1 + required + optional, missing);
        if parameters.rest {
            let items: Vec<_> = given.by_ref().take(rest).collect();
            values.push(self.allocate_array(&items));
        }
        values.extend(given.take(post).chain(keywords));
        Ok(values)
    }

    fn bind_keywords(&mut self, code: &'static Code, info: &CallInfo) -> Option<Vec<Val>> {
        let parameters = &code.function().parameters;
        let is_accepted = |name| parameters.keywords.iter().any(|keyword| code.name(keyword.name) == name);
        if parameters.keyword_rest == KeywordRest::Present || !info.keywords.iter().all(|given| is_accepted(given.0)) {
            return None;
        }
        let missing = self.constant(Value::UNDEFINED);
        let value = |name| info.keywords.iter().find(|given| given.0 == name).map(|given| given.1);
        parameters
            .keywords
            .iter()
            .map(|keyword| value(code.name(keyword.name)).or((!keyword.required).then_some(missing)))
            .collect()
    }

    /// The elements that a block's parameters take from a lone argument. The block learns from a failure, since the
    /// `yield` is shared by every block.
    fn spread(&mut self, code: &'static Code, array: Val) -> Flow<Vec<Val>> {
        if let Some(elements) = self.known_elements(array) {
            return Ok(elements);
        }
        let parameters = &code.function().parameters;
        let happened = Lessons::at(code, 0).saw_unusual_operands();
        self.require_at((code, 0), self.has_shape(array, ShapeId::ARRAY), Reason::Unusual, happened)?;
        let count = parameters.positional_count() as i64;
        let (length, wanted) = (self.load(Field::Length, array), self.fixnum(count));
        let comparison = if parameters.rest { Comparison::Equal } else { Comparison::GreaterOrEqual };
        self.require_at(
            (code, 0),
            Condition::new(Check::Fixnums(comparison), &[length, wanted]),
            Reason::Unusual,
            happened,
        )?;
        Ok(self.elements(array, 0..count))
    }

    pub(super) fn elements(&mut self, array: Val, range: std::ops::Range<i64>) -> Vec<Val> {
        let indices: Vec<_> = range.map(|at| self.fixnum(at)).collect();
        indices.into_iter().map(|index| self.element(array, index)).collect()
    }

    /// The elements of an Array whose length this path knows.
    pub(super) fn known_elements(&mut self, array: Val) -> Option<Vec<Val>> {
        let length = self.path.facts.content(Location { field: Field::Length, base: array, index: None })?;
        let length = self.known_fixnum(length).filter(|&length| length <= MAX_SPLAT as i64)?;
        (self.known_shape(array)? == ShapeId::ARRAY).then(|| self.elements(array, 0..length))
    }

    /// The arguments that `*array` stands for. `None` if its length is not known, and has varied at this site.
    pub(super) fn splat(&mut self, site: &Site, array: Val) -> Flow<Option<Vec<Val>>> {
        let mut lengths = site
            .targets()
            .into_iter()
            .filter_map(|it| if let Target::Length(length) = it.0 { Some(length) } else { None });
        let elements = match (self.known_elements(array), lengths.next(), lengths.next()) {
            (Some(elements), ..) => elements,
            (None, Some(length @ ..=MAX_SPLAT), None) => {
                self.require_usual(self.has_shape(array, ShapeId::ARRAY))?;
                let is_usual =
                    Condition::words(Comparison::Equal, self.load(Field::Length, array), self.fixnum(length as i64));
                self.require_usual(is_usual)?;
                self.elements(array, 0..length as i64)
            }
            _ => return Ok(None),
        };
        elements.last().map_or(Ok(()), |&last| self.require_positional(last))?;
        Ok(Some(elements))
    }

    /// Requires that the last value of a splat is not a Hash that stands for keywords.
    pub(super) fn require_positional(&mut self, last: Val) -> Flow<()> {
        if !self.kinds(last).overlaps(Kinds::OBJECT) || self.known_shape(last).is_some_and(|it| it.kind() != Kind::Hash)
        {
            return Ok(());
        }
        let (header, (mask, flagged)) = (self.load_header(Field::Header, last), Hash::KEYWORDS_HEADER);
        let (bits, flagged) =
            (self.binary_with(BinaryOp::And, header, mask as i64, Type::WORD), self.word(flagged as i64));
        self.require_usual(Condition::words(Comparison::NotEqual, bits, flagged))
    }
}
