//! Bindings for files.

use extendr_api::prelude::*;
use flowblocks_core::table::{self, Column, Layout, Names};
use flowblocks_core::{mci, memory, text, Result};

use crate::bridge::{respond, run, vector, Fields};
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

/// A plain table's `columns` of names and then of numbers, or else `NULL`. The first kind hold
/// positions in `names`.
#[extendr]
fn core_split_plain(path: &str, layout: List, host: List) -> Robj {
    respond(|| {
        let fields = Fields(&layout);
        let (names, numbers) = (fields.integers("names")?, fields.integers("numbers")?);
        let role = |column| match (names.contains(&column), numbers.contains(&column)) {
            (true, _) => Column::Name,
            (_, true) => Column::Number,
            _ => Column::Unused,
        };
        let layout = Layout {
            skip: fields.get("skip")?,
            separator: fields.get("separator")?,
            columns: (1..=fields.get::<i32>("width")?).map(role).collect(),
            bucket_hash: string_hash,
        };
        let Some(mut parts) = run(&host, |control| table::split(path, &layout, control))? else {
            return Ok(r!(NULL));
        };
        let rows = parts.iter().map(|part| part.rows).sum();
        let mut columns = Vec::new();
        let mut name_count = 0;
        for part in &mut parts {
            let first = name_count + 1;
            name_count += part.names.iter().len();
            if name_count > i32::MAX as usize {
                return Ok(r!(NULL));
            }
            part.name_cells.iter_mut().for_each(|cell| *cell += first as u32);
        }
        for column in 0..names.len() {
            let cells = parts.iter().flat_map(|part| part.name_cells.chunks(names.len()));
            columns.push(vector(exactly(rows, cells.map(|row| row[column] as i32)))?);
        }
        for column in 0..numbers.len() {
            let cells = parts.iter().flat_map(|part| part.number_cells.chunks(numbers.len()));
            columns.push(vector(exactly(rows, cells.map(|row| row[column])))?);
        }
        let names: Vec<_> = parts.into_iter().map(|part| part.names).collect();
        let names = || names.iter().flat_map(Names::iter);
        memory::claim(names().map(|name| STRING_OVERHEAD + name.len()).sum())?;
        let names = vector(exactly(name_count, names()))?;
        Ok(list!(columns = List::from_values(columns), names = names).into())
    })
}

/// A string's header, its rounding, and its place in R's table of all strings.
const STRING_OVERHEAD: usize = 80;

/// Bernstein's hash, by which R files its strings. If R changed it, only speed would suffer.
fn string_hash(text: &str) -> u32 {
    text.bytes().fold(5381, |hash, byte| hash.wrapping_mul(33).wrapping_add(byte.into()))
}

fn exactly<T>(
    count: usize,
    mut items: impl Iterator<Item = T>,
) -> impl ExactSizeIterator<Item = T> {
    (0..count).map(move |_| items.next().expect("that many items"))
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
    fn core_split_plain;
    fn core_read_mci;
    fn core_join_words;
    fn core_is_special_file;
}
