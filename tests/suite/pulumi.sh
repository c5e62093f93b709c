#!/bin/sh
# A scripted `pulumi`. Each stack is the file NAME.json in $BACKEND; other files there set what goes wrong.
cd "$BACKEND" || exit 1
echo "$*" >>calls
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
[ ! -e logged-out ] || fail "PULUMI_ACCESS_TOKEN must be set for login during non-interactive CLI sessions"
case "$1 $2" in
"whoami --json") echo "{\"url\": \"$(cat url)\"}" && exit ;;
"stack ls") cat listing && exit ;;
esac
[ -e "$stack.json" ] || fail "no stack named '$stack' found"
case "$1 $2 $3" in
"stack --show-name "*) echo "organization/shop/$stack" ;;
"stack export --show-secrets") cat revealed ;;
"stack export "*) nth export "$stack.json" && cat "$file" ;;
"stack import "*)
    nth import none
    [ ! -e "$stack.locked" ] && [ "$file" = none ] || fail "the stack is currently locked by 1 lock(s)"
    if [ -e mangle ]; then sed "$(cat mangle)"; else cat; fi >"$stack.json"
    [ ! -e die ] || kill -INT $$
    ;;
"preview --json "*) nth preview preview && cat "$file" ;;
*) fail "unexpected: $*" ;;
esac
