//! Matching arguments to parameters while compiling. What cannot be matched here is declined, for the VM to match.

use monoruby_vm::bytecode::{Gather, Keyword, KeywordRest};
use monoruby_vm::{ArrayCell, Code, HashCell, Kind, ShapeId, Site, Symbol, Target, Value};

use super::calls::CallInfo;
use super::facts::Location;
use super::intrinsics::HashLiteral;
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
        if !info.keywords.is_empty() && !parameters.takes_keywords() {
            // `ruby2_keywords` may yet be applied to a method with a rest, and nothing would tell this code.
            let is_plain =
                !parameters.rest || (code.ruby2_keywords.get() && post == 0 && info.args.len() >= required + optional);
            if !is_plain || parameters.keyword_rest == KeywordRest::Refused {
                return Err(self.decline());
            }
            let mut info = info.clone();
            let keywords = std::mem::take(&mut info.keywords);
            info.args.push(self.keywords_as_hash(&keywords, parameters.rest)?);
            return self.bind(code, strict, receiver, &info);
        }
        let keywords = self.bind_keywords(code, info)?;
        let args = match (&info.args[..], parameters.gather) {
            ([], Some(Gather::Packed)) => Vec::new(),
            (several, Some(_)) if several.len() > ArrayCell::MAX_INLINE => return Err(self.decline()),
            (several @ [_, _, ..], Some(Gather::Packed)) => vec![self.allocate_array(several)],
            (several @ ([] | [_, _, ..]), Some(Gather::Marked)) => {
                vec![self.allocate_array_as(self.vm.several_yielded, several)]
            }
            (&[only], _) if !strict && parameters.spreads_array() && info.keywords.is_empty() => {
                self.spread(code, only)?
            }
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

    /// The value of each keyword parameter, and then of the keyword rest.
    fn bind_keywords(&mut self, code: &'static Code, info: &CallInfo) -> Flow<Vec<Val>> {
        let (parameters, missing, mut others) =
            (&code.function().parameters, self.constant(Value::UNDEFINED), info.keywords.clone());
        let take = |keyword: &Keyword| match others.iter().position(|given| given.0 == code.name(keyword.name)) {
            Some(at) => Some(others.remove(at).1),
            None => (!keyword.required).then_some(missing),
        };
        let values = parameters.keywords.iter().map(take).collect();
        let mut values: Vec<_> = self.or_decline(values)?;
        match parameters.keyword_rest {
            KeywordRest::Present => values.push(self.keywords_as_hash(&others, false)?),
            _ if !others.is_empty() => return Err(self.decline()),
            _ => {}
        }
        Ok(values)
    }

    pub(super) fn keywords_as_hash(&mut self, keywords: &[(Symbol, Val)], as_keywords: bool) -> Flow<Val> {
        let pairs = keywords.iter().map(|&(name, value)| (name.into(), value)).collect();
        self.allocate_hash(HashLiteral { pairs, as_keywords })
    }

    /// The keywords that `**hash` stands for.
    pub(super) fn splat_keywords(&mut self, hash: Val) -> Flow<Vec<(Symbol, Val)>> {
        if let Some(literal) = self.known_hash(hash) {
            let keywords = literal.pairs.iter().map(|&(key, value)| Some((key.as_symbol()?, value))).collect();
            return self.or_decline(keywords);
        }
        self.require_usual(self.has_shape(hash, ShapeId::HASH))?;
        let is_empty = self.is_empty_hash(hash);
        self.require_usual(is_empty).map(|()| Vec::new())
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
        (self.known_shape(array)?.kind() == Kind::Array).then(|| self.elements(array, 0..length))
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
        Ok(Some(elements))
    }

    /// Requires that the last value of a splat is not a Hash that stands for keywords.
    pub(super) fn require_positional(&mut self, last: Val) -> Flow<()> {
        if self.known_hash(last).is_some_and(|it| !it.as_keywords)
            || !self.kinds(last).overlaps(Kinds::OBJECT)
            || self.known_shape(last).is_some_and(|it| it.kind() != Kind::Hash)
        {
            return Ok(());
        }
        let (header, (mask, flagged)) = (self.load_header(Field::Header, last), HashCell::KEYWORDS_HEADER);
        let (bits, flagged) =
            (self.binary_with(BinaryOp::And, header, mask as i64, Type::WORD), self.word(flagged as i64));
        self.require_usual(Condition::words(Comparison::NotEqual, bits, flagged))
    }
}
