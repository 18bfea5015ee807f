//! The general form of a call instruction. The interpreter and compiled code both end here when they have no shortcut,
//! so this is also where call feedback is gathered.

use monoruby_bytecode::{ArgumentKind, Call, CallStyle, Callee, FunctionKind, Op};

use crate::site::Cached;
use crate::{
    Args, Array, Block, Class, Conversion, Hash, Intrinsic, Method, MethodBody, Miss, Result, ShapeId, Shortcut, Site,
    Symbol, Target, Value, Visibility, Vm, sym,
};

const SPREAD_ON_STACK: usize = 12;
/// A bigger Hash is not likely to be used as a record.
const MAX_RECORD_SIZE: usize = 32;

/// Expands the splats into `buffer` and gives the count, if they fit, need no conversion and hold no keywords.
#[inline]
fn spread_plainly(site: &Site, values: &[Value], buffer: &mut [Value]) -> Option<usize> {
    let mut count = 0;
    for (argument, value) in site.call().args.iter().zip(values) {
        let items = match argument.kind {
            ArgumentKind::Positional => std::slice::from_ref(value),
            ArgumentKind::Splat => {
                let array = value.as_array()?;
                site.observe_target(Target::Length(array.len()));
                Some(array.unguarded_slice())
                    .filter(|_| !array.at(-1).as_hash().is_some_and(Hash::is_ruby2_keywords))?
            }
            ArgumentKind::KeywordSplat if value.as_hash().is_some_and(Hash::is_empty) => &[],
            ArgumentKind::KeywordSplat => {
                site.insn().note_unusual_operands();
                return None;
            }
            _ => return None,
        };
        buffer.get_mut(count..count + items.len())?.iter_mut().zip(items).for_each(|(slot, &item)| *slot = item);
        count += items.len();
    }
    Some(count)
}

impl Site {
    #[inline]
    pub fn call(&self) -> &'static Call {
        match self.op {
            Op::Call(call) => call,
            _ => unreachable!("only call sites are called"),
        }
    }

    /// Records what the JIT needs to inline this builtin here.
    #[inline]
    pub(crate) fn observe_intrinsic(&self, intrinsic: Intrinsic, receiver: Value, args: &Args) {
        let values = args.values();
        if self.plain {
            self.observe_arguments(if matches!(self.call().callee, Callee::Primitive(_)) {
                args.without_first().values()
            } else {
                values
            });
        }
        let target = match intrinsic {
            Intrinsic::Send | Intrinsic::PublicSend => {
                values.first().and_then(|it| it.as_symbol()).map(|it| Target::Name(it, values.len() - 1))
            }
            Intrinsic::ProcCall => receiver.as_proc().map(|it| Target::Block(it.code())),
            Intrinsic::MethodCall => {
                receiver.as_bound_method().map(|it| Target::Method(it.method(), it.receiver().shape()))
            }
            // A sample is enough, since this searches a second time.
            Intrinsic::HashGet | Intrinsic::HashFetch if self.insn().counts[0].get().is_multiple_of(8) => {
                let key = self
                    .call()
                    .args
                    .first()
                    .and_then(|it| self.code.constant(it.value))
                    .filter(|it| it.as_symbol().is_some());
                let among_few = receiver.as_hash().zip(key).filter(|(hash, _)| hash.len() <= MAX_RECORD_SIZE);
                among_few.map(|(hash, key)| Target::Position(hash.iter().position(|pair| pair.0 == key)))
            }
            Intrinsic::ArrayRotate => receiver.as_array().map(|it| Target::Length(it.len())),
            Intrinsic::ArrayGet | Intrinsic::ArraySet => {
                if let (Some(array), Some(index)) = (receiver.as_array(), values.first().and_then(|it| it.as_fixnum()))
                    && index as usize >= array.len()
                    && !(index < 0
                        && self.call().args.first().is_some_and(|it| it.value.reg().is_none())
                        && array.at(index) != Value::NIL)
                {
                    self.insn().note_unusual_operands();
                }
                None
            }
            Intrinsic::StringLength | Intrinsic::StringEqual => {
                let is_usual = match values.first() {
                    Some(other) => other.shape() == crate::ShapeId::STRING,
                    None => receiver.as_string().is_some_and(|it| it.known_code_range() == crate::CodeRange::Ascii),
                };
                if !is_usual {
                    self.insn().note_unusual_operands();
                }
                None
            }
            _ => None,
        };
        target.into_iter().for_each(|target| self.observe_target(target));
    }

    /// The name of the method that it calls, if it calls one.
    pub fn method_name(&self) -> Option<Symbol> {
        match self.call().callee {
            Callee::Method { name, .. } | Callee::Primitive(name) => Some(self.code.name(name)),
            Callee::Super { .. } => self.code.identity.map(|identity| identity.name),
            Callee::Yield => None,
        }
    }
}

