//! Dumping: numbers, symbols, links and what surrounds an object. Objects themselves are in `objects.rs`.

mod objects;

use hashbrown::{HashMap, HashSet};
use monoruby_vm::{Class, Encoding, Hash, RString, Result, ShapeId, Symbol, Value, Vm, sym};
use num_bigint::{BigInt, Sign};

use super::classes::{Layouts, find_module, noun};
use super::variables::{Variable, variables_of};
use super::{MAJOR_VERSION, MINOR_VERSION, float, tag};

/// How many more levels may be dumped. A negative number is no limit.
type Limit = i64;

/// It must stay on the stack, where the collector sees it.
pub struct Dumper {
    output: RString,
    /// These two give the number of each that has been written.
    symbols: Hash,
    objects: Hash,
    /// Some objects take a number without entering the table.
    next_number: i64,
    /// Each encoding's name is one String, so that its later uses are links.
    encoding_names: Hash,
    /// Objects of these shapes have no way of their own to be dumped, as of the last time that Ruby code ran.
    hookless: HashSet<ShapeId>,
    paths: HashMap<Class, Symbol>,
    layouts: Layouts,
}

/// The pairs that follow an object: some of its state, and then its variables.
#[derive(Clone, Copy)]
struct Pairs<'a> {
    state: &'a [(Symbol, Value)],
    holder: Value,
    variables: &'a [Variable],
}

impl Dumper {
    pub fn dump(vm: &mut Vm, object: Value, limit: Limit) -> Result<RString> {
        let mut dumper = Dumper {
            output: RString::with_capacity(vm, 64, Encoding::BINARY)?,
            symbols: Hash::new(vm),
            objects: Hash::new(vm),
            next_number: 0,
            encoding_names: Hash::new(vm),
            hookless: HashSet::new(),
            paths: HashMap::new(),
            layouts: Layouts::default(),
        };
        dumper.objects.compare_by_identity(vm)?;
        dumper.output.push_bytes(vm, &[MAJOR_VERSION, MINOR_VERSION])?;
        dumper.value(vm, object, limit).map(|()| dumper.output)
    }

    fn value(&mut self, vm: &mut Vm, value: Value, limit: Limit) -> Result<()> {
        if limit == 0 {
            return Err(vm.argument_error("exceed depth limit"));
        }
        match (value, value.as_fixnum(), value.as_symbol()) {
            (Value::NIL, ..) => self.byte(vm, tag::NIL),
            (Value::TRUE, ..) => self.byte(vm, tag::TRUE),
            (Value::FALSE, ..) => self.byte(vm, tag::FALSE),
            (_, Some(small @ -0x4000_0000..0x4000_0000), _) => self.tagged(vm, tag::FIXNUM, small),
            (_, Some(large), _) => {
                // It takes a number, but is never linked to.
                self.next_number += 1;
                self.big_integer(vm, &large.into())
            }
            (.., Some(name)) => self.symbol(vm, name),
            _ => self.linkable(vm, value, if limit > 0 { limit - 1 } else { limit }),
        }
    }

    fn linkable(&mut self, vm: &mut Vm, object: Value, limit: Limit) -> Result<()> {
        let known = self.objects.position_or_insert(vm, object, Value::fixnum(self.next_number))?;
        if let Some(number) = known.and_then(|position| self.objects.pair_from(position)?.2.as_fixnum()) {
            return self.tagged(vm, tag::OBJECT_LINK, number);
        }
        self.next_number += 1;
        if let Some(number) = object.as_float() {
            self.byte(vm, tag::FLOAT)?;
            return self.bytes(vm, &float::to_text(number));
        }
        if let Some(number) = object.as_bignum(vm).map(std::borrow::Cow::into_owned) {
            return self.big_integer(vm, &number);
        }
        vm.check_stack()?;
        vm.poll()?;
        self.object(vm, object, limit)
    }

    #[inline]
    fn byte(&self, vm: &mut Vm, byte: u8) -> Result<()> {
        self.output.push_bytes(vm, &[byte])
    }

    #[inline]
    fn tagged(&self, vm: &mut Vm, tag: u8, number: i64) -> Result<()> {
        self.byte(vm, tag)?;
        self.long(vm, number)
    }

    /// A small number is one byte. Any other is a signed count, and then that many bytes, the lowest first.
    fn long(&self, vm: &mut Vm, number: i64) -> Result<()> {
        if (-123..=122).contains(&number) {
            return self.byte(vm, (number + number.signum() * 5) as u8);
        }
        let size = (64 - (number ^ number >> 63).leading_zeros()).div_ceil(8) as usize;
        if size > 4 {
            return Err(vm.argument_error("long too big to dump"));
        }
        let count = (size as i64 * number.signum()) as u8;
        let end = self.output.len() + 1 + size;
        // A write of a fixed size needs no call.
        self.output.push_bytes(vm, &(number << 8 | i64::from(count)).to_le_bytes())?;
        self.output.resize(vm, end)
    }

    fn bytes(&self, vm: &mut Vm, bytes: &[u8]) -> Result<()> {
        self.long(vm, bytes.len() as i64)?;
        self.output.push_bytes(vm, bytes)
    }

    fn string_bytes(&self, vm: &mut Vm, string: RString) -> Result<()> {
        self.long(vm, string.len() as i64)?;
        self.output.push_part(vm, string, 0..string.len())
    }

    fn big_integer(&self, vm: &mut Vm, number: &BigInt) -> Result<()> {
        let (sign, mut magnitude) = number.to_bytes_le();
        magnitude.resize(magnitude.len().next_multiple_of(2), 0);
        self.byte(vm, tag::BIGNUM)?;
        self.tagged(vm, if sign == Sign::Minus { b'-' } else { b'+' }, magnitude.len() as i64 / 2)?;
        self.output.push_bytes(vm, &magnitude)
    }

