//! What can be predicted.

#[derive(Debug, Clone, Copy)]
pub enum Quantity<'a> {
    Mean,
    /// The probability of at least one link.
    Presence,
    /// The probability or the density of this value, for each cell.
    Mass(&'a [f64]),
    /// One of the summaries of the family of values, by name. It ignores whether there is a link.
    Summary(&'a str),
}

/// Cells of one relation, as layer, row and column.
pub struct Queries<'a> {
    pub relation: usize,
    pub cells: &'a [[u32; 3]],
    pub quantity: Quantity<'a>,
}
