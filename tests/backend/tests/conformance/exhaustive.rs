//! One instruction at a time, with its operands in every kind of place, aliased in every way, and at edge values.

use backend_tests::evaluate::{is_shift, size_of};
use backend_tests::{context, field};
use fastrand::Rng;
use jitgen::machine::{Address, Base, Condition, Inst, MAX_COPY_WORDS, Operand, Place, UnaryOp};

use crate::machine::{Machine, on_each_machine};
use crate::program::Program;
use crate::values::*;

/// Where to put an operand. A slot is named by its index, because each program has its own frame layout.
#[derive(Clone, Copy, PartialEq)]
enum Home {
    Register(Place),
    Slot(u32),
    Constant,
}

impl Program<'_> {
    fn locate(&self, home: Home) -> Option<Place> {
        match home {
            Home::Register(place) => Some(place),
            Home::Slot(index) => Some(self.slot(index)),
            Home::Constant => None,
        }
    }

    fn destination(&self, home: Home) -> Place {
        self.locate(home).expect("a constant is no destination")
    }

    fn put(&mut self, home: Home, value: i64) -> Operand {
        self.operand(self.locate(home), value)
    }
}

struct Cases<'a> {
    machine: &'a Machine,
    rng: Rng,
    /// Every general register, or a spread of them where they are many and alike; and two slots.
    places: Vec<Home>,
    /// Two registers and two slots, which is enough for every kind of aliasing.
    few_places: Vec<Home>,
    float_places: Vec<Home>,
}

impl Cases<'_> {
    /// Checks what `build` adds, with new random values until it returns true. Some shapes, such as a division by the
    /// constant 0, are never specified.
    fn check(&mut self, mut build: impl FnMut(&mut Program) -> bool) {
        for _ in 0..8 {
            let mut program = Program::new(self.machine, &mut self.rng);
            if build(&mut program) {
                return program.check();
            }
        }
    }
}

fn for_cases(test: impl Fn(&mut Cases) + Sync) {
    on_each_machine(|machine| {
        let registers = machine.backend.registers();
        let slots = [Home::Slot(0), Home::Slot(19)];
        let step = if registers.general.len() > 16 { 7 } else { 1 };
        let general = registers.general.iter().rev().step_by(step);
        let general = general.map(|&register| Home::Register(Place::Register(register)));
        let float = [0, 1, registers.float.len() - 1];
        let float = float.map(|index| Home::Register(Place::FloatRegister(registers.float[index])));
        test(&mut Cases {
            machine,
            rng: Rng::with_seed(1),
            places: general.clone().chain(slots).collect(),
            few_places: general.take(2).chain(slots).collect(),
            float_places: float.into_iter().chain(slots).collect(),
        });
    });
}

fn or_constant(places: &[Home]) -> Vec<Home> {
    [places, &[Home::Constant]].concat()
}

fn pairs<A: Copy, B: Copy>(first: &[A], second: &[B]) -> Vec<(A, B)> {
    first.iter().flat_map(|&a| second.iter().map(move |&b| (a, b))).collect()
}

/// A destination and two operands.
fn triples(places: &[Home]) -> Vec<(Home, (Home, Home))> {
    pairs(places, &pairs(&or_constant(places), &or_constant(places)))
}

/// Each operand's home, and its value if that is not to be random.
type Operands = [(Home, Option<i64>); 2];

/// All placements with random values, and then each edge constant on each side of a few placements.
fn integer_shapes(cases: &Cases) -> Vec<(Home, Operands)> {
    let mut shapes = Vec::new();
    shapes.extend(triples(&cases.places).into_iter().map(|(dst, (lhs, rhs))| (dst, [(lhs, None), (rhs, None)])));
    let [register, _, slot, _] = cases.few_places[..] else { unreachable!() };
    for ((dst, other), value) in pairs(&pairs(&[register, slot], &cases.few_places[..3]), INTEGERS) {
        let (place, constant) = ((other, None), (Home::Constant, Some(value)));
        shapes.extend([(dst, [place, constant]), (dst, [constant, place])]);
    }
    shapes
}

fn put_integers(program: &mut Program, operands: Operands) -> [Operand; 2] {
    operands.map(|(home, value)| {
        let value = value.unwrap_or_else(|| integer(program.rng));
        program.put(home, value)
    })
}

#[test]
fn moves() {
    for_cases(|cases| {
        let places = [&cases.places[..], &cases.float_places].concat();
        let floats: Vec<i64> = FLOATS.iter().map(|value| value.to_bits() as i64).collect();
        let between_places = pairs(&places, &pairs(&places, &[0x0123_4567_89ab_cdef]));
        let of_constants = pairs(&places, &pairs(&[Home::Constant], &[INTEGERS, &floats].concat()));
        for (dst, (src, value)) in [between_places, of_constants].concat() {
            cases.check(|program| {
                let src = program.put(src, value);
                program.push(Inst::Move { dst: program.destination(dst), src })
            });
        }
    });
}

