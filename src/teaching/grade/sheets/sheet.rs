//! Reads a table however a spreadsheet or a person saved it, and writes it back.

use std::fmt::Display;

use astarte_lang::wording::printable_line;
use astarte_tangle::decode::{Decoded, Storage};

use super::cells;
use crate::system::files::text_of;

const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];
/// Excel's own limit.
const MOST_COLUMNS: usize = 16_384;
/// How many characters of a cell a message quotes.
const LONGEST_QUOTE: usize = 40;

pub type Row = Vec<String>;

/// Every cell as it was typed. Empty rows and any title are kept, so a row's index is its number less one.
#[derive(Clone)]
pub struct Sheet {
    pub rows: Vec<Row>,
    /// The index of the row that names the columns.
    pub header: usize,
    separator: u8,
    /// Whether the file starts with a line such as `sep=;`, which Excel obeys and does not show.
    declares_separator: bool,
    storage: Storage,
}

impl Sheet {
    pub fn new(header: Row) -> Self {
        Self {
            rows: vec![header],
            header: 0,
            separator: b',',
            declares_separator: false,
            storage: Storage::MARKED_UTF_8,
        }
    }

    /// The separator is the one with which `find_header` finds a header. If none does, this gives `None`.
    pub fn read(bytes: &[u8], find_header: impl Fn(&[Row]) -> Option<usize>) -> Result<Option<Self>, String> {
        let Decoded { text, storage, .. } = decode(bytes)?;
        let (declared, text) = take_declared_separator(&text);
        for separator in declared.into_iter().chain(SEPARATORS) {
            let (rows, ends_in_quotes) = split(text, separator);
            let Some(header) = find_header(&rows) else { continue };
            let sheet = Self { rows, header, separator, declares_separator: declared.is_some(), storage };
            if ends_in_quotes {
                let row = sheet.rows.len() - 1;
                return Err(format!(
                    "{}: a quotation mark is never closed",
                    place(row, sheet.rows[row].len() - 1)
                ));
            } else if sheet.width() > MOST_COLUMNS {
                return Err(format!("it has more than {MOST_COLUMNS} columns"));
            }
            return Ok(Some(sheet));
        }
        Ok(None)
    }

    pub fn headings(&self) -> &Row {
        &self.rows[self.header]
    }

    /// The first column with this heading, in any letter case or spacing.
    pub fn column(&self, heading: &str) -> Option<usize> {
        column_in(self.headings(), heading)
    }

    /// The indexes of the columns that have a heading.
    pub fn named_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.headings().len()).filter(|column| !cells::bare(&self.headings()[*column]).is_empty())
    }

    pub fn width(&self) -> usize {
        self.rows.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// The indexes of the rows below the header, but for those that are empty or repeat it.
    pub fn body(&self) -> impl Iterator<Item = usize> + Clone {
        (self.header + 1..self.rows.len())
            .filter(|row| !is_blank(&self.rows[*row]) && self.rows[*row] != *self.headings())
    }

    /// A cell beyond the end of its row is empty.
    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.rows[row].get(column).map_or("", String::as_str)
    }

    pub fn set(&mut self, row: usize, column: usize, text: String) {
        let row = &mut self.rows[row];
        row.resize(row.len().max(column + 1), String::new());
        row[column] = text;
    }

    /// Puts a column after every cell that there is, and gives its index.
    pub fn add_column(&mut self, heading: String) -> usize {
        let column = self.width();
        // Other programs expect rows of one length.
        Vec::from_iter(self.body()).into_iter().for_each(|row| self.set(row, column, String::new()));
        self.rename_column(column, heading);
        column
    }

    /// A copy of the header, as over a second section, is passed over only while it stays a copy.
    pub fn rename_column(&mut self, column: usize, heading: String) {
        let headers = Vec::from_iter((0..self.rows.len()).filter(|&row| self.rows[row] == *self.headings()));
        headers.into_iter().for_each(|row| self.set(row, column, heading.clone()));
    }

    /// Spreadsheets save with semicolons in just those countries that write a decimal comma.
    pub fn decimal_sign(&self) -> char {
        if self.separator == b';' { ',' } else { '.' }
    }

    pub fn number(&self, row: usize, column: usize) -> Result<Option<f64>, String> {
        cells::number(self.cell(row, column), self.decimal_sign())
            .map_err(|why| self.complaint(row, column, why))
    }

    /// As [`Self::number`], from a writer that never groups thousands, so that `5,000` is 5.
    pub fn ungrouped_number(&self, row: usize, column: usize) -> Result<Option<f64>, String> {
        let text = self.cell(row, column).replace([',', '٫'], ".");
        cells::number(&text, '.').map_err(|why| self.complaint(row, column, why))
    }

    /// A message that gives a cell's place and text, followed by `what_is_wrong`.
    pub fn complaint(&self, row: usize, column: usize, what_is_wrong: impl Display) -> String {
        format!("{}: {} {what_is_wrong}", place(row, column), quoted(self.cell(row, column)))
    }

    /// In a row typed by hand, a separator outside quotes moves each later cell into the wrong column.
    pub fn check_alignment(&self, row: usize) -> Result<(), String> {
        let width = self.headings().len();
        match self.rows[row].iter().skip(width).position(|cell| !cell.trim().is_empty()) {
            Some(extra) => Err(self.complaint(
                row,
                width + extra,
                format!(
                    "is past the last heading; put quotes around a cell that has {:?} in it",
                    self.separator as char
                ),
            )),
            None => Ok(()),
        }
    }

    /// The file, with the separator and the encoding that it came with.
    pub fn to_bytes(&self) -> Vec<u8> {
        let declaration = if self.declares_separator {
            format!("sep={}\r\n", self.separator as char)
        } else {
            String::new()
        };
        let text = declaration + &to_csv(&self.rows, self.separator);
        // Excel reads UTF-8 only after a byte order mark, and ignores that mark if a `sep=` line follows it.
        let storage = match self.storage.encoding == Storage::MARKED_UTF_8.encoding {
            true if self.declares_separator && !text.is_ascii() => Storage::UTF_16,
            true => Storage::MARKED_UTF_8,
            false => self.storage,
        };
        storage.encode(&text)
    }
}

