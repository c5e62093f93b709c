//! The ids that are nothing but a resource's identifying inputs, joined.

use super::parts::IdParts;
use crate::facts::role::Role;

/// The most common first.
const SEPARATORS: [&str; 6] = ["/", ":", ".", "_", ",", "|"];
/// With more identifying inputs than this, the others are left out.
const MOST_JOINED: usize = 4;

/// Each input alone, then each place with what it holds, then all of them, and last the pairs the other way round.
pub fn joins(parts: &IdParts<'_>) -> Vec<String> {
    let identifying = parts
        .own()
        .iter()
        .filter(|it| it.role != Role::Setting && it.key != "region");
    let values: Vec<&str> = identifying
        .map(|it| it.text.as_str())
        .take(MOST_JOINED)
        .collect();
    let Some((innermost, places)) = values.split_first() else {
        return Vec::new();
    };
    let mut orders: Vec<Vec<&str>> = places
        .iter()
        .map(|place| vec![*place, *innermost])
        .collect();
    if places.len() > 1 {
        orders.push([places, &[*innermost]].concat());
    }
    orders.extend(places.iter().map(|place| vec![*innermost, *place]));
    let joined = orders
        .iter()
        .flat_map(|order| SEPARATORS.map(|separator| order.join(separator)));
    values
        .iter()
        .map(|it| (*it).to_owned())
        .chain(joined)
        .collect()
}
