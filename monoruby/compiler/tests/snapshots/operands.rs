//! Where values live, and when they are copied.

use expect_test::expect;

use crate::check;

#[test]
fn locals_and_literals_are_operands() {
    check(
        r#"
        def f(a, b)
          c = a + 1
          1; a; "unused"; [a, @b]
          g(a, b, c, 2.5, :s)
        end
        "#,
        expect![[r#"
            Method f(a, b)
               0  c = a.+(1)
               1  t0 = self.g(a, b, c, 2.5, :s) private
               2  return t0
        "#]],
    );
}

#[test]
fn a_local_is_copied_before_code_that_could_change_it() {
    check(
        "def f(a) = g(a, (a = 2), a, @b)",
        expect![[r#"
        Method f(a)
           0  t0 = a
           1  a = 2
           2  t1 = ivar @b
           3  t2 = self.g(t0, a, a, t1) private
           4  return t2
    "#]],
    );
}

#[test]
fn a_chain_of_calls_takes_one_temporary() {
    check(
        "a.b.c.d",
        expect![[r#"
        Script <main>()
           0  t0 = self.a() variable
           1  t0 = t0.b()
           2  t0 = t0.c()
           3  t1 = t0.d()
           4  return t1
    "#]],
    );
}

#[test]
fn a_local_is_not_written_before_its_value_is_final() {
    check(
        "
        def f(a, b)
          a = b && a
          a = begin 1 ensure g(a) end
        end
        ",
        expect![[r#"
            Method f(a, b)
               0  jump 2 if truthy b
               1  a = b
               2  t0 = 1
               3  t1 = self.g(a) private
               4  a = t0
               5  return a
        "#]],
    );
}

#[test]
fn blocks_and_for_bodies_count_towards_depth() {
    check(
        "
        a = 1
        for i in a do
          j = g { |k| a = i + k }
        end
        ",
        expect![[r#"
            Script <main>()
               0  a = 1
               1  t0 = a.each(&#0)
               2  return t0
            Block (%1)
               0  outer 1:2 = %1
               1  t0 = self.g(&#0) private
               2  outer 1:3 = t0
               3  return t0
            Block (k)
               0  t0 = outer 2:2
               1  t0 = t0.+(k)
               2  outer 2:1 = t0
               3  return t0
        "#]],
    );
}