impl Vm {
    /// `values` holds the receiver, or else `self`, and then each argument's value. For a yield, `block` is the callee.
    #[inline]
    pub fn call_site(&mut self, site: &'static Site, values: &[Value], block: Option<Block>) -> Result<Value> {
        if site.plain {
            return self.dispatch(site, values[0], &Args::new(&values[1..]).with_block(block));
        }
        let mut buffer = [Value::FALSE; SPREAD_ON_STACK];
        if let Some(count) = spread_plainly(site, &values[1..], &mut buffer) {
            return self.dispatch(site, values[0], &Args::new(&buffer[..count]).with_block(block));
        }
        let (spread, keywords) = self.spread_arguments(site, &values[1..])?;
        self.dispatch(site, values[0], &Args::new(spread.unguarded_slice()).with_keywords(keywords).with_block(block))
    }

    /// Expands splats and gathers keywords. The flag says whether the last element is a Hash of keywords.
    fn spread_arguments(&mut self, site: &Site, values: &[Value]) -> Result<(Array, bool)> {
        let arguments = &site.call().args;
        let spread = Array::with_capacity(self, values.len() + 4)?;
        let mut keywords = None;
        site.observe_arguments(values);
        for (argument, &value) in arguments.iter().zip(values) {
            match argument.kind {
                ArgumentKind::Positional => spread.push(self, value)?,
                ArgumentKind::Splat if value.is_nil() => {}
                ArgumentKind::Splat => match self.try_convert(value, Conversion::TO_A)? {
                    Some(array) => spread.concat(self, array)?,
                    None => spread.push(self, value)?,
                },
                ArgumentKind::Keyword(name) => {
                    keywords.get_or_insert_with(|| Hash::new(self)).insert(self, site.code.name(name).into(), value)?;
                }
                ArgumentKind::KeywordSplat => {
                    let keywords = *keywords.get_or_insert_with(|| Hash::new(self));
                    self.merge_splatted_hash(keywords, value)?;
                }
            }
        }
        let ends_in_splat = arguments.last().is_some_and(|argument| argument.kind == ArgumentKind::Splat);
        if let Some(hash) = spread.at(-1).as_hash().filter(|hash| ends_in_splat && hash.is_ruby2_keywords())
            && !matches!(site.call().callee, Callee::Primitive(name) if site.code.name(name) == sym!("build_array"))
        {
            spread.pop();
            keywords = Some(hash.copy(self)?);
        }
        if let Some(keywords) = keywords {
            spread.push(self, keywords.value())?;
        }
        Ok((spread, keywords.is_some()))
    }

    /// `**value` in a call or a Hash literal.
    pub(crate) fn merge_splatted_hash(&mut self, into: Hash, value: Value) -> Result<()> {
        if value.is_nil() {
            return Ok(());
        }
        let from = self.convert(value, Conversion::TO_HASH)?;
        if into.is_empty() && !from.compares_by_identity() {
            return into.replace_pairs(self, from);
        }
        from.iter().try_for_each(|(key, value)| into.insert(self, key, value).map(drop))
    }

    #[inline]
    fn dispatch(&mut self, site: &'static Site, receiver: Value, args: &Args) -> Result<Value> {
        let shape = match site.call().callee {
            Callee::Yield => {
                let block = args.block().ok_or_else(|| self.no_block_error())?;
                site.observe_target(Target::Block(block.code()));
                site.observe_arguments(args.values());
                return self.call_block_with(block, &args.with_block(None));
            }
            Callee::Primitive(_) => args.values().first().map_or(ShapeId::NIL, |subject| subject.shape()),
            _ => receiver.shape(),
        };
        let method = match site.observe(shape) {
            Cached::Method(method) => method,
            _ => match self.resolve_call(site, receiver, shape)? {
                Ok(method) if args.block().is_some() => self.warn_if_block_is_ignored(site, method).map(|()| method)?,
                Ok(method) => method,
                Err(miss) => {
                    return self.call_missing(receiver, site.method_name().unwrap_or(sym!("super")), args, miss);
                }
            },
        };
        if let Some(intrinsic) = method.intrinsic().filter(|_| self.jit.is_some()) {
            site.observe_intrinsic(intrinsic, receiver, args);
        } else if let Some(table) = site.shortcuts_in_use()
            && let Some(shortcut) = self.shortcut_for(site, shape, method)
        {
            table.entry(shape).set(shortcut);
            site.method_name().into_iter().for_each(|name| self.watch(site, name));
        }
        self.invoke(method, receiver, args)
    }

