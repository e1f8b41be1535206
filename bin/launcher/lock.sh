# shellcheck shell=sh disable=SC2154
# take_lock FILE SECONDS takes a lock until this subshell ends, and then removes $scratch too. The
# lock only saves callers from doing the same work at once: each works in a place of its own and
# renames the result. So it is safe to go on without it, once its holder is dead or far too slow.

take_lock() {
  lock=$1
  tries=$(($2 * 10))
  [ -w "${lock%/*}" ] || return 1
  until ln -s $$ "$lock" 2>/dev/null || [ "$tries" -eq 0 ]; do
    if holder=$(readlink "$lock") && ! kill -0 "$holder" 2>/dev/null; then rm -f "$lock"; fi
    tries=$((tries - 1))
    sleep 0.1
  done
  trap 'rm -rf "$lock" ${scratch:+"$scratch"}; hand_over' EXIT
  trap 'exit 1' HUP INT TERM
}

# What root makes in a user's checkout becomes that user's, who could not build there otherwise.
hand_over() {
  if [ -n "$_loam_target" ] && _loam_is_root_in_anothers "$_loam_home"; then
    chown -h --reference="$_loam_home" "$_loam_target"
    chown -hR --reference="$_loam_home" "$_loam_target/launcher"
  fi
}
