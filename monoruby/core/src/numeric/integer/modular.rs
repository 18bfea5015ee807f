//! Powers modulo a number.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::Signed;

use super::words::{from_words, is_less};

pub(super) fn small_power(mut base: u64, mut exponent: i64, modulus: u64) -> u64 {
    let multiply = |left: u64, right: u64| match left.checked_mul(right) {
        Some(product) => product % modulus,
        None => (u128::from(left) * u128::from(right) % u128::from(modulus)) as u64,
    };
    let mut result = 1 % modulus;
    while exponent > 0 {
        if exponent & 1 == 1 {
            result = multiply(result, base);
        }
        base = multiply(base, base);
        exponent >>= 1;
    }
    result
}

/// `exponent` is not negative, and `modulus` is not zero.
pub(super) fn big_power(base: &BigInt, exponent: &BigInt, modulus: &BigInt) -> BigInt {
    let power = match modulus.bits() {
        _ if modulus.is_even() || modulus.is_negative() => return base.modpow(exponent, modulus),
        ..=128 => montgomery_power::<2>,
        129..=256 => montgomery_power::<4>,
        257..=384 => montgomery_power::<6>,
        385..=576 => montgomery_power::<9>,
        _ => return base.modpow(exponent, modulus),
    };
    power(base.mod_floor(modulus).magnitude(), exponent.magnitude(), modulus.magnitude()).into()
}

/// An odd modulus of at most `N` words. Numbers are kept multiplied by `2^(64 N)`, so that reducing needs no division.
struct Montgomery<const N: usize> {
    modulus: [u64; N],
    /// Times the modulus, this is -1 modulo `2^64`.
    negated_inverse: u64,
}

fn padded<const N: usize>(number: &BigUint) -> [u64; N] {
    let mut words = number.iter_u64_digits();
    std::array::from_fn(|_| words.next().unwrap_or(0))
}

impl<const N: usize> Montgomery<N> {
    fn new(modulus: &BigUint) -> Self {
        let modulus: [u64; N] = padded(modulus);
        // Each round of Newton's method doubles the correct bits.
        let refine = |guess: u64, _| guess.wrapping_mul(2_u64.wrapping_sub(guess.wrapping_mul(modulus[0])));
        Montgomery { modulus, negated_inverse: (0..6).fold(1, refine).wrapping_neg() }
    }

    #[inline(always)]
    fn multiply(&self, left: &[u64; N], right: &[u64; N]) -> [u64; N] {
        let (mut sum, mut overflow) = ([0; N], false);
        for &factor in right {
            // The multiple of the modulus clears the lowest word, which is then dropped.
            let (lowest, mut carry) = left[0].carrying_mul(factor, sum[0]);
            let multiple = lowest.wrapping_mul(self.negated_inverse);
            let (_, mut modulus_carry) = self.modulus[0].carrying_mul(multiple, lowest);
            for at in 1..N {
                let word;
                (word, carry) = left[at].carrying_mul_add(factor, sum[at], carry);
                (sum[at - 1], modulus_carry) = self.modulus[at].carrying_mul_add(multiple, word, modulus_carry);
            }
            (sum[N - 1], overflow) = carry.carrying_add(modulus_carry, overflow);
        }
        if overflow || !is_less(&sum, &self.modulus) {
            let mut borrow = false;
            sum.iter_mut()
                .zip(self.modulus)
                .for_each(|(word, less)| (*word, borrow) = word.borrowing_sub(less, borrow));
        }
        sum
    }
}

/// Takes the exponent four bits at a time.
fn montgomery_power<const N: usize>(base: &BigUint, exponent: &BigUint, modulus: &BigUint) -> BigUint {
    let (ring, one) = (Montgomery::<N>::new(modulus), BigUint::from(1_u8));
    let enter = |number: &BigUint| padded(&((number << (64 * N)) % modulus));
    let (base, mut powers) = (enter(base), [enter(&one); 16]);
    for count in 1..powers.len() {
        powers[count] = ring.multiply(&powers[count - 1], &base);
    }
    let mut factors =
        exponent.to_radix_be(16).into_iter().map(|digit| (digit > 0).then(|| &powers[usize::from(digit)]));
    let mut result = *factors.next().flatten().unwrap_or(&powers[0]);
    for factor in factors {
        for _ in 0..4 {
            result = ring.multiply(&result, &result);
        }
        if let Some(factor) = factor {
            result = ring.multiply(&result, factor);
        }
    }
    from_words(&ring.multiply(&result, &padded(&one)))
}
