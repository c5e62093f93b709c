//! One type, as the labels know it.

use super::files::{Family, GENERAL, Label, OwnWord, ProviderFile, Rewrite, key_of};

/// The module of a type that stands for a resource in a Terraform module, as `rds:tf:aws_db_instance` does.
const VIEW_MODULE: &str = "tf";

pub struct Kind<'t> {
    token: &'t str,
    pub(super) file: Option<&'static ProviderFile>,
    /// Its name, in the form of a key.
    name: String,
    /// What its provider's file may list it as, the best first.
    keys: Vec<String>,
}

impl<'t> Kind<'t> {
    pub fn of(token: &'t str) -> Self {
        let (package, module, name) = match token.split(':').collect::<Vec<_>>()[..] {
            [_, VIEW_MODULE, name] => {
                let (package, name) = name.split_once('_').unwrap_or_default();
                (package, "index", name)
            }
            [package, module, name] => (package, module.split('/').next().unwrap_or(module), name),
            _ => ("", "", ""),
        };
        let file = ProviderFile::of_package(package);
        let mut modules = vec![module];
        if module == "index" {
            modules.push("");
            modules.extend(
                file.iter()
                    .flat_map(|it| &it.implied_modules)
                    .map(String::as_str),
            );
        }
        Self {
            token,
            file,
            name: key_of("", name),
            keys: modules.iter().map(|module| key_of(module, name)).collect(),
        }
    }

    /// `None` if nothing is known of it.
    pub fn label(&self) -> Option<Label> {
        let listed =
            (self.file).and_then(|file| self.keys.iter().find_map(|key| file.labels.get(key)));
        if let Some(label) = listed.or_else(|| Some(&self.family()?.is)) {
            return Some(label.clone());
        }
        let mut others = GENERAL.others.iter();
        let (holds, _) =
            others.find(|(_, globs)| globs.0.iter().any(|it| it.matches_type(self.token)))?;
        Some(Label::Holds(holds.clone()))
    }

    /// A name shows that a type holds nothing only where all of its provider's names were looked at.
    fn family(&self) -> Option<&'static Family> {
        let is_end = |end: &String| {
            let start = self.name.len().checked_sub(end.len());
            start
                .and_then(|at| self.name.get(at..))
                .is_some_and(|own| own.eq_ignore_ascii_case(end))
        };
        let family = GENERAL
            .families
            .iter()
            .find(|family| family.ends.iter().any(is_end))?;
        (self.file.is_some() || matches!(family.is, Label::Holds(_))).then_some(family)
    }

    /// `listed` is `MODULE:NAME`.
    pub fn is(&self, listed: &str) -> bool {
        let key = listed
            .split_once(':')
            .map(|(module, name)| key_of(module, name));
        key.is_some_and(|key| self.keys.contains(&key))
    }

    /// The inputs that supply what it holds; none if a program cannot.
    pub fn content_keys(&self) -> &'static [String] {
        let mut all = self.file.iter().flat_map(|file| &file.contents);
        all.find(|contents| contents.types.iter().any(|it| self.is(it)))
            .map_or(&[], |contents| &contents.keys)
    }

    pub fn rewrites(&self) -> impl Iterator<Item = &'static Rewrite> {
        let all = self.file.into_iter().flat_map(|file| &file.rewrites);
        all.filter(|rewrite| self.is(&rewrite.token))
    }

    pub(super) fn words_of_loss(&self) -> impl Iterator<Item = &'static OwnWord> {
        let own = self.file.into_iter().flat_map(|file| &file.loses);
        own.chain(&GENERAL.loses)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_family_has_its_samples_and_not_its_counter_samples() {
        for family in &GENERAL.families {
            assert!(!family.samples.is_empty() && !family.counter_samples.is_empty());
            for sample in &family.samples {
                let kind = Kind::of(sample);
                assert_eq!(
                    kind.family().map(|it| &it.name),
                    Some(&family.name),
                    "{sample}"
                );
                assert_eq!(kind.label().as_ref(), Some(&family.is), "{sample}");
            }
            for other in &family.counter_samples {
                assert_ne!(
                    Kind::of(other).label().as_ref(),
                    Some(&family.is),
                    "{other}"
                );
            }
        }
    }

    #[test]
    fn a_type_has_one_label_in_each_spelling() {
        for spellings in [
            &[
                "aws:rds/instance:Instance",
                "aws-native:rds:DbInstance",
                "aws:index/dbInstance:DbInstance",
                "rds:tf:aws_db_instance",
            ][..],
            &[
                "aws:ec2/instance:Instance",
                "aws:index/instance:Instance",
                "gcp:compute/instance:Instance",
                "google:index/computeInstance:ComputeInstance",
            ],
            &[
                "aws:s3/bucketVersioningV2:BucketVersioningV2",
                "aws:index/s3BucketVersioning:S3BucketVersioning",
            ],
            &[
                "azure:storage/account:Account",
                "azure-native:storage/v20230101:StorageAccount",
                "azurerm:index/storageAccount:StorageAccount",
            ],
            &[
                "aws:ec2/securityGroup:SecurityGroup",
                "aws:index/securityGroup:SecurityGroup",
                "kubernetes:apps/v1:Deployment",
            ],
        ] {
            let first = Kind::of(spellings[0]).label();
            assert!(first.is_some(), "{spellings:?}");
            for token in spellings {
                assert_eq!(Kind::of(token).label(), first, "{token}");
            }
        }
    }

    #[test]
    fn a_type_that_nobody_looked_at_is_not_known() {
        for token in [
            "acme:index:Policy",
            "aws:brandnew/thing:Thing",
            "pulumi-nodejs:dynamic:Resource",
            "",
            "é:é:é",
        ] {
            assert_eq!(Kind::of(token).label(), None, "{token}");
        }
    }
}
