//! Loading: numbers, symbols, links and what surrounds an object. Objects themselves are in `objects.rs`.

mod input;
mod objects;

pub use input::Input;
use monoruby_vm::{
    Array, Class, CodeRange, Encoding, FromValue, Hash, RString, Raised, Result, Symbol, Value, Vm, sym,
};
use num_bigint::{BigInt, Sign};

use super::classes::{Layouts, call_as, find_module};
use super::variables::set_variable;
use super::{MAJOR_VERSION, MINOR_VERSION, float, tag};

/// It must stay on the stack, where the collector sees it.
pub struct Loader {
    input: Input,
    /// Called with each value, to give the one to use.
    filter: Option<Value>,
    freeze: bool,
    /// These two are by number.
    symbols: Array,
    objects: Array,
    /// The filter does not see a link to one of these numbers: its object is still being read, or a hook built it.
    unfiltered: Hash,
    /// By path.
    modules: Hash,
    layouts: Layouts,
}

/// What the letters before a value's own say.
#[derive(Clone, Copy, Default)]
struct Prefix {
    has_variables: bool,
    /// The modules that extend it, the latest first.
    extensions: Option<Array>,
    subclass: Option<Class>,
    /// It is a Hash that compares by identity.
    by_identity: bool,
}

impl Prefix {
    fn names_class(self) -> bool {
        self.subclass.is_some() || self.by_identity
    }

    fn is_bare(self) -> bool {
        !self.names_class() && self.extensions.is_none()
    }
}

#[cold]
fn damaged(vm: &mut Vm, detail: &str) -> Raised {
    vm.argument_error(format!("dump format error ({detail})"))
}

impl Loader {
    pub fn load(vm: &mut Vm, mut input: Input, filter: Option<Value>, freeze: bool) -> Result<Value> {
        let (major, minor) = (input.byte(vm)?, input.byte(vm)?);
        if major != MAJOR_VERSION || minor > MINOR_VERSION {
            return Err(vm.type_error(format!(
                "incompatible marshal file format (can't be read)\n\
                 \tformat version {MAJOR_VERSION}.{MINOR_VERSION} required; {major}.{minor} given"
            )));
        }
        let (symbols, objects, unfiltered, modules) = (Array::new(vm), Array::new(vm), Hash::new(vm), Hash::new(vm));
        Loader { input, filter, freeze, symbols, objects, unfiltered, modules, layouts: Layouts::default() }.value(vm)
    }

    fn value(&mut self, vm: &mut Vm) -> Result<Value> {
        let value = match self.input.byte(vm)? {
            tag::NIL => Value::NIL,
            tag::TRUE => Value::TRUE,
            tag::FALSE => Value::FALSE,
            tag::FIXNUM => Value::fixnum(self.input.long(vm)?),
            tag::SYMBOL_LINK => return self.linked_symbol(vm).map(Value::from),
            tag::OBJECT_LINK => return self.linked_object(vm),
            first => return self.prefixed(vm, first),
        };
        self.filtered(vm, value)
    }

    /// A value that [`Input::announce`] was told of.
    #[inline]
    fn item(&mut self, vm: &mut Vm) -> Result<Value> {
        self.input.begin_item();
        self.value(vm)
    }

    #[inline]
    fn filtered(&self, vm: &mut Vm, value: Value) -> Result<Value> {
        self.filter.map_or(Ok(value), |filter| vm.send(filter, sym!("call"), &[value]))
    }

    fn prefixed(&mut self, vm: &mut Vm, first: u8) -> Result<Value> {
        vm.check_stack()?;
        vm.poll()?;
        let mut prefix = Prefix { has_variables: first == tag::HAS_VARIABLES, ..Prefix::default() };
        let mut letter = if prefix.has_variables { self.input.byte(vm)? } else { first };
        loop {
            match letter {
                tag::EXTENDED => {
                    let module = self.symbol(vm).and_then(|path| self.module_at(vm, path))?;
                    prefix.extensions.get_or_insert_with(|| Array::new(vm)).push(vm, module.value())?;
                }
                tag::SUBCLASS => match self.class(vm)? {
                    class if class == vm.classes.hash => prefix.by_identity = true,
                    class => prefix.subclass = Some(class),
                },
                tag::SYMBOL => {
                    let name = self.new_symbol(vm, prefix.has_variables)?;
                    return self.filtered(vm, name.into());
                }
                tag::SYMBOL_LINK => return self.linked_symbol(vm).map(Value::from),
                tag::OBJECT_LINK => return self.linked_object(vm),
                tag::NIL | tag::TRUE | tag::FALSE | tag::FIXNUM => return Err(damaged(vm, "user class")),
                tag::BY_DUMP => return self.by_load(vm, prefix),
                _ => return self.numbered(vm, letter, prefix),
            }
            letter = self.input.byte(vm)?;
        }
    }

    fn linked_object(&mut self, vm: &mut Vm) -> Result<Value> {
        let number = self.input.long(vm)?;
        let object = self.objects.get(number as usize).ok_or_else(|| damaged(vm, "unlinked"))?;
        if self.unfiltered.get(vm, Value::fixnum(number))?.is_some() { Ok(object) } else { self.filtered(vm, object) }
    }

    /// Keeps the next number for an object that is about to be read.
    fn reserve_number(&mut self, vm: &mut Vm) -> Result<usize> {
        let number = self.objects.len();
        if self.filter.is_some() {
            self.unfiltered.insert(vm, Value::fixnum(number as i64), Value::TRUE)?;
        }
        self.objects.push(vm, Value::NIL).map(|()| number)
    }

    /// Gives an object the latest number. A container does so before it reads its contents, which may link to it.
    #[inline]
    fn enter<T: Into<Value> + Copy>(&self, vm: &mut Vm, object: T) -> Result<T> {
        self.objects.set(vm, self.objects.len() - 1, object.into()).map(|()| object)
    }

