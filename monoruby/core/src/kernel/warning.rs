//! `Kernel#warn`, the Warning module and `$VERBOSE`.

use monoruby_vm::{
    Args, Array, Conversion, Hash, Keywords, RString, Result, Symbol, Value, Vm, WarningCategories, primitive,
    ruby_method, sym,
};

use super::array_of;
use super::callable::method_arity;
use super::exception::count_argument;

pub(super) fn define(vm: &mut Vm) {
    vm.define_global(
        "$VERBOSE",
        |vm| Ok(vm.verbose),
        Some(|vm, value| {
            vm.verbose = if value.is_truthy() { Value::TRUE } else { value };
            Ok(())
        }),
    );
    vm.alias_global(sym!("$-v"), sym!("$VERBOSE"));
    vm.alias_global(sym!("$-w"), sym!("$VERBOSE"));
    vm.define_global(
        "$-W",
        |vm| Ok(Value::fixnum(vm.verbose.non_nil().map_or(0, |it| 1 + i64::from(it.is_truthy())))),
        None,
    );
    let debug = vm.global(sym!("$DEBUG"));
    debug.value.set(Value::FALSE);
    debug.assigned.set(true);
    vm.alias_global(sym!("$-d"), sym!("$DEBUG"));
    let singleton = vm.metaclass(vm.classes.warning);
    vm.mix_in(singleton, vm.classes.warning, false);
}

fn category_flag(vm: &mut Vm, category: Value) -> Result<&mut bool> {
    let name = category.as_symbol().ok_or_else(|| vm.wrong_type_error(category, "Symbol"))?;
    Ok(match name.bytes() {
        b"deprecated" => &mut vm.warn_deprecated,
        b"experimental" => &mut vm.state::<WarningCategories>().experimental,
        b"performance" => &mut vm.state::<WarningCategories>().performance,
        b"strict_unused_block" => &mut vm.state::<WarningCategories>().strict_unused_block,
        _ => return Err(vm.argument_error(format!("unknown category: {name}"))),
    })
}

#[ruby_method("Warning", "categories", singleton)]
fn categories(vm: &mut Vm, _this: Value) -> Result<Array> {
    array_of(vm, ["deprecated", "experimental", "performance", "strict_unused_block"].map(Symbol::new))
}

#[ruby_method("Warning", "[]", singleton)]
fn is_enabled(vm: &mut Vm, _this: Value, category: Value) -> Result<bool> {
    category_flag(vm, category).map(|flag| *flag)
}

#[ruby_method("Warning", "[]=", singleton)]
fn enable(vm: &mut Vm, _this: Value, category: Value, enabled: Value) -> Result<Value> {
    *category_flag(vm, category)? = enabled.is_truthy();
    Ok(enabled)
}

#[ruby_method("Warning", "warn")]
fn write_warning(vm: &mut Vm, _this: Value, message: Value, options: Keywords) -> Result<()> {
    let [category] = options.take(vm, [sym!("category")])?;
    let text = message.as_string().ok_or_else(|| vm.wrong_type_error(message, "String"))?;
    if !text.encoding().is_ascii_compatible() {
        let encoding = vm.send(message, sym!("encoding"), &[])?;
        let message = format!("ASCII incompatible encoding: {}", vm.to_s(encoding)?.to_string_lossy());
        return Err(
            vm.error(vm.class_named("Encoding::CompatibilityError").unwrap_or(vm.classes.argument_error), message)
        );
    }
    if let Some(category) = category.and_then(Value::non_nil)
        && !*category_flag(vm, category)?
    {
        return Ok(());
    }
    let output = vm.get_global(sym!("$stderr"))?;
    vm.send(output, sym!("write"), &[message]).map(drop)
}

/// Appends each message as a line, and the elements of an Array as messages.
fn push_lines(vm: &mut Vm, text: RString, message: Value) -> Result<()> {
    if let Some(messages) = vm.try_convert(message, Conversion::TO_ARY)? {
        let push_all = |vm: &mut Vm| messages.iter().try_for_each(|message| push_lines(vm, text, message));
        return match vm.guard_recursion(sym!("warn"), message, Value::NIL, push_all)? {
            Some(()) => Ok(()),
            None => text.push_bytes(vm, b"[...]\n"),
        };
    }
    let line = vm.to_s(message)?;
    if text.is_ascii() && !line.is_ascii() {
        text.set_encoding(line.encoding());
    }
    text.push_part(vm, line, 0..line.len())?;
    if line.as_bytes(vm).ends_with(b"\n") { Ok(()) } else { text.push_bytes(vm, b"\n") }
}

fn uplevel_prefix(vm: &mut Vm, uplevel: Value) -> Result<String> {
    let level = count_argument(vm, uplevel, "level")?;
    let locations = vm.backtrace().locations();
    let place = locations.iter().skip(1).filter(|it| !it.path.starts_with("<internal:")).nth(level);
    Ok(place.map_or_else(|| "warning: ".to_owned(), |it| format!("{}:{}: warning: ", it.path, it.line)))
}

#[ruby_method("Kernel", "warn", module_function)]
fn warn(vm: &mut Vm, this: Value, messages: &[Value], options: Keywords) -> Result<()> {
    let [uplevel, category] =
        options.take(vm, [sym!("uplevel"), sym!("category")])?.map(|it| it.and_then(Value::non_nil));
    if vm.verbose.is_nil() {
        return Ok(());
    }
    let prefix = uplevel.map(|uplevel| uplevel_prefix(vm, uplevel)).transpose()?.unwrap_or_default();
    let text = RString::new(vm, &prefix);
    messages.iter().try_for_each(|&message| push_lines(vm, text, message))?;
    let to_sym = || Conversion { class: "Symbol", method: || sym!("to_sym"), cast: Value::as_symbol };
    let category = category.map(|category| vm.convert(category, to_sym())).transpose()?;
    let enabled = category.map_or(Ok(true), |category| is_enabled(vm, this, category.into()))?;
    if !enabled || text.len() == prefix.len() {
        return Ok(());
    }
    let warning = vm.classes.warning.value();
    // An override of `Warning.warn` that calls `super` may end up here.
    if this == warning {
        return write_warning(vm, this, text.value(), Keywords(None));
    }
    warning_send(vm, text, category.into())
}

/// Calls `Warning.warn`, with the category unless an override has no room for it.
#[primitive]
fn warning_send(vm: &mut Vm, text: RString, category: Value) -> Result<()> {
    let (warning, options) = (vm.classes.warning.value(), Hash::new(vm));
    if vm.method_of(warning, sym!("warn")).is_none_or(|method| method_arity(method) != 1) {
        options.insert(vm, sym!("category").into(), category)?;
    }
    vm.send_with(warning, sym!("warn"), &Args::new(&[text.value(), options.value()]).with_keywords(true)).map(drop)
}
