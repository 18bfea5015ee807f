//! Ruby's object model and interpreter.
