//! The form of an id, and the ids that a resource's values make of it.

use super::parts::IdParts;

/// This many values are tried for the one word of a form that means no input.
const MOST_SPARE: usize = 3;

pub(super) enum Piece {
    Text(String),
    /// What a document calls a value.
    Word(String),
}

/// No id, if more than one word means no input, or if none means one.
pub(super) fn filled(form: &[Piece], parts: &IdParts<'_>) -> Vec<String> {
    let values: Vec<Option<&str>> = form
        .iter()
        .map(|piece| match piece {
            Piece::Text(text) => Some(text.as_str()),
            Piece::Word(word) => parts.meant_by(word),
        })
        .collect();
    let id_with = |spare: &str| -> String { values.iter().map(|it| it.unwrap_or(spare)).collect() };
    let words = form
        .iter()
        .filter(|it| matches!(it, Piece::Word(_)))
        .count();
    match values.iter().filter(|it| it.is_none()).count() {
        0 => vec![id_with("")],
        1 if words > 1 => {
            let unused = parts.spare().filter(|it| !values.contains(&Some(it)));
            let mut ids: Vec<String> = unused.take(MOST_SPARE).map(id_with).collect();
            // A last part is often optional.
            if let [start @ .., _, None] = values.as_slice() {
                ids.push(start.iter().flatten().copied().collect());
            }
            ids
        }
        _ => Vec::new(),
    }
}