    fn symbol(&mut self, vm: &mut Vm, name: Symbol) -> Result<()> {
        if let Some(number) = self.symbols.get(vm, name.into())?.and_then(Value::as_fixnum) {
            return self.tagged(vm, tag::SYMBOL_LINK, number);
        }
        self.symbols.insert(vm, name.into(), Value::fixnum(self.symbols.len() as i64))?;
        self.spelling(vm, tag::SYMBOL, name)
    }

    /// A name, with its encoding unless it is ASCII.
    fn spelling(&mut self, vm: &mut Vm, tag: u8, name: Symbol) -> Result<()> {
        let encoding = if name.encoding() == Encoding::US_ASCII { Encoding::BINARY } else { name.encoding() };
        let mark = self.encoding_mark(vm, encoding)?;
        self.with_pairs(vm, Pairs { state: mark.as_slice(), holder: Value::NIL, variables: &[] }, -1, |this, vm| {
            this.byte(vm, tag)?;
            this.bytes(vm, name.bytes())
        })
    }

    /// The pair that records an encoding. Binary needs none.
    fn encoding_mark(&self, vm: &mut Vm, encoding: Encoding) -> Result<Option<(Symbol, Value)>> {
        match encoding {
            Encoding::BINARY => Ok(None),
            Encoding::UTF_8 | Encoding::US_ASCII => Ok(Some((sym!("E"), (encoding == Encoding::UTF_8).into()))),
            _ => {
                let key = Symbol::new(encoding.name()).into();
                if self.encoding_names.get(vm, key)?.is_none() {
                    let name = RString::from_static(vm, encoding.name().as_bytes(), Encoding::BINARY);
                    self.encoding_names.insert(vm, key, name.value())?;
                }
                Ok(self.encoding_names.get(vm, key)?.map(|name| (sym!("encoding"), name)))
            }
        }
    }

    /// Writes `body`, and if there are any pairs, a mark before it and them after it.
    #[inline]
    fn with_pairs(
        &mut self,
        vm: &mut Vm,
        pairs: Pairs,
        limit: Limit,
        body: impl FnOnce(&mut Self, &mut Vm) -> Result<()>,
    ) -> Result<()> {
        if pairs.state.is_empty() && pairs.variables.is_empty() {
            return body(self, vm);
        }
        self.byte(vm, tag::HAS_VARIABLES)?;
        body(self, vm)?;
        self.pairs(vm, pairs, limit)
    }

    fn pairs(&mut self, vm: &mut Vm, Pairs { state, holder, variables }: Pairs, limit: Limit) -> Result<()> {
        self.long(vm, (state.len() + variables.len()) as i64)?;
        for &(name, value) in state {
            let is_mark = name == sym!("E") || name == sym!("encoding") || name == sym!("K");
            self.symbol(vm, name)?;
            self.value(vm, value, if is_mark { -1 } else { limit })?;
        }
        let shape = holder.shape();
        for variable in variables {
            let value = vm.ivar(holder, variable.field).unwrap_or_default();
            self.symbol(vm, variable.name)?;
            self.value(vm, value, limit)?;
        }
        let count = if holder.shape() == shape { variables.len() } else { variables_of(vm, holder).len() };
        if count == variables.len() {
            return Ok(());
        }
        let change = if count > variables.len() { "added to" } else { "removed from" };
        Err(vm.runtime_error(format!("instance variable {change} {} instance", vm.class_name_of(holder))))
    }

    /// The name by which loading will find the module.
    fn path(&mut self, vm: &mut Vm, module: Class) -> Result<Symbol> {
        if let Some(&path) = self.paths.get(&module) {
            return Ok(path);
        }
        let Some(path) = module.name().filter(|name| !name.starts_with('#')).map(Symbol::new) else {
            return Err(vm.type_error(format!("can't dump anonymous {} {}", noun(module), vm.describe_class(module))));
        };
        if find_module(vm, path)? != module {
            return Err(vm.type_error(format!("{path} can't be referred to")));
        }
        self.paths.insert(module, path);
        Ok(path)
    }

    fn named(&mut self, vm: &mut Vm, tag: u8, module: Class) -> Result<()> {
        let path = self.path(vm, module)?;
        self.byte(vm, tag)?;
        self.symbol(vm, path)
    }

    /// The modules that extend the object, the latest first.
    fn extensions(&mut self, vm: &mut Vm, object: Value) -> Result<()> {
        let Some(singleton) = vm.existing_singleton_class(object) else { return Ok(()) };
        if !singleton.method_names().is_empty() || !variables_of(vm, singleton.value()).is_empty() {
            return Err(vm.type_error("singleton can't be dumped"));
        }
        let chain = singleton.data().chain.borrow().clone();
        chain.into_iter().filter(|&module| module != singleton).try_for_each(|module| match module.name() {
            Some(_) => self.named(vm, tag::EXTENDED, module),
            None => Err(vm.type_error(format!("can't dump anonymous class {}", vm.describe_class(module)))),
        })
    }

    /// The object's extensions, `tag` and its class.
    fn header(&mut self, vm: &mut Vm, tag: u8, object: Value) -> Result<()> {
        self.extensions(vm, object)?;
        self.named(vm, tag, vm.real_class_of(object))
    }

    /// The header of a String, an Array, a Hash or a Regexp, which names only a subclass.
    #[inline]
    fn builtin_header(&mut self, vm: &mut Vm, object: Value, base: Class) -> Result<()> {
        match vm.class_of(object) {
            class if class == base => Ok(()),
            _ if vm.real_class_of(object) == base => self.extensions(vm, object),
            _ => self.header(vm, tag::SUBCLASS, object),
        }
    }
}
