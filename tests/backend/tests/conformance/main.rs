//! Runs code from the host's backend, and compares every register, slot and heap byte with the reference evaluator.
//! To check another CPU's backend, build the suite for that CPU and run it under an emulator.

mod calls;
mod exhaustive;
mod layout;
mod machine;
mod program;
mod random;
mod values;
