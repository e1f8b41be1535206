# shellcheck shell=sh disable=SC2154,SC2086 source-path=SCRIPTDIR
# Makes the class-data archive from a rehearsal of the usual commands. The archive only saves time,
# so where it cannot be made loam runs without it, and the file `log` beside it says why.

exec </dev/null >/dev/null
# shellcheck source=lock.sh
. "$_loam_home/bin/launcher/lock.sh"
place=${_loam_archive%/*}
scratch=
{ mkdir -p "$place" 2>/dev/null && take_lock "$place/lock" 30; } || exit
if _loam_is_archived; then exit; fi
scratch=$(mktemp -d "$place/scratch.XXXXXX") || exit

if "$_loam_java" $_loam_common_options ${_loam_module_options-} ${_loam_quick_options-} \
  "-XX:DumpLoadedClassList=$scratch/classes" -cp "$_loam_classpath" \
  "$_loam_training" "$scratch" >"$place/log" 2>&1 &&
  "$_loam_java" $_loam_common_options ${_loam_module_options-} -Xshare:dump "-XX:SharedClassListFile=$scratch/classes" \
    "-XX:SharedArchiveFile=$scratch/classes.jsa" -cp "$_loam_classpath" >>"$place/log" 2>&1; then
  # An archive that a power cut has left half written would crash every later JVM.
  sync "$scratch/classes.jsa"
  mv -f "$scratch/classes.jsa" "$_loam_archive"
else
  rm -f "$_loam_archive"
  # A JVM that cannot start at all, under this caller's options or limits, may for the next caller.
  "$_loam_java" $_loam_common_options -version 2>/dev/null || exit
fi

IFS=:
for file in "$_loam_java" $_loam_classpath; do
  touch -r "$file" "$place/${file##*/}.time"
done
