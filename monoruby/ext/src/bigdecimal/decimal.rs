//! Decimal numbers of any size, and their exact arithmetic.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::OnceLock;

use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};

/// As many as the largest Integer has.
const MAX_DIGITS: i128 = 1_290_000_000;

const WORD: f64 = (1_u128 << 64) as f64;
/// Well over what a dozen roundings of a Float come to.
const ESTIMATE_ERROR: f64 = 1e-14;

pub struct TooLarge;

pub type Outcome<T> = Result<T, TooLarge>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Finite,
    Infinite,
    NaN,
}

/// `0.digits × 10^exponent`. The digits do not end in zero, so each number has one form. A zero, an infinity and NaN
/// have no digits, and an exponent of 0.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Decimal {
    pub kind: Kind,
    pub negative: bool,
    pub digits: BigUint,
    pub digit_count: u64,
    pub exponent: i64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Rounding {
    Up = 1,
    Down,
    HalfUp,
    HalfDown,
    Ceiling,
    Floor,
    HalfEven,
}

/// Nearly every operation on long numbers needs a power of ten about as long, so the shorter ones are kept.
fn ten_to_the(exponent: u32) -> Cow<'static, BigUint> {
    static KEPT: [OnceLock<Box<BigUint>>; 2048] = [const { OnceLock::new() }; _];
    let compute = || BigUint::from(5_u8).pow(exponent) << exponent;
    match KEPT.get(exponent as usize) {
        Some(kept) => Cow::Borrowed(kept.get_or_init(|| Box::new(compute()))),
        None => Cow::Owned(compute()),
    }
}

/// As [`ten_to_the`], for an exponent that a program chose.
pub fn power_of_ten(exponent: i128) -> Outcome<Cow<'static, BigUint>> {
    const SURELY_FITS: i128 = 1 << 20;
    let fits =
        exponent < SURELY_FITS || exponent <= MAX_DIGITS && Vec::<u8>::new().try_reserve(exponent as usize).is_ok();
    if fits { Ok(ten_to_the(exponent as u32)) } else { Err(TooLarge) }
}

fn count_digits(number: &BigUint) -> u64 {
    if let Some(small) = number.to_u64() {
        return small.checked_ilog10().map_or(0, |log| u64::from(log) + 1);
    }
    let (leading, words) = leading_words(number);
    let log = leading.log10() + (64 * words) as f64 * std::f64::consts::LOG10_2;
    // Near a power of ten, a Float cannot tell which side the number is on.
    let nearest = log.round();
    if (log - nearest).abs() > 1e-5 {
        return log as u64 + 1;
    }
    nearest as u64 + u64::from(*number >= *ten_to_the(nearest as u32))
}

/// A word counts 1 modulo 5 wherever it stands.
fn is_multiple_of_five(number: &BigUint) -> bool {
    number.iter_u64_digits().map(u128::from).sum::<u128>().is_multiple_of(5)
}

/// The number's two leading words as a Float, and how many words follow them.
#[inline]
fn leading_words(number: &BigUint) -> (f64, i64) {
    let mut words = number.iter_u64_digits().rev();
    let leading = words.by_ref().take(2).fold(0.0, |sum, word| sum * WORD + word as f64);
    (leading, words.len() as i64)
}

/// `dividend / (divisor × factor)`, to within [`ESTIMATE_ERROR`] of itself. `None` if it is very far from 1.
#[inline]
fn estimate_ratio(dividend: &BigUint, divisor: &BigUint, factor: &BigUint) -> Option<f64> {
    let [dividend, divisor, factor] = [dividend, divisor, factor].map(leading_words);
    let words = usize::try_from(dividend.1 - divisor.1 - factor.1 + 1).ok()?;
    Some(dividend.0 / (divisor.0 * factor.0) * [1.0 / WORD, 1.0, WORD, WORD * WORD].get(words)?)
}

/// The quotient, and how twice the remainder compares with the divisor. Leading words nearly always settle a short one.
fn divide_against_half(dividend: &BigUint, divisor: &BigUint) -> (BigUint, Ordering) {
    if let Some(ratio) = estimate_ratio(dividend, divisor, &BigUint::from(1_u8)).filter(|&ratio| ratio < 1e12) {
        let [least, most] = [-ESTIMATE_ERROR, ESTIMATE_ERROR].map(|error| (2.0 * ratio * (1.0 + error)) as u64);
        if least == most {
            return ((least / 2).into(), if least % 2 == 0 { Ordering::Less } else { Ordering::Greater });
        }
    }
    let (quotient, rest) = dividend.div_rem(divisor);
    (quotient, (rest << 1_u8).cmp(divisor))
}

/// Compares `short × 10^zeros` with `long`.
fn compare_padded(short: &BigUint, zeros: u64, long: &BigUint) -> Ordering {
    let padding = ten_to_the(zeros as u32);
    match estimate_ratio(long, short, &padding) {
        Some(ratio) if (ratio - 1.0).abs() > ESTIMATE_ERROR => 1_f64.total_cmp(&ratio),
        _ => (short * &*padding).cmp(long),
    }
}

