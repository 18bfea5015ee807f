//! Waiting until descriptors are ready: for a transfer, for `IO#wait` and for `IO.select`.

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use libc::{POLLERR, POLLHUP, POLLIN, POLLNVAL, POLLOUT, POLLPRI};
use monoruby_vm::{Array, FromValue, Result, Value, Vm, primitive};

use super::Io;
use super::open::TO_IO;
use super::stream::{Stream, request};
use crate::system::errno::OrRaise;
use crate::system::os::Int;
use crate::system::waiting::{is_alone, wait_until_ready};
use crate::thread::fiber_scheduler;

/// An infinite number of seconds gives none.
fn deadline_after(seconds: f64) -> Option<Instant> {
    Instant::now().checked_add(Duration::try_from_secs_f64(seconds).ok()?)
}

/// Those of the requested events that have come. At the end of a pipe, a read or a write returns at once.
fn ready_events(request: &libc::pollfd) -> i16 {
    let ended = if request.revents & (POLLHUP | POLLERR) != 0 { POLLIN | POLLOUT } else { 0 };
    (request.revents | ended) & request.events
}

/// Waits until one of the requests has a [`ready_events`], and says whether that was in time.
fn wait_for_any(vm: &mut Vm, requests: &mut [libc::pollfd], deadline: Option<Instant>) -> Result<bool> {
    while wait_until_ready(vm, requests, deadline)?.or_raise(vm)? > 0 {
        if requests.iter().any(|request| request.revents & POLLNVAL != 0) {
            return Err(io::Error::from_raw_os_error(libc::EBADF)).or_raise(vm);
        }
        if requests.iter().any(|request| ready_events(request) != 0) {
            return Ok(true);
        }
        // A hang-up is reported even to a wait for priority data, which then never comes.
        requests.iter_mut().filter(|request| request.revents != 0).for_each(|request| request.fd = -1);
    }
    Ok(false)
}

impl Io {
    /// Whether a transfer must not sleep in the kernel.
    pub(super) fn is_wary(&self, vm: &mut Vm) -> bool {
        !is_alone(vm) || fiber_scheduler::active(vm).is_some() || self.stream.borrow().timeout.is_some()
    }

    fn deadline(&self) -> Option<Instant> {
        Instant::now().checked_add(self.stream.borrow().timeout?)
    }

    /// Raises `IO::TimeoutError` if the IO's own timeout passes first.
    fn wait(&self, vm: &mut Vm, events: i16, complaint: &str) -> Result<()> {
        let in_time = match fiber_scheduler::wait_for_io(vm, self.object, events, self.deadline())? {
            Some(ready) => ready != 0,
            None => wait_for_any(vm, &mut [request(self.descriptor(), events)], self.deadline())?,
        };
        if in_time {
            return Ok(());
        }
        let class = vm.class_named("IO::TimeoutError").unwrap_or(vm.classes.io_error);
        Err(vm.error(class, complaint))
    }

    /// Takes the outcome of a system call. `None` means that it should be made again, and that other code may have run.
    fn recover<T>(
        &self,
        vm: &mut Vm,
        events: i16,
        complaint: &str,
        outcome: io::Result<T>,
    ) -> Result<Option<io::Result<T>>> {
        match outcome {
            Err(error) if error.kind() == ErrorKind::WouldBlock => self.wait(vm, events, complaint).map(|()| None),
            Err(error) if error.kind() == ErrorKind::Interrupted => vm.poll().map(|()| None),
            outcome => Ok(Some(outcome)),
        }
    }

    /// Tries a transfer, which is told whether to be wary. `None` is as for `recover`.
    pub(super) fn attempt<T>(
        &self,
        vm: &mut Vm,
        events: i16,
        site: &str,
        transfer: impl FnOnce(&Vm, &mut Stream, bool) -> io::Result<T>,
    ) -> Result<Option<T>> {
        let wary = self.is_wary(vm);
        let outcome = transfer(vm, &mut self.stream.borrow_mut(), wary);
        self.recover(vm, events, "Blocking operation timed out!", outcome)?
            .transpose()
            .map_err(|error| self.failure(vm, &error, site))
    }

