//! Bindings for reading files.

use extendr_api::prelude::*;
use flowblocks_core::{memory, text, Result};

use crate::bridge::{respond, run, vector};

fn raw(bytes: &[u8]) -> Result<Raw> {
    memory::claim(bytes.len())?;
    Ok(Raw::from_bytes(bytes))
}

#[extendr]
fn core_gunzip(packed: &[u8], host: List) -> Robj {
    respond(|| raw(&run(&host, |control| text::gunzip(packed, control))?))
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
            has_quotes = lines.has_quotes
        ))
    })
}

extendr_module! {
    mod files;
    fn core_gunzip;
    fn core_data_lines;
}
