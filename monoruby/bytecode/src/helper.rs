//! The primitives that the compiler calls for language features with no instruction of their own.

macro_rules! helpers {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// Each is registered under its [`name`](Helper::name), by the VM or by the core library. Names are passed
        /// as Symbols, and child functions as their Integer index.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Helper {
            $($(#[$doc])* $variant,)*
        }

        impl Helper {
            pub const ALL: &[Helper] = &[$(Helper::$variant,)*];

            pub const fn name(self) -> &'static str {
                match self {
                    $(Helper::$variant => $name,)*
                }
            }
        }
    };
}

helpers! {
    /// `(name, body)`: `def name`. Returns the name.
    DefineMethod = "define_method",
    /// `(object, name, body)`: `def object.name`. Returns the name.
    DefineSingletonMethod = "define_singleton_method",
    /// `(scope, name, body)` or `(scope, name, body, superclass)`. Returns the value of the body.
    OpenClass = "open_class",
    /// `(scope, name, body)`
    OpenModule = "open_module",
    /// `(object, body)`
    OpenSingletonClass = "open_singleton_class",
    /// `()`: the innermost class or module around the caller, where a bare `Name = ` or `class Name` goes.
    LexicalModule = "lexical_module",
    /// `()`: `Object`, the scope of `::Name`.
    RootModule = "root_module",
    /// `(scope, name, value)`
    SetConstant = "set_constant",
    /// `(name)`
    GetClassVariable = "get_class_variable",
    /// `(name, value)`
    SetClassVariable = "set_class_variable",
    /// `(new_name, old_name)`
    AliasMethod = "alias_method",
    /// `(new_name, old_name)`
    AliasGlobal = "alias_global",
    /// `(name)`
    UndefMethod = "undef_method",

    /// `(self, name)`. This and the other `Has` helpers serve `defined?` and `||=`, and return true or false.
    HasIvar = "has_ivar",
    /// `(name)`
    HasGlobal = "has_global",
    /// `(name)`
    HasClassVariable = "has_class_variable",
    /// `(name)`
    HasConstant = "has_constant",
    /// `(scope, name)`
    HasScopedConstant = "has_scoped_constant",
    /// `(self, receiver, name, private_allowed)`
    HasMethod = "has_method",
    /// `(self)`
    HasSuper = "has_super",

    /// `(items...)`: a new Array of the arguments. With splats among them, it serves `[a, *b]`.
    BuildArray = "build_array",
    /// `(key, value, ...)`: a new Hash.
    BuildHash = "build_hash",
    /// `(hash, key, value, ...)`: adds pairs to a Hash literal under construction, and returns it.
    ExtendHash = "extend_hash",
    /// `(hash, other)`: `**other` in a Hash literal. Returns the Hash.
    MergeHash = "merge_hash",
    /// `(first, last, exclude_end)`
    BuildRange = "build_range",
    /// `(value)`: what `#{value}` contributes. The result is fit only to be a part of `Interpolate`.
    Stringify = "stringify",
    /// `(parts...)`: a new String. The first part is a String literal, which gives the encoding.
    Interpolate = "interpolate",
    /// `(string)`
    Intern = "intern",
    /// `(string)`: freezes it and returns it.
    FreezeString = "freeze_string",
    /// `(literal)`: `"literal".freeze`, which is the literal itself unless `freeze` has been redefined.
    FreezeLiteral = "freeze_literal",
    /// `(value)`: freezes it and all that it holds, for a constant under `shareable_constant_value`.
    MakeShareable = "make_shareable",
    /// `(string, place)`: makes the String remember where it was written, and returns it.
    NoteCreation = "note_creation",
    /// `(source, options)`: a frozen Regexp. The options are those of `Regexp#options`, with a third argument
    /// naming the encoding under `/e`, `/s` or `/u`.
    BuildRegexp = "build_regexp",
    /// `(numerator, denominator)`
    BuildRational = "build_rational",
    /// `(number)`: `number` times i.
    BuildImaginary = "build_imaginary",
    /// `()`: `__ENCODING__`.
    SourceEncoding = "source_encoding",
    /// `(number)` or `(name)`: that group of `$~`, or nil.
    MatchGroup = "match_group",
    /// `() { block }`: `END { }`.
    AtExit = "at_exit",

    /// `(exception, classes...)`: whether a `rescue` clause applies. No classes match nothing.
    RescueMatches = "rescue_matches",
    /// `()`: the class that a bare `rescue` names.
    StandardError = "standard_error",
    /// `(saved_error)`: puts `$!` back on leaving a handler's code.
    RestoreError = "restore_error",
    /// `(subject, patterns...)`: whether any `pattern === subject`, for `when *patterns`.
    AnyMatches = "any_matches",
    /// `(values...)`: whether any is truthy, for `when *values` without a subject.
    AnyTruthy = "any_truthy",
    /// `(class_name, message)`: raises the exception class of that name.
    RaiseError = "raise_error",

    /// `(value)`: the Array from `deconstruct`, or nil if there is no such method.
    Deconstruct = "deconstruct",
    /// `(value, keys)`: the Hash from `deconstruct_keys`, or nil if there is no such method.
    DeconstructKeys = "deconstruct_keys",
    /// `(value)`, or `(value, format, details...)` to add why, in `format`'s terms: raises NoMatchingPatternError.
    NoMatchingPattern = "no_matching_pattern",
    /// `(value, hash, key)`: raises NoMatchingPatternKeyError.
    NoMatchingPatternKey = "no_matching_pattern_key",

    /// `(counter)`: a line or a branch is reached. The `coverage` library supplies this and the next.
    CountProbe = "count_probe",
    /// `()`: the body of a method or block starts.
    CountCall = "count_call",
}
