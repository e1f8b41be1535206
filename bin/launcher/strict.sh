# shellcheck shell=sh disable=SC2154
# Runs loam under -s, where the status 1 says that a key is missing. A JVM that cannot start exits
# with 1 too, and no option changes that.

_loam_cannot_start='Java could not start or has crashed; check the JDK, its options and the limits on memory'

if [ "$_loam_kind" = query ]; then
  # This shell waits for the JVM, which reports a missing key by another status. A command in the
  # background would lose its standard input and ignore SIGINT.
  { (_loam_exec -Dloam.missingStatus=119 dev.loam.cli.startup.ShellMain "$@") <&9 9<&- & } 9<&0
  trap 'kill $!; wait $!; exit 129' HUP
  trap 'kill $!; wait $!; exit 130' INT
  trap 'kill $!; wait $!; exit 143' TERM
  wait $!
  _loam_status=$?
  case $_loam_status in
  119) exit 1 ;;
  1) _loam_fail "$_loam_cannot_start" ;;
  *) exit "$_loam_status" ;;
  esac
fi

# Anything else may read input, run for long or hold a lock, so the JVM must be the very process
# that its caller signals. A trial with the same options shows whether it can start.
if ! _loam_said=$(_loam_exec dev.loam.cli.startup.ShellMain --version 2>&1 </dev/null); then
  if [ -n "$_loam_said" ]; then printf '%s\n' "$_loam_said" >&2; fi
  _loam_fail "$_loam_cannot_start"
fi
