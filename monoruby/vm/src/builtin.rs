//! Methods written in Rust, and their registration.

use crate::{Args, Block, Class, Method, MethodBody, Result, Symbol, Value, Visibility, Vm};

/// How the VM and compiled code both call a builtin. [`Args::from_raw_parts`] has the last three parameters, and the
/// result is as an [`Entry`](crate::Entry)'s.
pub type NativeEntry = unsafe extern "C" fn(&mut Vm, Value, Option<Block>, usize, *const Value) -> Value;

/// The [`NativeEntry`] for a `fn(&mut Vm, Value, &Args) -> Result<Value>`.
#[macro_export]
macro_rules! native_entry {
    ($function:expr) => {{
        unsafe extern "C" fn __entry(
            vm: &mut $crate::Vm,
            this: $crate::Value,
            block: Option<$crate::Block>,
            count: usize,
            values: *const $crate::Value,
        ) -> $crate::Value {
            let function: fn(&mut $crate::Vm, $crate::Value, &$crate::Args) -> $crate::Result<$crate::Value> =
                $function;
            // SAFETY: callers pass the parts of an `Args`.
            $crate::to_raw_result(function(vm, this, &unsafe { $crate::Args::from_raw_parts(block, count, values) }))
        }
        __entry
    }};
}

/// What `#[ruby_method]` and `#[primitive]` generate.
pub struct Builtin {
    /// The Rust module that it is in, which says whether it belongs to a [`Library`].
    pub module: &'static str,
    /// The path of a class or module.
    pub owner: &'static str,
    pub names: &'static [&'static str],
    pub placement: Placement,
    pub arity: i32,
    pub intrinsic: Option<Intrinsic>,
    pub entry: NativeEntry,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    Public,
    Private,
    Singleton,
    PrivateSingleton,
    ModuleFunction,
    Primitive,
}

#[linkme::distributed_slice]
pub static BUILTINS: [Builtin];

/// A Rust module whose builtins are defined when a program first needs them, so that start-up does not pay for it.
pub struct Library {
    /// What `require` calls it, less the `.so`.
    pub feature: &'static str,
    pub module: &'static str,
    /// Creates the classes that its builtins belong to.
    pub define: fn(&mut Vm) -> Result<()>,
}

#[linkme::distributed_slice]
pub static LIBRARIES: [Library];

/// Makes the enclosing module, with those inside it, a [`Library`]: `library!("strscan", define);`
#[macro_export]
macro_rules! library {
    ($feature:literal, $define:expr) => {
        #[$crate::linkme::distributed_slice($crate::LIBRARIES)]
        #[linkme(crate = $crate::linkme)]
        pub(crate) static LIBRARY: $crate::Library =
            $crate::Library { feature: $feature, module: module_path!(), define: $define };
    };
}

impl Library {
    pub fn named(feature: &str) -> Option<&'static Library> {
        LIBRARIES.iter().find(|library| library.feature == feature)
    }

    /// The feature of the innermost library around a Rust module.
    fn feature_of(module: &str) -> Option<&'static str> {
        let encloses = |it: &&Library| {
            module.strip_prefix(it.module).is_some_and(|rest| matches!(rest.bytes().next(), None | Some(b':')))
        };
        LIBRARIES.iter().filter(encloses).max_by_key(|it| it.module.len()).map(|it| it.feature)
    }
}

/// Tells the interpreter and the JIT what a builtin means, so that they can run its common cases without calling it.
/// A primitive with one of these takes the receiver as its first argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// These serve Integer and Float alike.
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// `==` and `===`
    NumberEqual,
    Compare,
    Negate,
    Abs,
    IsZero,
    ToFloat,
    /// `to_i`
    ToInteger,
    /// `Math.sqrt`
    SquareRoot,

    IntegerAnd,
    IntegerOr,
    IntegerXor,
    IntegerShiftLeft,
    IntegerShiftRight,
    IntegerComplement,
    /// `Integer#[]`
    IntegerBit,
    IntegerSucc,
    IntegerPred,
    IntegerIsEven,
    IntegerIsOdd,

    /// `[]`, `slice` and `at`
    ArrayGet,
    ArraySet,
    /// `<<` and `push`
    ArrayAppend,
    ArrayLength,
    ArrayIsEmpty,
    ArrayFirst,
    ArrayLast,
    ArrayPop,
    /// `rotate!`
    ArrayRotate,

    HashGet,
    HashFetch,
    HashHasKey,
    HashSize,
    HashIsEmpty,
    /// The primitives that loops over a Hash are built from.
    HashLock,
    HashUnlock,
    HashPositionAfter,
    HashKeyAt,
    HashValueAt,

    InitializeStruct,
    InitializeData,
    /// Takes keys, and returns the receiver.
    HashDeconstructKeys,

    StringByteSize,
    StringGetByte,
    StringSetByte,
    StringLength,
    StringIsEmpty,
    /// `==` and `===`
    StringEqual,

    RangeBegin,
    RangeEnd,
    RangeExcludesEnd,

    /// `equal?`, and `==` or `===` where they compare identity: BasicObject's `==`, Symbol's and Module's `==`.
    Identical,
    /// `BasicObject#!`
    Not,
    /// `BasicObject#!=`
    NotEqual,
    /// `Kernel#===`, and that of nil, true and false.
    CaseEqual,
    /// `nil?` of Kernel and NilClass.
    IsNil,
    /// `is_a?`
    IsA,
    /// `Module#===`
    ModuleIncludes,
    /// `Kernel#class`
    ClassOf,
    /// Takes no arguments and returns the receiver.
    Itself,
    /// `BasicObject#initialize`
    DoNothing,
    BlockGiven,
    IsFrozen,
    RespondsTo,
    /// `instance_of?`
    IsInstanceOf,
    /// `instance_variable_get`, `instance_variable_set`, and the primitive for `defined?(@x)`.
    GetIvar,
    SetIvar,
    HasIvar,
    /// `Kernel#proc` and `Kernel#lambda`
    MakeProc,
    MakeLambda,
    /// Returns a receiver whose class is String itself.
    StringToS,

    /// The compiler's helpers of these names.
    BuildRange,
    BuildArray,
    BuildHash,
    FreezeLiteral,
    Stringify,
    Deconstruct,
    DeconstructKeys,
    GetClassVariable,
    SetClassVariable,
    RestoreError,

    /// These pass the call on. Only `public_send`, a Data's `new` and `Method#call` appear in backtraces.
    Send,
    PublicSend,
    ClassNew,
    DataNew,
    ProcCall,
    MethodCall,
}

