//! `rescue`, `ensure` and the jumps that leave them.

use expect_test::expect;

use crate::check;

#[test]
fn rescue_else_and_retry() {
    check(
        "
        begin
          a
        rescue B, *c => e
          retry
        rescue
          1
        else
          2
        end
        ",
        expect![[r#"
            Script <main>()
               0  loop
               1  t1 = self.a() variable
               2  t0 = 2
               3  jump 21
               4  t3 = constant B
               5  t3 = rescue_matches(t1, t3)
               6  jump 10 if truthy t3
               7  t3 = self.c() variable
               8  t3 = rescue_matches(t1, *t3)
               9  jump 13 if falsy t3
              10  e = t1
              11  t3 = restore_error(t2)
              12  jump 20
              13  t3 = standard_error()
              14  t3 = rescue_matches(t1, t3)
              15  jump 19 if falsy t3
              16  t0 = 1
              17  t3 = restore_error(t2)
              18  jump 21
              19  rethrow t1
              20  jump 0
              21  return t0
              in 1...2: rescue at 4 into t1, saving $! in t2
              in 4...11: restore $! from t2
              in 13...17: restore $! from t2
              in 19...20: restore $! from t2
        "#]],
    );
}

#[test]
fn return_runs_ensure_outside_its_handler() {
    check(
        "
        def f(a)
          return a if a.b
          c
        ensure
          a = d
        end
        ",
        expect![[r#"
            Method f(a)
               0  t1 = a.b()
               1  jump 5 if falsy t1
               2  t1 = a
               3  a = self.d() variable
               4  return t1
               5  t0 = self.c() variable
               6  a = self.d() variable
               7  jump 10
               8  a = self.d() variable
               9  rethrow t1
              10  return t0
              in 0...3: ensure at 8 into t1, saving $! in t2
              in 5...6: ensure at 8 into t1, saving $! in t2
              in 8...10: restore $! from t2
        "#]],
    );
}

#[test]
fn break_from_rescue_restores_the_error() {
    check(
        "
        while a
          b rescue break
        end
        ",
        expect![[r#"
            Script <main>()
               0  loop
               1  t0 = self.a() variable
               2  jump 12 if falsy t0
               3  t0 = self.b() variable
               4  jump 11
               5  t2 = standard_error()
               6  t2 = rescue_matches(t0, t2)
               7  jump 10 if falsy t2
               8  t2 = restore_error(t1)
               9  return nil
              10  rethrow t0
              11  jump 0
              12  return nil
              in 3...4: rescue at 5 into t0, saving $! in t1
              in 5...8: restore $! from t1
              in 10...11: restore $! from t1
        "#]],
    );
}

#[test]
fn leaving_a_block_by_unwinding_needs_no_copy_of_ensure() {
    check(
        "
        def f
          g do
            a ? (break 1) : (return 2)
          ensure
            b
          end
        end
        ",
        expect![[r#"
            Method f()
               0  t0 = self.g(&#0) private
               1  return t0
            Block ()
               0  t1 = self.a() variable
               1  jump 3 if falsy t1
               2  break 1
               3  return_from_method 2
               4  t3 = self.b() variable
               5  rethrow t1
              in 0...4: ensure at 4 into t1, saving $! in t2
              in 4...6: restore $! from t2
        "#]],
    );
}
