//! Random order and random choice. The numbers are drawn as CRuby draws them, so a seed gives the same results.

use monoruby_vm::{Array, FromValue, Hash, Keywords, Result, Value, Vm, ruby_method, sym};

use super::non_negative;
use crate::numeric::IndexSource;

/// Samples up to this size choose among the elements not yet taken. Larger ones are the start of a shuffle.
const SMALL_SAMPLE: usize = 10;

#[ruby_method("Array", "shuffle")]
fn shuffled(vm: &mut Vm, this: Array, keywords: Keywords) -> Result<Array> {
    let copy = this.copy(vm)?;
    shuffle(vm, copy, keywords)
}

#[ruby_method("Array", "shuffle!")]
fn shuffle(vm: &mut Vm, this: Array, keywords: Keywords) -> Result<Array> {
    let [random] = keywords.take(vm, [sym!("random")])?;
    let random = IndexSource::new(vm, random)?;
    vm.check_frozen(this)?;
    let length = this.len();
    for last in (1..length).rev() {
        let chosen = random.below(vm, last + 1)?;
        if this.len() != length {
            return Err(vm.runtime_error("modified during shuffle"));
        }
        let (one, other) = (this.at(last as i64), this.at(chosen as i64));
        this.set(vm, last, other)?;
        this.set(vm, chosen, one)?;
    }
    Ok(this)
}

#[ruby_method("Array", "sample")]
fn sample(vm: &mut Vm, this: Array, count: Option<i64>, keywords: Keywords) -> Result<Value> {
    let [random] = keywords.take(vm, [sym!("random")])?;
    let random = IndexSource::new(vm, random)?;
    let length = this.len();
    let Some(count) = count else {
        return Ok(this.at(if length < 2 { 0 } else { random.below(vm, length)? as i64 }));
    };
    let count = non_negative(vm, count, "negative sample number")?.min(length);
    let sample = Array::with_capacity(vm, count)?;
    let mut taken = Vec::new();
    // The positions that the shuffle has changed, and which element each has now.
    let moved = Hash::new(vm);
    let original = |vm: &mut Vm, position: Value| Ok(moved.get(vm, position)?.unwrap_or(position));
    for drawn in 0..count {
        let mut index = random.below(vm, length - drawn)? as i64;
        if count <= SMALL_SAMPLE {
            taken.iter().for_each(|&earlier| index += i64::from(earlier <= index));
            taken.insert(taken.partition_point(|&earlier| earlier < index), index);
        } else {
            let chosen = Value::fixnum(index + drawn as i64);
            let displaced = original(vm, Value::fixnum(drawn as i64))?;
            let was = moved.insert(vm, chosen, displaced)?.unwrap_or(chosen);
            index = i64::from_value(vm, was)?;
        }
        sample.push(vm, this.at(index))?;
    }
    Ok(sample.value())
}
