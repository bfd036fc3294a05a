# shellcheck shell=bash
# What the scripts share: installing missing Debian packages, and the default build.

kordis_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

kordis_packages=(
  g++ gfortran pkg-config cmake ninja-build ccache git
  trilinos-all-dev libptscotch-dev libmumps-dev libsuitesparse-dev libhdf5-openmpi-dev libtbb-dev
  openmpi-bin libopenmpi-dev libmetis-dev
  zlib1g-dev libpugixml-dev libstb-dev libtomlplusplus-dev nlohmann-json3-dev libcli11-dev
  libicu-dev liblz4-dev liblzma-dev fonts-dejavu-core
  catch2 libbenchmark-dev
)

install_missing() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so packages are not checked; see docs/building.md." >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    # shellcheck disable=SC2016
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if (($(id -u) != 0)); then
    echo "These packages are missing. Install them, and run this again:" >&2
    echo "  sudo apt-get install --no-install-recommends ${missing[*]}" >&2
    exit 1
  fi
  echo "Installing missing packages: ${missing[*]}"
  apt-get update -qq || echo "Some package lists could not be updated." >&2
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# One job a core, as long as each has the 2 GB that the largest files need.
build_jobs() {
  awk -v cores="$(nproc)" '/^MemTotal/ { fit = int($2 / 2e6); print fit < 1 ? 1 : (fit < cores ? fit : cores) }' /proc/meminfo
}

# Builds the named targets, or all, in build/.
build_default() {
  install_missing "${kordis_packages[@]}"
  if [[ ! -f $kordis_root/build/build.ninja ]]; then
    local with_python=()
    [[ -z ${KORDIS_BINDING_PYTHON:-} ]] || with_python=(-DKORDIS_BUILD_PYTHON=ON "-DPython_EXECUTABLE=$KORDIS_BINDING_PYTHON")
    cmake -S "$kordis_root" --preset default --log-level=WARNING "${with_python[@]}" >/dev/null
  fi
  cmake --build "$kordis_root/build" --parallel "$(build_jobs)" --target "${@:-all}"
}
