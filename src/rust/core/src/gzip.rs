//! Files that may be gzipped.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::{GzEncoder, MultiGzDecoder};
use flate2::Compression;

use crate::control::Control;
use crate::{memory, Error, Result};

const CHUNK: usize = 1 << 16;

/// A file's content. Unlike R's `gzfile()`, this fails on a gzip stream that was cut short.
pub fn open(path: &str) -> Result<Box<dyn BufRead + Send>> {
    let mut file = BufReader::with_capacity(CHUNK, File::open(path)?);
    if file.fill_buf()?.starts_with(&[0x1f, 0x8b]) {
        return Ok(Box::new(BufReader::with_capacity(CHUNK, MultiGzDecoder::new(file))));
    }
    Ok(Box::new(file))
}

/// Packs in memory, since `gzfile()` does not report a disk that fills as it closes.
pub fn pack(bytes: &[u8], control: &Control) -> Result<Vec<u8>> {
    read_all(GzEncoder::new(bytes, Compression::default()), control)
}

pub fn read_all(mut stream: impl Read, control: &Control) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    loop {
        control.check()?;
        memory::reserve(&mut bytes, CHUNK)?;
        if (&mut stream).take(CHUNK as u64).read_to_end(&mut bytes)? == 0 {
            return Ok(bytes);
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Invalid(match error.raw_os_error() {
            Some(_) => format!("{error}."),
            None => "Its gzip data is damaged or cut short.".into(),
        })
    }
}
