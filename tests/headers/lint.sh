#!/usr/bin/env bash
# Checks who includes whom, and that public headers are shielded from users' macros. It compiles nothing.
# usage: lint.sh [ROOT]
set -euo pipefail
cd "${1:-$(dirname "${BASH_SOURCE[0]}")/../..}"

# Each module may use those before it.
modules=(core replay net app)

# Prints "FILE:LINE FROM TO" for each include that leads from one part of a module's src to another. A part is
# a folder directly in src, or a source there with its header.
includes_between_parts() {
    local file line name target
    while IFS=: read -r file line name; do
        name=${name#*\"} name=${name%%\"*}
        target=${file%/*}/$name
        [[ -f $target ]] || target=$1/src/$name
        [[ $target != *../* ]] || target=$(realpath -m --relative-to=. "$target")
        [[ ! -f $target ]] || echo "$file:$line $file $target"
    done < <(grep -rnE '^ *# *include *"' "$1/src" | sort) |
        awk 'function part(path, steps) {
                 split(path, steps, "/")
                 sub(/\.[ch]pp$/, "", steps[3])
                 return steps[1] "/src/" steps[3]
             }
             part($2) != part($3) { print $1, part($2), part($3) }'
}

# Reads those lines, and prints the steps that lie on a cycle.
cycles() {
    awk '{ parts[$2]; parts[$3]; reaches[$2, $3]; if (!count[$2, $3]++) example[$2, $3] = $1 }
         END {
             for (via in parts) for (a in parts) for (b in parts)
                 if ((a, via) in reaches && (via, b) in reaches) reaches[a, b]
             for (a in parts) for (b in parts)
                 if ((a, b) in example && (b, a) in reaches)
                     print example[a, b] ": " a " includes " b ", which leads back to it (" count[a, b] " such)"
         }' | sort
}

# upward_includes MODULE HIGHER_MODULE...
upward_includes() {
    local higher
    for higher in "${@:2}"; do
        grep -rnE "^ *# *include *[<\"](instep|[./]*\\.\\.)/$higher/" "$1" | sed "s/:[^:]*\$/: $1 must not use $higher/" || true
    done
}

# A public header is installed without src, and opens and ends with the pair.
public_header_faults() {
    local header opening=$'#pragma once\n#include <instep/core/detail/push_macros.hpp>'
    while read -r header; do
        [[ $(head -n 2 "$header") == "$opening" ]] ||
            echo "$header:1: a public header opens with #pragma once and push_macros.hpp"
        [[ $(tail -n 1 "$header") == '#include <instep/core/detail/pop_macros.hpp>' &&
            $(grep -cE '^ *# *include .*/(push|pop)_macros\.hpp' "$header") == 2 ]] ||
            echo "$header:1: a public header ends with pop_macros.hpp, and has one of each"
        grep -HnE '^ *# *include *"' "$header" | sed 's/:[^:]*$/: a public header includes only with <>/' || true
    done < <(find "$1/include" -type f ! -name push_macros.hpp ! -name pop_macros.hpp | sort)
}

faults=$(for i in "${!modules[@]}"; do
    includes_between_parts "${modules[i]}" | cycles
    upward_includes "${modules[@]:i}"
    public_header_faults "${modules[i]}"
done)
[[ -z $faults ]] || { echo "$faults" >&2; exit 1; }
