//! The code is held to what `docs/contributor/architecture.md` says of it, and the manual to its own links.

use std::path::Path;

const PAGE: &str = include_str!("../docs/contributor/architecture.md");

#[test]
fn each_module_uses_only_those_before_it_in_the_code_map() {
    let order = code_map();
    let declared = include_str!("../src/lib.rs").lines().filter_map(|line| line.strip_prefix("pub mod "));
    assert_eq!(declared.count(), order.len(), "the code map and src/lib.rs list other modules");
    for (path, module, code) in sources() {
        let place = |name: &str| order.iter().position(|listed| *listed == name);
        let own = place(&module).unwrap_or_else(|| panic!("{module} is not in the code map"));
        for used in modules_used(&path, &code) {
            assert!(place(used).is_some_and(|place| place <= own), "{path} uses {used}, which comes after {module}");
        }
    }
}

#[test]
fn the_algorithms_know_no_service_and_the_store_knows_no_algorithm() {
    let order = code_map();
    let synchronous = &order[..order.iter().position(|module| *module == "settings").unwrap()];
    for (path, module, code) in sources() {
        if synchronous.contains(&&*module) {
            for word in ["async ", "tokio", "sqlx", "axum"] {
                assert!(!code.contains(word), "{path} has {word}");
            }
        }
        if module == "store" {
            assert!(
                modules_used(&path, &code).iter().all(|used| ["error", "settings", "store"].contains(used)),
                "{path}"
            );
        }
    }
}

#[test]
fn every_way_to_name_a_module_is_seen() {
    let code = "use crate::{a, b::{X, y}, c::Z};\nuse super::super::d::E;\nuse super::own;\nlet x = crate::f::g();";
    assert_eq!(modules_used("src/top/file.rs", code), ["a", "b", "c", "f", "d"]);
}

#[test]
fn every_link_and_anchor_in_the_manual_resolves() {
    let files = ["README.md", "CHANGELOG.md", "docs"].into_iter().flat_map(walkdir::WalkDir::new);
    let pages = files.map(|entry| entry.unwrap().into_path()).filter(|path| path.extension() == Some("md".as_ref()));
    let mut links = 0;
    for page in pages {
        for rest in prose(&page).split("](").skip(1).filter(|rest| !rest.starts_with("http")) {
            let link = rest.split(')').next().unwrap();
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let resolves = target.exists() && (anchor.is_empty() || anchors(&target).iter().any(|own| own == anchor));
            assert!(resolves, "{} links to {link}", page.display());
            links += 1;
        }
    }
    assert!(links > 100, "only {links} links were seen");
}

/// A page without its blocks of code, whose comments would pass for headings.
fn prose(page: &Path) -> String {
    std::fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let prose = prose(page).to_lowercase();
    let headings = prose.lines().filter_map(|line| Some(line.strip_prefix('#')?.trim_start_matches('#').trim()));
    let dropped = |letter: char| !letter.is_alphanumeric() && !"-_".contains(letter);
    headings.map(|heading| heading.replace(' ', "-").replace(dropped, "")).collect()
}

/// The names in the table's first column, in order.
fn code_map() -> Vec<&'static str> {
    let rows = PAGE.split("## ").find(|part| part.starts_with("Code map")).unwrap().lines();
    rows.filter_map(|row| row.strip_prefix("| `")?.split(" |").next())
        .flat_map(|cell| cell.split('`').step_by(2))
        .filter(|name| !name.is_empty())
        .collect()
}

/// Each file's path, its module, and its code without comments and unit tests.
fn sources() -> impl Iterator<Item = (String, String, String)> {
    let files = walkdir::WalkDir::new("src").into_iter().map(|entry| entry.unwrap().into_path());
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).filter_map(|path| {
        let module = Path::new(path.iter().nth(1)?).file_stem()?.to_str()?.to_owned();
        let text = std::fs::read_to_string(&path).unwrap();
        let lines = text.split("#[cfg(test)]\nmod tests {").next()?.lines();
        let code = lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
        (module != "lib" && module != "main").then(|| (path.display().to_string(), module, code))
    })
}

fn modules_used<'a>(path: &str, code: &'a str) -> Vec<&'a str> {
    let depth = path.trim_end_matches("/mod.rs").matches('/').count();
    let name = |text: &'a str| text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
    let mut used = Vec::new();
    for root in ["crate::".to_owned(), "super::".repeat(depth)] {
        for rest in code.split(&root).skip(1) {
            let Some(group) = rest.strip_prefix('{') else {
                used.push(name(rest));
                continue;
            };
            let mut nesting = 0;
            used.push(name(group));
            for (index, letter) in group.char_indices() {
                match (letter, nesting) {
                    ('}', 0) => break,
                    (',', 0) => used.push(name(&group[index + 1..])),
                    ('{', _) => nesting += 1,
                    ('}', _) => nesting -= 1,
                    _ => {}
                }
            }
        }
    }
    used.retain(|name| !name.is_empty());
    used
}
