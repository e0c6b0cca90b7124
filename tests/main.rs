//! End-to-end tests: the real binaries, on our own files and on other people's.

mod support;

mod bad_models;
mod check_cli;
mod check_cookbook;
mod check_cores;
mod check_peers;
mod check_semantics;
mod check_thesis;
mod compare;
mod designs;
mod diff;
mod diff_corpus;
mod faults;
mod follow;
mod frozen;
mod init;
mod instrument;
mod limits;
mod logs_csv;
mod logs_mat;
mod manual;
mod matlab_script;
mod mishaps;
mod mutate;
mod pages;
mod projects;
mod schemas;
mod simulate;
mod simulink_corpus;
mod simulink_writing;
mod tap_safety;
mod waivers;
mod xcos;
