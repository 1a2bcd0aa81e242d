//! Causes, outliers and advice, the page that shows them, and the demo.

mod demo;
mod page;
mod team;
