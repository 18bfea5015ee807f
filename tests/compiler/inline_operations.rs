//! Operations whose fast paths must make no call. `reserve` calls out only to grow.

use expect_test::{Expect, expect};

fn check_inline(definitions: &str, warm_up: &str, expected: Expect) {
    let listing = crate::listing(definitions, warm_up);
    expected.assert_eq(&listing);
    assert!(!listing.contains("call"), "the fast path makes a call");
}

#[test]
fn constant_bit() {
    check_inline(
        "def test(n) = n[3]",
        "test(8)",
        expect![[r#"
            block0:
              guard Is(Fixnum) arg1
              v1: Word = ShiftRightSigned arg1, #3
              v2: Word = And v1, #2
              v3: Fixnum = Add v2, #1
              return v3
        "#]],
    );
}

#[test]
fn variable_bit() {
    check_inline(
        "def test(n, bit) = n[bit]",
        "test(8, 3)",
        expect![[r#"
            block0:
              guard Is(Fixnum) arg1
              guard Is(Fixnum) arg2
              v1: Word = ShiftRightSigned arg2, #1
              v2: Word = select Above #62, v1, v1, #62
              v3: Word = ShiftRightSigned arg1, v2
              v4: Word = And v3, #2
              v5: Fixnum = Add v4, #1
              v6: Fixnum = select Less 0, v5, arg2, 0
              return v6
        "#]],
    );
}

#[test]
fn appends_share_one_capacity_check() {
    check_inline(
        "def test(list, item) = list << item << 2",
        "test([], 1)",
        expect![[r#"
            block0:
              guard Shape(Array) arg1
              guard Writable(Array) arg1
              v1: Fixnum = load Length arg1
              reserve(2) arg1, v1
              v2: Word = load Items arg1
              store Element v2, v1, arg2
              v3: Fixnum = Add v1, #2
              store Length arg1, v3
              store Element v2, v3, 2
              v4: Fixnum = Add v1, #4
              store Length arg1, v4
              return arg1
        "#]],
    );
}

#[test]
fn rotate_by_a_constant() {
    check_inline(
        "def test(list) = list.rotate!(1)",
        "test([1, 2, 3, 4])",
        expect![[r#"
            block0:
              guard Shape(Array) arg1
              guard Writable(Array) arg1
              v1: Fixnum = load Length arg1
              guard Equal v1, 4
              v2: Word = load Items arg1
              copy(4, rotate 1) v2, v2
              return arg1
        "#]],
    );
}

#[test]
fn rotate_divides_only_when_the_count_is_out_of_range() {
    check_inline(
        "def test(list, count) = list.rotate!(count)",
        "test([1, 2, 3, 4], 1)",
        expect![[r#"
            block0:
              guard Shape(Array) arg1
              guard Is(Fixnum) arg2
              guard Writable(Array) arg1
              v1: Fixnum = load Length arg1
              if Below arg2, v1 then block1 else block2
            block1:
              jump block6
            block2:
              if Equal v1, 0 then block3 else block4
            block3:
              jump block5
            block4:
              v2: Word = ShiftRightSigned arg2, #1
              v3: Word = ShiftRightSigned v1, #1
              v4: Word = ShiftRightSigned v2, #63
              v5: Word = Xor v2, v4
              v6: Word = Div v5, v3
              v7: Word = Xor v6, v4
              v8: Word = Mul v7, v3
              v9: Word = Sub v2, v8
              v10: Fixnum = tag v9
              jump block5
            block5:
              v11: Fixnum = phi 0, v10
              jump block6
            block6:
              v12: Fixnum = phi arg2, v11
              v13: Word = load Items arg1
              v14: Word = ShiftLeft v12, #2
              v15: Word = Add v14, #-4
              v16: Word = Add v13, v15
              v17: Word = ShiftLeft v1, #2
              v18: Word = Add v17, #-4
              v19: Word = Add v13, v18
              reverse v13, v16
              reverse v16, v19
              reverse v13, v19
              return arg1
        "#]],
    );
}

#[test]
fn multiple_assignment() {
    check_inline(
        "def test(pair) = (a, b = pair; a & b)",
        "test([1, 2])",
        expect![[r#"
            block0:
              guard Shape(Array) arg1
              v1: Fixnum = load Length arg1
              guard GreaterOrEqual v1, 2
              v2: Word = load Items arg1
              v3: Any = load Element v2, 0
              v4: Any = load Element v2, 1
              guard Is(Fixnum) v3
              guard Is(Fixnum) v4
              v5: Fixnum = And v3, v4
              return v5
        "#]],
    );
}

#[test]
fn slice_assignment_from_a_field() {
    check_inline(
        "@start = 1; def test(list, other) = list[@start, 2] = other",
        "test([1, 2, 3, 4], [5, 6])",
        expect![[r#"
            block0:
              guard Shape(Object/1) self
              v1: Fixnum = load Ivar(@start, Inline(0)) self
              guard Shape(Array) arg1
              guard Shape(Array) arg2
              guard Writable(Array) arg1
              v2: Fixnum = load Length arg2
              guard Equal v2, 2
              v3: Fixnum = load Length arg1
              v4: Fixnum = Add v3, #-4
              guard BelowOrEqual 2, v3
              guard BelowOrEqual v1, v4
              v5: Word = load Items arg1
              v6: Word = ShiftLeft v1, #2
              v7: Word = Add v6, #-4
              v8: Word = Add v5, v7
              v9: Word = load Items arg2
              copy(2, rotate 0) v8, v9
              return arg2
        "#]],
    );
}
