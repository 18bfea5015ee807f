//! Queue and SizedQueue.

use std::time::Instant;

use monoruby_vm::{
    Array, Conversion, FromValue, Keywords, Native, NativeData, Raised, Result, Tracer, Value, Vm, ruby_method, sym,
};

use super::wait::{WaitList, deadline_after, has_passed};
use super::{named_error, thread_error};

#[derive(Default)]
pub(super) struct Queue {
    /// In the collector's heap, so that a minor collection does not rescan a long queue.
    items: Option<Array>,
    /// Only a SizedQueue has one.
    limit: Option<usize>,
    is_closed: bool,
    consumers: WaitList,
    producers: WaitList,
}

type Handle = Native<Queue>;

impl NativeData for Queue {
    fn trace(&self, tracer: &mut Tracer) {
        self.items.into_iter().for_each(|items| tracer.mark(items));
        self.consumers.trace(tracer);
        self.producers.trace(tracer);
    }
}

fn items(vm: &mut Vm, this: Handle) -> Result<Array> {
    match this.get(vm).items {
        Some(items) => Ok(items),
        None => vm.inspect(this.value()).and_then(|shown| Err(vm.type_error(format!("{shown} not initialized")))),
    }
}

fn closed_error(vm: &mut Vm) -> Raised {
    named_error(vm, "ClosedQueueError", "queue closed")
}

#[ruby_method("Thread::Queue", "initialize", private)]
fn initialize(vm: &mut Vm, this: Handle, initial: Option<Value>) -> Result<()> {
    let items = Array::new(vm);
    this.get_mut(vm).items = Some(items);
    let Some(initial) = initial else { return Ok(()) };
    let given = vm.try_convert(initial, Conversion::TO_A)?;
    let given = given.ok_or_else(|| vm.type_error(format!("can't convert {} into Array", vm.type_name_of(initial))))?;
    items.concat(vm, given)
}

#[ruby_method("Thread::SizedQueue", "initialize", private)]
fn initialize_sized(vm: &mut Vm, this: Handle, limit: i64) -> Result<()> {
    initialize(vm, this, None).and_then(|()| set_limit(vm, this, limit))
}

#[ruby_method("Thread::SizedQueue", "max")]
fn limit(vm: &Vm, this: Handle) -> usize {
    this.get(vm).limit.unwrap_or_default()
}

#[ruby_method("Thread::SizedQueue", "max=")]
fn set_limit(vm: &mut Vm, this: Handle, limit: i64) -> Result<()> {
    if limit <= 0 {
        return Err(vm.argument_error("queue size must be positive"));
    }
    this.get_mut(vm).limit = Some(limit as usize);
    WaitList::wake_all(vm, |vm| &mut this.get_mut(vm).producers)
}

/// How long a `push` or `pop` may wait.
enum Patience {
    Refuse,
    Until(Option<Instant>),
}

impl Patience {
    fn of(vm: &mut Vm, non_blocking: Option<Value>, keywords: Keywords) -> Result<Patience> {
        let [timeout] = keywords.take(vm, [sym!("timeout")])?;
        match (non_blocking.is_some_and(Value::is_truthy), timeout.and_then(Value::non_nil)) {
            (true, Some(_)) => Err(vm.argument_error("can't set a timeout if non_block is enabled")),
            (true, None) => Ok(Patience::Refuse),
            (false, None) => Ok(Patience::Until(None)),
            (false, Some(seconds))
                if seconds.as_string().is_some() || seconds == Value::TRUE || seconds == Value::FALSE =>
            {
                Err(vm.conversion_error(seconds, "Float"))
            }
            (false, Some(seconds)) => Ok(Patience::Until(deadline_after(f64::from_value(vm, seconds)?))),
        }
    }
}

#[ruby_method("Thread::Queue", "push", "<<", "enq")]
fn push(vm: &mut Vm, this: Handle, item: Value) -> Result<Handle> {
    if this.get(vm).is_closed {
        return Err(closed_error(vm));
    }
    items(vm, this)?.push(vm, item)?;
    WaitList::wake_one(vm, |vm| &mut this.get_mut(vm).consumers).map(|()| this)
}

#[ruby_method("Thread::SizedQueue", "push", "<<", "enq")]
fn push_sized(
    vm: &mut Vm,
    this: Handle,
    item: Value,
    non_blocking: Option<Value>,
    keywords: Keywords,
) -> Result<Option<Handle>> {
    let patience = Patience::of(vm, non_blocking, keywords)?;
    while !this.get(vm).is_closed && length(vm, this)? >= limit(vm, this) {
        match patience {
            Patience::Refuse => return Err(thread_error(vm, "queue full")),
            Patience::Until(deadline) if has_passed(deadline) => return Ok(None),
            Patience::Until(deadline) => WaitList::wait(vm, this, |vm| &mut this.get_mut(vm).producers, deadline)?,
        }
    }
    push(vm, this, item).map(Some)
}

#[ruby_method("Thread::Queue", "pop", "shift", "deq")]
fn pop(vm: &mut Vm, this: Handle, non_blocking: Option<Value>, keywords: Keywords) -> Result<Option<Value>> {
    let patience = Patience::of(vm, non_blocking, keywords)?;
    while is_empty(vm, this)? {
        match patience {
            Patience::Refuse => return Err(thread_error(vm, "queue empty")),
            Patience::Until(deadline) if this.get(vm).is_closed || has_passed(deadline) => return Ok(None),
            Patience::Until(deadline) => WaitList::wait(vm, this, |vm| &mut this.get_mut(vm).consumers, deadline)?,
        }
    }
    let items = items(vm, this)?;
    let first = items.get(0);
    items.drop_front(1);
    WaitList::wake_one(vm, |vm| &mut this.get_mut(vm).producers).map(|()| first)
}

#[ruby_method("Thread::Queue", "length", "size")]
fn length(vm: &mut Vm, this: Handle) -> Result<usize> {
    items(vm, this).map(Array::len)
}

#[ruby_method("Thread::Queue", "empty?")]
fn is_empty(vm: &mut Vm, this: Handle) -> Result<bool> {
    items(vm, this).map(Array::is_empty)
}

#[ruby_method("Thread::Queue", "clear")]
fn clear(vm: &mut Vm, this: Handle) -> Result<Handle> {
    items(vm, this)?;
    initialize(vm, this, None)?;
    WaitList::wake_all(vm, |vm| &mut this.get_mut(vm).producers).map(|()| this)
}

#[ruby_method("Thread::Queue", "close")]
fn close(vm: &mut Vm, this: Handle) -> Result<Handle> {
    this.get_mut(vm).is_closed = true;
    WaitList::wake_all(vm, |vm| &mut this.get_mut(vm).consumers)?;
    WaitList::wake_all(vm, |vm| &mut this.get_mut(vm).producers).map(|()| this)
}

#[ruby_method("Thread::Queue", "closed?")]
fn is_closed(vm: &Vm, this: Handle) -> bool {
    this.get(vm).is_closed
}

#[ruby_method("Thread::Queue", "num_waiting")]
fn count_waiting(vm: &Vm, this: Handle) -> usize {
    this.get(vm).consumers.living(vm) + this.get(vm).producers.living(vm)
}
