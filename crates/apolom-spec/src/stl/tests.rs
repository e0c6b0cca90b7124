use apolom_diag::Source;

use super::{Dialect, Judged, translate};
use crate::Options;
use crate::testing::{compile_text, joined, rendered, table};

/// The items of the spec in one line, or the errors. A `!` marks each warning.
fn translated(dialect: Dialect, text: &str) -> String {
    match translate(&Source::new("f", text), dialect, Judged::Throughout) {
        Ok(translation) => {
            compile_text(&translation.text, &Options { allows_unset: true, ..Options::default() }).unwrap();
            let items = translation.text.lines().filter(|line| !line.is_empty() && !line.starts_with("//"));
            joined(items, "; ", String::from) + &" !".repeat(translation.warnings.len())
        }
        Err(error) => joined(error.diagnostics(), "; ", |problem| format!("error: {}", problem.message)),
    }
}

#[test]
fn breach() {
    let files = [
        "f := a[t]>0 or b[t]>0 => c[t]>0",
        "f := alw a[t]>0 => ev_[0, 2] b[t]>0",
        "f := not a[t]>0 until_[1 2] b[t]>0 and true",
        "f := alw_[1, inf] (x[t-2*d] - x[t+.5]^2 < -pi*t)",
        "f := hist_[0, 3] once (x[t] ~= 1e-7)",
        "param a=1 \\ f := x[t]>a \\ param a=1 \\ param a=2 \\ g := x[t]>a",
        "param a=1 \\ f := x[t]>a \\ param a=2 \\ g := alw f",
        "x := x[t] > 0 \\ f := alw x",
        "f := x[0] > 0 \\ g := av_ev_[0,1] f \\ h := norm(x[t]) > 0",
        "f := alw_[2,1] x[t] > 0 \\ g := alw x[t]",
        "# nothing",
    ];
    insta::assert_snapshot!(table(&files, |file| translated(Dialect::Breach, &file.replace('\\', "\n"))));
}

#[test]
fn rtamt() {
    let files = [
        "a - b + c > a / b * c",
        "a>0 -> b>0 -> c>0",
        "a>0 | b>0 -> c>0 & !d>0",
        "G[1:2ms] a>0 U b.x>0 S[0,1] c>0",
        "a>0 unless[1s,2000ms] fall(b>0)",
        "const float T = 2 float a k = (prev a) - a; out = always[0,T] k < 1_000",
        "a>0 iff b>0",
        "always (a>0) > 1",
        "always[1ms,2] a>0",
        "a > 1 b",
    ];
    insta::assert_snapshot!(table(&files, |file| translated(Dialect::Rtamt, file)));
}

#[test]
fn moonlight() {
    let formulas = [
        "f = globally [0, 1] (x > 0) & b;",
        "f = {globally [0, 1] (x > 0)} & b;",
        "f = eventually x + 2 * x >= 1;",
        "f = b & b | (x =< 1);",
        "Exists(real a) = x > a; formula f(real top) = eventually [0, top] Exists(top);",
        "f = somewhere(hop)[0, 1] b; formula g = globally f;",
        "f = y > 0;",
    ];
    let file = |formula: &str| format!("signal {{ real x; bool b; }} domain minmax; formula {formula}");
    insta::assert_snapshot!(table(&formulas, |formula| translated(Dialect::MoonLight, &file(formula))));
}

#[test]
fn stl_in_a_spec_gets_our_spelling() {
    let spec = "requirement a: always[0,10](x < 5 -> eventually[0,2](y > 0))
        requirement b: alw_[0, 3] (x[t] > 0)
        requirement c: G(x > 0)
        requirement d { main: globally [1, 2] (x > 0) }
        requirement e: x > 0 until[0:5] y > 0
        requirement f: Lasts(x > 0, 1s";
    insta::assert_snapshot!(rendered(compile_text(spec, &Options::default()).err().unwrap().diagnostics()));
}
