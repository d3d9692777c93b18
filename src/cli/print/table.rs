//! This module lines up rows of text in columns.

use crate::text::printable;

/// One long cell must not push a whole column off the screen, so none is padded beyond this.
const MAX_COLUMN_WIDTH: usize = 70;

/// Returns one line for each row, with the columns lined up and the cells made printable.
pub fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let rows: Vec<[String; N]> = rows
        .iter()
        .map(|row| row.each_ref().map(|cell| printable(cell)))
        .collect();

    let mut widths = [0; N];
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().clamp(*width, MAX_COLUMN_WIDTH);
        }
    }

    let mut text = String::new();
    for row in &rows {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(widths) {
            line += &format!("{cell:width$}  ");
        }
        text += line.trim_end();
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(rows: &[[&str; 2]]) -> String {
        let rows: Vec<_> = rows.iter().map(|row| row.map(str::to_owned)).collect();
        table(&rows)
    }

    #[test]
    fn columns_are_measured_in_characters_and_lines_end_without_spaces() {
        assert_eq!(render(&[["été", "1"], ["a", ""]]), "été  1\na\n");
        assert_eq!(render(&[["a", "1"], ["long", "2"]]), "a     1\nlong  2\n");
    }

    #[test]
    fn a_very_long_cell_does_not_widen_its_column_without_limit() {
        let long = "x".repeat(200);

        let text = render(&[[&long, "1"], ["a", "2"]]);

        let second_row = text.lines().nth(1).unwrap();
        assert_eq!(second_row.len(), MAX_COLUMN_WIDTH + "  2".len());
    }

    #[test]
    fn a_cell_cannot_start_a_line_of_its_own() {
        assert_eq!(render(&[["a\nb", "c"]]).lines().count(), 1);
    }
}
