package dev.loam.internal.steps;

import dev.loam.internal.commands.query.Arguments;
import dev.loam.internal.commands.steps.CacheInputs;
import dev.loam.internal.commands.steps.StepRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What a cached output depends on, apart from its standard input. Only a hash of it is stored,
 * because variables hold secrets.
 *
 * @param onlyVariables the names of the variables that count, or null for all but the volatile ones
 * @param directory the working directory, or null if that does not count
 */
public record CacheKey(
    List<String> command,
    @Nullable List<String> onlyVariables,
    @Nullable String directory,
    Map<String, String> environment) {
  /** Stands for a pipe or a file on standard input, which the command must not read. */
  public static final String WITHHELD_INPUT = "withheld";

  /**
   * The variables that name one call, window, login or start of a service. With them in the key,
   * nothing would be found again. Those that describe a terminal, such as TERM, change output.
   */
  private static final Set<String> VOLATILE =
      Set.of(
          // Shells and sudo set these. PWD counts as part of the directory.
          "_",
          "OLDPWD",
          "PWD",
          "SHLVL",
          "SUDO_COMMAND",
          "SUDO_TTY",
          // Terminals and their multiplexers set these.
          "ALACRITTY_LOG",
          "ALACRITTY_SOCKET",
          "ALACRITTY_WINDOW_ID",
          "GNOME_TERMINAL_SCREEN",
          "GNOME_TERMINAL_SERVICE",
          "GPG_TTY",
          "ITERM_SESSION_ID",
          "KITTY_LISTEN_ON",
          "KITTY_PID",
          "KITTY_PUBLIC_KEY",
          "KITTY_WINDOW_ID",
          "KONSOLE_DBUS_SERVICE",
          "KONSOLE_DBUS_SESSION",
          "KONSOLE_DBUS_WINDOW",
          "SHELL_SESSION_ID",
          "STY",
          "TERM_SESSION_ID",
          "TMUX",
          "TMUX_PANE",
          "VSCODE_GIT_IPC_HANDLE",
          "VSCODE_IPC_HOOK_CLI",
          "WEZTERM_PANE",
          "WEZTERM_UNIX_SOCKET",
          "WINDOW",
          "WINDOWID",
          "WT_SESSION",
          "ZELLIJ_PANE_ID",
          "ZELLIJ_SESSION_NAME",
          // A login sets these.
          "SECURITYSESSIONID",
          "SSH_AGENT_PID",
          "SSH_AUTH_SOCK",
          "SSH_CLIENT",
          "SSH_CONNECTION",
          "SSH_TTY",
          "XDG_SESSION_ID",
          "XDG_VTNR",
          // systemd sets these.
          "INVOCATION_ID",
          "JOURNAL_STREAM",
          "LISTEN_PID",
          "MAINPID",
          "MANAGERPID",
          "MEMORY_PRESSURE_WATCH",
          "NOTIFY_SOCKET",
          "SYSTEMD_EXEC_PID",
          "TRIGGER_TIMER_MONOTONIC_USEC",
          "TRIGGER_TIMER_REALTIME_USEC",
          "WATCHDOG_PID",
          // An enclosing step sets these.
          "LOAM_ATTEMPT",
          "LOAM_FENCE",
          "LOAM_RUN_ID",
          ProcessLiveness.HELD_VARIABLE);

  /** Returns the key that the words of {@code --cache} ask for, from a caller in this directory. */
  public static CacheKey of(
      Arguments words, List<String> command, String directory, Map<String, String> environment) {
    return new CacheKey(
        command, onlyVariables(words), words.has("--any-dir") ? null : directory, environment);
  }

  /** Returns null if every variable counts. The empty word names no variable at all. */
  private static @Nullable List<String> onlyVariables(Arguments words) {
    String wanted = "the names of variables with commas between them, such as HOME,PATH";
    String text = words.value("--only-env", wanted);
    if (text == null) {
      return null;
    }
    List<String> names = text.isEmpty() ? List.of() : List.of(text.split(",", -1));
    for (String name : names) {
      // A misspelt name would leave its variable out of the key in silence.
      if (name.isEmpty()
          || name.startsWith("-")
          || name.contains("=")
          || name.contains(" ")
          || name.contains("*")) {
        throw Arguments.needs("--only-env", wanted);
      }
    }
    return List.copyOf(new TreeSet<>(names));
  }

  /** Returns the hash of all the parts. */
  public String variant() {
    // No part can hold a NUL, and the counts keep one kind of part from passing for another.
    StringBuilder parts = new StringBuilder().append(command.size());
    for (String word : command) {
      parts.append('\0').append(word);
    }
    parts.append('\0').append(directory == null ? "" : directory);
    parts.append('\0').append(onlyVariables == null ? "all" : "only");
    for (Map.Entry<String, String> variable : variables().entrySet()) {
      parts.append('\0').append(variable.getKey()).append(variable.getValue());
    }
    return StepRequest.variantOf(parts.toString());
  }

  /** Returns the same parts one by one, under the names by which a miss is explained. */
  public CacheInputs inputs(String input) {
    Map<String, String> parts = new LinkedHashMap<>();
    parts.put("the command", String.join("\0", command));
    parts.put("standard input", input);
    parts.put("--only-env", Boolean.toString(onlyVariables == null));
    Map<String, String> variables = variables();
    if (directory != null) {
      parts.put("the directory", directory + variables.remove("PWD"));
    }
    for (Map.Entry<String, String> variable : variables.entrySet()) {
      parts.put("$" + variable.getKey(), variable.getValue());
    }
    return CacheInputs.of(parts);
  }

  /** Returns the variables that count, in order: each as "=value", or as "" if it is unset. */
  private Map<String, String> variables() {
    Set<String> names = new TreeSet<>(onlyVariables == null ? environment.keySet() : onlyVariables);
    if (onlyVariables == null) {
      names.removeAll(VOLATILE);
    }
    if (directory != null) {
      // Through a symbolic link, this is the directory that a command prints.
      names.add("PWD");
    }
    Map<String, String> variables = new TreeMap<>();
    for (String name : names) {
      String value = environment.get(name);
      variables.put(name, value == null ? "" : "=" + value);
    }
    return variables;
  }
}