/// Also gives how many zeros went.
fn strip_zeros(mut number: BigUint) -> (BigUint, u64) {
    let mut zeros = 0;
    if let Some(mut small @ 1..) = number.to_u64() {
        while small % 10 == 0 {
            (small, zeros) = (small / 10, zeros + 1);
        }
        return (if zeros == 0 { number } else { small.into() }, zeros);
    }
    // There are no more than it has factors of two, and each power of two is tried as a count.
    let most = number.trailing_zeros().filter(|&twos| twos > 0 && is_multiple_of_five(&number));
    for step in most.into_iter().flat_map(|most| (0..=most.ilog2()).rev()).map(|log| 1_u32 << log) {
        let (quotient, rest) = number.div_rem(&ten_to_the(step));
        if rest.is_zero() {
            (number, zeros) = (quotient, zeros + u64::from(step));
        }
    }
    (number, zeros)
}

impl Decimal {
    fn without_digits(kind: Kind, negative: bool) -> Decimal {
        Decimal { kind, negative, digits: BigUint::ZERO, digit_count: 0, exponent: 0 }
    }

    pub fn zero(negative: bool) -> Decimal {
        Decimal::without_digits(Kind::Finite, negative)
    }

    pub fn infinity(negative: bool) -> Decimal {
        Decimal::without_digits(Kind::Infinite, negative)
    }

    pub fn nan() -> Decimal {
        Decimal::without_digits(Kind::NaN, false)
    }

    /// `integer × 10^power`. It overflows to an infinity and underflows to a zero.
    pub fn new(negative: bool, integer: BigUint, power: i128) -> Decimal {
        let (digits, zeros) = strip_zeros(integer);
        let digit_count = count_digits(&digits);
        match i64::try_from(power + i128::from(zeros + digit_count)) {
            Ok(exponent) if digit_count > 0 => Decimal { kind: Kind::Finite, negative, digits, digit_count, exponent },
            Err(_) if digit_count > 0 && power > 0 => Decimal::infinity(negative),
            _ => Decimal::zero(negative),
        }
    }

    pub fn from_integer(integer: BigInt) -> Decimal {
        let (sign, magnitude) = integer.into_parts();
        Decimal::new(sign == Sign::Minus, magnitude, 0)
    }

    pub fn is_finite(&self) -> bool {
        self.kind == Kind::Finite
    }

    pub fn is_zero(&self) -> bool {
        self.is_finite() && self.digit_count == 0
    }

    /// The power of ten that the last digit counts.
    pub fn last_power(&self) -> i128 {
        i128::from(self.exponent) - i128::from(self.digit_count)
    }

    /// The significant digits, and any zeros between them and the point.
    pub fn precision(&self) -> u64 {
        (i128::from(self.exponent.max(0)) - self.last_power().min(0)) as u64
    }

    /// The magnitude in units of `10^power`, which is no larger than the last digit's.
    pub fn in_units(&self, power: i128) -> Outcome<BigUint> {
        match self.last_power() - power {
            _ if self.digit_count == 0 => Ok(BigUint::ZERO),
            0 => Ok(self.digits.clone()),
            shift @ 1..=19 => Ok(&self.digits * 10_u64.pow(shift as u32)),
            shift => Ok(&self.digits * &*power_of_ten(shift)?),
        }
    }

    pub fn signed(&self, magnitude: BigUint) -> BigInt {
        BigInt::from_biguint(if self.negative { Sign::Minus } else { Sign::Plus }, magnitude)
    }

    pub fn with_sign(&self, negative: bool) -> Decimal {
        Decimal { negative: negative && self.kind != Kind::NaN, ..self.clone() }
    }

    pub fn compare(&self, other: &Decimal) -> Option<Ordering> {
        if self.kind == Kind::NaN || other.kind == Kind::NaN {
            return None;
        }
        let rank =
            |it: &Decimal| (i8::from(!it.is_zero()) + i8::from(!it.is_finite())) * if it.negative { -1 } else { 1 };
        Some(rank(self).cmp(&rank(other)).then_with(|| {
            let order = self.compare_magnitudes(other);
            if self.negative { order.reverse() } else { order }
        }))
    }

    /// Neither is zero, or both are.
    fn compare_magnitudes(&self, other: &Decimal) -> Ordering {
        let extra = self.digit_count.abs_diff(other.digit_count);
        self.exponent.cmp(&other.exponent).then_with(|| match self.digit_count.cmp(&other.digit_count) {
            Ordering::Less => compare_padded(&self.digits, extra, &other.digits),
            Ordering::Equal => self.digits.cmp(&other.digits),
            Ordering::Greater => compare_padded(&other.digits, extra, &self.digits).reverse(),
        })
    }

    pub fn plus(&self, other: &Decimal) -> Outcome<Decimal> {
        self.plus_signed(other, other.negative)
    }

    pub fn minus(&self, other: &Decimal) -> Outcome<Decimal> {
        self.plus_signed(other, !other.negative)
    }

