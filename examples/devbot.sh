#!/bin/sh
# A scheduler whose events live in the tree. Run it from cron, or leave `devbot.sh --loop` running.
#
#   loam devbot requirements network = 'ping -c 1 example.com'
#   loam devbot events fetch action = 'git -C ~/project fetch'
#   loam devbot events fetch interval = 1h
#   loam devbot events fetch require = '!devbot requirements network'
#
# An event has an action, and either an interval or a schedule:
#   action    a shell command
#   interval  a duration such as 90m, a number of seconds, or hourly, daily or weekly
#   schedule  a cron line such as '30 2 * * *'
#   require   optional: a command that must succeed first, usually a reference to a shared one
#   when      optional: a Unix time before which it does not run
#
# Events run side by side, and an event never overlaps itself, however many devbots there are. One
# that fails or is killed is tried again on the next pass. `loam devbot runs --status` shows how they
# fare, and `loam devbot runs NAME --runs` what an event has printed.
set -u

# An event whose requirement has failed exits so. It stays due, and that is no failure of the pass.
NOT_NOW=75
BUSY=122

field() { loam devbot events "\\$event" "$@"; }

complain() {
  printf 'devbot: %s: %s\n' "$event" "$1" >&2
  exit 1
}

# This is the command of the event's step, so it runs only when that is due.
act() {
  action=$(field action --get) && requirement=$(field require) || exit
  [ -n "$action" ] || complain "it has no action"
  case $requirement in '!'[!\ ]*) complain "there is nothing at $requirement" ;; esac
  sh -c "${requirement:-true}" >/dev/null 2>&1 || exit $NOT_NOW
  sh -c "$action" || complain "the action failed with status $?"
}

# Runs the event if it is due. Its arguments are further options of the verb.
start_event() {
  when=$(field when) && interval=$(field interval) && schedule=$(field schedule) || exit
  case $when in *[!0-9]*) complain "when must be a Unix time" ;; esac
  [ "${when:-0}" -le "$(date +%s)" ] || [ $# -gt 0 ] || return 0
  case $schedule/$interval in
    ?*/) set -- --schedule "$schedule" "$@" ;;
    /hourly) set -- --every 1h "$@" ;;
    /daily) set -- --every 1d "$@" ;;
    /weekly) set -- --every 7d "$@" ;;
    /*[0-9]) set -- --every "${interval}s" "$@" ;;
    /?*) set -- --every "$interval" "$@" ;;
    *) complain "it needs either an interval or a schedule" ;;
  esac
  loam devbot runs "\\$event" "$@" --keep-output -- sh "$0" --act "$event" </dev/null
  case $? in 0 | "$NOT_NOW" | "$BUSY") ;; *) return 1 ;; esac
}

pass() {
  events=$(loam devbot events --keys) || return
  pids=
  while IFS= read -r event; do
    [ -n "$event" ] || continue
    start_event &
    pids="$pids $!"
  done <<END
$events
END
  result=0
  for pid in $pids; do wait "$pid" || result=1; done
  return $result
}

event=${2-}
case $#${1-} in
  0) pass ;;
  1--loop) exec loam devbot clock --every 1m --loop -- sh "$0" --start-pass ;;
  # The pass is left running, so that a long event holds up no other.
  1--start-pass) pass & ;;
  2--force) start_event --force ;;
  2--act) act ;;
  *)
    echo "usage: devbot.sh [--loop | --force EVENT]" >&2
    exit 2
    ;;
esac
