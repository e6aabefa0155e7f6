//! The bytes of text files: gzip, and the lines that hold data.

use std::io::Read;

use flate2::bufread::{GzEncoder, MultiGzDecoder};
use flate2::Compression;

use crate::control::Control;
use crate::{memory, Error, Result};

/// Unlike R's `gzfile()`, this refuses a stream that was cut short.
pub fn gunzip(packed: &[u8], control: &Control) -> Result<Vec<u8>> {
    read_all(MultiGzDecoder::new(packed), control)
}

/// Packs in memory, since `gzfile()` does not report a disk that fills as it closes.
pub fn gzip(bytes: &[u8], control: &Control) -> Result<Vec<u8>> {
    read_all(GzEncoder::new(bytes, Compression::default()), control)
}

fn read_all(mut stream: impl Read, control: &Control) -> Result<Vec<u8>> {
    const CHUNK: usize = 1 << 16;
    let damaged = |_| Error::Invalid("Its gzip data is damaged or cut short.".into());
    let mut bytes = Vec::new();
    loop {
        control.check()?;
        memory::reserve(&mut bytes, CHUNK)?;
        if (&mut stream).take(CHUNK as u64).read_to_end(&mut bytes).map_err(damaged)? == 0 {
            return Ok(bytes);
        }
    }
}

/// A text without its comment lines and empty rows.
#[derive(Debug, PartialEq)]
pub struct DataLines {
    /// The lines that remain, each ended by `\n`, unless that is the text as it came.
    pub rewritten: Option<Vec<u8>>,
    pub count: usize,
    /// The numbers of the lines that went, counted from 1.
    pub dropped: Vec<usize>,
    pub is_ascii: bool,
    pub has_quotes: bool,
    pub has_tabs: bool,
}

pub fn data_lines(bytes: &[u8], comments: bool) -> Result<DataLines> {
    let survey = Survey::of(bytes);
    if survey.has_nul || (!survey.is_ascii && std::str::from_utf8(bytes).is_err()) {
        let is_text = |line: &[u8]| !line.contains(&0) && std::str::from_utf8(line).is_ok();
        let line = lines(bytes).take_while(|line| is_text(line)).count() + 1;
        return Err(Error::Invalid(format!("Line {line} is not UTF-8 text.")));
    }
    let Survey { is_ascii, has_quotes, has_tabs, .. } = survey;
    let found = |rewritten, count, dropped| DataLines {
        rewritten,
        count,
        dropped,
        is_ascii,
        has_quotes,
        has_tabs,
    };
    if survey.is_clean && !bytes.starts_with(BYTE_ORDER_MARK) {
        return Ok(found(None, survey.newlines, Vec::new()));
    }
    let mut kept = memory::with_capacity(bytes.len() + 1)?;
    let (mut count, mut dropped) = (0, Vec::new());
    for (index, line) in lines(bytes).enumerate() {
        // Files that were joined end to end can have a mark on any line.
        let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
        let is_comment = comments && line.trim_ascii_start().starts_with(b"#");
        if is_comment || line.iter().all(|&byte| is_filler(byte)) {
            memory::push(&mut dropped, index + 1)?;
        } else {
            kept.extend_from_slice(line);
            kept.push(b'\n');
            count += 1;
        }
    }
    Ok(found(Some(kept), count, dropped))
}

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// What a spreadsheet writes for an empty row.
fn is_filler(byte: u8) -> bool {
    (byte <= b' ') | (byte == b',') | (byte == b';') | (byte == b'"')
}

/// Lines end in LF, CRLF or CR.
fn lines(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let end = rest.iter().position(|&byte| byte == b'\n' || byte == b'\r');
        let (line, after) = rest.split_at(end.unwrap_or(rest.len()));
        rest = after.strip_prefix(b"\r\n").or(after.get(1..)).unwrap_or_default();
        Some(line)
    })
}

/// What one pass without branches learns, so that a clean file is never read line by line.
struct Survey {
    newlines: usize,
    /// Each line ends in LF, and its first byte shows that it holds data.
    is_clean: bool,
    is_ascii: bool,
    has_nul: bool,
    has_quotes: bool,
    has_tabs: bool,
}

impl Survey {
    fn of(bytes: &[u8]) -> Self {
        let doubtful_start =
            |byte: u8| is_filler(byte) | (byte == b'#') | (byte == BYTE_ORDER_MARK[0]);
        let (mut newlines, mut bits, mut doubtful) = (0, 0, false);
        let (mut has_nul, mut has_quotes, mut has_tabs) = (false, false, false);
        // Short chunks let the count stay in one byte, and the loop run in vector registers.
        for (chunk, following) in bytes.chunks(128).zip(bytes.get(1..).unwrap_or(&[]).chunks(128)) {
            let mut ends = 0u8;
            for (&byte, &next) in chunk.iter().zip(following) {
                ends += u8::from(byte == b'\n');
                doubtful |= (byte == b'\r') | ((byte == b'\n') & doubtful_start(next));
                has_nul |= byte == 0;
                has_quotes |= byte == b'"';
                has_tabs |= byte == b'\t';
                bits |= byte;
            }
            newlines += usize::from(ends);
        }
        // The last byte has no follower, so the loop has not seen it.
        let (first, last) = (bytes.first().unwrap_or(&b'\n'), bytes.last().unwrap_or(&b'\n'));
        Self {
            newlines: newlines + 1,
            is_clean: !doubtful && !doubtful_start(*first) && *last == b'\n',
            is_ascii: (bits | last).is_ascii(),
            has_nul: has_nul || *last == 0,
            has_quotes,
            has_tabs,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_empty_rows_and_odd_line_ends_go() {
        let text = "\u{feff}# note\r\na\tb\r\n\r\n,,\n\"\";\"\"\rc#\td";
        let lines = data_lines(text.as_bytes(), true).unwrap();
        assert_eq!(lines.rewritten.unwrap(), b"a\tb\nc#\td\n");
        assert_eq!((lines.count, lines.dropped), (2, vec![1, 3, 4, 5]));
    }

    #[test]
    fn a_comment_is_found_at_every_offset_and_clean_text_is_left_alone() {
        for length in 1..300 {
            let line = "a".repeat(length);
            let clean = data_lines(format!("{line}\nb\n").as_bytes(), true).unwrap();
            assert_eq!((clean.rewritten, clean.count), (None, 2));
            assert_eq!(data_lines(format!("{line}\n#\n").as_bytes(), true).unwrap().dropped, [2]);
        }
    }

    #[test]
    fn bytes_that_are_not_text_are_refused_with_their_line() {
        for bytes in [&b"a b\r\nc \xe9"[..], b"a b\nc\0 d\n"] {
            let refusal = Error::Invalid("Line 2 is not UTF-8 text.".into());
            assert_eq!(data_lines(bytes, true), Err(refusal));
        }
    }
}
