//! Pattern matching.

use expect_test::expect;

use crate::check;

#[test]
fn clauses_share_one_deconstruction() {
    check(
        "
        case a
        in [b, *c, 1] if b then 1
        in [] | nil then 2
        end
        ",
        expect![[r#"
            Script <main>()
               0  t0 = self.a() variable
               1  t1 = nil
               2  jump 5 if not_nil t1
               3  t1 = deconstruct(t0)
               4  jump 16 if nil t1
               5  t2 = t1.length()
               6  t3 = t2.>=(2) private
               7  jump 16 if falsy t3
               8  b = t1.[](0)
               9  t3 = t2.-(2)
              10  c = t1.[](1, t3)
              11  t3 = t1.[](-1)
              12  t4 = 1.===(t3) private
              13  jump 16 if falsy t4
              14  jump 16 if falsy b
              15  return 1
              16  jump 19 if not_nil t1
              17  t1 = deconstruct(t0)
              18  jump 23 if nil t1
              19  t2 = t1.length()
              20  t3 = t2.==(0) private
              21  jump 23 if falsy t3
              22  jump 25
              23  t2 = nil.===(t0) private
              24  jump 26 if falsy t2
              25  return 2
              26  t2 = no_matching_pattern(t0)
              27  return t2
        "#]],
    );
}

#[test]
fn a_lone_pattern_says_why_it_failed() {
    check(
        "a => {b: String => c, **nil}",
        expect![[r#"
        Script <main>()
           0  t0 = self.a() variable
           1  t1 = deconstruct_keys(t0, nil)
           2  jump 4 if not_nil t1
           3  t2 = no_matching_pattern(t0, "%p does not respond to #deconstruct_keys"a, t0)
           4  t2 = t1.dup()
           5  t3 = t2.key?(:b)
           6  jump 8 if truthy t3
           7  t3 = no_matching_pattern_key(t0, t2, :b)
           8  t3 = t2.delete(:b)
           9  t4 = constant String
          10  t5 = t4.===(t3) private
          11  jump 13 if truthy t5
          12  t5 = no_matching_pattern(t0, "%p === %p does not return true"a, t4, t3)
          13  c = t3
          14  t3 = t2.empty?() private
          15  jump 17 if truthy t3
          16  t3 = no_matching_pattern(t0, "rest of %p is not empty"a, t2)
          17  return nil
    "#]],
    );
}

#[test]
fn find_pattern() {
    check(
        "a in [*b, 1, c, *]",
        expect![[r#"
        Script <main>()
           0  t0 = self.a() variable
           1  t1 = deconstruct(t0)
           2  jump 21 if nil t1
           3  t2 = t1.length()
           4  t3 = t2.>=(2) private
           5  jump 21 if falsy t3
           6  t3 = t2.-(2)
           7  t4 = 0
           8  loop
           9  t5 = t4.<=(t3) private
          10  jump 21 if falsy t5
          11  t5 = t1.[](t4)
          12  t6 = 1.===(t5) private
          13  jump 17 if falsy t6
          14  t5 = t4.+(1)
          15  c = t1.[](t5)
          16  jump 19
          17  t4 = t4.+(1)
          18  jump 8
          19  b = t1.[](0, t4)
          20  return true
          21  return false
    "#]],
    );
}
