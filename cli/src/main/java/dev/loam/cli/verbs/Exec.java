package dev.loam.cli.verbs;

import dev.loam.Key;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** {@code --exec}: runs a command with more variables, under no lease, and passes signals on. */
public final class Exec {
  private Exec() {}

  /** Returns the command's exit status. */
  public static int run(Key key, List<String> commandLine, Map<String, String> variables)
      throws InterruptedException {
    int status = Executables.check(key, commandLine.get(0));
    if (status != 0) {
      return status;
    }
    ProcessBuilder builder = Foreground.builder().command(commandLine);
    builder.environment().putAll(variables);
    Signals signals = Signals.takeOver();
    signals.hold();
    try {
      Child child = signals.start(() -> new Child(builder.start()));
      status = child == null ? signals.stopStatus() : child.process.waitFor();
    } catch (IOException e) {
      Verbs.complain(key, e.getMessage() + "; check the program, and the size of the variables");
      return Executables.NOT_EXECUTABLE;
    }
    if (Signals.isDeathBySignal(status)) {
      signals.catchUp(status);
    }
    return signals.conclude(status);
  }

  private record Child(Process process) implements Signals.Recipient {
    @Override
    public void signal(String name) {
      try {
        Signal.send(name, process.pid());
      } catch (IOException noShell) {
        process.destroy();
      }
    }
  }
}
