//! Ruby's core classes.