#[test]
fn binary_operations() {
    for_cases(|cases| {
        for (op, (dst, operands)) in pairs(&BINARY_OPS, &integer_shapes(cases)) {
            cases.check(|program| {
                let [lhs, (rhs, value)] = operands;
                let value = value.or_else(|| is_shift(op).then(|| program.rng.i64(0..64)));
                let [lhs, rhs] = put_integers(program, [lhs, (rhs, value)]);
                program.push(Inst::Binary { op, dst: program.destination(dst), lhs, rhs })
            });
        }
    });
}

#[test]
fn checked_operations_with_and_without_overflow() {
    for_cases(|cases| {
        for (op, (dst, operands)) in pairs(&CHECKED_OPS, &integer_shapes(cases)) {
            for large in [false, true] {
                cases.check(|program| {
                    let extreme = |rng: &mut Rng| pick(rng, &[i64::MAX, i64::MIN, i64::MAX / 3 * 2]);
                    let operands = operands.map(|(home, value)| (home, value.or(large.then(|| extreme(program.rng)))));
                    let [lhs, rhs] = put_integers(program, operands);
                    let dst = program.destination(dst);
                    program.push_jump(|overflow| Inst::Checked { op, dst, lhs, rhs, overflow }, |_| {})
                });
            }
        }
    });
}

#[test]
fn float_operations() {
    for_cases(|cases| {
        for (op, (dst, (lhs, rhs))) in pairs(&FLOAT_OPS, &triples(&cases.float_places)) {
            cases.check(|program| {
                let values = [(lhs, float_bits(program.rng)), (rhs, float_bits(program.rng))];
                let [lhs, rhs] = values.map(|(home, value)| program.put(home, value));
                program.push(Inst::Float { op, dst: program.destination(dst), lhs, rhs })
            });
        }
    });
}

#[test]
fn unary_operations() {
    for_cases(|cases| {
        let floats: Vec<i64> = FLOATS.iter().map(|value| value.to_bits() as i64).collect();
        for op in UNARY_OPS {
            let (dsts, srcs, values) = match op {
                UnaryOp::IntToFloat => (&cases.float_places, &cases.few_places, INTEGERS),
                UnaryOp::FloatToInt => (&cases.places, &cases.float_places, &floats[..]),
                _ => (&cases.float_places, &cases.float_places, &floats[..]),
            };
            for ((dst, src), value) in pairs(&pairs(dsts, &or_constant(srcs)), values) {
                cases.check(|program| {
                    let src = program.put(src, value);
                    program.push(Inst::Unary { op, dst: program.destination(dst), src })
                });
            }
        }
    });
}

/// Uses the condition in a branch, and then in a selection.
fn push_uses(program: &mut Program, condition: Condition, dst: Home) -> bool {
    let (if_true, if_false) = (Operand::Constant(20), Operand::Constant(0));
    program.push_jump(|target| Inst::Branch { condition, target }, |_| {})
        && program.push(Inst::Select { dst: program.destination(dst), condition, if_true, if_false })
}

#[test]
fn integer_conditions() {
    for_cases(|cases| {
        let homes = or_constant(&cases.places);
        let mut shapes = pairs(&pairs(&homes, &homes), &[None]);
        let against_constant = pairs(&cases.few_places[1..3], &[Home::Constant]);
        shapes.extend(pairs(&against_constant, &INTEGERS.iter().copied().map(Some).collect::<Vec<_>>()));
        let dst = cases.places[0];
        for ((comparison, ((lhs, rhs), value)), difference) in pairs(&pairs(&COMPARISONS, &shapes), &[-1, 0, 1]) {
            cases.check(|program| {
                let value = value.unwrap_or_else(|| integer(program.rng));
                let near = if difference == -1 && program.rng.bool() { !value } else { value.wrapping_add(difference) };
                let (lhs, rhs) = (program.put(lhs, near), program.put(rhs, value));
                push_uses(program, Condition::Int { comparison, lhs, rhs }, dst)
            });
        }
    });
}

#[test]
fn memory_conditions() {
    for_cases(|cases| {
        let dst = cases.places[0];
        let mut shapes = pairs(&[Home::Constant], INTEGERS);
        shapes.extend(pairs(&cases.places, &[0x80, 0x8000_0000]));
        for (((comparison, width), (rhs, value)), equal) in
            pairs(&pairs(&pairs(&COMPARISONS, &WIDTHS), &shapes), &[false, true])
        {
            cases.check(|program| {
                let rhs = program.put(rhs, value);
                let stored = if equal { value } else { pick(program.rng, &[!value, value.wrapping_add(1)]) };
                program.push(Inst::Store { address: context(9), src: Operand::Constant(stored), width });
                push_uses(program, Condition::Memory { comparison, lhs: context(9), width, rhs }, dst)
            });
        }
    });
}

