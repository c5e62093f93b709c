#!/bin/sh
# A scripted `pulumi`. Each stack is the file NAME.json in $BACKEND; other files there set what goes wrong.
# Of several projects, each has the backend of the folder that it is in.
[ ! -d backend ] || BACKEND=$PWD/backend
cd "$BACKEND" || exit 1
echo "$*" >>calls
env | grep '^PULUMI_\(OPTION\|ENABLE\)' >>options
for word; do case $word in --stack=*) stack=${word#*=} ;; esac; done
fail() {
    echo "error: $1" >&2
    exit 255
}
# The file to use for the Nth call of a kind: KIND.N if it is there, else the default.
nth() {
    echo >>"$1.count"
    file=$1.$(($(wc -l <"$1.count")))
    [ -e "$file" ] || file=$2
}
# With the file signal.KIND.N, the Nth call of a kind sends the signal that it names to its caller.
signal() {
    order=signal.$1.$(($(wc -l <"$1.count")))
    [ ! -e "$order" ] || { kill -"$(cat "$order")" $PPID && sleep 0.2; }
}
[ ! -e logged-out ] || fail "PULUMI_ACCESS_TOKEN must be set for login during non-interactive CLI sessions"
case "$1 $2" in
"whoami --json") echo "{\"url\": \"$(cat url)\", \"user\": \"$(cat user 2>/dev/null)\"}" && exit ;;
"version "*) cat version && exit ;;
"stack ls") [ -e listing ] || fail "the bucket cannot be listed"
    if [ "$4" = --fully-qualify-stack-names ] && [ -e full-listing ]; then cat full-listing; else cat listing; fi
    exit ;;
"env open") cat "environment.${3##*/}" || fail "no such environment"
    exit ;;
"cancel --yes") rm -r bucket/.pulumi/locks && exit ;;
"logs list") [ -e logs ] || fail "unknown flag: --output"
    cat logs && exit ;;
"logs decrypt") cat "$3" || fail "incorrect passphrase"
    exit ;;
esac
# A rehearsal's stack is a file of its own.
if [ -n "${PULUMI_BACKEND_URL:-}" ]; then stack=rehearsed && touch rehearsed.json; fi
[ -e "$stack.json" ] || fail "no stack named '$stack' found"
case "$1 $2 $3" in
"stack --show-name "*) echo "organization/shop/$stack" ;;
"stack export --show-secrets") if [ -e "$stack.revealed" ]; then cat "$stack.revealed"; else cat revealed; fi ;;
"stack export --version") if [ "$5" = --show-secrets ]; then cat "revealed.$4"; else cat "version.$4"; fi ;;
"stack history --json") cat history ;;
# Each tag is a file in the folder NAME.tags. With `last-tag-stays` there are no others, and the last is never removed.
"stack tag ls")
    echo "{"
    [ -e last-tag-stays ] || { echo '"pulumi:project": "shop"' && comma=,; }
    for tag in "$stack".tags/*; do [ ! -e "$tag" ] || { echo "${comma:-}\"${tag##*/}\": \"$(cat "$tag")\"" && comma=,; }; done
    echo "}"
    ;;
"stack tag set" | "stack tag rm")
    nth tag none
    [ "$file" = none ] || fail "the service is unavailable"
    [ ${#4} -le 40 ] && [ ${#5} -le 256 ] || fail "the tag is too long"
    mkdir -p "$stack.tags"
    [ "$3" = set ] || [ ! -e last-tag-stays ] || [ "$(ls "$stack.tags")" != "$4" ] || exit 0
    if [ "$3" = set ]; then printf %s "$5" >"$stack.tags/$4"; else rm -f "$stack.tags/$4"; fi
    signal tag
    ;;
"stack export "*) [ ! -e "$stack.damaged" ] || fail "failed to load checkpoint"
    nth export "$stack.json" && signal export && cat "$file" ;;
"stack import "*)
    nth import none
    [ ! -e "$stack.locked" ] && [ "$file" = none ] || fail "the stack is currently locked by 1 lock(s)"
    if [ -e mangle ]; then sed "$(cat mangle)"; else cat; fi >"$stack.$$"
    # As the real one does, it refuses input that is cut short, and replaces the stack at once.
    [ "$(tail -n 1 "$stack.$$" | tr -d '\r\n' | tail -c 1)" = "}" ] && ! tail -n 1 "$stack.$$" | grep -q '^  ' || fail "unexpected EOF"
    mv "$stack.$$" "$stack.json" && rm -f "$stack.damaged"
    signal import
    [ ! -e die ] || kill -INT $$
    ;;
"refresh "*) [ ! -e refreshed ] || cp refreshed "$stack.json" ;;
"preview --json "*) cat notice 2>/dev/null
    nth preview preview && signal preview && cat "$file" ;;
"stack init "*) [ ! -e no-rehearsal ] || fail "no rehearsal"
    ls -ld "$(dirname "${PULUMI_BACKEND_URL#file://}")" >scratch ;;
*) fail "unexpected: $*" ;;
esac
