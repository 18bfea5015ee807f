//! `detailed_message` and `full_message`: how an uncaught exception is shown.

use std::io::IsTerminal;

use monoruby_vm::{
    Args, Conversion, Encoding, Hash, Keywords, NativeData, RString, Result, Value, Vm, ruby_method, sym,
};

use crate::kernel::{field, strict_flag};

const BOLD: &str = "\x1b[1m";
const UNDERLINE: &str = "\x1b[1;4m";
const RESET: &str = "\x1b[m";
/// A stack overflow shows only this many of its innermost and outermost frames.
const OVERFLOW_FRAMES: (usize, usize) = (8, 4);

/// How many callers a report shows, if not all.
#[derive(Default)]
struct BacktraceLimit(Option<usize>);

impl NativeData for BacktraceLimit {}

pub fn limit_backtraces(vm: &mut Vm, callers: usize) {
    *vm.state() = BacktraceLimit(Some(callers));
}

#[ruby_method("Thread::Backtrace", "limit", singleton)]
fn backtrace_limit(vm: &mut Vm, _this: Value) -> i64 {
    vm.state::<BacktraceLimit>().0.map_or(-1, |limit| limit as i64)
}

fn highlight_option(vm: &mut Vm, options: Keywords) -> Result<Option<bool>> {
    let highlight = options.get(vm, sym!("highlight"))?;
    strict_flag(vm, "highlight", highlight)
}

#[ruby_method("Exception", "to_tty?", singleton)]
fn shows_on_terminal(_vm: &Vm, _this: Value) -> bool {
    std::io::stderr().is_terminal()
}

/// The message, with the class's name after its first line.
fn decorate(vm: &Vm, exception: Value, message: &[u8], highlight: bool) -> Vec<u8> {
    let class = vm.real_class_of(exception);
    let [bold, underline, reset] = if highlight { [BOLD, UNDERLINE, RESET] } else { [""; 3] };
    if message.is_empty() {
        let name =
            if class == vm.classes.runtime_error { "unhandled exception".into() } else { vm.describe_class(class) };
        return format!("{underline}{name}{reset}").into();
    }
    let mut lines = message.split(|&byte| byte == b'\n');
    let first = lines.next().unwrap_or_default();
    let name = class.name().filter(|name| !name.starts_with('#'));
    let name = name.map(|name| format!(" ({underline}{name}{reset}{bold})")).unwrap_or_default();
    let mut text = [bold.as_bytes(), first, name.as_bytes(), reset.as_bytes()].concat();
    for line in lines.filter(|_| message.len() > first.len() + 1) {
        let [bold, reset] = if line.is_empty() { [""; 2] } else { [bold, reset] };
        text.extend([b"\n", bold.as_bytes(), line, reset.as_bytes()].concat());
    }
    text
}

fn text_of(vm: &mut Vm, value: Option<Value>) -> Result<Option<RString>> {
    vm.try_convert(value.unwrap_or_default(), Conversion::TO_STR)
}

/// The encoding of text that has ASCII or UTF-8 around this message.
fn encoding_around(message: Option<RString>) -> Encoding {
    let foreign = message.filter(|it| !it.is_ascii() && it.encoding().is_ascii_compatible());
    foreign.map_or(Encoding::UTF_8, RString::encoding)
}

#[ruby_method("Exception", "detailed_message")]
fn detailed_message(vm: &mut Vm, this: Value, options: Keywords) -> Result<RString> {
    let highlight = highlight_option(vm, options)?.unwrap_or(false);
    let message = vm.send_if_responds(this, sym!("message"), &[])?;
    let message = text_of(vm, message)?;
    let text = decorate(vm, this, message.map_or(&[], |it| it.as_bytes(vm)), highlight);
    RString::from_bytes(vm, &text, encoding_around(message))
}

struct Report {
    /// That of the latest message that is not UTF-8.
    encoding: Encoding,
    /// What `detailed_message` is called with.
    options: Hash,
    highlight: bool,
    innermost_last: bool,
}

