//! Every finding's stable code, severity, certainty, consequence and hint. `docs/findings.md` is made from this.

use super::certainty::Support::{self, Likely, Shown, Unknown};
use super::certainty::Test::{
    AskProviders, ConfirmPairs, FindObject, OtherStackOutputs, PackageVersions, Preview,
    PreviewRefresh, ReadHistory, ScratchStack,
};
use super::severity::Severity::{self, Error, Note, Warning};

#[derive(Debug)]
pub struct Code {
    pub name: &'static str,
    pub severity: Severity,
    /// How sure it is, unless its rule has more evidence, or less.
    pub support: Support,
    /// When it is raised; only the manual shows this.
    #[cfg(test)]
    pub meaning: &'static str,
    /// What follows if nothing is done; it ends the finding's message.
    pub consequence: &'static str,
    pub hint: &'static str,
    /// The built-in recipe that fixes it.
    pub recipe: Option<&'static str>,
}

impl Code {
    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|code| code.name == name)
    }
}

impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

macro_rules! codes {
    ($($id:ident $name:literal $severity:ident [$support:expr] $meaning:literal, $consequence:expr, $hint:expr $(, $recipe:literal)?;)*) => {
        $(pub const $id: Code = Code {
            name: $name,
            severity: $severity,
            support: $support,
            #[cfg(test)]
            meaning: $meaning,
            consequence: $consequence,
            hint: $hint,
            recipe: codes!(@recipe $($recipe)?),
        };)*
        pub const ALL: &[Code] = &[$($id),*];
    };
    (@recipe) => { None };
    (@recipe $recipe:literal) => { Some($recipe) };
}

const REJECTED: &str = "Import rejects the file.";
const EARLIER: &str =
    "Take the value from an earlier export; `stackmend diff OLD NEW` finds what changed.";

