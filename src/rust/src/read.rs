//! Bindings that read tables. `R/read-layout.R` makes the plan.

use extendr_api::prelude::*;
use flowblocks_core::read::{self, Column, Dialect, Format, Kind, Names, Plan};
use flowblocks_core::{memory, Result};

use crate::bridge::{positions, respond, run, strings, vector, Fields};

#[extendr]
fn core_first_lines(path: &str, skip: usize, count: usize, comments: bool, host: List) -> Robj {
    respond(|| {
        let lines =
            run(&host, |control| read::first_lines(path, skip as u64, count, comments, control))?;
        let text = vector(lines.iter().map(|line| line.1.as_str()))?;
        Ok(list!(line = vector(lines.iter().map(|line| line.0 as f64))?, text = text))
    })
}

fn dialect(plan: &Fields) -> Result<Dialect> {
    Ok(Dialect { separator: plan.get::<&str>("sep")?.bytes().next(), quotes: plan.get("quote")? })
}

#[extendr]
fn core_split_lines(lines: Robj, plan: List) -> Robj {
    respond(|| {
        let mut fields = read::Fields::new(dialect(&Fields(&plan))?);
        let split = |line: &Rstr| {
            fields.split(&mut line.as_bytes().to_vec())?;
            vector(
                (0..fields.count()).map(|at| String::from_utf8_lossy(fields.get(at)).to_string()),
            )
        };
        strings(&lines)?.iter().map(split).collect::<Result<Vec<_>>>().map(List::from_values)
    })
}

fn number_or_na(value: f64) -> Option<f64> {
    Some(value).filter(|value| !value.is_nan())
}

/// `NA` where there is no value, and NaN where it is not a number.
#[extendr]
fn core_parse_numbers(text: Robj) -> Robj {
    let parse = |text: &Rstr| read::parse_either(text).map_or(Some(f64::NAN), number_or_na);
    respond(|| vector(strings(&text)?.iter().map(parse)))
}

#[extendr]
fn core_read_table(path: &str, plan: List, host: List) -> Robj {
    respond(|| {
        let plan = read_plan(&Fields(&plan))?;
        let table = run(&host, |control| read::read_table(path, &plan, control))?;
        let end = |at: usize| vector(table.ends.chunks_exact(2).map(|ends| ends[at] as i32 + 1));
        let column = |column| match column {
            Column::Numbers(values) => vector(values.into_iter().map(number_or_na)),
            Column::Text(names, codes) => Ok(list!(labels(&names)?, positions(&codes)?).into()),
        };
        let (nodes, ends) = (labels(&table.nodes)?, list!(end(0)?, end(1)?));
        let columns = table.columns.into_iter().map(column).collect::<Result<Vec<_>>>()?;
        let (columns, most_fields) = (List::from_values(columns), table.most_fields as f64);
        Ok(list!(nodes = nodes, ends = ends, columns = columns, most_fields = most_fields))
    })
}

/// R gives each string a header and a place in its own table.
fn labels(names: &Names) -> Result<Robj> {
    memory::claim(names.iter().map(|name| 2 * name.len() + 128).sum())?;
    vector(names.iter())
}

fn read_plan<'a>(plan: &Fields<'a>) -> Result<Plan<'a>> {
    let formats = [("table", Format::Table), ("abc", Format::Abc), ("sif", Format::Sif)];
    let texts = |name| Ok::<_, flowblocks_core::Error>(strings(plan.get(name)?)?.iter());
    let kind = |kind: &Rstr| match kind.as_ref() {
        "end" => Kind::End,
        "number" => Kind::Number,
        "score" => Kind::Score,
        "other" => Kind::Other,
        _ => Kind::Unused,
    };
    Ok(Plan {
        format: plan.choice("format", &formats)?,
        dialect: dialect(plan)?,
        skip: plan.get::<f64>("skip")? as u64,
        comments: plan.get("comments").ok(),
        columns: texts("kinds")?.map(kind).collect(),
        decimal_mark: plan.choice("dec", &[(".", '.'), (",", ',')]).ok(),
        end_names: texts("end_names")?.map(|name| &**name).collect(),
        declaration: plan.get("declaration")?,
        no_end: plan.get("no_end")?,
    })
}

extendr_module! {
    mod read;
    fn core_first_lines;
    fn core_split_lines;
    fn core_parse_numbers;
    fn core_read_table;
}
