//! The greatest common divisor.

use monoruby_vm::{Result, Value, Vm, ruby_method};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive};

use crate::numeric::number::{Int, combine_widely};

/// One step of Euclid's algorithm brings the sizes together, and the binary one does the rest.
#[inline]
fn word_gcd<T: Integer + Copy>(left: T, right: T) -> T {
    let (less, more) = (left.min(right), left.max(right));
    if less > T::zero() { less.gcd(&(more % less)) } else { less.gcd(&more) }
}

/// Runs Euclid's algorithm on the leading bits of two numbers, for as long as the rest could not change a quotient.
/// Each row gives one of the remainders reached, as a sum of multiples of the numbers. `None` if no step was certain.
fn leading_steps(larger: &BigInt, smaller: &BigInt) -> Option<[[i64; 2]; 2]> {
    let dropped = larger.bits() - 62;
    let (mut x, mut y) = ((larger >> dropped).to_i64()?, (smaller >> dropped).to_i64()?);
    let ([mut a, mut b], [mut c, mut d]) = ([1, 0], [0, 1]);
    while y + c != 0 && y + d != 0 {
        let quotient = (x + a) / (y + c);
        if quotient != (x + b) / (y + d) {
            break;
        }
        (a, b, c, d) = (c, d, a - quotient * c, b - quotient * d);
        (x, y) = (y, x - quotient * y);
    }
    (b != 0).then_some([[a, b], [c, d]])
}

/// Lehmer's algorithm. The crate's binary one crawls when the sizes differ, as a numerator's and a denominator's do.
fn big_gcd(left: &BigInt, right: &BigInt) -> BigInt {
    let (left, right) = (left.abs(), right.abs());
    let (mut larger, mut smaller) = if left < right { (right, left) } else { (left, right) };
    loop {
        match smaller.to_u64() {
            Some(0) => return larger,
            Some(word) => return word.gcd(&(larger % word).to_u64().unwrap_or_default()).into(),
            None => {}
        }
        [larger, smaller] = match leading_steps(&larger, &smaller) {
            Some(rows) => rows.map(|[one, other]| &larger * one + &smaller * other),
            None => {
                let remainder = larger % &smaller;
                [smaller, remainder]
            }
        };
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
