//! The answers that the files give for one package.

use std::borrow::Cow;

use super::files::{
    DefaultForUnknown, FactFile, GENERAL, IdScope, PROVIDERS, Pointer, ReadOnlyStart, TypeFacts,
};
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::state::urn::{displayed_type, package, provided_package};

/// What is known of one package: its own file, if it has one, and then the general one.
#[derive(Clone, Copy)]
pub struct Facts {
    own: Option<&'static FactFile>,
}

impl Facts {
    pub const GENERAL: Self = Self { own: None };

    pub fn of_package(name: &str) -> Self {
        let serves = |file: &&FactFile| file.packages.iter().any(|package| package == name);
        Self {
            own: PROVIDERS.iter().find(serves),
        }
    }

    /// For a provider's own type, the facts of the package that it serves.
    pub fn of_type(token: &str) -> Self {
        Self::of_package(provided_package(token).unwrap_or(package(token)))
    }

    pub(super) fn files(self) -> impl Iterator<Item = &'static FactFile> {
        self.own.into_iter().chain([&*GENERAL])
    }

    fn all(self, list: fn(&FactFile) -> &Vec<String>) -> impl Iterator<Item = &'static str> {
        self.files().flat_map(list).map(String::as_str)
    }

    /// Whether any provider keeps `key` for itself. These keys stand at any depth, where no type is at hand.
    pub fn is_bookkeeping(key: &str) -> bool {
        listed_anywhere(|file| &file.bookkeeping).any(|listed| listed == key)
    }

    /// Whether `key` lists the keys beside it that the provider filled in.
    pub fn is_list_of_defaults(key: &str) -> bool {
        listed_anywhere(|file| &file.lists_of_defaults).any(|listed| listed == key)
    }

    /// The outputs that describe the others' shape. Left in place after an edit, one hides the edit
    /// or panics the provider; removed, it is rebuilt.
    pub fn records_of_shape() -> impl Iterator<Item = PropertyPath> {
        listed_anywhere(|file| &file.records_of_shape)
            .map(|key| PropertyPath::of(&["outputs", key]))
    }

    /// Whether the provider, and not the program, gave `key` of `inputs` its value.
    pub fn is_default(inputs: &Json, key: &str) -> bool {
        let lists = inputs
            .members()
            .iter()
            .filter(|member| Self::is_list_of_defaults(&member.key));
        lists
            .flat_map(|list| list.value.items())
            .any(|listed| listed.as_str() == Some(key))
    }

    pub fn has_auto_name_mark(self, inputs: &Json) -> bool {
        self.all(|file| &file.auto_name_marks)
            .any(|mark| inputs.at(&PropertyPath::parse(mark)).is_some())
    }

    pub fn defaults_for_unknowns(self) -> impl Iterator<Item = &'static DefaultForUnknown> {
        self.files().flat_map(|file| &file.defaults_for_unknowns)
    }

    pub fn is_server_owned(self, key: &str) -> bool {
        self.all(|file| &file.server_owned)
            .any(|listed| listed == key)
    }

    /// Whether what stands under `key` changes in the cloud with no update of its resource.
    pub fn changes_by_itself(self, key: &str) -> bool {
        self.all(|file| &file.changes_by_itself)
            .any(|listed| listed == key)
    }

    /// Whether a read makes this output up, so that only the stored one is right.
    pub fn is_invented_by_read(self, key: &str) -> bool {
        self.all(|file| &file.invented_by_read)
            .any(|listed| listed == key)
    }

    /// The id that `outputs` spell, for a package whose ids are made of them.
    pub fn id_from_outputs(self, outputs: &Json) -> Option<String> {
        let parts: Vec<&str> = self
            .all(|file| &file.id_parts)
            .filter_map(|part| outputs.at(&PropertyPath::parse(part))?.as_str())
            .collect();
        (!parts.is_empty()).then(|| parts.join("/"))
    }

    /// The places in `inputs` that hold a name which the provider made up, and its mark for that.
    pub fn made_up_name(self, inputs: &Json) -> Vec<PropertyPath> {
        if !self.has_auto_name_mark(inputs) {
            return Vec::new();
        }
        let name = self.all(|file| &file.id_parts).last();
        self.all(|file| &file.auto_name_marks)
            .chain(name)
            .map(PropertyPath::parse)
            .collect()
    }

    /// Whether its resources exist only in the state.
    pub fn has_no_cloud(self) -> bool {
        self.files().any(|file| file.has_no_cloud)
    }

    /// Whether a refresh cannot bring back its resources' outputs.
    pub fn reads_nothing_back(self) -> bool {
        self.has_no_cloud() || self.files().any(|file| file.reads_nothing_back)
    }

    /// The setting that says outright which account or cluster a provider reaches.
    pub fn settling_setting(self) -> Option<&'static str> {
        self.pointers()
            .find(|pointer| pointer.settles)
            .map(|pointer| pointer.setting.as_str())
    }

    /// Whether its resources make secrets that nothing can read back.
    pub fn makes_secrets(self) -> bool {
        self.files().any(|file| file.makes_secrets)
    }

    /// Whether the plugin's schema never says which type took the place of another.
    pub fn has_no_aliases(self) -> bool {
        self.files().any(|file| file.has_no_aliases)
    }

    /// The output by which the provider looks an object of this type up, if that is not its id.
    pub fn id_output(self, token: &str) -> Option<String> {
        let template = self.files().find_map(|file| file.id_output.as_ref())?;
        let (first, rest) = token.rsplit(':').next()?.split_at_checked(1)?;
        Some(template.replace("{type}", &format!("{}{rest}", first.to_lowercase())))
    }

    /// Whether providers give this id to resources that have none of their own.
    pub fn is_constant_id(self, id: &str) -> bool {
        self.all(|file| &file.constant_ids)
            .any(|constant| constant == id)
    }

    /// Whether the id itself says where its object is.
    pub fn is_absolute_id(self, id: &str) -> bool {
        self.all(|file| &file.absolute_ids)
            .any(|start| id.starts_with(start))
    }

    /// `id` in the one spelling that all ids of its object share.
    pub fn plain_id(id: &str) -> Cow<'_, str> {
        let starts_with = |start: &str| {
            id.get(..start.len())
                .is_some_and(|it| it.eq_ignore_ascii_case(start))
        };
        if Self::GENERAL
            .all(|file| &file.caseless_ids)
            .any(starts_with)
        {
            Cow::Owned(id.to_lowercase())
        } else {
            Cow::Borrowed(id)
        }
    }

    /// Whether so many objects have this value that it names none.
    pub fn is_common_value(self, text: &str) -> bool {
        self.all(|file| &file.common_values)
            .any(|common| common.eq_ignore_ascii_case(text))
    }

    /// Whether an input of this name names its object only in some types: those whose id repeats it.
    pub fn is_weak_name(self, key: &str) -> bool {
        self.all(|file| &file.weak_names).any(|weak| weak == key)
    }

    pub fn unique_outputs(self) -> impl Iterator<Item = PropertyPath> {
        self.all(|file| &file.unique_outputs)
            .map(PropertyPath::parse)
    }

    /// Outputs that the cloud gives an object once, and that a namesake elsewhere would not have.
    pub(super) fn birthmarks(self) -> impl Iterator<Item = PropertyPath> {
        self.all(|file| &file.birthmarks).map(PropertyPath::parse)
    }

    /// Whether its resources run the user's own code, so that an object of any type may be behind one.
    pub fn manages_anything(self) -> bool {
        self.files().any(|file| file.manages_anything)
    }

    /// Whether it is a component whose children its package makes, so that the program cannot give them options.
    pub fn is_packaged_component(token: &str) -> bool {
        listed_anywhere(|file| &file.packaged_components).any(|start| token.starts_with(start))
    }

    pub fn read_only_start(package: &str) -> Option<&'static ReadOnlyStart> {
        let files = Self::of_package(package).files();
        files
            .flat_map(|file| &file.read_only_start)
            .find(|start| start.packages.iter().any(|it| it == package))
    }

    /// Whether objects of this type are found from one region only.
    pub fn is_regional(self, token: &str) -> bool {
        self.id_scope(token) == IdScope::Region
    }

    pub(super) fn pointers(self) -> impl Iterator<Item = &'static Pointer> {
        self.files().flat_map(|file| &file.points_at)
    }

    /// Whether a provider's setting says which account, region or cluster it reaches.
    pub fn points_provider(self, setting: &str) -> bool {
        self.pointers().any(|pointer| pointer.setting == setting)
    }

    /// `None` if the package has no file, so that any setting may be one.
    pub(super) fn credentials(self) -> Option<&'static [String]> {
        Some(&self.own?.credentials)
    }

    /// Whether both packages can manage the same objects.
    pub(super) fn shares_cloud_with(self, other: Self) -> bool {
        self.own
            .zip(other.own)
            .is_some_and(|(own, others)| std::ptr::eq(own, others))
    }

    pub(super) fn about_type(
        self,
        token: &str,
    ) -> impl Iterator<Item = &'static TypeFacts> + use<> {
        let shown = displayed_type(token);
        self.files()
            .flat_map(|file| &file.types)
            .filter(move |facts| {
                facts.tokens.iter().any(|glob| glob.matches(&shown))
                    && !facts.except.iter().any(|glob| glob.matches(&shown))
            })
    }

    pub(super) fn id_scope(self, token: &str) -> IdScope {
        self.about_type(token)
            .find_map(|facts| facts.ids_unique_in)
            .unwrap_or(IdScope::Region)
    }

    /// Whether resources of this type share their object with its owner by design.
    pub fn shares_object(self, token: &str) -> bool {
        self.about_type(token).any(|facts| facts.shares_object)
    }

    /// Whether a create under a name that exists takes that object over.
    pub fn name_is_id(self, token: &str) -> bool {
        self.about_type(token).any(|facts| facts.name_is_id)
    }

    /// What the tokens of one kind of object share, through API versions and renamed types.
    pub fn family(self, token: &str) -> String {
        let plain = unversioned(token);
        let mut families = self.files().flat_map(|file| &file.families);
        let family =
            families.find(|family| family.iter().any(|it| it.eq_ignore_ascii_case(&plain)));
        family
            .and_then(|family| family.first())
            .map_or(plain, |first| first.to_lowercase())
    }
}

