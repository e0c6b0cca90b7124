//! `schemas/` is current. Run with `INSTA_UPDATE=always` to rewrite it.

use crate::support::repository;

#[test]
fn schema_files_match_the_types() {
    for (name, text) in apolom::jobs::schemas::all() {
        let path = repository(&format!("schemas/{name}.schema.json"));
        if std::env::var("INSTA_UPDATE").as_deref() == Ok("always") {
            std::fs::write(&path, &text).unwrap();
        }
        assert_eq!(std::fs::read_to_string(&path).unwrap(), text, "{name}");
    }
}
