# shellcheck shell=sh disable=SC2154 source-path=SCRIPTDIR
# Builds one module of a checkout and those that it needs. Maven runs on a copy of the sources, and
# the jars go to a new directory, so neither a developer's own build nor a running JVM is disturbed.

# shellcheck source=lock.sh
. "$_loam_home/bin/launcher/lock.sh"
scratch=
{ mkdir -p "$_loam_builds" && take_lock "$_loam_builds/../lock" 600; } ||
  _loam_fail "cannot build in $_loam_home/target; run loam once as the owner of the checkout"
if _loam_is_built; then exit; fi
command -v mvn >/dev/null || _loam_fail "cannot find mvn, which the first run needs; install Maven"

case $_loam_module in
cli) modules='core cli' ;;
*) modules="core cluster $_loam_module" ;;
esac
echo "loam: building $modules (once, and again when the sources change)"

# Maven folds .. without looking, which goes wrong where bin is a link, so it gets a physical path.
scratch=$(cd -P "$_loam_builds" && mktemp -d "$PWD/scratch.XXXXXX") && cd -P "$_loam_home" || exit
sources=pom.xml
trees=
for module in $modules; do
  sources="$sources $module/pom.xml"
  if [ -d "$module/src/main" ]; then trees="$trees $module/src/main"; fi
  if [ "$module" = server ]; then trees="$trees clients/js/src"; fi # The console uses the client.
done
for tree in $trees; do
  sources="$sources $(find "$tree" ! -name '*[!A-Za-z0-9._-]*' ! -name '.*')"
done
# The time is taken before the copy, so that an edit during the build leads to another.
# shellcheck disable=SC2012,SC2086 # The names are plain, and are split on purpose.
touch -r "$(ls -dt $sources | sed -n 1p)" "$scratch/time"
for part in pom.xml .mvn ./*/pom.xml $trees; do
  mkdir -p "$scratch/$(dirname "$part")" && cp -R "$part" "$scratch/$part" || exit
done

if ! LC_ALL=C.UTF-8 mvn -B -q -f "$scratch/pom.xml" -Dquick -DskipTests -pl "$_loam_module" -am package \
  >"$scratch/log" 2>&1; then
  cat "$scratch/log"
  _loam_fail "the build failed"
fi

build=build-$(date +%Y%m%d%H%M%S)-$$
mkdir "$_loam_builds/$build" && mv "$scratch/$_loam_module/target/lib" "$_loam_builds/$build" || exit
printf "_loam_build=%s\n_loam_sources='%s'\n" "$build" "$sources" >"$scratch/record"
touch -r "$scratch/time" "$scratch/record" && mv "$scratch/record" "$_loam_record" || exit

# The last few builds stay, for the processes that still run from them.
set -- "$_loam_builds"/build-*
while [ $# -gt 4 ]; do
  if [ "$1" != "$_loam_builds/$build" ]; then rm -rf "$1"; fi
  shift
done
