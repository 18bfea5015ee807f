//! `JSON::Ext::Parser` and its options.

mod errors;
mod reader;
mod strings;

use monoruby_core::text::support::encoding_object;
use monoruby_vm::{
    Allocator, Encoding, FromValue, Native, NativeData, RString, Result, Symbol, Tracer, Value, Vm, library,
    ruby_method, sym,
};

library!("json/ext/parser", define);

fn define(vm: &mut Vm) -> Result<()> {
    super::define_namespace(vm)?;
    if vm.class_named("JSON::Ext::Parser").is_none() {
        vm.define_class("JSON::Ext::Parser", vm.classes.object);
    }
    let class = vm.define_class("JSON::Ext::ParserConfig", vm.classes.object);
    let allocate = |vm: &mut Vm, class| Ok(Native::new(vm, class, ParserConfig::DEFAULT).value());
    class.data().allocator.set(Allocator::Custom(allocate));
    Ok(())
}

#[derive(Clone, Copy)]
struct ParserConfig {
    /// 0 is no limit.
    max_nesting: i64,
    allow_nan: bool,
    allow_trailing_comma: bool,
    allow_control_characters: bool,
    /// `None` allows it with a warning.
    allow_duplicate_key: Option<bool>,
    symbolize_names: bool,
    freeze: bool,
    on_load: Option<Value>,
    /// The receiver and the method that make a number of a decimal's text.
    decimal_maker: Option<(Value, Symbol)>,
}

impl NativeData for ParserConfig {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.on_load);
        tracer.mark(self.decimal_maker.map(|maker| maker.0));
    }
}

impl ParserConfig {
    const DEFAULT: ParserConfig = ParserConfig {
        max_nesting: 100,
        allow_nan: false,
        allow_trailing_comma: false,
        allow_control_characters: false,
        allow_duplicate_key: None,
        symbolize_names: false,
        freeze: false,
        on_load: None,
        decimal_maker: None,
    };

    fn new(vm: &mut Vm, options: Value) -> Result<ParserConfig> {
        let mut config = ParserConfig::DEFAULT;
        let Some(options) = options.non_nil() else { return Ok(config) };
        for (name, value) in options.as_hash().ok_or_else(|| vm.wrong_type_error(options, "Hash"))?.iter() {
            let is_on = value.is_truthy();
            match name.as_symbol().map_or(&[][..], Symbol::bytes) {
                b"max_nesting" => config.max_nesting = if is_on { i64::from_value(vm, value)? } else { 0 },
                b"allow_nan" => config.allow_nan = is_on,
                b"allow_trailing_comma" => config.allow_trailing_comma = is_on,
                b"allow_control_characters" => config.allow_control_characters = is_on,
                b"allow_duplicate_key" => config.allow_duplicate_key = Some(is_on),
                b"symbolize_names" => config.symbolize_names = is_on,
                b"freeze" => config.freeze = is_on,
                b"on_load" => config.on_load = is_on.then_some(value),
                b"decimal_class" if is_on => config.decimal_maker = decimal_maker(vm, value)?,
                _ => {}
            }
        }
        Ok(config)
    }
}

/// A class with no method for it is taken to have a function of its own name, as `BigDecimal` does.
fn decimal_maker(vm: &mut Vm, class: Value) -> Result<Option<(Value, Symbol)>> {
    for method in [sym!("try_convert"), sym!("new")] {
        if vm.responds_to(class, method, false)? {
            return Ok(Some((class, method)));
        }
    }
    let Some(path) = class.as_class().and_then(|class| class.name()) else { return Ok(None) };
    Ok(match path.rsplit_once("::") {
        Some((owner, name)) => vm.class_named(owner).map(|owner| (owner.value(), Symbol::new(name))),
        None => Some((vm.classes.kernel.value(), Symbol::new(path))),
    })
}

fn parse_with(vm: &mut Vm, config: ParserConfig, source: RString) -> Result<Value> {
    let source = match source.encoding() {
        Encoding::UTF_8 | Encoding::BINARY => source,
        _ => {
            let utf8 = encoding_object(vm, Encoding::UTF_8);
            vm.send(source.value(), sym!("encode"), &[utf8]).and_then(|text| RString::from_value(vm, text))?
        }
    };
    reader::read_document(vm, config, source)
}

#[ruby_method("JSON::Ext::Parser", "parse", singleton)]
fn parse_once(vm: &mut Vm, _this: Value, source: RString, options: Value) -> Result<Value> {
    let config = ParserConfig::new(vm, options)?;
    parse_with(vm, config, source)
}

#[ruby_method("JSON::Ext::ParserConfig", "initialize", private)]
fn initialize(vm: &mut Vm, this: Native<ParserConfig>, options: Value) -> Result<()> {
    vm.check_frozen(this)?;
    *this.get_mut(vm) = ParserConfig::new(vm, options)?;
    Ok(())
}

#[ruby_method("JSON::Ext::ParserConfig", "parse")]
fn parse(vm: &mut Vm, this: Native<ParserConfig>, source: RString) -> Result<Value> {
    let config = *this.get(vm);
    parse_with(vm, config, source)
}
