//! What the builder knows, and so does not check, load or call again.

use expect_test::expect;

use crate::check;

#[test]
fn value_used_twice_is_guarded_once() {
    check(
        "def test(n) = n & n >> 1",
        "test(3)",
        expect![[r#"
            block0:
              guard Is(Fixnum) arg1
              v1: Word = ShiftRightSigned arg1, #1
              v2: Fixnum = Or v1, #1
              v3: Fixnum = And arg1, v2
              return v3
        "#]],
    );
}

#[test]
fn store_is_forwarded_to_a_load() {
    check(
        "class Box; attr_accessor :item; end; BOX = Box.new; BOX.item = 0; def test(box, n) = (box.item = n; box.item)",
        "test(BOX, 1)",
        expect![[r#"
            block0:
              guard Shape(Box/1) arg1
              guard Writable(Box/1) arg1
              guard Is(Fixnum) arg2
              store Ivar(@item, Inline(0)) arg1, arg2
              return arg2
        "#]],
    );
}

#[test]
fn load_is_repeated_after_a_store_that_may_alias() {
    check(
        "def test(a, b) = (first = a[0]; b[0] = nil; a[0] ? first : 0)",
        "test([1], [2])",
        expect![[r#"
            block0:
              guard Shape(Array) arg1
              v1: Fixnum = load Length arg1
              guard Below 0, v1
              v2: Word = load Items arg1
              v3: Any = load Element v2, 0
              guard Shape(Array) arg2
              guard Writable(Array) arg2
              v4: Fixnum = load Length arg2
              guard Below 0, v4
              v5: Word = load Items arg2
              store Element v5, 0, nil
              v6: Any = load Element v2, 0
              guard not Is(Nil|False) v6
              return v3
        "#]],
    );
}

#[test]
fn load_is_repeated_after_a_call() {
    check(
        "def test(list) = (before = list.size; list.clear; before & list.size)",
        "test([1])",
        expect![[r#"
            block0:
              guard Shape(Array) arg1
              v1: Fixnum = load Length arg1
              v2: Any = call builtin arg1, false, #0, #8
              v3: Fixnum = load Length arg1
              v4: Fixnum = And v1, v3
              return v4
        "#]],
    );
}

#[test]
fn method_is_inlined() {
    check(
        "def low(n) = n & 15; def test(n) = low(n)",
        "test(3)",
        expect![[r#"
            block0:
              guard Shape(Object) self
              guard Is(Fixnum) arg1
              v1: Fixnum = And arg1, #31
              return v1
        "#]],
    );
}

#[test]
fn block_is_inlined_without_a_closure() {
    check(
        "def twice = (yield 1; yield 2); def test(n) = (twice { |bit| n |= bit }; n)",
        "test(8)",
        expect![[r#"
            block0:
              guard Shape(Object) self
              guard Is(Fixnum) arg1
              v1: Fixnum = Or arg1, #3
              v2: Fixnum = Or v1, #5
              return v2
        "#]],
    );
}

#[test]
fn closure_that_escapes_is_allocated() {
    check(
        "def test(n) = -> { n }",
        "test(1)",
        expect![[r#"
            block0:
              v1: Word = allocate
              v2: Object = allocate
              v3: Nil|Object = call capture_block v2
              return v2
        "#]],
    );
}

#[test]
fn path_that_never_ran_is_a_guard() {
    check(
        "def test(n) = n ? 1 : puts(n)",
        "test(true)",
        expect![[r#"
            block0:
              guard not Is(Nil|False) arg1
              return 1
        "#]],
    );
}

#[test]
fn a_field_of_one_type_is_loaded_without_a_check() {
    check(
        "class Pair; attr_accessor :a; def initialize(a) = @a = a; end; BOX = Pair.new([1]); def test = BOX.a.size",
        "test",
        expect![[r#"
            block0:
              v1: Object = load Ivar(@a, Inline(0)) <Object>
              v2: Fixnum = load Length v1
              return v2
        "#]],
    );
}

#[test]
fn a_field_of_mixed_types_is_checked() {
    check(
        "class Pair; attr_accessor :a; def initialize(a) = @a = a; end; BOX = Pair.new(nil); BOX.a = [1]; def test = BOX.a.size",
        "test",
        expect![[r#"
            block0:
              v1: Any = load Ivar(@a, Inline(0)) <Object>
              guard Shape(Array) v1
              v2: Fixnum = load Length v1
              return v2
        "#]],
    );
}

#[test]
fn a_call_that_has_raised_goes_straight_to_its_handler() {
    check(
        "def test(n) = (Integer(n) rescue 0)",
        "test(round.odd? ? 1 : nil)",
        expect![[r#"
            block0:
              guard Shape(Object) self
              v1: Any = call builtin self, false, #2, arg1
              if not Is(Missing) v1 then block1 else block2
            block1:
              jump block3
            block2:
              v2: Any = call catch_exception
              v3: Any = call enter_handler v2
              v4: Any = call builtin self, false, #0, #8
              v5: Any = call builtin self, false, #4, v2, v4
              guard not Is(Nil|False) v5
              store ErrorInfo <address>, v3
              jump block3
            block3:
              v6: Any = phi v1, 0
              return v6
        "#]],
    );
}
