//! A snapshot is refused at one of its lines, or can be written and read back.

use dryfit_engine::Catalog;

pub fn check(text: &str) {
    match Catalog::parse(text) {
        Ok(catalog) => {
            let again = Catalog::parse(&catalog.to_string()).expect("what is written can be read");
            assert_eq!(without_free_text(again), without_free_text(catalog));
        }
        Err(error) => assert!((1..=text.lines().count().max(1)).contains(&error.line), "{error}"),
    }
}

/// The writer tidies these cells.
fn without_free_text(mut catalog: Catalog) -> Catalog {
    catalog.credits.fill_with(Default::default);
    for it in &mut catalog.types {
        it.cpu_manufacturer.clear();
        it.hypervisor.clear();
        for device in it.gpus.iter_mut().chain(&mut it.accelerators) {
            device.manufacturer.clear();
            device.name.clear();
        }
    }
    catalog
}