fn listed_anywhere(list: fn(&FactFile) -> &Vec<String>) -> impl Iterator<Item = &'static str> {
    PROVIDERS
        .iter()
        .chain([&*GENERAL])
        .flat_map(list)
        .map(String::as_str)
}

/// `token` in lower case, without the `/v1beta1` of its module or the `V2` of its name.
fn unversioned(token: &str) -> String {
    let shown = displayed_type(token).to_lowercase();
    let [package, module, name] = shown.split(':').collect::<Vec<_>>()[..] else {
        return shown;
    };
    let is_version = |part: &str| {
        matches!(part, "alpha" | "beta")
            || part
                .strip_prefix('v')
                .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let module = match module.rsplit_once('/') {
        Some((group, version)) if is_version(version) => group,
        _ => module,
    };

    let name = ["v1", "v2", "v3"]
        .iter()
        .find_map(|version| name.strip_suffix(version))
        .unwrap_or(name);
    format!("{package}:{module}:{name}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn are_one_family(one: &str, other: &str) -> bool {
        Facts::of_type(one).family(one) == Facts::of_type(other).family(other)
    }

    #[test]
    fn a_family_spans_versions_and_renamed_types() {
        for (one, other) in [
            ("aws:s3/bucket:Bucket", "aws:s3/bucketV2:BucketV2"),
            ("aws:alb/listener:Listener", "aws:lb/listener:Listener"),
            (
                "gcp:serviceAccount/account:Account",
                "gcp:serviceaccount/account:Account",
            ),
            (
                "kubernetes:extensions/v1beta1:Ingress",
                "kubernetes:networking.k8s.io/v1:Ingress",
            ),
            (
                "azure-native:web/v20220301:WebApp",
                "azure-native:web:WebApp",
            ),
            ("new:index/thing:Thing", "new:index/thingV2:ThingV2"),
        ] {
            assert!(are_one_family(one, other), "{one}");
        }
        for (one, other) in [
            ("aws:s3/bucket:Bucket", "aws:s3/bucketPolicy:BucketPolicy"),
            ("aws:apigateway/stage:Stage", "aws:apigatewayv2/stage:Stage"),
            (
                "kubernetes:core/v1:Service",
                "kubernetes:serving.knative.dev/v1:Service",
            ),
        ] {
            assert!(!are_one_family(one, other), "{one}");
        }
    }
}
