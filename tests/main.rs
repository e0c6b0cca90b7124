//! End-to-end tests: the real binaries, on our own files and on other people's.

mod support;

mod bad_models;
mod instrument;
mod logs_csv;
mod logs_mat;
mod schemas;
mod simulink_corpus;
mod simulink_writing;
mod tap_safety;
