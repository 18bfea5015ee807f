//! The `monoruby` crate as a Rust program uses it.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use monoruby::{Error, Object, Ruby, Status};

fn failure<T: std::fmt::Debug>(outcome: Result<T, Error>) -> String {
    let error = outcome.unwrap_err();
    format!("{}: {}", error.class(), error.message())
}

#[test]
fn values_convert_both_ways() -> Result<(), Error> {
    let mut ruby = Ruby::new()?;
    let sent = (u64::MAX, -1.5, "é", vec![Some(true), None], HashMap::from([("a", (1, ()))]));
    let shown: String = ruby.call(sent, "inspect", ())?;
    assert_eq!(shown, r#"[18446744073709551615, -1.5, "é", [true, nil], {"a" => [1, nil]}]"#);

    let table: HashMap<String, Vec<Option<f64>>> = ruby.eval("{a: [1, nil, 0.5r]}")?;
    assert_eq!(table, HashMap::from([("a".into(), vec![Some(1.0), None, Some(0.5)])]));
    assert_eq!(ruby.eval::<String>(r#""\xE9".dup.force_encoding("ISO-8859-1")"#)?, "é");
    assert!(ruby.call::<bool>(7, "equal?", (7_usize,))?);
    Ok(())
}

#[test]
fn a_value_that_does_not_fit_is_an_error() -> Result<(), Error> {
    let mut ruby = Ruby::new()?;
    assert_eq!(failure(ruby.eval::<i64>("'1'")), "TypeError: no implicit conversion of String into Integer");
    assert_eq!(failure(ruby.eval::<u8>("256")), "RangeError: integer out of range of u8");
    assert_eq!(failure(ruby.eval::<String>(r#""\xFF""#)), "ArgumentError: invalid byte sequence in UTF-8");
    Ok(())
}

#[test]
fn exceptions_are_reported_and_the_interpreter_goes_on() -> Result<(), Error> {
    let mut ruby = Ruby::new()?;
    let error = ruby.eval::<()>("kept = 5\ndef fail_now = raise(IOError, 'no')\nfail_now").unwrap_err();
    assert_eq!(error.to_string(), "(eval):2:in 'Object#fail_now': no (IOError)");
    assert_eq!(ruby.eval::<()>("1 +").unwrap_err().class(), "SyntaxError");
    assert_eq!(failure(ruby.eval::<()>("def deep = deep; deep")), "SystemStackError: stack level too deep");
    assert_eq!(failure(ruby.eval::<()>("exit")), "SystemExit: exit");
    assert_eq!(ruby.eval::<(i64, Option<bool>)>("[kept, $!]")?, (5, None));
    Ok(())
}

#[test]
fn closures_are_methods() -> Result<(), Error> {
    let mut ruby = Ruby::new()?;
    let calls = Rc::new(Cell::new(0));
    let counter = calls.clone();
    ruby.define_function("add", move |_, (left, right): (i64, i64)| {
        counter.set(counter.get() + 1);
        Ok(left + right)
    })?;
    assert_eq!(ruby.eval::<i64>("(1..20_000).inject { add(_1, _2) }")?, 200_010_000);
    assert_eq!(calls.get(), 19_999);
    assert_eq!(failure(ruby.eval::<()>("add(1)")), "ArgumentError: wrong number of arguments (given 1, expected 2)");

    let string: Object = ruby.eval("String")?;
    ruby.define_method(&string, "each_word", |ruby, this: String, (block,): (Object,)| {
        this.split(' ').map(|word| ruby.call(&block, "call", (word,))).collect::<Result<Vec<Object>, _>>()
    })?;
    assert_eq!(ruby.eval::<Vec<usize>>("'a bcd'.each_word(&:size)")?, [1, 3]);
    assert!(ruby.eval::<bool>("error = IOError.new; ('a'.each_word { raise error } rescue $!).equal?(error)")?);
    assert_eq!(ruby.eval::<()>("catch(:out) { 'a'.each_word { throw :out } }").unwrap_err().class(), "LocalJumpError");
    Ok(())
}

#[test]
fn a_panic_becomes_an_exception() -> Result<(), Error> {
    let mut ruby = Ruby::new()?;
    ruby.define_function("give_up", |_, (): ()| -> Result<(), Error> { panic!("too hard") })?;
    assert_eq!(ruby.eval::<String>("give_up rescue $!.message")?, "Rust code panicked: too hard");
    Ok(())
}

#[test]
fn handles_keep_objects_alive_and_belong_to_one_interpreter() -> Result<(), Error> {
    let mut ruby = Ruby::new()?;
    let kept: Vec<Object> = ruby.eval("Array.new(500) { 'item ' * 20 + it.to_s }")?;
    ruby.eval::<()>("3.times { GC.start; Array.new(1000) { 'other' * 21 } }")?;
    for (index, object) in kept.iter().enumerate() {
        assert_eq!(ruby.convert::<String>(object)?, "item ".repeat(20) + &index.to_string());
    }
    let refused = Ruby::new()?.convert::<String>(&kept[0]);
    assert_eq!(failure(refused), "ArgumentError: the object belongs to another interpreter");
    Ok(())
}

#[test]
fn fibers_threads_and_exit_hooks_outlast_a_call() -> Result<(), Error> {
    let mut ruby = Ruby::new()?;
    let numbers: Object = ruby.eval("at_exit { exit 3 }; (1..).each")?;
    assert_eq!([ruby.call::<i64>(&numbers, "next", ())?, ruby.call(&numbers, "next", ())?], [1, 2]);
    ruby.eval::<()>("queue = Queue.new; doubler = Thread.new { queue.pop * 2 }; Thread.pass")?;
    assert_eq!(ruby.eval::<i64>("queue << 21; doubler.value")?, 42);
    assert_eq!(ruby.finish(), Status::Code(3));
    Ok(())
}
