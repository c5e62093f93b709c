//! Keeping what matters most within a size, whatever the stack's.

use serde::Serialize;

use super::report::{ResourceEvidence, Weight};

/// So many resources get their room before any other.
const LEADING: usize = 3;
/// Beyond so many properties of one weight, a resource's next ones wait for all else.
const MOST_OF_A_WEIGHT: usize = 20;
const CODE_BYTES: usize = 3_000;
const OPTION_BYTES: usize = 1_000;
const KEPT_INPUT_BYTES: usize = 1_000;

/// In bytes of JSON, which is longer than the same in Markdown.
pub fn size(value: &impl Serialize) -> usize {
    serde_json::to_string(value).map_or(0, |text| text.len() + 1)
}

/// Keeps those of `items` that fit into `bytes`, the first ones first. Returns how many are left out.
pub fn keep_within<T: Serialize>(items: &mut Vec<T>, mut bytes: usize) -> usize {
    let before = items.len();
    items.retain(|item| {
        let rest = bytes.checked_sub(size(item));
        bytes = rest.unwrap_or(bytes);
        rest.is_some()
    });
    before - items.len()
}

/// A resource without its properties, or one of those.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Piece {
    rank: usize,
    resource: usize,
    property: Option<usize>,
    bytes: usize,
}

/// The first resource is always kept.
pub fn fit(resources: &mut Vec<ResourceEvidence>, mut bytes: usize) {
    let mut pieces = Vec::new();
    let mut properties = Vec::new();
    for (at, resource) in resources.iter_mut().enumerate() {
        trim(resource);
        let own = std::mem::take(&mut resource.properties);
        let rank_of = |weight| rank(at, resource.is_related, weight);
        pieces.push(Piece {
            rank: rank_of(Weight::AtIssue),
            resource: at,
            property: None,
            bytes: size(resource),
        });
        for (place, property) in own.iter().enumerate() {
            let earlier = place.checked_sub(MOST_OF_A_WEIGHT).map(|it| own[it].weight);
            let is_one_of_many = earlier == Some(property.weight);
            pieces.push(Piece {
                rank: rank_of(property.weight) + if is_one_of_many { 5 } else { 0 },
                resource: at,
                property: Some(place),
                bytes: size(property),
            });
        }
        resource.properties_left_out = own.len();
        properties.push(own);
    }
    pieces.sort();
    let mut is_kept = vec![false; resources.len()];
    for Piece {
        resource,
        property,
        bytes: needed,
        ..
    } in pieces
    {
        let is_first = resource == 0 && property.is_none();
        if (needed > bytes && !is_first) || (property.is_some() && !is_kept[resource]) {
            continue;
        }
        bytes = bytes.saturating_sub(needed);
        is_kept[resource] = true;
        if let Some(place) = property {
            resources[resource]
                .properties
                .push(properties[resource][place].clone());
            resources[resource].properties_left_out -= 1;
        }
    }
    let mut kept = is_kept.iter();
    resources.retain(|_| kept.next() == Some(&true));
    for resource in resources.iter_mut() {
        resource.properties.sort_by_key(|it| it.weight);
    }
}

/// The lowest goes in first.
fn rank(at: usize, is_related: bool, weight: Weight) -> usize {
    let [at_issue, differs, input, output] = match (is_related, at < LEADING) {
        (false, true) => [0, 1, 3, 6],
        (false, false) => [2, 2, 5, 7],
        (true, _) => [4, 4, 4, 8],
    };
    match weight {
        Weight::AtIssue => at_issue,
        Weight::Differs => differs,
        Weight::Input => input,
        Weight::Output => output,
        Weight::Blank => 9,
    }
}

fn trim(resource: &mut ResourceEvidence) {
    if resource.is_related {
        resource.code.clear();
        resource.needed_by.clear();
        resource.depends_on.clear();
        resource
            .options
            .retain(|it| !["created", "modified", "sourcePosition"].contains(&it.path.as_str()));
        resource.properties.retain(|it| it.weight != Weight::Blank);
    }
    keep_within(&mut resource.options, OPTION_BYTES);
    if keep_within(&mut resource.to_keep, KEPT_INPUT_BYTES) > 0 {
        resource
            .notes
            .push("There are more values to keep than there is room for.".to_owned());
    }
    let lines = keep_within(&mut resource.code, CODE_BYTES);
    if lines > 0 {
        resource
            .notes
            .push(format!("Of its stored code, {lines} lines are left out."));
    }
}
