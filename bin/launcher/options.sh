# shellcheck shell=sh disable=SC2034,SC2154
# Sets the JVM's options that both commands share, and fits them to the user's own. The common
# options stand before LOAM_JAVA_OPTS on the command line, and the last options after it.

# Without these the JVM may put warnings on standard output, in front of the data. A class-data
# archive that does not suit the JVM only costs time, which deserves no warning at every call.
_loam_common_options='-XX:-UsePerfData -Xlog:disable -Xlog:all=warning,cds*=off:stderr'
_loam_common_options="$_loam_common_options -XX:+DisplayVMOutputToStderr -Dfile.encoding=UTF-8"
_loam_last_options=
_loam_user_options="${JAVA_TOOL_OPTIONS-} ${JDK_JAVA_OPTIONS-} ${LOAM_JAVA_OPTS-} ${_JAVA_OPTIONS-}"

# The JVM refuses two collectors, so the launchers choose one only if the user has not.
case $_loam_user_options in
*-XX:+Use*GC*) _loam_serial= ;;
*) _loam_serial=-XX:+UseSerialGC ;;
esac

# Where Linux gives huge pages on request, they spare the processor most of its page walks.
_loam_find_page_options() {
  _loam_page_options=
  { read -r _loam_pages </sys/kernel/mm/transparent_hugepage/enabled; } 2>/dev/null || return 0
  case $_loam_pages in *\[madvise\]*) _loam_page_options=-XX:+UseTransparentHugePages ;; esac
}

case $_loam_user_options in
*-verbose* | *-Xlog* | *-XX:+PrintGC*)
  # The standard output of loam is data, where that of the server is a log.
  if [ "$_loam_module" = cli ]; then _loam_last_options=-Xlog:all=off:stdout; fi
  # The JVM acts on the old flags for logging collections after all others, and only -Xloggc moves
  # that log. The JVM calls -Xloggc deprecated, unless its warnings about collections are off.
  case $_loam_user_options in
  *-Xloggc:*) ;;
  *-verbose:gc* | *-XX:+PrintGC*)
    _loam_last_options="$_loam_last_options -Xlog:gc=off:stdout -Xlog:gc=off:stderr -Xloggc:stderr"
    ;;
  esac
  # The JVM reads two variables before its command line, and one after. Commands that loam runs get
  # the caller's own values back.
  if [ -n "${JAVA_TOOL_OPTIONS-}" ]; then
    export LOAM_CALLER_JAVA_TOOL_OPTIONS="=$JAVA_TOOL_OPTIONS"
    JAVA_TOOL_OPTIONS="-Xlog:disable $JAVA_TOOL_OPTIONS"
  fi
  if [ -n "${JDK_JAVA_OPTIONS-}" ]; then
    export LOAM_CALLER_JDK_JAVA_OPTIONS="=$JDK_JAVA_OPTIONS"
    JDK_JAVA_OPTIONS="-Xlog:disable $JDK_JAVA_OPTIONS"
  fi
  if [ -n "${_JAVA_OPTIONS-}" ]; then
    export LOAM_CALLER__JAVA_OPTIONS="=$_JAVA_OPTIONS"
    _JAVA_OPTIONS="$_JAVA_OPTIONS $_loam_last_options"
  fi
  ;;
esac
