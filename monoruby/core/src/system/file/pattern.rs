//! Shell patterns, for `File.fnmatch` and `Dir.glob`.

use monoruby_vm::{RString, Result, Value, Vm, ruby_method};

use crate::system::os::{FilePath, Int};

pub const NO_ESCAPE: i32 = 1;
pub const PATHNAME: i32 = 2;
pub const DOT_MATCH: i32 = 4;
pub const CASE_FOLD: i32 = 8;
pub const BRACES: i32 = 16;

#[derive(Clone, Copy)]
pub struct Flags(pub i32);

impl Flags {
    pub fn has(self, flag: i32) -> bool {
        self.0 & flag != 0
    }

    /// The character at the start of `pattern`, past any backslash, and the rest.
    fn literal(self, pattern: &[char]) -> Option<(char, &[char])> {
        match pattern {
            ['\\', escaped, rest @ ..] if !self.has(NO_ESCAPE) => Some((*escaped, rest)),
            _ => pattern.split_first().map(|(first, rest)| (*first, rest)),
        }
    }

    fn is_within(self, letter: char, low: char, high: char) -> bool {
        let within = |letter| letter == low || letter == high || (low..=high).contains(&letter);
        within(letter) || self.has(CASE_FOLD) && letter.to_lowercase().chain(letter.to_uppercase()).any(within)
    }

    /// The rest of the pattern, if its first item matches `letter`.
    fn match_one(self, pattern: &[char], letter: char) -> Option<&[char]> {
        let (negated, mut set) = match pattern {
            ['?', rest @ ..] => return Some(rest),
            ['[', '!' | '^', set @ ..] => (true, set),
            ['[', set @ ..] => (false, set),
            _ => return self.literal(pattern).filter(|it| self.is_within(letter, it.0, it.0)).map(|it| it.1),
        };
        let mut found = false;
        while *set.first()? != ']' {
            let (low, rest) = self.literal(set)?;
            let high;
            (high, set) = match rest {
                ['-', range @ ..] if range.first() != Some(&']') => self.literal(range)?,
                _ => (low, rest),
            };
            found |= self.is_within(letter, low, high);
        }
        (found != negated).then_some(&set[1..])
    }

    /// Matches with no regard for slashes. Only the last `*` needs to be tried again, so this is never exponential.
    pub fn matches_name(self, pattern: &str, name: &str) -> bool {
        let (pattern, name): (Vec<_>, Vec<_>) = (pattern.chars().collect(), name.chars().collect());
        let (mut pattern, mut name) = (&pattern[..], &name[..]);
        if !self.has(DOT_MATCH) && name.first() == Some(&'.') && self.literal(pattern).is_none_or(|it| it.0 != '.') {
            return false;
        }
        let mut last_star = None;
        loop {
            if let ['*', rest @ ..] = pattern {
                (pattern, last_star) = (rest, Some((rest, name)));
            } else if let Some(rest) = name.first().and_then(|&letter| self.match_one(pattern, letter)) {
                (pattern, name) = (rest, &name[1..]);
            } else if pattern.is_empty() && name.is_empty() {
                return true;
            } else if let Some((after_star, [_, shorter @ ..])) = last_star {
                (pattern, name, last_star) = (after_star, shorter, Some((after_star, shorter)));
            } else {
                return false;
            }
        }
    }

    fn matches_path(self, pattern: &str, path: &str) -> bool {
        let (patterns, names): (Vec<_>, Vec<_>) = (pattern.split('/').collect(), path.split('/').collect());
        // Entry `n` says whether the patterns so far can match exactly `n` names.
        let mut reached: Vec<_> = (0..=names.len()).map(|count| count == 0).collect();
        for (index, &pattern) in patterns.iter().enumerate() {
            if pattern == "**" && index + 1 < patterns.len() {
                (0..names.len()).for_each(|at| reached[at + 1] |= reached[at] && self.matches_name("*", names[at]));
            } else {
                (0..names.len())
                    .rev()
                    .for_each(|at| reached[at + 1] = reached[at] && self.matches_name(pattern, names[at]));
                reached[0] = false;
            }
        }
        reached[names.len()]
    }

    /// The patterns that `{a,b}` stands for, in order.
    pub fn expand_braces(self, pattern: String) -> impl Iterator<Item = String> {
        // One at a time, since each group may multiply their number.
        let mut pending = vec![pattern];
        std::iter::from_fn(move || {
            loop {
                let pattern = pending.pop()?;
                let Some(marks) = self.first_braces(&pattern) else { return Some(pattern) };
                let (before, after) = (&pattern[..marks[0]], &pattern[marks[marks.len() - 1] + 1..]);
                pending.extend(marks.windows(2).rev().map(|it| [before, &pattern[it[0] + 1..it[1]], after].concat()));
            }
        })
    }

    /// Where the first group opens, where its commas are, and where it closes.
    fn first_braces(self, pattern: &str) -> Option<Vec<usize>> {
        let (mut marks, mut depth, mut bytes) = (Vec::new(), 0, pattern.bytes().enumerate());
        while let Some((at, byte)) = bytes.next() {
            if matches!((byte, depth), (b'{', 0) | (b',' | b'}', 1)) {
                marks.push(at);
            }
            match byte {
                b'\\' if !self.has(NO_ESCAPE) => drop(bytes.next()),
                b'{' => depth += 1,
                b'}' if depth == 1 => return Some(marks),
                b'}' if depth > 1 => depth -= 1,
                _ => {}
            }
        }
        None
    }
}

#[ruby_method("File", "fnmatch", "fnmatch?", singleton)]
fn fnmatch(vm: &mut Vm, _this: Value, pattern: RString, path: FilePath, flags: Option<Int>) -> Result<bool> {
    let (flags, pattern, path) =
        (Flags(flags.map_or(0, |it| it.0)), pattern.to_string_lossy(), path.0.to_string_lossy());
    let matches = if flags.has(PATHNAME) { Flags::matches_path } else { Flags::matches_name };
    if !flags.has(BRACES) {
        return Ok(matches(flags, &pattern, &path));
    }
    for pattern in flags.expand_braces(pattern) {
        if matches(flags, &pattern, &path) {
            return Ok(true);
        }
        vm.poll()?;
    }
    Ok(false)
}