#[test]
fn float_conditions() {
    for_cases(|cases| {
        let homes = or_constant(&cases.float_places[1..4]);
        let values = [-1.0, -0.0, 0.0, 0.1, f64::NAN].map(|value: f64| value.to_bits() as i64);
        let operands = pairs(&homes, &values);
        let dst = cases.places[0];
        for ((comparison, negated), (lhs, rhs)) in
            pairs(&pairs(&FLOAT_COMPARISONS, &[false, true]), &pairs(&operands, &operands))
        {
            cases.check(|program| {
                let [lhs, rhs] = [lhs, rhs].map(|(home, value)| program.put(home, value));
                push_uses(program, Condition::Float { comparison, negated, lhs, rhs }, dst)
            });
        }
    });
}

#[test]
fn selections() {
    for_cases(|cases| {
        for ((dst, (if_true, if_false)), tested) in pairs(&triples(&cases.few_places), &cases.few_places) {
            for comparison in [COMPARISONS[2], COMPARISONS[2].negated()] {
                cases.check(|program| {
                    let [if_true, if_false] = put_integers(program, [(if_true, None), (if_false, None)]);
                    let [lhs, rhs] = put_integers(program, [(tested, None), (Home::Constant, None)]);
                    let condition = Condition::Int { comparison, lhs, rhs };
                    program.push(Inst::Select { dst: program.destination(dst), condition, if_true, if_false })
                });
            }
        }
    });
}

#[derive(Clone, Copy)]
enum BaseShape {
    Pointer(Home),
    Context,
    Frame,
}

/// A base, an index, and an offset if that is not to be random.
type AddressShape = ((BaseShape, Option<Home>), Option<i32>);

/// Every base with every index at a random offset, and then every offset with a few bases and indexes.
fn address_shapes(cases: &Cases) -> Vec<AddressShape> {
    let shapes = |places: &[Home]| {
        let pointers = or_constant(places).into_iter().map(BaseShape::Pointer);
        let bases: Vec<_> = pointers.chain([BaseShape::Context, BaseShape::Frame]).collect();
        pairs(&bases, &places.iter().copied().map(Some).chain([None]).collect::<Vec<_>>())
    };
    let offsets: Vec<_> = OFFSETS.iter().copied().map(Some).collect();
    [pairs(&shapes(&cases.places), &[None]), pairs(&shapes(&cases.few_places[1..3]), &offsets)].concat()
}

fn address(program: &mut Program, ((base, index), offset): AddressShape) -> Address {
    let base = match base {
        BaseShape::Pointer(home) => Base::Operand(put_integers(program, [(home, None); 2])[0]),
        BaseShape::Context => Base::Context,
        BaseShape::Frame => Base::Frame,
    };
    let index = index.map(|home| (program.destination(home), program.rng.u8(..4)));
    Address { base, index, offset: offset.unwrap_or_else(|| pick(program.rng, OFFSETS)) }
}

#[test]
fn addresses() {
    for_cases(|cases| {
        let homes = or_constant(&[&cases.places[..], &cases.float_places].concat());
        let places = cases.places.clone();
        for (shape, width) in pairs(&address_shapes(cases), &WIDTHS) {
            let aimed = |program: &mut Program| {
                let address = address(program, shape);
                program.aim(address, size_of(width))
            };
            cases.check(|program| {
                let (address, dst) = (aimed(program), pick(program.rng, &homes[..homes.len() - 1]));
                program.push(Inst::Load { dst: program.destination(dst), address, width })
            });
            cases.check(|program| {
                let src = [(pick(program.rng, &homes), None); 2];
                let (src, address) = (put_integers(program, src)[0], aimed(program));
                program.push(Inst::Store { address, src, width })
            });
            cases.check(|program| {
                let (address, dst) = (address(program, shape), pick(program.rng, &places));
                address.base != Base::Frame
                    && program.push(Inst::LoadAddress { dst: program.destination(dst), address })
            });
        }
    });
}

#[test]
fn stores_of_every_register_and_constant() {
    for_cases(|cases| {
        let sources = [pairs(&cases.places, &[0x1122_3344_5566_7788]), pairs(&[Home::Constant], INTEGERS)].concat();
        for ((src, value), width) in pairs(&sources, &WIDTHS) {
            cases.check(|program| {
                let src = program.put(src, value);
                program.push(Inst::Store {
                    address: field(Operand::Constant(program.state.heap_address), 3),
                    src,
                    width,
                })
            });
        }
    });
}

#[test]
fn copies_of_every_length_and_rotation() {
    for_cases(|cases| {
        let shapes = address_shapes(cases);
        for words in 1..=MAX_COPY_WORDS as u8 {
            for rotate in (0..words).flat_map(|rotate| [rotate; 16]) {
                cases.check(|program| {
                    let [to, from] = [(); 2].map(|()| {
                        let shape = pick(program.rng, &shapes);
                        let address = address(program, shape);
                        program.aim(address, 8 * usize::from(words))
                    });
                    program.push(Inst::CopyWords { to, from, words, rotate })
                });
            }
        }
    });
}