#[rustfmt::skip]
codes! {
    UNREADABLE "unreadable" Error [Shown] "The file cannot be read as a state.",
        "", "Follow the message, which names what the file is and where it goes wrong.";
    BYTE_ORDER_MARK "byte-order-mark" Note [Shown] "The file is UTF-16, or starts with a byte-order mark.",
        REJECTED, "`stackmend apply STATE -o export.json` converts it. PowerShell's `>` writes such files, and `pulumi stack export --file` does not.";
    WRONG_TYPE "wrong-type" Error [Shown] "A field has the wrong JSON type.",
        REJECTED, "Correct the value in an editor, then run `stackmend check STATE` again.";
    BAD_TIMESTAMP "bad-timestamp" Error [Shown] "A time is not RFC 3339.",
        REJECTED, "Write a valid time, or remove the field; Pulumi only displays it.";
    DUPLICATE_FIELD "duplicate-field" Error [Shown] "A field stands twice, perhaps in different case.",
        "Import keeps the last or merges the two, and says nothing.", "Remove the wrong one in an editor, then run `stackmend check STATE` again.";
    DUPLICATE_KEY "duplicate-key" Warning [Shown] "A key stands twice among the properties.",
        "Import keeps only the last value.", "Remove the wrong one in an editor.";
    FIELD_CASE "field-case" Warning [Shown] "A field's name is in the wrong case.",
        "Pulumi reads it anyway, but other tools do not.", "Spell it as Pulumi does; the next import also corrects it.";
    UNKNOWN_FIELD "unknown-field" Warning [Shown] "A field is not one that Pulumi 3.277 writes.",
        "stackmend keeps it, but a CLI that does not know it drops it on import.", "Correct it if it is a slip. If a newer Pulumi wrote it, import with that version.";
    UNKNOWN_FEATURE "unknown-feature" Warning [Shown] "`features` names one that Pulumi 3.277 does not have.",
        "stackmend keeps it but cannot follow references that it adds, and a CLI that lacks it rejects the file.", "Import with the Pulumi version that wrote the file, and upgrade stackmend before a graph edit.";
    UNDECODABLE_VALUE "undecodable-value" Error [Shown] "A number is beyond a float's range, or a string holds half a surrogate pair.",
        "Import rejects or alters it.", EARLIER;
    TOO_DEEP "too-deep" Warning [Shown] "A resource nests more than 128 levels; an error beyond Pulumi's own limit of 10,000.",
        "Its properties were not checked, and it cannot be edited.", "Look at it with another tool.";
    MISPLACED_RESOURCES "misplaced-resources" Error [Shown] "The resources stand under another key than `deployment.resources`.",
        "Import ignores them and empties the stack, protected resources too.", "Put the list back at `deployment.resources`.";
    NO_RESOURCES "no-resources" Warning [Shown] "The state has no resources.",
        "`up` would create everything, and an import of it empties a stack, protected resources too.", "That is right only for a stack that was never deployed or was destroyed. Otherwise see that this is the right stack; if its state is lost, `stackmend adopt --run-preview` rebuilds it.";
    NO_MANIFEST "no-manifest" Warning [Shown] "The deployment has no `manifest`.",
        "Import takes it, but Pulumi always writes one, so other parts may be lost too.", EARLIER;
    BAD_MAGIC "bad-magic" Error [Shown] "`manifest.magic` is not the SHA-256 of `manifest.version`.",
        REJECTED, "The magic covers no content, so it is safe to fix.", "fix-integrity";
    BAD_SNIPPET "bad-snippet" Error [Shown] "A snippet's `uuid` is missing or repeated.",
        REJECTED, EARLIER;
    BROKEN_SNIPPET "broken-snippet" Error [Shown] "A snippet's `uuid` is no UUID, or one of its `references` names no resource.",
        "Import takes it, and the next `up` fails.", EARLIER;
    MISSING_EXTENSION "missing-extension" Error [Shown] "A resource's `extensionRef` is not among the deployment's `extensions`.",
        "Pulumi cannot load its provider.", "Copy the entry of `extensions` from an earlier export.";
    PENDING_CREATE "pending-create" Error [Shown] "An update was interrupted while it created a resource.",
        "Import drops the record, and the next `up` may create it a second time.", "`stackmend adopt STATE` looks for the object, and writes its entry or clears the record. Or look in the cloud yourself, and adopt it by its id or clear the record.", "adopt-pending-create";
    PENDING_OPERATION "pending-operation" Warning [Shown] "An update was interrupted while it changed, read or deleted a resource.",
        "Import drops the record, and the state may no longer match the cloud.", "Run `pulumi refresh --target URN`, which settles it without an edit.", "clear-pending-operations";
    MISSING_FIELD "missing-field" Error [Shown] "A resource has no `urn` or no `type`.",
        REJECTED, EARLIER;
    MALFORMED_URN "malformed-urn" Error [Shown] "A URN is not `urn:pulumi:STACK::PROJECT::TYPE::NAME`.",
        "Pulumi rejects the file or panics.", EARLIER;
    EMPTY_NAME "empty-name" Warning [Shown] "A URN has no name.",
        "No program declares it, so the next `up` deletes it.", "Name it: `stackmend apply STATE -t URN -e 'rename: NAME'`.";
    TYPE_MISMATCH "type-mismatch" Warning [Shown] "`type` differs from the type in the URN.",
        "Pulumi matches the program by one and calls the provider with the other.", "Make both right at once with the `retype` step.";
    PARENT_MISMATCH "parent-mismatch" Warning [Shown] "The types in a URN are not those of its parents.",
        "If the program gives it another URN, the next `up` deletes and recreates it.", "Preview first. If that plans a delete, give it the program's parent with the `reparent` step.";
    MIXED_STACKS "mixed-stacks" Error [Shown] "URNs name more than one stack.",
        REJECTED, "Give every URN the same stack.", "rename-stack";
    MIXED_PROJECTS "mixed-projects" Error [Shown] "URNs name more than one project.",
        "The next `up` deletes these resources and creates them again.", "Give every URN the same project.", "rename-stack";
    NO_ROOT "no-root" Warning [Shown] "No resource has the type `pulumi:pulumi:Stack`.",
        "The stack's outputs are lost until the next `up`.", "Run `pulumi preview` after importing; it should only create the stack resource.";
    SEVERAL_ROOTS "several-roots" Warning [Shown] "More than one resource has the type `pulumi:pulumi:Stack`.",
        "Stack outputs may come from the wrong one.", "Reparent the children of the wrong one, then forget it, with the `reparent` and `delete` steps.";
    ROOT_NAME "root-name" Warning [Shown] "The root is not named `PROJECT-STACK`, as after a careless search and replace.",
        "If the URNs name another project than Pulumi.yaml does, the next `up` recreates everything.", "Give the stack and project that are right.", "rename-stack";
    ID_WITHOUT_CUSTOM "id-without-custom" Error [Shown] "A resource has an `id` but is not `custom`.",
        REJECTED, "For a component, `-e 'remove: $.id'`; for a cloud resource, `-e 'set: {path: $.custom, value: true}'`.";
    MISSING_ID "missing-id" Error [Shown] "A custom resource or a provider has no `id`.",
        "Pulumi panics at the next preview.", "Give it its cloud id: `stackmend apply STATE -t URN -e 'set: {path: $.id, value: ID}'`.";
    DUPLICATE_URN "duplicate-urn" Error [Shown] "A URN has more than one live copy.",
        REJECTED, "Keep one copy; `stackmend show STATE NAME` prints them all.", "fix-integrity";
    DELETE_SHADOWS_LIVE "delete-shadows-live" Error [Shown] "A copy marked `delete` has the id of the live resource.",
        "The preview looks clean, and then `up` deletes the live object.", "Forget the marked copy.", "drop-stuck-deletes";
    SHARED_ID "shared-id" Warning [Likely(AskProviders)] "Two URNs have one type, provider and id, and no input tells their objects apart.",
        "When the program drops either, `up` deletes the object that the other still manages.", "Unless the program declares both, forget the stale one: `stackmend apply STATE -t URN -e 'delete: {}'`.";
    MISSING_PARENT "missing-parent" Error [Shown] "A `parent` is not in the state.",
        REJECTED, "If the parent was lost by mistake, `stackmend restore` brings it back. If not, drop the reference: the children keep their URNs, so nothing is recreated.", "fix-integrity";
    MISSING_DEPENDENCY "missing-dependency" Error [Shown] "A dependency, `deletedWith` or `replaceWith` is not in the state.",
        REJECTED, "Drop the reference; the next `up` records the program's dependencies again.", "fix-integrity";
    MISSING_PROVIDER "missing-provider" Error [Shown] "No provider has the URN and id that a resource names.",
        REJECTED, "If it was lost by mistake, `stackmend restore` brings it back. If not, name another provider of the package, with the same account and region.", "repoint-provider";
    OUT_OF_ORDER "out-of-order" Error [Shown] "A resource comes after one that needs it.",
        REJECTED, "Sort the resources.", "fix-integrity";
    CYCLE "cycle" Error [Shown] "Resources need each other, so no order is valid.",
        REJECTED, "Remove the link that the program does not have, with the `remove` or `reparent` step.";
    DANGLING_REFERENCE "dangling-reference" Warning [Shown] "A resource reference among the properties, or `viewOf`, names no resource.",
        "A program that reads it fails.", "The next `up` rewrites it. If the resource was renamed by hand, use the `rename` step instead.";
    NO_PROVIDER "no-provider" Warning [Shown] "A custom resource names no provider.",
        "Pulumi falls back to a default provider, perhaps for another account or version.", "Name its provider.", "repoint-provider";
    WRONG_PROVIDER "wrong-provider" Warning [Shown] "A resource's provider belongs to another package.",
        "That provider cannot read, update or delete it.", "Name a provider of its own package.", "repoint-provider";
    BAD_PROVIDER_VERSION "bad-provider-version" Warning [Shown] "A provider's `version` is not a version.",
        "Pulumi cannot load its plugin.", "Set the version that the program uses.", "set-provider-version";
    MALFORMED_SECRET "malformed-secret" Error [Shown] "A secret has both payloads or neither, damaged ciphertext, or plaintext that is not JSON.",
        "Import rejects the file or panics.", "A secret holds `ciphertext`, or `plaintext` as JSON text such as \"\\\"word\\\"\". Take it from an earlier export.";
    SECRET_PROPERTIES "secret-properties" Error [Shown] "A resource's `inputs` or `outputs` is one secret.",
        "Import takes the envelope's two keys for the properties, and the real ones are lost.", "Only single properties can be secret: copy or mark them one by one.";
    SECRET_EXTRA_KEY "secret-extra-key" Warning [Shown] "A key stands beside a secret's payload.",
        "Import drops it, so that edit does nothing.", "Remove the key, and edit inside the secret with the `set` step.";
    LOST_SIGNATURE "lost-signature" Warning [Shown] "An object looks like a secret but lacks the signature.",
        "Pulumi treats it as plain data and hands the envelope to the provider.", EARLIER;
    NO_SECRETS_PROVIDER "no-secrets-provider" Error [Shown] "The state has secrets and no `secrets_providers`.",
        "Import rejects the file or panics.", "Copy the `secrets_providers` block from an earlier export of this stack.";
    BAD_SECRETS_PROVIDER "bad-secrets-provider" Error [Shown] "`secrets_providers` has an unknown type, a malformed salt, or no key.",
        REJECTED, "Copy the block from an earlier export. The salt is also `encryptionsalt` in Pulumi.STACK.yaml.";
    WRONG_PASSPHRASE "wrong-passphrase" Error [Shown] "The passphrase that is set does not open the state's salt.",
        "No secret was checked, and import with this passphrase fails.", "Correct or unset PULUMI_CONFIG_PASSPHRASE (or _FILE), or check the output of `pulumi stack export --show-secrets`.";
    UNOPENABLE_SECRET "unopenable-secret" Error [Shown] "With the right passphrase, a ciphertext does not open.",
        REJECTED, "It is damaged, or was copied from another stack; `stackmend move` re-encrypts. Take it from an earlier export.";
    NULL_SECRETS "null-secrets" Error [Shown] "Every secret is the plaintext `null`; a warning if there is only one.",
        "Some CLI versions export this after a wrong passphrase, and importing it erases every secret.", "Export again with the right passphrase.";
    MALFORMED_SPECIAL "malformed-special" Error [Shown] "A special value has an unknown signature or lacks a part.",
        REJECTED, EARLIER;
    STALE_ASSET_HASH "stale-asset-hash" Warning [Shown] "A text asset's `hash` is not that of its `text`.",
        "Pulumi compares hashes only, so it does not see the edit.", "Change the asset in the program instead.";
    PREVIEW_MARKER "preview-marker" Warning [Shown] "A value is a preview's marker for an unknown or a secret.",
        "The real value is lost.", "Take the value from an earlier export; or, for an output, run `pulumi refresh --target URN`.";
    PLAINTEXT_SECRETS "plaintext-secrets" Note [Shown] "The file holds secrets in plaintext.",
        "Import encrypts them.", "Keep the file out of version control, and delete it when you are done.";
    LEAKED_SECRET "leaked-secret" Note [Shown] "A secret's value also stands in plain text.",
        "Whoever can read the state can read it.", "Make the copies secrets, here and in the program. Older copies of the state keep the value, so replace it too.", "hide-leaked-secrets";
    STUCK_DELETE "stuck-delete" Note [Shown] "A resource is marked `delete` or `pendingReplacement`; a warning if the object to be deleted holds data.",
        "The next `up` tries to finish that.", "See first that nothing in the old object is needed. Forget the leftover to keep that object, or if it is gone and its delete keeps failing.", "drop-stuck-deletes";
    STALE_SETTINGS "stale-settings" Note [Shown] "A default provider's stored setting is not the one in the stack's configuration.",
        "Until the next `up`, a refresh and a destroy use the stored one.", "`pulumi refresh --run-program` and `pulumi destroy --run-program` use today's, and need no edit. Where the program no longer runs or declares the provider, `stackmend sync STATE` stores them.";
    STALE_CODE "stale-code" Warning [Shown] "A dynamic resource's stored code loads a file that is not there, or fails.",
        "A refresh and a delete run the stored code, also with `--run-program`.", "If this checkout only lacks a package, install that. Otherwise put the code right in the program, and `stackmend sync STATE` stores that.";
    BLOCKS_DESTROY "blocks-destroy" Warning [Shown] "`check --destroy` finds something that would stop a destroy. It is a note where that is only possible.",
        "", "`stackmend repair STATE --destroy` asks what to do about each.";
    TAINTED "tainted" Note [Shown] "A resource is marked `taint`.",
        "The next `up` replaces it.", "If that is no longer meant, `pulumi state untaint` takes the mark off.", "untaint";
    RECIPE_APPLIES "recipe-applies" Note [Likely(AskProviders)] "The state shows the fault that a recipe repairs.",
        "", "Read the recipe, then preview it with `--dry-run`.";
    KNOWN_SYMPTOM "known-symptom" Note [Likely(AskProviders)] "A diff is a recipe's symptom.",
        "", "Read the recipe, then preview it with `--dry-run`.";
    CASE_ONLY "case-only" Note [Likely(AskProviders)] "A diff is in letter case only.",
        "The values differ only in letter case.", "If the service ignores case, spell it in the program as the state has it. If case matters here, this is a real change.";
    CASE_AND_SPACES "case-and-spaces" Note [Likely(AskProviders)] "A diff is in letter case and spaces only, as between a display name and a code.",
        "The values differ only in letter case and spaces.", "If both name the same thing, spell it in the program as the state has it.";
    ORDER_ONLY "order-only" Note [Likely(AskProviders)] "A diff is in a list's order only.",
        "The lists hold the same items in another order.", "If order means nothing here, give the program the state's order. For ordered rules, this is a real change.";
    WHITESPACE_ONLY "whitespace-only" Note [Likely(AskProviders)] "A diff is in white space only.",
        "The values differ only in white space.", "Match the state's spacing in the program; look for line ends and a final newline.";
    EQUIVALENT_JSON "equivalent-json" Note [Likely(AskProviders)] "Two strings hold the same JSON.",
        "The strings hold the same JSON, written differently.", "Serialise it in the program as the state has it.";
    SELF_LINK "self-link" Note [Likely(AskProviders)] "One value is a link whose end is the other.",
        "One is a full link and the other its short name.", "If both mean the same object, use the state's form in the program.";
    NULL_OR_EMPTY "null-or-empty" Note [Likely(AskProviders)] "One value is null or absent, and the other empty.",
        "One side is null or absent, and the other is empty.", "If both mean the same here, use the state's form in the program. An empty block can be a setting by itself, and then this is a real change.";
    NUMBER_OR_STRING "number-or-string" Note [Likely(AskProviders)] "A number or boolean stands against its string.",
        "It is the same value, once as a string.", "Use the state's type in the program.";
    SERVER_ADDED "server-added" Note [Likely(AskProviders)] "The state has an input that the program never sent.",
        "The program never set this input; it came from the cloud or the provider.", "If someone set it in the cloud, that is real drift: put it in the program to keep it. If the service sets it, have Pulumi ignore it.";
    OUTPUT_LOST "output-lost" Note [Likely(AskProviders)] "The input is unchanged, and its output is empty.",
        "The program did not change. The state has no output for it: the provider does not read it back under this key, or it was removed in the cloud.",
        "Look in the cloud. If it is there, have Pulumi ignore it, or upgrade the provider. Preview any refresh first, with `--preview-only`.";
    OUTPUT_DIFFERS "output-differs" Note [Likely(AskProviders)] "The program and the stored input agree, and the stored output does not.", "",
        "`pulumi refresh --preview-only` tells which. If it would bring the program's value back, the state is wrong, and that refresh fixes it. If not, the provider reads it so: write that value in the program if it means what you want. Ignoring the property also hides your own later changes to it. If the diff returns after every `up`, try the provider's latest release.";
    STATE_CHANGED "state-changed" Note [Shown] "The history shows that the stored input once was the program's value.", "",
        "Unless that edit was meant, bring the earlier value back.";
    LOST_RESOURCE "lost-resource" Note [Likely(FindObject)] "A create is of a resource that the history has, and that no update deleted.",
        "`up` would create it a second time, or fail.",
        "If the object is in the cloud, bring its entry back. If it was deleted, decide whether it is to be made again. `stackmend adopt STATE` with a preview (`--run-preview` or `--preview FILE`) looks, and takes the entry from the cloud. It does not find one that was renamed by hand, until the program has the new name.";
    STALE_INPUT "stale-input" Note [Likely(AskProviders)] "The program says what the stored output has, and only the stored input differs.",
        "The object has the program's value already, by the stored output. Only the stored input differs.",
        "If the output is right, let the stored input follow it, or have Pulumi ignore it.";
    EQUAL_VALUES "equal-values" Note [Unknown] "The provider reports a diff where the program and the state agree.",
        "The provider reports a diff all the same, for a reason that the preview does not show.",
        "Try the provider's latest release, or the one that wrote the state. `pulumi refresh --run-program --preview-only` shows whether a refresh would rewrite the entry.";
    NEW_DEFAULT "new-default" Note [Likely(AskProviders)] "The provider fills in an input that the program does not set, with another value than before.", "",
        "Set it in the program to what it was, have Pulumi ignore it, or stay with the provider's earlier release. Even an update runs: a command is run again, and a service may restart.";
    LOST_AUTO_NAME "lost-auto-name" Note [Likely(AskProviders)] "The provider makes up a new name for a resource that it had named itself.", "",
        "If nothing else forces the replacement, writing the stored name into the program keeps the object.";
    NEVER_READ "never-read" Note [Likely(AskProviders)] "The state has no value for a key, since an import or a provider never read one.", "",
        "Look up the object's value in the cloud. If it is what the provider or the program wants, store it, or have Pulumi ignore the key.";
    STACK_REFERENCE "stack-reference" Note [Likely(OtherStackOutputs)] "A changed value comes from another stack's outputs.", "",
        "See `pulumi stack output` of that stack. If an output is missing, as after a `move` or a failed update, run `up` there first, and preview here again.";
    WRONG_ACCOUNT "wrong-account" Warning [Likely(AskProviders)] "A refresh or a provider misses most of its resources at once, or finds namesakes in their place.",
        "Until shown otherwise, the credentials are for another account, project or region.",
        "The next `up` would then create them again. Check whom you are logged in as, and where the provider points.";
    KNOCK_ON "knock-on" Note [Shown] "A diff follows from another resource's change.",
        "", "Deal with that resource; this diff goes with it.";
    LIKELY_RENAME "likely-rename" Note [Likely(ConfirmPairs)] "A delete and a create look like one resource.",
        "", "If it is one resource, make the state follow before any `up`. `stackmend refactor` does that, or with `--aliases` prints the options that need no state edit.";
    PROVIDER_CHANGED "provider-changed" Note [Shown] "A resource changes its provider, or a provider changes.",
        "", "If that is not meant, restore the provider in the program. Only if both reach the same account and region, project or cluster, the `use-provider` step repoints the state.";
    COMPUTED_VALUE "computed-value" Note [Likely(AskProviders)] "A diff is in a value that the program does not set.",
        "The program does not set this.",
        "It may only follow from the resource's other diffs. Do not edit it in the state.";
    NO_OPERATION "no-operation" Note [Shown] "A diff is shown or counted, and no operation goes with it.",
        "Nothing in the cloud would change.", "Do not edit the state. `stackmend recipes show refresh-noise` explains.";
    MASKED_BY_SECRET "masked-by-secret" Note [Unknown] "A secret hides the values of a diff.",
        "A secret masks the values, so stackmend cannot tell whether this is a real change.", "Treat it as real until you have compared the secret with its source.";
    REAL_CHANGE "real-change" Note [Likely(ReadHistory)] "The program asks for the change; or, in a refresh, the cloud has it.", "", "If it is not meant, change the program. Edit the state only if the cloud has the new value already, as after a rename by hand.";
    COMPONENT_CHANGED "component-changed" Note [Likely(PackageVersions)] "A packaged component gives one of its children another name or range.", "",
        "If you changed none of its arguments, its new version is the cause: go back to the earlier one, and read its upgrade guide for the option that keeps the old behaviour.";
    NOT_RENDERED "not-rendered" Note [Likely(Preview)] "A component stays and loses all its children, while one of its values is unknown.",
        "A component cannot declare its children from an unknown value, so these deletes may show only in a preview.",
        "Do not edit the state. Deploy only what that value comes from, with `--target`, and preview again.";
    TYPE_CHANGED "type-changed" Note [Likely(FindObject)] "A delete and a create of one name and package differ in type, and in nothing that identifies an object.",
        "It may be one object under a new type.",
        "To keep the object, run `stackmend refactor STATE --ask` with this preview: it has the provider read the object under the new type.";
    REPLACES_ITSELF "replaces-itself" Note [Likely(ScratchStack)] "A replacement creates first, and what makes up the object's id stays the same.",
        "Both halves would then work on one object, and the delete at the end takes away what the create has made.",
        "If it holds no data, as a grant does not, give it `deleteBeforeReplace`, so that the delete comes first. If it does, take the change back: that option would delete it with all that it holds.";
    RISKY_UPDATE "risky-update" Warning [Shown] "An update shortens, empties or unguards what an object holds, or takes out what the program never declared.", "",
        "Unless that is meant, take the change back in the program.";
    STALE_PREVIEW "stale-preview" Note [Shown] "The state no longer has the value that the preview compared.",
        "The state has changed here since the preview was made.", "Import the state if you have not, and preview again.";
    DELETES_KEPT_OBJECT "deletes-kept-object" Error [Shown] "One cloud object is deleted under one name, and created, imported or read under another.",
        "`up` would delete the object that the program keeps, and may then report success.", "Make the state follow the program first.";
    FORCED_REPLACEMENT "forced-replacement" Note [Shown] "A taint, a `replacementTrigger`, `replaceWith` or `import` asks for the replacement.",
        "", "If that is not meant, take the option back in the program; for a taint, use `pulumi state untaint`.";
    INIT_ERRORS "init-errors" Note [Shown] "The state records that the resource never became ready.",
        "Pulumi updates it on every run until that succeeds.", "Fix what the errors name. If the object is healthy now, `pulumi refresh --target URN` usually clears them; else remove them.";
    PROVIDER_UPGRADE "provider-upgrade" Note [Likely(PackageVersions)] "A provider's new version adds a property that the program does not set.",
        "", "Do not edit the state for this. The update records the new property.";
    SUSPECT_REPLACEMENT "suspect-replacement" Note [Likely(AskProviders)] "A replacement comes with a provider's major version.",
        "It may only be that the new version reads the old state differently.", "Read the provider's migration guide; try `pulumi refresh --run-program`, or pin the old version. `protect: true` keeps the resource safe meanwhile.";
    NO_KNOWN_CAUSE "no-known-cause" Warning [Unknown] "Nothing that stackmend knows explains an error, a delete or a replacement.",
        "stackmend does not know the cause.", "Edit nothing on a guess.";
    PREVIEW_FAILED "preview-failed" Warning [Unknown] "The preview ended with an error that no other finding explains.",
        "stackmend does not know the cause, and the preview's steps may be incomplete.", "Edit nothing on a guess.";
    KNOWN_ERROR "known-error" Warning [Likely(AskProviders)] "An error is one that a recipe declares.",
        "", "Read the risk and the advice first, then preview the edit with `--dry-run`.";
    OUTPUT_MISSING "output-missing" Warning [Likely(AskProviders)] "An error names outputs that the resource lacks, and others of its type have.", "",
        "`pulumi refresh --preview-only` shows whether the provider reads them again. The provider version that wrote the state does not need them.";
    STORED_TYPE "stored-type" Warning [Likely(AskProviders)] "A stored value has another type than the provider's schema wants.",
        "", "A newer provider may read it as it is. Otherwise make it fit, and refresh.";
    UNREADABLE_ID "unreadable-id" Warning [Likely(AskProviders)] "A provider cannot parse an id.",
        "", "Compare the id in `stackmend show STATE NAME` with the form that the provider documents for `pulumi import`. If they differ, `stackmend edit STATE NAME` changes it; then refresh.";
    GONE "gone" Warning [Likely(AskProviders)] "The cloud says that an object is not there.",
        "", "Run `pulumi refresh --target URN`. Forget the resource only if that fails too, and it is really gone.";
    GONE_OR_DENIED "gone-or-denied" Warning [Likely(AskProviders)] "An update met a bare 404.",
        "That does not show that the object is gone: many services answer so when the credentials lack a permission.",
        "Edit nothing. Check the permissions of the provider's credentials, and look for the object yourself. `pulumi refresh --preview-only` shows whether they can read it.";
    ALREADY_EXISTS "already-exists" Warning [Likely(FindObject)] "A create fails because its object, or one of its name, exists.", "",
        "If it is the object that the program means, the state lacks its entry. `stackmend adopt STATE` with a preview (`--run-preview` or `--preview FILE`) finds the object and writes one, as `pulumi import` does from its id; `stackmend restore STATE --from EARLIER --lost` takes it from an earlier export. If it is another's, choose another name.";
    IN_USE "in-use" Warning [Likely(PreviewRefresh)] "A delete fails, and another entry of the stack still has that object's id.", "",
        "Have that one let go of it first: in the program, or by waiting for its pending change. Forgetting the resource would leave it behind, untracked.";
    UNDELETABLE "undeletable" Warning [Likely(AskProviders)] "A delete fails on an object that the service never lets go, such as a default or a system one.", "",
        "Leave the object where it is: give the resource `retainOnDelete` in an `up`, or forget it.";
    TYPE_REMOVED "type-removed" Warning [Likely(AskProviders)] "The provider no longer has a resource's type.", "",
        "It may only have been renamed: look in the provider's upgrade guide. If the program has the new type, `stackmend refactor` pairs the two. The provider's old version still knows it. Forget it last; whatever it made stays in the cloud.";
    ACCESS_DENIED "access-denied" Warning [Likely(AskProviders)] "The cloud refused the credentials, or they lack a permission.",
        "", "Renew your credentials, or the permission. `refresh` and `destroy` use the settings stored at the last `up`: pass them `--run-program`, or store today's with `stackmend sync STATE`. Forget nothing.";
    UNREACHABLE "unreachable" Warning [Likely(AskProviders)] "A provider cannot reach its service.",
        "", "Check the network, the address and the credentials, and read Pulumi's warnings beside this error. If the service has moved, pass `--run-program` to `refresh` or `destroy`, or store today's settings with `stackmend sync STATE`. Only if it was deleted, `-r forget-provider-resources -t PROVIDER` forgets all that it held; for a destroy, run `stackmend repair STATE --destroy`.";
    PLUGIN_MISSING "plugin-missing" Warning [Shown] "Pulumi cannot get a plugin.",
        "", "Install it with `pulumi plugin install`, or check this machine's access to its address.";
    SECRETS_CLOSED "secrets-closed" Warning [Shown] "Pulumi cannot open the stack's secrets.",
        "", "Check the passphrase, or your access to the key. If `secrets_providers` changed, restore it from an earlier export. Only if the key is lost for good, `-r forget-secrets` recovers the stack without its secrets.";
    STACK_LOCKED "stack-locked" Warning [Shown] "Another update holds the stack.",
        "The state is not the cause.", "Wait for that update. If nothing is running, `pulumi cancel` releases the stack, as `stackmend repair STATE` offers to; then check it for pending operations.";
    IMPORT_BLOCKS_REPLACEMENT "import-blocks-replacement" Warning [Shown] "An imported resource would have to be replaced.",
        "`up` fails.", "Make the program's inputs match the object, or list the difference in `ignoreChanges`. Removing `import` after the import lets `up` replace the object.";
    REPLACEMENT_STOPPED "replacement-stopped" Warning [Shown] "A protected resource would be replaced.", "",
        "Leave it protected until you know why it would be replaced; `stackmend check STATE` tells that from a `--preview`. Only if you mean to lose the object, run `pulumi state unprotect`.";
    STATE_ERROR "state-error" Warning [Shown] "Pulumi refuses the state as damaged.",
        "", "The state's own findings have the cure. If there are none, this export is not the state that failed: export again.";
    PROGRAM_CRASHED "program-crashed" Warning [Unknown] "The program threw an error.",
        "The fault may be its own, or a stored output that is not what it expects.",
        "Read the line that it names. If that takes a resource's output, `stackmend show STATE NAME` prints what is stored.";
    INTERRUPTED_RUN "interrupted-run" Warning [Likely(Preview)] "A run's log stops before its end.", "",
        "If it no longer runs, `pulumi cancel` releases the lock that it left. Then check a fresh export for pending operations; `stackmend adopt STATE` looks in the cloud for what it was creating.";
    CHECKPOINT_LOST "checkpoint-lost" Error [Shown] "A live stack's checkpoint is empty, cut short or gone.", "",
        "Run no `pulumi stack init` or `import` yourself, since each overwrites the backend's `.bak`. Restore the newest good copy. For what is newer than that, `stackmend adopt STATE --run-preview` comes last.";
    LAST_RUN_FAILED "last-run-failed" Note [Shown] "Pulumi's own log has a failed run of this stack, and no later one that got further.", "",
        "`stackmend check STATE --last` explains it.";
    NOT_THE_STATE "not-the-state" Warning [Likely(Preview)] "An error's words name a fault of the program or the provider, or a limit or an obstacle in the cloud.",
        "", "Fix what the message names.";
    ENTRY_REJECTED "entry-rejected" Warning [Shown] "A provider that was asked cannot read a stored entry.", "",
        "Until that is put right, a preview and a refresh fail on it.";
    ENTRY_MISFITS "entry-misfits" Warning [Shown] "A provider would change an entry that no cloud can tell about, and takes it after an edit.", "",
        "The edit loses nothing that is stored elsewhere, and changes no generated value.";
    DIFFERS_FROM_CLOUD "differs-from-cloud" Warning [Shown] "A stored value is not the one that the provider reads from the cloud.", "",
        "The state is wrong, or stale. The cloud's values can take its place; the inputs and options stay.";
    STILL_THERE "still-there" Warning [Shown] "An object that a run did not find is there when the provider is asked.", "",
        "Do not forget it. The run missed something else, or it had other credentials or a wrong stored value to go by.";
    UNDOES_ANOTHER "undoes-another" Warning [Shown] "`up` would take from an object what another entry manages, such as a role's memberships.", "",
        "Have Pulumi ignore that property here, or manage it in only one of the two.";
    CANNOT_TELL "cannot-tell" Warning [Unknown] "A provider was asked, and its answer does not settle the matter.", "",
        "Forget nothing. Check whom you are logged in as, and that this may read the object. If the provider's address or password has changed since the last `up`, `stackmend sync STATE` stores the new one.";
    PROVIDER_UNAVAILABLE "provider-unavailable" Warning [Shown] "A provider's plugin is missing, cannot be configured, crashes, hangs or floods.", "",
        "It gets its settings from the state, and its credentials as it does under `pulumi`. The other providers were asked all the same.";
    UPGRADE_REJECTS_SETTING "upgrade-rejects-setting" Error [Shown] "The other version refuses one of the provider's settings.", "",
        "Change it in the stack's configuration, or in the provider's arguments. The provider's upgrade guide names what takes its place.";
    UPGRADE_DROPS_TYPE "upgrade-drops-type" Error [Shown] "It does not have a resource's type.", "",
        "It cannot delete the resource either. So take that out of the program and run `pulumi up` before you change the version. To keep the object, give it `retainOnDelete` in an `up` before that. The provider's upgrade guide may name a type to import it as.";
    UPGRADE_RENAMES_TYPE "upgrade-renames-type" Error [Shown] "It has the type under another token, by its schema's aliases.", "",
        "Use the new type in the program. Its SDK passes the alias on, so the state needs the edit only if the preview then fails, or deletes the resource.";
    UPGRADE_CANNOT_READ "upgrade-cannot-read" Error [Shown] "It cannot read a stored entry.", "",
        "With that version, a preview and a refresh fail on it until the entry is put right.";
    UPGRADE_REJECTS_INPUT "upgrade-rejects-input" Error [Shown] "It refuses an input that the program gives.", "",
        "The program must change, and no state edit helps. The provider's upgrade guide says what takes an input's place.";
    UPGRADE_REPLACES "upgrade-replaces" Error [Shown] "It would replace a resource.", "",
        "Do not run `up` with that version until its preview has no such replacement.";
    UPGRADE_CHANGES_VALUE "upgrade-changes-value" Warning [Shown] "It would update a value that the object has.", "",
        "Read that diff in the preview before `up`.";
    UPGRADE_UPDATES "upgrade-updates" Note [Shown] "It would update a resource, only with properties that the entry lacks.", "",
        "No stored value changes. The first `up` records them.";
}
