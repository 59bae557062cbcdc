//! The committed header and options page equal what the source generates. `make generate` rewrites them.

use std::path::Path;

fn compare(file: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if std::env::var_os("OSRE_GENERATE").is_some() {
        std::fs::write(&path, generated).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == generated, "{file} is out of date: run `make generate`");
}

#[test]
fn header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let mut header = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(root.join("src/ffi/mod.rs"))
        .generate()
        .unwrap()
        .write(&mut header);
    compare("include/osre.h", &String::from_utf8(header).unwrap());
}

#[test]
fn options_page_is_current() {
    let introduction = "# Options\n\n\
        Every call takes options by name. An unknown name, or one that does not apply to the call, is an error that\n\
        lists the valid ones. `make generate` writes this page from `src/options/catalogue.rs`.\n\n";
    compare("docs/options.md", &(introduction.to_owned() + &osre::Options::reference()));
}
