//! Cuts a JSON document down to a size by shortening its lists. Its shape stays, so a program that
//! reads the whole document can read this one.

use std::cmp::Reverse;

use serde_json::{Map, Value};

use crate::usage::Usd;

/// The field that counts the items left out of each list.
const OMITTED: &str = "omitted";

struct List {
    /// A JSON pointer.
    place: String,
    /// The next to put back is last.
    left_out: Vec<Value>,
}

impl List {
    fn name(&self) -> &str {
        self.place.trim_start_matches('/')
    }
}

/// The document within `limit` bytes, as far as its lists allow. Each list in `first` gets so many
/// items back, in that order, and then all the lists take turns. The dearest items come back first.
pub fn abridge(document: &Value, limit: usize, first: &[(&str, usize)]) -> Value {
    if size(document) <= limit {
        return document.clone();
    }
    let mut short = document.clone();
    let mut lists = Vec::new();
    empty_lists(&mut short, "", &mut lists);
    short[OMITTED] = omitted(&lists);
    for &(name, items) in first {
        if let Some(index) = lists.iter().position(|list| list.name() == name) {
            for _ in 0..items {
                put_back(&mut short, &mut lists, index, limit);
            }
        }
    }
    let mut open = Vec::from_iter(0..lists.len());
    while !open.is_empty() {
        open.retain(|&index| put_back(&mut short, &mut lists, index, limit));
    }
    short
}

pub fn size(value: &Value) -> usize {
    value.to_string().len()
}

/// An item keeps the lists inside it, so that it is whole or absent.
fn empty_lists(value: &mut Value, place: &str, lists: &mut Vec<List>) {
    match value {
        Value::Object(fields) => {
            for (name, field) in fields {
                empty_lists(field, &format!("{place}/{name}"), lists);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            let mut left_out = std::mem::take(items);
            let cost = |item: &Value| item["usd"].as_f64().map(|it| Usd::from_dollars(it.abs()));
            left_out.sort_by_key(|item| Reverse(cost(item)));
            left_out.reverse();
            let place = place.to_owned();
            lists.push(List { place, left_out });
        }
        _ => {}
    }
}

/// False if that list has no next item, or it does not fit.
fn put_back(short: &mut Value, lists: &mut [List], index: usize, limit: usize) -> bool {
    let Some(item) = lists[index].left_out.pop() else {
        return false;
    };
    let mut longer = short.clone();
    if let Some(Value::Array(items)) = longer.pointer_mut(&lists[index].place) {
        items.push(item.clone());
    }
    longer[OMITTED] = omitted(lists);
    let fits = size(&longer) <= limit;
    match fits {
        true => *short = longer,
        false => lists[index].left_out.push(item),
    }
    fits
}

fn omitted(lists: &[List]) -> Value {
    let cut = lists.iter().filter(|list| !list.left_out.is_empty());
    let count = |list: &List| (list.name().to_owned(), list.left_out.len().into());
    Map::from_iter(cut.map(count)).into()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_item_is_kept_or_counted_and_the_dearest_are_kept() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..50 {
            let mut rows = |most| {
                let length = random.usize(..most);
                let row =
                    |_| json!({"usd": random.u32(..900), "parts": vec![0; random.usize(..9)]});
                Vec::from_iter((0..length).map(row))
            };
            let document = json!({"total": 7, "rows": rows(90), "trend": {"rows": rows(30)}});
            let limit = random.usize(100..1500);
            let short = abridge(&document, limit, &[("trend/rows", 3)]);
            assert!(size(&short) <= limit, "{short}");
            assert_eq!(short["total"], 7);
            for name in ["rows", "trend/rows"] {
                let [all, kept] = [&document, &short]
                    .map(|it| it.pointer(&format!("/{name}")).unwrap().as_array().unwrap());
                let left_out = short[OMITTED][name].as_u64().unwrap_or(0);
                assert_eq!(kept.len() + left_out as usize, all.len());
                assert!(kept.iter().all(|row| all.contains(row)));
                let usd = |row: &Value| row["usd"].as_u64();
                let cheapest = kept.iter().map(usd).min().unwrap_or(Some(u64::MAX));
                assert!(all.iter().filter(|row| usd(row) > cheapest).count() <= kept.len());
            }
        }
    }
}
