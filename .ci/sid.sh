# shellcheck shell=bash
# A Debian sid root with Trilinos 16, and beside it a Kokkos 5 with OpenMP.

sid=${KORDIS_CI_CACHE:-/var/tmp/kordis-ci}/sid
sid_kokkos=/opt/kokkos/usr

# Runs a command in the root, with the checkout at /kordis.
in_sid() {
  mkdir -p "$sid/kordis"
  # shellcheck disable=SC2016
  unshare --mount bash -ec '
    mount --rbind /dev "$1/dev"
    mount -t proc proc "$1/proc"
    mount --rbind /sys "$1/sys"
    mount --bind "$2" "$1/kordis"
    exec chroot "$1" env -C /kordis -u KORDIS_TEST_DATA -u TMPDIR PATH=/usr/bin:/usr/sbin LC_ALL=C "${@:3}"
  ' in_sid "$sid" "$PWD" "$@"
}

# libkokkos-dev clashes with Trilinos' own Kokkos, so it is unpacked elsewhere. Its CMake files
# name an absolute folder, and two archives that it does not ship.
unpack_kokkos() {
  in_sid bash -ec "
    mkdir -p $sid_kokkos
    cd \$(mktemp -d)
    apt-get download libkokkos-dev \$(apt-cache depends libkokkos-dev | awk '/Depends: libkokkos/ { print \$2 }')
    for package in *.deb; do dpkg -x \$package $sid_kokkos/..; done
    cd $sid_kokkos/lib/*-linux-gnu
    sed -i 's|\"/usr/include/kokkos\"|\"$sid_kokkos/include/kokkos\"|' cmake/Kokkos/KokkosTargets.cmake
    ar rc libkokkosalgorithms.a
    ar rc libkokkossimd.a"
}

install_in_sid() {
  in_sid env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"
}

# Called as a condition, where the shell does not stop on errors by itself.
prepare_sid() {
  [[ -f $sid/ready && $(<"$sid/ready") == "$*" ]] && return 0
  local mirror
  if [[ ! -x $sid/usr/bin/apt-get ]]; then
    apt-get update -qq
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    mkdir -p "$sid" && debootstrap --variant=minbase sid "$sid" "$mirror" || return 1
  fi
  cp /etc/resolv.conf /etc/hosts "$sid/etc/" || return 1
  in_sid apt-get update || echo "Going on with the package lists that debootstrap fetched."
  install_in_sid libscotch-dev libcatch2-dev "${@/#catch2/libcatch2-dev}" &&
    unpack_kokkos && rm -rf "$sid/opt/devices" &&
    echo "$*" >"$sid/ready"
}
