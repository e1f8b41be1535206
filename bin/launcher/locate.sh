# shellcheck shell=sh disable=SC2034,SC2154 source-path=SCRIPTDIR
# Given _loam_home and _loam_module, finds the JVM and the module's jars, and builds those if need
# be. This runs before every query, so unless it builds it uses only the shell's built-in commands.
# Every variable starts with _loam_, because a command that loam runs inherits the environment.

_loam_fail() {
  echo "loam: $1" >&2
  exit 125
}

# The next file to be opened would take the place of a closed stream, and be read as input or written
# over with output. /dev/null, opened the wrong way round, holds the place and fails just as well.
true 3>&2 || exec 2</dev/null
{ true 3>&1; } 2>/dev/null || exec 1</dev/null
{ true 3<&0; } 2>/dev/null || exec 0>/dev/null

# The JVM would print a stack trace and exit with 1, which says that a key is missing.
[ -n "$PWD" ] || _loam_fail "the working directory no longer exists; change to another"

_loam_find_java() {
  for _loam_java in "$_loam_home/runtime/bin/java" ${JAVA_HOME:+"$JAVA_HOME/bin/java"}; do
    if [ -x "$_loam_java" ]; then return; fi
  done
  _loam_rest=$PATH:
  while [ -n "$_loam_rest" ]; do
    _loam_java=${_loam_rest%%:*}/java
    _loam_rest=${_loam_rest#*:}
    if [ -f "$_loam_java" ] && [ -x "$_loam_java" ]; then return; fi
  done
  _loam_fail "cannot find java; install a JDK, 17 or later, or set JAVA_HOME"
}

# Reads the record of the last build, which names its directory and all that it was built from, and
# has the time of the newest of those. A directory's time shows files that came or went.
# shellcheck disable=SC3013 # Every sh has -nt, and so has POSIX since 2024.
_loam_is_built() {
  [ -f "$_loam_record" ] || return 1
  # shellcheck source=/dev/null
  . "$_loam_record"
  for _loam_source in $_loam_sources; do
    if [ "$_loam_home/$_loam_source" -nt "$_loam_record" ]; then return 1; fi
  done
  [ -d "$_loam_builds/$_loam_build/lib" ]
}

# Beside an archive lies an empty twin of the JVM and of each jar, with the time that it had.
# shellcheck disable=SC3013
_loam_is_archived() {
  _loam_rest=$_loam_java:$_loam_classpath:
  while [ -n "$_loam_rest" ]; do
    _loam_file=${_loam_rest%%:*}
    _loam_rest=${_loam_rest#*:}
    _loam_twin=${_loam_archive%/*}/${_loam_file##*/}.time
    if [ ! -e "$_loam_twin" ] || [ "$_loam_file" -nt "$_loam_twin" ] ||
      [ "$_loam_file" -ot "$_loam_twin" ]; then return 1; fi
  done
}

# A class-data archive holds the classes of start-up ready to run. It suits one JVM and these jars.
_loam_find_archive() {
  _loam_archive=$_loam_cache$_loam_java/classes.jsa
  if ! _loam_is_archived; then
    # A version manager's shim stands outside any JDK and may start another at each call, so it is
    # asked which. It answers without starting a JVM.
    _loam_file=$(command -p readlink -f -- "$_loam_java")
    if [ ! -e "${_loam_file%/*}/../lib/modules" ]; then
      _loam_archive=$_loam_cache$_loam_java/$("$_loam_java" --full-version </dev/null 2>/dev/null)/classes.jsa
    fi
    # shellcheck source=archive.sh
    _loam_is_archived || (. "$_loam_home/bin/launcher/archive.sh")
  fi
  if [ ! -s "$_loam_archive" ]; then _loam_archive=; fi
}

# sudo may leave HOME as it was. What root made there would lock the user out of it, and an archive
# that root found there would be the user's code. Only root owns /.
# shellcheck disable=SC3067 # Every sh has -O.
_loam_is_root_in_anothers() {
  [ -O / ] || return 1
  _loam_file=$1
  until [ -e "$_loam_file/" ] || [ "$_loam_file" = "${_loam_file%/*}" ]; do _loam_file=${_loam_file%/*}; done
  [ -e "$_loam_file/" ] && [ ! -O "$_loam_file/" ]
}

_loam_find_java
_loam_target=
if [ -d "$_loam_home/lib/$_loam_module" ]; then # an unpacked archive, which may be read-only
  _loam_lib=$_loam_home/lib/$_loam_module
  _loam_cache=${XDG_CACHE_HOME:-${HOME:-/dev/null}/.cache}/loam
  if _loam_is_root_in_anothers "$_loam_cache"; then _loam_cache=/dev/null; fi
  _loam_cache=$_loam_cache$_loam_lib
elif [ -n "${LOAM_PREBUILT-}" ]; then # a checkout, with the jars that `mvn package` left there
  _loam_target=$_loam_home/$_loam_module/target
  _loam_lib=$_loam_target/lib
  _loam_cache=$_loam_target/launcher
else
  _loam_target=$_loam_home/target
  _loam_builds=$_loam_target/launcher/$_loam_module
  _loam_record=$_loam_builds/current
  if ! _loam_is_built; then
    # shellcheck source=build.sh
    (. "$_loam_home/bin/launcher/build.sh") </dev/null >&2 || exit 125
    # shellcheck source=/dev/null
    . "$_loam_record"
  fi
  _loam_lib=$_loam_builds/$_loam_build/lib
  _loam_cache=$_loam_builds/$_loam_build/cache
fi

# Loam's own jars stand first, so that a query opens no others.
_loam_classpath=
for _loam_file in "$_loam_lib"/*.jar; do
  case ${_loam_file##*/} in
  '*.jar') _loam_fail "there are no jars in $_loam_lib" ;;
  loam-*) _loam_classpath=$_loam_file${_loam_classpath:+:}$_loam_classpath ;;
  *) _loam_classpath=$_loam_classpath${_loam_classpath:+:}$_loam_file ;;
  esac
done

# The JVM decodes arguments by the locale. The caller's own is handed back to commands that loam runs.
export LOAM_CALLER_LC_ALL="${LC_ALL+=$LC_ALL}" LC_ALL=C.UTF-8

# Options are split into words, and must not be taken for patterns.
set -f
