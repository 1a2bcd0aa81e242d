//! One renderer for each format, over the [`Report`](crate::query::Report) that a query gives.

pub mod advice;
pub mod csv;
pub mod explain;
mod forecast;
pub mod gaps;
mod groups;
pub mod html;
pub mod json;
pub mod markdown;
mod period;
pub mod screen;
pub mod sources;
pub mod terminal;
pub mod words;
