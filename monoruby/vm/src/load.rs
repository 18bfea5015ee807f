//! Running source: files, evals and the builtin image.

use std::borrow::Cow;

use monoruby_bytecode::{Child, Function, FunctionKind, NameId, Op, Operand, Reg, Source};
use monoruby_compiler::{Fault, FixedRegexp, Instrumentation, Options, ProgramSwitches, Unit};

use crate::code::CodeContext;
use crate::{
    Class, Code, CoveredSource, Definee, Encoding, Env, LexicalScope, Proc, RString, Raised, Result, Symbol,
    TraceEvent, TraceKind, Value, Vm, sym,
};

/// Source text, and where it says it came from.
pub struct Program<'a> {
    pub text: Vec<u8>,
    pub path: &'a str,
    pub first_line: i32,
    /// The encoding unless a magic comment names one. `None` is UTF-8.
    pub encoding: Option<&'a str>,
}

/// A compiled file.
pub struct Script {
    pub code: &'static Code,
    /// Where the text after `__END__` starts.
    pub data_offset: Option<usize>,
}

const PARSER_ROOM: usize = 96 << 10;
const PARSER_ROOM_PER_BYTE: usize = 16;

/// How an eval's scope differs from that of the code around it.
#[derive(Clone, Copy)]
pub struct EvalScope {
    pub receiver: Value,
    /// Where constants are looked up first.
    pub module: Option<Class>,
    pub definee: Definee,
}

/// A function at the place of `near` that only holds locals.
fn idle_function(near: &Code, locals: &[Symbol]) -> Function {
    Function {
        kind: FunctionKind::Eval,
        locals: (0..).map(NameId).take(locals.len()).collect(),
        register_count: locals.len() as u16 + 1,
        ops: vec![Op::Return { src: Operand::Reg(Reg::SELF) }],
        positions: vec![near.function().position],
        names: locals.iter().map(|name| name.bytes().into()).collect(),
        ..Function::default()
    }
}

impl Vm {
    fn compile(&mut self, program: Program, kind: Unit, context: CodeContext) -> Result<Script> {
        let Program { text, path, first_line, encoding } = program;
        // Prism aborts if an allocation fails.
        self.check_room(PARSER_ROOM + text.len() * PARSER_ROOM_PER_BYTE)?;
        let (literals, stack_limit) = (self.literal_switches, self.stack.native_limit);
        let is_eval = matches!(kind, Unit::Eval { .. });
        let coverage = self.coverage.as_ref().filter(|coverage| coverage.includes_evals || !is_eval);
        let covered_by = coverage.map(|coverage| coverage.instrumentation);
        let instrumentation = covered_by.unwrap_or(Instrumentation::NONE);
        let options =
            Options { path, first_line, kind, encoding, literals, instrumentation, builtin: false, stack_limit };
        let mut compiled = monoruby_compiler::compile(&text, &options).map_err(|error| match error.fault {
            Fault::Syntax => self.syntax_error(path, error.message),
            Fault::Encoding => self.argument_error(error.message),
            Fault::TooDeep => self.stack_overflow(),
        })?;
        // Before any Ruby code runs, which could compile more.
        if let Some(coverage) = &mut self.coverage {
            coverage.instrumentation.first_counter += compiled.probes.counters_taken;
        }
        for warning in compiled.warnings {
            if !warning.verbose || self.verbose.is_truthy() {
                let line = warning.line.map(|line| format!(":{line}")).unwrap_or_default();
                self.write_warning(&format!("{path}{line}: warning: {}\n", warning.message))?;
            }
        }
        let Some(source_encoding) = Encoding::find(&compiled.encoding) else {
            return Err(self.argument_error(format!("unknown encoding name: {}", compiled.encoding)));
        };
        compiled.regexps.iter().try_for_each(|regexp| self.check_regexp(regexp, path, source_encoding))?;
        if self.is_tracing(TraceKind::ScriptCompiled) {
            let script = is_eval.then(|| RString::from_bytes(self, &text, source_encoding));
            self.fire(TraceEvent::new(TraceKind::ScriptCompiled, script.transpose()?.into()))?;
        }
        compiled.function.pack_methods();
        let keeps_text = self.keeps_source_text || covered_by.is_some() || matches!(kind, Unit::Main(_));
        let source = Source {
            path: path.into(),
            text: if keeps_text { text.into() } else { Cow::default() },
            first_line,
            encoding: compiled.encoding.into(),
            builtin: false,
        };
        let source = Box::leak(Box::new(source));
        if let Some(coverage) = self.coverage.as_mut().filter(|_| covered_by.is_some()) {
            coverage.sources.push(CoveredSource { source, is_eval, probes: compiled.probes });
        }
        Ok(Script { code: self.root_code(compiled.function, source, context), data_offset: compiled.data_offset })
    }

    fn syntax_error(&mut self, path: &str, message: String) -> Raised {
        let path = RString::new(self, path).value();
        self.error_with(self.classes.syntax_error, message, &[(sym!("%path"), path)])
    }

    /// Prism does not know all that the regexp engine refuses, and a fault must show before any of the file runs.
    fn check_regexp(&mut self, regexp: &FixedRegexp, path: &str, source_encoding: Encoding) -> Result<()> {
        let source = RString::from_bytes(self, &regexp.source, source_encoding.of_literal(regexp.source_encoding))?;
        let encoding = regexp.encoding.map(Symbol::new);
        let arguments = [source.value(), Value::fixnum(regexp.options), encoding.into()];
        let fault =
            self.call_primitive(sym!("regexp_literal_fault"), &arguments[..2 + usize::from(encoding.is_some())])?;
        let message = |fault: RString| format!("{path}:{}: {}", regexp.line, fault.to_string_lossy());
        fault.as_string().map_or(Ok(()), |fault| Err(self.syntax_error(path, message(fault))))
    }