impl Intrinsic {
    /// Whether it passes the call on, keywords included.
    pub fn forwards(self) -> bool {
        matches!(
            self,
            Self::Send | Self::PublicSend | Self::ClassNew | Self::DataNew | Self::ProcCall | Self::MethodCall
        )
    }
}

impl Builtin {
    #[inline]
    pub(crate) fn call(&self, vm: &mut Vm, receiver: Value, args: &Args) -> Result<Value> {
        let count = Args::raw_count(args.values().len(), args.has_keywords());
        // SAFETY: these are the parts of `args`.
        crate::from_raw_result(unsafe { (self.entry)(vm, receiver, args.block(), count, args.values().as_ptr()) })
    }

    #[inline]
    pub fn has_frame(&self) -> bool {
        self.placement != Placement::Primitive
            && !matches!(self.intrinsic, Some(Intrinsic::Send | Intrinsic::ClassNew | Intrinsic::ProcCall))
    }
}

/// The body of every method that cannot work here.
static UNIMPLEMENTED: Builtin = Builtin {
    module: module_path!(),
    owner: "Object",
    names: &[],
    placement: Placement::Public,
    arity: 0,
    intrinsic: None,
    entry: native_entry!(|vm, _, _| {
        let name = vm.backtrace().locations().first().map(|it| it.base_label.clone()).unwrap_or_default();
        Err(vm.not_implemented_error(format!("{name}() function is unimplemented on this machine")))
    }),
};

impl Method {
    pub fn is_unimplemented(&self) -> bool {
        matches!(self.body, MethodBody::Native(builtin) if std::ptr::eq(builtin, &raw const UNIMPLEMENTED))
    }
}

impl Vm {
    /// Defines a method that raises NotImplementedError, and for which `respond_to?` says false.
    pub fn define_unimplemented(&mut self, class: Class, name: &str, visibility: Visibility) {
        self.put_method(class, Method::new(Symbol::new(name), class, visibility, MethodBody::Native(&UNIMPLEMENTED)));
    }

    /// Defines the builtins of one library, or those of none. Their classes must exist by now.
    pub fn install_builtins(&mut self, library: Option<&Library>) {
        let feature = library.map(|library| library.feature);
        let modules = BUILTINS.chunk_by(|one, next| one.module == next.module);
        let mut last_owner = ("Object", self.classes.object);
        for builtin in modules.filter(|module| Library::feature_of(module[0].module) == feature).flatten() {
            if builtin.placement != Placement::Primitive && builtin.owner != last_owner.0 {
                let owner =
                    self.class_named(builtin.owner).unwrap_or_else(|| panic!("{} is not defined", builtin.owner));
                last_owner = (builtin.owner, owner);
            }
            for name in builtin.names {
                self.install_builtin(builtin, last_owner.1, Symbol::new(name));
            }
        }
    }

    fn install_builtin(&mut self, builtin: &'static Builtin, class: Class, name: Symbol) {
        let method = |owner, visibility| Method::new(name, owner, visibility, MethodBody::Native(builtin));
        let (instance, singleton) = match builtin.placement {
            Placement::Public => (Some(Visibility::Public), None),
            Placement::Private => (Some(Visibility::Private), None),
            Placement::Singleton => (None, Some(Visibility::Public)),
            Placement::PrivateSingleton => (None, Some(Visibility::Private)),
            Placement::ModuleFunction => (Some(Visibility::Private), Some(Visibility::Public)),
            Placement::Primitive => {
                let replaced = self.primitives.insert(name, method(self.classes.kernel, Visibility::Public));
                debug_assert!(replaced.is_none(), "two primitives are called {name}");
                return;
            }
        };
        if let Some(visibility) = instance {
            let method = method(class, visibility);
            self.put_method(class, method);
            if class == self.classes.integer && builtin.intrinsic.is_some() {
                self.original_integer_methods.insert(name, method);
            }
        }
        if let Some(visibility) = singleton {
            let owner = self.metaclass(class);
            self.put_method(owner, method(owner, visibility));
        }
    }
}
