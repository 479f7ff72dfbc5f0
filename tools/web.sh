# shellcheck shell=bash disable=SC2154
# The JavaScript package and its page. Source tools/setup.sh first.

WEB_MODEL=timm/mobilenetv2_100.ra_in1k

need_web_tools() {
  need_packages esbuild:esbuild
  need_node
  # conda-forge's tsc finds itself by this.
  export CONDA_PREFIX=$cache/node
}

# Makes the package in build/web/quern.
build_web_package() {
  local package=build/web/quern build
  need_web_tools
  say "Building the JavaScript package in $package"
  for build in simd relaxed; do
    build_wasm "$build" web
  done
  rm -rf "$package"
  mkdir -p build/web
  tsc --project web --declaration --emitDeclarationOnly --outDir build/web-types
  mv build/web-types/quern "$package"
  # What the two entry points share goes in one chunk, so that they have one Tensor class.
  esbuild web/quern/{index,audio}.ts --outdir="$package" --bundle --splitting --format=esm \
    --minify --keep-names --sourcemap --target=es2022 --log-level=warning
  cp build/wasm-{simd,relaxed}/web/*.wasm web/quern/package.json LICENSE "$package"
  cp docs/web.md "$package/README.md"
}

# Makes the package, and around it the page in build/web. It downloads the model once.
build_web() {
  local model=build/web/model.safetensors
  build_web_package
  esbuild web/page/*.ts --outdir=build/web/page --target=es2022 --log-level=warning
  cp web/page/index.html examples/data/imagenet-labels.txt build/web
  cp web/page/style.css build/web/page
  [[ -f $model ]] && return
  need_packages python3-venv:python3
  need_python hub
  cp "$("$python" tools/download-model.py "$WEB_MODEL")/model.safetensors" "$model.part"
  mv "$model.part" "$model"
}

# serve_web [--port PORT]
serve_web() {
  build_web
  exec python3 tools/serve-web.py build/web "$@"
}

# The tests compare with the Python package, so build_package comes first.
test_web() {
  need_packages chromium:chromium
  build_web
  # By file, so that only one browser starts.
  run_pytest web --dist loadfile web/tests
}

# biome's formatter and linter, and the type checker.
lint_web() {
  need_web_tools
  (cd web && biome ci .)
  tsc --project web --noEmit
}
