//! The settings that each fiber has: which results raise, how they round, and how many digits they may have.

use monoruby_vm::{Block, FromValue, Result, Symbol, Value, Vm, ruby_method, sym};

use super::DOUBLE_FIGURES;
use super::decimal::Rounding;

pub const INFINITY: i64 = 1;
pub const NAN: i64 = 2;
pub const UNDERFLOW: i64 = 4;
pub const ZERO_DIVIDE: i64 = 16;
pub const ALL_EXCEPTIONS: i64 = 255;
pub const ROUND_MODE: i64 = 256;

/// In the order of their numbers.
const ROUNDINGS: [(Rounding, &[&str]); 7] = [
    (Rounding::Up, &["up"]),
    (Rounding::Down, &["down", "truncate"]),
    (Rounding::HalfUp, &["half_up", "default"]),
    (Rounding::HalfDown, &["half_down"]),
    (Rounding::Ceiling, &["ceiling", "ceil"]),
    (Rounding::Floor, &["floor"]),
    (Rounding::HalfEven, &["half_even", "banker"]),
];

#[derive(Clone, Copy)]
pub struct Modes {
    exceptions: i64,
    pub rounding: Rounding,
    /// 0 is no limit.
    pub limit: u64,
}

impl Modes {
    /// They are packed into one fixnum, so that an operation makes one look-up.
    pub fn current(vm: &mut Vm) -> Modes {
        match vm.ivar(vm.current_fiber().value(), sym!("%decimal_modes")).and_then(Value::as_fixnum) {
            Some(bits) => Modes {
                exceptions: bits & 0xff,
                rounding: ROUNDINGS[(bits >> 8 & 7) as usize].0,
                limit: bits as u64 >> 11,
            },
            None => Modes { exceptions: 0, rounding: Rounding::HalfUp, limit: 0 },
        }
    }

    fn change(vm: &mut Vm, change: impl FnOnce(&mut Modes)) -> Modes {
        let mut modes = Modes::current(vm);
        change(&mut modes);
        let bits = modes.exceptions | (modes.rounding as i64 - 1) << 8 | (modes.limit as i64) << 11;
        vm.set_field(vm.current_fiber().value(), sym!("%decimal_modes"), Value::fixnum(bits));
        modes
    }

    pub fn raises(self, exception: i64) -> bool {
        self.exceptions & exception != 0
    }
}

fn invalid_rounding(vm: &mut Vm, value: Value) -> Result<Rounding> {
    let shown = vm.to_s(value)?.to_string_lossy();
    Err(vm.argument_error(format!("invalid rounding mode ({shown})")))
}

/// From a name or a number.
pub fn rounding_of(vm: &mut Vm, value: Value) -> Result<Rounding> {
    let found = match value.as_symbol().map(Symbol::bytes) {
        Some(name) => ROUNDINGS.iter().find(|(_, names)| names.iter().any(|it| it.as_bytes() == name)),
        None => {
            let number = vm.to_integer(value)?.as_fixnum();
            ROUNDINGS.iter().find(|(rounding, _)| number == Some(*rounding as i64))
        }
    };
    found.map_or_else(|| invalid_rounding(vm, value), |found| Ok(found.0))
}

/// From the `half:` option.
pub fn rounding_of_half(vm: &mut Vm, half: Value) -> Result<Rounding> {
    let name = half.as_symbol().map(Symbol::bytes).or_else(|| Some(half.as_string()?.as_bytes(vm)));
    match name.map(<[u8]>::to_ascii_lowercase).as_deref() {
        Some(b"up") => Ok(Rounding::HalfUp),
        Some(b"down") => Ok(Rounding::HalfDown),
        Some(b"even") => Ok(Rounding::HalfEven),
        _ if half.is_nil() => Ok(Modes::current(vm).rounding),
        _ => invalid_rounding(vm, half),
    }
}

#[ruby_method("BigDecimal", "mode", singleton)]
fn mode(vm: &mut Vm, _this: Value, which: i64, setting: Option<Value>) -> Result<i64> {
    let setting = setting.and_then(Value::non_nil);
    if which == ROUND_MODE {
        let rounding = setting.map(|setting| rounding_of(vm, setting)).transpose()?;
        return Ok(Modes::change(vm, |modes| modes.rounding = rounding.unwrap_or(modes.rounding)).rounding as i64);
    }
    let chosen = which & (INFINITY | NAN | UNDERFLOW | ZERO_DIVIDE);
    match setting {
        _ if which & ALL_EXCEPTIONS == 0 => Err(vm.type_error("first argument for BigDecimal.mode invalid")),
        None => Ok(Modes::current(vm).exceptions),
        Some(Value::TRUE) => Ok(Modes::change(vm, |modes| modes.exceptions |= chosen).exceptions),
        Some(Value::FALSE) => Ok(Modes::change(vm, |modes| modes.exceptions &= !chosen).exceptions),
        Some(_) => Err(vm.argument_error("second argument must be true or false")),
    }
}

#[ruby_method("BigDecimal", "limit", singleton)]
fn limit(vm: &mut Vm, _this: Value, digits: Option<Value>) -> Result<i64> {
    let before = Modes::current(vm).limit as i64;
    match digits.and_then(Value::non_nil).map(|digits| i64::from_value(vm, digits)).transpose()? {
        Some(..0) => return Err(vm.argument_error("argument must be positive")),
        Some(digits) => {
            let digits = super::rounding::as_c_int(vm, digits)?;
            Modes::change(vm, |modes| modes.limit = digits as u64);
        }
        None => {}
    }
    Ok(before)
}

/// Runs the block, and then lets `restore` copy from the modes as they were.
fn saving(vm: &mut Vm, block: Option<Block>, restore: fn(&mut Modes, Modes)) -> Result<Value> {
    let (block, saved) = (block.ok_or_else(|| vm.no_block_error())?, Modes::current(vm));
    vm.ensure(
        |vm| vm.call_block(block, &[]),
        |vm| {
            Modes::change(vm, |modes| restore(modes, saved));
            Ok(())
        },
    )
}

#[ruby_method("BigDecimal", "save_exception_mode", singleton)]
fn save_exception_mode(vm: &mut Vm, _this: Value, block: Option<Block>) -> Result<Value> {
    saving(vm, block, |modes, saved| modes.exceptions = saved.exceptions)
}

#[ruby_method("BigDecimal", "save_rounding_mode", singleton)]
fn save_rounding_mode(vm: &mut Vm, _this: Value, block: Option<Block>) -> Result<Value> {
    saving(vm, block, |modes, saved| modes.rounding = saved.rounding)
}

#[ruby_method("BigDecimal", "save_limit", singleton)]
fn save_limit(vm: &mut Vm, _this: Value, block: Option<Block>) -> Result<Value> {
    saving(vm, block, |modes, saved| modes.limit = saved.limit)
}

#[ruby_method("BigDecimal", "double_fig", singleton)]
fn double_figures(_vm: &Vm, _this: Value) -> i64 {
    DOUBLE_FIGURES as i64
}
