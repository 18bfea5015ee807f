//! CRuby's option syntax, in which each letter has its own rule for where its value ends: `-0777ne`, `-Kuw`, `-i.bak`.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;

use super::{Failure, Options, Separator, WarningSwitch};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    CommandLine,
    Environment,
    Shebang,
}

const LETTERS_IN_RUBYOPT: &[u8] = b"dEIKrUvwW";
const CATEGORIES: [&str; 4] = ["deprecated", "experimental", "performance", "strict_unused_block"];
/// CRuby's features that have no counterpart to switch here.
const INERT_FEATURES: [&str; 5] = ["error-highlight", "syntax-suggest", "jit", "yjit", "zjit"];

type Words<'a> = &'a mut dyn Iterator<Item = OsString>;

impl Options {
    /// Takes in the leading options, and returns the words after them.
    pub(super) fn scan(
        &mut self,
        mut words: impl Iterator<Item = OsString>,
        origin: Origin,
    ) -> Result<Vec<OsString>, Failure> {
        while let Some(word) = words.next() {
            let mut letters = match word.as_bytes() {
                b"--" => break,
                [b'-', b'-', ..] => {
                    self.long_option(&word, &mut words, origin)?;
                    continue;
                }
                [b'-', letters @ ..] if !letters.is_empty() => letters,
                letters if origin == Origin::Environment => letters.strip_prefix(b"-").unwrap_or(letters),
                _ => return Ok(std::iter::once(word).chain(words).collect()),
            };
            while let Some(&letter) = letters.split_off_first() {
                if origin == Origin::Environment && !LETTERS_IN_RUBYOPT.contains(&letter) {
                    return Err(runtime_error(format!("invalid switch in RUBYOPT: -{}", letter.escape_ascii())));
                }
                self.short_option(letter, &mut letters, &mut words)?;
            }
        }
        Ok(words.collect())
    }

    /// `rest` is what follows the letter in its word. The option takes its value off the front.
    fn short_option(&mut self, letter: u8, rest: &mut &[u8], words: Words) -> Result<(), Failure> {
        let mut value = |rest: &mut &[u8]| {
            let attached = Some(take_all(rest)).filter(|value| !value.is_empty());
            attached.or_else(|| words.next()).ok_or_else(|| missing_argument(&format!("-{}", char::from(letter))))
        };
        match letter {
            b'a' => self.switches.splits = true,
            b'c' => self.check_only = true,
            b'C' | b'X' => change_folder(&value(rest)?)?,
            b'd' => self.set_debug(),
            b'e' => self.lines.push(value(rest)?),
            b'E' => self.set_encodings("-E", &value(rest)?.to_string_lossy())?,
            b'F' => self.field_pattern = Some(take_all(rest)).filter(|pattern| !pattern.is_empty()),
            b'h' => self.own_words.push("--help".into()),
            b'i' => self.backup_extension = Some(take_all(rest)),
            b'I' => self.load_path.extend(std::env::split_paths(&value(rest)?)),
            b'K' => self.source_encoding = rest.split_off_first().and_then(kanji_code).or(self.source_encoding),
            b'l' => {
                self.switches.chomps = true;
                self.output_separator = self.line_separator.or(Some(Separator::Byte(b'\n')));
            }
            b'n' => self.switches.loops = true,
            b'p' => (self.switches.loops, self.switches.prints) = (true, true),
            b'r' => self.libraries.push(value(rest)?),
            b's' => self.switches_in_arguments = true,
            b'S' => self.search_path = true,
            b'U' => self.set_encodings("-U", ":UTF-8")?,
            b'v' => {
                self.prints_version = true;
                self.set_verbose();
            }
            b'w' => self.warnings.push(WarningSwitch::Level(2)),
            b'W' if rest.starts_with(b":") => self.set_category(&take_all(rest).to_string_lossy()[1..]),
            b'W' => self.warnings.push(WarningSwitch::Level(take_octal(rest, 1).unwrap_or(2))),
            b'x' => {
                self.embedded = true;
                if !rest.is_empty() {
                    change_folder(&take_all(rest))?;
                }
            }
            b'0' => {
                self.line_separator = Some(match take_octal(rest, 3) {
                    None => Separator::Byte(0),
                    Some(0) => Separator::Paragraph,
                    Some(code) => u8::try_from(code).map_or(Separator::WholeFile, Separator::Byte),
                });
            }
            _ => return Err(invalid_option(&format!("-{}", letter.escape_ascii()))),
        }
        Ok(())
    }

