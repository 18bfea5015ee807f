//! Parameters, arguments and `super`.

use expect_test::expect;

use crate::check;

#[test]
fn every_kind_of_parameter() {
    check(
        "def f(a, (b, *c), d = 1, e = e, *r, z, k:, l: a, **o, &blk) = super",
        expect![[r#"
        Method f(a, %2, d = ?, e = ?, *r, z, k:, l: ?, **o, &blk)
           0  blk = get_block
           1  jump 3 if given d
           2  d = 1
           3  jump 5 if given e
           4  e = nil
           5  jump 8 if given l
           6  l = nil
           7  l = a
           8  b, *c = expand %2
           9  t0 = super(a, %2, d, e, *r, z, **o, k: k, l: l, &) implicit
          10  return t0
    "#]],
    );
}

#[test]
fn block_parameters() {
    check(
        "
        f { it }
        f { _2 }
        f { |a, | }
        f { |_, _; x| _ }
        ->(**nil) { return 1 }
        ",
        expect![[r#"
            Script <main>()
               0  t0 = self.f(&#0) private
               1  t0 = self.f(&#1) private
               2  t0 = self.f(&#2) private
               3  t0 = self.f(&#3) private
               4  t0 = lambda #4
               5  return t0
            Block (%it)
               0  return %it
            Block (_1, _2)
               0  return _2
            Block (a, )
               0  return nil
            Block (_, %_)
               0  return _
            Block (**nil)
               0  return 1
        "#]],
    );
}

#[test]
fn forwarding() {
    check(
        "
        def f(a, ...) = g(a, ...)
        def h(*, **, &) = g { i(*, **, &) }
        ",
        expect![[r#"
            Method f(a, *, **, &)
               0  t0 = self.g(a, *, **, &) private
               1  return t0
            Method h(*, **, &)
               0  t0 = self.g(&#0) private
               1  return t0
            Block ()
               0  t0 = outer 1:1
               1  t1 = outer 1:2
               2  t2 = self.i(*t0, **t1, &) private
               3  return t2
        "#]],
    );
}

#[test]
fn splats_are_copied_only_before_code() {
    check(
        "
        def f(a, h)
          g(*a, 1, k: 1, **h)
          g(*a, a.pop)
          g(**h, &h.clear)
        end
        ",
        expect![[r#"
            Method f(a, h)
               0  t0 = self.g(*a, 1, k: 1, **h) private
               1  t0 = build_array(*a)
               2  t1 = a.pop()
               3  t2 = self.g(*t0, t1) private
               4  t0 = build_hash()
               5  t0 = merge_hash(t0, h)
               6  t1 = h.clear()
               7  t2 = self.g(**t0, &t1) private
               8  return t2
        "#]],
    );
}

#[test]
fn other_keys_go_through_a_hash() {
    check(
        r#"f("a" => 1, b: 2, &:c)"#,
        expect![[r#"
        Script <main>()
           0  t0 = build_hash("a", 1, :b, 2)
           1  t1 = self.f(**t0, &:c) private
           2  return t1
    "#]],
    );
}

#[test]
fn attribute_assignment_has_the_assigned_value() {
    check(
        "
        def f(a, v)
          a[0] = v
          a&.b = v
        end
        ",
        expect![[r#"
            Method f(a, v)
               0  t0 = a.[]=(0, v)
               1  jump 5 if nil a
               2  t0 = v
               3  t1 = a.b=(v)
               4  return t0
               5  return a
        "#]],
    );
}

#[test]
fn definitions() {
    check(
        "
        class A::B < C
          def self.f = 1
          alias g f
          undef g
        end
        module M; end
        class << self; end
        ",
        expect![[r#"
            Script <main>()
               0  t0 = constant A
               1  t1 = constant C
               2  t2 = open_class(t0, :B, 0, t1)
               3  t0 = lexical_module()
               4  t1 = open_module(t0, :M, 1)
               5  t0 = open_singleton_class(self, 2)
               6  return t0
            ClassBody <class:B>()
               0  t0 = define_singleton_method(self, :f, 0)
               1  t0 = alias_method(:g, :f)
               2  t0 = undef_method(:g)
               3  return nil
            Method f()
               0  return 1
            ClassBody <module:M>()
               0  return nil
            ClassBody singleton class()
               0  return nil
        "#]],
    );
}

#[test]
fn begin_runs_first_and_end_is_registered_once() {
    check(
        "
        a = 1
        END { a }
        BEGIN { b }
        ",
        expect![[r#"
            Script <main>()
               0  t0 = self.b() variable
               1  a = 1
               2  t0 = once until 5
               3  t0 = at_exit(&#0)
               4  end_once 2 with t0
               5  return nil
            Block ()
               0  t0 = outer 1:1
               1  return t0
        "#]],
    );
}
