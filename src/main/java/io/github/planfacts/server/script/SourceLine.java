package io.github.planfacts.server.script;

import io.github.planfacts.SetupException;
import java.nio.file.Path;

/** A line of a file, counted from 1. */
public record SourceLine(Path file, long line) {
  SourceLine plus(long lines) {
    return new SourceLine(file, line + lines);
  }

  public SetupException error(String causeAndRemedy) {
    return new SetupException("Could not load " + this + ": " + causeAndRemedy);
  }

  @Override
  public String toString() {
    return file + ", line " + line;
  }
}
