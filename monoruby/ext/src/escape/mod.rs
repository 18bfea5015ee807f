//! Escaping for HTML and URLs: `erb/escape` and `cgi/escape`.

mod cgi;
mod erb;

use monoruby_vm::{CodeRange, RString, Result, Vm};

/// What stands for a run of bytes.
struct Replacement {
    consumed: usize,
    bytes: [u8; 6],
    length: usize,
}

impl Replacement {
    #[inline]
    fn new(consumed: usize, text: &[u8]) -> Replacement {
        let mut bytes = [0; 6];
        bytes[..text.len()].copy_from_slice(text);
        Replacement { consumed, bytes, length: text.len() }
    }
}

/// Offers `replace` the text from each byte that `is_special`. Gives `None` if nothing was replaced.
#[inline]
fn rewrite(
    vm: &mut Vm,
    text: RString,
    is_special: impl Fn(u8) -> bool,
    replace: impl Fn(&[u8]) -> Option<Replacement>,
) -> Result<Option<RString>> {
    let next = |vm: &Vm, from: usize| {
        let bytes = text.as_bytes(vm);
        (from..bytes.len()).filter(|&at| is_special(bytes[at])).find_map(|at| Some((at, replace(&bytes[at..])?)))
    };
    let Some(first) = next(vm, 0) else { return Ok(None) };
    let result = RString::with_capacity(vm, text.len() + text.len() / 4 + 16, text.encoding())?;
    let (mut copied, mut found) = (0, Some(first));
    while let Some((at, replacement)) = found {
        result.push_part(vm, text, copied..at)?;
        result.push_bytes(vm, &replacement.bytes[..replacement.length])?;
        copied = at + replacement.consumed;
        found = next(vm, copied);
    }
    result.push_part(vm, text, copied..text.len())?;
    Ok(Some(result))
}

const ENTITIES: [(u8, &[u8]); 5] =
    [(b'&', b"&amp;"), (b'<', b"&lt;"), (b'>', b"&gt;"), (b'"', b"&quot;"), (b'\'', b"&#39;")];

fn escape_html(vm: &mut Vm, text: RString) -> Result<Option<RString>> {
    let escaped = rewrite(
        vm,
        text,
        |byte| matches!(byte, b'&' | b'<' | b'>' | b'"' | b'\''),
        |rest| ENTITIES.iter().find(|entity| entity.0 == rest[0]).map(|entity| Replacement::new(1, entity.1)),
    )?;
    let range = text.known_code_range();
    Ok(escaped.inspect(|it| it.set_code_range(if range == CodeRange::Broken { CodeRange::Unknown } else { range })))
}
