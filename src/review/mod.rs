//! Questions and rulings.
