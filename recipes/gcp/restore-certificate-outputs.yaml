version: 1
name: restore-certificate-outputs
summary: Put back a certificate's `selfManaged` output, whose loss replaces it on every run
safety: review
evidence: provider
description: >
  A self-managed certificate is replaced on every run with `~selfManaged`, though
  the program is unchanged. gcp before 8.0.0 blanked that output on read, and no
  refresh restores it. The thread found no cause; this one is inferred from the
  provider's source.

  Where the output is null, absent or empty and the inputs hold a certificate and
  its key, the inputs' block is copied over. Secrets are copied unopened. A filled
  block is never overwritten, since that would hide a real rotation.
risk: It asserts that the cloud holds the certificate that the inputs name.
advice: >
  Upgrade to gcp 8.0.0 first, or the next refresh blanks it again. From 9.32.0 the
  change is an update in place.
references:
  - https://github.com/pulumi/pulumi-gcp/issues/2402
symptom: {path: selfManaged, cause: output-lost}
suggest: true
rules:
  - match:
      type: ["gcp:certificatemanager/certificate:Certificate", "google:index/certificateManagerCertificate:*"]
      where: >-
        (is(@.inputs.selfManaged, 'closed')
        || (exposed(@.inputs.selfManaged.pemCertificate) || is(@.inputs.selfManaged.pemCertificate, 'secret'))
        && (exposed(@.inputs.selfManaged.pemPrivateKey) || is(@.inputs.selfManaged.pemPrivateKey, 'secret'))
        || (exposed(@.inputs.selfManaged.certificatePem) || is(@.inputs.selfManaged.certificatePem, 'secret'))
        && (exposed(@.inputs.selfManaged.privateKeyPem) || is(@.inputs.selfManaged.privateKeyPem, 'secret')))
        && !is(@.outputs.selfManaged, 'closed')
        && !@.outputs.selfManaged[?@ != null && length(@) != 0]
    steps:
      - copy: {from: $.inputs.selfManaged, to: $.outputs.selfManaged}
      - remove: $.outputs.selfManaged.__defaults
tests:
  - name: restores a null block
    before:
      type: "gcp:certificatemanager/certificate:Certificate"
      inputs: {selfManaged: {__defaults: [], pemCertificate: c, pemPrivateKey: k}}
      outputs: {selfManaged: null}
    after:
      outputs: {selfManaged: {pemCertificate: c, pemPrivateKey: k}}
  - name: restores a block of empty fields
    before:
      type: "gcp:certificatemanager/certificate:Certificate"
      inputs: {selfManaged: {certificatePem: c, privateKeyPem: k}}
      outputs: {selfManaged: {certificatePem: "", pemCertificate: "", privateKeyPem: null}}
    after:
      outputs: {selfManaged: {certificatePem: c, privateKeyPem: k}}
  - name: never overwrites a filled block
    before:
      type: "gcp:certificatemanager/certificate:Certificate"
      inputs: {selfManaged: {pemCertificate: new, pemPrivateKey: k}}
      outputs: {selfManaged: {pemCertificate: old, pemPrivateKey: ""}}
  - name: never overwrites a block that it cannot read
    before:
      type: "gcp:certificatemanager/certificate:Certificate"
      inputs: {selfManaged: {pemCertificate: c, pemPrivateKey: k}}
      outputs:
        selfManaged:
          4dabf18193072939515e22adb298388d: 1b47061264138c4ac30d75fd1eb44270
          ciphertext: "v1:AAAAAAAAAAAAAAAA:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=="
  - name: leaves inputs without a key alone
    before:
      type: "gcp:certificatemanager/certificate:Certificate"
      inputs: {selfManaged: {pemCertificate: c}}
