# The part of ./dev that builds the wheel for aarch64 on x86-64, and tests it under QEMU.

readonly ARM=$PWD/build/arm
readonly ARM_PYTHON=$ARM/bin/python
readonly QEMU=$PWD/build/qemu/bin/qemu-execve-aarch64
readonly ARM_PACKAGES=(libmlir-22-dev llvm-22-dev libsleef3 zlib1g-dev libzstd-dev)
readonly ARM_TESTS=(conformance maths loops/test_{vector_loops,summed_logs}.py storage/test_stored.py)

# With lists of its own, so that the system gains no second architecture.
unpack_arm_packages() {
  [[ -d $ARM/packages ]] && return
  say "Fetching Debian's packages for arm64"
  mkdir -p "$ARM/apt/partial"
  local package apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o Dir::State::Lists="$ARM/apt" -o Dir::State::status=/dev/null -o Dir::Cache="$ARM/apt")
  (cd "$ARM/apt" && "${apt[@]}" update && "${apt[@]}" download "${ARM_PACKAGES[@]}")
  for package in "$ARM"/apt/*.deb; do dpkg -x "$package" "$ARM/apt/unpacked"; done
  mv "$ARM/apt/unpacked" "$ARM/packages"
}

# An environment whose Python is a script, so that what it starts is emulated too.
make_arm_environment() {
  local system
  system=$(old_system aarch64)
  # Debian's QEMU has a cache of 128 MB for translated code, which the compiler alone almost fills.
  [[ -x $QEMU ]] || create_environment build/qemu 'qemu-execve-aarch64>=10.2' ||
    give_up "QEMU could not be installed from conda-forge."
  mkdir -p "$ARM/bin"
  echo "home = $system/bin" >"$ARM/pyvenv.cfg"
  cat >"$ARM_PYTHON" <<END
#!/bin/sh
exec '$QEMU' -cpu neoverse-n1 -tb-size 1024 -L '$(sysroot aarch64)' \\
  -E LD_LIBRARY_PATH='$system/lib' -0 "\$0" '$system/bin/python3.12' "\$@"
END
  chmod +x "$ARM_PYTHON"
  cmp -s pyproject.toml "$ARM/installed.toml" && return
  say "Installing Python packages for aarch64"
  $PYTHON -m pip install -q --upgrade --no-compile --only-binary=:all: --python-version 3.12 \
    --platform=manylinux{2014,_2_{17,24,26,27,28}}_aarch64 --group arm \
    --target "$ARM/lib/python3.12/site-packages"
  # The emulator would take minutes over this.
  "$(old_system x86_64)/bin/python" -m compileall -q -j 0 "$ARM/lib" >/dev/null || true
  cp pyproject.toml "$ARM/installed.toml"
}

make_arm_wheel() {
  say "Building a wheel for aarch64 (ten minutes the first time)"
  rm -rf build/wheel
  "$ARM_PYTHON" -m pip wheel -v --no-build-isolation --no-deps -w build/wheel -C build-dir="$ARM/build" \
    -C build.targets=_native_stub -C cmake.toolchain-file=cmake/CrossToArm.cmake \
    -C cmake.define.TGRAPH_ARM_PACKAGES="$ARM/packages" -C cmake.define.TGRAPH_SYSROOT="$(sysroot aarch64)" . 2>&1 |
    tee "$ARM/build.log" | show_progress || { cat "$ARM/build.log" >&2; exit 1; }
  tag_wheel aarch64 "$ARM_PYTHON"
  "$ARM_PYTHON" -m pip install -q --no-deps --force-reinstall "$(wheel aarch64)"
}

check_arm_package() {
  CXX="aarch64-linux-gnu-g++ $(link_as_old aarch64)" "$ARM_PYTHON" test/package/check_package.py --glibc $GLIBC
}

check_arm_pickles() {
  $PYTHON test/package/check_pickles.py write "$ARM/x86.pickle" x86-64-v2
  "$ARM_PYTHON" test/package/check_pickles.py write "$ARM/arm.pickle" neoverse-v1
  "$ARM_PYTHON" test/package/check_pickles.py read "$ARM/x86.pickle"
  $PYTHON test/package/check_pickles.py read "$ARM/arm.pickle"
}

check_arm_values() { "$ARM_PYTHON" test/package/check_lit_values.py; }

check_arm_tests() { "$ARM_PYTHON" -m pytest -q -n "$(nproc)" "${ARM_TESTS[@]/#/test/python/}"; }

# The C++ compiler here makes no modules that the emulated Python can load.
check_arm_graphs() {
  PYTENSOR_FLAGS=cxx= PYTHONPATH=test/python "$ARM_PYTHON" -m random_graphs --count 300
}

# Takes the names of some of the checks.
check_arm() {
  [[ $ARCHITECTURE == x86_64 ]] || give_up "On Arm itself, run ./dev test."
  install_packages g++-aarch64-linux-gnu
  make_old_system x86_64
  make_old_system aarch64
  unpack_arm_packages
  make_arm_environment
  make_arm_wheel
  local check checks=("$@")
  (($#)) || checks=(package pickles values tests graphs)
  for check in "${checks[@]}"; do
    say "Checking the $check on aarch64"
    "check_arm_$check"
  done
}
