//! Random: Mersenne Twisters, seeded as CRuby seeds them.

mod draw;
mod marshal;

use std::sync::atomic::{AtomicU32, Ordering};

use monoruby_vm::{Allocator, Encoding, Native, NativeData, RString, Raised, Result, Tracer, Value, Vm, ruby_method};
use num_bigint::{BigInt, Sign};
use rand_mt::Mt;

pub(crate) use self::draw::IndexSource;
use super::number::Int;

#[derive(Clone)]
struct Generator {
    twister: Mt,
    seed: Int,
}

impl NativeData for Generator {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.seed.value());
    }
}

/// The generator behind `Kernel#rand`. It is seeded on first use, and again in a forked child.
#[derive(Default)]
struct DefaultGenerator {
    generator: Option<Native<Generator>>,
    fork_depth: u32,
}

static FORK_DEPTH: AtomicU32 = AtomicU32::new(0);

extern "C" fn count_fork() {
    FORK_DEPTH.fetch_add(1, Ordering::Relaxed);
}

impl NativeData for DefaultGenerator {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.generator);
    }
}

pub fn define(vm: &mut Vm) {
    // SAFETY: the handler only changes an atomic, which a forked child may do.
    unsafe { libc::pthread_atfork(None, None, Some(count_fork)) };
    let base = vm.new_class(vm.classes.object);
    let random = vm.define_class("Random", base);
    vm.define_constant(random, "Base", base.value());
    let formatter = vm.define_module("Random::Formatter");
    let base_metaclass = vm.metaclass(base);
    vm.mix_in(base, formatter, false);
    vm.mix_in(base_metaclass, formatter, false);
    base.data().allocator.set(Allocator::Undefined);
    random.data().allocator.set(Allocator::Custom(|vm, class| {
        let generator = Generator::new(vm, Int::ZERO);
        Ok(Native::new(vm, class, generator).value())
    }));
}

impl Generator {
    fn new(vm: &Vm, seed: Int) -> Generator {
        let twister = match &seed.big(vm).magnitude().to_u32_digits()[..] {
            [] => Mt::new(0),
            &[word] => Mt::new(word),
            // A top word of 1 only keeps the zeros below it from being dropped.
            [key @ .., 1] | key => Mt::new_with_key(key.iter().copied()),
        };
        Generator { twister, seed }
    }
}

fn default_generator(vm: &mut Vm) -> Result<Native<Generator>> {
    let fork_depth = FORK_DEPTH.load(Ordering::Relaxed);
    let default = vm.state::<DefaultGenerator>();
    if let Some(generator) = default.generator.filter(|_| default.fork_depth == fork_depth) {
        return Ok(generator);
    }
    let seed = new_seed(vm, Value::NIL)?;
    let generator = Native::new(vm, vm.classes.object, Generator::new(vm, seed));
    *vm.state() = DefaultGenerator { generator: Some(generator), fork_depth };
    Ok(generator)
}

/// An instance's own generator. The class stands for the default one.
fn generator_of(vm: &mut Vm, this: Value) -> Result<Native<Generator>> {
    this.as_native().map_or_else(|| default_generator(vm), Ok)
}

fn entropy_error(vm: &mut Vm) -> Raised {
    vm.runtime_error("failed to get urandom")
}

#[ruby_method("Random", "new_seed", singleton)]
fn new_seed(vm: &mut Vm, _class: Value) -> Result<Int> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|_| entropy_error(vm))?;
    Ok(Int::from_big(vm, BigInt::from_bytes_le(Sign::Plus, &bytes)))
}

/// Returns the old seed.
fn reseed(vm: &mut Vm, generator: Native<Generator>, seed: Option<Int>) -> Result<Int> {
    let seed = seed.map_or_else(|| new_seed(vm, Value::NIL), Ok)?;
    let fresh = Generator::new(vm, seed);
    Ok(std::mem::replace(generator.get_mut(vm), fresh).seed)
}

#[ruby_method("Random::Base", "initialize", private)]
fn initialize(vm: &mut Vm, this: Native<Generator>, seed: Option<Int>) -> Result<Value> {
    vm.check_frozen(this)?;
    reseed(vm, this, seed).map(|_| this.value())
}

#[ruby_method("Random", "initialize_copy", private)]
fn initialize_copy(vm: &mut Vm, this: Native<Generator>, original: Native<Generator>) -> Result<Value> {
    vm.check_frozen(this)?;
    *this.get_mut(vm) = original.get(vm).clone();
    Ok(this.value())
}

#[ruby_method("Kernel", "srand", module_function)]
#[ruby_method("Random", "srand", singleton)]
fn srand(vm: &mut Vm, _this: Value, seed: Option<Int>) -> Result<Int> {
    let generator = default_generator(vm)?;
    reseed(vm, generator, seed)
}

#[ruby_method("Random::Base", "seed")]
#[ruby_method("Random", "seed", singleton)]
fn seed(vm: &mut Vm, this: Value) -> Result<Int> {
    Ok(generator_of(vm, this)?.get(vm).seed)
}

#[ruby_method("Random", "==")]
fn equal(vm: &Vm, this: Native<Generator>, other: Value) -> bool {
    let other = other.as_native::<Generator>().filter(|_| vm.real_class_of(other) == vm.real_class_of(this.value()));
    other
        .map(|other| (this.get(vm), other.get(vm)))
        .is_some_and(|(one, other)| one.seed.compare(vm, other.seed).is_eq() && one.upcoming().eq(other.upcoming()))
}

fn zeroed_string(vm: &mut Vm, length: i64) -> Result<RString> {
    let length = length.try_into().map_err(|_| vm.argument_error("negative string size (or size too big)"))?;
    let string = RString::with_capacity(vm, length, Encoding::BINARY)?;
    string.resize(vm, length).map(|()| string)
}

#[ruby_method("Random::Base", "bytes")]
#[ruby_method("Random", "bytes", singleton)]
fn bytes(vm: &mut Vm, this: Value, length: i64) -> Result<RString> {
    let (generator, string) = (generator_of(vm, this)?, zeroed_string(vm, length)?);
    // The string and the generator cannot be borrowed at once.
    let mut buffer = [0; 256];
    for start in (0..string.len()).step_by(buffer.len()) {
        let chunk = &mut buffer[..(string.len() - start).min(256)];
        generator.get_mut(vm).twister.fill_bytes(chunk);
        string.as_bytes_mut(vm)?[start..][..chunk.len()].copy_from_slice(chunk);
    }
    Ok(string)
}

#[ruby_method("Random", "urandom", singleton)]
fn urandom(vm: &mut Vm, _class: Value, length: i64) -> Result<RString> {
    let string = zeroed_string(vm, length)?;
    getrandom::fill(string.as_bytes_mut(vm)?).map_err(|_| entropy_error(vm))?;
    Ok(string)
}
