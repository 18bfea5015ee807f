//! Literals and interpolation.

use expect_test::expect;

use crate::check;

#[test]
fn numbers_and_ranges() {
    check(
        "[-9223372036854775808, 9223372036854775808, -0.0, 1.5r, 2i, 1.., 1...a, __LINE__]",
        expect![[r#"
        Script <main>()
           0  t0 = once until 3
           1  t0 = build_rational(3, 2)
           2  end_once 0 with t0
           3  t1 = once until 6
           4  t1 = build_imaginary(2)
           5  end_once 3 with t1
           6  t2 = once until 9
           7  t2 = build_range(1, nil, false)
           8  end_once 6 with t2
           9  t3 = self.a() variable
          10  t3 = build_range(1, t3, true)
          11  t4 = [-9223372036854775808, 0x8000000000000000, -0.0, t0, t1, t2, t3, 1]
          12  return t4
    "#]],
    );
}

#[test]
fn strings() {
    check(
        r##"["a" "b", "c".freeze, "#{a} #@b", :"d#{e}", `f`, __FILE__]"##,
        expect![[r#"
            Script <main>()
               0  t0 = new_string "ab"
               1  t1 = freeze_literal("c")
               2  t2 = self.a() variable
               3  t2 = stringify(t2)
               4  t3 = ivar @b
               5  t3 = stringify(t3)
               6  t2 = interpolate("", t2, " ", t3)
               7  t3 = self.e() variable
               8  t3 = stringify(t3)
               9  t3 = interpolate("d", t3)
              10  t3 = intern(t3)
              11  t4 = self.`("f") private
              12  t5 = new_string "test.rb"
              13  t6 = [t0, t1, t2, t3, t4, t5]
              14  return t6
        "#]],
    );
}

#[test]
fn frozen_string_literals() {
    check(
        r##"
        # frozen_string_literal: true
        ["a", "a" "b", "#{1}"]
        "##,
        expect![[r#"
            Script <main>()
               0  t0 = "ab"
               1  t1 = stringify(1)
               2  t1 = interpolate("", t1)
               3  t2 = ["a", t0, t1]
               4  return t2
        "#]],
    );
}

#[test]
fn escapes_choose_the_encoding() {
    check(
        r#"
        # encoding: us-ascii
        ["\u3042", "\xff", :"\xff"]
        "#,
        expect![[r#"
            Script <main>()
               0  t0 = new_string "\xe3\x81\x82"u
               1  t1 = new_string "\xff"b
               2  t2 = intern("\xff"b)
               3  t3 = [t0, t1, t2]
               4  return t3
        "#]],
    );
}

#[test]
fn regexps() {
    check(
        "[/a/mu, /#{a}/, /#{a}/o]",
        expect![[r#"
        Script <main>()
           0  t0 = once until 3
           1  t0 = build_regexp("a", 20, :UTF-8)
           2  end_once 0 with t0
           3  t1 = self.a() variable
           4  t1 = stringify(t1)
           5  t1 = interpolate("", t1)
           6  t1 = build_regexp(t1, 0)
           7  t2 = once until 13
           8  t2 = self.a() variable
           9  t2 = stringify(t2)
          10  t2 = interpolate("", t2)
          11  t2 = build_regexp(t2, 0)
          12  end_once 7 with t2
          13  t3 = [t0, t1, t2]
          14  return t3
    "#]],
    );
}

#[test]
fn collections() {
    check(
        r#"def f(a, h) = [*a, {"k" => 1, **h, a:}, **h]"#,
        expect![[r#"
        Method f(a, h)
           0  t0 = build_array(*a)
           1  t1 = build_hash("k", 1)
           2  t1 = merge_hash(t1, h)
           3  t1 = extend_hash(t1, :a, a)
           4  t2 = build_hash()
           5  t2 = merge_hash(t2, h)
           6  t3 = build_array(*t0, t1, **t2)
           7  return t3
    "#]],
    );
}
