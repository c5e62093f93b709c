//! Advice and writes that could lose an object, or show a secret. The lab has the same under a real `up`.

mod answers;
mod masks;
mod objects;
