//! The keys without which a filter cannot hold. Looking for them in a resource's text is many times
//! faster than trying the filter on its tree.

use jsonpath_rust::parser::model::{
    Filter, FilterAtom, FnArg, Segment, Selector, Test, TestFunction,
};
use memchr::memmem;

/// Some of them. A key that is left out only costs time.
pub fn keys(filter: &Filter) -> Vec<String> {
    match filter {
        Filter::And(parts) => parts.iter().flat_map(keys).collect(),
        Filter::Or(parts) if parts.len() == 1 => parts.iter().flat_map(keys).collect(),
        Filter::Atom(FilterAtom::Filter { expr, not: false }) => keys(expr),
        Filter::Atom(FilterAtom::Test { expr, not: false }) => of_test(expr),
        _ => Vec::new(),
    }
}

fn of_test(test: &Test) -> Vec<String> {
    match test {
        // The first name is a field of the resource, which may be spelled in any case.
        Test::RelQuery(segments) => segments.iter().skip(1).filter_map(plain_name).collect(),
        Test::Function(function) => match &**function {
            TestFunction::Search(FnArg::Test(subject), _)
            | TestFunction::Match(FnArg::Test(subject), _) => of_test(subject),
            _ => Vec::new(),
        },
        Test::AbsQuery(_) => Vec::new(),
    }
}

fn plain_name(segment: &Segment) -> Option<String> {
    let Segment::Selector(Selector::Name(name)) = segment else {
        return None;
    };
    name.chars().all(is_plain).then(|| name.clone())
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Whether the JSON in `text`, which has no secret, is sure to lack one of `keys`.
pub fn lacks_one(text: &str, keys: &[String]) -> bool {
    let escapes_plain_character = || {
        memmem::find_iter(text.as_bytes(), r"\u00").any(|at| {
            let code = text.get(at + 4..at + 6).unwrap_or_default();
            u8::from_str_radix(code, 16).is_ok_and(|byte| is_plain(byte.into()))
        })
    };
    keys.iter()
        .any(|key| memmem::find(text.as_bytes(), key.as_bytes()).is_none())
        && !escapes_plain_character()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn needed(condition: &str) -> Vec<String> {
        let query = jsonpath_rust::parser::parse_json_path(&format!("$[?{condition}]")).unwrap();
        let [Segment::Selector(Selector::Filter(filter))] = &query.segments[..] else {
            panic!("{condition} is no filter");
        };
        keys(filter)
    }

    #[test]
    fn only_a_key_that_every_match_has_is_needed() {
        assert_eq!(
            needed("@.inputs.a && search(@.outputs.b.c, 'x')"),
            ["a", "b", "c"]
        );
        for condition in [
            "!@.inputs.a",
            "!(@.inputs.a && @.inputs.b)",
            "@.inputs.a || @.inputs.b",
            "@.inputs.a != 1",
            "!search(@.inputs.a, 'x')",
            "@.inputs['a', 'b']",
            "@.inputs['a/b']",
        ] {
            assert_eq!(needed(condition), [""; 0], "{condition}");
        }
    }

    #[test]
    fn a_key_may_be_spelled_with_an_escape() {
        let keys = ["size".to_owned()];
        assert!(lacks_one(r#"{"a": "\u003c"}"#, &keys));
        assert!(!lacks_one(r#"{"si\u007Ae": 1}"#, &keys));
        assert!(!lacks_one(r#"{"size": 1}"#, &keys));
    }
}
