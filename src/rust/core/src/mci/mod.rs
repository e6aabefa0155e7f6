//! Reads the native matrix format of the `mcl` program.
//!
//! ```text
//! (mclheader mcltype matrix dimensions ROWSxCOLUMNS )
//! (mcldoms ID ... $ )            optional; or (mclrows ...) and (mclcols ...)
//! (mclmatrix begin
//! COLUMN ROW:WEIGHT ROW ... $    any number of these records
//! )
//! ```
//!
//! A record lists the arcs that leave a node, so columns are *sources* and rows are *targets*.

mod tokens;

#[cfg(test)]
mod tests;

use crate::control::Control;
use crate::sparse::SparseMatrix;
use crate::{memory, Error, Result};
use tokens::{parse, Tokens};

/// The ids of the rows or of the columns.
#[derive(Debug, Clone, PartialEq)]
pub struct Domain {
    pub len: usize,
    /// In rising order. `None` stands for `0..len`.
    pub ids: Option<Vec<u32>>,
}

#[derive(Debug, PartialEq)]
pub struct NativeMatrix {
    pub sources: Domain,
    pub targets: Domain,
    /// Entry `[i, j]` is the arc from source `i` to target `j`: the transpose of the file.
    pub arcs: SparseMatrix,
}

#[derive(Clone, Copy)]
struct Entry {
    target: u32,
    source: u32,
    weight: f64,
    offset: usize,
}

/// A header that declares more than `most_nodes` is refused. Nothing is sized by the header until
/// the whole file has proved sound.
pub fn read(text: &[u8], most_nodes: usize, control: &Control) -> Result<NativeMatrix> {
    let tokens = &mut Tokens::new(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text));
    let [mut targets, mut sources] = read_header(tokens, most_nodes)?;
    loop {
        match tokens.take() {
            b"(mclrows" => read_ids(tokens, &mut targets)?,
            b"(mclcols" => read_ids(tokens, &mut sources)?,
            b"(mcldoms" if sources.len == targets.len => {
                read_ids(tokens, &mut targets)?;
                sources.ids = targets
                    .ids
                    .as_ref()
                    .map(|ids| memory::collect(ids.iter().copied()))
                    .transpose()?;
            }
            b"(mclmatrix" => break,
            _ => return Err(tokens.unexpected("`(mclmatrix`")),
        }
    }
    tokens.expect("begin")?;
    let entries = read_records(tokens, &sources, &targets, control)?;
    if find_header(tokens) {
        return Err(tokens.error_at(tokens.start, "starts a second matrix"));
    }
    let entries = without_repeats(entries, tokens)?;
    let cells =
        entries.iter().map(|entry| (entry.target as usize, entry.source as usize, entry.weight));
    Ok(NativeMatrix { arcs: SparseMatrix::new(targets.len, cells)?, sources, targets })
}

fn find_header(tokens: &mut Tokens) -> bool {
    std::iter::repeat_with(|| tokens.take())
        .take_while(|word| !word.is_empty())
        .any(|word| word == b"(mclheader")
}

fn read_header(tokens: &mut Tokens, most_nodes: usize) -> Result<[Domain; 2]> {
    if !find_header(tokens) {
        let cause = "It has no `(mclheader`, so it is not a native matrix in text form.";
        return Err(Error::Invalid(cause.into()));
    }
    let mut sizes = None;
    while !tokens.accept(")") {
        match tokens.take() {
            b"mcltype" => tokens.expect("matrix")?,
            b"dimensions" => sizes = Some(read_dimensions(tokens, most_nodes)?),
            _ => return Err(tokens.unexpected("`mcltype`, `dimensions` or `)`")),
        }
    }
    let sizes =
        sizes.ok_or_else(|| tokens.error_at(tokens.start, "ends a header without dimensions"))?;
    Ok(sizes.map(|len| Domain { len, ids: None }))
}

fn read_dimensions(tokens: &mut Tokens, most_nodes: usize) -> Result<[usize; 2]> {
    let mut parts = tokens.take().splitn(2, |&byte| byte == b'x').map(parse::<usize>);
    let (Some(Some(rows)), Some(Some(columns))) = (parts.next(), parts.next()) else {
        return Err(tokens.unexpected("dimensions such as `4x4`"));
    };
    let (nodes, most) = (rows.max(columns), most_nodes.min(i32::MAX as usize));
    if nodes > most {
        let cause = format!("declares {nodes} nodes, but a file of this size may have {most}");
        return Err(tokens.error_at(tokens.start, &cause));
    }
    Ok([rows, columns])
}

fn read_ids(tokens: &mut Tokens, domain: &mut Domain) -> Result<()> {
    let (start, mut ids) = (tokens.start, Vec::new());
    while !tokens.accept("$") {
        memory::push(&mut ids, tokens.number("an id or `$`", |&id: &u32| id <= i32::MAX as u32)?)?;
    }
    tokens.expect(")")?;
    ids.sort_unstable();
    ids.dedup();
    if ids.len() != domain.len {
        let cause = format!("lists {} distinct ids, but the header says {}", ids.len(), domain.len);
        return Err(tokens.error_at(start, &cause));
    }
    domain.ids = Some(ids);
    Ok(())
}

fn read_records(
    tokens: &mut Tokens,
    sources: &Domain,
    targets: &Domain,
    control: &Control,
) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    while !tokens.accept(")") {
        control.check()?;
        let source = read_node(tokens, sources, "an id or `)`")?;
        // A column may carry a value of its own, which is no arc.
        read_weight(tokens)?;
        while !tokens.accept("$") {
            let target = read_node(tokens, targets, "an id or `$`")?;
            let offset = tokens.start;
            let weight = read_weight(tokens)?;
            memory::push(&mut entries, Entry { target, source, weight, offset })?;
        }
    }
    Ok(entries)
}

fn read_node(tokens: &mut Tokens, domain: &Domain, what: &str) -> Result<u32> {
    let id: u32 = tokens.number(what, |_| true)?;
    let position = match &domain.ids {
        Some(ids) => ids.binary_search(&id).ok().map(|position| position as u32),
        None => ((id as usize) < domain.len).then_some(id),
    };
    position.ok_or_else(|| {
        let cause = format!("has the id {id}, which is not among the {} declared", domain.len);
        tokens.error_at(tokens.start, &cause)
    })
}

fn read_weight(tokens: &mut Tokens) -> Result<f64> {
    if tokens.accept(":") {
        tokens.number("a finite weight", |weight: &f64| weight.is_finite())
    } else {
        Ok(1.0)
    }
}

/// Sorts the entries. An arc may be listed again only with the same weight.
fn without_repeats(mut entries: Vec<Entry>, tokens: &Tokens) -> Result<Vec<Entry>> {
    let arc = |entry: &Entry| u64::from(entry.target) << 32 | u64::from(entry.source);
    entries.sort_unstable_by_key(arc);
    let conflict =
        |pair: &&[Entry]| arc(&pair[0]) == arc(&pair[1]) && pair[0].weight != pair[1].weight;
    if let Some(pair) = entries.windows(2).find(conflict) {
        let later = pair[0].offset.max(pair[1].offset);
        return Err(tokens.error_at(later, "repeats an arc with another weight"));
    }
    entries.dedup_by_key(|entry| arc(entry));
    Ok(entries)
}
