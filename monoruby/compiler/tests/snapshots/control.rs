//! Conditions, loops and `case`.

use expect_test::expect;

use crate::check;

#[test]
fn conditions_are_branches() {
    check(
        "def f(a, b) = if a < b && (b || !a) then 1 else 2 end",
        expect![[r#"
        Method f(a, b)
           0  t0 = a.<(b)
           1  jump 6 if falsy t0
           2  jump 5 if truthy b
           3  t0 = a.!()
           4  jump 6 if falsy t0
           5  return 1
           6  return 2
    "#]],
    );
}

#[test]
fn while_loop() {
    check(
        "
        def f(i)
          while i < 9
            next if i.a
            break i if i.b
            i += 1
          end
        end
        ",
        expect![[r#"
            Method f(i)
               0  loop
               1  t0 = i.<(9)
               2  jump 10 if falsy t0
               3  t0 = i.a()
               4  jump 9 if truthy t0
               5  t0 = i.b()
               6  jump 8 if falsy t0
               7  return i
               8  i = i.+(1)
               9  jump 0
              10  return nil
        "#]],
    );
}

#[test]
fn do_while_loop() {
    check(
        "begin a end until b",
        expect![[r#"
        Script <main>()
           0  loop
           1  t0 = self.a() variable
           2  t0 = self.b() variable
           3  jump 0 if falsy t0
           4  return nil
    "#]],
    );
}

#[test]
fn redo_adds_a_loop_only_where_it_occurs() {
    check(
        "
        f { a }
        f { redo if a }
        ",
        expect![[r#"
            Script <main>()
               0  t0 = self.f(&#0) private
               1  t0 = self.f(&#1) private
               2  return t0
            Block ()
               0  t0 = self.a() variable
               1  return t0
            Block ()
               0  loop
               1  t0 = self.a() variable
               2  jump 4 if falsy t0
               3  jump 5
               4  return nil
               5  jump 0
        "#]],
    );
}

#[test]
fn switch() {
    check(
        "
        def f(a)
          case a
          when 1, :b then 2
          when nil, 1 then 3
          end
        end
        ",
        expect![[r#"
            Method f(a)
               0  switch a {1 => 11, :b => 11, nil => 12} else 10
               1  t0 = a
               2  t1 = 1.===(t0) private
               3  jump 11 if truthy t1
               4  t1 = :b.===(t0) private
               5  jump 11 if truthy t1
               6  t1 = nil.===(t0) private
               7  jump 12 if truthy t1
               8  t1 = 1.===(t0) private
               9  jump 12 if truthy t1
              10  return nil
              11  return 2
              12  return 3
        "#]],
    );
}

#[test]
fn no_switch_for_other_patterns() {
    check(
        r#"
        case a
        when 1, "b" then 2
        when *c then 3
        end
        "#,
        expect![[r#"
            Script <main>()
               0  t0 = self.a() variable
               1  t1 = 1.===(t0) private
               2  jump 9 if truthy t1
               3  t1 = "b".===(t0) private
               4  jump 9 if truthy t1
               5  t1 = self.c() variable
               6  t1 = any_matches(t0, *t1)
               7  jump 10 if truthy t1
               8  return nil
               9  return 2
              10  return 3
        "#]],
    );
}

#[test]
fn flip_flop_state_outlives_the_block() {
    check(
        "f { a if b..c }",
        expect![[r#"
        Script <main>()
           0  t0 = self.f(&#0) private
           1  return t0
        Block ()
           0  t0 = outer 1:1
           1  jump 5 if truthy t0
           2  t0 = self.b() variable
           3  jump 10 if falsy t0
           4  outer 1:1 = true
           5  t0 = self.c() variable
           6  jump 8 if falsy t0
           7  outer 1:1 = false
           8  t0 = self.a() variable
           9  return t0
          10  return nil
    "#]],
    );
}

#[test]
fn defined_evaluates_each_receiver_once() {
    check(
        "defined?(a.b.c)",
        expect![[r#"
        Script <main>()
           0  t1 = has_method(self, self, :a, true)
           1  jump 10 if falsy t1
           2  t1 = self.a() variable
           3  t2 = has_method(self, t1, :b, false)
           4  jump 10 if falsy t2
           5  t1 = t1.b()
           6  t2 = has_method(self, t1, :c, false)
           7  jump 10 if falsy t2
           8  t0 = "method"a
           9  jump 14
          10  t0 = nil
          11  jump 14
          12  t0 = nil
          13  t3 = restore_error(t2)
          14  return t0
          in 0...11: rescue at 12 into t1, saving $! in t2
          in 12...13: restore $! from t2
    "#]],
    );
}
