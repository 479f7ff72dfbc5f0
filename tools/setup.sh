# shellcheck shell=bash disable=SC2034
# What tools/dev and .ci/run share: installing what is missing, and building.
# Tools and downloads go in $cache, and what is built from this checkout in build/ and bazel-*.

cache=${QUERN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/quern}
python=$cache/venv/bin/python
peers=$cache/peers
# The newest that Debian 12 offers. Its clang-tidy passes over system headers, so it is much faster.
LLVM=22
# The most seconds to wait for another apt.
APT_WAIT=1200
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore

# Each is the Debian package, and then the command or <header> that shows it on other systems.
BUILD_NEEDS=(g++:c++ bazel-bootstrap:bazel 'libcpuinfo-dev:<cpuinfo.h>')
EXAMPLE_NEEDS=('libsndfile1-dev:<sndfile.h>' 'libstb-dev:<stb/stb_image.h>'
  'libexif-dev:<libexif/exif-data.h>')
WHISPER_NEEDS=("${BUILD_NEEDS[@]}" "${EXAMPLE_NEEDS[@]}" 'libjansson-dev:<jansson.h>'
  'libunistring-dev:<unistr.h>' 'libpthreadpool-dev:<pthreadpool.h>')
PYTHON_NEEDS=(python3-dev:python3 python3-venv:python3 cmake:cmake ninja-build:ninja)
TEST_NEEDS=("${WHISPER_NEEDS[@]}" "${PYTHON_NEEDS[@]}"
  'libgtest-dev:<gtest/gtest.h>' 'libbenchmark-dev:<benchmark/benchmark.h>')
LINT_NEEDS=("${TEST_NEEDS[@]}" git:git shellcheck:shellcheck
  "clang-$LLVM:clang-$LLVM" "clang-tidy-$LLVM:clang-tidy-$LLVM")
SANITIZER_NEEDS=("${TEST_NEEDS[@]}" clang:clang 'libclang-rt-dev:<sanitizer/asan_interface.h>')
ABI_NEEDS=("${BUILD_NEEDS[@]}" abigail-tools:abidiff)
NEON_MODEL_NEEDS=(python3:python3 "llvm-$LLVM:llvm-mca-$LLVM"
  g++-aarch64-linux-gnu:aarch64-linux-gnu-gcc)
WASM_NEEDS=(cmake:cmake ninja-build:ninja "clang-$LLVM:clang-$LLVM" "lld-$LLVM:wasm-ld-$LLVM"
  "llvm-$LLVM:llvm-ar-$LLVM" 'wasi-libc:<wasm32-wasi/wasi/api.h>'
  "libclang-rt-$LLVM-dev-wasm32:<wasm_simd128.h>")
WASM_CXX_NEEDS=("${WASM_NEEDS[@]}" "libc++-$LLVM-dev-wasm32:<wasm32-wasi/c++/v1/vector>"
  "libc++abi-$LLVM-dev-wasm32:<wasm32-wasi/c++/v1/cxxabi.h>")
BOCHS_NEEDS=(python3:python3 binutils:strip cpio:cpio genisoimage:genisoimage)

say() { echo "==> $*" >&2; }
die() {
  echo "$*" >&2
  exit 1
}

