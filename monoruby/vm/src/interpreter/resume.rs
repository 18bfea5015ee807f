//! Taking over from compiled code, which hands back one environment for each frame that it had inlined.

use monoruby_bytecode::{Op, Pc};

use super::Step;
use crate::{Activation, Env, Method, Result, Value, Vm};

#[derive(Clone, Copy)]
pub struct ResumedFrame {
    /// On the heap, unless the frame is resumed in the activation that already owns it.
    pub env: Env,
    /// For all but the innermost frame, the call that is in progress.
    pub pc: Pc,
    /// The builtin, such as `Method#call`, through which its caller reached it.
    pub via: Option<&'static Method>,
    /// Its caller wants its `self` and not its result, as `new` does of `initialize`.
    pub returns_self: bool,
}

/// How the innermost frame goes on.
pub enum Resumption {
    /// Its instruction has not started.
    Execute,
    /// Its instruction has had this outcome.
    Complete(Result<Value>),
}

impl Vm {
    /// Runs `frames`, outermost first, to the end of the outermost. Nothing may allocate before this is called.
    pub fn resume_frames(&mut self, frames: &[ResumedFrame], how: Resumption) -> Result<Value> {
        let ResumedFrame { env, pc, via, returns_self } = frames[0];
        let run = |vm: &mut Vm| {
            let activation = Activation::interpreted(vm.stack.top, env, env.code().insn(pc));
            vm.run_activation(activation, |vm, activation| match vm.resume_callees(&frames[1..], how) {
                Resumption::Execute if matches!(env.code().op(pc), Op::Loop) => {
                    let polled = vm.poll();
                    vm.complete(activation, polled.map(|()| Value::NIL))
                }
                Resumption::Execute => {
                    vm.poll().map_or_else(|raised| vm.handle_unwinding(activation, raised), |()| Step::Continue)
                }
                Resumption::Complete(result) => vm.complete(activation, result),
            })
        };
        let result = match via {
            Some(method) => self.with_native_frame(method, run),
            None => run(self),
        }?;
        Ok(if returns_self { env.receiver() } else { result })
    }

    fn resume_callees(&mut self, callees: &[ResumedFrame], how: Resumption) -> Resumption {
        if callees.is_empty() { how } else { Resumption::Complete(self.resume_frames(callees, how)) }
    }

    /// As [`Vm::resume_frames`], but leaves the outermost frame in `activation` for the interpreter that owns it.
    /// Gives the function's result if it has ended; an error is one for that frame to handle.
    pub fn resume_frames_in(
        &mut self,
        activation: &Activation,
        frames: &[ResumedFrame],
        how: Resumption,
    ) -> Result<Option<Value>> {
        activation.move_to(frames[0].env, frames[0].pc);
        self.stack.top = activation;
        match self.resume_callees(&frames[1..], how) {
            Resumption::Execute => Ok(None),
            Resumption::Complete(result) => match self.complete(activation, Ok(result?)) {
                Step::Continue => Ok(None),
                Step::Finish(result) => result.map(Some),
            },
        }
    }
}
