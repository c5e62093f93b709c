//! A terminal's screen as an SVG picture.

use std::fmt::Write;

/// In pixels, for a font of 13.
const CELL_WIDTH: usize = 8;
const LINE_HEIGHT: usize = 18;
const MARGIN: usize = 16;

/// `screen` has the few ANSI styles that stackmend uses. A long line goes on in the next row, as on a terminal.
pub fn svg(screen: &str, columns: usize) -> String {
    let rows = rows(&settled(screen), columns);
    let (width, height) = (
        columns * CELL_WIDTH + 2 * MARGIN,
        rows.len() * LINE_HEIGHT + 2 * MARGIN,
    );
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\">\n<rect width=\"100%\" height=\"100%\" rx=\"8\" \
         fill=\"#1c2128\"/>\n<g font-family=\"Menlo, Consolas, DejaVu Sans Mono, monospace\" \
         font-size=\"13\" fill=\"#cdd9e5\">\n"
    );
    for (at, row) in rows.iter().enumerate().filter(|(_, row)| !row.is_empty()) {
        write!(
            svg,
            "<text x=\"{MARGIN}\" y=\"{}\" xml:space=\"preserve\">",
            MARGIN + 13 + at * LINE_HEIGHT
        )
        .unwrap();
        for run in row.chunk_by(|one, next| one.0 == next.0) {
            let text: String = run.iter().map(|(_, c)| c).collect();
            let text = text
                .replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('>', "&gt;");
            write!(svg, "<tspan{}>{text}</tspan>", run[0].0).unwrap();
        }
        svg += "</text>\n";
    }
    svg + "</g>\n</svg>\n"
}

/// What stays of `screen` once menus and spinners have moved the cursor and cleared their lines.
fn settled(screen: &str) -> String {
    let parts = regex::Regex::new(r"\x1b\[(\d*)([ABK])|\x1b\[\?25[hl]|((?s).)").unwrap();
    let mut lines = vec![String::new()];
    let mut at = 0;
    for part in parts.captures_iter(screen) {
        let text = |group| part.get(group).map_or("", |it| it.as_str());
        let distance = text(1).parse().unwrap_or(1);
        match (text(2), text(3)) {
            ("A", _) => at -= distance,
            ("B", _) => at += distance,
            ("K", _) => lines[at].clear(),
            (_, "\n") => at += 1,
            (_, shown) => lines[at] += shown,
        }
        lines.resize(lines.len().max(at + 1), String::new());
    }
    lines.join("\n")
}

/// Each character with the attributes of its style.
fn rows(screen: &str, columns: usize) -> Vec<Vec<(&'static str, char)>> {
    let mut rows = vec![Vec::new()];
    let mut style = "";
    let mut chars = screen.trim_end().chars();
    while let Some(c) = chars.next() {
        match c {
            '\x1b' => {
                style = attributes(&chars.by_ref().take_while(|c| *c != 'm').collect::<String>())
            }
            '\n' => rows.push(Vec::new()),
            _ if rows.last().unwrap().len() == columns => rows.push(vec![(style, c)]),
            _ => rows.last_mut().unwrap().push((style, c)),
        }
    }
    rows
}

fn attributes(code: &str) -> &'static str {
    match code {
        "[0" => "",
        "[1" => " font-weight=\"bold\" fill=\"#ffffff\"",
        "[2" | "[38;5;8" => " fill=\"#909dab\"",
        "[31" => " fill=\"#ff938a\"",
        "[32" => " fill=\"#6bc46d\"",
        "[33" => " fill=\"#daaa3f\"",
        "[36" => " fill=\"#56d4dd\"",
        other => panic!("no style for `{other}`"),
    }
}
