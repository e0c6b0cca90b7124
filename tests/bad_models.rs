//! Files that are no model, or a damaged one: a message, never a panic and never a copy.

use apolom_formats::{Detail, Document};
use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{Scratch, mdl, repository, zipped};

/// `PROPTEST_CASES` asks for a longer search.
pub fn seeded(cases: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(2014), failure_persistence: None, ..Config::default() }
}

#[test]
fn each_kind_is_named() {
    let scratch = Scratch::with_example("boiler");
    let (slx, classic) = (scratch.read("boiler.slx"), scratch.read("boiler.mdl"));
    let without = |name: &str| {
        zipped::pack(&zipped::unpack(&slx).into_iter().filter(|part| !part.0.ends_with(name)).collect::<Vec<_>>())
    };
    let mut looped = zipped::unpack(&slx);
    zipped::set(
        &mut looped,
        "simulink/systems/system_root.xml",
        r#"<System><Block BlockType="SubSystem" Name="A"><System Ref="system_root"/></Block></System>"#,
    );
    let deep = (0..300).fold(String::new(), |inner, _| mdl::subsystem("S", "", &[inner]));
    let files = [
        ("empty.slx", Vec::new()),
        ("cut.slx", slx[..slx.len() / 2].to_vec()),
        ("cut.mdl", classic[..classic.len() / 2].to_vec()),
        ("package.mdl", b"# MathWorks OPC Text Package\n__MWOPC_PART_BEGIN__ /a.xml\n".to_vec()),
        ("pointer.slx", b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n".to_vec()),
        ("engine.mdl", b"// An engine deck\nElement Inlet {\n}\n".to_vec()),
        ("hidden.slxp", without("blockdiagram.xml")),
        ("other.slx", without("blockdiagram.xml")),
        ("part.slx", without("system_root.xml")),
        ("loop.slx", zipped::pack(&looped)),
        ("deep.mdl", mdl::model(&[deep]).into_bytes()),
        ("bomb.slx", zipped::pack(&[("simulink/blockdiagram.xml".into(), vec![b' '; 40 << 20])])),
    ];
    let messages =
        files.map(|(name, bytes)| scratch.write(name, bytes).refusal(&format!("instrument {name} --map mapping.toml")));
    assert_snapshot!(messages.concat());
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_corrupted_model_is_refused_or_instrumented_correctly(
        is_classic: bool,
        damage in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&b"\"{}<>\n9#:[ \\\xff"[..])), 1..4),
    ) {
        let mut parts = zipped::unpack(&std::fs::read(repository("models/boiler/boiler.slx")).unwrap());
        let mut classic = std::fs::read(repository("models/boiler/boiler.mdl")).unwrap();
        let target = if is_classic { &mut classic } else { &mut parts.last_mut().unwrap().1 };
        damage.iter().for_each(|(place, byte)| *place.get_mut(target) = *byte);
        let bytes = if is_classic { classic } else { zipped::pack(&parts) };
        if let Ok(document) = Document::parse("m", bytes, Detail::Everything) {
            let mapping = apolom_diag::Source::new("all", crate::simulink_corpus::EVERYTHING);
            let mapping = apolom_instrument::Mapping::parse(mapping).unwrap();
            if let Ok(plan) = apolom_instrument::plan(document.tree(), "m", document.dialect(), &mapping, &|_| None)
                && let Ok(copy) = document.write(&plan.edits)
            {
                prop_assert_eq!(Document::parse("m", copy, Detail::Wiring).unwrap().tree().dumpers().count(), plan.taps.len());
            }
        }
    }
}
