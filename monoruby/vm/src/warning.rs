//! Warnings: their categories, how they reach `Warning.warn`, and those about methods.

use hashbrown::HashSet;
use monoruby_bytecode::{BlockArgument, Callee, Function, FunctionKind, Op};

use crate::{Class, Code, Method, MethodBody, NativeData, RString, Result, Site, Symbol, Value, Vm, method_label, sym};

/// The categories other than `deprecated`, which is a field of the VM.
pub struct WarningCategories {
    pub experimental: bool,
    pub performance: bool,
    pub strict_unused_block: bool,
}

impl Default for WarningCategories {
    fn default() -> Self {
        WarningCategories { experimental: true, performance: false, strict_unused_block: false }
    }
}

impl NativeData for WarningCategories {}

#[derive(Default)]
struct MethodNotes {
    /// Methods whose body has another name too, so that redefining them discards nothing.
    shared: HashSet<(Class, Symbol)>,
    /// The definitions that have been reported for ignoring a block.
    ignored_blocks: HashSet<usize>,
}

impl NativeData for MethodNotes {}

impl Vm {
    /// Where no Ruby code runs, the program's name stands for the place.
    fn warning_at_caller(&mut self, message: &str) -> Result<String> {
        let place = match self.caller_position() {
            Some((code, position)) => format!("{}:{}", code.source.path, position.line),
            None => self.get_global(sym!("$0"))?.as_string().map(RString::to_string_lossy).unwrap_or_default(),
        };
        Ok(format!("{place}: warning: {message}\n"))
    }

    /// Warns at the calling line, unless `$VERBOSE` is nil.
    pub fn warn(&mut self, message: impl AsRef<str>) -> Result<()> {
        let line = self.warning_at_caller(message.as_ref())?;
        self.write_warning(&line)
    }

    /// Warns at the calling line if `$VERBOSE` is true.
    pub fn warn_if_verbose(&mut self, message: impl AsRef<str>) -> Result<()> {
        if self.verbose.is_truthy() { self.warn(message) } else { Ok(()) }
    }

    /// Warns at the calling line if `Warning[:deprecated]` is on.
    pub fn warn_of_deprecation(&mut self, message: impl AsRef<str>) -> Result<()> {
        if self.warn_deprecated { self.warn_in_category(sym!("deprecated"), message.as_ref()) } else { Ok(()) }
    }

    /// The caller has checked that the category is on.
    pub fn warn_in_category(&mut self, category: Symbol, message: &str) -> Result<()> {
        if !self.verbose.is_nil() {
            let line = self.warning_at_caller(message)?;
            let line = RString::new(self, &line);
            self.call_primitive(sym!("warning_send"), &[line.value(), category.into()])?;
        }
        Ok(())
    }

    /// Sends a whole line to `Warning.warn`, unless `$VERBOSE` is nil.
    pub fn write_warning(&mut self, line: &str) -> Result<()> {
        if !self.verbose.is_nil() {
            let line = RString::new(self, line);
            self.send(self.classes.warning.value(), sym!("warn"), &[line.value()])?;
        }
        Ok(())
    }

    /// Under `$DEBUG`, every raise is reported.
    #[cold]
    pub(crate) fn report_raise(&mut self, exception: Value) -> Result<()> {
        if self.is_a(exception, self.classes.system_exit) || self.is_a(exception, self.classes.system_stack_error) {
            return Ok(());
        }
        let report = |vm: &mut Vm| {
            let place = vm.caller_position().map(|(code, at)| format!(" at {}:{}", code.source.path, at.line));
            let (class, message) = (vm.class_name_of(exception), vm.to_s(exception)?.to_string_lossy());
            let line = RString::new(vm, &format!("Exception '{class}'{} - {message}\n", place.unwrap_or_default()));
            let output = vm.get_global(sym!("$stderr"))?;
            vm.send(output, sym!("write"), &[line.value()])
        };
        self.guard_recursion(sym!("$DEBUG"), Value::NIL, Value::NIL, report).map(drop)
    }

    /// Records that a method's body is known by another name or in another place too.
    pub(crate) fn note_shared_body(&mut self, owner: Class, name: Symbol) {
        self.state::<MethodNotes>().shared.insert((owner, name));
    }