pub fn decode(bytes: &[u8]) -> Result<Decoded, String> {
    text_of(bytes).map_err(|what_it_is| format!("{what_it_is}; save the sheet as \"CSV UTF-8\""))
}

pub fn to_csv(rows: &[Row], separator: u8) -> String {
    let mut format = csv::WriterBuilder::new();
    format.delimiter(separator).terminator(csv::Terminator::CRLF).flexible(true);
    let mut writer = format.from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).expect("writing to memory does not fail");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("writing to memory does not fail")).into_owned()
}

pub fn column_in(headings: &[String], heading: &str) -> Option<usize> {
    let heading = cells::folded(heading);
    headings.iter().position(|cell| cells::folded(cell) == heading)
}

pub fn is_blank(row: &[String]) -> bool {
    row.iter().all(|cell| cell.trim().is_empty())
}

/// As a spreadsheet labels it: `row 3, column AB`.
pub fn place(row: usize, column: usize) -> String {
    let digits = std::iter::successors(Some(column), |rest| (rest / 26).checked_sub(1));
    let letters: Vec<char> = digits.map(|rest| char::from(b'A' + (rest % 26) as u8)).collect();
    format!("row {}, column {}", row + 1, letters.iter().rev().collect::<String>())
}

pub fn quoted(cell: &str) -> String {
    let start: String = cell.trim().chars().take(LONGEST_QUOTE).collect();
    let more = if start.len() < cell.trim().len() { "…" } else { "" };
    format!("\"{}{more}\"", printable_line(&start))
}

fn take_declared_separator(text: &str) -> (Option<u8>, &str) {
    let (line, rest) = text.split_at(text.find(['\r', '\n']).unwrap_or(text.len()));
    match line.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, ..] if separator.is_ascii() => {
            (Some(*separator), rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or_default())
        }
        _ => (None, text),
    }
}

/// The rows, and whether the text ends inside quotes.
fn split(text: &str, separator: u8) -> (Vec<Row>, bool) {
    // No text holds a zero byte, so this is a last row of its own unless an open quote swallows it.
    const END: &str = "\0";
    let text = format!("{text}\n{END}");
    let mut format = csv::ReaderBuilder::new();
    format.delimiter(separator).has_headers(false).flexible(true);
    let mut rows: Vec<Row> = Vec::new();
    for record in format.from_reader(text.as_bytes()).records().flatten() {
        let start = record.position().map_or(0, |position| position.byte() as usize);
        rows.resize(rows.len() + empty_lines_at(&text, start), Row::new());
        rows.push(record.iter().map(String::from).collect());
    }
    let ends_in_quotes = rows.pop_if(|row| *row == [END]).is_none();
    while rows.pop_if(|row| row.is_empty()).is_some() {}
    (rows, ends_in_quotes)
}

/// The csv library passes over empty lines, but a spreadsheet numbers them.
fn empty_lines_at(text: &str, start: usize) -> usize {
    let (before, after) = text.split_at_checked(start).unwrap_or_default();
    // A record stops at the first half of its `\r\n`.
    let after = after.strip_prefix('\n').filter(|_| before.ends_with('\r')).unwrap_or(after);
    let line_ends = &after[..after.find(|it| it != '\r' && it != '\n').unwrap_or(after.len())];
    line_ends.len() - line_ends.matches("\r\n").count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<Option<Sheet>, String> {
        Sheet::read(bytes, |rows| rows.iter().position(|row| column_in(row, "id").is_some()))
    }

    #[test]
    fn rows_have_a_spreadsheets_numbers_however_they_are_saved() {
        for end in ["\n", "\r\n", "\r"] {
            for (start, separator) in [("", ","), ("\u{feff}", ";"), ("", "\t"), ("sep=|\n", "|")] {
                let text = format!("{start}Title\n\nname| ID\n\"a\nb\"|1\n\n\nZoë|x\n");
                let text = text.replace('\n', end).replace('|', separator);
                let sheet = read(text.as_bytes()).unwrap().unwrap();
                assert_eq!(sheet.body().collect::<Vec<_>>(), [3, 6]);
                assert_eq!(sheet.number(6, 1).unwrap_err(), "row 7, column B: \"x\" is not a number");
                assert_eq!(read(&sheet.to_bytes()).unwrap().unwrap().rows[3..4], sheet.rows[3..4]);
            }
        }
        assert_eq!([place(0, 25), place(0, 26)], ["row 1, column Z", "row 1, column AA"]);
    }

    #[test]
    fn other_encodings_are_read() {
        let utf16: Vec<u8> = "\u{feff}id\r\nZoë\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [&utf16, &b"id\nZo\xeb"[..]] {
            assert_eq!(read(bytes).unwrap().unwrap().cell(1, 0), "Zoë");
        }
        assert_eq!(read(&utf16).unwrap().unwrap().to_bytes(), utf16);
    }

    #[test]
    fn what_is_no_table_is_refused() {
        assert_eq!(
            read(b"id,x\n1,\"a\n2,b\n").err().unwrap(),
            "row 2, column B: a quotation mark is never closed"
        );
        assert!(read(b"PK\x03\x04").err().unwrap().ends_with("save the sheet as \"CSV UTF-8\""));
    }
}
