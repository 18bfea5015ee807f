//! A shop whose prices are in Rust and whose rules are in Ruby: `cargo run --example pricing`.

use std::collections::BTreeMap;

use monoruby::{Error, Object, Ruby};

const RULES: &str = r#"
class Basket
  def initialize(counts) = @counts = counts

  # Every third of a kind is free.
  def total = @counts.sum { |item, count| price_of(item) * (count - count / 3) }
end
"#;

fn report() -> Result<Vec<String>, Error> {
    let prices = BTreeMap::from([("tea", 250), ("scone", 180)]);
    let mut ruby = Ruby::new()?;
    ruby.define_function("price_of", move |_, (item,): (String,)| {
        prices.get(&*item).copied().ok_or_else(|| Error::new("KeyError", format!("we sell no {item}")))
    })?;
    ruby.eval::<()>(RULES)?;

    let class: Object = ruby.eval("Basket")?;
    let mut lines = Vec::new();
    for counts in [BTreeMap::from([("tea", 3), ("scone", 1)]), BTreeMap::from([("coffee", 1)])] {
        let basket: Object = ruby.call(&class, "new", (counts,))?;
        lines.push(match ruby.call::<u32>(&basket, "total", ()) {
            Ok(pence) => format!("{pence} pence"),
            Err(error) => format!("{}: {}", error.class(), error.message()),
        });
    }
    Ok(lines)
}

fn main() -> Result<(), Error> {
    report().map(|lines| println!("{}", lines.join("\n")))
}

#[test]
fn prices_one_basket_and_refuses_the_other() {
    assert_eq!(report().unwrap(), ["680 pence", "KeyError: we sell no coffee"]);
}
