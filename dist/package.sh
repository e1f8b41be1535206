#!/bin/sh
# Makes the archives and the wheel in dist/target from the jars that Maven has built.
# Usage: package.sh VERSION JDK
set -eu

version=$1
jdk=$2
cd "$(dirname "$0")/.."
target=$PWD/dist/target
stage=$target/stage
rm -rf "$stage" "$target"/loam-*.tar.gz "$target"/loam-*.whl
mkdir -p "$stage"

# Packs a directory of the stage so that every user can run it, and only its owner can change it.
pack() {
  chmod -R u+w,a+rX,go-w "$stage/$1"
  tar -C "$stage" --owner=0 --group=0 --numeric-owner -cf "$target/$1.tar" "$1"
  # Jars are compressed already, so a higher level costs seconds and gains little.
  gzip -1 -f "$target/$1.tar"
  echo "made dist/target/$1.tar.gz"
}

make_archive() {
  home=$stage/loam-$version
  mkdir -p "$home/lib"
  cp -R bin share docs LICENSE README.md "$home"
  cp -R cli/target/lib "$home/lib/cli"
  cp -R server/target/lib "$home/lib/server"
  "$jdk/bin/java" -cp "$target/classes" dev.loam.dist.ThirdPartyNotice \
    dist/licenses "$home/lib" "$home/THIRD-PARTY.txt"
  pack "loam-$version"
}

# It is a program for one platform, as the runtime is.
build_loamc() {
  if command -v make >/dev/null && command -v "${CC:-cc}" >/dev/null; then
    make --silent -C clients/c OUT="$1" LDFLAGS="${LDFLAGS-} -s"
  else
    echo "left loamc out of the self-contained archive: it needs make and a C compiler"
  fi
}

make_self_contained_archive() {
  # Since Java 24 a JDK may link from its own image instead of jmods.
  if [ ! -d "$jdk/jmods" ] && ! "$jdk/bin/jlink" --help | grep -q 'run-time image enabled'; then
    echo "skipped the self-contained archive: this JDK has no jmods for jlink"
    return
  fi
  name=loam-$version-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m)
  mv "$stage/loam-$version" "$stage/$name"
  "$jdk/bin/jlink" --no-header-files --no-man-pages --output "$stage/$name/runtime" \
    --add-modules "$(grep -v '^#' dist/runtime-modules.txt | paste -s -d , -)"
  # The JDK's own class-data archive, which jlink leaves out. Without it a JVM starts twice as slowly.
  "$stage/$name/runtime/bin/java" -Xshare:dump >"$stage/class-data.log"
  build_loamc "$stage/$name/bin/loamc"
  pack "$name"
}

# Prints the first Python on the PATH that can build a wheel with no download.
find_python() (
  IFS=:
  for directory in $PATH; do
    if "$directory/python3" -c 'import build, setuptools, wheel' 2>/dev/null; then
      echo "$directory/python3"
      break
    fi
  done
)

make_wheel() {
  python=$(find_python)
  if [ -z "$python" ]; then
    echo "skipped the wheel: no python3 has the packages build, setuptools and wheel"
    return
  fi
  # setuptools writes beside the sources, so it is given a copy.
  mkdir "$stage/python"
  cp -R LICENSE clients/python/pyproject.toml clients/python/README.md clients/python/src "$stage/python"
  "$python" -m build --wheel --no-isolation --outdir "$target" "$stage/python" >"$stage/wheel.log" 2>&1 ||
    { cat "$stage/wheel.log" && exit 1; }
  echo "made dist/target/$(basename "$target"/loam-*.whl)"
}

make_archive
make_self_contained_archive
make_wheel
rm -rf "$stage"
