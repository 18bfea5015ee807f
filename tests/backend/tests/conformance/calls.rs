//! Calls in both directions between Rust and compiled code, and the frames that they make.

use std::arch::asm;

use backend_tests::{at, field, frame, function};
use jitgen::machine::Operand::Constant;
use jitgen::machine::{BinaryOp, CallTarget, Inst, Place, Width};

use crate::machine::{Machine, on_each_machine};

extern "C" fn digits(context: usize, a: usize, b: usize, c: usize, d: usize, e: usize) -> usize {
    [context, a, b, c, d, e].into_iter().fold(0, |number, digit| number * 10 + digit)
}

fn take_result(machine: &Machine, dst: Place) -> Inst {
    Inst::Move { dst, src: at(Place::Register(machine.backend.registers().result)) }
}

fn overwrite_every_register(machine: &Machine) -> Vec<Inst> {
    let registers = machine.backend.registers();
    let general = registers.general.iter().copied().map(Place::Register);
    let float = registers.float.iter().copied().map(Place::FloatRegister);
    general.chain(float).map(|dst| Inst::Move { dst, src: Constant(-1) }).collect()
}

#[test]
fn every_kind_of_call_passes_the_context_and_arguments() {
    on_each_machine(|machine| {
        let table = [0, digits as *const () as usize];
        let entry = &raw const table[1] as usize;
        for (target, first) in [
            (CallTarget::Address(table[1]), 2),
            (CallTarget::Indirect(entry), 2),
            (CallTarget::FirstArgumentField(8), entry - 8),
            (CallTarget::FirstArgumentField(-0x12_3457), entry + 0x12_3457),
        ] {
            let insts = vec![
                Inst::Move { dst: machine.argument(4), src: Constant(6) },
                Inst::Call(target),
                take_result(machine, Place::Slot(8)),
                Inst::Return(at(Place::Slot(8))),
            ];
            let result = machine.call(&machine.install(&function(16, insts)), 1, [first, 3, 4, 5]);
            assert_eq!(result as usize, digits(1, first, 3, 4, 5, 6), "{target:?}");
        }
    });
}

#[test]
fn slots_and_constants_are_read_again_after_a_call() {
    const LARGE: i64 = 0x1234_5678_9abc;
    on_each_machine(|machine| {
        let [pointer, value] = [0, 1].map(|index| machine.argument(index));
        let mut callee = vec![Inst::Store { address: field(at(pointer), 0), src: Constant(5), width: Width::Bits64 }];
        callee.extend(overwrite_every_register(machine));
        callee.push(Inst::Return(Constant(-LARGE)));
        let callee = machine.install(&function(0, callee));
        let caller = vec![
            Inst::Move { dst: Place::Slot(0), src: at(value) },
            Inst::Move { dst: Place::Slot(8), src: Constant(LARGE) },
            Inst::LoadAddress { dst: pointer, address: frame(0) },
            Inst::Call(CallTarget::Address(callee.as_ptr() as usize)),
            Inst::Binary { op: BinaryOp::Add, dst: pointer, lhs: at(Place::Slot(0)), rhs: Constant(LARGE) },
            Inst::Return(at(pointer)),
        ];
        assert_eq!(machine.run(&function(16, caller), [0, 9, 0, 0]), LARGE + 5);
    });
}

#[test]
fn frames_are_aligned_and_linked() {
    on_each_machine(|machine| {
        let [link, address] = [0, 1].map(|index| machine.argument(index));
        for size in [0, 16, 128, 4080, 4096, 4112, 8192, 0x1_0010, 0x100_0010] {
            // The saved frame pointer lies just above the frame, and points at the caller's saved one.
            let callee =
                vec![Inst::Load { dst: link, address: frame(size), width: Width::Bits64 }, Inst::Return(at(link))];
            let callee = machine.install(&function(size as u32, callee));
            let caller = vec![
                Inst::Call(CallTarget::Address(callee.as_ptr() as usize)),
                take_result(machine, link),
                Inst::LoadAddress { dst: address, address: frame(0) },
                Inst::Binary { op: BinaryOp::Sub, dst: link, lhs: at(link), rhs: at(address) },
                Inst::Binary { op: BinaryOp::And, dst: address, lhs: at(address), rhs: Constant(15) },
                Inst::Binary { op: BinaryOp::Or, dst: link, lhs: at(link), rhs: at(address) },
                Inst::Return(at(link)),
            ];
            assert_eq!(machine.run(&function(size as u32, caller), [0; 4]), size.into());
        }
    });
}

#[test]
fn the_entry_stub_preserves_what_c_does() {
    on_each_machine(|machine| {
        let mut insts = overwrite_every_register(machine);
        insts.push(Inst::Return(Constant(0)));
        let code = machine.install(&function(0, insts));
        let before = std::array::from_fn(|index| 100 + index as u64);
        assert_eq!(call_with_saved_registers(machine, code.as_ptr(), before), before);
    });
}

/// Rust does not let `asm!` name rbx, so its value travels in rcx.
#[cfg(target_arch = "x86_64")]
fn call_with_saved_registers(machine: &Machine, code: *const u8, mut saved: [u64; 5]) -> [u64; 5] {
    // SAFETY: this is a C call of the stub with an aligned stack, and rbx is restored.
    unsafe {
        asm!(
            "push rbx", "push rbx", "mov rbx, rcx", "call rax", "mov rcx, rbx", "pop rbx", "pop rbx",
            in("rax") machine.stub(), in("r9") code, inout("rcx") saved[0],
            inout("r12") saved[1], inout("r13") saved[2], inout("r14") saved[3], inout("r15") saved[4],
            clobber_abi("C"),
        );
    }
    saved
}

/// Rust does not let `asm!` name x19, so its value travels in x1.
#[cfg(target_arch = "aarch64")]
fn call_with_saved_registers(machine: &Machine, code: *const u8, mut saved: [u64; 18]) -> [u64; 18] {
    // SAFETY: this is a C call of the stub with an aligned stack, and x19 is restored.
    unsafe {
        asm!(
            "str x19, [sp, -16]!", "mov x19, x1", "blr x9", "mov x1, x19", "ldr x19, [sp], 16",
            in("x9") machine.stub(), in("x5") code, inout("x1") saved[0],
            inout("x20") saved[1], inout("x21") saved[2], inout("x22") saved[3], inout("x23") saved[4],
            inout("x24") saved[5], inout("x25") saved[6], inout("x26") saved[7], inout("x27") saved[8],
            inout("x28") saved[9], inout("d8") saved[10], inout("d9") saved[11], inout("d10") saved[12],
            inout("d11") saved[13], inout("d12") saved[14], inout("d13") saved[15], inout("d14") saved[16],
            inout("d15") saved[17],
            clobber_abi("C"),
        );
    }
    saved
}
