//! Operator, conditional and multiple assignment.

use expect_test::expect;

use crate::check;

#[test]
fn operators() {
    check(
        "
        def f(a, i)
          i += 1
          @b -= i
          a[i] *= 2
          a&.c ||= 3
        end
        ",
        expect![[r#"
            Method f(a, i)
               0  i = i.+(1)
               1  t0 = ivar @b
               2  t0 = t0.-(i)
               3  ivar @b = t0
               4  t0 = a
               5  t1 = i
               6  t2 = t0.[](t1)
               7  t2 = t2.*(2)
               8  t3 = t0.[]=(t1, t2)
               9  t0 = a
              10  jump 16 if nil t0
              11  t1 = t0.c()
              12  jump 15 if truthy t1
              13  t1 = 3
              14  t2 = t0.c=(t1)
              15  return t1
              16  return t0
        "#]],
    );
}

#[test]
fn or_assignment_asks_before_reading_what_may_be_missing() {
    check(
        "
        @a ||= 1
        @@a ||= 2
        A::B ||= 3
        ",
        expect![[r#"
            Script <main>()
               0  t0 = ivar @a
               1  jump 4 if truthy t0
               2  t0 = 1
               3  ivar @a = t0
               4  t1 = has_class_variable(:@@a)
               5  jump 8 if falsy t1
               6  t0 = get_class_variable(:@@a)
               7  jump 10 if truthy t0
               8  t0 = 2
               9  t1 = set_class_variable(:@@a, t0)
              10  t0 = constant A
              11  t2 = has_scoped_constant(t0, :B)
              12  jump 15 if falsy t2
              13  t1 = constant t0::B
              14  jump 17 if truthy t1
              15  t1 = 3
              16  t2 = set_constant(t0, :B, t1)
              17  return t1
        "#]],
    );
}

#[test]
fn a_swap_builds_no_array() {
    check(
        "
        def f(a, b)
          a, b = b, a
          nil
        end
        ",
        expect![[r#"
            Method f(a, b)
               0  t0 = a
               1  a = b
               2  b = t0
               3  return nil
        "#]],
    );
}

#[test]
fn targets_are_evaluated_before_the_value() {
    check(
        "a, b.c, (d, *), *e = f",
        expect![[r#"
        Script <main>()
           0  t0 = self.b() variable
           1  t1 = self.f() variable
           2  a, t2, t3, *t4 = expand t1
           3  t5 = t0.c=(t2)
           4  d = expand t3
           5  e = t4
           6  return t1
    "#]],
    );
}

#[test]
fn named_captures() {
    check(
        "/(?<a>.)/i =~ s",
        expect![[r#"
        Script <main>()
           0  t1 = once until 3
           1  t1 = build_regexp("(?<a>.)", 1)
           2  end_once 0 with t1
           3  t2 = self.s() variable
           4  t0 = t1.=~(t2)
           5  a = match_group(:a)
           6  return t0
    "#]],
    );
}