    fn finish(&mut self, vm: &mut Vm, mut object: Value, number: usize) -> Result<Value> {
        if self.freeze && object.as_class().is_none() {
            let is_bare_string = object.shape() == monoruby_vm::ShapeId::STRING;
            let (owner, name) =
                if is_bare_string { (vm.classes.string, sym!("-@")) } else { (vm.classes.kernel, sym!("freeze")) };
            object = call_as(vm, owner, name, object, &[])?;
        }
        self.objects.set(vm, number, object)?;
        self.filtered(vm, object)
    }

    fn float(&mut self, vm: &mut Vm) -> Result<Value> {
        let count = self.input.count(vm)?;
        let number = float::from_text(self.input.bytes(vm, count)?);
        Ok(vm.float(number))
    }

    fn big_integer(&mut self, vm: &mut Vm) -> Result<Value> {
        let sign = if self.input.byte(vm)? == b'-' { Sign::Minus } else { Sign::Plus };
        let halves = self.input.count(vm)?;
        let number = BigInt::from_bytes_le(sign, self.input.bytes(vm, halves * 2)?);
        Ok(vm.big_integer(number))
    }

    fn symbol(&mut self, vm: &mut Vm) -> Result<Symbol> {
        let first = self.input.byte(vm)?;
        let has_encoding = first == tag::HAS_VARIABLES;
        match if has_encoding { self.input.byte(vm)? } else { first } {
            tag::SYMBOL => self.new_symbol(vm, has_encoding),
            tag::SYMBOL_LINK if has_encoding => Err(damaged(vm, "symlink with encoding")),
            tag::SYMBOL_LINK => self.linked_symbol(vm),
            other => Err(vm.argument_error(format!("dump format error for symbol({other:#x})"))),
        }
    }

    #[inline]
    fn linked_symbol(&mut self, vm: &mut Vm) -> Result<Symbol> {
        let number = self.input.long(vm)?;
        self.symbols.get(number as usize).and_then(Value::as_symbol).ok_or_else(|| vm.argument_error("bad symbol"))
    }

    fn new_symbol(&mut self, vm: &mut Vm, has_encoding: bool) -> Result<Symbol> {
        let (spelling, number) = (self.input.string(vm)?, self.symbols.len());
        self.symbols.push(vm, Value::NIL)?;
        if has_encoding {
            self.variables(vm, spelling.value())?;
        }
        if spelling.code_range() == CodeRange::Broken {
            let message =
                format!("invalid byte sequence in {}: {}", spelling.encoding(), vm.inspect(spelling.value())?);
            let class = vm.class_named("EncodingError").unwrap_or(vm.classes.argument_error);
            return Err(vm.error(class, message));
        }
        let name = spelling.to_symbol();
        self.symbols.set(vm, number, name.into()).map(|()| name)
    }

    fn any_module_at(&mut self, vm: &mut Vm, path: Symbol) -> Result<Class> {
        if let Some(known) = self.modules.get(vm, path.into())?.and_then(Value::as_class) {
            return Ok(known);
        }
        let module = find_module(vm, path)?;
        self.modules.insert(vm, path.into(), module.value()).map(|_| module)
    }

    fn module_at(&mut self, vm: &mut Vm, path: Symbol) -> Result<Class> {
        let found = Some(self.any_module_at(vm, path)?).filter(|found| found.is_module());
        found.ok_or_else(|| vm.argument_error(format!("{path} does not refer to module")))
    }

    fn class_at(&mut self, vm: &mut Vm, path: Symbol) -> Result<Class> {
        let found = Some(self.any_module_at(vm, path)?).filter(|found| !found.is_module());
        found.ok_or_else(|| vm.argument_error(format!("{path} does not refer to class")))
    }

    fn class(&mut self, vm: &mut Vm) -> Result<Class> {
        self.symbol(vm).and_then(|path| self.class_at(vm, path))
    }

    /// Reads a count, and hands that many names and values to `take`.
    #[inline]
    fn pairs(&mut self, vm: &mut Vm, mut take: impl FnMut(&mut Vm, Symbol, Value) -> Result<()>) -> Result<()> {
        // A symbol's encoding is a pair, whose name is a symbol.
        vm.check_stack()?;
        for _ in 0..self.input.count(vm)? {
            let (name, value) = (self.symbol(vm)?, self.value(vm)?);
            take(vm, name, value)?;
        }
        Ok(())
    }

    fn variables(&mut self, vm: &mut Vm, object: Value) -> Result<()> {
        self.pairs(vm, |vm, name, value| {
            if name == sym!("E") {
                set_encoding(vm, object, if value.is_truthy() { Encoding::UTF_8 } else { Encoding::US_ASCII })
            } else if name == sym!("encoding") {
                let name = RString::from_value(vm, value)?.to_string_lossy();
                let unknown = |vm: &mut Vm| vm.argument_error(format!("encoding \"{name}\" is not registered"));
                let encoding = Encoding::find(&name).ok_or_else(|| unknown(vm))?;
                set_encoding(vm, object, encoding)
            } else if name == sym!("K") {
                let hash = object.as_hash().ok_or_else(|| damaged(vm, "ruby2_keywords flag without a Hash"));
                hash.map(Hash::mark_ruby2_keywords)
            } else {
                set_variable(vm, object, name, value)
            }
        })
    }
}

fn set_encoding(vm: &mut Vm, object: Value, encoding: Encoding) -> Result<()> {
    let Some(string) = object.as_string() else {
        return Err(vm.argument_error(format!("{} is not enc_capable", vm.class_name_of(object))));
    };
    vm.check_frozen(string).map(|()| string.set_encoding(encoding))
}
