//! Grapheme clusters and normal forms.

use monoruby_vm::{Block, Encoding, RString, Result, Value, Vm, primitive, ruby_method, sym};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use super::change_to;
use super::pieces::collect;
use super::selector::{check_valid, codes};
use crate::text::support::{char_width, decode_char, encode_char, encoding_error};

/// The width of the cluster at the start of `bytes`. An invalid character stands alone.
fn cluster_width(encoding: Encoding, bytes: &[u8]) -> usize {
    if !encoding.is_unicode() {
        return char_width(encoding, bytes);
    }
    // Reads twice as far each time, until the cluster ends before what was read.
    let (mut text, mut read) = (String::new(), 0);
    for wanted in (1..).map(|round| 1 << round) {
        while text.len() < wanted
            && let Some((code, width)) = decode_char(encoding, &bytes[read..])
        {
            text.extend(char::from_u32(code));
            read += width;
        }
        let Some(cluster) = text.graphemes(true).next() else { break };
        if cluster.len() < text.len() || text.len() < wanted {
            return cluster.chars().fold(0, |end, _| end + char_width(encoding, &bytes[end..]));
        }
    }
    char_width(encoding, bytes)
}

#[primitive]
fn string_cluster_at(vm: &mut Vm, text: RString, offset: i64) -> RString {
    let start = offset as usize;
    text.substring(vm, start..start + cluster_width(text.encoding(), &text.as_bytes(vm)[start..]))
}

#[ruby_method("String", "grapheme_clusters")]
fn grapheme_clusters(vm: &mut Vm, this: RString, block: Option<Block>) -> Result<Value> {
    collect(vm, this, block, |vm, text, at| {
        let cluster = string_cluster_at(vm, text, at as i64);
        Ok((cluster.value(), at + cluster.len()))
    })
}

#[ruby_method("String", "unicode_normalize")]
fn normalize(vm: &mut Vm, this: RString, form: Option<Value>) -> Result<RString> {
    let encoding = this.encoding();
    if encoding == Encoding::US_ASCII {
        return Ok(this.copy(vm));
    }
    if !encoding.is_unicode() {
        let message = format!("Unicode Normalization not appropriate for {}", encoding.name());
        return Err(encoding_error(vm, "CompatibilityError", message));
    }
    check_valid(vm, this)?;
    let form = form.unwrap_or(sym!("nfc").into());
    let text: String = codes(vm, this).filter_map(|it| char::from_u32(it.0)).collect();
    let normal: String = match form.as_symbol().map(|it| it.bytes()) {
        Some(b"nfc") => text.nfc().collect(),
        Some(b"nfd") => text.nfd().collect(),
        Some(b"nfkc") => text.nfkc().collect(),
        Some(b"nfkd") => text.nfkd().collect(),
        _ => {
            let shown = vm.to_s(form)?.to_string_lossy();
            return Err(vm.argument_error(format!("Invalid normalization form {shown}.")));
        }
    };
    let bytes: Vec<u8> = normal.chars().filter_map(|it| encode_char(encoding, it.into())).flatten().collect();
    RString::from_bytes(vm, &bytes, encoding)
}

#[ruby_method("String", "unicode_normalize!")]
fn normalize_in_place(vm: &mut Vm, this: RString, form: Option<Value>) -> Result<RString> {
    change_to(vm, this, |vm| normalize(vm, this, form)).map(|_| this)
}

#[ruby_method("String", "unicode_normalized?")]
fn is_normalized(vm: &mut Vm, this: RString, form: Option<Value>) -> Result<bool> {
    Ok(normalize(vm, this, form)?.equals(this))
}
