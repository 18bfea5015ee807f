//! The operations to try, and the values at which encodings or results change.

use fastrand::Rng;
use jitgen::machine::{BinaryOp, CheckedOp, Comparison, FloatComparison, FloatOp, UnaryOp, Width};

pub const BINARY_OPS: [BinaryOp; 13] = {
    use BinaryOp::*;
    [Add, Sub, Mul, MulHigh, Div, Rem, And, Or, Xor, ShiftLeft, ShiftRightSigned, ShiftRightUnsigned, RotateRight]
};
pub const CHECKED_OPS: [CheckedOp; 3] = [CheckedOp::Add, CheckedOp::Sub, CheckedOp::Mul];
pub const FLOAT_OPS: [FloatOp; 4] = [FloatOp::Add, FloatOp::Sub, FloatOp::Mul, FloatOp::Div];
pub const UNARY_OPS: [UnaryOp; 5] = {
    use UnaryOp::*;
    [FloatNegate, FloatAbs, FloatSqrt, IntToFloat, FloatToInt]
};
pub const COMPARISONS: [Comparison; 12] = {
    use Comparison::*;
    [
        Equal,
        NotEqual,
        Less,
        LessOrEqual,
        Greater,
        GreaterOrEqual,
        Below,
        BelowOrEqual,
        Above,
        AboveOrEqual,
        NoBits,
        AnyBits,
    ]
};
pub const FLOAT_COMPARISONS: [FloatComparison; 3] =
    [FloatComparison::Equal, FloatComparison::Less, FloatComparison::LessOrEqual];
pub const WIDTHS: [Width; 3] = [Width::Bits8, Width::Bits32, Width::Bits64];

#[rustfmt::skip]
pub const INTEGERS: &[i64] = &[
    0, 1, 2, 3, 4, 5, 7, 8, 9, 17, 31, 32, 63, -1, -2, -3, -8,
    127, 128, -128, -129, 0xff, 0x100, 0xff00, 0xfff, 0x1000, 0x1001, -0xfff, -0x1000, -0x1001, 0xffff, 0x1_0000,
    0xff_f000, 0x12_3456, -0x12_3456, 0xff_ffff, 0x100_0000, 0x0f0f_0f0f, 0xffff_1234,
    0x7fff_ffff, 0x8000_0000, -0x8000_0000, -0x8000_0001, 0xffff_fffe, 0xffff_ffff, 1 << 32, (1 << 32) + 1, 0xa5 << 40,
    0x5555_5555_5555_5555, 0x1234_5678_9abc_def0, 0x1234_0000_ffff_0000, -0x1234_0000_0001, 1 << 62, -1 << 62,
    i64::MAX, i64::MIN, i64::MIN + 1,
];

#[rustfmt::skip]
pub const FLOATS: &[f64] = &[
    0.0, -0.0, 1.0, -1.0, 0.125, 31.0, 32.0, 0.1, -2.5, 1.0 + f64::EPSILON, 1e18, -9_223_372_036_854_775_808.0, 1e300,
    5e-324, f64::INFINITY, f64::NEG_INFINITY, f64::NAN,
];

#[rustfmt::skip]
pub const OFFSETS: &[i32] = &[
    0, 1, 4, 8, 16, -8, 120, 127, 128, -128, -129, 255, 256, -256, -257, 504, 992, 1008, -1024, 4095, 4096, -4096,
    16380, 32760, 32768, 65520, 0x12_3458, -0x12_3457, 0xff_fff8, 0x100_0000, i32::MAX, i32::MAX - 7, i32::MIN,
];

pub fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

pub fn integer(rng: &mut Rng) -> i64 {
    match rng.u8(..4) {
        0 => rng.i64(..),
        1 => rng.i64(..) >> rng.u8(..64),
        _ => pick(rng, INTEGERS),
    }
}

pub fn float_bits(rng: &mut Rng) -> i64 {
    (if rng.bool() { pick(rng, FLOATS) } else { rng.f64() * 200.0 - 50.0 }).to_bits() as i64
}
