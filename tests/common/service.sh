#!/bin/sh
# A scripted `aws`, whose bucket is the folder `bucket` in $BACKEND. Under any other service's name it only fails.
[ ! -d backend ] || BACKEND=$PWD/backend
echo "${0##*/} $*" >>"$BACKEND/service-calls"
[ "${0##*/}" = aws ] && cd "$BACKEND/bucket" 2>/dev/null || { echo "access denied" >&2 && exit 255; }
key=${3#s3://*/}
case "$1 $2 $4" in
"s3api list-objects-v2 "*)
    for file in "${4#--prefix=}"*; do [ ! -f "$file" ] || { printf '%s"%s"' "${comma:-[}" "$file" && comma=,; }; done
    [ -z "${comma:-}" ] || echo "]"
    ;;
"s3 cp -") cat "$key" ;;
*) cp "$key"*.history.json "$4" ;;
esac
