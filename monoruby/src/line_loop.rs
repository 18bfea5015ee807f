//! `-n` and `-p`: writing a `while gets` loop around the program.

use std::io;
use std::ops::Range;

use ruby_prism::{CommandLineFlag, Location, Version};

use crate::options::LineLoop;

/// Enough for the deepest nesting that Prism accepts.
pub const PARSER_STACK: usize = 64 << 20;

/// Where the parts of a program's text are.
struct Outline {
    /// From the first statement, so that magic comments stay in front, up to any `__END__`.
    body: Range<usize>,
    /// `BEGIN` blocks, which must stay at the top level.
    begin_blocks: Vec<Range<usize>>,
}

/// Text with a syntax error is left as it is, for the compiler to report.
pub fn wrap(text: Vec<u8>, line_loop: LineLoop, encoding: Option<&str>) -> io::Result<Vec<u8>> {
    let outline = std::thread::scope(|scope| {
        let parser = std::thread::Builder::new().stack_size(PARSER_STACK);
        let parser = parser.spawn_scoped(scope, || outline(&text, encoding))?;
        io::Result::Ok(parser.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })?;
    let Some(Outline { body, begin_blocks }) = outline else { return Ok(text) };

    let mut wrapped = text[..body.start].to_vec();
    let mut statements = Vec::<u8>::new();
    let mut copied = body.start;
    for block in begin_blocks {
        wrapped.extend([&text[block.clone()], b";"].concat());
        statements.extend(&text[copied..block.start]);
        copied = block.end;
    }
    statements.extend(&text[copied..body.end]);

    wrapped.extend(if line_loop.chomps { "while gets(chomp: true);" } else { "while gets();" }.bytes());
    wrapped.extend(if line_loop.splits { "$F = $_.split;" } else { "" }.bytes());
    wrapped.extend(statements);
    wrapped.extend(if line_loop.prints { "\n;print($_) end\n" } else { "\n;end\n" }.bytes());
    wrapped.extend(&text[body.end..]);
    Ok(wrapped)
}

fn outline(text: &[u8], encoding: Option<&str>) -> Option<Outline> {
    // With this flag Prism allows `next` and `break` at the top level, and puts the statements inside a loop.
    let options = ruby_prism::Options::default().version(Version::CRuby4_0).command_line(vec![CommandLineFlag::N]);
    let options = options.encoding(encoding.unwrap_or("UTF-8")).build();
    let parsed = Some(ruby_prism::parse_with_options(text, &options)).filter(|parsed| !parsed.is_failure())?;
    let range = |location: Location| location.start() as usize..location.end() as usize;
    let line_loop = parsed.node().as_program_node()?.statements().body().iter().next()?.as_while_node()?;
    let statements: Vec<_> = line_loop.statements().map(|it| it.body().iter().collect()).unwrap_or_default();
    let begin_blocks = statements.iter().filter(|it| it.as_pre_execution_node().is_some());
    let end = parsed.data_loc().map_or(text.len(), |data| range(data).start);
    let start = statements.first().map_or(0, |first| range(first.location()).start);
    Some(Outline { body: start..end, begin_blocks: begin_blocks.map(|it| range(it.location())).collect() })
}
