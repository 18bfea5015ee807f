//! Telling an entry that needs more lines from one that is whole, or wrong beyond repair.

use ruby_prism::{Options, Scope, Version};

/// What Prism's messages say when the text ran out.
const RAN_OUT: [&str; 4] = ["unexpected end-of-input", "end of file", "unterminated", "end of the file"];

/// The locals decide, for one, whether `width /2` starts a regexp.
pub fn is_incomplete(entry: &str, locals: &[String]) -> bool {
    let text = format!("{entry}\n");
    let scope = Scope::default().locals(locals.iter().map(|name| name.as_bytes().to_vec()).collect());
    let options = Options::default().version(Version::CRuby4_0).scopes(vec![scope]).build();
    let parsed = ruby_prism::parse_with_options(text.as_bytes(), &options);
    let end = entry.trim_end().len();
    let mut expects_more = false;
    for error in parsed.errors() {
        let message = String::from_utf8_lossy(error.message());
        if RAN_OUT.iter().any(|words| message.contains(words)) || error.location().start() as usize >= end {
            return true;
        }
        if message.starts_with("unexpected") {
            return false;
        }
        expects_more |= message.starts_with("expected");
    }
    let ends_in_comment = parsed.comments().any(|comment| comment.location().end() as usize >= end);
    expects_more || entry.ends_with('\\') && !ends_in_comment
}

#[cfg(test)]
mod tests {
    use super::is_incomplete;

    #[test]
    fn open_constructs_ask_for_more() {
        #[rustfmt::skip]
        let entries = [
            "def f", "class A\n  def f\n  end", "if x", "[1,", "{a: 1,", "{", "f(1,", "f(", "(1", "1 +", "x =", "a.",
            "a &&", "\"text", "\"#{", "%w[a", "/a", "<<~TEXT\n  a", "3.times do |i|", "3.times {", "case 1", "begin",
            "case 1\nin", "1 \\", "=begin", "-> {", "a ? b :", "[1", "while true", "def f = ",
        ];
        entries.iter().for_each(|entry| assert!(is_incomplete(entry, &[]), "{entry}"));
    }

    #[test]
    fn whole_and_hopeless_entries_do_not() {
        let entries = ["", "1", "def f\nend", "<<~A\nA", "1 # \\", "end", "1 )", "[1 }", "def f\n)", "1 = 2", "1 2"];
        entries.iter().for_each(|entry| assert!(!is_incomplete(entry, &[]), "{entry}"));
    }

    #[test]
    fn a_local_is_divided_where_a_method_takes_a_regexp() {
        assert!(is_incomplete("width /2", &[]));
        assert!(!is_incomplete("width /2", &["width".into()]));
    }
}
