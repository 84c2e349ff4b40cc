# shellcheck shell=bash
# Every script here starts with this. It moves to the root of the checkout, and makes a
# scratch folder outside it.
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "${BASH_SOURCE[0]}")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Tools that are installed here are kept between runs.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/sbridge-ci

# The first release of Go with WebAssembly's vector instructions is 1.27. The go command fetches it.
export vector_toolchain=go1.27.3

step() { printf '\n== %(%T)T %s\n' -1 "$*"; }

fail() {
	echo "FAIL: $*" >&2
	exit 1
}

# run_all LINE... runs each script with its arguments, and fails only after the last.
run_all() {
	local line words failed=
	for line; do
		read -ra words <<<"$line"
		step "$line"
		bash "${words[@]}" || failed+=$'\n  '$line
	done
	[[ -z $failed ]] || fail "$failed"
}

# need PROGRAM PACKAGE installs a Debian package, unless its program is there.
need() {
	command -v "$1" >/dev/null && return
	local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
	((EUID == 0)) || apt=(sudo "${apt[@]}")
	"${apt[@]}" update
	"${apt[@]}" install -y --no-install-recommends "$2"
}

# go_tool PACKAGE@VERSION installs a Go program, and prints its path.
go_tool() {
	GOBIN=$tools/bin go install "$1"
	echo "$tools/bin/$(basename "${1%@*}")"
}

# conda_tool NAME=VERSION installs a program from conda-forge, and prints its path.
conda_tool() {
	local prefix=$tools/${1/=/-} name=${1%=*}
	[[ -x $prefix/bin/$name ]] || micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$1" >&2
	echo "$prefix/bin/$name"
}
