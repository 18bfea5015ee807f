//! The least of a VM that generated code needs.

pub use linkme;

pub type Result<T> = std::result::Result<T, String>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Nil,
    Integer(i64),
    Hash,
}

#[derive(Default)]
pub struct Vm {
    pub output: String,
    pub converted: Vec<i64>,
}

impl Vm {
    pub fn check_arity(&mut self, given: usize, fewest: usize, most: Option<usize>) -> Result<()> {
        let fits = fewest <= given && most.is_none_or(|most| given <= most);
        if fits { Ok(()) } else { Err(format!("given {given}, expected {fewest}..{most:?}")) }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Block;

/// Whether any were given.
pub struct Keywords(pub bool);

pub struct Args(pub Vec<Value>, pub Option<Block>);

impl Args {
    pub fn values(&self) -> &[Value] {
        &self.0
    }

    pub fn split_keywords(&self) -> (&[Value], Keywords) {
        self.0.strip_suffix(&[Value::Hash]).map_or((&self.0, Keywords(false)), |values| (values, Keywords(true)))
    }

    pub fn block(&self) -> Option<Block> {
        self.1
    }
}

pub trait FromValue: Sized {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self>;
}

impl FromValue for Value {
    fn from_value(_: &mut Vm, value: Value) -> Result<Value> {
        Ok(value)
    }
}

impl FromValue for i64 {
    fn from_value(vm: &mut Vm, value: Value) -> Result<i64> {
        let Value::Integer(integer) = value else { return Err(format!("{value:?} is no integer")) };
        vm.converted.push(integer);
        Ok(integer)
    }
}

pub trait IntoResult {
    fn into_result(self, vm: &mut Vm) -> Result<Value>;
}

impl IntoResult for String {
    fn into_result(self, vm: &mut Vm) -> Result<Value> {
        vm.output = self;
        Ok(Value::Nil)
    }
}

#[derive(Debug, PartialEq)]
pub enum Placement {
    Public,
    Private,
    Singleton,
    PrivateSingleton,
    ModuleFunction,
    Primitive,
}

#[derive(Debug, PartialEq)]
pub enum Intrinsic {
    Add,
}

pub struct Builtin {
    pub module: &'static str,
    pub owner: &'static str,
    pub names: &'static [&'static str],
    pub placement: Placement,
    pub arity: i32,
    pub intrinsic: Option<Intrinsic>,
    pub entry: NativeEntry,
}

#[linkme::distributed_slice]
pub static BUILTINS: [Builtin];

pub type NativeEntry = fn(&mut Vm, Value, &Args) -> Result<Value>;

#[macro_export]
macro_rules! native_entry {
    ($function:expr) => {
        $function
    };
}
