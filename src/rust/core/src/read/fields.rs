//! The fields of a line. The csv crate's parser splits them, and accepts anything: we are stricter.

use csv_core::ReadRecordResult::{OutputEndsFull, Record};
use csv_core::{Reader, ReaderBuilder};

use crate::{memory, Result};

#[derive(Debug, Clone, Copy)]
pub struct Dialect {
    /// A space stands for any run of spaces and tabs. `None` is a tab in a line that has one.
    pub separator: Option<u8>,
    pub quotes: bool,
}

pub struct Fields {
    dialect: Dialect,
    /// For the separator, and for spaces.
    parsers: [Reader; 2],
    bytes: Vec<u8>,
    spans: Vec<(usize, usize)>,
}

impl Fields {
    pub fn new(dialect: Dialect) -> Self {
        let parser = |byte| ReaderBuilder::new().delimiter(byte).quoting(dialect.quotes).build();
        let parsers = [dialect.separator.unwrap_or(b'\t'), b' '].map(parser);
        Self { dialect, parsers, bytes: Vec::new(), spans: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.spans.len()
    }

    /// Empty beyond the last field.
    #[inline]
    pub fn get(&self, at: usize) -> &[u8] {
        self.spans.get(at).map_or(&[], |&(start, end)| &self.bytes[start..end])
    }

    /// Leaves no fields if a quote does not end with its field. It may rewrite `line`.
    pub fn split(&mut self, line: &mut Vec<u8>) -> Result<()> {
        let spaced = self.dialect.separator.map_or_else(|| !line.contains(&b'\t'), |s| s == b' ');
        if spaced {
            line.truncate(line.trim_ascii_end().len());
            if line.contains(&b'\t') && !line.contains(&b'"') {
                line.iter_mut().filter(|byte| **byte == b'\t').for_each(|byte| *byte = b' ');
            }
        }
        memory::push(line, b'\n')?;
        memory::grow(&mut self.bytes, line.len(), 0)?;
        // write.table() puts a backslash before a quote, where CSV doubles it. But in CSV a field
        // can end in a backslash, and then this reading fails.
        if self.dialect.quotes && line.iter().fold(false, |found, &byte| found | (byte == b'\\')) {
            let doubled = String::from_utf8_lossy(line).replace("\\\"", "\"\"");
            if self.parse(doubled.as_bytes(), spaced)? {
                return Ok(());
            }
        }
        if !self.parse(line, spaced)? {
            self.spans.clear();
        }
        Ok(())
    }

    fn parse(&mut self, mut rest: &[u8], spaced: bool) -> Result<bool> {
        let (parser, mut start) = (&mut self.parsers[usize::from(spaced)], 0);
        let quotes = |text: &[u8]| text.iter().filter(|&&byte| byte == b'"').count();
        self.spans.clear();
        loop {
            rest = &rest[rest.iter().take_while(|&&byte| byte == b' ').count()..];
            // With room for one end, this reads a field, and faster than `read_field()`.
            let output = &mut self.bytes[start..];
            let (result, read, written, _) = parser.read_record(rest, output, &mut [0]);
            let (raw, field) = (rest[..read - 1].trim_ascii_end(), &self.bytes[start..][..written]);
            let is_sound = !(self.dialect.quotes && raw.starts_with(b"\""))
                || raw.ends_with(b"\"") && quotes(raw) == 2 + 2 * quotes(field);
            if !is_sound || !matches!(result, OutputEndsFull | Record) {
                parser.reset();
                return Ok(false);
            }
            let end = start + field.trim_ascii_end().len();
            memory::push(&mut self.spans, (end - field.trim_ascii().len(), end))?;
            (rest, start) = (&rest[read..], start + written);
            if result == Record {
                return Ok(true);
            }
        }
    }
}
