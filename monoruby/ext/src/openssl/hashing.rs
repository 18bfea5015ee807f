//! Digests, HMAC and key derivation.

use monoruby_vm::{Array, Encoding, FromValue, Native, NativeData, RString, Result, Value, Vm, primitive};

use super::zeros;
use crate::digest::algorithm::{Algorithm, Hasher};

impl NativeData for Box<dyn Hasher> {}

type Hashing = Native<Box<dyn Hasher>>;

/// An algorithm, given by name.
struct Named(&'static Algorithm);

impl FromValue for Named {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Named> {
        let name = RString::from_value(vm, value)?;
        Algorithm::named(name.as_bytes(vm)).map(Named).ok_or_else(|| {
            let class = vm.class_named("OpenSSL::Digest::DigestError").unwrap_or(vm.classes.runtime_error);
            vm.error(class, format!("unsupported digest algorithm: {}", name.to_string_lossy()))
        })
    }
}

#[primitive]
fn openssl_digest_names(vm: &mut Vm) -> Result<Array> {
    let names = Array::new(vm);
    for algorithm in Algorithm::all() {
        let name = RString::new(vm, algorithm.names[0]);
        names.push(vm, name.value())?;
    }
    Ok(names)
}

/// Its usual name, block length and output length.
#[primitive]
fn openssl_digest_facts(vm: &mut Vm, algorithm: Named) -> Array {
    let Algorithm { names, block_length, output_length, .. } = *algorithm.0;
    let name = RString::from_static(vm, names[0].as_bytes(), Encoding::BINARY).value();
    Array::of(vm, [name, Value::fixnum(block_length as i64), Value::fixnum(output_length as i64)])
}

#[primitive]
fn openssl_digest(vm: &mut Vm, algorithm: Named) -> Hashing {
    Native::new(vm, vm.classes.object, (algorithm.0.hasher)())
}

#[primitive]
fn openssl_hmac(vm: &mut Vm, key: RString, algorithm: Named) -> Hashing {
    Native::new(vm, vm.classes.object, (algorithm.0.hmac)(key.as_bytes(vm)))
}

#[primitive]
fn openssl_hasher_copy(vm: &mut Vm, hasher: Hashing) -> Hashing {
    Native::new(vm, vm.classes.object, hasher.get(vm).duplicate())
}

#[primitive]
fn openssl_hasher_update(vm: &mut Vm, hasher: Hashing, bytes: RString) {
    crate::digest::feed(vm, hasher, |it| &mut **it, bytes);
}

#[primitive]
fn openssl_hasher_result(vm: &mut Vm, hasher: Hashing) -> Result<RString> {
    RString::from_bytes(vm, &hasher.get(vm).result(), Encoding::BINARY)
}

/// A key that `fill` makes from copies of `inputs`, or nil if it refuses.
fn derive<const N: usize>(
    vm: &mut Vm,
    inputs: [RString; N],
    length: i64,
    fill: impl FnOnce([Vec<u8>; N], &mut [u8]) -> bool,
) -> Result<Option<RString>> {
    let inputs = inputs.map(|input| input.as_bytes(vm).to_vec());
    let key = zeros(vm, length)?;
    Ok((key.is_empty() || fill(inputs, key.as_bytes_mut(vm)?)).then_some(key))
}

#[primitive]
fn openssl_pbkdf2(
    vm: &mut Vm,
    password: RString,
    salt: RString,
    rounds: i64,
    length: i64,
    algorithm: Named,
) -> Result<Option<RString>> {
    derive(vm, [password, salt], length, |[password, salt], key| {
        let Ok(rounds @ 1..) = u32::try_from(rounds) else { return false };
        (algorithm.0.pbkdf2)(&password, &salt, rounds, key);
        true
    })
}

#[primitive]
fn openssl_hkdf(
    vm: &mut Vm,
    secret: RString,
    salt: RString,
    info: RString,
    length: i64,
    algorithm: Named,
) -> Result<Option<RString>> {
    derive(vm, [secret, salt, info], length, |[secret, salt, info], key| (algorithm.0.hkdf)(&secret, &salt, &info, key))
}

fn scrypt_parameters(cost: i64, block_size: i64, lanes: i64) -> Option<scrypt::Params> {
    let cost = usize::try_from(cost).ok().filter(|cost| *cost > 1 && cost.is_power_of_two())?;
    let (block_size, lanes) = (u32::try_from(block_size).ok()?, u32::try_from(lanes).ok()?);
    // The crate would abort if it could not have this much.
    let memory = (cost + lanes as usize + 1).checked_mul(128 * block_size as usize)?;
    Vec::<u8>::new().try_reserve_exact(std::hint::black_box(memory)).ok()?;
    scrypt::Params::new(cost.ilog2() as u8, block_size, lanes).ok()
}

#[primitive]
fn openssl_scrypt(
    vm: &mut Vm,
    password: RString,
    salt: RString,
    cost: i64,
    block_size: i64,
    lanes: i64,
    length: i64,
) -> Result<Option<RString>> {
    derive(vm, [password, salt], length, |[password, salt], key| {
        scrypt_parameters(cost, block_size, lanes).is_some_and(|it| scrypt::scrypt(&password, &salt, &it, key).is_ok())
    })
}