is_debian() { [[ -f /etc/debian_version ]] && command -v apt-get >/dev/null; }
debian_release() { sed -n s/^VERSION_CODENAME=//p /etc/os-release; }

has() {
  local package=${1%%:*} sign=${1#*:}
  if [[ $sign != '<'* && $sign != python3 ]]; then
    command -v "$sign" >/dev/null
  elif is_debian; then
    [[ $(dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]]
  elif [[ $sign == python3 ]]; then
    python3 -c 'import sys, venv; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
  else
    c++ -E -x c++ - <<<"#include $sign" &>/dev/null
  fi
}

# Another apt may be running. The option waits for dpkg's lock alone: if apt-get finds the lock of
# the package lists or of the downloads taken, it fails at once, and is run again.
patient_apt() {
  local deadline=$((SECONDS + APT_WAIT)) errors waiting=
  until errors=$(LC_ALL=C "$@" -qq -o "DPkg::Lock::Timeout=$APT_WAIT" 2>&1 >/dev/null); do
    if [[ $errors != *'Could not get lock'* ]] || ((SECONDS > deadline)); then
      die "$errors"
    fi
    [[ $waiting ]] || say "Waiting for another apt to finish"
    waiting=yes
    sleep 2
  done
}

need_packages() {
  local need missing=() as_root=()
  for need in "$@"; do
    has "$need" || missing+=("$need")
  done
  ((${#missing[@]})) || return 0
  if ! is_debian; then
    echo "Please install these with your package manager, and run this again:" >&2
    for need in "${missing[@]}"; do
      printf '  %-26s (%s on Debian)\n' "${need#*:}" "${need%%:*}" >&2
    done
    exit 1
  fi
  ((EUID == 0)) || as_root=(sudo)
  say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]%%:*}"
  local apt=("${as_root[@]}" env LC_ALL=C DEBIAN_FRONTEND=noninteractive apt-get)
  patient_apt "${apt[@]}" update
  patient_apt "${apt[@]}" install -y --no-install-recommends "${missing[@]%%:*}"
}

# need_unpacked FOLDER RELEASE ARCHITECTURE APT_ARGUMENT... unpacks what apt-get downloads, from the
# machine's own mirror of Debian. It installs nothing, and needs no privilege.
need_unpacked() {
  local folder=$1 wanted=${*:2} work mirror package
  [[ -f $folder/wanted && $(<"$folder/wanted") == "$wanted" ]] && return
  is_debian || die "This needs Debian, to unpack its packages: $wanted"
  say "Unpacking Debian's packages in $folder: $wanted"
  mkdir -p "$cache"
  work=$(mktemp -d -p "$cache")
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
    "Release: $(debian_release)" 'Component: main' | sed -n 1p)
  echo "deb $mirror $2 main" >"$work/sources.list"
  local apt=(apt-get -o "APT::Architecture=$3" -o "APT::Architectures=$3"
    -o "APT::Sandbox::User=$(id -un)" -o Dir::State::status=/dev/null
    -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o "Dir::Cache::Archives=$work")
  mkdir "$work/lists"
  patient_apt "${apt[@]}" update
  (cd "$work" && patient_apt "${apt[@]}" "${@:4}")
  for package in "$work"/*.deb; do
    dpkg-deb --extract "$package" "$work/root"
  done
  echo "$wanted" >"$work/root/wanted"
  rm -rf "$folder"
  mv "$work/root" "$folder"
  rm -rf "$work"
}

# Debian 12's Bochs 2.7 rounds ties wrongly when it converts to f16, and lacks AVX-VNNI. So
# this is Debian 13's, with every library that it needs, and a kernel for it to boot.
need_bochs() {
  [[ $(uname -m) == x86_64 ]] || die "Bochs is given this machine's libraries, so it must be x86-64"
  need_packages "${BOCHS_NEEDS[@]}"
  need_unpacked "$cache/bochs3" trixie amd64 install --download-only -y --no-install-recommends \
    bochs bochs-term bochsbios vgabios isolinux syslinux-common busybox-static \
    linux-image-cloud-amd64
}

# need_python LIST [PIP_OPTION...] installs tools/requirements/LIST.txt, unless it already has.
need_python() {
  local list=tools/requirements/$1.txt installed=$cache/venv/$1.txt
  if ! "$python" -c 'import pip' 2>/dev/null; then
    python3 -m venv --clear "$cache/venv"
  fi
  cmp -s "$list" "$installed" && return
  say "Installing the Python packages of $list in $cache/venv"
  "$python" -m pip install --quiet --no-compile --requirement "$list" "${@:2}"
  cp "$list" "$installed"
}

# need_conda FOLDER PACKAGE... makes an environment of conda-forge's packages.
need_conda() {
  local folder=$1 wanted=${*:2}
  [[ -f $folder/wanted && $(<"$folder/wanted") == "$wanted" ]] && return
  command -v micromamba >/dev/null ||
    die "Please install micromamba (https://mamba.readthedocs.io), to get from conda-forge: $wanted"
  say "Installing from conda-forge in $folder: $wanted"
  micromamba create --yes --quiet --prefix "$folder" --override-channels -c conda-forge "${@:2}"
  echo "$wanted" >"$folder/wanted"
}

# Puts node, tsc and biome on the path. Debian's Node has no relaxed SIMD.
need_node() {
  need_conda "$cache/node" nodejs=24 typescript=5.9 biome=2.4 actionlint=1.7
  export PATH=$cache/node/bin:$PATH
}

need_peers() {
  need_conda "$peers" buildifier=8 onednn=3.13 fftw=3.3 liblapack libcblas libzlib
  [[ -d $peers/include/opencv2 ]] && return
  # The last three are all that OpenCV's core needs. Its other modules would bring Qt and FFmpeg.
  say "Installing from conda-forge in $peers: libopencv=5.0"
  micromamba install --yes --quiet --prefix "$peers" --override-channels -c conda-forge --no-deps \
    libopencv=5.0
  ln -s opencv5/opencv2 "$peers/include/opencv2"
}

# need_ipp PACKAGE... puts Intel's IPP beside the peers: ipp-include, and ipp-static to link it.
need_ipp() {
  local version=2026.1.0 package
  for package in "$@"; do
    [[ -f $peers/$package-$version ]] && continue
    say "Installing from PyPI in $peers: $package==$version"
    "$python" -m pip install --quiet --no-deps --prefix "$peers" "$package==$version"
    touch "$peers/$package-$version"
  done
}

# It would replace Pillow, so it has a folder of its own. It is built from source, for AVX2.
need_pillow_simd() {
  local wanted=pillow-simd==12.1.1.post0
  grep -qsw avx2 /proc/cpuinfo || return 0
  export QUERN_PILLOW_SIMD=$cache/$wanted
  [[ -d $QUERN_PILLOW_SIMD/PIL ]] && return
  need_packages 'libjpeg-dev:<jpeglib.h>' 'zlib1g-dev:<zlib.h>'
  say "Building $wanted in $QUERN_PILLOW_SIMD"
  CC="cc -mavx2" "$python" -m pip install --quiet --no-cache-dir --no-deps \
    --target "$QUERN_PILLOW_SIMD" "$wanted"
}

# The libraries of llama.cpp and ggml, built for this CPU, with llama-cpp-python's binding of their
# C API. pip would also build their tools, which takes several times as long.
need_llama_cpp() {
  local version=0.3.38 work
  export QUERN_LLAMA_CPP=$cache/llama-cpp-python-$version
  [[ -d $QUERN_LLAMA_CPP ]] && return
  say "Building llama.cpp in $QUERN_LLAMA_CPP"
  work=$(mktemp -d -p "$cache")
  "$python" -m pip download --quiet --no-deps --no-binary :all: --no-build-isolation \
    --dest "$work" "llama-cpp-python==$version"
  tar -xf "$work"/*.tar.gz -C "$work" --strip-components=1
  cmake -S "$work/vendor/llama.cpp" -B "$work/build" -G Ninja --log-level=ERROR \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_BUILD_RPATH_USE_ORIGIN=ON -DBUILD_SHARED_LIBS=ON \
    -DCMAKE_{C,CXX}_FLAGS=-w -DGGML_NATIVE=ON -DGGML_OPENMP=OFF \
    -DLLAMA_BUILD_{COMMON,TESTS,TOOLS,EXAMPLES,APP}=OFF >/dev/null
  cmake --build "$work/build" --target llama -- --quiet
  mkdir -p "$work/site/llama_cpp"
  mv "$work"/llama_cpp/{llama_cpp,_ctypes_extensions}.py "$work/site/llama_cpp"
  mv "$work/build/bin" "$work/site/llama_cpp/lib"
  mv "$work/site" "$QUERN_LLAMA_CPP"
  rm -rf "$work"
}

# run_bazel COMMAND ARGUMENT...
run_bazel() { bazel "$1" ${CI:+--config=ci} "${@:2}"; }

# build_tests NAME C_COMPILER FLAGS TARGET [CMAKE_OPTION...] makes programs in build/NAME/test/bin.
build_tests() {
  local cxx=${2/gcc/g++}
  cmake -S . -B "build/$1" -G Ninja --log-level=WARNING -DQUERN_TESTS=ON -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_C_COMPILER="$2" -DCMAKE_CXX_COMPILER="${cxx/clang/clang++}" \
    -DCMAKE_C_FLAGS="-Werror $3" -DCMAKE_CXX_FLAGS="-Werror -O1 $3" "${@:5}" >/dev/null
  cmake --build "build/$1" --target "$4" -- --quiet -k 0
}

# build_sanitized TARGET. UBSan's checks of pointers would keep the kernels' arrays out of registers,
# and multiply the build's time by ten. So test/CMakeLists.txt gives them, and line tables, to
# the operators alone.
build_sanitized() {
  local checks=("-fsanitize=address,undefined,float-cast-overflow" -fno-sanitize-recover=all
    "-fno-sanitize=alignment,null,object-size,pointer-overflow,vptr")
  build_tests sanitizers clang "${checks[*]}" "$1" -DQUERN_FUZZER=ON
}

# build_wasm scalar|simd|relaxed TARGET [CMAKE_OPTION...] builds in build/wasm-<that>.
build_wasm() {
  need_packages "${WASM_NEEDS[@]}"
  CC=clang-$LLVM CXX=clang++-$LLVM cmake -S . -B "build/wasm-$1" -G Ninja --no-warn-unused-cli \
    --toolchain cmake/toolchains/wasm32-wasi.cmake -DQUERN_WASM="$1" -DQUERN_WEB=ON \
    -DCMAKE_COMPILE_WARNING_AS_ERROR="${CI:-OFF}" "${@:3}" >/dev/null
  cmake --build "build/wasm-$1" --target "$2" -- --quiet -k 0
}

# The four programs that bench/scaling/wasm_builds.py times.
build_workers() {
  local build
  for build in scalar simd relaxed; do
    build_wasm "$build" worker -DQUERN_BENCH_WORKER=ON
  done
  cmake -S . -B build/native -G Ninja -DQUERN_BENCH_WORKER=ON >/dev/null
  cmake --build build/native --target worker -- --quiet
}

# Installs this checkout's package in build/site, and puts it on PYTHONPATH.
build_package() {
  need_python test
  need_python litert --no-deps
  say "Building the Python package"
  rm -rf build/site
  "$python" -m pip install --quiet --no-build-isolation --no-deps --target build/site \
    --config-settings build-dir=build/wheel .
  export PYTHONPATH=$PWD/build/site
}

# run_pytest REPORT_NAME ARGUMENT...
run_pytest() {
  "$python" -m pytest --quiet --numprocesses auto --maxprocesses 4 \
    --junitxml "${REPORTS:-build/reports}/$1.xml" "${@:2}"
}
