//! Digest::Base, and a library for each family of its subclasses. `startup/deferred/digest.rb` has the protocol.

pub mod algorithm;

use monoruby_core::system::require;
use monoruby_vm::{
    Allocator, Class, Encoding, Native, NativeData, RString, Result, Value, Vm, library, primitive, ruby_method,
};

use algorithm::{Algorithm, Hasher};

library!("digest", define);

struct Digest {
    algorithm: &'static Algorithm,
    hasher: Box<dyn Hasher>,
}

impl NativeData for Digest {}

fn define(vm: &mut Vm) -> Result<()> {
    // digest/version.rb may have opened it.
    vm.class_named("Digest").unwrap_or_else(|| vm.define_module("Digest"));
    let class = vm.define_class("Digest::Class", vm.classes.object);
    vm.define_class("Digest::Base", class).data().allocator.set(Allocator::Custom(|vm, class| {
        Err(match class.name() {
            Some("Digest::Base") => vm.not_implemented_error("Digest::Base is an abstract class"),
            _ => vm.runtime_error("Digest::Base cannot be directly inherited in Ruby"),
        })
    }));
    Ok(())
}

fn allocate(vm: &mut Vm, class: Class, algorithm: &'static Algorithm) -> Result<Value> {
    Ok(Native::new(vm, class, Digest { algorithm, hasher: (algorithm.hasher)() }).value())
}

fn define_algorithm(vm: &mut Vm, path: &str, allocator: Allocator) -> Result<()> {
    require(vm, "digest")?;
    let base = vm.class_named("Digest::Base").ok_or_else(|| vm.type_error("Digest::Base is not a class"))?;
    vm.define_class(path, base).data().allocator.set(allocator);
    Ok(())
}

macro_rules! digest_library {
    ($module:ident, $feature:literal, $($path:literal => $algorithm:ident),+) => {
        mod $module {
            use super::{Allocator, algorithm, allocate, define_algorithm};

            monoruby_vm::library!($feature, |vm| {
                $(define_algorithm(vm, $path, Allocator::Custom(|vm, it| allocate(vm, it, &algorithm::$algorithm)))?;)+
                Ok(())
            });
        }
    };
}

digest_library!(md5, "digest/md5", "Digest::MD5" => MD5);
digest_library!(rmd160, "digest/rmd160", "Digest::RMD160" => RIPEMD160);
digest_library!(sha1, "digest/sha1", "Digest::SHA1" => SHA1);
digest_library!(sha2, "digest/sha2", "Digest::SHA256" => SHA256, "Digest::SHA384" => SHA384, "Digest::SHA512" => SHA512);

mod bubble_babble {
    use monoruby_vm::{Encoding, RString, Result, Vm, library, ruby_method};

    library!("digest/bubblebabble", |vm| super::require(vm, "digest").map(drop));

    #[ruby_method("Digest", "bubblebabble", module_function)]
    fn encode(vm: &mut Vm, _this: monoruby_vm::Value, bytes: RString) -> Result<RString> {
        let words = bubblebabble::bubblebabble(bytes.as_bytes(vm));
        RString::from_bytes(vm, words.as_bytes(), Encoding::BINARY)
    }
}

#[primitive]
fn digest_hex(vm: &mut Vm, bytes: RString) -> Result<RString> {
    let digits = hex::encode(bytes.as_bytes(vm));
    RString::from_bytes(vm, digits.as_bytes(), Encoding::US_ASCII)
}

/// Feeds a Ruby string to a hasher that a Ruby object owns.
pub fn feed<T: NativeData>(vm: &mut Vm, owner: Native<T>, hasher: fn(&mut T) -> &mut dyn Hasher, bytes: RString) {
    let bytes = std::ptr::from_ref(bytes.as_bytes(vm));
    // SAFETY: hashing neither runs Ruby nor collects, so the string stays as it is.
    hasher(owner.get_mut(vm)).update(unsafe { &*bytes });
}

#[ruby_method("Digest::Base", "update", "<<")]
fn update(vm: &mut Vm, this: Native<Digest>, bytes: RString) -> Native<Digest> {
    feed(vm, this, |it| &mut *it.hasher, bytes);
    this
}

#[ruby_method("Digest::Base", "reset")]
fn reset(vm: &mut Vm, this: Native<Digest>) -> Native<Digest> {
    let digest = this.get_mut(vm);
    digest.hasher = (digest.algorithm.hasher)();
    this
}

#[ruby_method("Digest::Base", "finish", private)]
fn finish(vm: &mut Vm, this: Native<Digest>) -> Result<RString> {
    let result = this.get(vm).hasher.result();
    reset(vm, this);
    RString::from_bytes(vm, &result, Encoding::BINARY)
}

#[ruby_method("Digest::Base", "initialize_copy", private)]
fn initialize_copy(vm: &mut Vm, this: Native<Digest>, original: Native<Digest>) -> Result<Native<Digest>> {
    vm.check_frozen(this)?;
    if !std::ptr::eq(this.get(vm).algorithm, original.get(vm).algorithm) {
        return Err(vm.type_error("different algorithms"));
    }
    this.get_mut(vm).hasher = original.get(vm).hasher.duplicate();
    Ok(this)
}

#[ruby_method("Digest::Base", "block_length")]
fn block_length(vm: &Vm, this: Native<Digest>) -> usize {
    this.get(vm).algorithm.block_length
}

#[ruby_method("Digest::Base", "digest_length")]
fn digest_length(vm: &Vm, this: Native<Digest>) -> usize {
    this.get(vm).algorithm.output_length
}
