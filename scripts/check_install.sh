#!/usr/bin/env bash
# Installs ctxplan as users do, outside the checkout, and runs the main job with each installed binary: from the output
# of `cargo package`, from the last commit by its git URL, from a wheel and from npm packages. It needs maturin and npm.
#
#   scripts/check_install.sh [--debug]
#
# --debug builds without optimisation. CARGO_BUILD_BUILD_DIR names a build folder to reuse.
set -euo pipefail

case "$*" in
"") profile=release ;;
--debug) profile=dev ;;
*) echo "usage: $0 [--debug]" >&2 && exit 2 ;;
esac

checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_BUILD_BUILD_DIR=${CARGO_BUILD_BUILD_DIR:-$scratch/build}
export CARGO_TARGET_DIR=$scratch/target

fail() {
    echo "error: $1" >&2
    exit 1
}

# The samples are copied, so that the binary has nothing of its sources to lean on.
run_main_job() (
    export HOME=$scratch/home CLAUDE_CONFIG_DIR=$scratch/samples/home/.claude
    ctxplan=$scratch/$1/bin/ctxplan
    cd "$scratch/samples"
    "$ctxplan" demo >demo.txt
    grep -q '^ */compact ' demo.txt || fail "the demo from the $1 has no /compact line"
    "$ctxplan" plan about-to-compact.jsonl --project shop --chart "$1.png" >plan.txt
    grep -q 'payments.md' plan.txt || fail "the plan from the $1 misses the lost rule"
    test -s "$1.png" || fail "the binary from the $1 drew no chart"
    code=0
    "$ctxplan" budget shop --max-tokens 1 >/dev/null || code=$?
    [ "$code" = 1 ] || fail "the $1 passes on exit code $code for a budget that is exceeded"
    echo "installed from the $1, $("$ctxplan" --version) runs the main job"
)

(cd "$checkout" && cargo package --locked --no-verify --allow-dirty --quiet)
cd "$scratch"
mkdir home source
tar -xzf target/package/ctxplan-*.crate -C source --strip-components 1
# Packaged files carry an old date, which a reused build folder would take for "already built".
find source -type f -exec touch {} +
cp -R source/sample-sessions samples
cargo install --locked --quiet --profile "$profile" --root package --path source
rm -rf source
run_main_job package

cargo install --locked --quiet --profile "$profile" --root repository --git "file://${checkout// /%20}" ctxplan
run_main_job repository

(cd "$checkout" && maturin build --quiet --profile "$profile" --out "$scratch/dist")
python3 -m venv wheel
wheel/bin/pip install --quiet --disable-pip-version-check --no-index dist/*.whl
run_main_job wheel

python3 "$checkout/packaging/pack_npm.py" wheel/bin/ctxplan "$(node -p 'process.platform + "-" + process.arch')" dist
npm install --silent --offline --global --prefix npm ./dist/*.tgz
run_main_job npm
