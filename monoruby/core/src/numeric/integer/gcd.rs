//! The greatest common divisor.

use monoruby_vm::{Result, Value, Vm, ruby_method};
use num_bigint::BigInt;
use num_integer::Integer;

use super::words::{from_words, is_less, trim_zeros};
use crate::numeric::number::{Int, combine_widely};

/// One step of Euclid's algorithm brings the sizes together, and the binary one does the rest.
#[inline]
fn word_gcd<T: Integer + Copy>(left: T, right: T) -> T {
    let (less, more) = (left.min(right), left.max(right));
    if less > T::zero() { less.gcd(&(more % less)) } else { less.gcd(&more) }
}

/// Runs Euclid's algorithm on the leading bits of two numbers, for as long as the rest could not make a remainder
/// negative. Each row gives one of the remainders reached, as a sum of multiples of the numbers. `None` if no step was
/// certain.
fn leading_steps(larger: &[u64], smaller: &[u64]) -> Option<[[i64; 2]; 2]> {
    let top = larger.len() - 1;
    let leading = |words: &[u64]| {
        let pair = u128::from(words.get(top).copied().unwrap_or(0)) << 64 | u128::from(*words.get(top - 1)?);
        Some((pair << larger[top].leading_zeros() >> 65) as u64)
    };
    let (mut x, mut y) = (leading(larger)?, leading(smaller)?);
    // The signs alternate, so only magnitudes are kept.
    let ([mut a, mut b], [mut c, mut d], mut sign) = ([1, 0], [0, 1], 1);
    while y != 0 {
        let (quotient, remainder) = (x / y, x % y);
        if remainder < b + quotient * d {
            break;
        }
        (a, b, c, d) = (c, d, a + quotient * c, b + quotient * d);
        (x, y, sign) = (y, remainder, -sign);
    }
    (b != 0).then(|| [[sign * a as i64, -sign * b as i64], [-sign * c as i64, sign * d as i64]])
}

fn take_steps(rows: [[i64; 2]; 2], larger: &mut Vec<u64>, smaller: &mut Vec<u64>) {
    smaller.resize(larger.len(), 0);
    let mut sums = [0_i128; 2];
    for (one, other) in larger.iter_mut().zip(&mut *smaller) {
        for (sum, row) in sums.iter_mut().zip(rows) {
            *sum = (*sum >> 64) + i128::from(row[0]) * i128::from(*one) + i128::from(row[1]) * i128::from(*other);
        }
        (*one, *other) = (sums[0] as u64, sums[1] as u64);
    }
    trim_zeros(larger);
    trim_zeros(smaller);
}

/// Lehmer's algorithm. The crate's binary one crawls when the sizes differ, as a numerator's and a denominator's do.
fn big_gcd(left: &BigInt, right: &BigInt) -> BigInt {
    let (mut larger, mut smaller) = (left.magnitude().to_u64_digits(), right.magnitude().to_u64_digits());
    loop {
        if is_less(&larger, &smaller) {
            std::mem::swap(&mut larger, &mut smaller);
        }
        match smaller[..] {
            [] => return from_words(&larger).into(),
            [word] => {
                let reduce = |rest: u128, &next| (rest << 64 | u128::from(next)) % u128::from(word);
                return word.gcd(&(larger.iter().rfold(0, reduce) as u64)).into();
            }
            _ => match leading_steps(&larger, &smaller) {
                Some(rows) => take_steps(rows, &mut larger, &mut smaller),
                None => larger = (from_words(&larger) % from_words(&smaller)).to_u64_digits(),
            },
        }
    }
}

#[inline]
pub fn greatest_common_divisor(vm: &mut Vm, left: Int, right: Int) -> Int {
    combine_widely!(vm, left, right, |left, right| Some(word_gcd(left, right)), big_gcd)
}

#[ruby_method("Integer", "gcd")]
fn gcd(vm: &mut Vm, this: Int, other: Value) -> Result<Int> {
    let other = Int::cast(other).ok_or_else(|| vm.type_error("not an integer"))?;
    Ok(greatest_common_divisor(vm, this, other))
}
