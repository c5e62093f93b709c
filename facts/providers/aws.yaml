packages: [aws, aws-native]

points-at:
  - {setting: assumeRole, telling: 'arn:[\w-]+:iam::(\d+):', unset-is-another: true}
  - {setting: assumeRoles, telling: 'arn:[\w-]+:iam::(\d+):', unset-is-another: true}
  - {setting: assumeRoleWithWebIdentity, telling: 'arn:[\w-]+:iam::(\d+):'}
  - {setting: allowedAccountIds, telling: '(\d{12})'}
credentials: [profile, accessKey, secretKey, token, endpoints, sharedCredentialsFiles, sharedConfigFiles]

families:
  - [aws:lb:LoadBalancer, aws:alb:LoadBalancer]
  - [aws:lb:Listener, aws:alb:Listener]
  - [aws:lb:ListenerRule, aws:alb:ListenerRule]
  - [aws:lb:TargetGroup, aws:alb:TargetGroup]
  - [aws:lb:TargetGroupAttachment, aws:alb:TargetGroupAttachment]

types:
  - {type: ["*:s3:Bucket*", "*:index:S3Bucket*"], ids-unique-in: world}
  - {type: ["*:iam:*", "*:index:Iam*", "*:route53:*", "*:index:Route53*", "*:cloudfront:*"], ids-unique-in: account}
  # A role's, user's, group's or policy's path is a folder that many share.
  - {type: ["*:iam:*", "*:index:Iam*"], places: [path]}
  - {type: ["*:ec2:Eip", "*:index:Eip"], settings: [domain]}
  - {type: ["*:route53:Record", "*:index:Route53Record"], places: [setIdentifier]}
  - {type: ["*NetworkAclRule"], names: [ruleNumber], places: [egress], settings: [cidrBlock, ipv6CidrBlock]}
  - {type: ["*:ssm:Parameter", "*:index:SsmParameter"], settings: [type]}

  # How objects are found. Each type has pulumi-aws's spelling, and then the general bridge's.
  - {type: ["aws:s3:Bucket", "aws:s3:BucketV2", "aws:index:S3Bucket", "aws:s3:BucketPolicy", "aws:index:S3BucketPolicy",
      "aws:s3:BucketPublicAccessBlock", "aws:index:S3BucketPublicAccessBlock"], ids: ["{bucket}"]}
  - {type: ["aws:dynamodb:Table", "aws:index:DynamodbTable", "aws:cloudwatch:LogGroup", "aws:index:CloudwatchLogGroup",
      "aws:ssm:Parameter", "aws:index:SsmParameter", "aws:ecr:Repository", "aws:index:EcrRepository", "aws:eks:Cluster",
      "aws:index:EksCluster", "aws:kms:Alias", "aws:index:KmsAlias", "aws:lambda:Function", "aws:cloudwatch:MetricAlarm"], ids: ["{name}"]}
  - {type: ["aws:iam:Role", "aws:index:IamRole", "aws:iam:User", "aws:index:IamUser", "aws:iam:Group", "aws:index:IamGroup",
      "aws:iam:InstanceProfile", "aws:index:IamInstanceProfile"], ids: ["{name}"]}
  - {type: ["aws:index:CloudwatchMetricAlarm"], ids: ["{alarmName}"]}
  - {type: ["aws:index:LambdaFunction"], ids: ["{functionName}"]}
  - {type: ["aws:ec2:KeyPair", "aws:index:KeyPair"], ids: ["{keyName}"]}
  - {type: ["aws:rds:Instance", "aws:index:DbInstance"], ids: ["{identifier}"]}
  - {type: ["aws:rds:Cluster", "aws:index:RdsCluster"], ids: ["{clusterIdentifier}"]}
  - {type: ["aws:cloudwatch:EventRule", "aws:index:CloudwatchEventRule"], ids: ["{eventBusName!default}/{name}", "{name}"]}
  - {type: ["aws:iam:RolePolicy", "aws:index:IamRolePolicy"], ids: ["{role}:{name}"]}
  - {type: ["aws:iam:RolePolicyAttachment", "aws:index:IamRolePolicyAttachment"], ids: ["{role}/{policyArn}"]}
  - {type: ["aws:iam:UserPolicyAttachment", "aws:index:IamUserPolicyAttachment"], ids: ["{user}/{policyArn}"]}
  - {type: ["aws:ec2:RouteTableAssociation", "aws:index:RouteTableAssociation"], ids: ["{subnetId}/{routeTableId}"]}
  - {type: ["aws:ec2:Route", "aws:index:Route"], ids: ["{routeTableId}_{destinationCidrBlock}"]}
  - {type: ["aws:sns:Topic", "aws:index:SnsTopic", "aws:iam:Policy", "aws:index:IamPolicy", "aws:secretsmanager:Secret",
      "aws:index:SecretsmanagerSecret"], lookups: [{by: {name: "{name}"}, gives: arn}]}
  - {type: ["aws:sqs:Queue", "aws:index:SqsQueue"], lookups: [{by: {name: "{name}"}, gives: url}],
      listing: {by: {queueNamePrefix: "{prefix}"}, gives: queueUrls}}
  - {type: ["aws:ec2:Subnet", "aws:index:Subnet"], lookups: [{by: {vpcId: "{vpcId}", cidrBlock: "{cidrBlock}"}}]}
  - {type: ["aws:ec2:SecurityGroup", "aws:index:SecurityGroup"], lookups: [{by: {vpcId: "{vpcId}", name: "{name}"}}]}
  - type: ["aws:ec2:InternetGateway", "aws:index:InternetGateway"]
    lookups: [{by: {filters: [{name: attachment.vpc-id, values: ["{vpcId}"]}]}}]
  - {type: ["aws:ec2:RouteTable", "aws:index:RouteTable"], lookups: [{by: {vpcId: "{vpcId}", tags: "{tags}"}, is-loose: true}]}
  - type: ["aws:ec2:Vpc", "aws:index:Vpc"]
    lookups: [{by: {cidrBlock: "{cidrBlock}", tags: "{tags}"}, is-loose: true}, {by: {cidrBlock: "{cidrBlock}"}, is-loose: true}]
  - {type: ["aws:iam:Role", "aws:index:IamRole", "aws:iam:User", "aws:index:IamUser"], listing: {by: {nameRegex: "{pattern}"}, gives: names}}
  - {type: ["aws:cloudwatch:LogGroup", "aws:index:CloudwatchLogGroup"], listing: {by: {logGroupNamePrefix: "{prefix}"}, gives: logGroupNames}}

  # How their contents are listed.
  - {type: ["aws:s3:Bucket", "aws:s3:BucketV2"], contents: {function: "aws:s3/getObjects:getObjects", by: {bucket: "{bucket}"}, gives: keys}}
  - {type: ["aws:index:S3Bucket"], contents: {function: "aws:index/getS3Objects:getS3Objects", by: {bucket: "{bucket}"}, gives: keys}}
  - {type: ["aws:ecr:Repository"], contents: {function: "aws:ecr/getImages:getImages", by: {repositoryName: "{name}"}, gives: imageIds}}
  - {type: ["aws:index:EcrRepository"], contents: {function: "aws:index/getEcrImages:getEcrImages", by: {repositoryName: "{name}"}, gives: imageIds}}
