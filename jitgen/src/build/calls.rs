//! Calls: finding the method for each shape that a site has seen, and choosing how to reach it.

use monoruby_vm::bytecode::{ArgumentKind, BlockArgument, Call, CallStyle, Callee};
use monoruby_vm::{Args, Class, Intrinsic, Method, MethodBody, ShapeId, Site, Symbol, TypeSet, Value, Visibility, sym};

use super::frames::Invocation;
use super::{Builder, Flow};
use crate::dependencies::Assumption;
use crate::ir::{BuiltinMethod, Callable, Reason, Val};
use crate::runtime;

/// A call whose splats, if it had any, have been expanded.
#[derive(Clone)]
pub struct CallInfo {
    pub site: &'static Site,
    pub receiver: Val,
    pub args: Vec<Val>,
    pub keywords: Vec<(Symbol, Val)>,
    pub block: Val,
    /// What the site has seen of the first few of `args`.
    pub types: Vec<TypeSet>,
    /// The builtin that passed the call on, if backtraces show it.
    pub via: Option<&'static Method>,
    /// Whether another builtin has passed it on, so that the site's targets are not this call's.
    pub forwarded: bool,
}

impl CallInfo {
    /// A name that comes again keeps its place, and takes the later value.
    fn add_keywords(&mut self, keywords: impl IntoIterator<Item = (Symbol, Val)>) {
        for (name, value) in keywords {
            match self.keywords.iter_mut().find(|known| known.0 == name) {
                Some(known) => known.1 = value,
                None => self.keywords.push((name, value)),
            }
        }
    }
}