    /// Adds the magnitude of `other`, with this sign.
    fn plus_signed(&self, other: &Decimal, negative: bool) -> Outcome<Decimal> {
        Ok(match (self.kind, other.kind) {
            (Kind::NaN, _) | (_, Kind::NaN) => Decimal::nan(),
            (Kind::Infinite, Kind::Infinite) if self.negative != negative => Decimal::nan(),
            (Kind::Infinite, _) => self.clone(),
            (_, Kind::Infinite) => other.with_sign(negative),
            _ if self.is_zero() => other.with_sign(negative && (self.negative || !other.is_zero())),
            _ if other.is_zero() => self.clone(),
            _ => {
                // Only one of the two needs scaling, and its copy then takes the result.
                let (mut coarse, mut fine) = ((self, self.negative), (other, negative));
                if self.last_power() < other.last_power() {
                    std::mem::swap(&mut coarse, &mut fine);
                }
                let power = fine.0.last_power();
                let (left, right) = (coarse.0.in_units(power)?, &fine.0.digits);
                match left.cmp(right) {
                    _ if self.negative == negative => Decimal::new(negative, left + right, power),
                    Ordering::Equal => Decimal::zero(false),
                    Ordering::Greater => Decimal::new(coarse.1, left - right, power),
                    Ordering::Less => Decimal::new(fine.1, right - left, power),
                }
            }
        })
    }

    pub fn times(&self, other: &Decimal) -> Outcome<Decimal> {
        let negative = self.negative != other.negative;
        Ok(match (self.kind, other.kind) {
            _ if i128::from(self.digit_count + other.digit_count) > MAX_DIGITS => return Err(TooLarge),
            (Kind::Finite, Kind::Finite) => {
                Decimal::new(negative, &self.digits * &other.digits, self.last_power() + other.last_power())
            }
            (Kind::NaN, _) | (_, Kind::NaN) => Decimal::nan(),
            _ if self.is_zero() || other.is_zero() => Decimal::nan(),
            _ => Decimal::infinity(negative),
        })
    }

    /// Correctly rounded to this many significant digits.
    pub fn quotient(&self, other: &Decimal, digits: u64, rounding: Rounding) -> Outcome<Decimal> {
        let negative = self.negative != other.negative;
        Ok(match (self.kind, other.kind) {
            (Kind::NaN, _) | (_, Kind::NaN) | (Kind::Infinite, Kind::Infinite) => Decimal::nan(),
            _ if self.is_zero() && other.is_zero() => Decimal::nan(),
            _ if self.is_zero() || !other.is_finite() => Decimal::zero(negative),
            _ if other.is_zero() || !self.is_finite() => Decimal::infinity(negative),
            _ => {
                let shift =
                    (i128::from(digits) + 1 + i128::from(other.digit_count) - i128::from(self.digit_count)).max(0);
                let power = self.last_power() - shift;
                let (quotient, rest) = self.in_units(power)?.div_rem(&other.digits);
                // One more digit stands for the remainder, which decides a tie.
                let quotient = quotient * 10_u8 + u8::from(!rest.is_zero());
                Decimal::new(negative, quotient, power - other.last_power() - 1).limited(digits, rounding)
            }
        })
    }

    /// The quotient, cut towards zero, and what is left, which has this number's sign unless it is zero. Both numbers
    /// are finite, and `other` is not zero.
    pub fn divide_whole(&self, other: &Decimal) -> Outcome<(BigInt, Decimal)> {
        if self.is_zero() || self.exponent < other.exponent {
            return Ok((BigInt::ZERO, self.clone()));
        }
        let power = self.last_power().min(other.last_power());
        let (quotient, rest) = self.in_units(power)?.div_rem(&other.in_units(power)?);
        let quotient = if other.negative { -self.signed(quotient) } else { self.signed(quotient) };
        Ok((quotient, Decimal::new(self.negative && !rest.is_zero(), rest, power)))
    }

    /// To a multiple of `10^power`.
    pub fn rounded(&self, power: i128, rounding: Rounding) -> Decimal {
        let dropped = power - self.last_power();
        if dropped <= 0 || self.digit_count == 0 {
            return self.clone();
        }
        let (kept, against_half) = if dropped <= self.digit_count.into() {
            divide_against_half(&self.digits, &ten_to_the(dropped as u32))
        } else {
            (BigUint::ZERO, Ordering::Less)
        };
        // The last digit is not zero, so something was dropped.
        let goes_up = match rounding {
            Rounding::Up => true,
            Rounding::Down => false,
            Rounding::Ceiling => !self.negative,
            Rounding::Floor => self.negative,
            Rounding::HalfUp => against_half.is_ge(),
            Rounding::HalfDown => against_half.is_gt(),
            Rounding::HalfEven => against_half.is_gt() || against_half.is_eq() && kept.is_odd(),
        };
        Decimal::new(self.negative, kept + u8::from(goes_up), power)
    }

    /// To this many significant digits, where 0 is no limit.
    pub fn limited(self, digits: u64, rounding: Rounding) -> Decimal {
        if digits == 0 || self.digit_count <= digits {
            return self;
        }
        self.rounded(i128::from(self.exponent) - i128::from(digits), rounding)
    }

    pub fn truncated(&self) -> Outcome<BigInt> {
        Ok(self.signed(self.rounded(0, Rounding::Down).in_units(0)?))
    }
}