    pub(crate) fn root_code(
        &mut self,
        function: Function,
        source: &'static Source,
        context: CodeContext,
    ) -> &'static Code {
        let code = Code::new(self, Box::leak(Box::new(Child::new(function))), source, context);
        code.link(self);
        code
    }

    pub(crate) fn top_level_context(&self, wrapper: Option<Class>) -> CodeContext {
        let top = LexicalScope::new(self.classes.object, None);
        let scope = wrapper.map_or(top, |wrapper| LexicalScope::new(wrapper, Some(top)));
        CodeContext { scope, definee: scope.module, identity: None, parent: None }
    }

    /// Compiles the main program, whose Bindings will also see the locals of `outer`.
    pub fn compile_main(&mut self, program: Program, switches: ProgramSwitches, outer: Option<Env>) -> Result<Script> {
        let context = CodeContext { parent: outer.map(Env::code), ..self.top_level_context(None) };
        self.compile(program, Unit::Main(switches), context)
    }

    /// The environment for the main program, given the `outer` that it was compiled with.
    pub fn main_env(&mut self, script: &Script, outer: Option<Env>) -> Env {
        let closure = outer.map(|outer| {
            outer.expose(self);
            Proc::new(self, script.code, Some(outer), self.main, false)
        });
        self.fresh_env(script.code, closure, self.main)
    }

    /// Compiles a file for `require` or `load`, perhaps inside a wrapping module.
    pub fn compile_required(&mut self, program: Program, wrapper: Option<Class>) -> Result<Script> {
        self.compile(program, Unit::Required, self.top_level_context(wrapper))
    }

    /// Compiles a file only to look at it.
    pub fn compile_uncovered(&mut self, program: Program) -> Result<&'static Function> {
        let coverage = self.coverage.take();
        let verbose = std::mem::take(&mut self.verbose);
        let script = self.compile_required(program, None);
        (self.coverage, self.verbose) = (coverage, verbose);
        Ok(script?.code.function())
    }

    /// The environment for one run of a script, so that a Binding can be made of it beforehand.
    pub fn script_env(&mut self, script: &Script, receiver: Value) -> Env {
        self.fresh_env(script.code, None, receiver)
    }

    fn fresh_env(&mut self, code: &'static Code, closure: Option<Proc>, receiver: Value) -> Env {
        let env = Env::new(self, code, closure, None);
        for reg in 0..code.layout.get().locals {
            env.set(self, Reg(reg), if reg == 0 { receiver } else { Value::NIL });
        }
        env
    }

    /// Runs one file of the builtin image.
    pub fn run_builtin(
        &mut self,
        image: &'static [u8],
        offset: usize,
        path: &str,
        text: &'static [u8],
    ) -> Result<Value> {
        let source = Source {
            path: path.into(),
            text: Cow::Borrowed(text),
            first_line: 1,
            encoding: "UTF-8".into(),
            builtin: true,
        };
        let code =
            self.root_code(Function::decode(image, offset), Box::leak(Box::new(source)), self.top_level_context(None));
        let env = self.fresh_env(code, None, self.main);
        self.run_env(env)
    }

    /// An environment inside `outer` whose one local is `name`. It never runs: it adds a variable to a Binding.
    pub fn env_with_local(&mut self, outer: Env, name: Symbol) -> Env {
        let function = idle_function(outer.code(), &[name]);
        let context = CodeContext { parent: Some(outer.code()), ..outer.code().binding() };
        let code = self.root_code(function, outer.code().source, context);
        let closure = Proc::new(self, code, Some(outer), outer.receiver(), false);
        self.fresh_env(code, Some(closure), outer.receiver())
    }

    /// An environment with the scope of `code` and none of its variables, for the Binding of a method.
    pub fn env_without_locals(&mut self, code: &'static Code, receiver: Value) -> Env {
        let code =
            self.root_code(idle_function(code, &[]), code.source, CodeContext { parent: None, ..code.binding() });
        self.fresh_env(code, None, receiver)
    }

    /// Compiles `program` to run inside `outer`, and returns the environment to give to [`Vm::run_env`]. It holds any
    /// locals that the program adds, so a Binding goes on from it.
    pub fn prepare_eval(&mut self, program: Program, outer: Env, scope: Option<EvalScope>) -> Result<Env> {
        outer.expose(self);
        let functions: Vec<_> = outer.outwards().map(|env| env.code().function()).collect();
        let mut context = CodeContext { parent: Some(outer.code()), ..outer.code().binding() };
        let place = self.caller_position().filter(|caller| caller.0 == outer.code());
        context.scope = context.scope.branch_at(match place {
            Some((_, position)) => position,
            None => outer.code().function().positions.iter().copied().max().unwrap_or_default(),
        });
        if let Some(EvalScope { receiver, module: Some(module), definee }) = scope {
            let is_instance = definee == Definee::Singleton && receiver.as_class().is_none();
            let class = Some(self.real_class_of(receiver)).filter(|&it| is_instance && it != self.classes.object);
            context.scope = LexicalScope::with_receiver_class(module, class, Some(context.scope));
        }
        let code = self.compile(program, Unit::Eval { outer: &functions }, context)?.code;
        let receiver = scope.map_or(outer.receiver(), |scope| scope.receiver);
        let definee = scope.map_or(Definee::Inherited, |scope| scope.definee);
        let closure = Proc::new(self, code, Some(outer), receiver, false).rebind(self, receiver, definee);
        Ok(self.fresh_env(code, Some(closure), receiver))
    }
}