    /// Repeats a system call on the descriptor until it would not block. The outer error is from the wait.
    pub fn when_ready<T>(
        &self,
        vm: &mut Vm,
        events: i16,
        mut call: impl FnMut(i32) -> io::Result<T>,
    ) -> Result<io::Result<T>> {
        let complaint = match events {
            POLLOUT => "Timed out waiting for IO to become writable!",
            _ => "Timed out waiting for IO to become readable!",
        };
        loop {
            let descriptor = Io::from_value(vm, self.object)?.descriptor();
            let ready = if self.is_wary(vm) { self.stream.borrow().check_ready(events) } else { Ok(false) };
            if let Some(outcome) = self.recover(vm, events, complaint, ready.and_then(|_| call(descriptor)))? {
                return Ok(outcome);
            }
        }
    }
}

/// Those of `events` that the IO is ready for, or 0. Without a finite time, its own timeout applies.
#[primitive]
fn io_wait(vm: &mut Vm, io: Io, events: Int, seconds: f64) -> Result<i64> {
    let events = events.0 as i16 & (POLLIN | POLLPRI | POLLOUT);
    if events & POLLIN != 0 && io.has_buffered_input() {
        return Ok(POLLIN.into());
    }
    let deadline = deadline_after(seconds).or(io.deadline());
    if let Some(ready) = fiber_scheduler::wait_for_io(vm, io.object, events, deadline)? {
        return Ok(ready);
    }
    let mut requests = [request(io.descriptor(), events)];
    let in_time = wait_for_any(vm, &mut requests, deadline)?;
    Ok(if in_time { ready_events(&requests[0]).into() } else { 0 })
}

/// `lists` are the readers, the writers and those watched for priority data. Each is an Array or nil.
#[primitive]
fn io_select(vm: &mut Vm, seconds: f64, lists: &[Value]) -> Result<Option<Array>> {
    const EVENTS: [i16; 3] = [POLLIN, POLLOUT, POLLPRI];
    let (objects, ios) = (Array::new(vm), Array::new(vm));
    let mut requests = Vec::new();
    for (&list, event) in lists.iter().zip(EVENTS).filter(|(list, _)| !list.is_nil()) {
        for object in list.as_array().ok_or_else(|| vm.wrong_type_error(list, "Array"))?.iter() {
            let io = vm.convert(object, TO_IO)?;
            let io = if event == POLLOUT { Io::output_side(vm, io)? } else { Io::from_value(vm, io)? };
            requests.push(request(io.descriptor(), event));
            objects.push(vm, object)?;
            ios.push(vm, io.object)?;
        }
    }
    let mut buffered = Vec::new();
    for (io, request) in ios.iter().zip(&requests) {
        buffered.push(request.events == POLLIN && Io::from_value(vm, io)?.has_buffered_input());
    }
    let has_buffered = buffered.contains(&true);
    let in_time = wait_for_any(vm, &mut requests, deadline_after(if has_buffered { 0.0 } else { seconds }))?;
    if !in_time && !has_buffered {
        return Ok(None);
    }
    let ready = EVENTS.map(|_| Array::new(vm));
    for ((object, request), buffered) in objects.iter().zip(&requests).zip(buffered) {
        if buffered || in_time && ready_events(request) != 0 {
            ready[EVENTS.iter().position(|&event| event == request.events).unwrap_or(0)].push(vm, object)?;
        }
    }
    Ok(Some(Array::of(vm, ready.map(Array::value))))
}

/// An infinite time is none.
#[primitive]
fn io_set_timeout(vm: &mut Vm, io: Value, seconds: f64) -> Result<()> {
    Io::initialized(vm, io)?.stream.borrow_mut().timeout = Duration::try_from_secs_f64(seconds).ok();
    Ok(())
}
