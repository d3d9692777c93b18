//! Finds the code inside pages and components.

use std::ops::Range;

use super::scan;
use crate::analysis::imports::javascript::summary::Summary;

/// Reads HTML, or a component of Vue, Svelte or Astro, with a reader for each kind of script.
pub fn markup(text: &str, jsx: fn(&str) -> Summary, typescript: fn(&str) -> Summary) -> Summary {
    let mut summary = scan::source_attributes(text);
    let mut blocks = Vec::from_iter(frontmatter(text));
    blocks.extend(script_blocks(text, blocks.first().map_or(0, |it| it.end)));

    let mut markup_start = 0;
    for block in blocks {
        read_template(&mut summary, text, markup_start..block.start);

        // Which of the two a block holds is not always declared.
        let code = &text[block.clone()];
        let mut found = typescript(code);
        if found.is_unparsed {
            found = jsx(code);
        }
        // A block may hold JSON, a shader or a server's template, and the search finds any import.
        found.is_unparsed = false;

        summary.absorb(found, block.start);
        markup_start = block.end;
    }
    read_template(&mut summary, text, markup_start..text.len());
    summary
}

/// Reads the imports of a page of Markdown or MDX, without those in its examples.
pub fn markdown(text: &str) -> Summary {
    let mut summary = Summary::default();
    if !text.contains("import ") && !text.contains("require(") {
        return summary;
    }

    let mut is_example = false;
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let content = line.trim_start();
        if content.starts_with("```") || content.starts_with("~~~") {
            // Docusaurus runs the code in a fence that has this label.
            is_example = !is_example && !content.contains("mdx-code-block");
        } else if !is_example && is_code(content) {
            summary.absorb(scan::imports(line), start);
        }
        start += line.len();
    }
    summary
}

fn is_code(line: &str) -> bool {
    let starts = ["import ", "export ", "} from "];
    starts.iter().any(|start| line.starts_with(start)) || line.contains("{require(")
}

/// Reads markup, whose expressions and styles may import too.
fn read_template(summary: &mut Summary, text: &str, part: Range<usize>) {
    let template = &text[part.clone()];
    if template.contains("import(") || template.contains("require(") {
        summary.absorb(scan::imports(template), part.start);
    }
    summary.absorb(scan::stylesheet(template), part.start);
}

/// Returns where the code between the `---` lines of an Astro component is.
fn frontmatter(text: &str) -> Option<Range<usize>> {
    let rest = text.trim_start().strip_prefix("---")?;
    let start = text.len() - rest.len();
    Some(start..start + rest.find("\n---")?)
}

/// Returns where the content of each `<script>` after byte `from` is.
fn script_blocks(text: &str, mut from: usize) -> Vec<Range<usize>> {
    let lower = text.to_ascii_lowercase();
    let find = |needle: &str, from: usize| Some(from + lower[from..].find(needle)?);

    let mut blocks = Vec::new();
    while let Some(tag) = find("<script", from)
        && let Some(length) = tag_length(&text[tag..])
        && let Some(end) = find("</script", tag + length)
    {
        blocks.push(tag + length..end);
        from = end;
    }
    blocks
}

/// Returns the length of the tag that `text` starts with. A value such as `"T<U>"` does not end it.
fn tag_length(text: &str) -> Option<usize> {
    let mut quote = None;
    for (index, byte) in text.bytes().enumerate() {
        match (quote, byte) {
            (None, b'>') => return Some(index + 1),
            (None, b'"' | b'\'') => quote = Some(byte),
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
    }
    None
}
