//! Matching arguments to parameters.

use monoruby_bytecode::{Gather, KeywordRest, Parameters, Pc};

use super::arguments::keyword_message;
use crate::error::arity_message;
use crate::{Args, Array, Backtrace, Code, Conversion, Frame, Hash, Raised, Result, Unwind, Value, Vm, sym};

impl Vm {
    /// Fills `slots` in the order that [`Parameters`] describes. Methods and lambdas are `strict`; other blocks
    /// spread an array, pad and trim.
    #[inline(never)]
    pub(super) fn bind_arguments(
        &mut self,
        code: &'static Code,
        strict: bool,
        args: &Args,
        slots: &mut [Value],
    ) -> Result<()> {
        let parameters = &code.function().parameters;
        if let Some(gather) = parameters.gather {
            slots[0] = match (gather, args.values()) {
                (_, &[only]) => only,
                (Gather::Packed, []) => Value::NIL,
                (Gather::Packed, values) => Array::from_slice(self, values)?.value(),
                (Gather::Marked, values) => {
                    let several =
                        Array::inline(self, self.several_yielded, values.len().min(crate::ArrayCell::MAX_INLINE));
                    several.extend_from_slice(self, values).map(|()| several.value())?
                }
            };
            return Ok(());
        }
        let (mut positional, keywords) = match args.split_keywords() {
            (positional, keywords) if parameters.takes_keywords() => (positional, keywords.0),
            _ if args.has_keywords() && parameters.keyword_rest == KeywordRest::Refused => {
                return Err(self.binding_error(code, "no keywords accepted".into()));
            }
            _ => (args.values(), None),
        };
        if let [only] = *positional
            && !strict
            && keywords.is_none()
            && parameters.spreads_array()
            && let Some(array) = self.try_convert(only, Conversion::TO_ARY)?
        {
            positional = array.unguarded_slice();
        }

        let (required, optional, post) =
            (usize::from(parameters.required), usize::from(parameters.optional), usize::from(parameters.post));
        let most = (!parameters.rest).then_some(required + optional + post);
        if strict && (positional.len() < required + post || most.is_some_and(|most| positional.len() > most)) {
            let detail = required_keywords_note(code, parameters);
            return Err(self.binding_error(code, arity_message(positional.len(), required + post, most, &detail)));
        }

        let spare = positional.len().saturating_sub(required + post);
        let rest_count = if parameters.rest { spare.saturating_sub(optional) } else { 0 };
        let (given_optional, mut next) = (spare.min(optional), positional.iter().copied());
        let (head, tail) = slots.split_at_mut(required + optional);
        head[..required + given_optional].fill_with(|| next.next().unwrap_or_default());
        head[required + given_optional..].fill(Value::UNDEFINED);
        let (rest, tail) = tail.split_at_mut(parameters.rest.into());
        if let [rest] = rest {
            let start = (required + given_optional).min(positional.len());
            *rest = Array::from_slice(self, &positional[start..start + rest_count])?.value();
            if let Some(hash) = args.split_keywords().1.0.filter(|_| code.ruby2_keywords.get() && rest_count > 0) {
                hash.mark_ruby2_keywords();
            }
        }
        let mut next = next.skip(rest_count);
        let (post, tail) = tail.split_at_mut(post);
        post.fill_with(|| next.next().unwrap_or_default());
        if parameters.takes_keywords() { self.bind_keywords(code, keywords, tail) } else { Ok(()) }
    }

    /// `given` is the call's own Hash, so what is left of it can be the keyword rest.
    fn bind_keywords(&mut self, code: &'static Code, given: Option<Hash>, slots: &mut [Value]) -> Result<()> {
        let parameters = &code.function().parameters;
        let given = match given {
            Some(hash) if parameters.keyword_rest == KeywordRest::Present => Some(hash.copy(self)?),
            given => given,
        };
        let (mut missing, mut used) = (Vec::new(), 0);
        for (keyword, slot) in parameters.keywords.iter().zip(&mut *slots) {
            let name = code.name(keyword.name);
            let value = match given {
                Some(hash) if parameters.keyword_rest == KeywordRest::Present => hash.remove(self, name.into())?,
                Some(hash) => hash.get(self, name.into())?,
                None => None,
            };
            used += usize::from(value.is_some());
            if value.is_none() && keyword.required {
                missing.push(format!(":{name}"));
            }
            *slot = value.unwrap_or(Value::UNDEFINED);
        }
        if !missing.is_empty() {
            return Err(self.binding_error(code, keyword_message("missing", &missing)));
        }
        if let Some(rest) = slots.get_mut(parameters.keywords.len()) {
            *rest = given.unwrap_or_else(|| Hash::new(self)).value();
        } else if let Some(hash) = given.filter(|hash| hash.len() > used) {
            let is_known = |key: Value| parameters.keywords.iter().any(|keyword| key == code.name(keyword.name).into());
            let unknown = hash.iter().filter(|pair| !is_known(pair.0)).map(|pair| self.inspect(pair.0));
            let unknown = unknown.collect::<Result<Vec<_>>>()?;
            return Err(self.binding_error(code, keyword_message("unknown", &unknown)));
        }
        Ok(())
    }

    /// An ArgumentError whose backtrace starts at the callee's definition.
    #[cold]
    fn binding_error(&mut self, code: &'static Code, message: String) -> Raised {
        let raised = self.argument_error(message);
        if let Unwind::Raise(error) = self.unwinding
            && let Some(frames) = self.ivar(error, sym!("%frames")).and_then(Value::as_native::<Backtrace>)
        {
            frames.get_mut(self).0.insert(0, Frame::Ruby { code, pc: Pc::MAX });
        }
        raised
    }
}

fn required_keywords_note(code: &Code, parameters: &Parameters) -> String {
    let required = parameters.keywords.iter().filter(|keyword| keyword.required);
    match required.map(|keyword| code.name(keyword.name).to_string()).collect::<Vec<_>>() {
        names if names.is_empty() => String::new(),
        names => format!("; {}", keyword_message("required", &names)),
    }
}
