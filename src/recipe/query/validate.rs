//! Parsing a query: parameters go into its syntax tree as data, and what jsonpath-rust would
//! silently get wrong is refused.

use jsonpath_rust::parser::model::{
    Comparable, Comparison, Filter, FilterAtom, FnArg, JpQuery, Literal, Segment, Selector,
    SingularQuery, SingularQuerySegment, Test, TestFunction,
};

use crate::error::Result;
use crate::json::JsonType;
use crate::json::survey::MAX_DEPTH;
use crate::recipe::params::Bindings;
use crate::recipe::yaml::Node;

/// The parser's time doubles with each level.
const MAX_NESTING: usize = 8;

/// `is_condition` says that `text` is a `where`, wrapped in a filter of ours.
pub fn parse(
    node: &Node,
    text: &str,
    is_condition: bool,
    bindings: &Bindings<'_>,
) -> Result<JpQuery> {
    if nesting(text) > MAX_NESTING + usize::from(is_condition) {
        return Err(node
            .error(format!(
                "the query nests more than {MAX_NESTING} levels, which is the limit"
            ))
            .hint("Split it up with `each`."));
    }
    let mut query = jsonpath_rust::parser::parse_json_path(&with_carriers(text)).map_err(|_| {
        node.error("this is not valid JSONPath")
            .hint(if text.contains("${") {
                "A parameter goes inside quotes: `$.inputs['${key}']`, or `@.name == '${name}'`."
            } else {
                "Write `$.a.b[0]`, `$.a['x-y.z']`, `$.a[*]` or `$.a[?@.b == 'x']`; in a filter, \
                 `@` is the value tested."
            })
    })?;
    if query.segments.len() > MAX_DEPTH {
        return Err(node
            .error(format!(
                "the path has more than {MAX_DEPTH} parts, which is the limit"
            ))
            .hint("Shorten it."));
    }
    Validator {
        node,
        bindings,
        is_condition,
    }
    .segments(&mut query.segments)?;
    Ok(query)
}

/// The crate's grammar has a fixed list of functions, so ours travel under two of its spare names.
pub const IS: &str = "in";
pub const EXPOSED: &str = "nin";

fn with_carriers(text: &str) -> String {
    let mut out = String::new();
    for (c, is_syntax) in characters(text) {
        if !is_syntax || c != '(' {
            out.push(c);
            continue;
        }
        let name_start = out
            .trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '_')
            .len();
        let name = out.split_off(name_start);
        out += &match name.as_str() {
            "is" => format!("{IS}("),
            "exposed" => format!("{EXPOSED}(null, "),
            // The carriers' own names become a function that is refused.
            IS | EXPOSED => "any_of(".to_owned(),
            _ => format!("{name}("),
        };
    }
    out
}

