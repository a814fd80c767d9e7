#!/usr/bin/env bash
# Check that a wheel and an install from a git URL each evaluate the shipped policy outside the checkout.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

uv build --quiet --wheel --out-dir "$scratch" "$checkout"
cd "$scratch"
uv venv --quiet --python 3.12
for source in "$scratch"/*.whl "git+file://$checkout"; do
    uv pip install --quiet --reinstall-package assembly-lab "$source"
    .venv/bin/assembly-lab evaluate --episodes 8 --min_success 0.5
done
