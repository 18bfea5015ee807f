//! A cipher with its key, nonce and direction. Buffering and padding are done in Ruby.

use aes::cipher::{
    BlockCipherDecrypt, BlockCipherEncrypt, BlockModeDecrypt, BlockModeEncrypt, KeyInit, KeyIvInit, StreamCipher,
    array, consts::U16,
};
use monoruby_vm::{Encoding, Native, NativeData, RString, Result, Symbol, Vm, primitive};

use super::authenticated::{chacha20_poly1305, gcm};

pub trait Engine {
    /// Encrypts or decrypts in place, and says whether it could. ECB and CBC get whole blocks.
    fn apply(&mut self, bytes: &mut [u8]) -> bool;

    /// Adds data that the tag covers, and says whether that is still possible.
    fn authenticate(&mut self, _header: &[u8]) -> bool {
        false
    }

    fn tag(&self) -> Option<[u8; 16]> {
        None
    }
}

impl<Apply: FnMut(&mut [u8]) -> bool> Engine for Apply {
    fn apply(&mut self, bytes: &mut [u8]) -> bool {
        self(bytes)
    }
}

impl NativeData for Box<dyn Engine> {}

type Running = Native<Box<dyn Engine>>;

fn bytewise(mut apply: impl FnMut(&mut [u8]) + 'static) -> Box<dyn Engine> {
    Box::new(move |bytes: &mut [u8]| {
        apply(bytes);
        true
    })
}

fn blockwise<Size: array::ArraySize>(
    mut apply: impl FnMut(&mut [array::Array<u8, Size>]) + 'static,
) -> Box<dyn Engine> {
    bytewise(move |bytes| apply(array::Array::slice_as_chunks_mut(bytes).0))
}

fn keystream(mut stream: impl StreamCipher + 'static) -> Box<dyn Engine> {
    Box::new(move |bytes: &mut [u8]| stream.try_apply_keystream(bytes).is_ok())
}

fn in_mode<Block>(mode: &[u8], key: &[u8], iv: &[u8], encrypts: bool) -> Option<Box<dyn Engine>>
where
    Block: BlockCipherEncrypt + BlockCipherDecrypt + KeyInit + 'static,
    Block::BlockSize: digest::block_buffer::BlockSizes,
{
    Some(match (mode, encrypts) {
        (b"ecb", true) => Block::new_from_slice(key).map(|it| blockwise(move |all| it.encrypt_blocks(all))).ok()?,
        (b"ecb", false) => Block::new_from_slice(key).map(|it| blockwise(move |all| it.decrypt_blocks(all))).ok()?,
        (b"cbc", true) => {
            let mut chain = cbc::Encryptor::<Block>::new_from_slices(key, iv).ok()?;
            blockwise(move |blocks| chain.encrypt_blocks(blocks))
        }
        (b"cbc", false) => {
            let mut chain = cbc::Decryptor::<Block>::new_from_slices(key, iv).ok()?;
            blockwise(move |blocks| chain.decrypt_blocks(blocks))
        }
        (b"cfb", true) => {
            let mut feedback = cfb_mode::BufEncryptor::<Block>::new_from_slices(key, iv).ok()?;
            bytewise(move |bytes| feedback.encrypt(bytes))
        }
        (b"cfb", false) => {
            let mut feedback = cfb_mode::BufDecryptor::<Block>::new_from_slices(key, iv).ok()?;
            bytewise(move |bytes| feedback.decrypt(bytes))
        }
        (b"ofb", _) => keystream(ofb::Ofb::<Block>::new_from_slices(key, iv).ok()?),
        _ => return None,
    })
}

fn aes_in_mode<Aes>(mode: &[u8], key: &[u8], iv: &[u8], encrypts: bool) -> Option<Box<dyn Engine>>
where
    Aes: BlockCipherEncrypt<BlockSize = U16> + BlockCipherDecrypt + KeyInit + 'static,
{
    match mode {
        b"ctr" => ctr::Ctr128BE::<Aes>::new_from_slices(key, iv).ok().map(keystream),
        b"gcm" => gcm::<Aes>(key, iv, encrypts),
        _ => in_mode::<Aes>(mode, key, iv, encrypts),
    }
}

#[primitive]
fn openssl_cipher(
    vm: &mut Vm,
    family: Symbol,
    mode: Symbol,
    key: RString,
    iv: RString,
    encrypts: bool,
) -> Option<Running> {
    let (mode, key, iv) = (mode.bytes(), key.as_bytes(vm), iv.as_bytes(vm));
    let engine = match (family.bytes(), key.len()) {
        (b"aes", 16) => aes_in_mode::<aes::Aes128>(mode, key, iv, encrypts),
        (b"aes", 24) => aes_in_mode::<aes::Aes192>(mode, key, iv, encrypts),
        (b"aes", _) => aes_in_mode::<aes::Aes256>(mode, key, iv, encrypts),
        (b"des", _) => in_mode::<des::TdesEde3>(mode, key, iv, encrypts),
        _ => chacha20_poly1305(key, iv, encrypts),
    };
    Some(Native::new(vm, vm.classes.object, engine?))
}

#[primitive]
fn openssl_cipher_apply(vm: &mut Vm, engine: Running, input: RString) -> Result<Option<RString>> {
    let output = input.writable_copy(vm, 0)?;
    output.set_encoding(Encoding::BINARY);
    let bytes = std::ptr::from_mut(output.as_bytes_mut(vm)?);
    // SAFETY: nothing else has the new string, and an engine neither runs Ruby nor collects.
    Ok(engine.get_mut(vm).apply(unsafe { &mut *bytes }).then_some(output))
}

#[primitive]
fn openssl_cipher_authenticate(vm: &mut Vm, engine: Running, header: RString) -> bool {
    let header = header.as_bytes(vm).to_vec();
    engine.get_mut(vm).authenticate(&header)
}

#[primitive]
fn openssl_cipher_tag(vm: &mut Vm, engine: Running) -> Result<Option<RString>> {
    engine.get(vm).tag().map(|tag| RString::from_bytes(vm, &tag, Encoding::BINARY)).transpose()
}
