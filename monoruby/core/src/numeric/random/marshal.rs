//! A dumped Random is `[state, left, seed]`: 624 words of the Mersenne Twister as one number, of which the last
//! `left - 1` are still to be drawn. The twister's crate shows only its output, so the words are worked out from that.

use std::collections::VecDeque;

use monoruby_vm::{Array, FromValue, Native, Result, Value, Vm, ruby_method};
use num_bigint::{BigInt, Sign};
use rand_mt::Mt;

use super::{Generator, Int};

const WORDS: usize = 624;
const MIDDLE: usize = 397;
const TOP_BIT: u32 = 1 << 31;

const TEMPERING: [fn(u32) -> u32; 4] =
    [|word| word >> 11, |word| word << 7 & 0x9d2c_5680, |word| word << 15 & 0xefc6_0000, |word| word >> 18];

fn temper(word: u32) -> u32 {
    TEMPERING.iter().fold(word, |word, mix| word ^ mix(word))
}

/// Each round recovers at least seven more bits of a step's input.
fn untemper(output: u32) -> u32 {
    TEMPERING.iter().rev().fold(output, |mixed, mix| (0..5).fold(mixed, |guess, _| mixed ^ mix(guess)))
}

/// Moves the window one word into the past. Each of its last two words holds a part of the word before it.
fn step_back(words: &mut VecDeque<u32>) {
    let untwist = |back: usize| {
        let twisted = words[WORDS - back] ^ words[MIDDLE - back];
        if twisted & TOP_BIT == 0 { twisted << 1 } else { (twisted ^ 0x9908_b0df) << 1 | 1 }
    };
    let word = untwist(1) & TOP_BIT | untwist(2) & !TOP_BIT;
    words.pop_back();
    words.push_front(word);
}

impl Generator {
    /// The next outputs, which determine all later ones, wherever in its block of words the twister is.
    pub(super) fn upcoming(&self) -> impl Iterator<Item = u32> {
        let mut twister = self.twister.clone();
        (0..WORDS).map(move |_| twister.next_u32())
    }
}

#[ruby_method("Random", "state", private)]
fn state(vm: &mut Vm, this: Native<Generator>) -> Value {
    let mut words = this.get(vm).upcoming().map(untemper).collect();
    step_back(&mut words);
    vm.big_integer(BigInt::new(Sign::Plus, words.into()))
}

#[ruby_method("Random", "marshal_dump", private)]
fn marshal_dump(vm: &mut Vm, this: Native<Generator>) -> Array {
    let (seed, state) = (this.get(vm).seed, state(vm, this));
    let parts = Array::of(vm, [state, Value::fixnum(WORDS as i64), seed.value()]);
    vm.copy_fields(this.value(), parts.value());
    parts
}

#[ruby_method("Random", "marshal_load", private)]
fn marshal_load(vm: &mut Vm, this: Native<Generator>, parts: Array) -> Result<Native<Generator>> {
    vm.check_frozen(this)?;
    if parts.len() != 3 {
        return Err(vm.argument_error("wrong dump data"));
    }
    let state = Int::from_value(vm, parts.at(0))?;
    let (left, seed) = (i64::from_value(vm, parts.at(1))?, Int::from_value(vm, parts.at(2))?);
    if !(1..=WORDS as i64).contains(&left) {
        return Err(vm.argument_error("wrong value"));
    }
    let mut words = VecDeque::from(state.big(vm).magnitude().to_u32_digits());
    words.resize(WORDS, 0);
    (1..left).for_each(|_| step_back(&mut words));
    let outputs: [u32; WORDS] = std::array::from_fn(|index| temper(words[index]));
    *this.get_mut(vm) = Generator { twister: Mt::from(outputs), seed };
    vm.copy_fields(parts.value(), this.value());
    Ok(this)
}
