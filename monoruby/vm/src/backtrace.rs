//! Backtraces. A raise only copies the frames; they become text on demand.

use monoruby_bytecode::FunctionKind;

use crate::{Class, Code, Frame, Native, NativeData, Symbol, Vm};

/// Innermost first.
#[derive(Clone, Default)]
pub struct Backtrace(pub Vec<Frame>);

impl NativeData for Backtrace {}

#[derive(Clone)]
pub struct Location {
    /// The code that `path` and `line` are in. For a builtin that is its caller.
    pub code: Option<&'static Code>,
    pub path: &'static str,
    pub line: i32,
    pub label: String,
    pub base_label: String,
}

impl std::fmt::Display for Location {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}:in '{}'", self.path, self.line, self.label)
    }
}

impl Backtrace {
    /// A builtin, in Rust or in Ruby, shows as one frame at the line that called it. Those whose names start with
    /// two underscores are internal, and do not show.
    pub fn locations(&self) -> Vec<Location> {
        let mut caller = (None, "", 0);
        let mut locations = Vec::with_capacity(self.0.len());
        for (depth, frame) in self.0.iter().enumerate().rev() {
            if let Some((owner, name)) = enumerable_stand_in(frame) {
                // Unless it has called `super`, which shows for itself.
                let labels =
                    [(format!("Enumerable#{name}"), name.to_string()), (format!("{owner}#each"), "each".into())];
                let shown = match self.0[..depth].last() {
                    Some(Frame::Ruby { code, .. })
                        if code.source.builtin
                            && code.identity.is_some_and(|it| it.name == name && it.owner.is_module()) =>
                    {
                        0
                    }
                    Some(_) => 2,
                    None => 1,
                };
                let (code, path, line) = caller;
                let located = |(label, base_label)| Location { code, path, line, label, base_label };
                locations.extend(labels.into_iter().take(shown).map(located));
                continue;
            }
            let (label, base_label) = match *frame {
                Frame::Native(method) => {
                    (method_label(method.owner, method.original_name), method.original_name.to_string())
                }
                Frame::Ruby { code, .. } if code.function().kind == FunctionKind::SymbolProc => continue,
                Frame::Ruby { code, .. } if code.source.builtin && code.function().kind != FunctionKind::Method => {
                    continue;
                }
                Frame::Ruby { code, .. } if code.source.builtin && code.function().name.starts_with("__") => continue,
                Frame::Ruby { code, pc } => {
                    if !code.source.builtin {
                        caller = (Some(code), code.source.path.as_str(), code.position(pc).line);
                    }
                    (code.label(), code.outwards().last().unwrap_or(code).function().name.clone())
                }
            };
            locations.push(Location { code: caller.0, path: caller.1, line: caller.2, label, base_label });
        }
        locations.reverse();
        locations
    }
}

/// Enumerable's methods that a class has a faster form of. They show as if Enumerable's had called `each`.
const STAND_INS: [(&str, &[&str]); 2] = [("Array", &["each_with_index", "inject", "sort_by"]), ("Range", &["map"])];

/// The class and name of the frame's method, if it is one of [`STAND_INS`].
fn enumerable_stand_in(frame: &Frame) -> Option<(&'static str, Symbol)> {
    let Frame::Ruby { code, .. } = frame else { return None };
    let method = code.identity.filter(|_| code.source.builtin && code.parent.is_none())?;
    let (owner, names) = STAND_INS.into_iter().find(|it| Some(it.0) == method.owner.name())?;
    names.iter().any(|name| name.as_bytes() == method.name.bytes()).then_some((owner, method.name))
}

/// `Class#name` or `Class.name`, or the bare name if the class has none.
pub fn method_label(owner: Class, name: Symbol) -> String {
    let (module, separator) = match owner.data().attached.get() {
        Some(attached) => (attached.as_class(), '.'),
        None => (Some(owner), '#'),
    };
    match module.filter(|module| module.data().has_permanent_name.get()).and_then(Class::name) {
        Some(module) => format!("{module}{separator}{name}"),
        None => name.to_string(),
    }
}

impl Code {
    /// Its name in a backtrace, such as `block in Point#each`.
    pub fn label(&'static self) -> String {
        let home = self.outwards().last().unwrap_or(self);
        let base = match home.identity {
            Some(method) if home.function().kind == FunctionKind::Method => method_label(method.owner, method.name),
            _ if home.function().kind == FunctionKind::SymbolProc => format!("&:{}", home.function().name),
            _ => home.function().name.clone(),
        };
        match self.outwards().filter(|code| code.function().kind == FunctionKind::Block).count() {
            0 => base,
            1 => format!("block in {base}"),
            levels => format!("block ({levels} levels) in {base}"),
        }
    }
}

impl Vm {
    pub fn backtrace(&self) -> Backtrace {
        self.backtrace_from(self.stack.top)
    }

    pub(crate) fn backtrace_from(&self, top: *const crate::Activation) -> Backtrace {
        let mut frames = Vec::new();
        self.find_frame_from(top, |live| {
            frames.push(live.frame);
            None::<()>
        });
        Backtrace(frames)
    }

    /// The frames as an internal object, for an exception's `%frames`.
    pub fn capture_backtrace(&mut self) -> Native<Backtrace> {
        let frames = self.backtrace();
        self.heap.note_external(size_of_val(frames.0.as_slice()));
        Native::new(self, self.internal_class, frames)
    }
}
