//! Range. The methods that yield are in `startup/range/`.

mod bounds;
mod numbers;
mod object;
mod sequence;
mod span;

use monoruby_vm::{Range, Value, Vm, primitive, ruby_method};

pub(super) use sequence::define;
pub(crate) use span::{counted_span_in, growing_span_in, out_of_range, position_in, span_in, unbounded_span};

#[ruby_method("Range", "begin", intrinsic = RangeBegin)]
fn begin(_vm: &Vm, this: Range) -> Value {
    this.first()
}

#[ruby_method("Range", "end", intrinsic = RangeEnd)]
fn end(_vm: &Vm, this: Range) -> Value {
    this.last()
}

#[ruby_method("Range", "exclude_end?", intrinsic = RangeExcludesEnd)]
fn excludes_end(_vm: &Vm, this: Range) -> bool {
    this.excludes_end()
}

#[primitive(intrinsic = RangeBegin)]
fn range_begin(_vm: &Vm, range: Range) -> Value {
    range.first()
}

#[primitive(intrinsic = RangeEnd)]
fn range_end(_vm: &Vm, range: Range) -> Value {
    range.last()
}

#[primitive(intrinsic = RangeExcludesEnd)]
fn range_excludes_end(_vm: &Vm, range: Range) -> bool {
    range.excludes_end()
}
