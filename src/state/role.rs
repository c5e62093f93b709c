//! What an input says about which cloud object a resource is, judged by its name.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It names the object: its name, key or address range.
    Names,
    /// It says where the object is, or what it belongs to. Two objects may share it, but one cannot have two.
    Places,
    Setting,
}

const NAMES: [&str; 16] = [
    "name",
    "bucket",
    "key",
    "cidr",
    "cidrblock",
    "ipcidrrange",
    "addressprefix",
    "identifier",
    "clusteridentifier",
    "domain",
    "path",
    "pathpart",
    "routekey",
    "resourcename",
    "secretid",
    "topic",
];
const PLACES: [&str; 30] = [
    "function",
    "service",
    "server",
    "table",
    "queue",
    "dataset",
    "keyring",
    "parent",
    "scope",
    "account",
    "organization",
    "schema",
    "restapi",
    "workspace",
    "region",
    "location",
    "zone",
    "availabilityzone",
    "project",
    "namespace",
    "network",
    "subnetwork",
    "instance",
    "cluster",
    "member",
    "role",
    "user",
    "group",
    "repository",
    "database",
];
/// These end like a name or an id, and can change on the same object.
const SETTINGS: [&str; 10] = [
    "displayname",
    "friendlyname",
    "skuname",
    "storageclassname",
    "keyname",
    "kmskeyid",
    "kmskeyarn",
    "kmskeyname",
    "rolearn",
    "imageid",
];

impl Role {
    /// `key` is one of a resource's top-level inputs.
    pub fn of(key: &str) -> Self {
        let lower = key.to_ascii_lowercase().replace('_', "");
        let ends_in = |endings: &[&str]| endings.iter().any(|ending| key.ends_with(ending));
        if SETTINGS.contains(&lower.as_str()) {
            Self::Setting
        } else if NAMES.contains(&lower.as_str()) || ends_in(&["CidrBlock"]) {
            Self::Names
        } else if PLACES.contains(&lower.as_str())
            || ends_in(&["Id", "Arn", "Name", "Identifier", "_id", "_arn", "_name"])
        {
            Self::Places
        } else {
            Self::Setting
        }
    }

    /// Like [`Role::of`], knowing that a `Queue` is named by `queueName` or `queueId`, and a `BucketPolicy` only placed by `bucket`.
    pub fn in_type(key: &str, type_token: &str) -> Self {
        let kind = type_token
            .rsplit(':')
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase();
        let lower = key.to_ascii_lowercase();
        let stem = lower
            .strip_suffix("name")
            .or(lower.strip_suffix("id"))
            .filter(|stem| !stem.is_empty());
        let is_own = |noun: &str| kind.trim_end_matches("v2").ends_with(noun);
        match Self::of(key) {
            Self::Places if stem.is_some_and(is_own) => Self::Names,
            Self::Names
                if matches!(lower.as_str(), "bucket" | "topic" | "secretid")
                    && !is_own(stem.unwrap_or(&lower)) =>
            {
                Self::Places
            }
            role => role,
        }
    }
}