impl Report {
    fn headline(&mut self, vm: &mut Vm, exception: Value, place: Option<&String>) -> Result<Vec<u8>> {
        let mut message = None;
        if vm.responds_to(exception, sym!("detailed_message"), true)? {
            let options = [self.options.copy(vm)?.value()];
            message =
                Some(vm.send_with(exception, sym!("detailed_message"), &Args::new(&options).with_keywords(true))?);
        }
        let message = text_of(vm, message)?.filter(|message| !message.is_empty());
        let [underline, reset] = if self.highlight { [UNDERLINE, RESET] } else { [""; 2] };
        if encoding_around(message) != Encoding::UTF_8 {
            self.encoding = encoding_around(message);
        }
        let class_name = || format!("{underline}{}{reset}", vm.class_name_of(exception)).into();
        let message = message.map_or_else(class_name, |it| it.as_bytes(vm).to_vec());
        let place = match (place, vm.backtrace().locations().first()) {
            (Some(place), _) => place.clone(),
            (None, Some(here)) if here.code.is_some() => {
                format!("{}:{}:in '{}'", here.path, here.line, here.base_label)
            }
            (None, _) => vm.get_global(sym!("$0")).and_then(|name| vm.to_s(name))?.to_string_lossy(),
        };
        Ok([place.as_bytes(), b": ", &message, b"\n"].concat())
    }

    fn trace_lines(&self, callers: &[String], overflowed: bool, limit: Option<usize>) -> Vec<String> {
        let width = (callers.len() + 1).to_string().len();
        let line = |(at, place): (usize, &String)| match self.innermost_last {
            true => format!("\t{:width$}: from {place}\n", at + 1),
            false => format!("\tfrom {place}\n"),
        };
        let mut lines: Vec<_> = callers.iter().enumerate().map(line).collect();
        let (head, tail) = OVERFLOW_FRAMES;
        let skipped = match limit {
            Some(limit) if lines.len() > limit + 1 => Some(limit..lines.len()),
            _ => (overflowed && lines.len() > head + tail + 5).then(|| head..lines.len() - tail),
        };
        if let Some(skipped) = skipped {
            lines.splice(skipped.clone(), [format!("\t ... {} levels...\n", skipped.len())]);
        }
        lines
    }

    /// The lines about one exception, innermost first.
    fn describe(&mut self, vm: &mut Vm, exception: Value) -> Result<Vec<Vec<u8>>> {
        let backtrace = vm.send_if_responds(exception, sym!("backtrace"), &[])?.and_then(Value::as_array);
        let places = backtrace.into_iter().flat_map(|it| it.iter()).filter_map(Value::as_string);
        let places: Vec<_> = places.map(RString::to_string_lossy).collect();
        let headline = self.headline(vm, exception, places.first())?;
        let overflowed = vm.is_a(exception, vm.classes.system_stack_error);
        let limit = vm.state::<BacktraceLimit>().0;
        let callers = self.trace_lines(places.get(1..).unwrap_or_default(), overflowed, limit);
        Ok([headline].into_iter().chain(callers.into_iter().map(String::into_bytes)).collect())
    }
}

#[ruby_method("Exception", "full_message")]
fn full_message(vm: &mut Vm, this: Value, options: Keywords) -> Result<RString> {
    let highlight = highlight_option(vm, options)?.unwrap_or_else(|| shows_on_terminal(vm, this));
    let innermost_last = match options.get(vm, sym!("order"))?.and_then(Value::non_nil) {
        Some(order) if order == sym!("bottom").into() => true,
        Some(order) if order != sym!("top").into() => {
            let shown = vm.inspect(order)?;
            return Err(vm.argument_error(format!("expected :top or :bottom as order: {shown}")));
        }
        _ => false,
    };
    let options = options.0.unwrap_or_else(|| Hash::new(vm)).copy(vm)?;
    options.insert(vm, sym!("highlight").into(), highlight.into())?;
    let mut report = Report { encoding: Encoding::UTF_8, options, highlight, innermost_last };

    let (mut lines, mut next) = (Vec::new(), this);
    while !next.is_nil() {
        lines.extend(report.describe(vm, next)?);
        next = field(vm, next, sym!("%cause"));
    }
    if innermost_last {
        let title = if highlight { format!("{BOLD}Traceback{RESET}") } else { "Traceback".into() };
        lines.push(format!("{title} (most recent call last):\n").into());
        lines.reverse();
    }
    RString::from_bytes(vm, &lines.concat(), report.encoding)
}
