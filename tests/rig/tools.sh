#!/bin/sh
# Usage: tools.sh FOLDER TOOL...
# Makes each tool available in FOLDER/bin: the one on PATH, or else an install under FOLDER.
# `venv` is the Python environment of the rig, in FOLDER/venv, and `mcp` that of the protocol's official client.
set -eu
rig=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1/bin"
folder=$(cd "$1" && pwd)
shift

conda() {
    name=$1
    shift
    [ ! -x "$folder/$name/bin/$name" ] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "error: $name is not on PATH, and there is no micromamba to install it with" >&2
        exit 1
    fi
    rm -rf "${folder:?}/$name"
    micromamba create --yes --quiet --prefix "$folder/$name" --channel conda-forge "$@"
}

provide() {
    if ! found=$(env which "$1"); then
        conda "$@"
        found=$folder/$1/bin/$1
    fi
    [ "$found" != "$folder/bin/$1" ] || return 0
    # Pulumi looks for its language plugins beside its own file, so this is no link.
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$found" >"$folder/bin/$1"
    chmod +x "$folder/bin/$1"
}

environment() {
    ! cmp -s "$rig/$2" "$folder/$1/$2" || return 0
    provide python3.11 python=3.11
    "$folder/bin/python3.11" -m venv --clear "$folder/$1"
    "$folder/$1/bin/pip" install --quiet --requirement "$rig/$2"
    cp "$rig/$2" "$folder/$1/"
}

for tool; do
    case $tool in
    pulumi) provide pulumi pulumi-core=3.125.0 pulumi-sdk-python=3.125.0 ;;
    venv) environment venv requirements.txt ;;
    mcp) environment mcp mcp-requirements.txt ;;
    *) provide "$tool" "$tool" ;;
    esac
done
