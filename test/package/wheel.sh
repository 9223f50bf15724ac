# The part of ./dev that builds the wheel, and checks it on the oldest system that it supports.

readonly GLIBC=2.28
ARCHITECTURE=$(uname -m)
# What depends most on the versions of PyTensor and PyMC.
readonly SHORT_TESTS=(
  derivatives/test_pymc_routes.py ops/test_named_dimensions.py rewrites/test_assumptions.py
  sampling/test_pm_sample.py storage/test_stored.py
)

# Each takes an architecture.
old_system() { echo "$PWD/build/old-$1"; }
sysroot() { echo "$(old_system "$1")/$1-conda-linux-gnu/sysroot"; }
wheel() { echo dist/pytensor_tgraph-*"_$1.whl"; }

# The oldest glibc and the oldest Python.
make_old_system() {
  local platform=linux-${1/x86_/}
  [[ -d $(sysroot "$1") ]] ||
    CONDA_SUBDIR=$platform create_environment "build/old-$1" python=3.12 pip libstdcxx \
      "sysroot_$platform=$GLIBC" ||
    give_up "The wheel needs glibc $GLIBC from conda-forge, and so micromamba, mamba or conda."
}

# Takes an architecture and a Python of it. Fails unless the binaries suit that glibc.
tag_wheel() {
  rm -f "$(wheel "$1")"
  PATH=$PWD/.venv/bin:$PATH "$2" -m auditwheel repair --only-plat --plat "manylinux_${GLIBC/./_}_$1" \
    -w dist build/wheel/*.whl 2>&1 | tail -n 1
  rm -r build/wheel
  $PYTHON test/package/check_wheel.py "$(wheel "$1")"
}

make_wheel() {
  make_old_system "$ARCHITECTURE"
  say "Building a wheel"
  rm -rf build/wheel
  $PYTHON -m pip wheel -q "${BUILD_FLAGS[@]}" -w build/wheel \
    -C cmake.define.TGRAPH_SYSROOT="$(sysroot "$ARCHITECTURE")" .
  tag_wheel "$ARCHITECTURE" $PYTHON
}

# Installs the wheel and a group of pyproject.toml in build/GROUP, with the given Python.
install_wheel_with() {
  say "Installing the wheel with the group '$1'"
  [[ -x build/$1/bin/python ]] || "$2" -m venv --without-pip "build/$1"
  local pip=("$PYTHON" -m pip --python "build/$1" -q)
  "${pip[@]}" uninstall -q -y pytensor-tgraph
  "${pip[@]}" install --no-compile --upgrade --group "$1" "$(wheel "$ARCHITECTURE")"
}

# The flags with which a C++ compiler links as it would on the old system.
link_as_old() { echo "-B$(sysroot "$1")/usr/lib64 -L$(sysroot "$1")/usr/lib64 -Wl,--sysroot=$(sysroot "$1")"; }

# The copy of Python names the old loader itself, so the processes that it starts use that too.
check_wheel_on_oldest() {
  local system libraries
  system=$(old_system "$ARCHITECTURE") libraries=$(sysroot "$ARCHITECTURE")/lib64
  .venv/bin/patchelf --set-interpreter "$libraries/ld-$GLIBC.so" --force-rpath \
    --set-rpath "$libraries:$system/lib" --output "$system/bin/old-python" "$system/bin/python3.12"
  .venv/bin/patchelf --add-needed libstdc++.so.6 --add-needed librt.so.1 "$system/bin/old-python"
  chmod +x "$system/bin/old-python"
  install_wheel_with oldest "$system/bin/old-python"
  CXX="c++ $(link_as_old "$ARCHITECTURE")" \
    timeout 600 build/oldest/bin/python test/package/check_package.py --glibc $GLIBC numba
  build/oldest/bin/python -m pytest -q "${SHORT_TESTS[@]/#/test/python/}"
}