    fn long_option(&mut self, word: &OsStr, words: Words, origin: Origin) -> Result<(), Failure> {
        let text = word.to_string_lossy();
        let (name, attached) = text.split_once('=').map_or((&*text, None), |(name, value)| (name, Some(value)));
        let mut value = || {
            let value = attached.map(str::to_owned).or_else(|| Some(words.next()?.to_string_lossy().into_owned()));
            value.ok_or_else(|| missing_argument(name))
        };
        match name {
            "--help" | "--version" if origin == Origin::Environment => {
                return Err(runtime_error(format!("invalid switch in RUBYOPT: {name}")));
            }
            "--version" => (self.prints_version, self.version_only) = (true, true),
            "--verbose" => self.set_verbose(),
            "--debug" => self.set_debug(),
            "--debug-frozen-string-literal" => self.debugs_literals = true,
            "--backtrace-limit" => {
                let limit = value()?.parse().ok().filter(|&limit| limit >= -1);
                self.backtrace_limit =
                    Some(limit.ok_or_else(|| runtime_error("wrong limit for backtrace length".into()))?);
            }
            "--encoding" => self.set_encodings(name, &value()?)?,
            "--external-encoding" => set_once(&mut self.external_encoding, "default_external", &value()?)?,
            "--internal-encoding" => set_once(&mut self.internal_encoding, "default_internal", &value()?)?,
            "--enable" | "--disable" => self.set_features(name, &value()?),
            "--jit" | "--yjit" | "--zjit" => {}
            "--jit-threshold" => self.own_words.push(format!("{name}={}", value()?).into()),
            "--help" | "--no-jit" => self.own_words.push(word.into()),
            _ => match name[2..].split_once('-') {
                Some(("jit", _)) => self.own_words.push(word.into()),
                Some(("yjit" | "zjit", _)) => {}
                Some((switch @ ("enable" | "disable"), features)) => {
                    self.set_features(&format!("--{switch}"), features)
                }
                _ => return Err(invalid_option(&text)),
            },
        }
        Ok(())
    }

    fn set_verbose(&mut self) {
        self.needs_named_program = true;
        self.warnings.push(WarningSwitch::Level(2));
    }

    fn set_debug(&mut self) {
        self.debug = true;
        self.warnings.push(WarningSwitch::Level(2));
    }

    fn set_category(&mut self, switch: &str) {
        let (name, on) = switch.strip_prefix("no-").map_or((switch, true), |name| (name, false));
        if CATEGORIES.contains(&name) {
            self.warnings.push(WarningSwitch::Category(name.into(), on));
        } else {
            warn(&format!("unknown warning category: '{name}'"));
        }
    }

    fn set_features(&mut self, switch: &str, features: &str) {
        let on = switch == "--enable";
        for feature in features.split(',') {
            match &*feature.to_ascii_lowercase().replace('_', "-") {
                "all" => self.set_features(switch, "gems,did-you-mean,rubyopt,frozen-string-literal"),
                "gems" | "gem" => self.uses_gems = Some(on),
                "did-you-mean" => self.suggests_names = Some(on),
                "rubyopt" => self.ignores_rubyopt = !on,
                "frozen-string-literal" => self.freezes_literals = Some(on),
                name if INERT_FEATURES.contains(&name) => {}
                _ => warn(&format!("unknown argument for {switch}: '{feature}'")),
            }
        }
    }

    fn set_encodings(&mut self, option: &str, names: &str) -> Result<(), Failure> {
        let mut names = names.splitn(3, ':');
        set_once(&mut self.external_encoding, "default_external", names.next().unwrap_or_default())?;
        set_once(&mut self.internal_encoding, "default_internal", names.next().unwrap_or_default())?;
        let extra = names.next().filter(|extra| !extra.is_empty());
        extra.map_or(Ok(()), |extra| Err(runtime_error(format!("extra argument for {option}: {extra}"))))
    }
}

fn set_once(encoding: &mut Option<String>, role: &str, name: &str) -> Result<(), Failure> {
    if name.is_empty() {
        return Ok(());
    }
    match encoding.get_or_insert_with(|| name.into()) {
        earlier if earlier.eq_ignore_ascii_case(name) => Ok(()),
        earlier => Err(runtime_error(format!("{role} already set to {earlier}"))),
    }
}

fn kanji_code(code: &u8) -> Option<&'static str> {
    match code.to_ascii_lowercase() {
        b'e' => Some("EUC-JP"),
        b's' => Some("Windows-31J"),
        b'u' => Some("UTF-8"),
        b'a' | b'n' => Some("ASCII-8BIT"),
        _ => None,
    }
}

fn change_folder(folder: &OsStr) -> Result<(), Failure> {
    std::env::set_current_dir(folder).map_err(|_| format!("Can't chdir to {} (fatal)", folder.display()))
}

fn take_all(rest: &mut &[u8]) -> OsString {
    os_string(std::mem::take(rest))
}

fn take_octal(rest: &mut &[u8], most_digits: usize) -> Option<u32> {
    let count = rest.iter().take(most_digits).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
    u32::from_str_radix(str::from_utf8(rest.split_off(..count)?).ok()?, 8).ok()
}

pub fn os_string(bytes: &[u8]) -> OsString {
    OsStr::from_bytes(bytes).into()
}

fn warn(message: &str) {
    _ = writeln!(std::io::stderr(), "monoruby: warning: {message}");
}

fn runtime_error(message: String) -> Failure {
    message + " (RuntimeError)"
}

fn invalid_option(option: &str) -> Failure {
    runtime_error(format!("invalid option {option}  (-h will show valid options)"))
}

fn missing_argument(option: &str) -> Failure {
    runtime_error(format!("missing argument for {option}"))
}