impl Builder<'_> {
    pub(super) fn build_call(&mut self, call: &'static Call) -> Flow<Val> {
        let site = self.site()?;
        let receiver =
            if let Callee::Method { receiver, .. } = call.callee { self.read(receiver) } else { self.receiver() };
        let values: Vec<_> =
            [receiver].into_iter().chain(call.args.iter().map(|argument| self.read(argument.value))).collect();
        let block = self.block_for(site, call);
        let general = |this: &mut Self| {
            let routine = if block.is_ok() { runtime::call_site() } else { runtime::call_site_converting_block() };
            let registers = [this.address(site), block.unwrap_or_else(|unconverted| unconverted)];
            Ok(this.call_routine(routine, &registers, &values))
        };
        let fast = |this: &mut Self| {
            let block = this.or_decline(block.ok())?;
            let types = site.argument_types.iter().map(|types| types.get()).collect();
            let info = CallInfo {
                site,
                receiver,
                args: Vec::new(),
                keywords: Vec::new(),
                block,
                types,
                via: None,
                forwarded: false,
            };
            this.call_by_callee(info, &values[1..])
        };
        let outcome = self.with_fallback(fast, general);
        let mut results = std::mem::take(&mut self.frame_mut().breaks);
        self.collect(&mut results, outcome);
        self.join(results)
    }

    /// The block to pass, or to yield to. `Err` holds a value that only `to_proc` can make one of.
    fn block_for(&mut self, site: &'static Site, call: &Call) -> Result<Val, Val> {
        match call.block {
            _ if call.callee == Callee::Yield => Ok(self.home_block()),
            BlockArgument::None => Ok(self.no_block()),
            BlockArgument::Literal(body) => Ok(self.make_closure(body, false)),
            BlockArgument::Inherited => Ok(self.home_block()),
            BlockArgument::Symbol(name) => {
                let block = self.vm.symbol_block_at(site, site.code.name(name));
                Ok(self.constant(block))
            }
            BlockArgument::Value(operand) => {
                let value = self.read(operand);
                match self.known_shape(value) {
                    Some(ShapeId::NIL) => Ok(self.no_block()),
                    Some(ShapeId::PROC) => Ok(value),
                    _ if self.closures.contains_key(&value) => Ok(value),
                    _ => self.blocks_of_procs.get(&value).copied().ok_or(value),
                }
            }
        }
    }

    fn call_by_callee(&mut self, mut info: CallInfo, values: &[Val]) -> Flow<Val> {
        let (site, call) = (info.site, info.site.call());
        let mut splat = None;
        for (argument, &value) in call.args.iter().zip(values) {
            match argument.kind {
                ArgumentKind::Positional => info.args.push(value),
                ArgumentKind::Keyword(name) => info.add_keywords([(site.code.name(name), value)]),
                ArgumentKind::Splat => match self.splat(site, value)? {
                    Some(elements) => info.args.extend(elements),
                    None if values.len() == 1 => splat = Some(value),
                    None => return Err(self.decline()),
                },
                ArgumentKind::KeywordSplat => info.add_keywords(self.splat_keywords(value)?),
            }
        }
        let ends_in_splat = call.args.last().is_some_and(|argument| argument.kind == ArgumentKind::Splat);
        if let Some(&last) = info.args.last().filter(|_| {
            ends_in_splat
                && !matches!(call.callee, Callee::Primitive(name) if site.code.name(name) == sym!("build_array"))
        }) {
            if self.known_hash(last).is_some_and(|hash| hash.as_keywords) {
                info.keywords = self.splat_keywords(last)?;
                info.args.pop();
            } else {
                self.require_positional(last)?;
            }
        }
        if call.args.iter().any(|argument| argument.kind == ArgumentKind::Splat) {
            info.types.clear();
        }
        match call.callee {
            Callee::Yield | Callee::Primitive(_) if splat.is_some() => Err(self.decline()),
            Callee::Yield => {
                let closure = std::mem::replace(&mut info.block, self.no_block());
                self.call_closure(closure, &info)
            }
            Callee::Primitive(name) => self.call_primitive(site.code.name(name), info),
            Callee::Method { .. } | Callee::Super { .. } => {
                let shapes = self.shapes_to_dispatch(site);
                let by_shape = |this: &mut Self| {
                    this.dispatch(info.receiver, &shapes, site.megamorphic.get(), Reason::Receiver, |this, shape| {
                        this.call_on_shape(shape, splat, &info)
                    })
                };
                let is_plain = call.args.iter().all(|argument| argument.kind == ArgumentKind::Positional);
                if site.megamorphic.get() && is_plain && self.known_shape(info.receiver).is_none() {
                    return self.with_fallback(by_shape, |this| this.call_by_table(&info));
                }
                by_shape(self)
            }
        }
    }

    /// `splat` is the call's only argument, if that is a splat of unknown length.
    fn call_on_shape(&mut self, shape: ShapeId, splat: Option<Val>, info: &CallInfo) -> Flow<Val> {
        let site = info.site;
        match (self.resolve(site, shape), splat, site.call().callee) {
            (Some(method), None, _) => self.call_method(method, info),
            (Some(method), Some(array), _) if method.intrinsic() == Some(Intrinsic::Send) => {
                self.send_splat(array, info)
            }
            (None, None, Callee::Method { name, .. }) if site.resolves_plainly() => {
                self.call_missing(site.code.name(name), info)
            }
            _ => Err(self.decline()),
        }
    }

    /// Calls the program's `method_missing`, if the receiver has no method of this name.
    pub(super) fn call_missing(&mut self, name: Symbol, info: &CallInfo) -> Flow<Val> {
        let shape = self.known_shape(info.receiver).filter(|&shape| self.assume_method(shape, name).is_none());
        let handler = shape.and_then(|shape| self.assume_method(shape, sym!("method_missing")));
        let handler = self.or_decline(handler.filter(|handler| !handler.is_builtin()))?;
        let args = [self.constant(name)].into_iter().chain(info.args.iter().copied()).collect();
        self.call_method(handler, &CallInfo { args, types: Vec::new(), forwarded: true, ..info.clone() })
    }

    /// Where a site has seen too many shapes, those that it saw first are worth a case only if they are common.
    pub(super) fn shapes_to_dispatch(&self, site: &Site) -> Vec<(ShapeId, u32)> {
        let mut shapes = self.likely_shapes(site);
        if site.megamorphic.get() {
            let total: u64 = shapes.iter().map(|case| case.1).chain([site.uncounted_visits()]).map(u64::from).sum();
            shapes.retain(|case| u64::from(case.1) * 8 > total);
        }
        shapes
    }

    /// The method that the site calls on this shape, if compiled code may rely on it.
    fn resolve(&mut self, site: &'static Site, shape: ShapeId) -> Option<&'static Method> {
        let class = self.vm.shapes[shape].class;
        let method = self.vm.find_method_for_site(site, class)?;
        let allowed = match (site.call().callee, method.visibility) {
            (Callee::Super { .. }, _) => site.has_resolved(shape),
            (Callee::Method { style: CallStyle::Explicit, .. }, Visibility::Protected) => {
                self.receiver_inherits(method.owner)
            }
            (Callee::Method { style: CallStyle::Explicit, .. }, Visibility::Private) => false,
            _ => true,
        };
        allowed.then(|| {
            self.assumptions.add(Assumption::Call { site, class, method });
            method
        })
    }

    fn receiver_inherits(&mut self, module: Class) -> bool {
        let receiver = self.receiver();
        self.known_shape(receiver).is_some_and(|shape| self.vm.shapes[shape].class.inherits(module))
    }

    /// What a plain lookup finds on this shape, now and for as long as the code is valid.
    pub(super) fn assume_method(&mut self, shape: ShapeId, name: Symbol) -> Option<&'static Method> {
        let class = self.vm.shapes[shape].class;
        let method = self.vm.find_method(class, name);
        self.assumptions.add(Assumption::Method { class, name, method });
        method
    }

    fn call_primitive(&mut self, name: Symbol, info: CallInfo) -> Flow<Val> {
        let method = self.vm.find_primitive(name).filter(|_| info.keywords.is_empty());
        let method = self.or_decline(method)?;
        let fast = |this: &mut Self| {
            let intrinsic = this.or_decline(method.intrinsic())?;
            this.primitive_intrinsic(intrinsic, method, &info)
        };
        self.with_fallback(fast, |this| this.call_through_runtime(method, &info))
    }

    /// The receiver's shape must be known.
    pub(super) fn call_method(&mut self, method: &'static Method, info: &CallInfo) -> Flow<Val> {
        let shape = self.known_shape(info.receiver);
        let shape = self.or_decline(shape)?;
        let no_closure = self.no_block();
        let invocation = |code| Invocation {
            code,
            closure: no_closure,
            lambda: None,
            block: info.block,
            via: info.via,
            returns_self: false,
        };
        let fast = |this: &mut Self| match (method.body, &info.args[..]) {
            (MethodBody::Bytecode(code), _) => this.invoke(invocation(code), info.receiver, info),
            (MethodBody::Proc(body), _) if body.code().parent.is_some() => {
                let closure = this.constant(body);
                this.invoke(Invocation { closure, lambda: Some(true), ..invocation(body.code()) }, info.receiver, info)
            }
            _ if !info.keywords.is_empty() && method.intrinsic().is_none_or(|it| !it.forwards()) => Err(this.decline()),
            (MethodBody::Reader(name), []) => Ok(this.read_field(info.receiver, shape, name)),
            (MethodBody::Writer(name), &[value]) => this.write_field(info.receiver, shape, name, value),
            _ => {
                let intrinsic = this.or_decline(method.intrinsic())?;
                this.intrinsic(intrinsic, method, info)
            }
        };
        self.with_fallback(fast, |this| this.call_through_runtime(method, info))
    }

    fn call_through_runtime(&mut self, method: &'static Method, info: &CallInfo) -> Flow<Val> {
        if let (MethodBody::Native(builtin), None) = (method.body, info.via) {
            let (mut args, has_keywords) = (info.args.clone(), !info.keywords.is_empty());
            if has_keywords {
                args.push(self.keywords_as_hash(&info.keywords, false)?);
            }
            let mut registers =
                vec![info.receiver, info.block, self.word(Args::raw_count(args.len(), has_keywords) as i64)];
            // Even an empty slice needs an aligned address.
            registers.extend(args.is_empty().then(|| self.word(align_of::<Value>() as i64)));
            let target = Callable::Builtin(BuiltinMethod(method, builtin.entry as usize));
            return Ok(self.call(target, &registers, &args, builtin.has_frame().then_some(method)));
        }
        if !info.keywords.is_empty() {
            return Err(self.decline());
        }
        let registers = [self.address(method), info.block, self.word(info.args.len() as i64)];
        let values: Vec<_> = [info.receiver].into_iter().chain(info.args.iter().copied()).collect();
        Ok(self.call(Callable::Routine(runtime::call_method()), &registers, &values, info.via))
    }

    /// Binds the arguments, and inlines the code or calls it directly.
    pub(super) fn invoke(&mut self, invocation: Invocation, receiver: Val, info: &CallInfo) -> Flow<Val> {
        let code = invocation.code;
        code.link(self.vm);
        let inlines = self.decide_inlining(&invocation);
        let values = self.bind(code, invocation.lambda != Some(false), receiver, info)?;
        if inlines {
            return self.inline(invocation, &values);
        }
        let registers = [self.address(code), invocation.closure, invocation.block];
        let stand_in = invocation.returns_self.then_some(receiver);
        Ok(self.call_for(stand_in, Callable::Code(code), &registers, &values, invocation.via))
    }
}
