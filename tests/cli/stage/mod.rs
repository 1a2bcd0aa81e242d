//! Tests of stage.
