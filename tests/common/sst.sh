#!/bin/sh
# A stand-in for SST, written from its source. Each stage's checkpoint is home/STAGE.json.
set -euf
stage=${4:-dev}
case "$1 $2" in
"state edit")
    work=$PWD/.sst/pulumi/$$
    file=$work/.pulumi/stacks/shop/$stage.json
    mkdir -p "${file%/*}"
    trap 'rm -rf "$work"' EXIT
    cp "home/$stage.json" "$file"
    # Split at white space, with no quotes.
    $EDITOR "$file"
    cp "$file" "home/$stage.json"
    ;;
"state export") cat "home/$stage.export" ;;
*) echo "unexpected: $*" >&2 && exit 1 ;;
esac