fn nesting(text: &str) -> usize {
    let depths = characters(text).scan(0_usize, |depth, character| {
        match character {
            ('(' | '[', true) => *depth += 1,
            (')' | ']', true) => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    depths.max().unwrap_or_default()
}

/// Each character of a query, and whether it stands outside quotes.
fn characters(text: &str) -> impl Iterator<Item = (char, bool)> {
    text.chars().scan((None, false), |(quote, escaped), c| {
        match (*quote, c) {
            _ if *escaped => *escaped = false,
            (Some(_), '\\') => *escaped = true,
            (Some(open), _) if open == c => *quote = None,
            (None, '\'' | '"') => *quote = Some(c),
            _ => {}
        }
        Some((c, quote.is_none()))
    })
}

struct Validator<'a> {
    node: &'a Node,
    bindings: &'a Bindings<'a>,
    is_condition: bool,
}

impl Validator<'_> {
    fn refuse(&self, message: &str, hint: &'static str) -> Result<()> {
        Err(self.node.error(message).hint(hint))
    }

    fn fill(&self, text: &mut String) -> Result<()> {
        *text = self.bindings.public(self.node, text, str::to_owned)?;
        Ok(())
    }

    fn segments(&self, segments: &mut [Segment]) -> Result<()> {
        for segment in segments {
            match segment {
                Segment::Descendant(inner) => self.segments(std::slice::from_mut(inner))?,
                Segment::Selector(selector) => self.selector(selector)?,
                Segment::Selectors(selectors) => {
                    for selector in selectors {
                        self.selector(selector)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn selector(&self, selector: &mut Selector) -> Result<()> {
        match selector {
            Selector::Name(name) => self.fill(name),
            Selector::Filter(filter) => self.filter(filter),
            _ => Ok(()),
        }
    }

    fn filter(&self, filter: &mut Filter) -> Result<()> {
        match filter {
            Filter::Or(parts) | Filter::And(parts) => {
                for part in parts {
                    self.filter(part)?;
                }
                Ok(())
            }
            Filter::Atom(FilterAtom::Filter { expr, .. }) => self.filter(expr),
            Filter::Atom(FilterAtom::Test { expr, .. }) => self.test(expr),
            Filter::Atom(FilterAtom::Comparison(comparison)) => self.comparison(comparison),
        }
    }

    fn comparison(&self, comparison: &mut Comparison) -> Result<()> {
        use Comparison::{Eq, Gt, Gte, Lt, Lte, Ne};
        let (Eq(left, right)
        | Ne(left, right)
        | Gt(left, right)
        | Gte(left, right)
        | Lt(left, right)
        | Lte(left, right)) = comparison;
        self.comparable(left)?;
        self.comparable(right)?;
        if misjudges_empty(comparison) {
            return self.refuse(
                "`count` has no value for an empty list, so this test would miss it",
                "For an empty list write `length(@.a) == 0`; for no match, `!@.a[*]`.",
            );
        }
        Ok(())
    }

    fn comparable(&self, comparable: &mut Comparable) -> Result<()> {
        match comparable {
            Comparable::Literal(Literal::String(text)) => self.fill(text),
            Comparable::Literal(_) => Ok(()),
            Comparable::Function(function) => self.function(function),
            Comparable::SingularQuery(SingularQuery::Root(_)) if self.is_condition => {
                self.no_root()
            }
            Comparable::SingularQuery(
                SingularQuery::Current(segments) | SingularQuery::Root(segments),
            ) => {
                for segment in segments {
                    if let SingularQuerySegment::Name(name) = segment {
                        self.fill(name)?;
                    }
                }
                Ok(())
            }
        }
    }

    fn no_root(&self) -> Result<()> {
        self.refuse(
            "in `where`, the resource is `@`, not `$`",
            "Write `@.inputs.name`.",
        )
    }

    fn test(&self, test: &mut Test) -> Result<()> {
        let is_filter = |selector: &Selector| matches!(selector, Selector::Filter(_));
        match test {
            Test::RelQuery(segments) => match segments.first() {
                Some(Segment::Selector(selector)) if is_filter(selector) => self.no_direct_filter(),
                Some(Segment::Selectors(selectors)) if selectors.iter().any(is_filter) => {
                    self.no_direct_filter()
                }
                Some(Segment::Descendant(inner)) => match &**inner {
                    Segment::Selector(selector) if is_filter(selector) => self.no_direct_filter(),
                    _ => self.segments(segments),
                },
                _ => self.segments(segments),
            },
            Test::AbsQuery(_) if self.is_condition => self.no_root(),
            Test::AbsQuery(query) => self.segments(&mut query.segments),
            Test::Function(function) => self.function(function),
        }
    }

    fn no_direct_filter(&self) -> Result<()> {
        self.refuse(
            "a filter directly on `@` never matches",
            "Name a key first, as in `$[?@.a[?@ == 1]]`, or select the items themselves, as in \
             `$.a[?@ == 1]`.",
        )
    }

    fn function(&self, function: &mut TestFunction) -> Result<()> {
        match function {
            TestFunction::Length(argument) => self.argument(argument),
            TestFunction::Value(argument) | TestFunction::Count(argument) => {
                self.argument(argument)
            }
            TestFunction::Search(subject, FnArg::Literal(Literal::String(pattern)))
            | TestFunction::Match(subject, FnArg::Literal(Literal::String(pattern))) => {
                *pattern = self.bindings.public(self.node, pattern, regex::escape)?;
                self.node.regex(pattern)?;
                self.argument(subject)
            }
            TestFunction::Search(..) | TestFunction::Match(..) => self.refuse(
                "the pattern must be a quoted string, so that it can be checked",
                "Write `match(@.name, 'a.*')`.",
            ),
            TestFunction::Custom(name, arguments) => {
                match (name.as_str(), arguments.as_mut_slice()) {
                    (EXPOSED, [_, subject]) => self.argument(subject),
                    (IS, [subject, FnArg::Literal(Literal::String(kind))])
                        if matches!(kind.as_str(), "secret" | "closed")
                            || JsonType::named(kind).is_some() =>
                    {
                        self.argument(subject)
                    }
                    _ => self.refuse(
                        "this function is unknown, or has the wrong arguments",
                        "The functions are length, count, value, match, search, exposed(@.a) and \
                         is(@.a, 'string').",
                    ),
                }
            }
        }
    }

    fn argument(&self, argument: &mut FnArg) -> Result<()> {
        match argument {
            FnArg::Literal(Literal::String(text)) => self.fill(text),
            FnArg::Literal(_) => Ok(()),
            FnArg::Test(test) => self.test(test),
            FnArg::Filter(filter) => self.filter(filter),
        }
    }
}

/// Whether a comparison of `count(...)` with a number would come out differently if the count of
/// nothing were 0, as the standard says, and not "no value", as the crate has it.
fn misjudges_empty(comparison: &Comparison) -> bool {
    use Comparison::{Eq, Gt, Gte, Lt, Lte, Ne};
    let (left, right) = comparison.vals();
    let is_count = |side: &Comparable| matches!(side, Comparable::Function(TestFunction::Count(_)));
    let at_zero = |side: &Comparable| match side {
        Comparable::Literal(Literal::Int(number)) => Some(*number as f64),
        Comparable::Literal(Literal::Float(number)) => Some(*number),
        side => is_count(side).then_some(0.0),
    };
    let (Some(a), Some(b), true) = (
        at_zero(left),
        at_zero(right),
        is_count(left) != is_count(right),
    ) else {
        return false;
    };
    match comparison {
        Eq(..) | Ne(..) => a == b,
        Gt(..) => a > b,
        Gte(..) => a >= b,
        Lt(..) => a < b,
        Lte(..) => a <= b,
    }
}
