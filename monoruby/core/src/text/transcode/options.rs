//! The options of `String#encode` and `Encoding::Converter`.

use monoruby_vm::{CodeRange, FromValue, Keywords, RString, Result, Symbol, Value, Vm, sym};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Newline {
    Universal,
    Crlf,
    Cr,
    Lf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Xml {
    Text,
    Attribute,
}

/// Changes to the text itself.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Decorations {
    pub newline: Option<Newline>,
    pub xml: Option<Xml>,
}

#[derive(Default)]
pub(super) struct Options {
    pub replaces_invalid: bool,
    pub replaces_undefined: bool,
    /// Undefined characters become `&#xHH;`.
    pub writes_references: bool,
    pub decorations: Decorations,
    pub replacement: Option<RString>,
    pub fallback: Option<Value>,
}

/// The constants of Encoding::Converter.
pub(super) mod flag {
    pub const INVALID_MASK: i64 = 0xf;
    pub const INVALID_REPLACE: i64 = 0x2;
    pub const UNDEF_MASK: i64 = 0xf0;
    pub const UNDEF_REPLACE: i64 = 0x20;
    pub const UNDEF_HEX_CHARREF: i64 = 0x30;
    pub const XML_TEXT: i64 = 0x8000;
    pub const XML_ATTR_CONTENT: i64 = 0x1_0000;
    pub const PARTIAL_INPUT: i64 = 0x2_0000;
    pub const AFTER_OUTPUT: i64 = 0x4_0000;
    pub const XML_ATTR_QUOTE: i64 = 0x10_0000;
}

/// Each with its keyword, which is also its name in `convpath`, and its flag.
pub(super) const NEWLINES: [(Newline, &str, i64); 4] = [
    (Newline::Universal, "universal_newline", 0x100),
    (Newline::Crlf, "crlf_newline", 0x1000),
    (Newline::Cr, "cr_newline", 0x2000),
    (Newline::Lf, "lf_newline", 0x4000),
];

impl Decorations {
    pub fn any(self) -> bool {
        self != Decorations::default()
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        let xml: &[&str] = match self.xml {
            Some(Xml::Text) => &["xml_text_escape"],
            Some(Xml::Attribute) => &["xml_attr_content_escape", "xml_attr_quote"],
            None => &[],
        };
        xml.iter().copied().chain(NEWLINES.into_iter().filter(move |it| Some(it.0) == self.newline).map(|it| it.1))
    }
}

/// The meaning of an option whose value is one of some symbols.
fn choice<T: Copy>(vm: &mut Vm, keywords: Keywords, option: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
    let Some(given) = keywords.get(vm, Symbol::new(option))?.and_then(Value::non_nil) else { return Ok(None) };
    if let Some(choice) =
        choices.iter().find(|it| given.as_symbol().is_some_and(|name| name.bytes() == it.0.as_bytes()))
    {
        return Ok(Some(choice.1));
    }
    Err(vm.argument_error(match (option, given.as_symbol()) {
        ("invalid", _) => "unknown value for invalid character option".into(),
        ("undef", _) => "unknown value for undefined character option".into(),
        (_, Some(name)) => format!("unexpected value for {option} option: {name}"),
        (_, None) => format!("unexpected value for {option} option"),
    }))
}

pub(super) fn checked_replacement(vm: &mut Vm, replacement: Value) -> Result<RString> {
    let replacement = RString::from_value(vm, replacement)?;
    if replacement.code_range() == CodeRange::Broken {
        let dumped = crate::text::string::dump_bytes(replacement.as_bytes(vm), replacement.encoding());
        let (dumped, name) = (String::from_utf8_lossy(&dumped), replacement.encoding().name());
        return Err(vm.argument_error(format!("replacement string is broken: {dumped} as {name}")));
    }
    Ok(replacement)
}

impl Options {
    pub fn parse(vm: &mut Vm, keywords: Keywords) -> Result<Options> {
        if keywords.0.is_none() {
            return Ok(Options::default());
        }
        let replaces_invalid = choice(vm, keywords, "invalid", &[("replace", ())])?.is_some();
        let replaces_undefined = choice(vm, keywords, "undef", &[("replace", ())])?.is_some();
        let xml = choice(vm, keywords, "xml", &[("text", Xml::Text), ("attr", Xml::Attribute)])?;
        let newlines = NEWLINES.map(|it| (it.1.trim_end_matches("_newline"), it.0));
        let mut newline = choice(vm, keywords, "newline", &newlines)?;
        for (kind, keyword, _) in NEWLINES {
            if keywords.get(vm, Symbol::new(keyword))?.is_some_and(Value::is_truthy) {
                newline.get_or_insert(kind);
            }
        }
        let replacement = keywords.get(vm, sym!("replace"))?.and_then(Value::non_nil);
        Ok(Options {
            replaces_invalid,
            replaces_undefined: replaces_undefined || (replacement.is_some() && !replaces_invalid),
            writes_references: xml.is_some(),
            decorations: Decorations { newline, xml },
            replacement: replacement.map(|it| checked_replacement(vm, it)).transpose()?,
            fallback: keywords.get(vm, sym!("fallback"))?.and_then(Value::non_nil),
        })
    }

    pub fn from_flags(flags: i64) -> Options {
        let xml = [(Xml::Attribute, flag::XML_ATTR_CONTENT | flag::XML_ATTR_QUOTE), (Xml::Text, flag::XML_TEXT)];
        Options {
            replaces_invalid: flags & flag::INVALID_MASK == flag::INVALID_REPLACE,
            replaces_undefined: flags & flag::UNDEF_MASK == flag::UNDEF_REPLACE,
            writes_references: flags & flag::UNDEF_MASK == flag::UNDEF_HEX_CHARREF,
            decorations: Decorations {
                newline: NEWLINES.into_iter().find(|it| flags & it.2 != 0).map(|it| it.0),
                xml: xml.into_iter().find(|it| flags & it.1 != 0).map(|it| it.0),
            },
            ..Options::default()
        }
    }
}
