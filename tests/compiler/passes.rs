//! Each pass where it fires, and where it must not.

use expect_test::expect;

use crate::check;

#[test]
fn trivial_phis_go_and_real_ones_stay() {
    check(
        "def test(n, kept) = (while n > 0 do n >>= 1; kept = kept end; kept)",
        "test(9, 1)",
        expect![[r#"
            block0:
              guard Is(Fixnum) arg1
              jump block1
            block1:
              v1: Fixnum = phi arg1, v2
              if not Greater v1, 0 then block2 else block3
            block2:
              return arg2
            block3:
              v3: Word = ShiftRightSigned v1, #1
              v2: Fixnum = Or v3, #1
              jump block1
        "#]],
    );
}

#[test]
fn dead_code_goes_but_its_guard_stays() {
    check(
        "def test(n) = (n & 3; 1)",
        "test(3)",
        expect![[r#"
            block0:
              guard Is(Fixnum) arg1
              return 1
        "#]],
    );
}

#[test]
fn dead_code_that_an_exit_reads_stays() {
    check(
        "def test(n, m) = (unused = n & 3; m | 1)",
        "test(3, 4)",
        expect![[r#"
            block0:
              guard Is(Fixnum) arg1
              v1: Fixnum = And arg1, #7
              guard Is(Fixnum) arg2
              v2: Fixnum = Or arg2, #3
              return v2
        "#]],
    );
}

#[test]
fn phi_kinds_guard_a_counter_before_its_loop() {
    check(
        "def test(n) = (n >>= 1 while n > 0; n)",
        "test(9)",
        expect![[r#"
            block0:
              guard Is(Fixnum) arg1
              jump block1
            block1:
              v1: Fixnum = phi arg1, v2
              if not Greater v1, 0 then block2 else block3
            block2:
              return v1
            block3:
              v3: Word = ShiftRightSigned v1, #1
              v2: Fixnum = Or v3, #1
              jump block1
        "#]],
    );
}

#[test]
fn phi_kinds_keep_the_guard_on_a_loaded_value() {
    check(
        "def test(n, list) = (n = list[n] while n > 0; n)",
        "test(2, [0, 0, 1])",
        expect![[r#"
            block0:
              guard Shape(Array) arg2
              v1: Fixnum = load Length arg2
              v2: Word = load Items arg2
              jump block1
            block1:
              v3: Any = phi arg1, v4
              guard Is(Fixnum) v3
              if not Greater v3, 0 then block2 else block3
            block2:
              return v3
            block3:
              guard Below v3, v1
              v4: Any = load Element v2, v3
              jump block1
        "#]],
    );
}

#[test]
fn unbox_keeps_a_float_in_a_register_round_a_loop() {
    check(
        "def test(x) = (x *= 0.5 while x > 1.0; x)",
        "test(9.0)",
        expect![[r#"
            block0:
              v1: Float = unbox arg1
              jump block1
            block1:
              v2: Float = phi v1, v3
              if not FloatLess 1.0f, v2 then block2 else block3
            block2:
              v4: Float = box v2
              return v4
            block3:
              v3: Float = FloatMul v2, 0.5f
              jump block1
        "#]],
    );
}

#[test]
fn unbox_leaves_a_merge_with_another_kind() {
    check(
        "def test(x, flag) = (y = flag ? -x : nil; y)",
        "test(9.0, round.odd?)",
        expect![[r#"
            block0:
              if Is(Nil|False) arg2 then block1 else block2
            block1:
              jump block3
            block2:
              v1: Float = unbox arg1
              v2: Float = FloatNegate v1
              v3: Float = box v2
              jump block3
            block3:
              v4: Nil|Float = phi v3, nil
              return v4
        "#]],
    );
}

#[test]
fn hoist_moves_guards_and_loads_out_of_a_loop() {
    check(
        "def test(list) = (i = 0; i += 1 while list[i]; i)",
        "test([1, 2, 3, nil])",
        expect![[r#"
            block0:
              guard Shape(Array) arg1
              v1: Fixnum = load Length arg1
              v2: Word = load Items arg1
              jump block1
            block1:
              v3: Fixnum = phi 0, v4
              guard Below v3, v1
              v5: Any = load Element v2, v3
              if Is(Nil|False) v5 then block2 else block3
            block2:
              return v3
            block3:
              v4: Fixnum = Add v3, #2
              jump block1
        "#]],
    );
}

#[test]
fn hoist_leaves_a_load_that_the_loop_changes() {
    check(
        "def test(list) = (list << 0 while list.size < 5; nil)",
        "test([])",
        expect![[r#"
            block0:
              guard Shape(Array) arg1
              guard Writable(Array) arg1
              jump block1
            block1:
              v1: Fixnum = load Length arg1
              if not Less v1, 5 then block2 else block3
            block2:
              return nil
            block3:
              reserve(1) arg1, v1
              v2: Word = load Items arg1
              store Element v2, v1, 0
              v3: Fixnum = Add v1, #2
              store Length arg1, v3
              jump block1
        "#]],
    );
}

#[test]
fn hoist_leaves_a_load_in_a_loop_that_calls() {
    check(
        "def test(list) = (list.delete_at(0) while list.size > 1; nil)",
        "test([1, 2, 3, 4])",
        expect![[r#"
            block0:
              guard Shape(Array) arg1
              jump block1
            block1:
              v1: Fixnum = load Length arg1
              if not Greater v1, 1 then block2 else block3
            block2:
              return nil
            block3:
              v2: Any = call builtin arg1, false, #2, 0
              jump block1
        "#]],
    );
}

#[test]
fn ranges_drop_an_overflow_check() {
    check(
        "def test(n) = (n & 255) + 1",
        "test(3)",
        expect![[r#"
            block0:
              guard Is(Fixnum) arg1
              v1: Fixnum = And arg1, #511
              v2: Fixnum = Add v1, #2
              return v2
        "#]],
    );
}

#[test]
fn ranges_keep_an_overflow_check_that_can_fail() {
    check(
        "def test(n) = (n | 255) + 1",
        "test(3)",
        expect![[r#"
            block0:
              guard Is(Fixnum) arg1
              v1: Fixnum = Or arg1, #511
              v2: Fixnum = CheckedAdd v1, #2
              return v2
        "#]],
    );
}

#[test]
fn ranges_drop_the_bounds_check_of_a_counted_loop() {
    check(
        "def test(list) = (i = 0; (list[i] = 0; i += 1) while i < list.size; nil)",
        "test([1, 2, 3])",
        expect![[r#"
            block0:
              guard Shape(Array) arg1
              v1: Fixnum = load Length arg1
              guard Writable(Array) arg1
              v2: Word = load Items arg1
              jump block1
            block1:
              v3: Fixnum = phi 0, v4
              if not Less v3, v1 then block2 else block3
            block2:
              return nil
            block3:
              store Element v2, v3, 0
              v4: Fixnum = Add v3, #2
              jump block1
        "#]],
    );
}

#[test]
fn ranges_keep_the_bounds_check_of_an_unknown_start() {
    check(
        "def test(list, i) = ((list[i] = 0; i += 1) while i < list.size; nil)",
        "test([1, 2, 3], 0)",
        expect![[r#"
            block0:
              guard Is(Fixnum) arg2
              guard Shape(Array) arg1
              v1: Fixnum = load Length arg1
              guard Writable(Array) arg1
              v2: Word = load Items arg1
              jump block1
            block1:
              v3: Fixnum = phi arg2, v4
              if not Less v3, v1 then block2 else block3
            block2:
              return nil
            block3:
              guard Below v3, v1
              store Element v2, v3, 0
              v4: Fixnum = Add v3, #2
              jump block1
        "#]],
    );
}

#[test]
fn sink_boxes_leaves_a_float_that_only_exits_read() {
    check(
        "def test(x, n) = (y = -x; n & 1)",
        "test(1.5, 3)",
        expect![[r#"
        block0:
          v1: Float = unbox arg1
          v2: Float = FloatNegate v1
          guard Is(Fixnum) arg2
          v3: Fixnum = And arg2, #3
          return v3
    "#]],
    );
}

#[test]
fn sink_boxes_does_not_enter_a_loop() {
    check(
        "def test(x, list) = (y = -x; list << y while list.size < 5; nil)",
        "test(1.5, [])",
        expect![[r#"
        block0:
          v1: Float = unbox arg1
          v2: Float = FloatNegate v1
          v3: Float = box v2
          guard Shape(Array) arg2
          guard Writable(Array) arg2
          jump block1
        block1:
          v4: Fixnum = load Length arg2
          if not Less v4, 5 then block2 else block3
        block2:
          return nil
        block3:
          reserve(1) arg2, v4
          v5: Word = load Items arg2
          store Element v5, v4, v3
          v6: Fixnum = Add v4, #2
          store Length arg2, v6
          jump block1
    "#]],
    );
}

#[test]
fn a_temporary_object_is_replaced_by_its_words() {
    check(
        "class Pair; attr_accessor :a; def initialize(a) = @a = a; end; def test(n) = Pair.new(n).a + [n, 2][1]",
        "test(3)",
        expect![[r#"
            block0:
              guard Is(Fixnum) arg1
              v1: Fixnum = CheckedAdd arg1, #4
              return v1
        "#]],
    );
}

#[test]
fn an_object_that_escapes_is_allocated() {
    check(
        "class Pair; attr_accessor :a; def initialize(a) = @a = a; end; def test(n) = Pair.new(n)",
        "test(3)",
        expect![[r#"
            block0:
              v1: Object = allocate
              guard Is(Fixnum) arg1
              store Shape v1
              store Ivar(@a, Inline(0)) v1, arg1
              return v1
        "#]],
    );
}

#[test]
fn an_object_changed_in_another_block_is_allocated() {
    check(
        "class Pair; attr_accessor :a; def initialize(a) = @a = a; end; def test(n) = (pair = Pair.new(1); pair.a = 2 if n; pair.a)",
        "test(round.odd?)",
        expect![[r#"
            block0:
              v1: Object = allocate
              store Shape v1
              store Ivar(@a, Inline(0)) v1, 1
              if Is(Nil|False) arg1 then block1 else block2
            block1:
              jump block3
            block2:
              store Ivar(@a, Inline(0)) v1, 2
              jump block3
            block3:
              v2: Fixnum = load Ivar(@a, Inline(0)) v1
              return v2
        "#]],
    );
}
