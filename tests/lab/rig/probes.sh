# shellcheck shell=bash
# What a change's `fill` and `probe` may call. RIG is this folder.

# Usage: sql DATABASE STATEMENT
sql() { psql -XAtq -v ON_ERROR_STOP=1 -d "$1" -c "$2"; }

# Usage: aws SERVICE METHOD ARGUMENTS [JMESPATH]
aws() { "$STACKMEND_LAB/moto/bin/python" "$RIG/call.py" aws "$@"; }

# Usage: kube METHOD PATH BODY [JMESPATH]
kube() { "$STACKMEND_LAB/moto/bin/python" "$RIG/call.py" kube "$@"; }
