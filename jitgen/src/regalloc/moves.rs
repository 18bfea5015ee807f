//! Ordering moves that must seem to happen at once.

use crate::machine::{Inst, Operand, Place};

/// Appends moves to `out`. Destinations are distinct, and a cycle is broken through `spare`.
pub fn sequence(mut moves: Vec<(Place, Operand)>, spare: Place, out: &mut Vec<Inst>) {
    moves.retain(|&(dst, src)| src != Operand::Place(dst));
    while let Some(&(blocked, _)) = moves.first() {
        let is_still_read = |place| moves.iter().any(|pending| pending.1 == Operand::Place(place));
        match moves.iter().position(|pending| !is_still_read(pending.0)) {
            Some(ready) => {
                let (dst, src) = moves.swap_remove(ready);
                out.push(Inst::Move { dst, src });
            }
            None => {
                out.push(Inst::Move { dst: spare, src: Operand::Place(blocked) });
                moves
                    .iter_mut()
                    .filter(|pending| pending.1 == Operand::Place(blocked))
                    .for_each(|pending| pending.1 = Operand::Place(spare));
            }
        }
    }
}
