//! TOML. The editor writes every line end as LF, so the file's own are put back.

use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::{Fault, newline};

fn fault(message: &str, span: Option<std::ops::Range<usize>>) -> Fault {
    let cause = format!("it is not TOML: {}", message.trim());
    Fault(cause, span.map_or(0, |span| span.start))
}

pub fn parse(text: &str) -> Result<Value, Fault> {
    toml::from_str(text).map_err(|error| fault(error.message(), error.span()))
}

pub fn edit(text: &str, path: &[String], value: Option<&Value>) -> Result<String, Fault> {
    let document = text.parse::<DocumentMut>();
    let mut document = document.map_err(|error| fault(error.message(), error.span()))?;
    let Some((name, parents)) = path.split_last() else {
        return Ok(text.to_owned());
    };
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for parent in parents {
        let mut new = Table::new();
        new.set_implicit(true);
        let item = table.entry(parent).or_insert(Item::Table(new));
        let fault = || Fault(format!("`{parent}` is not a table"), 0);
        table = item.as_table_like_mut().ok_or_else(fault)?;
    }
    // A text, a number and a truth value are written alike in both languages.
    let new = value.map(|value| value.to_string().parse::<toml_edit::Value>());
    let new = new.transpose();
    let new = new.map_err(|error| fault(error.message(), None))?;
    match (new, table.get_mut(name).and_then(Item::as_value_mut)) {
        (Some(mut new), Some(old)) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        (Some(new), None) => drop(table.insert(name, Item::Value(new))),
        (None, _) => drop(table.remove(name)),
    }
    Ok(with_line_ends_of(text, &document.to_string()))
}

fn with_line_ends_of(old: &str, new: &str) -> String {
    let newline = newline(old);
    let old = Vec::from_iter(old.split_inclusive('\n'));
    let new = Vec::from_iter(new.lines());
    let is_same = |(old, new): &(&&str, &&str)| old.trim_end_matches(['\r', '\n']) == **new;
    let head = old.iter().zip(&new).take_while(is_same).count();
    let from_end = old[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = from_end.take_while(is_same).count();
    let mut text = old[..head].concat();
    for line in &new[head..new.len() - tail] {
        if !text.is_empty() && !text.ends_with('\n') {
            text += newline;
        }
        text.extend([line, newline]);
    }
    text + &old[old.len() - tail..].concat()
}
