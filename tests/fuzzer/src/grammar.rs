//! Reads the rules in `grammar/`. `docs/testing.md` describes their notation.

use std::collections::BTreeMap;
use std::sync::LazyLock;

const FILES: [&str; 3] = [
    include_str!("../grammar/program.txt"),
    include_str!("../grammar/statements.txt"),
    include_str!("../grammar/expressions.txt"),
];

/// A form's weight stands to the left of this column, and its Ruby text starts here.
const TEXT_COLUMN: usize = 8;

pub static RULES: LazyLock<BTreeMap<&str, Rule>> = LazyLock::new(|| FILES.into_iter().flat_map(parse).collect());

#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    /// What the shrinker tries in place of any form of this rule.
    pub simplest: Vec<&'static str>,
    pub forms: Vec<Form>,
}

#[derive(Debug)]
pub struct Form {
    pub weight: u32,
    /// Whether this form ends the rule's recursion.
    pub is_leaf: bool,
    /// Ruby text with holes between backticks.
    pub template: String,
}

fn parse(file: &'static str) -> Vec<(&'static str, Rule)> {
    let mut rules: Vec<Rule> = Vec::new();
    for line in file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if !line.starts_with(' ') {
            let (name, simplest) = line.split_once(':').unwrap_or_else(|| panic!("not a rule's heading: {line}"));
            let simplest = simplest.split('|').map(str::trim).filter(|text| !text.is_empty()).collect();
            rules.push(Rule { name, simplest, forms: Vec::new() });
            continue;
        }
        let forms = &mut rules.last_mut().expect("a grammar file starts with a rule's heading").forms;
        let (margin, text) = line.split_at(TEXT_COLUMN);
        match margin.trim() {
            "" => forms.last_mut().expect("a rule's first form has a weight").template.extend(["\n", text]),
            margin => {
                let weight = margin.trim_end_matches('.').parse().unwrap_or_else(|_| panic!("bad weight: {line}"));
                forms.push(Form { weight, is_leaf: margin.ends_with('.'), template: text.to_owned() });
            }
        }
    }
    rules.into_iter().map(|rule| (rule.name, rule)).collect()
}
