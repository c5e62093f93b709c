//! What is lost with an object: by the project's own word, or else by the facts of its provider.

use super::Facts;
use crate::state::glob::Glob;

/// The value of `holds` that overrules a more general one.
const NOTHING: &str = "nothing";

#[derive(Default)]
pub struct Holdings {
    /// The project's own, of which the first that fits counts.
    pub own: Vec<HoldingRule>,
}

pub struct HoldingRule {
    pub types: Vec<Glob>,
    pub holds: String,
}

impl Holdings {
    /// What an object of this type holds, as the end of "It holds".
    pub fn of(&self, token: &str) -> Option<&str> {
        let own = self
            .own
            .iter()
            .find(|rule| rule.types.iter().any(|glob| glob.matches_type(token)));
        let built_in = || {
            Facts::of_type(token)
                .about_type(token)
                .find_map(|facts| facts.holds.as_deref())
        };
        own.map(|rule| rule.holds.as_str())
            .or_else(built_in)
            .filter(|held| *held != NOTHING)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stores_hold_data_in_each_spelling() {
        for token in [
            "aws:s3/bucket:Bucket",
            "aws:s3/bucketV2:BucketV2",
            "aws:index/s3Bucket:S3Bucket",
            "aws:rds/instance:Instance",
            "aws-native:rds:DbInstance",
            "aws:index/dynamodbTable:DynamodbTable",
            "aws:ebs/volume:Volume",
            "aws:sqs/queue:Queue",
            "aws:kms/key:Key",
            "aws:secretsmanager/secret:Secret",
            "aws:cloudwatch/logGroup:LogGroup",
            "aws:efs/fileSystem:FileSystem",
            "gcp:sql/databaseInstance:DatabaseInstance",
            "gcp:compute/disk:Disk",
            "gcp:kms/cryptoKey:CryptoKey",
            "google-native:storage/v1:Bucket",
            "azure:storage/account:Account",
            "azure-native:storage/v20230101:StorageAccount",
            "azure-native:keyvault:Vault",
            "azure-native:resources:ResourceGroup",
            "kubernetes:core/v1:PersistentVolumeClaim",
            "kubernetes:core/v1:PersistentVolume",
            "kubernetes:core/v1:Namespace",
            "kubernetes:core/v1:Secret",
            "cloudflare:index/r2Bucket:R2Bucket",
            "random:index/randomPassword:RandomPassword",
            "tls:index/privateKey:PrivateKey",
            "unheard-of:index/volume:Volume",
        ] {
            assert!(Holdings::default().of(token).is_some(), "{token}");
        }
    }

    #[test]
    fn what_only_describes_a_store_holds_nothing() {
        for token in [
            "aws:s3/bucketPolicy:BucketPolicy",
            "aws:s3/bucketObject:BucketObject",
            "aws:ec2/routeTable:RouteTable",
            "aws:ec2/instance:Instance",
            "aws:ec2/volumeAttachment:VolumeAttachment",
            "aws:ecs/taskDefinition:TaskDefinition",
            "aws:ecs/cluster:Cluster",
            "aws:rds/parameterGroup:ParameterGroup",
            "aws:batch/jobQueue:JobQueue",
            "aws:secretsmanager/secretVersion:SecretVersion",
            "aws:servicediscovery/privateDnsNamespace:PrivateDnsNamespace",
            "gcp:compute/backendBucket:BackendBucket",
            "kubernetes:core/v1:ConfigMap",
            "kubernetes:core/v1:NamespacePatch",
            "kubernetes:batch/v1:Job",
            "random:index/randomId:RandomId",
        ] {
            assert_eq!(Holdings::default().of(token), None, "{token}");
        }
    }
}