    /// Warns of whatever is lost or put at risk when `new` is entered in its owner.
    pub(crate) fn warn_of_definition(&mut self, new: &Method) -> Result<()> {
        let (owner, name) = (new.owner, new.name);
        if !self.booted || matches!(new.body, MethodBody::Inherited) {
            return Ok(());
        }
        let has_body = |old: &&Method| !matches!(old.body, MethodBody::Undefined | MethodBody::Inherited);
        if let Some(old) = owner.own_method(name).filter(has_body) {
            self.warn_of_replacement(old)?;
        }
        match name.bytes() {
            _ if new.code().is_none() => Ok(()),
            b"initialize" | b"method_missing" | b"respond_to?" | b"respond_to_missing?"
                if owner == self.classes.object =>
            {
                self.warn(format!("redefining Object#{name} may cause infinite loop"))
            }
            b"object_id" | b"__id__" | b"__send__" if self.find_method(owner, name).is_some_and(Method::is_builtin) => {
                self.warn(format!("redefining '{name}' may cause serious problems"))
            }
            _ => Ok(()),
        }
    }

    fn warn_of_replacement(&mut self, old: &Method) -> Result<()> {
        let name = old.name;
        if !self.state::<MethodNotes>().shared.remove(&(old.owner, name)) && self.verbose.is_truthy() {
            self.warn(format!("method redefined; discarding old {name}"))?;
            if let Some((path, line)) = old.code().and_then(|code| code.user_location()) {
                self.write_warning(&format!("{path}:{line}: warning: previous definition of {name} was here\n"))?;
            }
        }
        if old.intrinsic().is_some() && self.state::<WarningCategories>().performance {
            let label = method_label(old.owner, name);
            let message = format!("Redefining '{label}' disables interpreter and JIT optimizations");
            self.warn_in_category(sym!("performance"), &message)?;
        }
        Ok(())
    }

    /// `doing` is "removing" or "undefining".
    pub(crate) fn warn_of_removal(&mut self, doing: &str, owner: Class, name: Symbol) -> Result<()> {
        if !self.booted {
            return Ok(());
        }
        self.state::<MethodNotes>().shared.remove(&(owner, name));
        match name.bytes() {
            b"object_id" | b"__id__" | b"__send__" | b"initialize" => {
                self.warn(format!("{doing} '{name}' may cause serious problems"))
            }
            _ => Ok(()),
        }
    }

    /// Call when a site that passes a block has found `method`.
    #[cold]
    pub(crate) fn warn_if_block_is_ignored(&mut self, site: &'static Site, method: &Method) -> Result<()> {
        let strict = self.state::<WarningCategories>().strict_unused_block;
        let MethodBody::Bytecode(code) = method.body else { return Ok(()) };
        let is_watched = (strict || self.verbose.is_truthy())
            && !site.code.source.builtin
            && matches!(site.call().callee, Callee::Method { .. })
            && method.name != sym!("initialize");
        let Some((path, line)) = code.user_location().filter(|_| is_watched && !uses_block(code.function())) else {
            return Ok(());
        };
        if !self.state::<MethodNotes>().ignored_blocks.insert(method.definition_id()) {
            return Ok(());
        }
        // The block may be meant for another class's method of the same name.
        let takes_block = |code: &Code| !code.source.builtin && uses_block(code.function());
        if !strict && self.all_modules().filter_map(|module| module.own_method(method.name)?.code()).any(takes_block) {
            return Ok(());
        }
        let label = method_label(method.owner, method.original_name);
        self.warn(format!("the block passed to '{label}' defined at {path}:{line} may be ignored"))
    }
}

/// Whether a method yields to its block, names it or may pass it on.
fn uses_block(function: &Function) -> bool {
    let reaches_block = |op: &Op| match op {
        Op::Call(call) => {
            matches!(call.callee, Callee::Yield | Callee::Super { .. }) || call.block == BlockArgument::Inherited
        }
        _ => false,
    };
    let mut blocks = function.children.iter().map(|child| child.get()).filter(|it| it.kind == FunctionKind::Block);
    (function.kind == FunctionKind::Method && function.parameters.block.is_some())
        || function.ops.iter().any(reaches_block)
        || blocks.any(uses_block)
}
