//! Which sessions belong to this repository.