    /// What compiled code may do by itself when the site's call finds this method.
    #[inline]
    fn shortcut_for(&mut self, site: &Site, shape: ShapeId, method: &Method) -> Option<Shortcut> {
        let count = site.call().args.len();
        match method.body {
            _ if method.visibility == Visibility::Protected => None,
            MethodBody::Bytecode(code) if code.direct_arity.get() as usize == count => {
                Some(Shortcut { shape, offset: 0, code: Some(code) })
            }
            MethodBody::Reader(name) if count == 0 => Shortcut::to_field(shape, self.shapes.find_field(shape, name)?),
            _ => None,
        }
    }

    /// What the site's call finds on `class`, whatever its visibility.
    pub fn find_method_for_site(&mut self, site: &Site, class: Class) -> Option<&'static Method> {
        let (code, name) = (site.code, site.method_name()?);
        match site.call().callee {
            Callee::Method { .. } => {
                let wants_original = code.source.builtin && class == self.classes.integer;
                wants_original
                    .then(|| self.original_integer_methods.get(&name).copied())
                    .flatten()
                    .or_else(|| {
                        self.find_method_in_scope(code.scope, code.function().positions[site.pc as usize], class, name)
                    })
                    // A module's method may be bound to any object, and still needs the module's helpers.
                    .or_else(|| {
                        code.identity?.owner.own_method(name).filter(|it| code.source.builtin && it.is_internal())
                    })
            }
            Callee::Super { .. } => (code.scope.earlier_refined_method(code.identity?, code.position(site.pc)))
                .or_else(|| self.find_super_method(class, code.identity?)),
            Callee::Primitive(_) => self.find_primitive(name),
            Callee::Yield => None,
        }
    }

    /// Looks the method up, checks that the call may use it, and caches it if that will always hold.
    fn resolve_call(
        &mut self,
        site: &'static Site,
        receiver: Value,
        shape: ShapeId,
    ) -> Result<std::result::Result<&'static Method, Miss>> {
        #[cfg(feature = "profile")]
        if let Some(jit) = self.jit {
            jit.method_cache_missed(self, site);
        }
        let callee = site.call().callee;
        match callee {
            Callee::Super { implicit } => self.check_super(site, receiver, implicit)?,
            Callee::Primitive(name) => drop(self.primitive(site.code.name(name))?),
            _ => {}
        }
        let Some(method) = self.find_method_for_site(site, self.shapes[shape].class) else {
            return Ok(Err(match callee {
                Callee::Method { style: CallStyle::Variable, .. } => Miss::Variable,
                Callee::Super { .. } => Miss::Super,
                _ => Miss::Undefined,
            }));
        };
        if matches!(callee, Callee::Method { style: CallStyle::Explicit, .. })
            && method.visibility != Visibility::Public
        {
            let allowed = method.visibility == Visibility::Protected && self.caller_is_a(method);
            return Ok(if allowed { Ok(method) } else { Err(Miss::of(Some(method))) });
        }
        if site.cache(shape, Cached::Method(method)) {
            site.method_name().into_iter().for_each(|name| self.watch(site, name));
        }
        Ok(Ok(method))
    }

    /// Whether the calling frame's `self` may call this protected method.
    fn caller_is_a(&mut self, method: &Method) -> bool {
        let owner = method.code().and_then(|code| code.identity).map_or(method.owner, |identity| identity.owner);
        let caller = self.current_env().receiver();
        self.is_a(caller, owner.data().refined.get().unwrap_or(owner))
    }

    fn check_super(&mut self, site: &Site, receiver: Value, implicit: bool) -> Result<()> {
        let Some(identity) = site.code.identity else {
            return Err(self.runtime_error("super called outside of method"));
        };
        let body = site.code.outwards().take_while(|code| code.identity == Some(identity)).last();
        if implicit && body.is_some_and(|body| body.function().kind != FunctionKind::Method) {
            return Err(self.runtime_error(
                "implicit argument passing of super from method defined by define_method() is not supported. Specify all arguments explicitly.",
            ));
        }
        if !identity.owner.is_module() && !self.is_a(receiver, identity.owner) {
            let (given, expected) = (self.class_name_of(receiver), self.describe_class(identity.owner));
            return Err(self.type_error(format!(
                "self has wrong type to call super in this context: {given} (expected {expected})"
            )));
        }
        Ok(())
    }

    /// Has the site reset when anything of this name changes.
    pub(crate) fn watch(&mut self, site: &'static Site, name: Symbol) {
        if !site.watched.replace(true) {
            self.names.watch(name, site);
        }
    }
}
