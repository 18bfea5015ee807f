//! The call stack. Each running function links a record on the native stack; one for compiled code stands for all
//! the frames inlined in it.

use std::cell::Cell;
use std::ops::ControlFlow;

use monoruby_bytecode::{FunctionKind, Pc, Position};

use crate::interpreter::Insn;
use crate::{Code, Env, Method, Vm};

/// A callee can change its caller's record, so there is never a mutable reference to one.
#[repr(C)]
pub struct Activation {
    pub caller: *const Activation,
    /// Interpreted: the address of the current instruction. Compiled: odd, with the JIT's number for the call site
    /// above the lowest bit. Native: [`NATIVE`].
    pub position: Cell<usize>,
    /// Interpreted: the environment. Native: the method. Compiled code has no such word.
    subject: Cell<usize>,
}

const NATIVE: usize = 2;

/// One frame, as a backtrace sees it.
#[derive(Clone, Copy)]
pub enum Frame {
    Native(&'static Method),
    Ruby { code: &'static Code, pc: Pc },
}

/// A frame on the stack now.
#[derive(Clone, Copy)]
pub struct LiveFrame {
    pub frame: Frame,
    /// `None` for native frames, and where compiled code has optimised it away.
    pub env: Option<Env>,
    pub activation: *const Activation,
    /// Which of the activation's frames it is, counting from the outermost.
    pub depth: usize,
}

impl Activation {
    #[inline]
    pub(crate) fn interpreted(caller: *const Activation, env: Env, insn: *const Insn) -> Activation {
        Activation { caller, position: Cell::new(insn as usize), subject: Cell::new(env.address()) }
    }

    #[inline]
    pub(crate) fn native(caller: *const Activation, method: &'static Method) -> Activation {
        Activation { caller, position: Cell::new(NATIVE), subject: Cell::new(std::ptr::from_ref(method) as usize) }
    }

    /// Only for an interpreted activation, as are the three below.
    #[inline]
    pub fn env(&self) -> Env {
        // SAFETY: an interpreted activation's subject is its environment.
        unsafe { Env::from_address(self.subject.get()).unwrap_unchecked() }
    }

    #[inline]
    pub fn pc(&self) -> Pc {
        self.env().code().pc_of(self.position.get() as *const Insn)
    }

    pub fn move_to(&self, env: Env, pc: Pc) {
        self.subject.set(env.address());
        self.position.set(std::ptr::from_ref(env.code().insn(pc)) as usize);
    }

    /// Moves the environment to the heap, so that it can outlive the activation.
    pub fn promote(&self, vm: &mut Vm) -> Env {
        if !vm.heap.contains(self.subject.get()) {
            self.subject.set(self.env().copy_to_heap(vm).address());
        }
        self.env()
    }

    /// The records from `top` down, with their positions. They must stay linked meanwhile.
    pub(crate) fn chain(top: *const Activation) -> impl Iterator<Item = (*const Activation, usize)> {
        let linked = |record: *const Activation| (!record.is_null()).then_some(record);
        // SAFETY: a record is unlinked before its function returns.
        std::iter::successors(linked(top), move |&it| linked(unsafe { (*it).caller }))
            .map(|it| (it, unsafe { (*it).position.get() }))
    }

    /// The environments that the interpreter is running in, from `top` down.
    pub(crate) fn interpreted_envs(top: *const Activation) -> impl Iterator<Item = Env> {
        let interpreted = Activation::chain(top).filter(|&(_, position)| position & 3 == 0);
        // SAFETY: the record is linked, and interpreted.
        interpreted.map(|(record, _)| unsafe { (*record).env() })
    }
}

impl LiveFrame {
    /// The code and position, unless the frame belongs to a builtin.
    fn user_position(&self) -> Option<(&'static Code, Pc)> {
        match self.frame {
            Frame::Ruby { code, pc } if !code.source.builtin && code.function().kind != FunctionKind::SymbolProc => {
                Some((code, pc))
            }
            _ => None,
        }
    }
}

impl Vm {
    /// The first answer that `search` gives, innermost frame first.
    pub fn find_frame<T>(&self, search: impl FnMut(LiveFrame) -> Option<T>) -> Option<T> {
        self.find_frame_from(self.stack.top, search)
    }

    pub(crate) fn find_frame_from<T>(
        &self,
        top: *const Activation,
        mut search: impl FnMut(LiveFrame) -> Option<T>,
    ) -> Option<T> {
        Activation::chain(top).find_map(|(activation, position)| {
            if position & 1 == 1 {
                let mut found = None;
                self.jit?.visit_frames(activation, &mut |frame| {
                    found = search(frame);
                    if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                });
                return found;
            }
            // SAFETY: the record is linked, and its position says what its subject is.
            let (frame, env) = unsafe {
                let record = &*activation;
                match position {
                    NATIVE => (Frame::Native(&*(record.subject.get() as *const Method)), None),
                    _ => (Frame::Ruby { code: record.env().code(), pc: record.pc() }, Some(record.env())),
                }
            };
            search(LiveFrame { frame, env, activation, depth: 0 })
        })
    }

    /// The nearest frame of the user's program.
    pub fn caller_frame(&self) -> Option<LiveFrame> {
        self.find_frame(|frame| frame.user_position().map(|_| frame))
    }

    /// Where in the user's program the running builtin was called.
    pub fn caller_position(&self) -> Option<(&'static Code, Position)> {
        let (code, pc) = self.caller_frame()?.user_position()?;
        Some((code, code.function().positions[pc as usize]))
    }

    /// The environment of the nearest frame of the user's program, on the heap. If it is compiled code that had
    /// none, it goes on in the interpreter. Call [`Env::expose`] before reading or writing its locals.
    pub fn caller_env(&mut self) -> Option<Env> {
        self.caller_frame().map(|frame| self.env_of(frame))
    }

    /// The home of the caller's environment, valid only until the builtin returns.
    pub(crate) fn caller_home(&mut self) -> Option<Env> {
        let nearest = Activation::chain(self.stack.top).find(|record| record.1 != NATIVE);
        if let Some(env) = nearest.filter(|record| record.1 & 1 == 1).and_then(|record| self.jit?.program_env(record.0))
        {
            return Some(env.home());
        }
        let frame = self.caller_frame()?;
        Some(self.borrow_env_of(frame).home())
    }

    /// The frame's environment, on the heap.
    pub fn env_of(&mut self, frame: LiveFrame) -> Env {
        match self.borrow_env_of(frame) {
            env if self.heap.contains(env.address()) => env,
            // SAFETY: only the interpreter keeps environments off the heap, and the activation is linked.
            _ => unsafe { (*frame.activation).promote(self) },
        }
    }

    fn borrow_env_of(&mut self, frame: LiveFrame) -> Env {
        if let Frame::Ruby { code, .. } = frame.frame {
            code.needs_env.set(true);
        }
        frame
            .env
            .or_else(|| Some(self.jit?.materialize(self, frame)))
            .expect("only compiled frames lack an environment")
    }

    /// The nearest Ruby frame, builtin or not: the one that called the running primitive.
    pub(crate) fn current_frame(&self) -> (&'static Code, LiveFrame) {
        let ruby = |live: LiveFrame| match live.frame {
            Frame::Ruby { code, .. } => Some((code, live)),
            Frame::Native(_) => None,
        };
        self.find_frame(ruby).expect("primitives are called from bytecode")
    }

    /// The code that called the running primitive.
    pub fn current_code(&self) -> &'static Code {
        self.current_frame().0
    }

    pub(crate) fn current_env(&mut self) -> Env {
        self.borrow_env_of(self.current_frame().1)
    }

    /// Runs `work` with a frame for `method` on the stack.
    #[inline]
    pub(crate) fn with_native_frame<T>(&mut self, method: &'static Method, work: impl FnOnce(&mut Vm) -> T) -> T {
        let activation = Activation::native(self.stack.top, method);
        self.stack.top = &raw const activation;
        let result = work(self);
        self.stack.top = activation.caller;
        result
    }
}
