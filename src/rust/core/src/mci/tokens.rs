//! The words of a native matrix file.

use std::str::FromStr;

use crate::{Error, Result};

/// Words are set apart by white space and `#` comments. `$`, `:` and `)` are words by themselves.
pub struct Tokens<'a> {
    text: &'a [u8],
    /// Where the word last looked at starts.
    pub start: usize,
    end: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, start: 0, end: 0 }
    }

    /// The next word, which is empty at the end of the text.
    pub fn take(&mut self) -> &'a [u8] {
        let is_mark = |byte: u8| matches!(byte, b'$' | b':' | b')');
        self.skip_blanks();
        self.end = match self.text.get(self.start) {
            None => self.start,
            Some(&byte) if is_mark(byte) => self.start + 1,
            Some(_) => self.find(self.start + 1, |byte| {
                byte.is_ascii_whitespace() || is_mark(byte) || byte == b'#' || byte == b'('
            }),
        };
        &self.text[self.start..self.end]
    }

    /// Takes `word` if it comes next.
    pub fn accept(&mut self, word: &str) -> bool {
        self.skip_blanks();
        let found =
            self.text[self.start..].starts_with(word.as_bytes()) && self.take() == word.as_bytes();
        if !found {
            self.end = self.start;
        }
        found
    }

    pub fn expect(&mut self, word: &str) -> Result<()> {
        if self.take() == word.as_bytes() {
            return Ok(());
        }
        Err(self.unexpected(&format!("`{word}`")))
    }

    /// The next word as a number that is `valid`. `what` describes such a number.
    pub fn number<T: FromStr>(&mut self, what: &str, valid: impl Fn(&T) -> bool) -> Result<T> {
        parse(self.take()).filter(valid).ok_or_else(|| self.unexpected(what))
    }

    /// The word last taken is not the one `wanted`.
    pub fn unexpected(&self, wanted: &str) -> Error {
        let word = &self.text[self.start..self.end.min(self.start + 30)];
        if word.is_empty() {
            return Error::Invalid(format!(
                "It ends where {wanted} should follow: is it cut short?"
            ));
        }
        let word = String::from_utf8_lossy(word);
        self.error_at(
            self.start,
            &format!("has `{}` where {wanted} should be", word.escape_debug()),
        )
    }

    /// `cause` continues the sentence "Line 7 ".
    pub fn error_at(&self, offset: usize, cause: &str) -> Error {
        let line = self.text[..offset].iter().filter(|&&byte| byte == b'\n').count() + 1;
        Error::Invalid(format!("Line {line} {cause}."))
    }

    fn skip_blanks(&mut self) {
        self.start = self.find(self.end, |byte| !byte.is_ascii_whitespace());
        while self.text.get(self.start) == Some(&b'#') {
            let line_end = self.find(self.start, |byte| byte == b'\n' || byte == b'\r');
            self.start = self.find(line_end, |byte| !byte.is_ascii_whitespace());
        }
    }

    fn find(&self, from: usize, stop: impl Fn(u8) -> bool) -> usize {
        let length = self.text[from..].iter().position(|&byte| stop(byte));
        length.map_or(self.text.len(), |length| from + length)
    }
}

pub fn parse<T: FromStr>(word: &[u8]) -> Option<T> {
    std::str::from_utf8(word).ok()?.parse().ok()
}
