//! `\p{Age=…}`, which Oniguruma has no tables for.

use std::fmt::Write;

use regex_syntax::hir::{Class, HirKind};
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// The characters that a version of Unicode has assigned, as the inside of a character class.
pub(super) fn class_members(version: &str) -> Option<String> {
    let (major, minor) = version.split_once('.')?;
    let (major, minor): (u64, u64) = (major.parse().ok()?, minor.parse().ok()?);
    let (latest_major, latest_minor, _) = unicode_properties::UNICODE_VERSION;
    let ranges = if (major, minor) == (latest_major, latest_minor) {
        // `regex-syntax` is a version behind.
        let is_noncharacter = |code: u32| code & 0xfffe == 0xfffe || (0xfdd0..=0xfdef).contains(&code);
        let is_assigned =
            |it: &char| it.general_category() != GeneralCategory::Unassigned || is_noncharacter(*it as u32);
        let assigned: Vec<u32> = ('\0'..=char::MAX).filter(is_assigned).map(u32::from).collect();
        assigned.chunk_by(|one, next| one + 1 == *next).map(|run| (run[0], run[run.len() - 1])).collect()
    } else {
        let pattern = regex_syntax::parse(&format!(r"\p{{Age=V{major}_{minor}}}")).ok()?;
        let HirKind::Class(Class::Unicode(class)) = pattern.kind() else { return None };
        class.ranges().iter().map(|range| (range.start().into(), range.end().into())).collect::<Vec<(u32, u32)>>()
    };
    // Oniguruma negates a nested class wrongly if one range runs from 0 to past ASCII.
    let mut members = String::from(r"\x{0}-\x{7f}");
    ranges
        .into_iter()
        .map(|(first, last)| (first.max(0x80), last))
        .try_for_each(|(first, last)| write!(members, r"\x{{{first:x}}}-\x{{{last:x}}}"))
        .ok()?;
    Some(members)
}
