//! Bindings for files.

use extendr_api::prelude::*;
use flowblocks_core::{mci, memory, text, Result};

use crate::bridge::{respond, run, vector};
use crate::graphs::slots;

fn raw(bytes: &[u8]) -> Result<Raw> {
    memory::claim(bytes.len())?;
    Ok(Raw::from_bytes(bytes))
}

#[extendr]
fn core_gunzip(packed: &[u8], host: List) -> Robj {
    respond(|| raw(&run(&host, |control| text::gunzip(packed, control))?))
}

#[extendr]
fn core_gzip(bytes: &[u8], host: List) -> Robj {
    respond(|| raw(&run(&host, |control| text::gzip(bytes, control))?))
}

#[extendr]
fn core_data_lines(bytes: &[u8], comments: bool) -> Robj {
    respond(|| {
        let lines = text::data_lines(bytes, comments)?;
        Ok(list!(
            rewritten =
                lines.rewritten.as_deref().map(raw).transpose()?.map_or(r!(NULL), Robj::from),
            count = lines.count as f64,
            dropped = vector(lines.dropped.iter().map(|&line| line as f64))?,
            is_ascii = lines.is_ascii,
            has_quotes = lines.has_quotes,
            has_tabs = lines.has_tabs
        ))
    })
}

#[extendr]
fn core_read_mci(bytes: &[u8], most_nodes: usize, host: List) -> Robj {
    respond(|| {
        let matrix = run(&host, |control| mci::read(bytes, most_nodes, control))?;
        let ids = |domain: &mci::Domain| match &domain.ids {
            Some(ids) => vector(ids.iter().map(|&id| id as i32)),
            None => vector(0..domain.len as i32),
        };
        Ok(list!(
            sources = ids(&matrix.sources)?,
            targets = ids(&matrix.targets)?,
            slots = slots(&matrix.arcs)?
        ))
    })
}

/// The bytes of `words`, in groups of the given sizes: `end` follows the last word of a group, and
/// `between` each of the others.
#[extendr]
fn core_join_words(words: Strings, sizes: &[i32], between: &str, end: &str) -> Robj {
    respond(|| {
        let (mut words, mut bytes) = (words.iter(), Vec::new());
        for &size in sizes {
            for (place, word) in (1..=size).zip(&mut words) {
                for piece in [&**word, if place == size { end } else { between }] {
                    memory::reserve(&mut bytes, piece.len())?;
                    bytes.extend_from_slice(piece.as_bytes());
                }
            }
        }
        raw(&bytes)
    })
}

/// R can tell a file from a folder, but not from a device or a pipe.
#[extendr]
fn core_is_special_file(path: &str) -> bool {
    std::fs::metadata(path).is_ok_and(|about| !about.is_file())
}

extendr_module! {
    mod files;
    fn core_gunzip;
    fn core_gzip;
    fn core_data_lines;
    fn core_read_mci;
    fn core_join_words;
    fn core_is_special_file;
}
