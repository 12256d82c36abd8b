#!/bin/bash
# Installs a build, once with `cmake --install` and once from its Debian packages, each into a temporary folder, and uses
# what was installed. It needs no root and changes nothing outside that folder.
#
#     tests/packaging/check.sh [BUILD_FOLDER]
#
# Without a folder it builds a clone of the last commit, and deletes the clone and its build before using anything.
# KERNELSCOPE_MODEL may name an ONNX model of your own that needs mending.
set -euo pipefail

source=$(realpath "$(dirname "$0")/../..")
build=${1:+$(realpath "$1")}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$source/tests/packaging/consumer" "$source/resources/samples/onnx-casts.graph.json" "$work"
cp "${KERNELSCOPE_MODEL:-$source/tests/data/shipping/doubles.onnx}" "$work/model.onnx"
cd "$work"
if [[ -z $build ]]; then
    git clone --quiet "file://$source" clone
    source=$work/clone build=$work/clone/build
    cmake -S clone --preset "${KERNELSCOPE_PRESET:-release}" -DKERNELSCOPE_TESTS=OFF --log-level=WARNING >/dev/null
    cmake --build "$build" --parallel "$(nproc)" | tail -1
fi
export XDG_CONFIG_HOME=$work/config XDG_DATA_HOME=$work/data XDG_CACHE_HOME=$work/cache XDG_RUNTIME_DIR=$work
export QT_QPA_PLATFORM=offscreen

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# expect WHAT PATTERN COMMAND...
expect() {
    local what=$1 pattern=$2 output
    shift 2
    output=$("$@" 2>&1) || fail "$what: $output"
    grep -qE -- "$pattern" <<<"$output" || fail "$what: no \"$pattern\" in: $output"
    echo "ok: $what"
}

# completions PREFIX LINE
completions() (
    set +eu
    source "$1/share/bash-completion/completions/kernelscope-cli"
    COMP_LINE=$2 COMP_POINT=${#2}
    read -ra COMP_WORDS <<<"$2"
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _kernelscope "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}"
    echo "${COMPREPLY[*]}"
)

check_programs() {
    local prefix=$1
    expect "the command line explains a node" float32 "$prefix/bin/kernelscope-cli" explain onnx-casts.graph.json qkv
    expect "the command line lays a graph out" '<svg' "$prefix/bin/kernelscope-cli" select sample:onnx-casts --format svg
    rm -f window.png mended.onnx report.html
    "$prefix/bin/kernelscope-cli" suggest model.onnx --apply -o mended.onnx >/dev/null || fail "the model was not mended"
    expect "a mended model runs" '^It should run' "$prefix/bin/kernelscope-cli" select mended.onnx
    "$prefix/bin/kernelscope-cli" select mended.onnx -o report.html
    expect "a report is exported" 'It should run' cat report.html
    "$prefix/bin/kernelscope" onnx-casts.graph.json --screenshot window.png || fail "the window did not draw the graph"
    expect "the window draws a graph" PNG head -c 4 window.png
    if readelf --dynamic "$prefix"/bin/* | grep -E 'R(UN)?PATH'; then fail "a program looks for libraries in a fixed folder"; fi
    if grep -rlF -e "$source" -e "$build" --include='*.cmake' "$prefix"; then fail "the CMake package names the checkout"; fi
}

check_desktop() {
    local share=$1/share page flag
    desktop-file-validate "$share/applications/kernelscope.desktop" || fail "the desktop entry is not valid"
    expect "the icon is there" '<svg' cat "$share/icons/hicolor/scalable/apps/kernelscope.svg"
    XDG_DATA_DIRS=$share update-mime-database "$share/mime"
    expect "graph files have a MIME type" 'x-kernelscope-graph\+json:\*\.graph\.json' cat "$share/mime/globs2"
    for page in kernelscope kernelscope-cli; do
        [[ -z $(zcat "$share/man/man1/$page.1.gz" | groff -man -ww -z 2>&1) ]] || fail "$page.1 has roff warnings"
    done
    for flag in $("$1/bin/kernelscope" --help | grep -oE -- '--[a-z-]+' | sort -u); do
        zgrep -qF -- "${flag//-/\\-}" "$share/man/man1/kernelscope.1.gz" || fail "kernelscope.1 lacks $flag"
    done
    expect "the man page lists the commands" '^\.SS explain' zcat "$share/man/man1/kernelscope-cli.1.gz"
    expect "bash completes a command" '^explain$' completions "$1" "kernelscope-cli expl"
    expect "bash completes an option" '^--registry$' completions "$1" "kernelscope-cli select --reg"
    expect "bash completes a policy" '^onnxruntime$' completions "$1" "kernelscope-cli select --policy on"
    expect "bash completes a file" '^onnx-casts.graph.json$' completions "$1" "kernelscope onnx-c"
}

check_engine() {
    cmake -S consumer -B consumer-build --fresh -DCMAKE_PREFIX_PATH="$1" >consumer.log 2>&1 &&
        cmake --build consumer-build --clean-first >>consumer.log 2>&1 || fail "linking the engine: $(cat consumer.log)"
    expect "a ten-line program links the engine" '^[1-9][0-9]* casts$' consumer-build/count-casts onnx-casts.graph.json
}

# Each library that a program names must come from a package that the .deb depends on.
check_dependencies() {
    local depends library owner
    depends=$(dpkg-deb --field "$1" Depends)
    for library in $(readelf --dynamic "$2"/bin/* | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p' | sort -u); do
        owner=$(dpkg-query --search "*/$(gcc -print-multiarch)/$library" | head -1 | cut -d: -f1)
        grep -qE "(^|[ ,])${owner//+/\\+}([ ,]|$)" <<<"$depends" || fail "$library is in $owner, which is not among: $depends"
    done
    echo "ok: the package depends on $depends"
}

cmake --install "$build" --prefix "$work/installed" >/dev/null
cpack --config "$build/CPackConfig.cmake" -B "$work/packages" >cpack.log 2>&1 || fail "cpack: $(cat cpack.log)"
rm -rf "$work/clone"

echo "== cmake --install"
mv installed moved # An installation works wherever it is put.
check_programs "$work/moved"
check_engine "$work/moved"

echo "== Debian packages"
for package in packages/*.deb; do dpkg-deb --extract "$package" root; done
expect "apt can install them" '^Inst kernelscope-dev' apt-get install --simulate --reinstall "$work"/packages/*.deb
check_dependencies packages/kernelscope_*.deb root/usr
check_programs "$work/root/usr"
check_desktop "$work/root/usr"
check_engine "$work/root/usr"
