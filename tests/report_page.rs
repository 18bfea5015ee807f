//! The page that `--jit-report` writes, in headless Chromium: `cargo test --test report_page`.

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use harness::Ruby;
use serde_json::Value;
use tempfile::TempDir;

const CHROMIUM_FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --window-size=1400,900 --user-data-dir=profile --dump-dom";

/// Opens the report of `program`, and gives the value of the JavaScript expression `steps`.
fn in_report(program: &str, steps: &str) -> Value {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("report.html");
    std::fs::write(folder.path().join("main.rb"), program).unwrap();
    let mut ruby = Ruby::under_test(option_env!("CARGO_BIN_EXE_monoruby")).unwrap().command();
    assert!(ruby.args(["--jit-report=report.html", "main.rb"]).current_dir(&folder).status().unwrap().success());
    let driver = format!(
        "<script>
        const all = (selector) => [...document.querySelectorAll(selector)];
        const texts = (selector) => all(selector).map((it) => it.textContent);
        const click = (selector, text) => all(selector).find((it) => it.textContent.includes(text)).click();
        document.title = JSON.stringify({steps}).replace(/[<>&]/g, (it) => `\\\\u00${{it.charCodeAt().toString(16)}}`);
        </script>"
    );
    std::fs::write(&path, std::fs::read_to_string(&path).unwrap() + &driver).unwrap();
    // Chromium refuses to start as root with its sandbox.
    let as_root = (path.metadata().unwrap().uid() == 0).then_some("--no-sandbox");
    let mut chromium = Command::new("chromium");
    chromium.args(CHROMIUM_FLAGS.split_whitespace()).args(as_root).arg(&path).current_dir(&folder);
    let page = String::from_utf8(chromium.output().expect("chromium is on PATH").stdout).unwrap();
    let title = page.split_once("<title>").unwrap().1.split_once("</title>").unwrap().0;
    serde_json::from_str(title).expect("the steps ran to their end")
}

#[track_caller]
fn assert_has(texts: &Value, part: &str) {
    assert!(texts.as_array().unwrap().iter().any(|text| text.as_str().unwrap().contains(part)), "{part}: {texts}");
}

#[test]
fn choosing_a_line_highlights_its_instructions() {
    let program = "\
def mix(left, right)
  product = left * right
  product ^ right
end
5000.times { |n| mix(n, n) }
# </script><!--<script><img src=x onerror=alert(1)>
3.times { mix(2**80, 1) }
";
    let seen = in_report(
        program,
        "{ problems: texts('#problems .row'), red: texts('#source .red'), source: texts('#source .row'),
           images: all('img').length, product: texts('#ir .chosen'), productCode: texts('#asm .chosen'),
           xor: (click('#source .row', 'product ^'), texts('#ir .chosen')), xorCode: texts('#asm .chosen'),
           back: (click('#asm .row', 'mul'), texts('#source .chosen')) }",
    );
    let cause = "receiver was a big Integer, expected Integer";
    assert_eq!(seen["problems"][0], format!("3exit{cause}Object#mix at main.rb:2:18"));
    assert_has(&seen["red"], &format!("product = left * right3 × {cause}"));
    assert_has(&seen["source"], "# </script><!--<script><img src=x onerror=alert(1)>");
    assert_eq!(seen["images"], 0);
    assert_has(&seen["product"], "Mul");
    assert_has(&seen["productCode"], "mul");
    assert_has(&seen["xor"], "Xor");
    assert!(!seen["xorCode"][0].is_null() && !seen["xorCode"].to_string().contains("mul"), "{seen}");
    assert_has(&seen["back"], "left * right");
}

#[test]
fn a_site_is_found_among_thousands_of_statements_on_one_line() {
    let program = r#"
        eval "def long(n, it); #{'n ^= n >> 1; ' * 2500}it.size; #{'n ^= n >> 2; ' * 500}end"
        kinds = Array.new(20) { Class.new { def size = 1 }.new }
        100_000.times { |n| long(n, kinds[n % 20]) }"#;
    let seen = in_report(
        program,
        "{ problems: texts('#problems .row'), drawn: all('.row').length,
           chosen: (click('#problems .row', 'generic call of size'), texts('#source .chosen')), ir: texts('#ir .chosen') }",
    );
    assert_has(&seen["problems"], ":1:32521");
    assert_has(&seen["chosen"], "1:32517 it.size;");
    assert_has(&seen["ir"], "# size");
    assert!(seen["drawn"].as_u64().unwrap() < 300, "{seen}");
}
